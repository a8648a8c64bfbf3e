package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each folder is a warehouse as a release wrote it from the events beside it, less the views.sql
 * that every write replaces. They never change; a new format adds one.
 */
class StoredFormatsTest {
  @ParameterizedTest
  @ValueSource(strings = {"format-1", "format-2", "format-3"})
  void aReleasedWarehouseOpensWhole(String format, @TempDir Path folder) throws Exception {
    Product product = new Product(folder);
    product.copyWarehouse(
        Path.of(StoredFormatsTest.class.getResource("/warehouses/" + format).toURI()));
    String figures =
        "SELECT run, accelerator_hour_price, attempts, successful_tasks, round(itl_mean_ms, 6), round(energy_wh, 6), round(total_cost, 6)"
            + " FROM runs JOIN operating_points USING (run) JOIN run_energy USING (run) JOIN run_costs USING (run)";
    String counts =
        "SELECT (SELECT count(*) FROM requests), (SELECT count(*) FROM power_samples), (SELECT count(*) FROM rejects)";
    assertThat(product.sql(figures)).containsExactly("r,72.0,4,2,20.0,10.0,2.0");
    assertThat(product.sql(counts)).containsExactly("4,23,1");

    String bill =
        "SELECT team, round(COLUMNS('^accelerator_hours|_cost$|^host_hours|^energy_wh'), 6) FROM fleet_bill ORDER BY ALL";
    List<String> before = product.sql(bill);

    product.run("compact");
    if (!format.equals("format-1")) {
      assertThat(product.sql(bill))
          .as("the ledger gives the earlier query's bill")
          .isEqualTo(before)
          .isNotEmpty();
    }
    if (format.equals("format-3")) {
      assertThat(
              product.sql(
                  "SELECT cost_center, total_cost, round(60 * idle_accelerator_hours) FROM fleet_lines('2026-03-01', '2026-04-01') WHERE team = 'chat'"))
          .containsExactly("4711,1.5,5.0");
    }
    assertThat(
            product.sql(
                "SELECT round(sum(energy_wh), 6), round(sum(in_run_wh), 6) FROM fleet_energy"))
        .containsExactly("11.0,10.0");
    product.run("recompute");

    assertThat(product.sql(figures)).containsExactly("r,72.0,4,2,20.0,10.0,2.0");
    assertThat(product.sql(counts)).containsExactly("4,23,1");
    assertThat(product.number("SELECT round(sum(energy_wh), 6) FROM request_energy")).isEqualTo(10);
    if (!format.equals("format-1")) {
      assertThat(
              product.sql(
                  "SELECT month, team, round(sum(total_cost), 6), sum(output_tokens) FROM closed_lines WHERE team = 't' GROUP BY ALL"))
          .containsExactly("2026-03,t,2.0,500");
      assertThat(
              FocusRules.checked(
                      product.run("fleet", "--month", "2026-03", "--format", "focus").out())
                  .stream()
                  .filter(row -> row.get("SubAccountId").equals("t"))
                  .mapToDouble(row -> FocusRules.number(row, "BilledCost"))
                  .sum())
          .isCloseTo(2, within(1e-6));
      assertThat(product.sql("SELECT result_per_accelerator FROM published_results"))
          .containsExactly("10.0");
    }
    product.run("doctor");
  }
}
