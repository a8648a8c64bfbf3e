package dev.joulebook.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.model.Json;
import dev.joulebook.server.cluster.TestBroker;
import java.io.OutputStream;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With the real {@code prometheus} and {@code promtool} on the PATH. */
@Tag("system")
class PrometheusTest {
  private static final Path SHIPPED =
      Path.of(System.getProperty("joulebook.root"), "deploy/prometheus");

  private static void promtool(String input, String... words) throws Exception {
    Process tool =
        new ProcessBuilder(Stream.concat(Stream.of("promtool"), Arrays.stream(words)).toList())
            .directory(SHIPPED.toFile())
            .redirectErrorStream(true)
            .start();
    try (OutputStream in = tool.getOutputStream()) {
      in.write(input.getBytes(UTF_8));
    }
    String output = new String(tool.getInputStream().readAllBytes(), UTF_8);
    assertThat(tool.waitFor()).as(output).isZero();
  }

  @Test
  void theShippedRulesAreValidAndFireWhenTheyShould() throws Exception {
    promtool("", "check", "config", "prometheus.yml");
    promtool("", "test", "rules", "alerts-test.yml");
  }

  @Test
  void theFleetsMetricsAreWellNamedAndTheBudgetAlertFindsItsOwn(@TempDir Path folder)
      throws Exception {
    try (Reading serve = new Reading(FleetMetricsTest.fleetOfThisMonth(folder))) {
      String metrics = FleetMetricsTest.awaitFleet(serve);
      promtool(metrics, "check", "metrics");
      assertThat(
              Pattern.compile("joulebook_fleet_\\w+")
                  .matcher(Files.readString(SHIPPED.resolve("budget-alerts.yml")))
                  .results())
          .isNotEmpty()
          .allSatisfy(name -> assertThat(metrics).contains("# TYPE " + name.group() + " "));
    }
  }

  @Test
  void theDashboardsExpressionsAreValid(@TempDir Path folder) throws Exception {
    List<Map<String, String>> rules =
        DashboardQueries.promQl().stream()
            .map(text -> Map.of("record", "panel", "expr", text))
            .toList();
    assertThat(rules).hasSizeGreaterThan(20);
    Path file =
        Files.writeString(
            folder.resolve("rules.yml"),
            Json.write(Map.of("groups", List.of(Map.of("name", "live", "rules", rules)))));
    promtool("", "check", "rules", "--lint=none", file.toString());
  }

  @Test
  void prometheusScrapesALiveRunAndASilentMeter(@TempDir Path folder) throws Exception {
    Product product = new Product(folder);
    int port = TestBroker.freePort();
    try (Programs programs = new Programs(folder);
        Serving serve = new Serving(product)) {
      Files.copy(SHIPPED.resolve("alerts.yml"), folder.resolve("alerts.yml"));
      Path config =
          Files.writeString(
              folder.resolve("prometheus.yml"),
              Files.readString(SHIPPED.resolve("prometheus.yml"))
                  .replace("9464", Integer.toString(serve.metricsPort)));
      programs.start(
          "prometheus",
          List.of(
              "prometheus",
              "--config.file=" + config,
              "--storage.tsdb.path=" + folder.resolve("tsdb"),
              "--web.listen-address=127.0.0.1:" + port));
      serve.publish(List.of(Events.wallAt(Events.now(), 1).replace("h1", "lonely")));
      serve.runLiveUntil(
          "live",
          () -> {
            assertThat(Await.get(port, "/api/v1/query?query=joulebook_live_run_power_watts"))
                .contains("\"boundary\":\"wall\"", "\"500\"");
            assertThat(Await.get(port, "/api/v1/query?query=joulebook_meter_silent_seconds"))
                .contains("\"host\":\"lonely\"");
            // So each names only metrics and labels that serve exports.
            for (String expression : DashboardQueries.promQl()) {
              assertThat(
                      Await.get(
                          port, "/api/v1/query?query=" + URLEncoder.encode(expression, UTF_8)))
                  .as(expression)
                  .contains("\"value\"");
            }
          });
      String metrics = serve.metrics();
      promtool(metrics, "check", "metrics");
      assertThat(metrics.lines()).allMatch(line -> line.matches("(# \\w+ )?joulebook_.*"));
      Pattern.compile("joulebook_\\w+")
          .matcher(Files.readString(SHIPPED.resolve("alerts.yml")))
          .results()
          .forEach(name -> assertThat(metrics).contains("# TYPE " + name.group() + " "));
    }
  }
}
