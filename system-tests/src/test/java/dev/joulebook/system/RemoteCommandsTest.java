package dev.joulebook.system;

import static dev.joulebook.system.Events.end;
import static dev.joulebook.system.Events.steady;
import static dev.joulebook.system.Events.wall;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.ingest.http.HttpRequester;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Commands with {@code --server} against the same commands on the warehouse. */
@Tag("system")
class RemoteCommandsTest {
  @TempDir Path folder;

  private static String post(ServeThread serve, String route, List<String> lines)
      throws IOException {
    HttpURLConnection call =
        (HttpURLConnection) URI.create(serve.url() + "/api/v1" + route).toURL().openConnection();
    call.setDoOutput(true);
    call.getOutputStream().write(String.join("\n", lines).getBytes(UTF_8));
    return call.getResponseCode()
        + " "
        + new String(HttpRequester.body(call).readAllBytes(), UTF_8);
  }

  @Test
  void everyCommandThatReadsPrintsTheSame() throws Exception {
    Product demo = DemoWarehouse.product();
    Path examples = Path.of(System.getProperty("joulebook.root"), "examples");
    try (ServeThread serve = new ServeThread(demo, List.of("--read-only", "--sql-port", 0))) {
      Product remote = demo.through(serve.url());
      for (Object[] command :
          new Object[][] {
            {"runs"},
            {"show", "simulated-birch-c064"},
            {"show", "simulated-birch-c064", "--format", "json"},
            {"show", "simulated-birch-c65"},
            {"export", "simulated-birch-c004"},
            {"curve", "birch"},
            {"compare", "alder", "birch", "--fail-on-regression", "5"},
            {"history"},
            {"check", "birch", "--rules", examples.resolve("rules.yaml")},
            {"plan", examples.resolve("plan.yaml")},
            {"fleet", "--by", "host"},
            {"fleet", "--format", "focus"},
            {"sql", "FROM run_energy ORDER BY ALL", "--format", "csv"},
            {"sql", "FROM rns"}
          }) {
        Product.Outcome local = demo.attempt(command);
        assertThat(local.out() + local.err()).doesNotContain("--help");
        assertThat(remote.attempt(command)).as(Arrays.toString(command)).isEqualTo(local);
      }
      remote.run("report", "--out", folder.resolve("remote.html"));
      assertThat(folder.resolve("remote.html")).content().contains("birch");
      assertThat(remote.attempt("compact").err()).contains("--read-only");
      assertThat(remote.attempt("runs", "--warehouse", folder).err())
          .contains("leave out --warehouse");
      assertThat(demo.through("127.0.0.1:" + serve.metricsPort).attempt("runs").err())
          .contains("not the HTTP API of serve");
    }
  }

  @Test
  void runnersWriteThroughTheServerAndCannotMixOneRun() throws Exception {
    Product product = new Product(folder);
    try (Serving serve = new Serving(product)) {
      Product remote = product.through(serve.url());
      Path first =
          product.write(
              "first.jsonl", steady("nightly", 0, "'model':'first'"), wall(-5, 105, t -> 360));
      Path second =
          product.write(
              "second.jsonl", steady("nightly", 500, "'model':'second'"), wall(495, 605, t -> 720));
      Future<Product.Outcome> rival =
          CompletableFuture.supplyAsync(() -> remote.attempt("import", second));
      Product.Outcome own = remote.attempt("import", first);
      assertThat(List.of(own.status(), rival.get().status())).containsExactlyInAnyOrder(0, 2);
      assertThat(own.err() + rival.get().err()).contains("already has a run 'nightly'");
      assertThat(
              remote.sql("SELECT model, round(energy_wh, 6) FROM runs JOIN run_energy USING (run)"))
          .containsExactly(own.status() == 0 ? "first,10.0" : "second,20.0");

      // The same contract and count, so only the requests tell them apart.
      List<String> posted =
          Stream.concat(steady("posted", 1000, "").stream(), Stream.of(end("posted", 10))).toList();
      List<String> other =
          Stream.concat(steady("posted", 2000, "").stream(), Stream.of(end("posted", 10))).toList();
      assertThat(post(serve, "/events", posted)).startsWith("200 {\"accepted\":12,");
      assertThat(post(serve, "/events", other)).startsWith("409").contains("with other requests");
      assertThat(post(serve, "/events", posted)).startsWith("200");

      remote.run("delete", "nightly");
      assertThat(
              remote.sql("SELECT run, state, attempts FROM runs JOIN operating_points USING (run)"))
          .containsExactly("posted,complete,10");
      assertThat(serve.log.toString())
          .contains("INFO joulebook: 127.0.0.1 asked for the deletion of run 'nightly'");
    }
  }
}
