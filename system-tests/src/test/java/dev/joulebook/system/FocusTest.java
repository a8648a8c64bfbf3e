package dev.joulebook.system;

import static dev.joulebook.system.FocusRules.number;
import static dev.joulebook.system.LedgerTest.during;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code fleet --format focus}. The events are of 2 March 2026, from 10:00 UTC. */
class FocusTest {
  private static final int HOUR = 3600;
  private static final String GPU = "'accelerators':1,";

  private static List<String> kilowattHour(String host) {
    return IntStream.rangeClosed(0, 60)
        .mapToObj(minute -> Events.wallAt(60 * minute, 1000).replace("h1", host))
        .toList();
  }

  private static Product.Outcome export(Product product, String... period) {
    return product.run(
        Stream.concat(Stream.of("fleet", "--format", "focus"), Arrays.stream(period)).toArray());
  }

  private static List<Map<String, String>> rows(Product product, String... period)
      throws IOException {
    return FocusRules.checked(export(product, period).out());
  }

  private static List<String> cells(List<Map<String, String>> rows, String columns) {
    return rows.stream()
        .map(row -> Arrays.stream(columns.split(" ")).map(row::get).collect(joining("|")))
        .toList();
  }

  @Test
  void aMonthIsExplainedThenFrozenAndThenCorrected(@TempDir Path folder) throws IOException {
    Product product = new Product(folder);
    String rates = GPU + "'host':'h1','currency':'USD','kwh_price':0.25,'pue':1.5,";
    product.run(
        "import",
        product.write(
            "march.jsonl",
            Stream.of("h1", "paid", "rented", "unpriced")
                .flatMap(host -> kilowattHour(host).stream())
                .toList(),
            List.of(
                during("host", 0, HOUR, rates + "'accelerator_hour_price':2"),
                during(
                    "host",
                    0,
                    HOUR,
                    GPU + "'host':'paid','site':'ams','currency':'USD','accelerator_hour_price':1"),
                during("tariff", 0, HOUR, "'site':'ams','currency':'EUR','kwh_price':-0.5"),
                during(
                    "host",
                    0,
                    HOUR,
                    GPU
                        + "'host':'rented','currency':'USD','accelerator_hour_price':3,'grid_g_co2e_per_kwh':400"),
                during(
                    "hold",
                    0,
                    HOUR,
                    GPU + "'host':'h1','holder':'p','team':'=a,b','namespace':'ml','model':'m'"))));

    Product.Outcome open = export(product, "--month", "2026-03");
    List<Map<String, String>> march = FocusRules.checked(open.out());
    String explained =
        "ResourceId ChargeCategory PricingQuantity PricingUnit x_MeanUnitPrice BilledCost BillingCurrency x_MeteredKwh x_Pue x_LocationCo2eKg";
    assertThat(cells(march, explained))
        .containsExactlyInAnyOrder(
            "h1|Usage|1.0|GPU-Hours|2.0|2.0|USD|||",
            "h1|Usage|1.5|Kilowatt-Hours|0.25|0.375|USD|1.0|1.5|",
            "paid|Usage|1.0|GPU-Hours|1.0|1.0|USD|||",
            "paid|Credit|1.0|Kilowatt-Hours|-0.5|-0.5|EUR|1.0||",
            "rented|Usage|1.0|GPU-Hours|3.0|3.0|USD|1.0||0.4");
    assertThat(march.get(0))
        .containsEntry("SubAccountId", "'=a,b")
        .containsEntry("Tags", "{\"team\":\"=a,b\",\"namespace\":\"ml\",\"model\":\"m\"}")
        .containsEntry("InvoiceId", "");
    assertThat(open.err()).contains("leave out 0 GPU-hours and 1 kWh that have no price");

    assertThat(
            cells(
                rows(
                    product,
                    "--from",
                    "2026-03-02T10:30:00Z",
                    "--to",
                    "2026-03-04",
                    "--tz",
                    "+09:00"),
                "ChargePeriodStart ChargePeriodEnd BilledCost"))
        .startsWith("2026-03-02T10:30:00Z|2026-03-02T15:00:00Z|1.0");

    assertThat(cells(rows(product, "--close", "2026-03", "--force"), "InvoiceId"))
        .containsOnly("2026-03-USD", "2026-03-EUR");
    product.run(
        "import",
        product.write(
            "late.jsonl",
            List.of(during("host", 0, HOUR, rates + "'accelerator_hour_price':1.5,'version':1"))));
    assertThat(cells(rows(product, "--month", "2026-03"), explained))
        .isEqualTo(cells(march, explained));
    assertThat(
            cells(
                rows(product, "--month", "2026-04", "--tz", "Asia/Tokyo"),
                "ChargeClass ChargePeriodStart ResourceId PricingQuantity ListUnitPrice BilledCost"))
        .containsExactly("Correction|2026-03-02T00:00:00Z|h1|0.0||-0.5");
  }

  @Test
  void theDemosRowsAddUpToItsStatement() throws IOException {
    Product demo = DemoWarehouse.product();
    List<Map<String, String>> rows = rows(demo, "--month", "2026-01");
    assertThat(cells(rows, "x_Simulated")).containsOnly("true");
    Map.of(
            "BilledCost", "total_cost",
            "x_BilledKwh", "billed_kwh",
            "x_LocationCo2eKg", "co2e_kg",
            "x_EmbodiedCo2eKg", "embodied_co2e_kg")
        .forEach(
            (column, figure) ->
                assertThat(
                        rows.stream()
                            .filter(row -> !row.get(column).isEmpty())
                            .mapToDouble(row -> number(row, column))
                            .sum())
                    .as(column)
                    .isCloseTo(
                        demo.number(
                            "SELECT sum(%s) FROM fleet_statement('2026-01-01', '2026-02-01')"
                                .formatted(figure)),
                        within(1e-6)));
  }

  @Test
  void noOtherCommandOrGroupingHasTheFormat(@TempDir Path folder) throws IOException {
    Product product = new Product(folder);
    assertThat(product.attempt("runs", "--format", "focus").err()).contains("--format");
    assertThat(product.attempt("fleet", "--format", "focus", "--by", "host").err())
        .contains("takes no --by");
  }
}
