package dev.joulebook.jobs.live;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import dev.joulebook.energy.live.CallWindow;
import dev.joulebook.energy.live.LiveBoard;
import dev.joulebook.model.Times;
import dev.joulebook.model.live.LiveCall;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

/**
 * Keyed by a shard of the traces: holds spans until their relatives have had time to come, and then
 * emits each window's calls by service. The state ends some ten minutes after the last span.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
final class TraceLoad extends KeyedProcessFunction<Integer, LiveCall, ServiceJoin.Input> {
  private static final long serialVersionUID = 1L;

  private transient WindowBuffer<LiveCall> spans;
  private transient ValueState<List<CallWindow.Closed>> closed;

  @Override
  public void open(OpenContext context) {
    RuntimeContext runtime = getRuntimeContext();
    spans = new WindowBuffer<>(runtime, "spans", LiveCall.class);
    closed =
        runtime.getState(
            new ValueStateDescriptor<>(
                "closed", Types.LIST(TypeInformation.of(CallWindow.Closed.class))));
  }

  /**
   * A span whose window has closed counts in the present one. Dropping it would make every rate too
   * low behind a slow exporter.
   */
  @Override
  public void processElement(LiveCall span, Context context, Collector<ServiceJoin.Input> calls)
      throws Exception {
    long now = context.timerService().currentWatermark();
    long due = OpenWindows.lastOf(span.endedAt() / Times.MILLISECOND) + CallWindow.WAIT_MS;
    spans.add(
        due > now ? due : OpenWindows.lastOf(now + 1) + CallWindow.WAIT_MS,
        List.of(span),
        context.timerService());
  }

  @Override
  public void onTimer(long last, OnTimerContext context, Collector<ServiceJoin.Input> calls)
      throws Exception {
    List<CallWindow.Closed> earlier = requireNonNullElse(closed.value(), List.of());
    List<List<LiveCall>> open = spans.all();
    List<LiveCall> due = spans.close(last);
    CallWindow window = new CallWindow(due, due.isEmpty() ? List.of() : open, earlier);
    window.calls().stream()
        .collect(groupingBy(LiveCall::service))
        .forEach((service, own) -> calls.collect(new ServiceJoin.Input(service, own, null)));
    List<CallWindow.Closed> kept =
        Stream.concat(earlier.stream(), Stream.of(window.closed(last - CallWindow.WAIT_MS)))
            .flatMap(each -> each.at(last).stream())
            .toList();
    if (kept.isEmpty()) {
      closed.clear();
    } else {
      closed.update(kept);
      context.timerService().registerEventTimeTimer(last + LiveBoard.WINDOW_MS);
    }
  }
}
