package dev.joulebook.ingest.meters;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import com.sun.net.httpserver.HttpServer;
import dev.joulebook.ingest.Fixtures;
import dev.joulebook.ingest.gauges.GaugeFormula;
import dev.joulebook.ingest.gauges.GpuGauge;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Gauge;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class GaugesTest {
  private final List<String> notes = new ArrayList<>();
  private Devices server;
  private long now;

  @BeforeEach
  void start() throws IOException {
    server = new Devices(HttpServer.create());
  }

  @AfterEach
  void stop() {
    server.close();
  }

  private ServerMetrics metrics(String... formulas) {
    return MeterList.serverMetrics(
        server.url(), Stream.of(formulas).map(GaugeFormula::parse).toList(), "h");
  }

  /** Two seconds after the last. */
  private Map<String, Double> read(ServerMetrics metrics, String scrape) {
    server.replies.put("/metrics", scrape.replace('\'', '"'));
    now += 2 * Times.SECOND;
    return metrics.read(() -> now, notes::add).stream().collect(toMap(Gauge::name, Gauge::value));
  }

  private Map<String, Double> real(String path) throws IOException {
    return read(metrics(), Files.readString(Fixtures.real(path)));
  }

  @Test
  void realScrapesGiveOurNames() throws IOException {
    assertThat(real("production/metrics/sglang-docs.prom"))
        .contains(
            entry("requests_waiting", 2826.0),
            entry("requests_running", 162.0),
            entry("kv_cache_usage", 0.28));
    assertThat(real("production/metrics/vllm-idle.prom"))
        .containsOnlyKeys("requests_waiting", "requests_running", "kv_cache_usage");
    assertThat(real("llm-server/llama-metrics.txt"))
        .containsOnlyKeys("requests_waiting", "requests_running");
    assertThat(notes).isEmpty();
  }

  @Test
  void countersCountByTheirRiseAndARestartGivesNoValue() {
    ServerMetrics metrics = metrics();
    String counters =
        "vllm:num_preemptions_total %d\nvllm:prefix_cache_hits_total %d\nvllm:prefix_cache_queries_total %d\n";

    assertThat(read(metrics, counters.formatted(500, 900, 1000))).isEmpty();
    assertThat(read(metrics, counters.formatted(506, 925, 1100)))
        .containsOnly(entry("preemptions", 3.0), entry("prefix_cache_hit_rate", 0.25));
    assertThat(read(metrics, counters.formatted(506, 925, 1100)))
        .containsOnly(entry("preemptions", 0.0));
    assertThat(read(metrics, counters.formatted(1, 2, 3))).isEmpty();
  }

  @Test
  void enginesAddUpAndRanksDoNot() {
    assertThat(
            read(
                metrics(),
                """
                sglang:num_queue_reqs{dp_rank='0',tp_rank='0'} 5
                sglang:num_queue_reqs{dp_rank='0',tp_rank='1'} 5
                sglang:num_queue_reqs{dp_rank='1',tp_rank='2'} 2
                trtllm_kv_cache_utilization{engine='0'} 0.2
                trtllm_kv_cache_utilization{engine='1'} 0.9
                trtllm_num_requests_running NaN
                """))
        .containsOnly(entry("requests_waiting", 7.0), entry("kv_cache_usage", 0.9));
  }

  @Test
  void anyMetricCanBeMappedAndAMistakeIsSaidOnce() {
    assertThat(read(metrics("kv_cache_usage=used / 100", "batch=size"), "used 45\nsize 8\n"))
        .containsOnly(entry("kv_cache_usage", 0.45), entry("batch", 8.0));
    ServerMetrics percent = metrics("kv_cache_usage=used");
    assertThat(List.of(read(percent, "used 45\n"), read(percent, "used 46\n")))
        .containsOnly(Map.of());
    read(metrics(), "used 45\n");

    assertThat(notes).hasSize(2);
    assertThat(notes.get(0)).contains("METRIC / 100");
    assertThat(notes.get(1)).contains("--gauge NAME=METRIC");
    assertThatThrownBy(() -> metrics("a=sum(b)")).hasMessageContaining("rate(COUNTER)");
  }

  @Test
  void aSlowExportersViolationsAreSpreadOverItsOwnPeriod() {
    ScrapedGauges gauges = new ScrapedGauges();
    List<Double> throttled = new ArrayList<>();
    for (long second = 0; second <= 60; second++) {
      String scrape =
          "DCGM_FI_DEV_POWER_VIOLATION{UUID=\"GPU-a\"} " + second / 30 * 15 * Times.SECOND;
      gauges
          .in(Scrape.parse(scrape, ScrapedGauges::wants), second * Times.SECOND)
          .forEach(gauge -> throttled.add(gauge.value()));
    }

    assertThat(throttled).containsExactly(0.5, 0.5);
  }

  @Test
  void exportersGiveClocksHeatAndReasonsButNotTheirCodesForNoValue() {
    String scrape =
        """
        DCGM_FI_DEV_SM_CLOCK{UUID="a"} 1410
        DCGM_FI_DEV_GPU_TEMP{UUID="a"} 2147483632
        DCGM_FI_DEV_CLOCKS_EVENT_REASONS{UUID="a"} 1
        DCGM_FI_DEV_CLOCKS_EVENT_REASONS{UUID="b"} 36
        amd_gpu_clock{gpu_id="c",clock_type="GPU_CLOCK_TYPE_SYSTEM"} 2100
        amd_gpu_clock{gpu_id="c",clock_type="GPU_CLOCK_TYPE_MEMORY"} 2600
        amd_gpu_edge_temperature{gpu_id="c"} 0
        amd_gpu_junction_temperature{gpu_id="c"} 71
        """;

    assertThat(new ScrapedGauges().in(Scrape.parse(scrape, ScrapedGauges::wants), 0))
        .containsExactly(
            new GpuGauge("a", "sm_clock_mhz", 1410),
            new GpuGauge("a", "throttled", 0),
            new GpuGauge("b", "throttled", 1),
            new GpuGauge("c", "sm_clock_mhz", 2100),
            new GpuGauge("c", "temperature_c", 71));
  }
}
