package dev.joulebook.server.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.ingest.api.ApiClient;
import dev.joulebook.ingest.api.ServerAddress;
import dev.joulebook.ingest.http.ServerTrust;
import dev.joulebook.ingest.importing.StagedImport;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.RunEnd;
import dev.joulebook.server.pipeline.Reporter;
import dev.joulebook.server.remote.RemoteEngine;
import dev.joulebook.server.remote.RemotePipeline;
import dev.joulebook.warehouse.Database;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A run's requests must never be archived before the rest of its import. */
class RemoteDeliveryTest {
  private static final long START = 1_772_445_600L * Times.SECOND;

  private static final class Silent implements Reporter {
    @Override
    public void step(String what, long done, long total) {}

    @Override
    public void note(String text) {}
  }

  @TempDir Path folder;

  @Test
  void aSmallImportIsOneMessage() throws IOException {
    try (ApiFixture server = new ApiFixture(folder, null, 1000)) {
      List<Event> events = deliver(server, 1000);

      assertThat(server.messages).containsExactly(events);
    }
  }

  @Test
  void aLargerImportsRequestsWaitUntilTheRestIsArchived() throws IOException {
    try (ApiFixture server = new ApiFixture(folder, null, 1000)) {
      List<Event> events = deliver(server, 12_000);

      assertThat(server.published).isEqualTo(events);
      assertThat(server.messages.get(0)).containsExactly(events.get(0));
      assertThat(server.archiveWaits).contains(1);
    }
  }

  private static List<Event> deliver(ApiFixture server, int requests) throws IOException {
    List<Event> events = new ArrayList<>(List.of(new RunEnd("r", requests, 0)));
    for (int i = 0; i < requests; i++) {
      events.add(Request.builder("r", "request-" + i, START, START + Times.SECOND).build());
    }
    ApiClient api =
        new ApiClient(
            ServerAddress.of(server.api.url(), null, ServerTrust.DEFAULT),
            Duration.ZERO,
            note -> {});
    try (RemotePipeline pipeline =
            new RemotePipeline(api, new Database(new RemoteEngine(api)), new Silent());
        StagedImport staged = StagedImport.verbatim(events::forEach)) {
      pipeline.deliver(staged);
    }
    return events;
  }
}
