package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The month so far, as {@code /metrics} gives it. */
class FleetMetricsTest {
  /**
   * For a minute on each side of the month's start, team t holds a GPU of 1,200 W at $60 an hour.
   */
  static Product fleetOfThisMonth(Path folder) throws IOException {
    Instant start = YearMonth.now(ZoneOffset.UTC).atDay(1).atStartOfDay(ZoneOffset.UTC).toInstant();
    String span =
        "'valid_from':'%s','valid_to':'%s'"
            .formatted(start.minusSeconds(60), start.plusSeconds(60));
    String reading =
        "'type':'power','host':'h1','meter':'pdu','boundary':'wall','sampled_at':'%s','watts':1200";
    List<String> events =
        Stream.of(
                "'type':'host','host':'h1','site':'s','accelerators':1,'currency':'USD','accelerator_hour_price':60,'embodied_kg_co2e':1000,'lifetime_years':5,"
                    + span,
                "'type':'tariff','site':'s','currency':'USD','kwh_price':2,'grid_g_co2e_per_kwh':400,'market_g_co2e_per_kwh':100,"
                    + span,
                "'type':'hold','host':'h1','holder':'p','team':'t','accelerators':1," + span,
                reading.formatted(start.minusSeconds(60)),
                reading.formatted(start),
                reading.formatted(start.plusSeconds(60)))
            .map(Events::json)
            .toList();
    Product product = new Product(folder);
    product.run("import", product.write("month.jsonl", events));
    return product;
  }

  static String awaitFleet(ServeThread serve) throws Exception {
    Await.until(
        () -> assertThat(Await.get(serve.metricsPort, "/metrics")).contains("fleet_month_cost"));
    return Await.get(serve.metricsPort, "/metrics");
  }

  @Test
  void onlyThisMonthsPartOfAHoldIsCounted(@TempDir Path folder) throws Exception {
    try (Reading serve = new Reading(fleetOfThisMonth(folder))) {
      String metrics = awaitFleet(serve);
      assertThat(value(metrics, "cost{currency=\"USD\",team=\"t\"}")).isCloseTo(1.04, within(1e-6));
      assertThat(value(metrics, "energy_joules{boundary=\"wall\",team=\"t\"}"))
          .isCloseTo(72_000, within(1e-3));
      assertThat(value(metrics, "co2e_grams{team=\"t\"}")).isCloseTo(8, within(1e-6));
      assertThat(value(metrics, "market_co2e_grams{team=\"t\"}")).isCloseTo(2, within(1e-6));
      assertThat(value(metrics, "simulated")).isZero();
    }
  }

  private static double value(String metrics, String series) {
    String prefix = "joulebook_fleet_month_" + series + " ";
    assertThat(metrics).contains("\n" + prefix);
    return metrics
        .lines()
        .filter(line -> line.startsWith(prefix))
        .mapToDouble(line -> Double.parseDouble(line.substring(prefix.length())))
        .sum();
  }
}
