package dev.joulebook.model.table;

import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.result.HostHour;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/**
 * Tells the settle job to compute some host-hours from the named files. They come together because
 * one file holds many hosts, and would otherwise be read once for each.
 *
 * @param readings about how many it holds in memory
 */
public record HoursOrder(long sequence, List<Host> hosts, List<String> powerFiles, long readings)
    implements Serializable {
  public HoursOrder(long sequence, List<Host> hosts, List<String> powerFiles) {
    this(sequence, hosts, powerFiles, 0);
  }

  /** The same work as two orders; none if it is one hour of one host. */
  public List<HoursOrder> halves() {
    Host first = hosts.get(0);
    Stream<List<Host>> halves =
        hosts.size() > 1
            ? halves(hosts)
            : halves(first.hours())
                .map(hours -> List.of(new Host(first.name(), hours, first.runs(), first.gaps())));
    return halves.map(half -> new HoursOrder(sequence, half, powerFiles, readings)).toList();
  }

  private static <T> Stream<List<T>> halves(List<T> items) {
    int middle = items.size() / 2;
    return middle == 0
        ? Stream.empty()
        : Stream.of(items.subList(0, middle), items.subList(middle, items.size()));
  }

  /** {@code runs} are the windows of the runs that name the host. */
  public record Host(String name, List<Hour> hours, List<Span> runs, List<Gap> gaps)
      implements Serializable {
    public Host(String name, List<Hour> hours, List<Span> runs) {
      this(name, hours, runs, List.of());
    }
  }

  /**
   * Two readings of a meter that follow each other, farther apart than an hour's own readings
   * reach.
   *
   * @param counter whether the values are joules; else they are watts of a regular series
   */
  public record Gap(
      String meter,
      Boundary boundary,
      boolean counter,
      long start,
      long end,
      double startValue,
      double endValue)
      implements Serializable {
    public static final long LONGEST_OF_COUNTER_NANOS = 25 * HostHour.NANOS;

    /** An hour, and room for a late reading. */
    public static final long LONGEST_OF_WATTS_NANOS = HostHour.NANOS * 21 / 20;
  }

  /**
   * {@code lastRevision} is 0 for an hour without a result; the same digest again writes nothing.
   */
  public record Hour(long start, int lastRevision, long lastDigest) implements Serializable {}

  /** In Unix nanoseconds. */
  public record Span(long start, long end) implements Serializable {}
}
