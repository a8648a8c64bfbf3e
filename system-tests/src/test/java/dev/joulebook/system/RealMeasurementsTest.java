package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Published files, against the figures that their makers published. */
@Tag("system")
class RealMeasurementsTest {
  private Product product;

  @BeforeEach
  void open(@TempDir Path folder) throws IOException {
    product = new Product(folder);
  }

  @Test
  void mlperfWallMetersComeWithinATenthOfAPercent() throws IOException {
    Path runs = Product.realData("power/mlperf-inference");
    product.run("import", runs);
    List<String> expected = Files.readAllLines(runs.resolve("expected.csv"));
    assertThat(product.sql("SELECT run FROM runs")).hasSize(expected.size() - 1);
    for (String line : expected.subList(1, expected.size())) {
      String[] published = line.split(",", -1);
      String of =
          " FROM runs JOIN operating_points USING (run) JOIN run_energy USING (run) WHERE imported_from LIKE '%/"
              + published[0]
              + "/%'";
      assertThat(product.number("SELECT mean_watts" + of))
          .isCloseTo(Double.parseDouble(published[10]), withinPercentage(0.1));
      assertThat(product.number("SELECT energy_wh * 3600" + of))
          .isCloseTo(Double.parseDouble(published[11]), within(0.01));
      if (!published[13].isEmpty()) {
        assertThat(product.number("SELECT output_tokens_per_s" + of))
            .isCloseTo(Double.parseDouble(published[13]), within(0.01));
      }
    }
    assertThat(product.sql("SELECT successful_tasks FROM operating_points WHERE load = 'offline'"))
        .containsExactly("270336");
  }

  @Test
  void aiperfsOwnFiguresAreReproducedAndItsTelemetryIsQuestioned() {
    assertThat(product.run("import", Product.realData("load/aiperf-rtx6000ada-qwen3-0.6b")).err())
        .contains("check that it is the right log");
    assertThat(
            product.sql(
                "SELECT concurrency, code FROM runs JOIN run_flags USING (run) ORDER BY ALL"))
        .containsExactly("1,NO_POWER_DATA", "4,NO_POWER_DATA", "8,COUNTER_POWER_DISAGREE");
    assertThat(product.sql("SELECT meters, method, round(energy_wh, 3) FROM run_energy"))
        .containsExactly("1,counter,0.969");
    assertThat(
            product.sql(
                "SELECT count(*), max(abs(recomputed / reported - 1)) < 1e-9 FROM reported_figures WHERE name NOT SIMILAR TO 'itl.*|.*per_user'"))
        .containsExactly("63,true");
    assertThat(
            product.number(
                "SELECT max(abs(recomputed / reported - 1)) FROM reported_figures WHERE name LIKE 'itl%'"))
        .isLessThan(1e-3);
  }

  @Test
  void aPowerCapSweepComesInThroughAManifest() throws IOException {
    Path sweep = Product.realData("load/powercap-rtxpro6000-dense27b/n32");
    List<String> rows =
        IntStream.rangeClosed(6, 12)
            .mapToObj(i -> "%1$s/load_%2$dw.csv,%1$s/power_%2$dw.csv,%2$d".formatted(sweep, i * 50))
            .toList();
    product.run(
        "import",
        "--manifest",
        product.write("runs.csv", List.of("path,power,power_cap_watts"), rows),
        "--columns",
        "_,sent_at,ended_at,output_tokens",
        "--power-columns",
        "sampled_at,meter,watts",
        "--boundary",
        "gpu");
    assertThat(
            product.sql(
                "SELECT round(output_tokens_per_s, 1) FROM runs JOIN operating_points USING (run) ORDER BY power_cap_watts"))
        .containsExactly("1033.5", "1201.5", "1320.2", "1382.1", "1336.5", "1357.9", "1351.5");
    assertThat(
            product.number(
                "SELECT energy_wh FROM runs JOIN run_energy USING (run) WHERE power_cap_watts = 300"))
        .isCloseTo(25.233136, within(1e-5));
  }
}
