package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.joulebook.ingest.text.Tree;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Production traffic whose figures can be worked out on paper. */
@TestInstance(PER_CLASS)
@Tag("system")
class ServiceTest {
  private Product product;

  static String call(
      String service, String id, double sent, double ended, int tokens, double ttft, String more) {
    return Events.json(
        "'type':'call','service':'%s','id':'%s','sent_at':%d,'ended_at':%d,'input_tokens':100,'output_tokens':%d%s%s"
            .formatted(
                service,
                id,
                Events.at(sent),
                Events.at(ended),
                tokens,
                ttft < 0 ? "" : ",'first_token_at':" + Events.at(sent + ttft),
                more.isEmpty() ? "" : "," + more));
  }

  static String terms(String service, String more) {
    return Events.json(
        "'type':'service','service':'%s','valid_from':%d,%s"
            .formatted(service, Events.at(0), more));
  }

  static String assignment(String host, String service, int hours, String more) {
    return Events.json(
        "'type':'assignment','host':'%s','team':'platform','service':'%s','valid_from':%d,'valid_to':%d,'accelerators':1,'currency':'USD',%s"
            .formatted(host, service, Events.at(0), Events.at(3600.0 * hours), more));
  }

  static String span(String id, String parent, double sent, double ended, String more) {
    return Events.json(
        "'type':'span','service':'traced','trace':'t1','id':'%s',%s'sent_at':%d,'ended_at':%d,%s"
            .formatted(
                id,
                parent == null ? "" : "'parent':'" + parent + "',",
                Events.at(sent),
                Events.at(ended),
                more));
  }

  /** The manual's example: an hour at 600 W and $6, of which half is idle. */
  static List<String> workedExample() {
    List<String> events = new ArrayList<>();
    for (int m = 0; m < 30; m++) {
      events.add(call("chat", "a" + m, 60 * m + 5, 60 * m + 15, 100, 0.1, "'tenant':'a'"));
      events.add(
          call("chat", "b" + m, 60 * m + 20, 60 * m + 50, 300, m < 10 ? 0.9 : 0.1, "'tenant':'b'"));
    }
    IntStream.rangeClosed(0, 120).forEach(i -> events.add(Events.wallAt(30.0 * i, 600)));
    events.add(assignment("h1", "chat", 1, "'accelerator_hour_price':6"));
    events.add(
        terms(
            "chat",
            "'slo_ttft_ms':500,'input_weight':1,'cached_weight':1,'output_weight':1,'curve':'bench'"));
    return events;
  }

  /** One replica gives 20 tokens/s at $6 an hour. */
  private static List<String> benchmark() {
    List<String> events =
        new ArrayList<>(
            List.of(
                Events.json(
                    "'type':'run','run':'best','curve':'bench','accelerators':1,'load':'closed','concurrency':1,'currency':'USD','accelerator_hour_price':6")));
    IntStream.range(0, 10)
        .forEach(
            i ->
                events.add(
                    call("", "r" + i, 10 * i - 9000, 10 * i - 8990, 200, 0.1, "")
                        .replace("\"call\",\"service\":\"\"", "\"request\",\"run\":\"best\"")));
    return events;
  }

  static List<String> others() {
    return List.of(
        // Rented for three hours, with no meter. A retry ends in the second hour.
        assignment("cloud", "rented", 3, "'accelerator_hour_price':60"),
        call("rented", "t", 3570, 3590, 0, -1, "'tenant':'idle','status':'error'"),
        call("rented", "t-2", 3600, 3630, 100, 1, "'tenant':'idle','task':'t','attempt':2"),
        call("rented", "wrong", 3700, 3710, 100, 1, "'tenant':'x'"),
        Events.json("'type':'verdict','service':'rented','task':'wrong','passed':false"),
        call("rented", "moved", 8000, 8010, 100, 1, "'tenant':'x'"),
        call("rented", "moved", 3800, 3810, 100, 1, "'tenant':'x','weight':4,'version':1"),
        terms("blind", "'slo_ttft_ms':500"),
        call("blind", "1", 10, 20, 100, -1, ""),
        terms("partial", "'model':'m','team':'p'"),
        assignment("h9", "partial", 2, "'accelerator_hour_price':1"),
        call("partial", "1", 10, 20, 100, 1, ""),
        Events.json(
            "'type':'usage','team':'p','model':'m','started_at':%d,'ended_at':%d,'output_tokens':400"
                .formatted(Events.at(0), Events.at(3600))),
        Events.json(
            "'type':'usage','team':'p','model':'m','started_at':%d,'ended_at':%d,'output_tokens':600"
                .formatted(Events.at(3600), Events.at(7200))),
        span(
            "gateway",
            null,
            10,
            70,
            "'tenant':'acme','model':'m','input_tokens':7,'output_tokens':9"),
        span("http", "gateway", 11, 69, "'model_call':false"),
        span("engine", "http", 12, 50, "'input_tokens':7,'output_tokens':9"));
  }

