package dev.joulebook.jobs.live;

import dev.joulebook.energy.live.LiveBoard;
import dev.joulebook.energy.live.LiveMeter;
import dev.joulebook.energy.live.LiveMeters;
import dev.joulebook.model.live.Signal;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;

/**
 * Keyed by host: follows its meters. For each window it emits their gauges, and answers the runs
 * that asked for them. The state ends when the last meter is forgotten.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
public final class HostPower
    extends KeyedCoProcessFunction<String, Signal, HostPower.Query, HostPower.Gauges> {
  private static final long serialVersionUID = 1L;

  static final OutputTag<Answer> ANSWERS =
      new OutputTag<>("answers", TypeInformation.of(Answer.class));

  /** A run asks for one of its hosts' power in one window. */
  public record Query(String host, String run) {}

  /** One host's devices in one window. */
  public record Gauges(String host, List<LiveMeters.Gauge> all) {}

  /** The same, for a run that asked. */
  public record Answer(String run, Gauges gauges) {}

  private transient OpenWindows windows;
  private transient WindowBuffer<String> asking;
  private transient MapState<String, LiveMeter> meters;

  @Override
  public void open(OpenContext context) {
    RuntimeContext runtime = getRuntimeContext();
    windows = new OpenWindows(runtime);
    asking = new WindowBuffer<>(runtime, "asking", String.class);
    meters = runtime.getMapState(new MapStateDescriptor<>("meters", String.class, LiveMeter.class));
  }

  @Override
  public void processElement1(Signal signal, Context context, Collector<Gauges> hosts)
      throws Exception {
    windows.add(signal, context.timerService());
  }

  @Override
  public void processElement2(Query query, Context context, Collector<Gauges> hosts)
      throws Exception {
    asking.add(context.timestamp(), List.of(query.run()), context.timerService());
  }

  @Override
  public void onTimer(long last, OnTimerContext context, Collector<Gauges> hosts) throws Exception {
    for (Signal signal : windows.close(last)) {
      LiveMeter meter = meters.get(signal.key());
      meters.put(signal.key(), (meter == null ? LiveMeter.of(signal) : meter).after(signal));
    }
    SortedMap<String, LiveMeter> known = new TreeMap<>();
    for (Iterator<Map.Entry<String, LiveMeter>> each = meters.iterator(); each.hasNext(); ) {
      Map.Entry<String, LiveMeter> meter = each.next();
      if (meter.getValue().isForgotten(last + 1)) {
        each.remove();
      } else {
        known.put(meter.getKey(), meter.getValue());
      }
    }
    List<String> runs = asking.close(last);
    if (known.isEmpty()) {
      meters.clear();
      return;
    }
    Gauges gauges =
        new Gauges(context.getCurrentKey(), LiveMeters.gauges(known.values(), last + 1));
    hosts.collect(gauges);
    runs.forEach(run -> context.output(ANSWERS, new Answer(run, gauges)));
    context.timerService().registerEventTimeTimer(last + LiveBoard.WINDOW_MS);
  }
}
