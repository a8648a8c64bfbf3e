package dev.joulebook.jobs.live;

import static java.util.Objects.requireNonNull;

import dev.joulebook.energy.live.LiveMeters;
import dev.joulebook.energy.live.ServicePower;
import dev.joulebook.model.live.LiveTerms;
import dev.joulebook.model.live.Signal;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.util.Collector;

/**
 * Keyed by host: divides its power among the services on it, window by window. The state ends when
 * serve stops repeating who is there.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
final class HostServices
    extends KeyedCoProcessFunction<String, Signal, HostPower.Gauges, ServiceJoin.Input> {
  private static final long serialVersionUID = 1L;

  private transient CurrentTerms terms;
  private transient WindowBuffer<LiveMeters.Gauge> gauges;

  @Override
  public void open(OpenContext context) {
    terms = new CurrentTerms(getRuntimeContext());
    gauges = new WindowBuffer<>(getRuntimeContext(), "gauges", LiveMeters.Gauge.class);
  }

  @Override
  public void processElement1(Signal signal, Context context, Collector<ServiceJoin.Input> parts)
      throws Exception {
    terms.renew(signal, context.timerService());
  }

  @Override
  public void processElement2(
      HostPower.Gauges host, Context context, Collector<ServiceJoin.Input> parts) throws Exception {
    if (terms.get() != null) {
      gauges.add(context.timestamp(), host.all(), context.timerService());
    }
  }

  @Override
  public void onTimer(long last, OnTimerContext context, Collector<ServiceJoin.Input> parts)
      throws Exception {
    List<LiveMeters.Gauge> read = gauges.close(last);
    terms.expire(last, context.timerService());
    LiveTerms current = terms.get();
    if (current != null) {
      for (ServicePower power : ServicePower.of(requireNonNull(current.machine()), read)) {
        parts.collect(new ServiceJoin.Input(power.service(), List.of(), power));
      }
    }
  }
}
