package dev.joulebook.ingest.holders;

import dev.joulebook.model.Times;
import dev.joulebook.model.event.Gauge;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Turns the utilization of one host's GPUs into a gauge for each GPU and minute. */
public final class UtilizationMinutes {
  public static final long MINUTE_NANOS = 60 * Times.SECOND;

  private static final class Minute {
    final long start;
    long lastAt = Long.MIN_VALUE;
    double sum;
    int count;

    Minute(long start) {
      this.start = start;
    }
  }

  private final String host;
  private final Consumer<? super Gauge> gauges;
  private final Map<String, Minute> open = new LinkedHashMap<>();

  public UtilizationMinutes(String host, Consumer<? super Gauge> gauges) {
    this.host = host;
    this.gauges = gauges;
  }

  public void add(String gpu, long at, double utilization) {
    long start = at - Math.floorMod(at, MINUTE_NANOS);
    Minute minute = open.get(gpu);
    if (minute == null || minute.start != start) {
      publish(gpu);
      minute = new Minute(start);
      open.put(gpu, minute);
    }
    // Two pages of history may both have the sample on their edge.
    if (at > minute.lastAt) {
      minute.lastAt = at;
      minute.sum += utilization;
      minute.count++;
    }
  }

  /** Publishes the minutes that had ended by then; the others wait for more readings. */
  public void publishEndedBy(long instant) {
    for (Map.Entry<String, Minute> each : List.copyOf(open.entrySet())) {
      if (each.getValue().start <= instant - MINUTE_NANOS) {
        publish(each.getKey());
      }
    }
  }

  public boolean isEmpty() {
    return open.isEmpty();
  }

  private void publish(String gpu) {
    Minute minute = open.remove(gpu);
    if (minute != null) {
      double mean = Math.rint(minute.sum / minute.count * 1e4) / 1e4;
      gauges.accept(new Gauge(host, gpu, Gauge.GPU_UTILIZATION, minute.start, mean, 0));
    }
  }
}
