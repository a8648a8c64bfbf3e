package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.server.cluster.TestBroker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Against the real {@code llama-server} on the PATH, whose own counters are the truth. */
@Tag("system")
class LlamaServerTest {
  private static long counter(int port, String name) throws IOException {
    Matcher value =
        Pattern.compile("(?m)^llamacpp:" + name + " (\\S+)").matcher(Await.get(port, "/metrics"));
    assertThat(value.find()).isTrue();
    return Math.round(Double.parseDouble(value.group(1)));
  }

  private static void start(Programs programs, int port) throws Exception {
    Path files = Product.realData("llm-server");
    programs.start(
        "llama",
        List.of(
            "llama-server",
            "-m",
            files.resolve("tiny-random.gguf").toString(),
            "--host",
            "127.0.0.1",
            "--port",
            Integer.toString(port),
            "--parallel",
            "4",
            "--ctx-size",
            "4096",
            "--threads",
            "1",
            "--cache-ram",
            "0",
            "--metrics",
            "--no-webui",
            "--offline"));
    Await.until(() -> Await.get(port, "/health"));
  }

  @ParameterizedTest
  @CsvSource({"chat, 83", "completions, 64"})
  void tokenTotalsEqualTheServersOwn(String api, int promptTokens, @TempDir Path folder)
      throws Exception {
    Product product = new Product(folder);
    Path files = Product.realData("llm-server");
    int port = TestBroker.freePort();
    try (Programs programs = new Programs(folder)) {
      start(programs, port);
      String said =
          product
              .run(
                  "bench",
                  "--url",
                  "http://127.0.0.1:" + port,
                  "--model",
                  "tiny",
                  "--api",
                  api,
                  "--concurrency",
                  "1,4",
                  "--requests",
                  24,
                  "--warmup",
                  0.3,
                  "--input-tokens",
                  64,
                  "--output-tokens",
                  "uniform:8:40",
                  "--tokenizer",
                  files.resolve("tokenizer"),
                  "--body",
                  "cache_prompt=false")
              .err();
      Matcher probe = Pattern.compile("\\((\\d+) tokens in, (\\d+) out\\)").matcher(said);
      assertThat(probe.find()).as(said).isTrue();
      assertThat(
              product.sql(
                  "SELECT sum(input_tokens) + %s, sum(output_tokens) + %s FROM requests"
                      .formatted(probe.group(1), probe.group(2))))
          .containsExactly(
              counter(port, "prompt_tokens_total") + "," + counter(port, "tokens_predicted_total"));
    }
    assertThat(
            product.sql(
                "SELECT DISTINCT status, input_tokens, output_tokens - len(chunk_gaps_us) FROM requests"))
        .containsExactly("ok," + promptTokens + ",1");
    assertThat(product.sql("SELECT attempts FROM operating_points")).containsExactly("24", "24");
  }

  @Test
  void theSpansOfAnInstrumentedClientAddUpToTheServersTotals(@TempDir Path folder)
      throws Exception {
    Product product = new Product(folder);
    Path client =
        Path.of(System.getProperty("joulebook.root"), "system-tests/src/test/node/call-model.js");
    int port = TestBroker.freePort();
    try (Programs programs = new Programs(folder)) {
      start(programs, port);
      try (Serving serve = new Serving(product)) {
        programs.output(
            List.of("node", client.toString(), "http://127.0.0.1:" + port, serve.url()));

        assertThat(serve.metrics())
            .contains("joulebook_intake_records_total{outcome=\"accepted\",source=\"otlp\"} 13.0");
        String totals =
            counter(port, "prompt_tokens_total") + "," + counter(port, "tokens_predicted_total");
        Await.until(
            () ->
                assertThat(
                        product.sql(
                            "SELECT service, status, count(*), sum(input_tokens), sum(output_tokens) FROM calls GROUP BY ALL ORDER BY ALL"))
                    .containsExactly("chat,error,1,,", "chat,ok,12," + totals));
      }
    }
  }

  @Test
  void aMatrixSweepsItsSlotsAndItsQueueShowsInTheGauges(@TempDir Path folder) throws Exception {
    Product product = new Product(folder);
    int port = TestBroker.freePort();
    Path file =
        product.write(
            "sweep.yaml",
            """
            url: http://127.0.0.1:%1$d
            server_metrics: http://127.0.0.1:%1$d/metrics
            model: tiny
            api: completions
            run: s
            concurrency: 4
            warmup: 0.5
            duration: 3
            input_tokens: 16
            output_tokens: 100
            body: {ignore_eos: true}
            matrix:
              slots: [1, many, 4]
            server:
              start: [llama-server, -m, '%2$s', --host, 127.0.0.1, --port, %1$d, --parallel, '{slots}',
                --ctx-size, 1024, --threads, 1, --cache-ram, 0, --metrics, --no-webui, --offline]
            """
                .formatted(port, Product.realData("llm-server/tiny-random.gguf"))
                .lines()
                .toList());

    Product.Outcome sweep = product.run("bench", file, "--set", "slo_attainment=0.5");

    assertThat(sweep.out())
        .contains("The best configuration within the SLO is slots=", "failed with slots=many");
    assertThat(
            product.sql(
                """
                SELECT params['slots'], state, max(max) FILTER (name = 'requests_running'),
                  max(mean) FILTER (name = 'requests_waiting') > 1.5,
                  run IN (SELECT run FROM run_flags WHERE code = 'SERVER_QUEUEING')
                FROM runs LEFT JOIN run_gauges USING (run) GROUP BY run, params, state ORDER BY 1"""))
        .containsExactly(
            "1,complete,1.0,true,true", "4,complete,4.0,false,false", "many,incomplete,,,false");
    assertThat(product.sql("SELECT message FROM run_flags WHERE run = 's-slots_many'"))
        .singleElement()
        .asString()
        .contains("did not start", "status 1");
    assertThat(ProcessHandle.current().descendants())
        .noneMatch(child -> child.info().command().orElse("").endsWith("llama-server"));

    assertThat(product.run("bench", file, "--set", "slo_attainment=0.5").err())
        .contains("has 2 points already");
    assertThat(product.sql("SELECT run FROM runs ORDER BY run"))
        .containsExactly("s-slots_1", "s-slots_4", "s-slots_many", "s-slots_many-try2");
  }
}
