package dev.joulebook.ingest.importing;

import static dev.joulebook.ingest.importing.FakePrometheus.watts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import dev.joulebook.ingest.importing.FakePrometheus.Scraped;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.Hold;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Reject;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds, utilization and indexes from Prometheus's history. */
class HoldersTest {
  static final String GPU_A = "Hostname=h1 job=gpus gpu=0 UUID=GPU-a ";
  static final String GPU_B = "Hostname=h1 job=gpus gpu=1 UUID=GPU-b ";

  private Imports imports;

  @BeforeEach
  void open(@TempDir Path folder) {
    imports = new Imports(folder);
  }

  static String pod(String name) {
    return "pod=dcgm-exporter-x7k2p namespace=monitoring exported_namespace=ml exported_pod="
        + name;
  }

  static long second(long instant) {
    return (instant - Specimens.TEN) / Times.SECOND;
  }

  static List<String> holds(List<Event> events) {
    return Event.only(Hold.class, events).stream()
        .map(
            hold ->
                "%s %d-%d %s%s"
                    .formatted(
                        hold.holder(),
                        second(hold.validFrom()),
                        second(hold.validTo()),
                        String.join("+", hold.gpus()),
                        hold.accelerators() == null
                            ? ""
                            : String.format(Locale.ROOT, " %.3f", hold.accelerators())))
        .toList();
  }

  private Path reply(Scraped... series) {
    return imports.write(
        "reply.json", FakePrometheus.reply(List.of(series), 0, Long.MAX_VALUE, ""));
  }

  private List<String> load(Scraped... series) {
    return holds(imports.load(reply(series)).events);
  }

  private void fetch(FakePrometheus server, long sinceS, long untilS) throws IOException {
    Path saved = imports.folder.resolve("history.json");
    server
        .history()
        .save(
            Specimens.TEN + sinceS * Times.SECOND,
            Specimens.TEN + untilS * Times.SECOND,
            saved,
            Progress.NONE);
    imports.load(saved);
  }

  @Test
  void holdersTileTheMeteredTimeAndEndAtGapsAndHours() {
    assertThat(
            load(
                watts(GPU_A + pod("a"), 0, 900),
                watts(GPU_A + pod("b"), 930, 1200),
                // Two scrapes were missed, which the readings bridge too.
                watts(GPU_A + pod("b"), 1290, 1500),
                watts(GPU_A + pod("b"), 3000, 3900),
                watts(GPU_A + "pod=dcgm-exporter-x7k2p namespace=monitoring", 3930, 4200)))
        .containsExactly(
            "ml/a 0-930 GPU-a",
            "ml/b 930-1500 GPU-a",
            "ml/b 3000-3600 GPU-a",
            "ml/b 3600-3930 GPU-a");
    assertThat(imports.all(Hold.class)).extracting(Hold::namespace).containsOnly("ml");
    assertThat(imports.all(PowerSample.class)).extracting(PowerSample::gpuIndex).containsOnly(0);
  }

  @Test
  void aPodsGpusShareAHoldForAsLongAsItHasThemAll() {
    assertThat(
            load(
                watts(GPU_A + pod("a"), 0, 600),
                watts(GPU_B + pod("a"), 0, 270),
                watts(GPU_B + pod("b"), 300, 600)))
        .containsExactly("ml/a 0-300 GPU-a+GPU-b", "ml/a 300-600 GPU-a", "ml/b 300-600 GPU-b");
  }

  @ParameterizedTest
  @CsvSource({
    "pod=chat-0 namespace=ml container=vllm, ml/chat-0",
    "pod=dcgmproftester namespace=ml, ml/dcgmproftester",
    "pod=onnx-exporter-1 namespace=ml container=main, ml/onnx-exporter-1",
    "pod=chat-0 namespace=monitoring exported_namespace=ml, ml/chat-0",
    "pod=dcgm-exporter-x7k2p namespace=monitoring pod_name=chat-0 pod_namespace=ml, ml/chat-0",
    "pod=slurmd-1 namespace=slurm hpc_job=4711, 4711",
    "pod=chat-0 namespace=ml job_id=7, ml/chat-0",
    "pod=nvidia-dcgm-exporter-x7k2p namespace=gpu-operator,",
    "pod=watts-x7k2p namespace=monitoring container=exporter,",
    "pod=gpus-x7k2p namespace=monitoring,",
    "pod=h1 namespace=monitoring,",
    "pod_name=dcgm-exporter-x7k2p,",
    "pod= namespace= hpc_job=,"
  })
  void theHolderIsNeverTheExporter(String labels, String holder) {
    assertThat(load(watts(GPU_A + labels, 0, 60)))
        .isEqualTo(holder == null ? List.of() : List.of(holder + " 0-60 GPU-a"));
  }

  @Test
  void anExporterOfAnyNameIsKnownByItsSiblingOnAnotherHost() {
    assertThat(
            load(
                watts("Hostname=h2 job=gpus UUID=GPU-c pod=probe-abcde namespace=ops", 0, 60),
                watts(
                    GPU_A + "pod=probe-x7k2p namespace=ops exported_namespace=ml exported_pod=a",
                    0,
                    60)))
        .containsExactly("ml/a 0-60 GPU-a");
  }

