package dev.joulebook.jobs.live;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.energy.live.LiveBoard;
import dev.joulebook.energy.live.LiveMeters;
import dev.joulebook.model.live.LiveSnapshot;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.util.Collector;

/**
 * Gathers each window's runs and hosts into a snapshot. It has one key, because a device may go by
 * several host names and must count once; it sees a record for each run and host, not for each
 * event. The timers stop with an empty snapshot, once every run and meter is forgotten.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
final class Snapshots
    extends KeyedCoProcessFunction<Boolean, RunJoin.Joined, HostPower.Gauges, String> {
  private static final long serialVersionUID = 1L;

  private transient WindowBuffer<RunJoin.Joined> runs;
  private transient WindowBuffer<LiveMeters.Gauge> meters;
  private transient ValueState<Long> runsKeptUntilMs;

  @Override
  public void open(OpenContext context) {
    RuntimeContext runtime = getRuntimeContext();
    runs = new WindowBuffer<>(runtime, "runs", RunJoin.Joined.class);
    meters = new WindowBuffer<>(runtime, "meters", LiveMeters.Gauge.class);
    runsKeptUntilMs = runtime.getState(new ValueStateDescriptor<>("until", Long.class));
  }

  @Override
  public void processElement1(RunJoin.Joined run, Context context, Collector<String> snapshots)
      throws Exception {
    runs.add(context.timestamp(), List.of(run), context.timerService());
  }

  @Override
  public void processElement2(HostPower.Gauges host, Context context, Collector<String> snapshots)
      throws Exception {
    meters.add(context.timestamp(), host.all(), context.timerService());
  }

  @Override
  public void onTimer(long last, OnTimerContext context, Collector<String> snapshots)
      throws Exception {
    long untilMs = requireNonNullElse(runsKeptUntilMs.value(), 0L);
    List<LiveSnapshot.Run> shown = new ArrayList<>();
    for (RunJoin.Joined run : runs.close(last)) {
      untilMs = Math.max(untilMs, run.keptUntilMs());
      if (run.figures() != null) {
        shown.add(run.figures());
      }
    }
    List<LiveMeters.Gauge> gauges = meters.close(last);
    snapshots.collect(LiveBoard.snapshot(last + 1, shown, gauges).json());
    if (gauges.isEmpty() && last + 1 > untilMs) {
      runsKeptUntilMs.clear();
    } else {
      runsKeptUntilMs.update(untilMs);
      context.timerService().registerEventTimeTimer(last + LiveBoard.WINDOW_MS);
    }
  }
}
