package dev.joulebook.server.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.joulebook.ingest.CallSpecimens;
import dev.joulebook.ingest.Mutations;
import dev.joulebook.ingest.api.ApiClient;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.BatchWriter;
import dev.joulebook.model.event.EventReader;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every route answers a damaged request with a result or a clear refusal, and never with a 500. */
@Tag("system")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RouteMutationTest {
  private static final int COPIES = 30;
  private static final String JSON = "application/json";
  private static final String RUN =
      """
      {'type':'run','run':'r','load':'closed','concurrency':1,'hosts':['h1'],'params':{'a':1}}
      {'type':'request','run':'r','id':'a','sent_at':1772445600,'ended_at':1772445601,'chunk_gaps_us':[5,6]}
      {'type':'power','host':'h1','meter':'m','boundary':'gpu','sampled_at':1772445600,'watts':300}
      {'type':'run_end','run':'r','requests':1}
      """;

  private ApiFixture server;

  @BeforeAll
  void start(@TempDir Path folder) throws IOException {
    server = new ApiFixture(folder, null, Integer.MAX_VALUE);
  }

  @AfterAll
  void stop() {
    server.close();
  }

  private Mutations.Reader<byte[]> sending(String method, String route, String... headers) {
    boolean[] first = {true};
    return body -> {
      // So that no reservation outlasts its copy, and no event is stored.
      server.elapsed = server.elapsed.plus(Duration.ofMinutes(2));
      server.published.clear();
      ApiFixture.Reply reply = server.send(method, route, body, headers);
      assertThat(reply.status()).as(reply.body()).isLessThan(first[0] ? 300 : 500);
      first[0] = false;
      if (reply.status() >= 400 && !route.startsWith(Route.OTLP_PREFIX)) {
        Mutations.requireClear(reply.json().text("error"));
      }
    };
  }

  private void text(String method, String route, String good) throws Exception {
    Mutations.Reader<byte[]> sending = sending(method, route, "Content-Type", JSON);
    Mutations.ofText(good, COPIES, copy -> sending.read(copy.getBytes(UTF_8)));
  }

  private String snapshot() throws Exception {
    return "/snapshots/" + server.post("/snapshots", "").json().text("id");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          POST | /reservations | {'names':['a','b']}
          POST | /settle       | {'runs':['a'],'hours_before':'2026-03-02T10:00:00Z'}
          POST | /deletions    | {'type':'deletion','scope':'run','subject':'r','deleted_at':1772445600}
          PUT  | /retention    | {'keep_days':90}
          POST | /sql          | SELECT 1.5 AS n, [1, 2] AS l, {a: 1 / 3} AS s, to_json(0.5), make_timestamp(0), make_date(2026, 3, 2), to_days(1), count(*) FROM rejects
          """)
  void aCommandsRequest(String method, String route, String body) throws Exception {
    text(method, route, body);
  }

  @Test
  void events() throws Exception {
    text("POST", "/events", RUN);
    text("POST", "/events", CallSpecimens.EVENTS);
  }

  @Test
  void gzippedEvents() throws Exception {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (GZIPOutputStream gzip = new GZIPOutputStream(packed)) {
      gzip.write(RUN.replace('\'', '"').getBytes(UTF_8));
    }
    Mutations.ofBytes(
        packed.toByteArray(), COPIES, sending("POST", "/events", "Content-Encoding", "gzip"));
  }

  /** The length in front is right, so that the damage reaches the batch's reader. */
  @Test
  void aCommandsBatches() throws Exception {
    for (String events : List.of(RUN, CallSpecimens.EVENTS)) {
      BatchWriter batch = new BatchWriter();
      events.replace('\'', '"').lines().map(EventReader::read).forEach(batch::add);
      Mutations.Reader<byte[]> sending =
          sending("POST", "/events", "Content-Type", ApiClient.MESSAGES);
      Mutations.ofBytes(
          batch.message(),
          COPIES,
          copy ->
              sending.read(
                  ByteBuffer.allocate(4 + copy.length).putInt(copy.length).put(copy).array()));
    }
  }

  @Test
  void spansAndGatewaysLogs() throws Exception {
    text("POST", "/v1/traces", CallSpecimens.OTLP);
    text("POST", "/calls/litellm", CallSpecimens.LITELLM);
    text("POST", "/calls/envoy", CallSpecimens.ENVOY);
  }

  @Test
  void spansInProtobuf() throws Exception {
    ExportTraceServiceRequest.Builder request = ExportTraceServiceRequest.newBuilder();
    var resource = request.addResourceSpansBuilder();
    resource
        .getResourceBuilder()
        .addAttributes(pair("service.name", AnyValue.newBuilder().setStringValue("chat")));
    resource
        .addScopeSpansBuilder()
        .addSpansBuilder()
        .setTraceId(ByteString.copyFromUtf8("0123456789abcdef"))
        .setSpanId(ByteString.copyFromUtf8("01234567"))
        .setStartTimeUnixNano(1_772_445_600_000_000_000L)
        .setEndTimeUnixNano(1_772_445_602_000_000_000L)
        .addAttributes(pair("gen_ai.usage.output_tokens", AnyValue.newBuilder().setIntValue(20)));
    Mutations.ofBytes(
        request.build().toByteArray(),
        COPIES,
        sending("POST", "/v1/traces", "Content-Type", "application/x-protobuf"));
  }

  private static KeyValue pair(String key, AnyValue.Builder value) {
    return KeyValue.newBuilder().setKey(key).setValue(value).build();
  }

  @Test
  void aSnapshotsScansAndQueries() throws Exception {
    for (String scan :
        List.of(
            "{'table':'power','first_day':20514,'last_day':20515}",
            "{'table':'requests','keys':['r']}")) {
      text("POST", snapshot() + "/scans", scan);
    }
    Mutations.ofBytes(
        RowStream.query("SELECT ?, ?, ?", List.of("a", 1L, 0.5)),
        COPIES,
        sending("POST", snapshot() + "/query"));
  }

  @ParameterizedTest
  @CsvSource({
    "POST, /calls/envoy?service=@",
    "POST, /events?reservation=@",
    "PUT, /reservations/@",
    "DELETE, /reservations/@",
    "DELETE, /snapshots/@",
    "GET, /operations/@"
  })
  void aNameInTheAddress(String method, String route) throws Exception {
    Mutations.ofText(
        "chat-1",
        COPIES,
        copy ->
            assertThat(
                    server.statusOf(
                        "%s %s%s HTTP/1.1\r\nHost: localhost\r\nContent-Length: 0"
                            .formatted(
                                method,
                                HttpApi.PREFIX,
                                route.replace(
                                    "@", URLEncoder.encode(Words.shorten(copy, 600), UTF_8)))))
                .matches("HTTP/1.1 [24].*"));
  }

  @Test
  void theFileOfTokens(@TempDir Path folder) throws Exception {
    Mutations.ofText(
        "# The team's\nada admin sha256:%s\nagent write sha256:%s\n"
            .formatted("a1".repeat(32), "0".repeat(64)),
        COPIES,
        copy ->
            assertThat(
                    new TokenFile(Files.write(folder.resolve("tokens"), copy.getBytes(UTF_8)))
                        .find("guess"))
                .isEmpty());
  }
}
