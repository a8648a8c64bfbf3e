package dev.joulebook.system;

import static dev.joulebook.system.Events.steady;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.cli.Main;
import dev.joulebook.ingest.simulation.BatchingEngine;
import dev.joulebook.ingest.simulation.SimulatedFault;
import dev.joulebook.ingest.simulation.SimulatedServer;
import dev.joulebook.server.cluster.TestBroker;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One serve with tokens and TLS, and clients in processes of their own that have only its URL. */
@Tag("system")
class TeamServerTest {
  @TempDir Path folder;

  private String token(String role) {
    StringWriter out = new StringWriter();
    int status =
        Main.run(
            new PrintWriter(out),
            new PrintWriter(out),
            "token",
            role + "-ci",
            "--role",
            role,
            "--tokens",
            folder.resolve("tokens").toString());
    assertThat(status).as(out.toString()).isZero();
    return out.toString().strip();
  }

  @Test
  void clientsNeedATokenAndAnAgentSpoolsWhileTheServerIsAway() throws Exception {
    Product product = new Product(folder);
    Map<String, String> tokens =
        Map.of("read", token("read"), "write", token("write"), "admin", token("admin"));
    Path pem = folder.resolve("server.pem");
    int port = TestBroker.freePort();
    Product remote = product.through("https://127.0.0.1:" + port);
    Path run = product.write("run.jsonl", steady("pushed", 0, ""));
    try (Programs programs = new Programs(folder);
        SimulatedServer gpus =
            new SimulatedServer(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                loop -> new BatchingEngine(loop, "birch"),
                SimulatedFault.rates(List.of()))) {
      String request =
          "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=serve -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out server.pem";
      assertThat(
              new ProcessBuilder(request.split(" ")).directory(folder.toFile()).start().waitFor())
          .isZero();
      String simulated = "http://127.0.0.1:" + gpus.port();
      programs.environment.putAll(
          Map.of(
              "JOULEBOOK_SERVER_CA",
              pem.toString(),
              "JOULEBOOK_TOKEN",
              tokens.get("write") + "\n"));
      programs.joulebook(remote, "collect", "--dcgm", simulated, "--host", "h1");
      Await.until(
          () -> assertThat(programs.log("collect")).contains("does not answer", "samples wait in"));
      Instant away = Instant.now();

      programs.joulebook(
          product,
          "serve",
          "--http-port",
          port,
          "--tokens",
          folder.resolve("tokens"),
          "--http-tls-cert",
          pem,
          "--http-tls-key",
          folder.resolve("key.pem"),
          "--kafka-port",
          0,
          "--metrics-port",
          0,
          "--sql-port",
          0);
      Await.until(() -> assertThat(programs.log("collect")).contains("the server answers"));
      assertThat(remote.attempt("runs").err()).contains("--server-ca");
      assertThat(remote.attempt("runs", "--server-ca", pem).err()).contains("set JOULEBOOK_TOKEN");

      assertThat(programs.joulebook(remote, "import", run).waitFor())
          .as(programs::logTails)
          .isZero();
      Process bench =
          programs.joulebook(
              remote,
              "bench",
              "--url",
              simulated,
              "--model",
              "m",
              "--run",
              "b",
              "--concurrency",
              2,
              "--requests",
              6,
              "--warmup",
              0,
              "--output-tokens",
              4,
              "--set",
              "hosts=h1");
      assertThat(bench.waitFor()).as(programs::logTails).isZero();
      assertThat(programs.log("bench")).contains("complete");
      assertThat(programs.joulebook(remote, "delete", "pushed").waitFor()).isEqualTo(2);
      assertThat(programs.log("delete")).contains("write-ci has the role write", "admin");
      programs.environment.put("JOULEBOOK_TOKEN", tokens.get("read"));
      assertThat(programs.joulebook(remote, "amend", "pushed", "--set", "model=x").waitFor())
          .isEqualTo(2);
      // Also a command on the folder goes through the API, and needs the token.
      programs.environment.put("JOULEBOOK_TOKEN", tokens.get("admin"));
      assertThat(programs.joulebook(product, "compact").waitFor()).as(programs::logTails).isZero();

      assertThat(
              product.sql(
                  "SELECT state, attempts FROM runs JOIN operating_points USING (run) ORDER BY run"))
          .containsExactly("complete,6", "complete,10");
      Await.until(
          () ->
              assertThat(
                      product.number(
                          "SELECT count(*) FROM power_samples WHERE sampled_at < '" + away + "'"))
                  .isPositive());
      assertThat(programs.logTails()).doesNotContain(tokens.values());
    }
  }
}
