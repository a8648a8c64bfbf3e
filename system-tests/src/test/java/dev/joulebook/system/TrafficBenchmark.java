package dev.joulebook.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.joulebook.model.Times;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.resource.v1.Resource;
import io.opentelemetry.proto.trace.v1.ResourceSpans;
import io.opentelemetry.proto.trace.v1.ScopeSpans;
import io.opentelemetry.proto.trace.v1.Span;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Not a test: serve under production's calls for ten minutes. This process plays the engines, and
 * sends a span for each call over OTLP.
 */
final class TrafficBenchmark {
  private static final int CALLS_PER_S = Integer.getInteger("rate", 10_000);
  private static final int SERVICES = 5;
  private static final int TENANTS = 100;

  private final Random random = new Random(1);
  private final int httpPort;
  private final int metricsPort;

  private TrafficBenchmark(MeasuredServe serve) {
    httpPort = serve.httpPort;
    metricsPort = serve.metricsPort;
  }

  public static void main(String[] arguments) throws Exception {
    Warehouse warehouse = new Warehouse(Path.of(arguments[1], "traffic"));
    try (MeasuredServe serve = new MeasuredServe(arguments[0], warehouse.folder());
        Database database = new Database(warehouse)) {
      new TrafficBenchmark(serve)
          .drive(serve.process, database, Integer.getInteger("seconds", 600));
    }
  }

  private void drive(Process serve, Database database, int seconds) throws Exception {
    String now = Instant.now().truncatedTo(ChronoUnit.HOURS).toString();
    postForEachService(
        "'type':'service','service':'s#','valid_from':'%s','slo_ttft_ms':500,'slo_tpot_ms':50"
            .formatted(now));
    postForEachService(
        "'type':'assignment','host':'h#','service':'s#','valid_from':'%s','accelerators':8,'currency':'USD','accelerator_hour_price':2"
            .formatted(now));
    long start = System.nanoTime();
    double lag = 0;
    double behindS = 0;
    Duration cpu = Benchmark.cpu(serve);
    for (int second = 0; second < seconds; second++) {
      TimeUnit.NANOSECONDS.sleep(start + second * Times.SECOND - System.nanoTime());
      for (int service = 0; service < SERVICES; service++) {
        post("/v1/traces", "application/x-protobuf", spans("s" + service));
      }
      postForEachService(
          "'type':'power','host':'h#','meter':'pdu','boundary':'wall','sampled_at':'%s','watts':5000"
              .formatted(Instant.now()));
      if (second % 5 == 4) {
        lag = Math.max(lag, ServeBenchmark.metric(metricsPort, "archive_lag_messages"));
        behindS =
            Math.max(
                behindS,
                Times.seconds(System.nanoTime() - start)
                    - settled(database) / (double) CALLS_PER_S);
      }
      if (second % 60 == 59) {
        Measured.report(
            "minute %d: lag at most %.0f messages, the hour at most %.0f s behind, %.0f MB resident, %.0f%% of a core, %.0f files; the sender is %.1f s behind",
            second / 60 + 1,
            lag,
            behindS,
            ServeBenchmark.residentMb(serve),
            Benchmark.cpu(serve).minus(cpu).toMillis() / 600.0,
            ServeBenchmark.metric(metricsPort, "warehouse_files"),
            Times.seconds(System.nanoTime() - start) - second);
        lag = 0;
        behindS = 0;
        cpu = Benchmark.cpu(serve);
      }
    }
    Await.until(() -> assertThat(settled(database)).isEqualTo((long) seconds * CALLS_PER_S));
    Measured.report(
        "all %,d calls are settled; serve held %.0f MB at most",
        settled(database), Benchmark.peakMb(serve));
  }

  static long settled(Database database) {
    database.refresh();
    return (Long)
        database
            .query(
                "SELECT coalesce(sum(n), 0)::BIGINT FROM (SELECT arg_max(point.attempts, revision) AS n FROM _service_hours GROUP BY service, hour)")
            .rows()
            .get(0)
            .get(0);
  }

  /** A second's calls, which last from one to twenty seconds. */
  private byte[] spans(String service) {
    long now = Times.nanos(Instant.now());
    ScopeSpans.Builder spans = ScopeSpans.newBuilder();
    for (int i = 0; i < CALLS_PER_S / SERVICES; i++) {
      long ended = now - random.nextLong(Times.SECOND);
      spans.addSpans(
          Span.newBuilder()
              .setName("llm_request")
              .setTraceId(id(16))
              .setSpanId(id(8))
              .setStartTimeUnixNano(ended - random.nextLong(Times.SECOND, 20 * Times.SECOND))
              .setEndTimeUnixNano(ended)
              .addAttributes(
                  attribute(
                      "gen_ai.usage.prompt_tokens",
                      AnyValue.newBuilder().setIntValue(random.nextInt(4000))))
              .addAttributes(
                  attribute(
                      "gen_ai.usage.completion_tokens",
                      AnyValue.newBuilder().setIntValue(random.nextInt(100, 900))))
              .addAttributes(
                  attribute(
                      "gen_ai.latency.time_to_first_token",
                      AnyValue.newBuilder().setDoubleValue(0.55 * random.nextDouble())))
              .addAttributes(
                  attribute(
                      "gen_ai.request.id",
                      AnyValue.newBuilder()
                          .setStringValue("cmpl-" + Long.toHexString(random.nextLong()))))
              .addAttributes(
                  attribute(
                      "litellm.team.id",
                      AnyValue.newBuilder().setStringValue("t" + random.nextInt(TENANTS)))));
    }
    return ExportTraceServiceRequest.newBuilder()
        .addResourceSpans(
            ResourceSpans.newBuilder()
                .setResource(
                    Resource.newBuilder()
                        .addAttributes(
                            attribute(
                                "service.name", AnyValue.newBuilder().setStringValue(service))))
                .addScopeSpans(spans))
        .build()
        .toByteArray();
  }

  private ByteString id(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return ByteString.copyFrom(bytes);
  }

  private static KeyValue attribute(String key, AnyValue.Builder value) {
    return KeyValue.newBuilder().setKey(key).setValue(value).build();
  }

  /** {@code #} stands for the service's number. */
  private void postForEachService(String fields) throws IOException {
    post(
        "/api/v1/events",
        "application/x-ndjson",
        IntStream.range(0, SERVICES)
            .mapToObj(i -> Events.json(fields.replace("#", "" + i)))
            .collect(Collectors.joining("\n"))
            .getBytes(UTF_8));
  }

  private void post(String path, String type, byte[] body) throws IOException {
    HttpURLConnection connection =
        (HttpURLConnection)
            URI.create("http://127.0.0.1:" + httpPort + path).toURL().openConnection();
    connection.setDoOutput(true);
    connection.setRequestProperty("Content-Type", type);
    connection.getOutputStream().write(body);
    assertThat(connection.getResponseCode()).isEqualTo(200);
    connection.getInputStream().close();
  }
}
