package dev.joulebook.energy.fleet;

import dev.joulebook.energy.common.Window;
import dev.joulebook.energy.meter.Integral.Covered;
import dev.joulebook.energy.meter.Meter;
import dev.joulebook.energy.meter.PowerRange;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.GpuUuid;
import dev.joulebook.model.event.Readings;
import dev.joulebook.model.table.HoursOrder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A meter's energy in an hour: what its own readings cover, and elsewhere what is known from
 * readings that are far apart.
 *
 * @param own null if it has no reading near the hour
 * @param bridges in order, and apart from each other
 */
record HourMeter(String name, Boundary boundary, @Nullable Meter own, List<Bridge> bridges) {
  /** Power as a straight line between two instants. */
  record Bridge(long start, long end, double startWatts, double endWatts) {
    double wattsAt(long instant) {
      return startWatts + (endWatts - startWatts) * ((instant - start) / (double) (end - start));
    }

    Bridge from(long instant) {
      return new Bridge(instant, end, wattsAt(instant), endWatts);
    }
  }

  /** {@code gaps} are those that overlap the hour. */
  static List<HourMeter> all(List<Meter> meters, List<HoursOrder.Gap> gaps, Window hour) {
    List<HoursOrder.Gap> left = new ArrayList<>(gaps);
    List<HourMeter> all = new ArrayList<>();
    for (Meter meter : meters) {
      all.add(taking(meter.id().name(), meter.id().boundary(), meter, left, hour));
    }
    while (!left.isEmpty()) {
      all.add(taking(left.get(0).meter(), left.get(0).boundary(), null, left, hour));
    }
    return all;
  }

  private static HourMeter taking(
      String name, Boundary boundary, @Nullable Meter own, List<HoursOrder.Gap> left, Window hour) {
    List<HoursOrder.Gap> gaps =
        left.stream()
            .filter(
                gap ->
                    gap.boundary() == boundary
                        && (GpuUuid.matches(name)
                            ? gap.meter().equalsIgnoreCase(name)
                            : gap.meter().equals(name)))
            .sorted(
                Comparator.comparingLong(HoursOrder.Gap::start)
                    .thenComparing(gap -> !gap.counter()))
            .toList();
    left.removeAll(gaps);
    List<Bridge> bridges = new ArrayList<>();
    long reached = Long.MIN_VALUE;
    for (HoursOrder.Gap gap : gaps) {
      Bridge bridge = isJudged(gap, own, hour) ? null : bridge(gap);
      // Two sources may have read one meter.
      if (bridge != null && bridge.end > reached) {
        bridges.add(bridge.from(Math.max(reached, bridge.start)));
        reached = bridge.end;
      }
    }
    return new HourMeter(name, boundary, own, bridges);
  }

  /** Whether the hour's own readings, which say more than two can, have decided about it. */
  private static boolean isJudged(HoursOrder.Gap gap, @Nullable Meter own, Window hour) {
    return own != null
        && (own.isWrong(gap.counter())
            || (own.isCounted() && hour.contains(gap.start()) && hour.contains(gap.end())));
  }

  /** Null where the counter was reset or stood still, or the power is not plausible. */
  private static @Nullable Bridge bridge(HoursOrder.Gap gap) {
    double mean = (gap.endValue() - gap.startValue()) / Times.seconds(gap.end() - gap.start());
    Bridge bridge =
        gap.counter()
            ? new Bridge(gap.start(), gap.end(), mean, mean)
            : new Bridge(gap.start(), gap.end(), gap.startValue(), gap.endValue());
    boolean believed =
        Readings.isValid(gap.startValue())
            && Readings.isValid(gap.endValue())
            && (!gap.counter() || mean > 0)
            && Math.max(bridge.startWatts, bridge.endWatts)
                <= PowerRange.of(gap.boundary()).mostWatts();
    return believed ? bridge : null;
  }

  /** They may overlap. */
  Stream<Window> coveredSpans(Window hour) {
    return Stream.concat(
        own == null ? Stream.empty() : own.figure().coveredSpans().stream(),
        bridges.stream().map(bridge -> hour.cut(bridge.start, bridge.end)));
  }

  Covered between(long from, long to) {
    Covered read = read(from, to);
    Covered bridged = bridged(from, to);
    return new Covered(read.joules() + bridged.joules(), read.nanos() + bridged.nanos());
  }

  Covered bridged(long from, long to) {
    double joules = 0;
    long nanos = 0;
    for (Bridge bridge : bridges) {
      long start = Math.max(from, bridge.start);
      long end = Math.min(to, bridge.end);
      if (start < end) {
        long uncovered = end - start - read(start, end).nanos();
        joules += (bridge.wattsAt(start) + bridge.wattsAt(end)) / 2 * Times.seconds(uncovered);
        nanos += uncovered;
      }
    }
    return new Covered(joules, nanos);
  }

  private Covered read(long from, long to) {
    return own == null ? new Covered(0, 0) : own.figure().between(from, to);
  }
}
