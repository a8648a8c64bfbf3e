package dev.joulebook.energy.ledger;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.Times;
import dev.joulebook.model.event.Gauge;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** The utilization of a host's GPUs, minute by minute. */
final class Utilization {
  /** A GPU that is used less than this is idle. */
  private static final double IDLE_BELOW = 0.05;

  private static final long MINUTE = 60 * Times.SECOND;

  private static final Comparator<Gauge> BEST_FIRST =
      Comparator.comparingLong(Gauge::sampledAt)
          .thenComparing(gauge -> -gauge.version())
          .thenComparingDouble(Gauge::value);

  private final SortedMap<String, List<Gauge>> bySource = new TreeMap<>();
  private boolean sorted = true;

  void add(Gauge gauge) {
    if (gauge.name().equals(Gauge.GPU_UTILIZATION)) {
      bySource.computeIfAbsent(gauge.source(), unused -> new ArrayList<>()).add(gauge);
      sorted = false;
    }
  }

  /**
   * For each GPU that has any reading: 1 in the minutes in which it was idle, else 0, or NaN if
   * that is unknown.
   */
  Map<String, double[]> idleMinutes(long hour) {
    if (!sorted) {
      bySource.values().forEach(gauges -> gauges.sort(BEST_FIRST));
      sorted = true;
    }
    Map<String, double[]> idle = new TreeMap<>();
    bySource.forEach(
        (source, gauges) -> {
          double[] minutes = idleMinutes(gauges, hour);
          if (Arrays.stream(minutes).anyMatch(value -> !Double.isNaN(value))) {
            idle.put(source, minutes);
          }
        });
    return idle;
  }

  /** The place of the first reading that may count for the hour. */
  private static int first(List<Gauge> inOrder, long hour) {
    Gauge edge = new Gauge("", "", "", hour - Gauge.REACH_NANOS, 0, Integer.MAX_VALUE);
    return -Collections.binarySearch(inOrder, edge, BEST_FIRST) - 1;
  }

  private static double[] idleMinutes(List<Gauge> inOrder, long hour) {
    double[] idle = new double[HourEnergy.MINUTES];
    Gauge last = null;
    int next = first(inOrder, hour);
    for (int minute = 0; minute < idle.length; minute++) {
      long start = hour + minute * MINUTE;
      double sum = 0;
      int count = 0;
      for (; next < inOrder.size() && inOrder.get(next).sampledAt() < start + MINUTE; next++) {
        Gauge gauge = inOrder.get(next);
        if (last == null || gauge.sampledAt() != last.sampledAt()) {
          last = gauge;
          sum += gauge.sampledAt() >= start ? gauge.value() : 0;
          count += gauge.sampledAt() >= start ? 1 : 0;
        }
      }
      if (count == 0 && (last == null || start - last.sampledAt() >= Gauge.REACH_NANOS)) {
        idle[minute] = Double.NaN;
      } else {
        idle[minute] =
            (count > 0 ? sum / count : requireNonNull(last).value()) < IDLE_BELOW ? 1 : 0;
      }
    }
    return idle;
  }

  /** The same by slot. A GPU that only a gauge names is one of those that are only counted. */
  static Map<Integer, double[]> bySlot(Map<String, double[]> idle, GpuSlots slots) {
    Map<Integer, double[]> bySlot = new TreeMap<>();
    int anonymous = slots.firstAnonymous();
    for (Map.Entry<String, double[]> gpu : idle.entrySet()) {
      Integer slot = slots.of(gpu.getKey());
      if (slot != null || anonymous < slots.size()) {
        bySlot.putIfAbsent(slot != null ? slot : anonymous++, gpu.getValue());
      }
    }
    return bySlot;
  }
}
