package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.dashboards.answers.ServiceHours;
import dev.joulebook.dashboards.report.Address;
import dev.joulebook.dashboards.report.ServiceReport;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.billing.Period;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the pages say. {@link BrowserTest} works their controls. */
class WebPagesTest {
  private static final List<Object> READ_ONLY = List.of("--read-only");
  private static final String CURVES = "/curves?curve=simulated-alder&curve=simulated-birch";
  private static final String COMPARISON = "/compare?a=simulated-alder&b=simulated-birch";

  private static Product demo;
  private static ServeThread serve;
  private static Pages pages;

  @BeforeAll
  static void start() throws Exception {
    demo = DemoWarehouse.product();
    serve = new ServeThread(demo, READ_ONLY);
    pages = new Pages(serve.url());
  }

  @AfterAll
  static void stop() {
    serve.close();
  }

  @Test
  void aMistakeGetsAPageWithItsCause() throws Exception {
    Map<String, String> causes =
        Map.of(
            "404 /nowhere", "no page at this address",
            "404 /runs/none", "no run",
            "404 /curves?curve=none", "no curve",
            "404 /services/none", "no service",
            "400 /runs?sort=run;DROP", "cannot be sorted by",
            "400 /runs?page=two", "must be a number",
            "400 /curves?curve=simulated-alder&attainment=99", "slo_attainment",
            "400 /fleet?month=January", "is not a month",
            "400 /fleet?tz=Mars", "no time zone",
            "400 /sql?q=DROP+VIEW+runs", "read-only");
    for (Map.Entry<String, String> mistake : causes.entrySet()) {
      HttpResponse<String> reply = pages.get(mistake.getKey().substring(4));
      assertThat(reply.statusCode() + " " + mistake.getKey().substring(4))
          .isEqualTo(mistake.getKey());
      assertThat(Jsoup.parse(reply.body()).select("#results .notice").text())
          .contains(mistake.getValue());
      assertThat(reply.headers().firstValue("Content-Security-Policy").orElseThrow())
          .contains("default-src 'none'")
          .doesNotContain("unsafe");
    }
  }

  @Test
  @Tag("system")
  void aDownloadIsWhatTheCommandWrites(@TempDir Path folder) throws Exception {
    Map<String, String> reports =
        Map.of(
            "/runs/simulated-birch-c064?",
            "--run simulated-birch-c064",
            CURVES + "&ttft_ms=300&",
            "--curve alder birch --slo ttft_ms=300",
            COMPARISON + "&",
            "--compare alder birch",
            "/fleet?month=2026-01&",
            "--month 2026-01");
    Path file = folder.resolve("report.html");
    for (Map.Entry<String, String> report : reports.entrySet()) {
      demo.run(
          Stream.concat(
                  Stream.of("report", "--out", file), Arrays.stream(report.getValue().split(" ")))
              .toArray());
      assertThat(pages.page(report.getKey() + "download=report").select("main").text())
          .isEqualTo(Jsoup.parse(file.toFile()).select("main").text());
    }
    assertThat(pages.body("/fleet?month=2026-01&download=csv"))
        .isEqualTo(demo.run("fleet", "--month", "2026-01", "--format", "csv").out());
    assertThat(pages.body("/fleet?month=2026-01&download=focus"))
        .hasLineCount(
            (int)
                demo.run("fleet", "--month", "2026-01", "--format", "focus").out().lines().count());
  }

  @Test
  @Tag("system")
  void pagesFromTheKeptViewsSayWhatTheWholeWarehouseDoes() throws Exception {
    Period period = Period.between("2026-01-13T11:00", "2026-01-15", ZoneOffset.UTC);
    try (Database whole = new Database(new Warehouse(demo.warehouse))) {
      String report =
          ServiceReport.of(whole, "simulated-helpdesk", ServiceHours.of(period))
              .render(Instant.EPOCH);
      assertThat(
              pages
                  .page(
                      "/services/simulated-helpdesk?from=2026-01-13T11:00&to=2026-01-15&download=report")
                  .select("main")
                  .text())
          .contains("times the benchmark's best")
          .isEqualTo(Jsoup.parse(report).select("main").text());
    }
    assertThat(
            pages
                .page("/services/simulated-helpdesk")
                .select("#tenants td:nth-last-child(2)")
                .eachText())
        .hasSize(3)
        .isEqualTo(
            demo.sql(
                "SELECT format('${:.2f}', sum(total_cost)) FROM tenant_bill WHERE tenant <> 'idle' GROUP BY tenant ORDER BY sum(total_cost) DESC"));
    // Only a whole month comes from the kept days.
    String team = "/fleet?team=simulated-research&";
    assertThat(pages.page(team + "month=2026-01").select("#results").text())
        .contains("By holder", "By host")
        .isEqualTo(pages.page(team + "from=2026-01-01&to=2026-02-01").select("#results").text());
  }

