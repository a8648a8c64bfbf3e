package dev.joulebook.jobs.live;

import dev.joulebook.energy.live.LiveBoard;
import dev.joulebook.energy.live.LiveRun;
import dev.joulebook.model.live.Signal;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;

/**
 * Keyed by run: adds up its requests, and keeps its contract. For each window in which the run is
 * shown, it emits the run and asks its hosts for their power. The state ends an hour after the run
 * was last heard of.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
final class RunLoad extends KeyedProcessFunction<String, Signal, LiveRun> {
  private static final long serialVersionUID = 1L;

  static final OutputTag<HostPower.Query> QUERIES =
      new OutputTag<>("queries", TypeInformation.of(HostPower.Query.class));

  private transient OpenWindows windows;
  private transient ValueState<LiveRun> state;

  @Override
  public void open(OpenContext context) {
    windows = new OpenWindows(getRuntimeContext());
    state = getRuntimeContext().getState(new ValueStateDescriptor<>("run", LiveRun.class));
  }

  @Override
  public void processElement(Signal signal, Context context, Collector<LiveRun> runs)
      throws Exception {
    windows.add(signal, context.timerService());
  }

  @Override
  public void onTimer(long last, OnTimerContext context, Collector<LiveRun> runs) throws Exception {
    LiveRun before = state.value();
    LiveRun run =
        (before == null ? LiveRun.unheardOf(context.getCurrentKey()) : before)
            .after(windows.close(last), last + 1);
    if (last + 1 > run.keptUntilMs()) {
      state.clear();
      return;
    }
    state.update(run);
    runs.collect(run);
    if (run.total() == null) {
      // An import may declare thousands of runs that never send a current request.
      context.timerService().registerEventTimeTimer(OpenWindows.lastOf(run.keptUntilMs()));
    } else {
      run.hosts().forEach(host -> context.output(QUERIES, new HostPower.Query(host, run.name())));
      context.timerService().registerEventTimeTimer(last + LiveBoard.WINDOW_MS);
    }
  }
}
