package dev.joulebook.ingest.importing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.ingest.Fixtures;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.event.Gauge;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GaugeImportTest {
  private static final String HEADER =
      "timestamp, index, power.draw [W], utilization.gpu [%], clocks.current.sm [MHz], temperature.gpu, clocks_event_reasons.active\n";
  private static final String ROWS =
      """
      2026/03/02 10:00:00.000, 0, 300.00 W, 95 %, 1980 MHz, 61, 0x0000000000000001
      2026/03/02 10:00:01.000, 0, 300.00 W, [N/A], 1410 MHz, 84, 0x0000000000000020
      """;

  private Imports imports;

  @BeforeEach
  void open(@TempDir Path folder) {
    imports = new Imports(folder).in("UTC");
  }

  private List<String> gauges() {
    return imports.all(Gauge.class).stream()
        .map(
            gauge ->
                "%s %s %s %s".formatted(gauge.host(), gauge.source(), gauge.name(), gauge.value()))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void nvidiaSmiKeepsItsColumnsOnceWithOrWithoutAHeader(boolean header) {
    Path log = imports.write("gpu.csv", header ? HEADER + ROWS : ROWS);
    if (!header) {
      List<String> names = List.of(HEADER.strip().replaceAll(" \\[\\S+]", "").split(", "));
      imports.options = new ImportOptions(null, List.of(), names, ZoneOffset.UTC, null, false);
    }

    imports.power("h", log).power("h", log);

    assertThat(gauges())
        .containsExactly(
            "h 0 gpu_utilization 0.95",
            "h 0 sm_clock_mhz 1980.0",
            "h 0 temperature_c 61.0",
            "h 0 throttled 0.0",
            "h 0 sm_clock_mhz 1410.0",
            "h 0 temperature_c 84.0",
            "h 0 throttled 1.0");
  }

  @Test
  void dmonKeepsItsColumns() {
    imports.power(
        "h",
        imports.write(
            "dmon.txt",
            """
            #Date Time gpu pwr gtemp sm pclk pviol tviol
            20260302 10:00:00 0 600 63 - 1755 40 0
            """));

    assertThat(gauges())
        .containsExactly("h 0 sm_clock_mhz 1755.0", "h 0 temperature_c 63.0", "h 0 throttled 0.4");
  }

  @Test
  void aRealAiperfRunKeepsItsTelemetryAsItsOwn() {
    imports.load(Fixtures.real("load/aiperf-rtx6000ada-qwen3-0.6b/c8"));

    List<Gauge> gauges = imports.all(Gauge.class);
    assertThat(gauges)
        .extracting(Gauge::host)
        .containsOnly(Contract.privateHost(imports.names().first()));
    assertThat(gauges)
        .filteredOn(gauge -> gauge.name().equals("sm_clock_mhz"))
        .hasSize(204)
        .extracting(Gauge::value)
        .contains(240.0, 2700.0);
    assertThat(
            gauges.stream()
                .filter(gauge -> gauge.name().equals("throttled"))
                .mapToDouble(Gauge::value)
                .average()
                .orElseThrow())
        .isBetween(0.001, 0.01);
  }

  @Test
  void aiperfsServerMetricsGoWithTheRunBesideThem() {
    imports.write("run/load.csv", "sent_at,ended_at,output_tokens\n1772445600,1772445610,5\n");
    String line =
        "{'endpoint_url':'http://s/metrics','timestamp_ns':%d000000000,'metrics':{'vllm:num_preemptions':[{'value':%d}],"
            + "'vllm:num_requests_waiting':[{'labels':{'engine':'0'},'value':3}]}}\n";
    imports.write(
        "run/server_metrics_export.jsonl",
        line.formatted(1772445601, 10) + line.formatted(1772445603, 14));

    imports.load(imports.folder.resolve("run"), "run=r");

    assertThat(gauges())
        .containsExactly(
            "run:r http://s/metrics requests_waiting 3.0",
            "run:r http://s/metrics preemptions 2.0",
            "run:r http://s/metrics requests_waiting 3.0");
  }
}
