package dev.joulebook.system;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.joulebook.ingest.simulation.BatchingEngine;
import dev.joulebook.ingest.simulation.SimulatedFault;
import dev.joulebook.ingest.simulation.SimulatedServer;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is made of a service's history: its token weights, a plan and a replay. */
@Tag("system")
class ServiceHistoryTest {
  private static final String DESK = "simulated-helpdesk";
  private static final Path PLAN =
      Path.of(System.getProperty("joulebook.root"), "examples/plan.yaml");

  private static SimulatedTenants simulated;
  private static Product product;

  @BeforeAll
  static void simulate(@TempDir Path folder) throws IOException {
    simulated = new SimulatedTenants(1, 120, 1.5);
    product = new Product(folder);
    product.run(
        "import",
        product.write(
            "traffic.jsonl",
            simulated.events,
            List.of(
                Events.json(
                    "'type':'service','service':'chat','valid_from':%d,'model':'m','slo_tpot_ms':45"
                        .formatted(Events.at(0))),
                Events.json(
                    ("'type':'assignment','host':'h1','service':'chat','team':'t','accelerators':1,"
                            + "'currency':'USD','accelerator_hour_price':3,'valid_from':%d,'valid_to':%d")
                        .formatted(Events.at(0), Events.at(121 * 60))))));
  }

  /** By how much the bill misses the tenant that it misses most. */
  private static double worstError() {
    double worst = 0;
    for (String row :
        product.sql("SELECT tenant, energy_wh FROM tenant_bill WHERE tenant <> 'idle'")) {
      String[] cells = row.split(",", -1);
      worst =
          Math.max(
              worst,
              Math.abs(
                  Double.parseDouble(cells[1]) / requireNonNull(simulated.trueWh.get(cells[0]))
                      - 1));
    }
    return worst;
  }

  private static double cell(Product.Outcome csv, int row, String column) {
    List<List<String>> lines = csv.out().lines().map(line -> List.of(line.split(",", -1))).toList();
    return Double.parseDouble(lines.get(row + 1).get(lines.get(0).indexOf(column)));
  }

  @Test
  void calibrationRecoversEachTenantsEnergyAndKeepsTheSlo() {
    assertThat(worstError()).isGreaterThan(0.05);
    Product.Outcome fit = product.run("calibrate", "chat", "--apply", "--format", "csv");
    assertThat(worstError()).isBetween(1e-6, 0.05);
    assertThat(cell(fit, 0, "idle_watts")).isCloseTo(simulated.idleWatts, withinPercentage(5));
    assertThat(cell(fit, 0, "joules_per_token"))
        .isCloseTo(simulated.prefillJoules, withinPercentage(15));
    assertThat(cell(fit, 0, "held_out_error")).isLessThan(cell(fit, 0, "plain_tokens_error") / 2);
    assertThat(product.sql("SELECT model, slo_tpot_ms, calibrated, version FROM services"))
        .containsExactly("m,45.0,true,1");

    String paid =
        "SELECT sum((input_tokens - cached_tokens) * %s::DOUBLE + cached_tokens * %s::DOUBLE + output_tokens * %s::DOUBLE) / 1e6 FROM calls"
            .formatted(
                cell(fit, 0, "break_even_per_million"),
                cell(fit, 1, "break_even_per_million"),
                cell(fit, 2, "break_even_per_million"));
    assertThat(product.number(paid)).isCloseTo(3 * 121 / 60.0, withinPercentage(0.01));
  }

  @Test
  void tooShortAPeriodAndAnUnknownServiceAreRefused() {
    assertThat(product.attempt("calibrate", "chat", "--to", "2026-03-02T10:09Z").err())
        .contains("needs 30 metered minutes", "there are 9");
    assertThat(product.attempt("calibrate", "chta").err()).contains("did you mean chat?");
    assertThat(product.attempt("calibrate", "chat", "--from", "2026-04-01").err())
        .contains("no calls in that period");
  }

