package dev.joulebook.jobs.live;

import dev.joulebook.energy.live.LiveBoard;
import dev.joulebook.jobs.JobMetric;
import dev.joulebook.model.live.Signal;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.metrics.Counter;
import org.apache.flink.streaming.api.TimerService;

/**
 * The signals of one key that wait for their window's end, added up as they come. A window is known
 * by its last millisecond, which is when its timer fires.
 */
final class OpenWindows {
  private final MapState<Long, Map<String, Signal>> windows;
  private final Counter late;

  OpenWindows(RuntimeContext runtime) {
    windows =
        runtime.getMapState(
            new MapStateDescriptor<>(
                "signals", Types.LONG, Types.MAP(Types.STRING, TypeInformation.of(Signal.class))));
    late = JobMetric.LATE_EVENTS.in(runtime.getMetricGroup());
  }

  static long lastOf(long atMs) {
    return (atMs / LiveBoard.WINDOW_MS + 1) * LiveBoard.WINDOW_MS - 1;
  }

  /** A measurement whose window has closed is dropped; a contract goes into the next window. */
  void add(Signal signal, TimerService timers) throws Exception {
    long last = lastOf(signal.atMs());
    if (last <= timers.currentWatermark()) {
      if (signal.hardware() == null) {
        late.inc();
        return;
      }
      last = lastOf(timers.currentWatermark() + 1);
    }
    Map<String, Signal> signals = windows.get(last);
    if (signals == null) {
      signals = new HashMap<>();
      timers.registerEventTimeTimer(last);
    }
    signals.merge(signal.key(), signal, Signal::plus);
    windows.put(last, signals);
  }

  Collection<Signal> close(long last) throws Exception {
    Map<String, Signal> signals = windows.get(last);
    windows.remove(last);
    return signals == null ? List.of() : signals.values();
  }
}
