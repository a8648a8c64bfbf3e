package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Holds, rates and far-apart readings through the whole product, with figures that can be worked
 * out on paper.
 */
@Tag("system")
class LedgerTest {
  private static final int HOUR = 3600;
  private static final int DAY = 24 * HOUR;
  private static final String TEAMS =
      "SELECT team, round(sum(accelerator_hours), 6), round(sum(energy_wh), 6), round(sum(total_cost), 6) FROM fleet_bill GROUP BY 1 ORDER BY 1";

  static String during(String type, double from, double to, String fields) {
    return Events.json(
        "'type':'%s','valid_from':%d,'valid_to':%d,%s"
            .formatted(type, Events.at(from), Events.at(to), fields));
  }

  private static String reading(
      String host, String meter, String boundary, int second, String value) {
    return Events.json(
        "'type':'power','host':'%s','meter':'%s','boundary':'%s','sampled_at':%d,%s"
            .formatted(host, meter, boundary, Events.at(second), value));
  }

  private static List<String> watts(
      String host, String meter, String boundary, int from, int to, int step, double watts) {
    return IntStream.iterate(from, t -> t <= to, t -> t + step)
        .mapToObj(t -> reading(host, meter, boundary, t, "'watts':" + watts))
        .toList();
  }

  private static List<String> counter(String host, int... seconds) {
    return Arrays.stream(seconds)
        .mapToObj(t -> reading(host, "pdu", "wall", t, "'joules_total':" + (1e6 + 600.0 * t)))
        .toList();
  }

  @Test
  void laterRulesPricesAndHoldsReviseOnlyWhatTheyTouchAlsoAfterPruning(@TempDir Path folder)
      throws IOException {
    Product product = new Product(folder);
    product.run(
        "import",
        product.write(
            "first.jsonl",
            watts("h1", "gpu0", "gpu", 0, 2 * HOUR, 60, 100),
            watts("h1", "gpu1", "gpu", 0, 2 * HOUR, 60, 300),
            // Silent for an hour in between, which a pattern prices, and then gone, which it does
            // not.
            watts("h1", "gpu0", "gpu", 3 * HOUR, 4 * HOUR, 60, 100),
            watts("h1", "gpu1", "gpu", 3 * HOUR, 4 * HOUR, 60, 300),
            List.of(
                during(
                    "host",
                    -DAY,
                    DAY,
                    "'host':'h*','site':'ams','accelerators':2,'currency':'USD','accelerator_hour_price':1"),
                during(
                    "hold",
                    0,
                    2 * HOUR,
                    "'host':'h1','holder':'ml/a','namespace':'ml','gpus':['0']"))));
    assertThat(product.sql(TEAMS)).containsExactly("ml,2.0,200.0,2.0", "unassigned,6.0,1000.0,6.0");
    assertThat(
            product.number(
                "SELECT round(sum(unheld_accelerator_hours), 6) FROM fleet_lines('2026-03-01', '2026-04-01')"))
        .isEqualTo(4);
    assertThat(product.run("fleet").out().replaceAll("\\s+", " "))
        .contains(
            "held by nobody 4.0 4.00 USD 50.0%",
            "are partial", "a team for the holders in namespace ml");

    product.run("compact", "--keep-days", "1");
    assertThat(product.number("SELECT count(*) FROM power_samples")).isZero();
    product.run(
        "import",
        product.write(
            "second.jsonl",
            List.of(
                Events.json(
                    "'type':'owner','match':'namespace=m*','valid_from':%d,'team':'research'"
                        .formatted(Events.at(0))),
                during("tariff", 0, HOUR, "'site':'ams','currency':'USD','kwh_price':10"),
                during(
                    "hold",
                    0,
                    HOUR / 2,
                    "'host':'h1','holder':'ml/a','namespace':'ml','gpus':['0'],'version':1"))));

    assertThat(product.sql(TEAMS))
        .containsExactly("research,0.5,50.0,1.0", "unassigned,7.5,1150.0,11.0");
    assertThat(
            product.sql(
                "SELECT max(revision) FROM _ledger_lines WHERE year(hour) = 2026 GROUP BY hour ORDER BY hour"))
        .containsExactly("2", "2", "1");
    assertThat(product.run("fleet", "--by", "holder").out().replaceAll("\\s+", " "))
        .contains("ml/a 0.5 0.050", "No tariff gives a price for 66.67% of the energy at site ams");
  }