  @Test
  void benchmarkRunsOfOneShapeCannotTellTheWeightsApart() throws IOException {
    Product demo = DemoWarehouse.product();
    assertThat(demo.attempt("calibrate", DESK, "--where", "curve=simulated-alder").err())
        .contains("the runs cannot tell the weights apart");
    assertThat(demo.attempt("calibrate", DESK, "--where", "source=demo").err())
        .contains("the runs differ in engine");
  }

  @Test
  void aPlanTakesItsDemandFromTheService() throws IOException {
    Product demo = DemoWarehouse.product();
    Product.Outcome plan =
        demo.run(
            "plan",
            PLAN,
            "--service",
            DESK,
            "--from",
            "2026-01-13",
            "--to",
            "2026-01-15",
            "--format",
            "csv");
    double peak =
        demo.number(
            "SELECT max(made) / 300 FROM (SELECT sum(output_tokens * weight) AS made FROM calls"
                + " WHERE day(sent_at) IN (13, 14) GROUP BY time_bucket(INTERVAL 5 MINUTE, sent_at))");
    double mean =
        demo.number(
            "SELECT sum(output_tokens * weight) / 2 / 86400 FROM calls WHERE day(sent_at) IN (13, 14)");
    assertThat(plan.err().replaceAll("\\s+", " "))
        .contains(
            "made %s tokens/s on average and %s in its busiest"
                .formatted(Numbers.rounded(mean), Numbers.rounded(peak)));
    assertThat(plan.out()).contains("chosen").doesNotContain("refused");
  }

  @Test
  void aPlanClaimsNothingWhereNoBenchmarkHasTheLengths() throws IOException {
    Path file =
        product.write(
            "plan.yaml",
            List.of(
                "currency: USD",
                "workload: {input_tokens: 4000, output_tokens: 50, same_lengths: true, slo: {tpot_ms: 65}}",
                "demand: {mean: 100, peak: 200}",
                "candidates:",
                "- {name: today, current: true, curve: simulated-alder, accelerator_hour_price: 2}",
                "- {name: api, api: {input_price_per_million: 1, output_price_per_million: 2}}"));
    Product.Outcome plan = DemoWarehouse.product().run("plan", file, "--format", "csv");
    assertThat(plan.err()).contains("No verdict");
    assertThat(plan.out())
        .contains("not measured near 4000 tokens in and 50 out", "CURRENT_UNMEASURED")
        .doesNotContain("chosen");
  }

  @Test
  void aReplayIsPlannedFromTheCallsAndTheirWeights() throws IOException {
    Product demo = DemoWarehouse.product();
    List<Object> replay =
        List.of(
            "bench",
            "--url",
            "http://127.0.0.1:1",
            "--model",
            "m",
            "--dry-run",
            "--replay",
            DESK,
            "--from",
            "2026-01-14T12:00Z",
            "--to",
            "2026-01-14T12:30Z");
    long calls =
        Math.round(
            demo.number(
                "SELECT sum(weight) FROM calls WHERE sent_at >= '2026-01-14 12:00:00Z' AND sent_at < '2026-01-14 12:30:00Z'"));
    Product.Outcome planned = demo.run(replay.toArray());
    assertThat(planned.err())
        .contains(
            Words.count(calls, "request"),
            "repeated by its weight",
            "the missing lengths are drawn");
    assertThat(planned.out())
        .contains("trace at 1x", "replay-simulated-helpdesk-2026-01-14T120000Z");
    assertThat(demo.attempt(replay.subList(0, 8).toArray()).err()).contains("at most 500,000");
    assertThat(demo.attempt(Stream.concat(replay.stream(), Stream.of("--rate", 2)).toArray()).err())
        .contains("leave out rate");
  }