  @BeforeAll
  void importTraffic(@TempDir Path folder) throws IOException {
    product = new Product(folder);
    product.run("import", product.write("all.jsonl", workedExample(), benchmark(), others()));
  }

  static List<String> figures(Product product) {
    return Stream.of(
            "calls",
            "service_minutes",
            "tenant_bill",
            "service_flags",
            "(SELECT * EXCLUDE (revision) FROM service_points)")
        .flatMap(view -> product.sql("FROM " + view + " ORDER BY ALL").stream())
        .toList();
  }

  private List<String> bill(String service) {
    return product.sql(
        "SELECT tenant, calls, round(energy_wh, 6), round(total_cost, 6) FROM tenant_bill WHERE service = '%s' ORDER BY 1"
            .formatted(service));
  }

  @Test
  void theWorkedExample() {
    assertThat(
            product.sql(
                "SELECT attempts, successful_tasks, useful_tokens, energy_wh, wh_per_successful_task, round(cost_per_million_useful_tokens, 2), flags FROM service_points WHERE service = 'chat'"))
        .containsExactly("60,50,9000,600.0,12.0,666.67,[]");
    assertThat(bill("chat"))
        .containsExactly("a,30,100.0,1.0", "b,30,200.0,2.0", "idle,0,300.0,3.0");
  }

  @Test
  void theGapToTheBenchmarkAddsUp() {
    // Busy minutes give a third of the best point's 20 tokens/s, and 7/3 of their $3 is useful.
    assertThat(
            product
                .run("service", "chat", "--part", "gap", "--format", "csv")
                .out()
                .lines()
                .skip(1)
                .map(line -> line.split(",", -1))
                .map(cells -> cells[0] + " " + Math.round(Double.parseDouble(cells[1]))))
        .containsExactly(
            "benchmark 83",
            "idle 333",
            "low_load 173",
            "failed_and_late 74",
            "rest 3",
            "production 667");
    assertThat(product.run("service", "chat").out().replaceAll("\\s+", " "))
        .contains(
            "late answers 0.67 11.1%",
            "8 times the benchmark's best", "declared weights", "needed hours held on average");
  }

  @Test
  void aTaskBelongsToTheHourOfItsLastCallAndAnHourWithoutCallsStillCosts() {
    assertThat(
            product.sql(
                "SELECT attempts, tasks, successful_tasks, total_cost FROM service_points WHERE service = 'rented' ORDER BY hour"))
        .containsExactly("1,0,0,60.0", "6,6,5,60.0", "0,0,0,60.0");
    assertThat(bill("rented")).containsExactly("idle,0,,176.0", "idle (tenant),2,,2.0", "x,5,,2.0");
    assertThat(
            product.sql(
                "SELECT useful_cost, retried_cost, failed_cost, idle_cost FROM service_summary('2026-03-02', '2026-03-03') WHERE service = 'rented'"))
        .containsExactly("2.0,1.0,1.0,176.0");
  }

  @Test
  void whatCannotBeKnownIsNullWithAReason() {
    assertThat(
            product.sql(
                "SELECT attempts, successful_tasks, e2e_p50_ms, flags[1], flags[2] FROM service_points WHERE service = 'blind'"))
        .containsExactly("1,,10000.0,SLO_UNMEASURABLE,NO_HARDWARE");
    assertThat(
            product.sql(
                "SELECT seen_share, total_cost, cost_per_million_useful_tokens, flags[-1] FROM service_points WHERE service = 'partial' ORDER BY hour"))
        .containsExactly("0.25,1.0,,PARTIAL_TRAFFIC", "0.0,1.0,,PARTIAL_TRAFFIC");
    assertThat(product.run("service", "partial").out()).contains("25.0% of the tokens");
    assertThat(
            product.run("service", "partial", "--month", "2026-03").out().replaceAll("\\s+", " "))
        .contains("10.0% of the tokens");
    assertThat(product.run("service").out()).contains("NO_HARDWARE in 2 hours of blind, traced");
    assertThat(product.attempt("service", "chta").err()).contains("did you mean chat?");
  }

  @Test
  void theDeepestSpanIsTheCallAndIsLentItsTenant() {
    assertThat(
            product.sql(
                "SELECT id, tenant, model, output_tokens FROM calls WHERE service = 'traced'"))
        .containsExactly("t1:engine,acme,m,9");
  }

