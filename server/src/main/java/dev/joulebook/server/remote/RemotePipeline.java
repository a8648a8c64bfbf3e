package dev.joulebook.server.remote;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.joulebook.ingest.api.ApiClient;
import dev.joulebook.ingest.http.HttpRequester;
import dev.joulebook.ingest.importing.StagedImport;
import dev.joulebook.ingest.importing.StagedMessages;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.BatchWriter;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.model.event.EventWriter;
import dev.joulebook.server.api.Reservations;
import dev.joulebook.server.maintenance.MaintenanceTask;
import dev.joulebook.server.pipeline.Pipeline;
import dev.joulebook.server.pipeline.Reporter;
import dev.joulebook.warehouse.Database;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The pipeline of a command on a warehouse that serve holds: it posts events, and waits. */
public final class RemotePipeline implements Pipeline {
  /** Long enough for a restart of serve or of a broker. */
  public static final Duration PATIENCE = Duration.ofMinutes(2);

  /** Another import of the same names may be a large one. */
  private static final Duration PATIENCE_FOR_NAMES = Duration.ofHours(1);

  private static final int BODY_BYTES = 4 << 20;

  private final ApiClient api;
  private final Database database;
  private final Reporter reporter;
  private @Nullable Reservation reservation;

  /** Takes the database over, which may be the server's or one on its folder. */
  public RemotePipeline(ApiClient api, Database database, Reporter reporter) {
    this.api = api;
    this.database = database;
    this.reporter = reporter;
  }

  @Override
  public Database database() {
    return database;
  }

  @Override
  public long prunedBefore() {
    return requireNonNullElse(api.call("GET", "/status").time("pruned_before"), 0L);
  }

  @Override
  public void reserve(Collection<String> runs, boolean fleet) {
    release();
    List<String> names =
        Stream.concat(
                runs.stream().map(Reservations::ofRun),
                fleet ? Stream.of(Reservations.FLEET) : Stream.empty())
            .toList();
    if (!names.isEmpty()) {
      reservation =
          new Reservation(new ApiClient(api.server(), PATIENCE_FOR_NAMES, reporter::note), names);
      database.refresh();
    }
  }

  @Override
  public void deliver(StagedImport staged) throws IOException {
    long total = staged.context().bytes() + staged.load().bytes();
    // No run may be complete, and settled, while its power still waits in Kafka.
    if (staged.load().bytes() == 0) {
      post(staged.context(), 0, total);
    } else if (total <= StagedMessages.MESSAGE_BYTES) {
      postAsOneMessage(staged);
    } else {
      post(staged.context(), 0, total);
      reporter.step("Archiving", 0, 0);
      await(api.call("POST", "/archive", Map.of()));
      post(staged.load(), staged.context().bytes(), total);
    }
    reporter.step("Settling", 0, 0);
    await(api.call("POST", "/settle", Map.of("runs", staged.runs())));
  }

  @Override
  public void settleHoursBefore(Instant end) {
    await(api.call("POST", "/settle", Map.of("hours_before", end)));
  }

  @Override
  public void delete(List<Deletion> deletions) {
    reporter.step("Working", 0, 0);
    String lines = deletions.stream().map(EventWriter::line).collect(joining("\n"));
    await(
        api.call(
            "POST",
            "/deletions",
            new HttpRequester.Content(ApiClient.JSON_LINES, lines.getBytes(UTF_8))));
  }

  @Override
  public void keepDays(int days) {
    Fields unused = api.call("PUT", "/retention", Map.of("keep_days", days));
  }

  @Override
  public MaintenanceTask.Outcome perform(MaintenanceTask task) {
    reporter.step("Working", 0, 0);
    return await(api.call("POST", "/" + Words.label(task), Map.of()));
  }

  @Override
  public void close() {
    release();
    database.close();
  }

  private void release() {
    if (reservation != null) {
      reservation.close();
      reservation = null;
    }
  }

  /** A message is archived whole or not at all, so nothing has to be waited for in between. */
  private void postAsOneMessage(StagedImport staged) {
    BatchWriter message = new BatchWriter();
    staged.context().eachEvent(message::add);
    staged.load().eachEvent(message::add);
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    append(message.message(), body);
    post(body);
  }

  private void post(StagedMessages spool, long before, long total) {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    AtomicLong sent = new AtomicLong(before);
    Runnable flush =
        () -> {
          post(body);
          reporter.step("Publishing", sent.addAndGet(body.size()), total);
          body.reset();
        };
    spool.eachMessage(
        message -> {
          append(message, body);
          if (body.size() >= BODY_BYTES) {
            flush.run();
          }
        });
    if (body.size() > 0) {
      flush.run();
    }
  }

  private void post(ByteArrayOutputStream body) {
    String route = reservation == null ? "/events" : "/events?reservation=" + reservation.id();
    Fields unused =
        api.call("POST", route, new HttpRequester.Content(ApiClient.MESSAGES, body.toByteArray()));
  }

  private static void append(byte[] message, ByteArrayOutputStream body) {
    body.writeBytes(ByteBuffer.allocate(Integer.BYTES).putInt(message.length).array());
    body.writeBytes(message);
  }

  private MaintenanceTask.Outcome await(Fields started) {
    Fields state = started;
    while (!state.required("finished", state::truth)) {
      state = api.call("GET", "/operations/" + state.text("id"));
    }
    database.refresh();
    return new MaintenanceTask.Outcome(
        Json.texts(state.raw("done")), Json.texts(state.raw("problems")));
  }
}
