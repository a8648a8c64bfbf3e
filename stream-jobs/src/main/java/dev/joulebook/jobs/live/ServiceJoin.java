package dev.joulebook.jobs.live;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.energy.live.CallWindow;
import dev.joulebook.energy.live.LiveBoard;
import dev.joulebook.energy.live.LiveService;
import dev.joulebook.energy.live.ServicePower;
import dev.joulebook.model.live.LiveCall;
import dev.joulebook.model.live.LiveTerms;
import dev.joulebook.model.live.Signal;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Keyed by service: judges its calls, and joins them with the power of the window in which they
 * ended. The state ends once it is no longer shown, and serve has stopped repeating its terms.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
public final class ServiceJoin
    extends KeyedCoProcessFunction<String, Signal, ServiceJoin.Input, Snapshots.Entry> {
  private static final long serialVersionUID = 1L;

  /** Some of a window's calls, or else its power on one host. */
  public record Input(String service, List<LiveCall> calls, @Nullable ServicePower power) {}

  private transient CurrentTerms terms;
  private transient WindowBuffer<LiveService.Tokens> tokens;
  private transient WindowBuffer<ServicePower> power;
  private transient ValueState<LiveService> state;

  @Override
  public void open(OpenContext context) {
    RuntimeContext runtime = getRuntimeContext();
    terms = new CurrentTerms(runtime);
    tokens = new WindowBuffer<>(runtime, "tokens", LiveService.Tokens.class);
    power = new WindowBuffer<>(runtime, "power", ServicePower.class);
    state = runtime.getState(new ValueStateDescriptor<>("service", LiveService.class));
  }

  @Override
  public void processElement1(Signal signal, Context context, Collector<Snapshots.Entry> shown)
      throws Exception {
    terms.renew(signal, context.timerService());
  }

  @Override
  public void processElement2(Input input, Context context, Collector<Snapshots.Entry> shown)
      throws Exception {
    if (input.power() != null) {
      // The calls of its window are still waiting for their relatives.
      power.add(
          context.timestamp() + CallWindow.WAIT_MS, List.of(input.power()), context.timerService());
    } else {
      LiveTerms current = terms.get();
      tokens.add(
          context.timestamp(),
          List.of(LiveService.Tokens.of(input.calls(), current == null ? null : current.service())),
          context.timerService());
    }
  }

  @Override
  public void onTimer(long last, OnTimerContext context, Collector<Snapshots.Entry> shown)
      throws Exception {
    terms.expire(last, context.timerService());
    LiveService service =
        requireNonNullElse(state.value(), LiveService.UNHEARD_OF)
            .after(tokens.close(last), power.close(last), last + 1);
    if (service.isShown()) {
      state.update(service);
      shown.collect(
          new Snapshots.Entry(
              null, service.figures(context.getCurrentKey(), terms.get() != null), last + 1));
      context.timerService().registerEventTimeTimer(last + LiveBoard.WINDOW_MS);
    } else {
      state.clear();
    }
  }
}
