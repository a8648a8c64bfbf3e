package dev.joulebook.ingest.meters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.sun.net.httpserver.HttpServer;
import dev.joulebook.ingest.Fixtures;
import dev.joulebook.ingest.config.ConfigReader;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Usage;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class UsageCountersTest {
  private HttpServer server;
  private volatile String reply;
  private long now = 1_772_445_600L * Times.SECOND;

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/metrics",
        exchange -> {
          exchange.sendResponseHeaders(reply == null ? 503 : 200, 0);
          exchange.getResponseBody().write(String.valueOf(reply).getBytes(UTF_8));
          exchange.close();
        });
    server.start();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  private UsageCounters counters(String... keys) {
    Map<String, Object> values =
        new HashMap<>(Map.of("url", "127.0.0.1:" + server.getAddress().getPort(), "team", "t"));
    for (int i = 0; i < keys.length; i += 2) {
      values.put(keys[i], keys[i + 1]);
    }
    return new UsageCounters(ConfigReader.of(values).bind(SourceConfig.class), "h");
  }

  private List<Usage> look(UsageCounters counters, String metrics) {
    reply = metrics == null ? null : metrics.replace('\'', '"');
    now += 60 * Times.SECOND;
    return counters.read(now).usage();
  }

  private static String vllm(int first, int second, int stopped, long start) {
    return """
        process_start_time_seconds %d
        vllm:generation_tokens_total{engine='0',model_name='m'} %d.0
        vllm:generation_tokens_total{engine='1',model_name='m'} %d.0
        vllm:request_success_total{finished_reason='stop',model_name='m'} %d.0
        """
        .formatted(start, first, second, stopped);
  }

  @Test
  void countsThroughOutagesAndRestarts() {
    UsageCounters counters = counters("type", "vllm");
    assertThat(look(counters, vllm(1000, 5, 10, 1)))
        .as("what came before the first look has no known time")
        .isEmpty();
    assertThat(look(counters, vllm(1500, 25, 13, 1)))
        .extracting(Usage::model, Usage::outputTokens, Usage::requests, Usage::usefulTokens)
        .containsExactly(tuple("m", 520L, 3L, null));
    assertThat(look(counters, null)).isEmpty();
    // The process is the same, so only the counters that fell began again.
    assertThat(look(counters, vllm(70, 30, 1, 1)))
        .extracting(Usage::outputTokens, each -> each.endedAt() - each.startedAt())
        .containsExactly(tuple(75L, 120 * Times.SECOND));
    // Only the process's start shows this restart.
    assertThat(look(counters, vllm(100, 100, 9, now / Times.SECOND + 10)))
        .extracting(Usage::outputTokens)
        .containsExactly(200L);
  }

  @Test
  void aSeriesThatIsMissingOnceIsNotCountedAgain() {
    UsageCounters counters = counters("type", "sglang");
    String first = "sglang:generation_tokens_total{model_name='a'} 100\n";
    look(counters, first + "sglang:generation_tokens_total{model_name='b'} 900");
    look(counters, first);
    assertThat(look(counters, first + "sglang:generation_tokens_total{model_name='b'} 950"))
        .extracting(Usage::outputTokens)
        .containsExactly(0L, 50L);
  }

  @Test
  void readsARealLlamaScrapeAndAMappedMetric() throws IOException {
    UsageCounters mapped =
        counters(
            "type", "prometheus", "model", "m", "output_tokens", "out", "useful_tokens", "good");
    look(mapped, "out 1\ngood 1");
    assertThat(look(mapped, "out 11\ngood 8"))
        .extracting(Usage::outputTokens, Usage::usefulTokens, Usage::requests)
        .containsExactly(tuple(10L, 7L, null));
    reply = "other 1";
    assertThat(mapped.read(now).problem()).contains("exports no out");

    UsageCounters llama = counters("type", "llama.cpp", "model", "tiny");
    look(llama, "llamacpp:tokens_predicted_total 0");
    assertThat(look(llama, Files.readString(Fixtures.real("llm-server/llama-metrics.txt"))))
        .extracting(Usage::outputTokens)
        .containsExactly(15L);
  }
}
