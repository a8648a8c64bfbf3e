package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.TestInstance.Lifecycle.PER_CLASS;

import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.Fields;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/**
 * Three days around Europe's change to summer time, with figures that can be worked out on paper.
 */
@TestInstance(PER_CLASS)
@Tag("system")
class FleetTest {
  static final Instant START = Instant.parse("2026-03-28T00:00:00Z");
  private static final String PRICES =
      "'currency':'USD','kwh_price':0.1,'pue':1.5,'grid_g_co2e_per_kwh':400";

  private Product product;

  private static String at(double hours) {
    return START.plusMillis(Math.round(hours * 3.6e6)).toString();
  }

  private static List<String> watts(
      String host,
      String meter,
      String boundary,
      int fromHour,
      int toHour,
      IntToDoubleFunction watts) {
    return IntStream.rangeClosed(fromHour * 12, toHour * 12)
        .mapToObj(
            i ->
                Events.json(
                    "'type':'power','host':'%s','meter':'%s','boundary':'%s','sampled_at':'%s','watts':%s"
                        .formatted(host, meter, boundary, at(i / 12.0), watts.applyAsDouble(i))))
        .toList();
  }

  private static String assign(String host, String team, double from, Double to, String more) {
    return Events.json(
        "'type':'assignment','host':'%s','team':'%s','valid_from':'%s',%s%s"
            .formatted(
                host, team, at(from), to == null ? "" : "'valid_to':'" + at(to) + "',", more));
  }

  private static String use(String team, String model, double from, double to, String counts) {
    return Events.json(
        "'type':'usage','team':'%s','model':'%s','started_at':'%s','ended_at':'%s',%s"
            .formatted(team, model, at(from), at(to), counts));
  }

  static List<String> fleet() {
    Random random = new Random(5);
    return Stream.of(
            watts("whole", "pdu", "wall", 0, 72, i -> 1000),
            watts("shared", "pdu", "wall", 0, 72, i -> 1000),
            watts("shared", "g0", "gpu", 0, 72, i -> 500),
            watts("shared", "g1", "gpu", 0, 72, i -> 100),
            watts("restless", "pdu", "wall", 1, 30, i -> 300 + random.nextInt(999)),
            watts("restless", "pdu", "wall", 36, 70, i -> 300 + random.nextInt(999)),
            watts("bare", "g0", "gpu", 0, 72, i -> 250),
            List.of(
                assign(
                    "whole",
                    "search",
                    0,
                    null,
                    "'model':'m','accelerators':8,'accelerator_hour_price':2," + PRICES),
                assign(
                    "whole",
                    "search",
                    30.5,
                    72.0,
                    "'model':'m','accelerators':8,'accelerator_hour_price':3," + PRICES),
                assign(
                    "shared",
                    "chat",
                    0,
                    72.0,
                    "'gpus':['g0'],'accelerator_hour_price':1,'currency':'EUR'"),
                assign(
                    "shared",
                    "lab",
                    0,
                    10.25,
                    "'gpus':['g1'],'accelerator_hour_price':1,'currency':'EUR'"),
                assign(
                    "restless",
                    "odd",
                    7.123,
                    55.987,
                    "'accelerators':1,'accelerator_hour_price':1," + PRICES),
                assign(
                    "bare",
                    "blind",
                    0,
                    72.0,
                    "'accelerators':2,'accelerator_hour_price':1,'currency':'USD'"),
                use("search", "m", 0, 72, "'output_tokens':7200001,'useful_tokens':3600000"),
                use("chat", "c", 0, 24, "'output_tokens':1000000"),
                use("chat", "c", 24, 25, "'output_tokens':5")))
        .flatMap(List::stream)
        .toList();
  }

  @BeforeAll
  void importFleet(@TempDir Path folder) throws IOException {
    product = new Product(folder);
    assertThat(product.run("import", product.write("fleet.jsonl", fleet())).err())
        .contains("has no valid_to, so it ends where");
  }

  private static Map<String, Fields> statement(Product product, Object... options) {
    String json =
        product
            .run(
                Stream.concat(Stream.of("fleet", "--format", "json"), Arrays.stream(options))
                    .toArray())
            .out();
    return Tree.parse("{\"rows\":" + json + "}").each("rows").stream()
        .map(Tree::fields)
        .collect(
            Collectors.toMap(
                row ->
                    row.text(row.names().iterator().next())
                        + Objects.toString(row.text("for_month"), ""),
                row -> row,
                (a, b) -> a));
  }