  @Test
  void slicesAreFractionsAndTimeSlicingIsNot() {
    assertThat(
            load(
                watts(GPU_A + "GPU_I_ID=1 GPU_I_PROFILE=3g.40gb " + pod("a"), 0, 60),
                watts(GPU_A + "GPU_I_ID=2 GPU_I_PROFILE=1g.10gb " + pod("b"), 0, 60),
                watts(GPU_A + "GPU_I_ID=3 GPU_I_PROFILE=1g.10gb " + pod("b"), 0, 60),
                watts(GPU_A + "GPU_I_ID=4 GPU_I_PROFILE=1g.10gb vgpu=0 " + pod("c"), 0, 60),
                watts(GPU_A + "GPU_I_ID=4 GPU_I_PROFILE=1g.10gb vgpu=1 " + pod("d"), 0, 60),
                watts(GPU_A + "GPU_I_ID=5 GPU_I_PROFILE=1g.10gb", 0, 60),
                watts(GPU_B + "vgpu=0 " + pod("e"), 0, 60),
                watts(GPU_B + "vgpu=1 " + pod("f"), 0, 60),
                watts(
                    "Hostname=h2 UUID=GPU-c modelName=A30 GPU_I_ID=1 GPU_I_PROFILE=1g.6gb "
                        + pod("g"),
                    0,
                    60)))
        .containsExactly(
            "ml/a 0-60 GPU-a 0.429",
            "ml/b 0-60 GPU-a 0.286",
            "ml/c 0-60 GPU-a 0.071",
            "ml/d 0-60 GPU-a 0.071",
            "ml/e 0-60 GPU-b",
            "ml/f 0-60 GPU-b",
            "ml/g 0-60 GPU-c 0.250");
    assertThat(imports.all(PowerSample.class)).hasSize(9);
  }

  @Test
  void slicesOfTwoSizesKeepTheirOwnFractions() {
    assertThat(
            load(
                watts(GPU_A + "GPU_I_ID=1 GPU_I_PROFILE=1g.10gb " + pod("a"), 0, 60),
                watts(GPU_B + "GPU_I_ID=1 GPU_I_PROFILE=4g.40gb " + pod("a"), 0, 60)))
        .containsExactly("ml/a 0-60 GPU-b 0.571", "ml/a 0-60 GPU-a 0.143");
    assertThat(imports.all(Hold.class)).extracting(Hold::validFrom).doesNotHaveDuplicates();
  }

  @Test
  void amdsPartitionsHoldTheGpuThatIsMetered() {
    String board = "hostname=h1 serial_number=S gpu_compute_partition_type=qpx ";
    String virtual =
        "hostname=h2 gpu_uuid=00000000-0000-0000-0000-000000000000 gpu_partition_id=4294967295 ";
    assertThat(
            load(
                new Scraped(
                    "gpu_power_usage",
                    board + "gpu_id=4 gpu_uuid=u4 gpu_partition_id=0 job_id=",
                    0,
                    60,
                    500),
                new Scraped(
                    "gpu_used_vram",
                    board + "gpu_id=6 gpu_uuid=u6 gpu_partition_id=2 job_id=9 job_user=ana",
                    0,
                    60,
                    5),
                new Scraped("gpu_power_usage", virtual + "gpu_id=0 " + pod("a"), 0, 60, 500),
                new Scraped("gpu_power_usage", virtual + "gpu_id=1 " + pod("b"), 0, 60, 500)))
        .containsExactly("9 0-60 u4 0.250", "ml/a 0-60 0", "ml/b 0-60 1");
    assertThat(imports.all(Hold.class).get(0).labels()).containsExactly(entry("job_user", "ana"));
    assertThat(imports.all(PowerSample.class))
        .extracting(PowerSample::meter, PowerSample::gpuIndex)
        .containsOnly(tuple("u4", 4), tuple("0", null), tuple("1", null));
  }

  @Test
  void onlyThePodsOwnLabelsOfOwnershipAreKept() {
    String target = "team=platform env=prod service=gpus app=nvidia-dcgm-exporter ";
    load(
        watts(
            GPU_A + target + "exported_team=search cost_center=42 pod_template_hash=5f " + pod("a"),
            0,
            60),
        watts(GPU_B + target + "pod=dcgm-exporter-x7k2p", 0, 60));
    assertThat(imports.all(Hold.class).get(0).labels())
        .containsOnly(entry("team", "search"), entry("cost_center", "42"));
  }

  @Test
  void labelsAreBoundedAndThoseOfWhoPaysComeFirst() {
    String many =
        IntStream.range(0, 50).mapToObj("app_%d=x "::formatted).collect(Collectors.joining());
    load(watts(GPU_A + many + "team=search owner=" + "x".repeat(150) + " " + pod("a"), 0, 60));
    assertThat(imports.all(Hold.class).get(0).labels())
        .hasSize(12)
        .containsKey("team")
        .doesNotContainKey("owner");
  }

