package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The figures of the dashboards, and how Grafana's own formatters show them. */
@Tag("system")
@TestInstance(PER_CLASS)
class GrafanaFiguresTest {
  private static final String TEAM = "O'Neil & co";
  private static final String HOLDER = "lab/it's') OR ('1' = '1";

  /** The start of 31 March, in the seconds of {@link Events}. */
  private static final int LAST_DAY = 29 * 86_400 - 36_000;

  private static final Map<String, String> MARCH =
      Map.of("from", "2026-03-01T00:00:00Z", "to", "2026-03-31T23:59:59.999Z");

  private Product product;
  private Reading endpoint;
  private Connection connection;

  /**
   * March is closed in Tokyo, and at the wall. It has the manual's service in dollars, and 15 of 24
   * hours of a host in euros, whose price is corrected afterwards.
   */
  @BeforeAll
  void closeAMonthAndCorrectIt() throws Exception {
    product = new Product(Product.sharedFolder("grafana"));
    Path summaries =
        product.write(
            "points.csv",
            List.of(
                "run,curve,model,load,rate_per_s,output_tokens_per_s,ttft_p50_ms,ttft_p99_ms,tpot_p50_ms",
                "s1,summed,summed,open,1,50,80,200,20",
                "s4,summed,summed,open,4,160,120,450,25"));
    product.run(
        "import",
        product.write("events.jsonl", ServiceTest.workedExample(), heldHost(), gaugedRun()),
        summaries);
    product.run("fleet", "--close", "2026-03", "--tz", "Asia/Tokyo", "--force");
    product.run("import", product.write("late.jsonl", List.of(assignment(1, 11.05))));
    endpoint = new Reading(product);
    connection = endpoint.connect("preferQueryMode=simple");
  }

  @AfterAll
  void stop() throws Exception {
    connection.close();
    endpoint.close();
  }

  private static String assignment(int version, double price) {
    return Events.json(
            "'type':'assignment','host':'h2','team':'TEAM','valid_from':%d,'valid_to':%d,'version':%d,'accelerators':8,'currency':'EUR','accelerator_hour_price':%s,'grid_g_co2e_per_kwh':400"
                .formatted(Events.at(LAST_DAY), Events.at(LAST_DAY + 86_400), version, price))
        .replace("TEAM", TEAM);
  }

  /** One GPU is held for two hours, and idle in the first. */
  private static List<String> heldHost() {
    List<String> events = new ArrayList<>(List.of(assignment(0, 10.05)));
    events.add(
        Events.json(
                "'type':'hold','host':'h2','holder':'HOLDER','gpus':['0'],'valid_from':%d,'valid_to':%d"
                    .formatted(Events.at(LAST_DAY), Events.at(LAST_DAY + 7200)))
            .replace("HOLDER", HOLDER));
    for (int minute = 0; minute <= 120; minute++) {
      int second = LAST_DAY + 60 * minute;
      events.add(Events.wallAt(second, 5000).replace("h1", "h2"));
      events.add(gauge("h2", "0", "gpu_utilization", second, minute < 60 ? 0 : 0.9));
    }
    return events;
  }

  /** A run on one of a host's two GPUs and one of its two servers, amid a longer log. */
  private static List<String> gaugedRun() {
    List<String> events =
        new ArrayList<>(Events.steady("gauged", 0, "'gpus':['0'],'endpoint':'http://h3:8000/v1'"));
    events.replaceAll(event -> event.replace("h1", "h3"));
    for (int second = -60; second <= 180; second += 10) {
      events.add(gauge("h3", "h3:8000", "requests_waiting", second, 3));
      events.add(gauge("h3", "h3:9000", "requests_waiting", second, 70));
      events.add(gauge("h3", "h3:8000", "kv_cache_usage", second, 0.5));
      events.add(gauge("h3", "0", "throttled", second, 0));
      events.add(gauge("h3", "1", "throttled", second, 1));
      if (second % 60 == 0) {
        events.add(gauge("h3", "0", "gpu_utilization", second, second == 0 ? 0.8 : 0.1));
      }
    }
    return events;
  }

