package dev.joulebook.ingest.meters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.sun.jna.NativeLibrary;
import dev.joulebook.ingest.gauges.GpuGauge;
import dev.joulebook.ingest.holders.GpuState;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Boundary;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Through real native calls, into a stand-in that gcc builds against NVIDIA's header. */
@Tag("system")
class NvmlTest {
  private final AtomicLong clock = new AtomicLong();
  private NativeLibrary standIn;
  private MeterSource nvml;

  @BeforeEach
  void compile(@TempDir Path folder) throws Exception {
    String include = System.getenv("NVML_INCLUDE");
    assertThat(include).as("NVML_INCLUDE, the folder of nvml.h").isNotNull();
    String library = folder.resolve("libnvml-stand-in.so").toString();
    String source = Path.of(getClass().getResource("/nvml-stand-in.c").toURI()).toString();
    Process gcc =
        new ProcessBuilder(
                "gcc",
                "-shared",
                "-fPIC",
                "-Wl,-Bsymbolic",
                "-Wall",
                "-Werror",
                "-I",
                include,
                "-o",
                library,
                source)
            .redirectErrorStream(true)
            .start();
    String output = new String(gcc.getInputStream().readAllBytes(), UTF_8);
    assertThat(gcc.waitFor()).as(output).isZero();
    standIn = NativeLibrary.getInstance(library);
    nvml = new MeterSource("h", "nvml", Duration.ZERO, new Nvml(library, clock::get));
  }

  private void set(String variable, int value) {
    standIn.getGlobalVariableAddress("stand_in_" + variable).setInt(0, value);
  }

  private long answering() throws InterruptedException {
    clock.addAndGet(10 * Times.SECOND);
    return nvml.read().readings().stream()
        .filter(Reading::hasValue)
        .map(Reading::meter)
        .distinct()
        .count();
  }

  @Test
  void eachGpuGivesTheBestThatItOffers() throws InterruptedException {
    List<Reading> readings = nvml.read().readings();
    assertThat(readings).hasSize(9);
    assertThat(readings.subList(0, 5))
        .extracting(
            reading -> reading.meter().substring(37),
            Reading::boundary,
            Reading::watts,
            reading -> reading.joules() != null)
        .containsExactly(
            tuple("000", Boundary.GPU, 200.5, true),
            tuple("001", Boundary.GPU, 200.5, false),
            tuple("002", Boundary.GPU, 300.25, false),
            tuple("002", Boundary.MODULE, 450.25, true),
            tuple("003", Boundary.GPU, 300.25, true));
    assertThat(readings.get(0).joules()).isBetween(5e9, 5e10);
  }

  @Test
  void eachGpuHasItsIndexAndWhereOfferedItsUtilization() throws InterruptedException {
    assertThat(nvml.read().readings())
        .extracting(Reading::gpuIndex)
        .containsExactly(0, 1, 2, 2, 3, 4, 5, 6, 7);
    assertThat(nvml.gpus())
        .extracting(GpuState::utilization)
        .containsExactly(0.0, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7);
  }

  @Test
  void aLostGpuIsReportedWhileTheOthersAreRead() throws InterruptedException {
    assertThat(answering()).isEqualTo(8);
    set("lost_gpu", 3);
    assertThat(List.of(answering(), answering())).containsOnly(7L);
    assertThat(nvml.read().problem()).contains("GPU-00000000-0000-0000-0000-000000000003");
    set("lost_gpu", -1);
    assertThat(answering()).isEqualTo(8);
  }

  @Test
  void aDriverReloadIsSurvived() throws InterruptedException {
    assertThat(answering()).isEqualTo(8);
    set("driver_loaded", 0);
    set("driver_generation", 1);
    assertThat(List.of(answering(), answering())).containsOnly(0L);
    assertThat(nvml.read().problem()).contains("Driver Not Loaded");
    set("driver_loaded", 1);
    assertThat(answering()).isEqualTo(8);
  }

  @Test
  void clocksTemperaturesAndThrottlingAreReadOnceASecond() throws InterruptedException {
    nvml.read();

    Map<String, List<Double>> values =
        nvml.gauges().stream()
            .collect(
                Collectors.groupingBy(
                    GpuGauge::name, Collectors.mapping(GpuGauge::value, Collectors.toList())));

    assertThat(values.get("sm_clock_mhz")).hasSize(8).startsWith(1980.0, 1880.0);
    assertThat(values.get("temperature_c")).hasSize(7).startsWith(60.0, 62.0);
    assertThat(values.get("throttled")).containsExactly(0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 1.0);
    assertThat(nvml.gauges()).isEmpty();
  }
}
