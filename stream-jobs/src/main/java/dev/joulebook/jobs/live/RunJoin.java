package dev.joulebook.jobs.live;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.energy.live.LiveMeters;
import dev.joulebook.energy.live.LiveRates;
import dev.joulebook.energy.live.LiveRun;
import dev.joulebook.model.live.Signal;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.util.Collector;

/**
 * Keyed by run: joins its load with its hosts' power, window by window. The state ends with the
 * first window in which the run is no longer shown.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
public final class RunJoin
    extends KeyedCoProcessFunction<String, LiveRun, HostPower.Answer, Snapshots.Entry> {
  private static final long serialVersionUID = 1L;

  private transient WindowBuffer<LiveRun> loads;
  private transient WindowBuffer<LiveMeters.Gauge> power;
  private transient ValueState<LiveRates> rates;

  @Override
  public void open(OpenContext context) {
    RuntimeContext runtime = getRuntimeContext();
    loads = new WindowBuffer<>(runtime, "loads", LiveRun.class);
    power = new WindowBuffer<>(runtime, "power", LiveMeters.Gauge.class);
    rates = runtime.getState(new ValueStateDescriptor<>("rates", LiveRates.class));
  }

  @Override
  public void processElement1(LiveRun run, Context context, Collector<Snapshots.Entry> joined)
      throws Exception {
    loads.add(context.timestamp(), List.of(run), context.timerService());
  }

  @Override
  public void processElement2(
      HostPower.Answer answer, Context context, Collector<Snapshots.Entry> joined)
      throws Exception {
    power.add(context.timestamp(), answer.gauges().all(), context.timerService());
  }

  @Override
  public void onTimer(long last, OnTimerContext context, Collector<Snapshots.Entry> joined)
      throws Exception {
    // Hosts answer only in a window for which the run was sent too.
    LiveRun run = loads.close(last).get(0);
    Signal.Load total = run.total();
    if (total == null) {
      rates.clear();
      joined.collect(new Snapshots.Entry(null, null, run.keptUntilMs()));
    } else {
      LiveRates next =
          requireNonNullElse(rates.value(), LiveRates.NONE).after(run, power.close(last));
      rates.update(next);
      joined.collect(new Snapshots.Entry(next.figures(total), null, run.keptUntilMs()));
    }
  }
}