  private static String gauge(String host, String source, String name, int second, double value) {
    return Events.json(
        "'type':'gauge','host':'%s','source':'%s','name':'%s','sampled_at':%d,'value':%s"
            .formatted(host, source, name, Events.at(second), value));
  }

  @Test
  void aClosedMonthStaysAsItWasAndNoHourOrCurrencyIsMixedIn() throws Exception {
    Page all = open(Map.of("currency", "EUR"));
    assertThat(
            all.cells("fleet: Months", "month", "state", "cost", "cost since closing", "currency"))
        .containsExactly(
            "2026-04|open|795.6|null|EUR", "2026-03|closed|1206|120|EUR", "2026-03|closed|6|0|USD");
    assertThat(all.cells("fleet: Cost a month", "month", "cost"))
        .containsExactly("2026-03|1206", "2026-04|795.6");
    assertThat(all.cells("fleet: Cost in", "cost")).containsExactly("2001.6");

    Page march = open(with(MARCH, "currency", "EUR"));
    assertThat(march.cells("fleet: Data", "kind"))
        .containsExactly("as closed, 2026-03-02 to 2026-03-31");
    assertThat(march.cells("fleet: Idle cost in", "idle_cost")).containsExactly("10.05");
    assertThat(march.cells("fleet: By team", "team", "cost", "idle cost", "currency"))
        .containsExactly(TEAM + "|1206|10.05|EUR", "platform|6|null|USD");
    assertThat(product.run("fleet", "--month", "2026-03").out()).contains("1,206.00");
    assertThat(march.cells("fleet: Energy at", "energy")).containsExactly("10600");
    assertThat(open(with(MARCH, "boundary", "gpu")).cells("fleet: Energy at", "energy"))
        .containsExactly("null");
  }

  @Test
  void theFleetLeadsFromATeamToAHolderAndAHost() throws Exception {
    Page team = open(with(with(MARCH, "team", TEAM), "holder", HOLDER));
    assertThat(team.cells("fleet: By holder", "holder", "cost", "idle cost"))
        .containsExactly(HOLDER + "|22.1|11.05");
    assertThat(team.cells("fleet: Hosts of the holder", "host", "accelerator-hours"))
        .containsExactly("h2|2");
    assertThat(open(with(MARCH, "host", "h1")).cells("fleet: By team", "team", "cost"))
        .containsExactly("platform|6");
  }

  @Test
  void aServiceHasTheManualsFigures() throws Exception {
    // Grafana's ranges begin at any time, and the hour that began before is left out whole.
    Page page = open(Map.of("from", "2026-03-02T09:17:00Z", "currency", "USD"));
    assertThat(page.cells("services: Where the money went", "spent on", "cost"))
        .containsExactly("useful|2.333333", "idle|3", "late|0.666667", "failed|0", "retried|0");
    assertThat(page.cells("services: Cost an hour", "metric", "cost"))
        .containsExactlyInAnyOrder("useful|2.333333", "idle|3", "late|0.666667");
    assertThat(page.cells("services: Tenants", "tenant", "cost"))
        .containsExactly("idle|3", "b|2", "a|1");
    assertThat(open(Map.of("from", "2026-03-02T10:17:00Z")).cells("services: Idle share", "share"))
        .isEmpty();
    assertThat(product.sql("FROM service_totals('2026-03-01', '2026-04-01')"))
        .hasSize(1)
        .isEqualTo(product.sql("FROM service_summary('2026-03-01', '2026-04-01')"));
  }

  @Test
  void theGaugesThatAreDrawnAreThoseThatTheRunWasSettledWith() throws Exception {
    assertThat(
            product.sql(
                "SELECT name, round(max(value), 9) FROM gauge_timeline WHERE run = 'gauged' GROUP BY name ORDER BY name"))
        .hasSize(4)
        .isEqualTo(
            product.sql(
                "SELECT name, round(mean, 9) FROM run_gauges WHERE run = 'gauged' ORDER BY name"));
    assertThat(open(Map.of("run", "gauged")).cells("run: Gauges: requests", "metric", "value"))
        .containsOnly("requests_waiting|3");
  }