  @Test
  @Tag("system")
  void everyFigureLeadsToItsDefinitionAndEveryTableToItsSql() throws Exception {
    Document definitions = pages.page("/definitions");
    Set<String> queries = new TreeSet<>();
    List<String> lacking = new ArrayList<>();
    for (String address :
        List.of(
            "/",
            "/runs",
            "/runs/simulated-alder-c128?from_s=1&to_s=2",
            "/curves",
            CURVES,
            "/curves?run=simulated-alder-c064&run=simulated-birch-c064",
            COMPARISON,
            "/history?curve=simulated-alder",
            "/services",
            "/services/simulated-helpdesk",
            "/fleet",
            "/fleet?team=simulated-research")) {
      Document page = pages.page(address);
      for (Element figure : page.select(".figures dt, th.number, figcaption h3")) {
        String anchor = figure.select("a.defined").attr("href").replace("/definitions", "");
        if (anchor.isEmpty() || definitions.select(anchor).isEmpty()) {
          lacking.add(address + ": no definition of " + figure.text());
        }
      }
      for (Element table : page.select(".scroll")) {
        Element source = table.nextElementSibling();
        if (source == null || !source.hasClass("source")) {
          lacking.add(address + ": no SQL for " + table.select("thead").text());
        } else {
          queries.add(source.select("a").attr("href"));
        }
      }
    }
    assertThat(lacking).isEmpty();
    assertThat(queries).hasSizeGreaterThan(20);
    for (String query : queries) {
      assertThat(pages.page(query).select("tbody tr")).as(query).isNotEmpty();
    }
  }

  @Test
  @Tag("system")
  void aComparisonOfTwoRunsTakesItsNoiseFromRunsThatAreNotShown(@TempDir Path folder)
      throws Exception {
    // Six nights within 0.3% of each other, and then one that is a fifth slower.
    List<String> events = new ArrayList<>();
    double[] seconds = {100, 100.2, 99.9, 100.1, 100.2, 100, 125};
    for (int night = 0; night < seconds.length; night++) {
      String run = "night-" + night;
      double start = night * 86_400.0;
      events.add(Events.run(run, "'curve':'nightly','load':'closed','concurrency':1"));
      events.add(Events.request(run, 0, start, start + seconds[night], ""));
    }
    Product product = new Product(folder);
    product.run("import", product.write("events.jsonl", events));
    Path file = folder.resolve("report.html");
    product.run("report", "--out", file, "--compare", "night-5", "night-6");
    try (ServeThread own = new ServeThread(product, READ_ONLY)) {
      Document page =
          new Pages(own.url()).page("/compare?a=night-5&b=night-6&of=runs&download=report");
      assertThat(page.select("main").text())
          .isEqualTo(Jsoup.parse(file.toFile()).select("main").text());
      assertThat(page.select("tr:contains(success rate)").text()).contains("parity");
    }
  }

  @Test
  @Tag("system")
  void figuresWorkedOutOnPaper(@TempDir Path folder) throws Exception {
    // Each run makes 1,000 useful tokens in 100 s, at 360 W. The second and third share the meter.
    String like =
        "'load':'closed','concurrency':1,'currency':'EUR','kwh_price':10,'accelerator_hour_price':";
    List<String> events = new ArrayList<>(Events.wall(-5, 505, second -> 360));
    events.addAll(Events.steady("a/1", 0, like + "36,'curve':'a','accelerator':'A'"));
    events.addAll(Events.steady("..", 200, like + "72,'curve':'b','accelerator':'B.1'"));
    events.addAll(Events.steady("neighbour", 250, "'slo_ttft_ms':500"));
    events.add(ServiceTest.assignment("h1", "chat", 1, "'accelerator_hour_price':2"));
    Product product = new Product(folder);
    product.run("import", product.write("events.jsonl", events));
    try (ServeThread own = new ServeThread(product, READ_ONLY)) {
      Pages shown = new Pages(own.url());
      String both = "/curves?curve=a&curve=b";
      assertThat(shown.page(both).select(".answer").text())
          .contains("€1,100 per million")
          .doesNotContain("B.1");
      assertThat(shown.page(both + "&price.A=36&price.B.1=18").select(".answer").text())
          .contains("B.1", "€600 per million");
      assertThat(shown.page(both + "&e2e_ms=9000").select(".answer").text())
          .contains("No complete measured point");

      assertThat(shown.page("/curves?run=..&run=neighbour&attainment=0.99").text())
          .contains("declare different")
          .doesNotContain("Judged again");

      assertThat(shown.page(Address.run("..")).select("#flags").text())
          .contains("SHARED_METER", "neighbour");
      assertThat(
              shown
                  .page(Address.run("a/1").with("from_s", 15).with("to_s", 31))
                  .select("#requests tbody td:first-child")
                  .eachText())
          .containsExactly("1", "2", "3");

      String slices =
          "SELECT offset_s, round(in_flight, 6), round(output_tokens_per_s, 6), round(wall_watts) FROM ";
      assertThat(product.sql(slices + "run_progress('a/1') WHERE offset_s < 100"))
          .hasSize(100)
          .isEqualTo(product.sql(slices + "timeline WHERE run = 'a/1' ORDER BY 1"));

      // The parts of a month are those of its statement, also once it is closed and its data has
      // changed.
      String team = product.sql("SELECT team FROM assignments").get(0);
      Address month = Address.of("/fleet").with("month", "2026-03");
      String cost = shown.page(month).select(".figures .value").get(0).text();
      assertThat(shown.page(month.with("team", team).with("host", "h1")).select(".answer").text())
          .contains(cost);
      product.run("fleet", "--close", "2026-03", "--force");
      product.run(
          "import",
          product.write(
              "later.jsonl",
              List.of(
                  ServiceTest.assignment(
                      "h1", "chat", 1, "'accelerator_hour_price':9,'version':2"))));
      assertThat(shown.page(month.with("team", team)).select("#results").text())
          .contains("It cost " + cost, "As the month was closed");
      assertThat(shown.page(month.with("month", "2026-04")).text())
          .contains("Adjustments to closed months");
    }
  }
}
