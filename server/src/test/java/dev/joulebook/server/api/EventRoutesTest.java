package dev.joulebook.server.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.ingest.api.ApiClient;
import dev.joulebook.model.event.BatchWriter;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventWriter;
import dev.joulebook.model.event.Reject;
import dev.joulebook.model.event.RunDeclaration;
import dev.joulebook.server.api.ApiFixture.Reply;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EventRoutesTest {
  private static ApiFixture server;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    server = new ApiFixture(folder, null, 1_000_000);
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @BeforeEach
  void mendKafka() {
    server.kafkaFailure = null;
  }

  private static String run(String name, String more) {
    return "{`type`:`run`,`run`:`%s`,%s}\n".formatted(name, more);
  }

  private static byte[] gzip(byte[] plain) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
      out.write(plain);
    }
    return packed.toByteArray();
  }

  @Test
  void aBadLineIsRejectedAndStoredAndTheRestIsKept() throws Exception {
    String body =
        "\uFEFF" + run("mixed", "`model`:`m`").replace("\n", "\r\n") + "\r\n{`type`:`reqest`}\n";
    Reply reply = server.post("/events", body);
    assertThat(reply.body())
        .startsWith("{\"accepted\":1,\"rejected_count\":1,")
        .contains("\"line\":3", "UNKNOWN_TYPE");
    assertThat(server.post("/events", body).body()).isEqualTo(reply.body());
    assertThat(
            Event.only(Reject.class, server.published).stream()
                .filter(reject -> reject.line() == 3)
                .distinct())
        .hasSize(1);
  }

  @Test
  void linesThatCurlJoinedAreRefusedWithTheRemedy() throws Exception {
    Reply reply =
        server.post(
            "/events",
            run("joined", "`model`:`m`").strip().repeat(2),
            "Content-Type",
            "application/x-www-form-urlencoded");
    assertThat(reply.status()).isEqualTo(400);
    assertThat(reply.body()).contains("--data-binary");
  }

  @Test
  void nothingIsAcknowledgedThatKafkaLacks() throws Exception {
    server.kafkaFailure = new IllegalStateException("Kafka does not answer");
    Reply reply = server.post("/events", run("unsent", "`model`:`m`"));
    assertThat(reply.status()).isEqualTo(503);
    assertThat(reply.raw().headers().firstValue("Retry-After")).isPresent();
    mendKafka();
    // What was never stored contradicts nothing.
    assertThat(server.post("/events", run("unsent", "`model`:`other`")).status()).isEqualTo(200);
  }

  @Test
  void aSecondRunnerCannotUseARunsName() throws Exception {
    server.post(
        "/events",
        run("nightly", "`model`:`first`") + "{`type`:`run_end`,`run`:`nightly`,`requests`:5}");
    int before = server.published.size();
    Reply model =
        server.post(
            "/events", run("bystander", "`model`:`m`") + run("nightly", "`model`:`second`"));
    Reply end = server.post("/events", "{`type`:`run_end`,`run`:`nightly`,`requests`:6}");
    assertThat(List.of(model.status(), end.status())).containsOnly(409);
    assertThat(model.body()).contains("nightly", "with model", "first", "another name");
    assertThat(end.body()).contains("with 5 requests");
    assertThat(server.published).hasSize(before);
    for (String fine : List.of("`model`:`first`", "`engine`:`e`", "`model`:`second`,`version`:1")) {
      assertThat(server.post("/events", run("nightly", fine)).status()).as(fine).isEqualTo(200);
    }
  }

  @Test
  void theFleetsTermsMayNotContradictEachOther() throws Exception {
    String owner = "{`type`:`owner`,`match`:`account=a`,`valid_from`:1772445600,`team`:`%s`}\n";
    String tariff =
        "{`type`:`tariff`,`site`:`s`,`valid_from`:1772445600,`valid_to`:%d,`grid_g_co2e_per_kwh`:%d,`version`:%d}\n";
    String hour = tariff.formatted(1772449200, 100, 0);
    for (String body :
        List.of(
            owner.formatted("a") + owner.formatted("b"),
            hour + tariff.formatted(1772449200, 200, 0),
            hour + tariff.formatted(1772452800, 200, 1))) {
      assertThat(server.post("/events", body).status()).as(body).isEqualTo(409);
    }
    assertThat(
            server
                .post("/events", owner.formatted("a") + hour + tariff.formatted(1772449200, 200, 1))
                .status())
        .isEqualTo(200);
  }

  @Test
  void ofRunnersThatComeAtOnceOneWins() throws Exception {
    ExecutorService runners = Executors.newFixedThreadPool(4);
    List<Future<Reply>> replies = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      String body = run("race", "`model`:`m" + i + "`");
      replies.add(runners.submit(() -> server.post("/events", body)));
    }
    int accepted = 0;
    for (Future<Reply> reply : replies) {
      accepted += reply.get().status() == 200 ? 1 : 0;
    }
    runners.shutdown();
    assertThat(accepted).isEqualTo(1);
    assertThat(Event.only(RunDeclaration.class, server.published))
        .filteredOn(each -> each.run().equals("race"))
        .hasSize(1);
  }

  @Test
  void aReservationKeepsOthersOutUntilItRunsOut() throws Exception {
    String names = "{`names`:[`run held`]}";
    String id = server.post("/reservations", names).json().text("id");
    assertThat(server.post("/reservations", names).body()).contains("is writing run held");
    assertThat(server.post("/events?reservation=" + id, run("held", "`model`:`m`")).status())
        .isEqualTo(200);
    assertThat(server.post("/events", run("free", "`model`:`m`")).status()).isEqualTo(200);
    server.elapsed = server.elapsed.plus(Reservations.TERM.plusSeconds(1));
    assertThat(server.post("/events?reservation=" + id, run("held", "`model`:`n`")).status())
        .isEqualTo(409);
    assertThat(server.post("/reservations", names).status()).isEqualTo(200);
  }

  @Test
  void gzipIsUnpackedWithinTheLimit() throws Exception {
    byte[] packed = gzip(run("packed", "`model`:`m`").replace('`', '"').getBytes(UTF_8));
    assertThat(
            server
                .send("POST", "/events", packed, "Content-Encoding", "gzip")
                .json()
                .total("accepted"))
        .isEqualTo(1);
    assertThat(server.send("POST", "/events", packed).body()).contains("Content-Encoding: gzip");
    assertThat(
            server
                .send("POST", "/events", Arrays.copyOf(packed, 20), "Content-Encoding", "gzip")
                .status())
        .isEqualTo(400);
    Reply bomb =
        server.send(
            "POST",
            "/events",
            gzip(new byte[RequestBody.LONGEST_BYTES + 1]),
            "Content-Encoding",
            "gzip");
    assertThat(bomb.status()).isEqualTo(413);
    assertThat(bomb.raw().headers().firstValue("Retry-After")).isPresent();
  }

  @Test
  void aLargeBodyIsRefusedBeforeItIsSent() throws Exception {
    assertThat(
            server.statusOf(
                "POST /api/v1/events HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: 99000000"))
        .contains("413");
  }

  @Test
  void aDeletionCannotComeAsAnEventInEitherForm() throws Exception {
    Deletion deletion = Deletion.of(Deletion.Scope.RUN, "nightly");
    BatchWriter batch = new BatchWriter();
    batch.add(deletion);
    byte[] message = batch.message();
    byte[] framed =
        ByteBuffer.allocate(4 + message.length).putInt(message.length).put(message).array();
    assertThat(server.post("/events", EventWriter.line(deletion)).status()).isEqualTo(403);
    assertThat(server.send("POST", "/events", framed, "Content-Type", ApiClient.MESSAGES).status())
        .isEqualTo(403);
    assertThat(server.send("POST", "/events", message, "Content-Type", ApiClient.MESSAGES).status())
        .isEqualTo(400);
    assertThat(server.published).noneMatch(Deletion.class::isInstance);
  }
}
