package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.files.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Each kind of report. They stay in {@code target/reports}, with the screenshots of the system
 * test.
 */
class ReportTest {
  private static final Path ROOT = Path.of(System.getProperty("joulebook.root"));
  private static final Path REPORTS = ROOT.resolve("system-tests/target/reports");
  private static final Map<String, Path> WRITTEN = new TreeMap<>();

  @BeforeAll
  static void writeAll() throws IOException {
    Product demo = DemoWarehouse.product();
    Product awkward = AwkwardWarehouse.product();
    Files.createDirectories(REPORTS);
    WRITTEN.put(
        "overview",
        Files.copy(
            demo.warehouse.resolve("report.html"),
            REPORTS.resolve("overview.html"),
            StandardCopyOption.REPLACE_EXISTING));
    write("run", demo, "--run", "simulated-birch-c064");
    write("comparison", demo, "--compare", "alder", "birch");
    write("plan", demo, "--plan", ROOT.resolve("examples/plan.yaml"));
    write("fleet", demo, "--month", "2026-01");
    write("awkward-overview", awkward);
    write("awkward-run", awkward, "--run", AwkwardWarehouse.NAME);
    write("awkward-curve", awkward, "--curve", "1.0", "--slo", "ttft_ms=50");
    write("awkward-failed", awkward, "--run", "failed");
    write("awkward-unmetered", awkward, "--run", "=1+1");
  }

  @Test
  void theDemoEndsWithAReportWhoseAnswerComesFirst() throws IOException {
    Product demo = DemoWarehouse.product();
    assertThat(DemoWarehouse.printed())
        .contains(demo.warehouse.resolve("report.html") + "\n")
        .endsWith("./joulebook serve --read-only --warehouse '" + demo.warehouse + "'\n");
    double cheapest =
        demo.number("SELECT min(cost_per_million_useful_tokens) FROM _headlines WHERE meets_slo");
    assertThat(answer("overview"))
        .contains(
            "birch",
            String.format(Locale.ROOT, "cheapest: $%.3f per million useful tokens", cheapest),
            "at the wall");
    assertThat(page("overview"))
        .containsSubsequence(
            "Simulated data.",
            "data-chart",
            "The fleet in January 2026",
            "Contract",
            "Flags",
            "Method");
  }

  @Test
  void aRunsFiguresAreThoseWorkedOutOnPaper() throws IOException {
    // 720 W and 36 EUR an hour, for 100 s and ten tasks.
    assertThat(answer("awkward-run"))
        .isEqualTo(
            "A successful task took 2.00 Wh at the wall and cost €0.100. The run met its SLO.");
    assertThat(answer("awkward-failed")).startsWith("No task succeeded");
    assertThat(answer("awkward-unmetered")).endsWith("energy and cost per success are unknown.");
    assertThat(page("awkward-unmetered")).contains("NO_POWER_DATA");
    assertThat(answer("awkward-curve")).contains("No complete measured point");
  }

  @Test
  void answersAgreeWithTheirCommands() throws IOException {
    Product demo = DemoWarehouse.product();
    double bill = demo.number("SELECT sum(total_cost) FROM fleet_bill");
    assertThat(answer("fleet"))
        .startsWith(String.format(Locale.ROOT, "The fleet cost $%,.0f and used", bill));
    assertThat(page("fleet")).contains(String.format(Locale.ROOT, "$%,.2f", bill));
    String month = "FROM fleet_statement('2026-01-01', '2026-02-01', group_by := 'total')";
    assertThat(page("fleet"))
        .containsSubsequence(
            "Held by nobody",
            String.format(Locale.ROOT, "$%,.2f", demo.number("SELECT unheld_cost " + month)),
            "Held by simulated-research, and idle",
            String.format(Locale.ROOT, "$%,.2f", demo.number("SELECT idle_cost " + month)),
            "The facility (PUE)",
            "Electricity, market-based",
            "Embodied in hardware");
    double gain =
        demo.number(
            "SELECT 100 * (max(output_tokens_per_s) / max(output_tokens_per_s) FILTER (curve LIKE '%alder') - 1) FROM operating_points");
    assertThat(answer("comparison")).contains(Math.round(gain) + "% higher peak throughput");
    Matcher monthly = Pattern.compile("\\$([\\d,]+) a month").matcher(answer("plan"));
    assertThat(monthly.find()).isTrue();
    assertThat(demo.run("plan", ROOT.resolve("examples/plan.yaml")).out())
        .contains("at " + monthly.group(1) + " USD a month");
  }

  @Test
  void namesStayTextInHtmlAndInASpreadsheet() throws IOException {
    for (String name : List.of("awkward-overview", "awkward-run", "awkward-curve")) {
      assertThat(page(name))
          .contains("&lt;b&gt;O&#x27;Neil &amp; co")
          .doesNotContain("<b>", "<img", "events.jsonl");
    }
    assertThat(
            AwkwardWarehouse.product()
                .sql("SELECT min(run) FILTER (run LIKE '=%'), -1, '-2.5', '@a' FROM runs"))
        .containsExactly("'=1+1,-1,-2.5,'@a");
  }

  @Test
  void aMistakeWritesNothing(@TempDir Path folder) throws IOException {
    Product demo = DemoWarehouse.product();
    Path out = folder.resolve("r.html");
    Path precious = Files.writeString(folder.resolve("plan.yaml"), "mine");
    Map.<List<Object>, String>of(
            List.of("--out", out, "--run", "simulated-birch-c64"), "simulated-birch-c064",
            List.of("--out", out, "--curve", "simulated"), "several curves",
            List.of("--out", out, "--run", "r", "--fleet"), "--fleet does not go with",
            List.of("--out", out, "--slo", "ttft_ms=1"), "--slo does not go with",
            List.of("--out", out, "--month", "January"), "is not a month",
            List.of("--out", folder), "is a folder",
            List.of("--out", folder.resolve("no/r.html")), "cannot write",
            List.of("--out", precious), "left alone")
        .forEach(
            (options, message) -> {
              Product.Outcome outcome =
                  demo.attempt(Stream.concat(Stream.of("report"), options.stream()).toArray());
              assertThat(outcome.status()).as(outcome.err()).isEqualTo(2);
              assertThat(outcome.err()).contains(message).hasLineCount(1);
            });
    assertThat(Disk.list(folder)).containsExactly(precious);
    assertThat(precious).hasContent("mine");
  }

  @Test
  @Tag("system")
  void everyChartDrawsInChromiumWithNoErrorAndNoRequest() throws Exception {
    assertThat(page("overview").split("data-chart=")).hasSizeGreaterThan(6);
    assertThat(NodeScript.faults("open-report.js", List.copyOf(WRITTEN.values()))).isEmpty();
  }

  private static void write(String name, Product product, Object... selection) {
    Path file = REPORTS.resolve(name + ".html");
    Object[] words =
        Stream.concat(Stream.of("report", "--out", file), Arrays.stream(selection)).toArray();
    assertThat(product.run(words).out()).isEqualTo(file.normalize() + "\n");
    WRITTEN.put(name, file);
  }

  /** Without its scripts. */
  private static String page(String name) throws IOException {
    return Files.readString(WRITTEN.get(name))
        .replaceFirst("(?s)</footer>.*", "")
        .replace('\u00a0', ' ');
  }

  private static String answer(String name) throws IOException {
    return page(name).replaceFirst("(?s).*?class=\"answer\">(.*?)</p>.*", "$1");
  }
}