  @Test
  void tenantsAndIdleEqualTheLedgerInAnyZone() {
    String period = "('2026-03-02 10:15:00+00', '2026-03-03', in_zone := 'Asia/Kathmandu')";
    String sums =
        "SELECT day, service, round(sum(total_cost), 8), round(sum(energy_wh), 6) FROM %s WHERE total_cost IS NOT NULL GROUP BY ALL ORDER BY ALL";
    assertThat(product.sql(sums.formatted("tenant_lines" + period)))
        .hasSize(3)
        .isEqualTo(product.sql(sums.formatted("fleet_lines" + period)));
    assertThat(product.run("fleet", "--by", "tenant", "--share-idle").out().replaceAll("\\s+", " "))
        .contains(
            "chat b 30 6,000 0.7 0.400 4.00 - 4.00 USD",
            "chat a 30 3,000 0.3 0.200 2.00 - 2.00 USD")
        .doesNotContain("chat idle");
    assertThat(product.run("fleet", "--by", "tenant", "--format", "focus").out())
        .contains("chat,chat,Service,Compute,Accelerator time,Other (Compute),b,b,");
    assertThat(product.attempt("fleet", "--by", "tenant", "--from", "2026-03-02T10:07:00Z").err())
        .contains("quarter of an hour");
  }

  @Test
  void lateEventsReviseTheHoursAndAdjustAClosedMonth() throws IOException {
    Product late = new Product(product.folder.resolve("late"));
    List<String> events =
        new ArrayList<>(Stream.of(workedExample(), others()).flatMap(List::stream).toList());
    Predicate<String> comesLate =
        line ->
            Stream.of(
                    "\"verdict\"",
                    "\"version\"",
                    "\"type\":\"service\"",
                    "t-2",
                    "\"id\":\"http\"",
                    "\"id\":\"b2",
                    "cloud")
                .anyMatch(line::contains);
    late.run(
        "import", late.write("first.jsonl", events.stream().filter(comesLate.negate()).toList()));
    assertThat(late.sql("SELECT count(*) FROM calls WHERE service = 'traced'"))
        .containsExactly("2");
    String closed = late.run("fleet", "--close", "2026-03", "--force", "--by", "tenant").out();
    Collections.shuffle(events, new Random(3));
    late.run("import", late.write("all.jsonl", events));
    assertThat(figures(late)).isEqualTo(figures(product));
    assertThat(late.run("fleet", "--month", "2026-03", "--by", "tenant").out())
        .isEqualTo(closed)
        .contains("assumed weights");
    assertThat(late.sql("SELECT sum(total_cost) FROM closed_lines")).containsExactly("8.0");
    for (String sharing : List.of("--by=tenant", "--share-idle")) {
      Object[] command =
          sharing.startsWith("--by")
              ? new Object[] {"fleet", "--month=2026-04", "--format=json", sharing}
              : new Object[] {"fleet", "--month=2026-04", "--format=json", "--by=tenant", sharing};
      Map<String, Double> changes =
          Tree.parse("{\"rows\":" + late.run(command).out() + "}").each("rows").stream()
              .map(Tree::fields)
              .filter(row -> row.raw("total_cost") != null)
              .collect(
                  Collectors.groupingBy(
                      row -> row.text("service"),
                      Collectors.summingDouble(row -> row.number("total_cost"))));
      assertThat(changes.get("chat")).isCloseTo(0, within(1e-8));
      assertThat(changes.get("rented")).isCloseTo(180, within(1e-8));
    }
  }

  @Test
  void hoursOutliveTheirCallsAndStillFollowPrices() throws IOException {
    Product pruned = new Product(product.folder.resolve("pruned"));
    pruned.run("import", pruned.write("all.jsonl", workedExample(), others()));
    List<String> revisions =
        pruned.sql("SELECT service, hour, revision FROM service_points ORDER BY ALL");
    pruned.run("recompute");
    assertThat(pruned.sql("SELECT service, hour, revision FROM service_points ORDER BY ALL"))
        .isEqualTo(revisions);
    pruned.run("compact", "--keep-days", 1);
    assertThat(pruned.sql("SELECT count(*) FROM calls")).containsExactly("0");
    pruned.run(
        "import",
        pruned.write(
            "late.jsonl",
            List.of(
                call("chat", "straggler", 6, 7, 1, 0.1, "'tenant':'a'"),
                assignment("h1", "chat", 1, "'accelerator_hour_price':12,'version':1"))));
    pruned.run("recompute");
    assertThat(
            pruned.sql(
                "SELECT tenant, calls, round(total_cost, 6) FROM tenant_bill WHERE service = 'chat' ORDER BY 1"))
        .containsExactly("a,30,2.0", "b,30,4.0", "idle,0,6.0");
  }
}
