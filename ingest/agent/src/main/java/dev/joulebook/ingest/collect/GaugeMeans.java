package dev.joulebook.ingest.collect;

import dev.joulebook.ingest.gauges.GpuGauge;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Gauge;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Publishes the means of a host's GPU gauges every few seconds, as an agent runs for months. */
final class GaugeMeans {
  private static final long PERIOD_NANOS = 10 * Times.SECOND;

  private final String host;
  private final Consumer<? super Gauge> gauges;
  private final Map<List<String>, DoubleSummaryStatistics> open = new LinkedHashMap<>();
  private long first;
  private long last;

  GaugeMeans(String host, Consumer<? super Gauge> gauges) {
    this.host = host;
    this.gauges = gauges;
  }

  void add(long at, List<GpuGauge> values) {
    if (at / PERIOD_NANOS != first / PERIOD_NANOS) {
      publish();
    }
    for (GpuGauge value : values) {
      first = open.isEmpty() ? at : first;
      last = at;
      open.computeIfAbsent(
              List.of(value.gpu(), value.name()), unused -> new DoubleSummaryStatistics())
          .accept(value.value());
    }
  }

  /** Each mean is stored at the middle of its readings. */
  void publish() {
    long middle = first + (last - first) / 2;
    open.forEach(
        (series, values) ->
            gauges.accept(
                new Gauge(host, series.get(0), series.get(1), middle, values.getAverage(), 0)));
    open.clear();
  }
}