  @Test
  void utilizationIsEachMinutesMeanOfTheBusiestSlice() {
    String percent = "DCGM_FI_DEV_GPU_UTIL";
    String engine = "DCGM_FI_PROF_GR_ENGINE_ACTIVE";
    load(
        watts(GPU_A, 0, 120),
        new Scraped(percent, GPU_A + pod("a"), 0, 0, 80),
        new Scraped(percent, GPU_A + pod("b"), 30, 90, 20),
        new Scraped(percent, GPU_A, 120, 120, 2147483634),
        new Scraped(engine, GPU_A, 0, 90, 0.01),
        new Scraped(percent, GPU_B + "GPU_I_ID=1", 0, 30, 0),
        new Scraped(engine, GPU_B + "GPU_I_ID=1", 0, 30, 0.3),
        new Scraped(engine, GPU_B + "GPU_I_ID=2", 0, 30, 0));
    assertThat(imports.all(Gauge.class))
        .extracting(Gauge::source, gauge -> second(gauge.sampledAt()), Gauge::value)
        .containsExactlyInAnyOrder(
            tuple("GPU-a", 0L, 0.5), tuple("GPU-a", 60L, 0.2), tuple("GPU-b", 0L, 0.3));
    assertThat(imports.notes).isEmpty();
  }

  @Test
  void aPodWithoutAReadableNameIsRejectedAlone() {
    assertThat(load(watts(GPU_A + "pod=\\u0001", 0, 60), watts(GPU_B + pod("a"), 0, 60)))
        .containsExactly("ml/a 0-60 GPU-b");
    assertThat(imports.all(Reject.class)).hasSize(1);
  }

  @Test
  void aGivenHostIsThatOfTheHoldsToo() {
    imports.power("rack-4", reply(watts(GPU_A + pod("a"), 0, 60)));
    assertThat(imports.all(Hold.class)).extracting(Hold::host).containsExactly("rack-4");
  }

  @Test
  void importingAgainAddsWhatAnEarlierReleaseLeftOutAndThenNothing() {
    Scraped[] series = {
      watts(GPU_A + pod("a"), 0, 60),
      new Scraped("DCGM_FI_DEV_GPU_UTIL", GPU_A + pod("a"), 0, 60, 9)
    };
    load(series);
    List<Event> all = List.copyOf(imports.events);
    List<PowerSample> old =
        imports.all(PowerSample.class).stream().map(each -> each.ofGpu(null)).toList();
    imports.events.clear();
    imports.events.addAll(old);
    load(series);
    load(series);
    assertThat(imports.events).containsAll(all).hasSize(all.size() + old.size());
  }

  @Test
  void periodsThatMeetBetweenTwoScrapesLeaveNoSliver() throws IOException {
    try (FakePrometheus server = new FakePrometheus()) {
      server.series.add(watts(GPU_A + pod("a"), -590, 3610));
      server.series.add(watts(GPU_A + pod("b"), 3640, 9010));
      fetch(server, 3620, 7300);
      fetch(server, 0, 3620);
    }
    assertThat(holds(imports.events))
        .containsExactlyInAnyOrder(
            "ml/a 0-3600 GPU-a",
            "ml/a 3600-3620 GPU-a",
            "ml/a 3620-3640 GPU-a",
            "ml/b 3640-7200 GPU-a",
            "ml/b 7200-7300 GPU-a");
    assertThat(imports.all(PowerSample.class))
        .allMatch(each -> second(each.sampledAt()) >= 0 && second(each.sampledAt()) <= 7300);
  }

  @Test
  void timesThatTheServerLacksOrHasInPartAreNamed() throws IOException {
    try (FakePrometheus server = new FakePrometheus()) {
      server.series.add(watts(GPU_A, 7200, 14_400));
      server.partial = end -> end == 13_500;
      fetch(server, 0, 14_400);
      assertThat(String.join("\n", imports.notes))
          .contains(
              "no samples from 2026-03-02T10:00:00Z to 2026-03-02T11:45:00Z",
              "missing from 2026-03-02T12:45:00Z to 2026-03-02T13:45:00Z",
              "no series names a pod or job");
      assertThatThrownBy(() -> fetch(server, 0, 7000))
          .hasMessageContaining("has no samples of that time");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"timestamp, uuid, index, power.draw [W]", ""})
  void nvidiaSmisIndexStaysWithItsUuid(String header) {
    imports
        .in("UTC")
        .power(
            "h1",
            imports.write(
                "gpu.csv",
                header
                    + """

                    2026/03/02 11:00:00.000, GPU-aaaaaaaa-0, 0, 300.00 W
                    2026/03/02 11:00:00.020, GPU-bbbbbbbb-0, 1, 100.00 W
                    2026/03/02 11:00:01.000, GPU-aaaaaaaa-0, 0, 310.00 W
                    2026/03/02 11:00:01.020, GPU-bbbbbbbb-0, 1, 110.00 W
                    """));
    assertThat(imports.all(PowerSample.class))
        .extracting(PowerSample::meter, PowerSample::gpuIndex)
        .containsOnly(tuple("GPU-aaaaaaaa-0", 0), tuple("GPU-bbbbbbbb-0", 1));
  }
}
