package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Decisions on real files, against what their authors published. */
class PublishedFiguresTest {
  @TempDir static Path folder;
  private static Product product;
  private static Database database;

  @BeforeAll
  static void importThem() throws IOException {
    product = new Product(folder);
    Path sweep = Product.realData("load/powercap-rtxpro6000-dense27b/n32");
    List<String> rows =
        IntStream.rangeClosed(6, 12)
            .map(step -> 50 * step)
            .mapToObj(
                watts ->
                    "%1$s/load_%2$dw.csv,%1$s/power_%2$dw.csv,%2$d,closed,32"
                        .formatted(sweep, watts))
            .toList();
    product.run(
        "import",
        "--manifest",
        product.write("sweep.csv", List.of("path,power,power_cap_watts,load,concurrency"), rows),
        "--columns",
        "_,sent_at,ended_at,output_tokens",
        "--power-columns",
        "sampled_at,meter,watts",
        "--boundary",
        "gpu");
    product.run(
        "import",
        Product.realData("mlperf/figures"),
        Product.realData("mlperf/inference-v6.0/summary_results.json"));
    database = new Database(new Warehouse(product.warehouse));
  }

  @AfterAll
  static void close() {
    if (database != null) {
      database.close();
    }
  }

  private static List<String> ratios(String a, String b, String both) {
    return Sweeps.lines(
        database.query(
            "SELECT scenario, round(ratio, 2), gain, b_availability FROM compare_published({%s, %s}, {%s, %s})"
                .formatted(a, both, b, both)));
  }

  @Test
  void theFastestPowerCapIsNotTheMostFrugal() {
    assertThat(product.run("curve", "n32", "--by", "power_cap_watts").out())
        .contains(
            "In common: closed loop, concurrency 32.",
            "450 W is fastest: 1,382",
            "  300 W and 350 W tie as most frugal at gpu");
  }

  @Test
  void deepSeekGainsLessAmongAvailableSystems() {
    assertThat(
            product
                .run("compare", "--published", "v5.1", "v6.1", "--where", "model=deepseek-r1")
                .out())
        .contains("5.65x, in deepseek-r1 Server (hardware; preview)");
    assertThat(
            ratios(
                "round: 'v5.1'",
                "round: 'v6.1'",
                "model: 'deepseek-r1', scenario: 'server', availability: 'available'"))
        .singleElement()
        .asString()
        .startsWith("Server,3.04,");
  }

  @Test
  void arcProGainsOnTheSameHardware() {
    assertThat(
            ratios(
                "round: 'v6.0'",
                "round: 'v6.1'",
                "model: 'gpt-oss-120b', submitter: 'Intel', accelerator: '*B70'"))
        .containsExactly(
            "Offline,1.27,software only,available", "Server,1.36,software only,available");
  }

  @Test
  void veraRubinLeadsByThatMuchInInteractiveOnly() {
    assertThat(
            ratios(
                "accelerator: '*GB300'",
                "accelerator: '*Vera Rubin'",
                "round: 'v6.1', model: 'qwen3-vl*'"))
        .containsExactly(
            "Interactive,3.74,hardware,preview",
            "Offline,1.82,hardware,preview",
            "Server,1.92,hardware,preview");
  }

  @Test
  void aPlanStandsBesideTheLargestPublishedSystem() {
    assertThat(
            Sweeps.lines(
                database.query(
                    """
        SELECT largest_published_accelerators, round(largest_published_result), round(share_of_largest_published, 2), scale FROM capacity_plan({
          workload: {scenario: 'offline', input_tokens: 1, output_tokens: 1}, demand: {mean: 1e6, peak: 2.875e6},
          candidates: [{name: 'c', published: {model: 'gpt-oss-120b', accelerator: '*MI355X*', accelerators: 8}, accelerator_hour_price: 2}]})""")))
        .containsExactly("512,5749440.0,0.5,fleet");
  }

  @Test
  void theEndpointsCurvesFillTheirRegions() {
    assertThat(product.attempt("check", "krai", "--rules", "endpoints-0.7").out())
        .containsPattern(
            "(?s)pass[^\n]*\\(1-32\\).*pass[^\n]*\\(33-45\\).*pass[^\n]*\\(46-192\\).*pass[^\n]*\\(193-2048\\)")
        .containsPattern("pass +Every point lasts 600 s")
        .containsPattern("warn .*1,200 s +concurrency 256: 1045.76; .* concurrency 2048: 627.5\n");
    assertThat(product.run("check", "google", "--rules", "endpoints-1.0").out())
        .containsPattern(
            "(?s)pass[^\n]*\\(1-32\\).*pass[^\n]*\\(33-52\\).*pass[^\n]*\\(53-437\\).*pass[^\n]*\\(438-8192\\)")
        .containsPattern("(?s)cannot decide.*last 1,200 s +issue_span_s is unknown");
  }

  @Test
  void perUserSpeedHasThreeValuesAtOnePoint() {
    assertThat(
            Sweeps.lines(
                database.query(
                    "SELECT round(COLUMNS('^tokens_per_s_per_user.*_mean'), 2) FROM curves WHERE curve LIKE '%krai%' AND concurrency = 128")))
        .containsExactly("89.39,115.21,91.41");
  }
}
