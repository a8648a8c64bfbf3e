package dev.joulebook.model.table;

import java.io.Serializable;
import java.util.List;

/**
 * Tells the settle job to compute some host-hours from the named files. They come together because
 * one file holds many hosts, and would otherwise be read once for each.
 */
public record HoursOrder(long sequence, List<Host> hosts, List<String> powerFiles)
    implements Serializable {
  /** {@code runs} are the windows of the runs that name the host. */
  public record Host(String name, List<Hour> hours, List<Span> runs) implements Serializable {}

  /**
   * {@code lastRevision} is 0 for an hour without a result; the same digest again writes nothing.
   */
  public record Hour(long start, int lastRevision, long lastDigest) implements Serializable {}

  /** In Unix nanoseconds. */
  public record Span(long start, long end) implements Serializable {}
}
