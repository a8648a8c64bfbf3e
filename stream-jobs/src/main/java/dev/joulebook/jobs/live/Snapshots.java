package dev.joulebook.jobs.live;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.energy.live.LiveBoard;
import dev.joulebook.energy.live.LiveMeters;
import dev.joulebook.model.live.LiveSnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Gathers each window's runs, services and hosts into a snapshot. It has one key, because a device
 * may go by several host names and must count once; it sees a record for each run and host, not for
 * each event. The timers stop with an empty snapshot, once every run and meter is forgotten.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
public final class Snapshots
    extends KeyedCoProcessFunction<Boolean, Snapshots.Entry, HostPower.Gauges, String> {
  private static final long serialVersionUID = 1L;

  /** A run or a service. A run that is known but not shown only keeps the snapshots coming. */
  public record Entry(
      LiveSnapshot.@Nullable Run run, LiveSnapshot.@Nullable Service service, long keptUntilMs) {}

  private transient WindowBuffer<Entry> entries;
  private transient WindowBuffer<LiveMeters.Gauge> meters;
  private transient ValueState<Long> keptUntilMs;

  @Override
  public void open(OpenContext context) {
    RuntimeContext runtime = getRuntimeContext();
    entries = new WindowBuffer<>(runtime, "entries", Entry.class);
    meters = new WindowBuffer<>(runtime, "meters", LiveMeters.Gauge.class);
    keptUntilMs = runtime.getState(new ValueStateDescriptor<>("until", Long.class));
  }

  @Override
  public void processElement1(Entry entry, Context context, Collector<String> snapshots)
      throws Exception {
    entries.add(context.timestamp(), List.of(entry), context.timerService());
  }

  @Override
  public void processElement2(HostPower.Gauges host, Context context, Collector<String> snapshots)
      throws Exception {
    meters.add(context.timestamp(), host.all(), context.timerService());
  }

  @Override
  public void onTimer(long last, OnTimerContext context, Collector<String> snapshots)
      throws Exception {
    long untilMs = requireNonNullElse(keptUntilMs.value(), 0L);
    List<LiveSnapshot.Run> runs = new ArrayList<>();
    List<LiveSnapshot.Service> services = new ArrayList<>();
    for (Entry entry : entries.close(last)) {
      untilMs = Math.max(untilMs, entry.keptUntilMs());
      Optional.ofNullable(entry.run()).ifPresent(runs::add);
      Optional.ofNullable(entry.service()).ifPresent(services::add);
    }
    List<LiveMeters.Gauge> gauges = meters.close(last);
    snapshots.collect(LiveBoard.snapshot(last + 1, runs, services, gauges).json());
    if (gauges.isEmpty() && last + 1 > untilMs) {
      keptUntilMs.clear();
    } else {
      keptUntilMs.update(untilMs);
      context.timerService().registerEventTimeTimer(last + LiveBoard.WINDOW_MS);
    }
  }
}
