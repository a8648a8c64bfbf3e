package dev.joulebook.dashboards.answers;

import static java.util.Comparator.comparingLong;

import dev.joulebook.model.Fields;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * The percentile of a latency that a table shows. Tools report different ones, so it is the one
 * that most rows have.
 *
 * @param latency such as {@code ttft}
 * @param suffix what follows the figure's name in a column's, such as {@code _mean}
 */
public record Tail(String latency, String percentile, String suffix) {
  private static final List<String> TAILS = List.of("p95", "p99", "p90");
  private static final String MEDIAN = "p50";

  /** Of rows that are runs. */
  public static Tail ofRuns(List<Fields> runs, String latency) {
    return of(runs, latency, "");
  }

  /** Of rows that are a curve's points. */
  public static Tail ofPoints(List<Fields> points, String latency) {
    return of(points, latency, "_mean");
  }

  private static Tail of(List<Fields> rows, String latency, String suffix) {
    List<Tail> tails = TAILS.stream().map(each -> new Tail(latency, each, suffix)).toList();
    Tail commonest = tails.stream().min(comparingLong(tail -> -tail.count(rows))).orElseThrow();
    Tail median = new Tail(latency, MEDIAN, suffix);
    return commonest.count(rows) == 0 && median.count(rows) > 0 ? median : commonest;
  }

  private long count(List<Fields> rows) {
    return rows.stream().filter(row -> value(row) != null).count();
  }

  /** Such as {@code ttft_p95_ms}. */
  public String figure() {
    return latency + "_" + percentile + "_ms";
  }

  /** Such as "TTFT p95". */
  public String label() {
    return latency.toUpperCase(Locale.ROOT) + " " + percentile;
  }

  public @Nullable Double value(Fields row) {
    return row.number(figure() + suffix);
  }

  /** A row that lacks this percentile shows the one that it has, and names it. */
  public String cell(Fields row, DoubleFunction<String> words, String unknown) {
    Tail own = value(row) == null ? of(List.of(row), latency, suffix) : this;
    Double value = own.value(row);
    return value == null
        ? unknown
        : words.apply(value) + (own.equals(this) ? "" : " (" + own.percentile + ")");
  }
}