  private static void expect(Fields row, String column, double value) {
    assertThat(row.number(column)).as(column).isCloseTo(value, within(1e-6));
  }

  @Test
  void eachHourIsBilledAtItsOwnRateWithTheFacilitysOverhead() {
    Fields search = statement(product, "--month", "2026-03").get("search");
    double cost = 8 * (30.5 * 2 + 41.5 * 3) + 72 * 1.5 * 0.1;
    expect(search, "accelerator_hours", 8 * 72);
    expect(search, "energy_kwh", 72);
    expect(search, "total_cost", cost);
    expect(search, "co2e_kg", 72 * 1.5 * 0.4);
    expect(search, "coverage", 1);
    expect(search, "wh_per_million_useful_tokens", 72_000 / 3.6);
    expect(search, "cost_per_million_useful_tokens", cost / 3.6);
    assertThat(search.total("output_tokens")).isEqualTo(7_200_001);
  }

  @Test
  void aSharedHostIsSplitAsWallAllocatedIs() {
    assertThat(
            product.sql(
                "SELECT team, round(sum(energy_wh), 6) FROM fleet_lines('2026-03-01', '2026-04-01') WHERE host = 'shared' GROUP BY 1 ORDER BY 1"))
        .containsExactly("chat," + 700.0 * 72, "lab," + 300 * 10.25, "unassigned," + 300 * 61.75);
  }

  @Test
  void ratiosLeaveOutDaysThatUsageCoversOnlyInPart() {
    Fields chat = statement(product).get("chat");
    expect(chat, "wh_per_million_output_tokens", 700 * 24);
    expect(chat, "cost_per_million_output_tokens", 24);
    assertThat(chat.raw("useful_tokens")).isNull();
    assertThat(chat.raw("cost_per_million_useful_tokens")).isNull();
    assertThat(product.run("fleet").out().replaceAll("\\s+", " "))
        .contains(
            "Only output tokens are known for team chat",
            "per million tokens for team chat leave out",
            "under 95% of the time of host restless");
  }

  @Test
  void hostsWithoutTheBoundaryAreListedAndNeverMixedIn() {
    Fields blind = statement(product).get("blind");
    assertThat(blind.raw("energy_kwh")).isNull();
    expect(blind, "coverage", 0);
    expect(blind, "total_cost", 144);
    assertThat(product.run("fleet").out()).contains("There is no wall reading of host bare");
    // One meter for two GPUs covers half.
    Fields atGpu = statement(product, "--boundary", "gpu").get("blind");
    expect(atGpu, "energy_kwh", 18);
    expect(atGpu, "coverage", 0.5);
  }

  @Test
  void theDayOfTheClockChangeHasTwentyThreeHours() {
    assertThat(
            product.sql(
                "SELECT day, accelerator_hours / 8 FROM fleet_lines('2026-03-01', '2026-04-01', in_zone := 'Europe/Berlin') WHERE host = 'whole' ORDER BY 1"))
        .containsExactly("2026-03-28,23.0", "2026-03-29,23.0", "2026-03-30,24.0", "2026-03-31,2.0");
  }

  @Test
  void energyThatCoverageCannotVouchForIsPointedOut() throws IOException {
    String uuid = "GPU-0123abcd-0000-1111-2222-333344445555";
    Product odd = new Product(product.folder.resolve("odd"));
    odd.run(
        "import",
        odd.write(
            "odd.jsonl",
            watts("twin", "psu1", "wall", 0, 9, i -> 500),
            watts("twin", "psu2", "wall", 0, 2, i -> 500),
            watts("twin", "psu2", "wall", 7, 9, i -> 500),
            watts("grown", "psu1", "wall", 0, 9, i -> 500),
            watts("grown", "psu2", "wall", 5, 9, i -> 500),
            watts("node", uuid, "gpu", 0, 2, i -> 300),
            watts("node.example", uuid, "gpu", 1, 2, i -> 300),
            watts("moved-to", uuid, "gpu", 6, 9, i -> 300),
            watts("renamed", uuid, "gpu", 9, 10, i -> 300),
            watts("milli", "pdu", "wall", 0, 2, i -> 500_000),
            watts("kilo", "pdu", "wall", 0, 3, i -> 0.5)));
    assertThat(odd.run("fleet").out().replaceAll("\\s+", " "))
        .contains(
            "A meter of host twin was silent",
            "in the same hour (node, node.example), so 0.3 kWh",
            "IMPLAUSIBLE_POWER in 3 hours of host kilo",
            "wall meter pdu on milli gives 500,000 W");
    assertThat(
            odd.sql("SELECT DISTINCT host FROM fleet_energy WHERE implausible OR host = 'milli'"))
        .containsExactly("kilo");
    assertThat(product.run("fleet").out().replaceAll("\\s+", " "))
        .doesNotContain("was silent", "count twice", "IMPLAUSIBLE");
  }

