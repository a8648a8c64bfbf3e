package dev.joulebook.warehouse.storage;

import dev.joulebook.model.table.Table;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the catalog knows of a file without opening it.
 *
 * @param rows -1 for a file that has not been read yet, or could not be
 * @param firstKey the least run, host or service; null where the table has none, or it is not known
 * @param earliest of readings, gauges, holds, calls and hours, in Unix nanoseconds; for others the
 *     least there is
 */
public record FileStats(
    long bytes,
    long rows,
    @Nullable String firstKey,
    @Nullable String lastKey,
    long earliest,
    long latest) {
  static final FileStats UNKNOWN = unread(0);

  /** DuckDB's order of text, by code points, which Java's is not. */
  static final Comparator<String> KEY_ORDER =
      (one, other) -> {
        for (int i = 0; i < Math.min(one.length(), other.length()); i++) {
          if (one.charAt(i) != other.charAt(i)) {
            return Integer.compare(one.codePointAt(i), other.codePointAt(i));
          }
        }
        return Integer.compare(one.length(), other.length());
      };

  static FileStats unread(long bytes) {
    return new FileStats(bytes, -1, null, null, Long.MIN_VALUE, Long.MAX_VALUE);
  }

  /** The SQL of the key whose range is kept for a table's files. */
  public static String keyColumn(Table table) {
    return switch (table) {
      case REQUESTS, RUN_EVENTS, REJECTS, RESULTS, REQUEST_SHARES -> "run";
      case POWER, HOST_HOURS, GAUGES, HOLDS, LEDGER_LINES, HOLDER_LINES -> "host";
      case CALLS, SPANS, TRACED_CALLS, CALL_SUMS, SERVICE_HOURS -> "service";
      default -> "NULL::VARCHAR";
    };
  }

  public boolean isKnown() {
    return rows >= 0;
  }

  /** The run or host of every row, if they all have the same. */
  public Optional<String> onlyKey() {
    return Optional.ofNullable(firstKey).filter(key -> key.equals(lastKey));
  }

  /** The keys must be in {@link #KEY_ORDER}. */
  boolean mayHoldAny(NavigableSet<String> keys) {
    return (firstKey == null || lastKey == null)
        ? !keys.isEmpty()
        : !keys.subSet(firstKey, true, lastKey, true).isEmpty();
  }

  boolean overlaps(long since, long until) {
    return earliest <= until && latest >= since;
  }
}
