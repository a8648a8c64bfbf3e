package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.files.Disk;
import dev.joulebook.ingest.simulation.BatchingEngine;
import dev.joulebook.ingest.simulation.SimulatedFault;
import dev.joulebook.ingest.simulation.SimulatedServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("system")
class BenchTest {
  private Product product;
  private SimulatedServer server;
  private String url;

  @BeforeEach
  void open(@TempDir Path folder) throws IOException {
    product = new Product(folder);
  }

  @AfterEach
  void close() {
    server.close();
  }

  private void simulate(String... faults) {
    server =
        new SimulatedServer(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            loop -> new BatchingEngine(loop, "birch"),
            SimulatedFault.rates(List.of(faults)));
    url = "http://127.0.0.1:" + server.port();
  }

  private Object[] bench(String options) {
    return ("bench --url "
            + url
            + " --model m --warmup 0 --input-tokens 16 --output-tokens 4 "
            + options)
        .split(" ");
  }

  @Test
  void anExperimentFileRunsWithClassesStepsFaultsRetriesAndIdlePower() throws IOException {
    simulate("stream-error=0.1", "truncate=0.1", "empty=0.1", "http-error=0.1");
    product.write(
        "meters.yaml", List.of("meters: [{type: dcgm, url: '" + url + "', interval_s: 0.05}]"));
    Path file =
        product.write(
            "experiment.yaml",
            List.of(
                "url: " + url,
                "model: m",
                "run: e",
                "concurrency: [2, 16]",
                "requests: 5",
                "warmup: 0.2",
                "retries: 1",
                "idle: 1",
                "meters: meters.yaml",
                "contract: {prices: {currency: USD, kwh_price: 0.2}}",
                "classes:",
                "- {name: chat, weight: 2, input_tokens: 20, output_tokens: 4, turns: 2, check: 'contains:la'}",
                "- {name: rag, steps: [{input_tokens: 10, output_tokens: 2}, {input_tokens: 300, output_tokens: 6, history: false}]}"));
    assertThat(product.run("bench", file, "--requests", 60).out())
        .contains("e-c2", "e-c16", "SIMULATED");

    assertThat(
            product.sql(
                "SELECT run, state, runs.concurrency, tasks, attempts > 2 * successful_tasks, simulated, accuracy FROM runs JOIN operating_points USING (run) ORDER BY 3"))
        .containsExactly("e-c2,complete,2,60,true,true,1.0", "e-c16,complete,16,60,true,true,1.0");
    assertThat(
            product.sql(
                "SELECT status, max(attempt), max(output_tokens), count(first_token_at) > 0 FROM requests WHERE class = 'chat' GROUP BY ALL ORDER BY ALL"))
        .containsExactly("empty,2,0,false", "error,2,2,true", "ok,2,4,true", "truncated,2,2,true");
    assertThat(
            product.sql(
                "SELECT run, sum(attempts), sum(successful_tasks), sum(useful_tokens) FROM class_points GROUP BY run HAVING count(itl_p50_ms) = 2 ORDER BY run"))
        .isEqualTo(
            product.sql(
                "SELECT run, attempts, successful_tasks, useful_tokens FROM operating_points ORDER BY run"));
    assertThat(
            product.sql(
                "SELECT DISTINCT meters, coverage, idle_watts < mean_watts FROM run_energy"))
        .containsExactly("2,1.0,true");
    assertThat(product.sql("SELECT count(*) > 0 FROM requests WHERE phase = 'warmup'"))
        .containsExactly("true");
    assertThat(product.attempt("bench", file).err()).contains("already has a run");
    assertThat(Disk.list(product.warehouse.resolve(".journal"))).isEmpty();
  }

  @Test
  void aSearchStopsAtItsLimitAndEventsGoThroughARunningServeOnce() throws Exception {
    simulate();
    try (Serving unused = new Serving(product)) {
      String said =
          product
              .run(
                  bench(
                      "--run s --find-max --max-concurrency 3 --requests 6 --no-stream --api completions --set slo_e2e_ms=600000"))
              .err();
      assertThat(said).contains("still met at concurrency 3");
    }
    assertThat(
            product.sql(
                "SELECT concurrency, ok_requests, output_tokens, ttft_p50_ms FROM operating_points ORDER BY 1"))
        .containsExactly("1,6,24,", "2,6,24,", "3,6,24,");
    assertThat(product.sql("SELECT count(*) FROM _requests")).containsExactly("18");
  }

  @Test
  void stoppingKeepsWhatWasMeasuredAsAnIncompleteRun() throws Exception {
    simulate();
    AtomicReference<Product.Outcome> outcome = new AtomicReference<>();
    Thread bench =
        new Thread(() -> outcome.set(product.attempt(bench("--concurrency 4,8 --duration 600"))));
    bench.start();
    product.awaitJournalled(10);
    ServeThread.stop(bench);
    assertThat(outcome.get().status()).as(outcome.get().err()).isEqualTo(1);
    assertThat(
            product.sql(
                "SELECT state, ok_requests >= 10, attempts - ok_requests <= 4 FROM runs JOIN operating_points USING (run)"))
        .containsExactly("incomplete,true,true");
  }

  @Test
  void aKilledBenchIsStoredByTheNextCommand() throws Exception {
    simulate();
    try (Programs programs = new Programs(product.folder)) {
      Process bench = programs.joulebook(product, bench("--rate 50 --duration 600"));
      product.awaitJournalled(10);
      Programs.kill(bench);
    }
    assertThat(product.run("recompute").err()).contains("interrupted bench");
    assertThat(
            product.sql(
                "SELECT state, runs.load, ok_requests >= 10 FROM runs JOIN operating_points USING (run)"))
        .containsExactly("incomplete,open,true");
  }

  @Test
  void aWrongRouteFailsInTheServersWordsAndADryRunSendsNothing() {
    simulate("http-error=1");
    Product.Outcome lost = product.attempt("bench", "--url", url + "/elsewhere", "--model", "m");
    assertThat(lost.status()).isEqualTo(2);
    assertThat(lost.err()).contains("HTTP 404: no such route").hasLineCount(1);
    assertThat(product.attempt(bench("--requests 1")).err()).contains("simulated overload");
    assertThat(product.run(bench("--rules endpoints-0.7 --max-concurrency 256 --dry-run")).out())
        .contains("concurrency 69", "1h 50m with warm-up");
    assertThat(product.warehouse).doesNotExist();
  }
}