  @Test
  void overlapsAreRefusedNamingBoth() throws IOException {
    Map<String, String> refusals =
        Map.of(
            assign("shared", "other", 5, 6.0, "'accelerators':2"),
                "stored assignment of shared (g0) to chat from 2026-03-28T00:00:00Z to 2026-03-31T00:00:00Z overlaps the assignment of shared to other",
            assign("bare", "other", 0, 72.0, "'accelerators':2"), "give the other version 1",
            use("chat", "c", 12, 13, "'output_tokens':5"), "overlaps the usage of c by chat");
    for (Map.Entry<String, String> refusal : refusals.entrySet()) {
      Product.Outcome outcome =
          product.attempt("import", product.write("more.jsonl", List.of(refusal.getKey())));
      assertThat(outcome.status()).isEqualTo(2);
      assertThat(outcome.err()).contains(refusal.getValue());
    }
  }

  @Test
  void aClosedMonthStaysAndWhatComesLaterAdjustsTheNext() throws IOException {
    Product late = new Product(product.folder.resolve("late"));
    List<String> events = new ArrayList<>(fleet());
    Collections.shuffle(events, new Random(7));
    late.run("import", late.write("first.jsonl", events.subList(0, events.size() / 2)));
    assertThat(late.attempt("fleet", "--close", "2026-03").err())
        .contains("cover under 95% of the time of host", "no price for host", "--force");
    String closed =
        late.run("fleet", "--close", "2026-03", "--tz", "Europe/Berlin", "--force").out();
    assertThat(closed)
        .contains("2026-03 (Europe/Berlin), closed on", "There is no wall reading of host bare");
    late.run(
        "import", late.write("second.jsonl", events.subList(events.size() / 3, events.size())));

    String bill =
        "SELECT day, team, model, currency, round(COLUMNS('_wh$|_cost$|_hours$|_tokens$'), 6) FROM fleet_bill ORDER BY ALL";
    assertThat(late.sql(bill))
        .as("the order of arrival changes nothing")
        .isEqualTo(product.sql(bill));
    assertThat(late.run("fleet", "--month", "2026-03").out()).isEqualTo(closed);
    assertThat(late.run("fleet", "--month", "2026-04").out())
        .contains("Adjustments to closed months");
    assertThat(late.attempt("fleet", "--close", "2026-03").err()).contains("was closed at");
    assertThat(late.attempt("fleet", "--close", "2026-05").err()).contains("close 2026-04 first");
    assertThat(late.attempt("fleet", "--close", "2026-04", "--tz", "UTC").err())
        .contains("closed in the zone Europe/Berlin");

    late.run("fleet", "--close", "2026-04");
    String totals =
        "SELECT team, round(sum(energy_wh), 4), round(sum(total_cost), 6), sum(output_tokens) FROM %s GROUP BY 1 HAVING sum(energy_wh) > 1e-6 OR sum(total_cost) > 1e-6 ORDER BY 1";
    assertThat(late.sql(totals.formatted("closed_lines")))
        .as("closed statements add up to the truth")
        .isEqualTo(product.sql(totals.formatted("fleet_bill")));
    assertThat(late.run("fleet", "--month", "2026-05").out()).doesNotContain("Adjustments");
  }

  @Test
  void realLogsOfEightNodesSumToTheirKnownEnergyAtBothBoundaries() throws IOException {
    Path logs = Product.realData("power/mlperf-training/smc-8x-llama2-70b-lora");
    Product real = new Product(product.folder.resolve("real"));
    real.run("import", logs);
    assertThat(
            real.sql(
                "SELECT boundary, count(DISTINCT host), round(sum(energy_wh) * 3600)::BIGINT FROM fleet_energy GROUP BY 1 ORDER BY 1"))
        .containsExactly("node_dc,8,14565487", "wall,8,14738710");
  }
}
