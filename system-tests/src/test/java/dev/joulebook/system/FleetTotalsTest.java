package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.joulebook.model.Times;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Rows;
import dev.joulebook.warehouse.Warehouse;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.lifecycle.BeforeContainer;

/** On the fleet of {@link FleetTest}; every period here has the change to summer time in it. */
class FleetTotalsTest {
  private static final List<String> ZONES =
      List.of(
          "UTC",
          "Europe/Berlin",
          "Asia/Kathmandu",
          "America/St_Johns",
          "Pacific/Chatham",
          "Etc/GMT+11");

  private static Warehouse warehouse;

  @BeforeContainer
  static void importFleet() throws IOException {
    Product product = new Product(Product.sharedFolder("fleet-totals"));
    product.run("import", product.write("fleet.jsonl", FleetTest.fleet(), pods()));
    warehouse = new Warehouse(product.warehouse);
  }

  /** Pods that come and go on the shared host, under a price that changes every 50 minutes. */
  private static List<String> pods() {
    Random random = new Random(3);
    double start = Times.seconds(Times.nanos(FleetTest.START) - Events.START);
    List<String> events =
        new ArrayList<>(
            List.of(
                LedgerTest.during(
                    "host",
                    start,
                    start + 72 * 3600,
                    "'host':'shared','site':'s','currency':'EUR','accelerator_hour_price':4")));
    for (int i = 0; i < 86; i++) {
      double from = start + 72 * 3600 * random.nextDouble();
      events.add(
          LedgerTest.during(
              "hold",
              from,
              from + 9000 * random.nextDouble(),
              "'host':'shared','holder':'p%d','namespace':'n%d','service':'s%d','gpus':['g%d']"
                  .formatted(i, i % 3, i % 4, i % 2)));
      events.add(
          LedgerTest.during(
              "tariff",
              start + 3000 * i,
              start + 3000 * (i + 1),
              "'site':'s','currency':'EUR','kwh_price':%s,'grid_g_co2e_per_kwh':%d"
                  .formatted(random.nextDouble() - 0.1, 100 + i)));
    }
    return events;
  }

  @Property(seed = "6", tries = 2, shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
  void everyGroupingInEveryZoneHasTheTotalsOfTheMinutes(
      @ForAll @IntRange(max = 1499) int firstMinute,
      @ForAll @IntRange(min = 1501, max = 3000) int minutes) {
    Instant from = FleetTest.START.plusSeconds(60L * firstMinute);
    Instant to = from.plusSeconds(60L * minutes);
    Set<List<String>> totals = new HashSet<>();
    Set<List<String>> teams = new HashSet<>();
    try (Database database = new Database(warehouse)) {
      double kwh =
          number(
              database.query(
                  "SELECT sum(energy_wh) / 1000 FROM fleet_minutes WHERE boundary = 'wall' AND minute >= '%s' AND minute < '%s'"
                      .formatted(from, to)));
      for (String zone : ZONES) {
        database.query(
            "CREATE OR REPLACE TEMP TABLE lines AS FROM fleet_lines('%s', '%s', in_zone := '%s', by_holder := %s)"
                .formatted(from, to, zone, ZONES.indexOf(zone) % 2 == 0));
        for (String by :
            List.of(
                "team",
                "model",
                "host",
                "day",
                "namespace",
                "holder",
                "service",
                "site",
                "cost_center",
                "total")) {
          String summary = " FROM _fleet_summary('lines', '" + by + "')";
          assertThat(number(database.query("SELECT sum(energy_kwh)" + summary)))
              .isCloseTo(kwh, within(1e-6));
          totals.add(
              text(
                  database.query(
                      "SELECT currency, round(sum(COLUMNS('^(accelerator_hours|total_cost|co2e_kg)$')), 5)"
                          + summary
                          + " WHERE total_cost IS NOT NULL GROUP BY 1 ORDER BY 1")));
        }
        teams.add(
            text(
                database.query(
                    "SELECT team, round(sum(energy_wh), 4), sum(output_tokens), sum(useful_tokens) FROM lines GROUP BY 1 ORDER BY 1")));
      }
    }
    assertThat(totals).hasSize(1);
    assertThat(teams).hasSize(1);
  }

  private static double number(Rows rows) {
    return (Double) rows.rows().get(0).get(0);
  }

  private static List<String> text(Rows rows) {
    return rows.rows().stream().map(String::valueOf).toList();
  }
}
