package dev.joulebook.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.joulebook.jobs.parquet.OpenFiles;
import dev.joulebook.jobs.parquet.ParquetFiles;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.result.Flag;
import dev.joulebook.model.result.HostHour;
import dev.joulebook.model.result.HourFailure;
import dev.joulebook.model.result.PowerReach;
import dev.joulebook.model.result.RunResult;
import dev.joulebook.model.table.HoursOrder;
import dev.joulebook.model.table.RunOrder;
import dev.joulebook.model.table.SettleOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OrderExecutorTest {
  private static final long HOUR = 1_772_445_600L * Times.SECOND;

  private final OrderExecutor executor =
      new OrderExecutor(new OpenFiles(1), new MemoryBudget(70_000_000));

  private static RunOrder order(long requests, String lastDigest) {
    return new RunOrder(
        new SettleOrder("r", 3, lastDigest, 1, true, List.of(), List.of(), List.of()),
        "{\"model\":\"m\"}",
        new RunOrder.Size(requests, 0, 0),
        new PowerReach(List.of("h"), HOUR, HOUR + 1),
        List.of());
  }

  @Test
  void aRunPastTheLimitIsSetAsideOnceWithTheRemedy() throws InterruptedException {
    RunResult result = executor.settle(order(100_001, ""), share -> {}).orElseThrow();

    assertThat(result.revision()).isEqualTo(4);
    assertThat(result.point()).isNull();
    assertThat(result.contract()).contains("\"m\"");
    assertThat(result.flags())
        .singleElement()
        .satisfies(
            flag -> {
              assertThat(flag.code()).isEqualTo("SET_ASIDE");
              assertThat(flag.message()).contains("100,000 requests", "-Xmx");
            });
    assertThat(executor.settle(order(100_001, result.inputDigest()), share -> {})).isEmpty();
    assertThat(
            executor
                .settle(order(100_000, result.inputDigest()), share -> {})
                .orElseThrow()
                .flags())
        .extracting(Flag::code)
        .doesNotContain("SET_ASIDE");
  }

  @Test
  void ofAnOrdersHostsOnlyTheOneWithTooManyReadingsIsSetAside(@TempDir Path folder)
      throws Exception {
    Path file = folder.resolve("power.parquet");
    List<PowerSample> readings = new ArrayList<>();
    for (String host : List.of("a", "busy", "c")) {
      for (int i = 0; i <= (host.equals("busy") ? 10_000 : 100); i++) {
        readings.add(
            new PowerSample(
                host, "pdu", Boundary.WALL, HOUR + i * Times.SECOND / 10, 360.0, null, null, 0));
      }
    }
    ParquetFiles.write(file, readings);
    List<HoursOrder.Host> hosts =
        Stream.of("a", "busy", "c")
            .map(
                host ->
                    new HoursOrder.Host(host, List.of(new HoursOrder.Hour(HOUR, 0, 0)), List.of()))
            .toList();
    List<HostHour> hours = new ArrayList<>();
    List<HourFailure> failures = new ArrayList<>();

    new OrderExecutor(new OpenFiles(1), new MemoryBudget(1 << 20))
        .settle(new HoursOrder(1, hosts, List.of(file.toString())), hours::add, failures::add);

    assertThat(hours)
        .extracting(HostHour::host, hour -> Math.round(hour.energyWh() * 1000))
        .containsExactly(tuple("a", 1000L), tuple("c", 1000L));
    assertThat(failures)
        .extracting(HourFailure::host, HourFailure::hour)
        .containsExactly(tuple("busy", HOUR));
    assertThat(failures.get(0).cause()).contains("more readings");
  }
}
