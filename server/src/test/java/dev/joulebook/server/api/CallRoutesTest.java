package dev.joulebook.server.api;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.protobuf.UnknownFieldSet;
import dev.joulebook.ingest.importing.otlp.OtlpReader;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.event.Call;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.Span;
import dev.joulebook.server.api.ApiFixture.Reply;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CallRoutesTest {
  private static final String[] JSON = {"Content-Type", "application/json; charset=utf-8"};
  private static final String[] PROTOBUF = {"Content-Type", "application/x-protobuf"};
  private static final String SPAN =
      "{`traceId`:`0af7651916cd43dd8448eb211c80319c`,`spanId`:`b7ad6b7169203331`,`future`:{`a`:[1]},"
          + "`startTimeUnixNano`:`1772445600000000000`,`endTimeUnixNano`:1772445601000000000,"
          + "`attributes`:[{`key`:`gen_ai.usage.input_tokens`,`value`:{`intValue`:`7`}}]}";
  private static final String ENTRY =
      "{`id`:`r`,`model`:`m`,`startTime`:1772445600,`endTime`:1772445601,`prompt_tokens`:7}";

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
  void forget() {
    server.published.clear();
    server.kafkaFailure = null;
  }

  private static String batch(String spans) {
    return "{`resourceSpans`:[{`scopeSpans`:[{`spans`:[" + spans + "]}]}]}";
  }

  private static Reply gzipped(byte[] body) throws Exception {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream gzip = new GZIPOutputStream(packed)) {
      gzip.write(body);
    }
    return server.send(
        "POST", "/v1/traces", packed.toByteArray(), JSON[0], JSON[1], "Content-Encoding", "gzip");
  }

  @Test
  void aSuccessIsEmptyAndInTheRequestsEncoding() throws Exception {
    assertThat(
            List.of(
                gzipped(batch(SPAN).replace('`', '"').getBytes(UTF_8)),
                server.post("/v1/traces", "{}", JSON),
                server.post("/v1/traces", "", PROTOBUF)))
        .extracting(
            Reply::status,
            Reply::body,
            reply -> reply.raw().headers().firstValue("Content-Type").orElseThrow())
        .containsExactly(
            tuple(200, "{}", "application/json"),
            tuple(200, "{}", "application/json"),
            tuple(200, "", PROTOBUF[1]));
    assertThat(Event.only(Span.class, server.published))
        .extracting(Span::service, Span::inputTokens)
        .containsExactly(tuple("unknown_service", 7));
  }

  @Test
  void aMalformedSpanMakesAPartialSuccessAndTheSameRejectEachTime() throws Exception {
    String body = batch(SPAN.replace("b7ad", "SECRET") + "," + SPAN);
    server.post("/v1/traces", body, JSON);
    Reply reply = server.post("/v1/traces", body, JSON);

    assertThat(reply.status()).isEqualTo(200);
    assertThat(reply.body()).contains("\"rejectedSpans\":\"1\"", "span 1: spanId is not an id");
    assertThat(Set.copyOf(server.published)).hasSize(2);
    assertThat(reply.body() + server.published).doesNotContain("SECRET");
  }

  @Test
  void protobufHasAPartialSuccessAndAStatus() throws Exception {
    ExportTraceServiceRequest.Builder request = ExportTraceServiceRequest.newBuilder();
    request.addResourceSpansBuilder().addScopeSpansBuilder().addSpansBuilder().setName("no ids");
    long before = server.api.calls().counts().get(List.of("otlp", "rejected"));
    Reply partial = server.send("POST", "/v1/traces", request.build().toByteArray(), PROTOBUF);
    assertThat(
            ExportTraceServiceResponse.parseFrom(partial.body().getBytes(ISO_8859_1))
                .getPartialSuccess()
                .getRejectedSpans())
        .isEqualTo(1);
    assertThat(server.api.calls().counts()).containsEntry(List.of("otlp", "rejected"), before + 1);

    Reply refusal = server.post("/v1/traces", "SECRET, and no protobuf", PROTOBUF);
    assertThat(refusal.status()).isEqualTo(400);
    assertThat(
            UnknownFieldSet.parseFrom(refusal.body().getBytes(ISO_8859_1))
                .getField(2)
                .getLengthDelimitedList()
                .get(0)
                .toStringUtf8())
        .contains("not OTLP traces")
        .doesNotContain("SECRET");
  }

  @Test
  void onlyKafkasTroubleInvitesARetry() throws Exception {
    List<Reply> replies = new ArrayList<>();
    replies.add(server.post("/v1/traces", batch(SPAN) + " SECRET", JSON));
    replies.add(server.post("/v1/traces", "{`resourceSpans`:`SECRET`}", JSON));
    replies.add(server.post("/v1/traces", batch(SPAN), "Content-Type", "text/plain"));
    replies.add(gzipped(new byte[OtlpReader.LONGEST_REQUEST_BYTES + 1]));
    server.kafkaFailure = new BadInputException("Kafka denies this login");
    replies.add(server.post("/v1/traces", batch(SPAN), JSON));

    assertThat(replies).extracting(Reply::status).containsExactly(400, 400, 415, 413, 503);
    assertThat(replies)
        .allSatisfy(
            reply -> assertThat(reply.json().text("message")).isNotNull().doesNotContain("SECRET"));
    assertThat(server.published).isEmpty();
  }

  @Test
  void aGatewayPostsOneEntryAListOrLines() throws Exception {
    assertThat(server.post("/calls/litellm", ENTRY.replace(",", ",\n")).json().total("accepted"))
        .isEqualTo(1);
    assertThat(
            server
                .post("/calls/litellm", "[\n" + ENTRY + ",\n" + ENTRY + "\n]")
                .json()
                .total("accepted"))
        .isEqualTo(2);
    Reply lines =
        server.post(
            "/calls/litellm?service=chat",
            ENTRY + "\n\n{SECRET\n" + ENTRY,
            "Content-Type",
            "application/x-www-form-urlencoded");

    assertThat(lines.body())
        .startsWith("{\"accepted\":2,\"ignored\":0,\"rejected_count\":1")
        .contains("\"line\":3")
        .doesNotContain("SECRET");
    assertThat(Event.only(Call.class, server.published))
        .extracting(Call::service)
        .containsExactly("m", "m", "m", "chat", "chat");
    assertThat(server.post("/calls/envoy", "[{SECRET").status()).isEqualTo(400);
  }
}