  @Test
  void aReplaySendsTheLengthsAtTheirTimes() {
    try (SimulatedServer server =
        new SimulatedServer(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            loop -> new BatchingEngine(loop, "birch"),
            SimulatedFault.rates(List.of()))) {
      product.run(
          "bench",
          "--url",
          "http://127.0.0.1:" + server.port(),
          "--model",
          "m",
          "--run",
          "again",
          "--warmup",
          0,
          "--replay",
          "chat",
          "--from",
          "2026-03-02T10:01:00Z",
          "--to",
          "2026-03-02T10:01:02Z");
    }
    String shape =
        "SELECT (epoch_us(%s) - min(epoch_us(%1$s)) OVER () + 5000) // 10000, output_tokens FROM %s ORDER BY ALL";
    assertThat(product.sql(shape.formatted("scheduled_at", "requests")))
        .hasSizeGreaterThan(3)
        .isEqualTo(
            product.sql(
                shape.formatted(
                    "sent_at",
                    "calls WHERE sent_at >= '2026-03-02 10:01:00Z' AND sent_at < '2026-03-02 10:01:02Z'")));
  }

  /** The service, its hardware and its history were all stored before serve starts. */
  @Test
  void serveShowsTheServiceLiveAndStoresWeightsForAClient(@TempDir Path folder) throws Exception {
    Product served = new Product(folder);
    served.run(
        "import",
        served.write(
            "traffic.jsonl",
            simulated.events,
            List.of(
                Events.json(
                    "'type':'service','service':'chat','valid_from':%d,'slo_e2e_ms':2000"
                        .formatted(Events.at(0))),
                Events.json(
                    "'type':'owner','match':'namespace=prod','service':'chat','valid_from':%d"
                        .formatted(Events.at(0))),
                Events.json(
                    "'type':'host','host':'h1','accelerators':2,'valid_from':%d"
                        .formatted(Events.at(Events.now() - 3600))),
                hold(0, 121 * 60),
                hold(Events.now() - 600, Events.now() + 600))));
    try (Serving serve = new Serving(served)) {
      served.through(serve.url()).run("calibrate", "chat", "--apply", "--to", "2026-03-03");
      assertThat(served.sql("SELECT slo_e2e_ms, calibrated FROM services"))
          .containsExactly("2000.0,true");
      Await.until(
          () -> {
            double now = Events.now();
            serve.publish(
                List.of(
                    Events.wallAt(now, 500),
                    span(now, "a", "", 1),
                    span(now, "b", "a", 1),
                    span(now, "late", "", 3)));
            String metrics = serve.metrics();
            assertThat(metrics)
                .contains(
                    "joulebook_live_service_power_watts{boundary=\"wall\",service=\"chat\"} 250.0",
                    "joulebook_live_service_joules_per_token{boundary=\"wall\",service=\"chat\"}");
            assertThat(rate(metrics, "useful"))
                .isPositive()
                .isCloseTo(rate(metrics, "output") / 2, withinPercentage(1e-6));
          });
    }
  }

  private static String hold(double from, double to) {
    return Events.json(
        "'type':'hold','host':'h1','holder':'pod','namespace':'prod','accelerators':1,'valid_from':%d,'valid_to':%d"
            .formatted(Events.at(from), Events.at(to)));
  }

  private static String span(double now, String id, String parent, double seconds) {
    return Events.json(
        "'type':'span','service':'chat','trace':'%d','id':'%s','sent_at':%d,'ended_at':%d,'output_tokens':100%s"
            .formatted(
                Events.at(now),
                id,
                Events.at(now - 6 - seconds),
                Events.at(now - 6),
                parent.isEmpty() ? "" : ",'parent':'" + parent + "'"));
  }

  private static double rate(String metrics, String kind) {
    String series = "joulebook_live_service_" + kind + "_tokens_per_second{service=\"chat\"} ";
    assertThat(metrics).contains(series);
    return Double.parseDouble(
        metrics
            .substring(metrics.indexOf(series) + series.length())
            .lines()
            .findFirst()
            .orElseThrow());
  }
}
