package dev.joulebook.ingest.collect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.sun.net.httpserver.HttpServer;
import dev.joulebook.ingest.Fixtures;
import dev.joulebook.ingest.meters.MeterList;
import dev.joulebook.ingest.meters.MeterSource;
import dev.joulebook.ingest.meters.Reading;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.Hold;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class GpuWatchTest {
  private static final long TEN_S = 1_772_445_600;

  private final List<Event> events = new ArrayList<>();
  private HttpServer exporter;
  private volatile String scrape = "";
  private MeterSource source;
  private GpuWatch watch;

  @BeforeEach
  void start() throws IOException {
    exporter = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    exporter.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.getResponseHeaders().add("Connection", "close");
            exchange.sendResponseHeaders(scrape.isEmpty() ? 503 : 200, 0);
            exchange.getResponseBody().write(scrape.replace('\'', '"').getBytes(UTF_8));
          }
        });
    exporter.start();
  }

  @AfterEach
  void stop() {
    exporter.stop(0);
  }

  private void watch(String type) {
    source = MeterList.shortCut(type, "http://127.0.0.1:" + exporter.getAddress().getPort(), "h1");
    watch = new GpuWatch(source, events::add);
  }

  /** The same scrape, every 5 s. */
  private List<Reading> see(String text, long firstS, long lastS) throws InterruptedException {
    scrape = text;
    List<Reading> readings = source.read().readings();
    for (long second = firstS; second <= lastS; second += 5) {
      watch.look((TEN_S + second) * Times.SECOND);
    }
    return readings;
  }

  private static String held(String pod, int percent) {
    String labels = "{gpu='3',UUID='GPU-a',namespace='ml',container='exporter',pod='" + pod + "'}";
    return "DCGM_FI_DEV_POWER_USAGE%s 300\nDCGM_FI_DEV_GPU_UTIL%s %d\n"
        .formatted(labels, labels, percent);
  }

  private static long second(long instant) {
    return instant / Times.SECOND - TEN_S;
  }

  private List<String> holds() {
    return Event.only(Hold.class, events).stream()
        .map(
            hold ->
                "%s %d-%d"
                    .formatted(hold.holder(), second(hold.validFrom()), second(hold.validTo())))
        .toList();
  }

  @Test
  void aHoldIsPublishedEachMinuteAsItGrowsAndAtTheEnd() throws InterruptedException {
    watch("dcgm");
    assertThat(see(held("a", 100), 3480, 3565)).extracting(Reading::gpuIndex).containsExactly(3);
    see(held("b", 0), 3570, 3670);
    watch.finish();
    assertThat(holds())
        .containsExactly(
            "ml/a 3480-3540",
            "ml/a 3480-3570",
            "ml/b 3570-3600",
            "ml/b 3600-3660",
            "ml/b 3600-3670");
    assertThat(Event.only(Gauge.class, events))
        .extracting(gauge -> second(gauge.sampledAt()), Gauge::value)
        .containsExactly(
            tuple(3480L, 1.0), tuple(3540L, 0.5), tuple(3600L, 0.0), tuple(3660L, 0.0));
  }

  @Test
  void noHoldBridgesAnOutage() throws InterruptedException {
    watch("dcgm");
    see(held("a", 1), 0, 10);
    assertThat(see("", 15, 40)).extracting(Reading::gpuIndex).containsExactly(3);
    see(held("a", 1), 45, 55);
    watch.finish();
    assertThat(holds()).containsExactly("ml/a 0-10", "ml/a 45-55");
  }

  @Test
  void amdsJobsAndPartitionsAreHolders() throws InterruptedException {
    watch("amd");
    String board = "serial_number='S',gpu_compute_partition_type='dpx',";
    see(
        """
        amd_gpu_power_usage{%1$sgpu_id='0',gpu_uuid='u0',gpu_partition_id='0',job_id='7'} 500
        amd_gpu_gfx_activity{%1$sgpu_id='0',gpu_uuid='u0',gpu_partition_id='0',job_id='7'} 40
        amd_gpu_power_usage{%1$sgpu_id='1',gpu_uuid='u1',gpu_partition_id='1',job_id='8'} 0
        """
            .formatted(board),
        0,
        10);
    watch.finish();
    assertThat(Event.only(Hold.class, events))
        .extracting(Hold::holder, Hold::gpus, Hold::accelerators)
        .containsExactly(tuple("7", List.of("u0"), 0.5), tuple("8", List.of("u0"), 0.5));
    assertThat(Event.only(Gauge.class, events)).extracting(Gauge::value).containsExactly(0.4);
  }

  @Test
  void aRealScrapeHasOnePodOnOneOfEightGpus() throws Exception {
    watch("dcgm");
    assertThat(see(Files.readString(Fixtures.real("production/dcgm/pod-labels.prom")), 0, 10))
        .extracting(Reading::gpuIndex)
        .containsExactlyInAnyOrder(0, 1, 2, 3, 4, 5, 6, 7);
    watch.finish();
    assertThat(Event.only(Hold.class, events))
        .extracting(Hold::holder, Hold::gpus)
        .containsExactly(
            tuple(
                "dynamo-workload/vllm-agg-0-vllmdecodeworker-5fljt",
                List.of("GPU-ca1b8386-093b-60cc-349d-c4a38b9124c0")));
  }

  @Test
  void aGpusGaugesArePublishedAsMeansOfTenSeconds() throws InterruptedException {
    watch("dcgm");
    String scrape = "DCGM_FI_DEV_POWER_USAGE{UUID='a'} 300\nDCGM_FI_DEV_GPU_TEMP{UUID='a'} ";
    see(scrape + 60, 0, 0);
    see(scrape + 70, 6, 6);
    see(scrape + 80, 10, 10);
    watch.finish();

    assertThat(Event.only(Gauge.class, events))
        .extracting(Gauge::name, gauge -> second(gauge.sampledAt()), Gauge::value)
        .containsExactly(tuple("temperature_c", 3L, 65.0), tuple("temperature_c", 10L, 80.0));
  }
}