  @Test
  void summariesWithoutP95ShowTheLatencyThatTheyHave() throws Exception {
    Page page = open(Map.of("model", "summed", "run", "s4"));
    assertThat(page.cells("curves: $percentile", "percentile")).containsExactly("p99", "p50");
    assertThat(page.cells("curves: TTFT", "TTFT")).containsExactly("200", "450");
    assertThat(page.cells("curves: Throughput", "curve", "speed per user"))
        .containsExactly("summed (by TPOT p50)|50", "summed (by TPOT p50)|40");
    assertThat(page.cells("run: Time to first token", "percentile", "ttft_ms"))
        .containsExactly("p99|450");
  }

  @Test
  void grafanaFormatsEveryAnswerTrulyAndTheCheckFindsEachKindOfFault() throws Exception {
    List<Answer> answers = new ArrayList<>(open(Map.of("run", "gauged")).answers());
    try (Reading demo = new Reading(DemoWarehouse.product());
        Connection toDemo = demo.connect("preferQueryMode=simple")) {
      answers.addAll(new Page(toDemo, DashboardQueries.sql(toDemo)).answers());
    }
    for (JsonNode panel :
        DashboardQueries.read(DashboardQueries.FOLDER.resolve("live.json")).get("panels")) {
      answers.add(new Answer("live: " + panel.get("title"), panel, List.of(Map.of("value", 1))));
    }
    String sound = new ObjectMapper().writeValueAsString(answers);
    assertThat(faults(sound)).isEmpty();

    String spoilt =
        sound
            .replace("suffix:kg", "masskg")
            .replace("\"unit\":\"none\",\"decimals\":2", "\"unit\":\"locale\",\"decimals\":2")
            .replace("\"unit\":\"none\",\"decimals\":4", "\"unit\":\"suffix:${currency}\"")
            .replace("custom.hideFrom.viz", "custom.hideFrom")
            .replace("\"noValue\":\"unknown\"", "\"noValue\":\"0\"")
            .replace("\"reqps\"", "\"reqs\"");
    assertThat(faults(spoilt))
        .contains("Mg", "cents", "${currency}", "from_ms: is not hidden", "NULL", "reqs");
  }

  private String faults(String answers) throws Exception {
    Path file = Files.writeString(product.folder.resolve("answers.json"), answers);
    return NodeScript.faults("check-displays.js", List.of(file));
  }

  private Page open(Map<String, String> address) throws Exception {
    return new Page(connection, DashboardQueries.sql(connection, address));
  }

  private static Map<String, String> with(Map<String, String> address, String name, String value) {
    Map<String, String> longer = new HashMap<>(address);
    longer.put(name, value);
    return longer;
  }

  record Answer(String name, JsonNode panel, List<Map<String, Object>> rows) {}

  /** The dashboards at one address. */
  private record Page(Connection connection, List<DashboardQueries.Query> queries) {
    /** The rows of the first query whose name begins so. */
    List<String> cells(String name, String... columns) {
      DashboardQueries.Query query =
          queries.stream().filter(each -> each.name().startsWith(name)).findFirst().orElseThrow();
      return GrafanaTest.rows(connection, query).stream()
          .peek(row -> assertThat(row).containsKeys(columns))
          .map(
              row ->
                  Stream.of(columns)
                      .map(column -> text(row.get(column)))
                      .collect(Collectors.joining("|")))
          .toList();
    }

    List<Answer> answers() {
      return queries.stream()
          .filter(query -> query.panel() != null)
          .map(
              query -> new Answer(query.name(), query.panel(), GrafanaTest.rows(connection, query)))
          .toList();
    }

    private static String text(Object value) {
      return value instanceof Double number
          ? BigDecimal.valueOf(number)
              .setScale(6, RoundingMode.HALF_EVEN)
              .stripTrailingZeros()
              .toPlainString()
          : String.valueOf(value);
    }
  }
}
