package dev.joulebook.jobs.live;

import dev.joulebook.energy.live.LiveBoard;
import dev.joulebook.model.live.LiveTerms;
import dev.joulebook.model.live.Signal;
import java.io.IOException;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.TimerService;
import org.jspecify.annotations.Nullable;

/** The terms of one key as serve last gave them. While there are any, each window has a timer. */
final class CurrentTerms {
  private final ValueState<Signal> latest;

  CurrentTerms(RuntimeContext runtime) {
    latest = runtime.getState(new ValueStateDescriptor<>("terms", Signal.class));
  }

  void renew(Signal signal, TimerService timers) throws IOException {
    latest.update(signal);
    timers.registerEventTimeTimer(
        OpenWindows.lastOf(Math.max(signal.atMs(), timers.currentWatermark() + 1)));
  }

  /** Call it at the end of every window. */
  void expire(long last, TimerService timers) throws IOException {
    Signal signal = latest.value();
    if (signal != null && last - signal.atMs() <= LiveTerms.KEEP_MS) {
      timers.registerEventTimeTimer(last + LiveBoard.WINDOW_MS);
    } else {
      latest.clear();
    }
  }

  @Nullable LiveTerms get() throws IOException {
    Signal signal = latest.value();
    return signal == null ? null : signal.terms();
  }
}