  @Test
  void aModelDividesByAllItsTokensAndAnotherHostOrMonthChangesNoBill(@TempDir Path folder)
      throws IOException {
    Product product = new Product(folder);
    String used =
        "'type':'usage','team':'%s','model':'m','started_at':%d,'ended_at':%d,'output_tokens':%d";
    product.run(
        "import",
        product.write(
            "fleet.jsonl",
            watts("h1", "gpu0", "gpu", -3 * DAY, -3 * DAY + HOUR, 60, 1000),
            watts("h1", "gpu0", "gpu", 0, HOUR, 60, 1000),
            watts("desk", "plug", "wall", 90 * DAY, 90 * DAY + 5, 5, 50),
            List.of(
                during(
                    "assignment",
                    -3 * DAY,
                    -3 * DAY + HOUR,
                    "'host':'h1','team':'a','accelerators':1,'currency':'USD','accelerator_hour_price':8"),
                during(
                    "assignment",
                    0,
                    HOUR,
                    "'host':'h1','team':'a','model':'m','accelerators':1,'currency':'USD','accelerator_hour_price':9.5,'kwh_price':0.5"),
                Events.json(used.formatted("a", Events.at(0), Events.at(HOUR), 1_000_000)),
                Events.json(used.formatted("b", Events.at(0), Events.at(HOUR), 3_000_000)))));

    assertThat(
            product.sql(
                "SELECT energy_boundary, energy_kwh, total_cost, cost_per_million_output_tokens FROM fleet_statement('2026-03-01', '2026-04-01', group_by := 'model')"))
        .containsExactly("gpu,1.0,10.0,2.5");
    assertThat(
            product.number(
                "SELECT total_cost FROM fleet_bill WHERE team = 'a' AND day = '2026-03-02'"))
        .isEqualTo(10);
    assertThat(product.run("fleet", "--month", "2026-03").out())
        .contains("+25.0%", "against 2026-02 (UTC)");
  }

  @Test
  void aCounterLosesNothingWhicheverReadingsComeFirst(@TempDir Path folder) throws IOException {
    Product product = new Product(folder);
    String energy =
        "SELECT host, round(sum(energy_wh), 6) FROM fleet_energy WHERE boundary = 'wall' GROUP BY 1 ORDER BY 1";
    product.run(
        "import",
        product.write(
            "first.jsonl",
            counter("outage", 0, 60, 120),
            counter("too-long", 0, 60, 26 * HOUR, 26 * HOUR + 60),
            watts("half-hourly", "pdu", "wall", 600, 2400, 1800, 400),
            watts("irregular", "pdu", "wall", 0, 120, 60, 600),
            watts("irregular", "pdu", "wall", 1920, 2040, 60, 600)));
    assertThat(product.sql(energy))
        .containsExactly("irregular,40.0", "outage,20.0", "too-long,20.0");

    product.run(
        "import",
        product.write(
            "second.jsonl",
            counter("outage", 20 * HOUR),
            watts("half-hourly", "pdu", "wall", 4200, 4200, 1, 400)));
    // Another meter's readings in the middle of the outage have that hour settled again by itself.
    product.run(
        "import",
        product.write(
            "third.jsonl", watts("outage", "gpu0", "gpu", 10 * HOUR, 10 * HOUR + 600, 60, 100)));

    assertThat(product.sql(energy))
        .containsExactly("half-hourly,400.0", "irregular,40.0", "outage,12000.0", "too-long,20.0");
    assertThat(product.number("SELECT round(sum(energy_wh), 6) FROM fleet_bill")).isEqualTo(12_460);
    assertThat(product.run("fleet").out().replaceAll("\\s+", " "))
        .contains("readings of hosts half-hourly, outage are over 15 minutes apart");
  }
}
