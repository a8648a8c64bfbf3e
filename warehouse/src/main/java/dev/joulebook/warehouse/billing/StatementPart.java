package dev.joulebook.warehouse.billing;

import static java.util.stream.Collectors.joining;

import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Rows;
import dev.joulebook.warehouse.query.Sql;
import java.time.YearMonth;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The lines of a statement that belong to one team, holder or host, or to several of those at once.
 */
public final class StatementPart {
  /** Some rows, and the SQL that gives them by itself. */
  public record Summary(Rows rows, String query) {}

  /** The table of its lines without their holders. */
  public static final String LINES = "_part_lines";

  private static final String HOLDER_LINES = "_part_holder_lines";

  private final Database database;
  private final LineSource source;
  private final Map<Grouping, String> within;
  private final Set<String> filled = new HashSet<>();

  public StatementPart(Database database, LineSource source, Map<Grouping, String> within) {
    this.database = database;
    this.source = source;
    this.within = new TreeMap<>(within);
  }

  /** Whether the figures by this key are those of now, though the month is closed. */
  public boolean isReopened(Grouping by) {
    return source.closed() && needsHolders(by);
  }

  /**
   * Has {@code copy} fill {@link #LINES} from {@code _present_days}, if that has the same lines.
   *
   * @param boundary that of the view
   * @param copy takes the condition that they meet
   */
  public void takePresentDays(@Nullable String boundary, Consumer<String> copy) {
    YearMonth month = source.period().month();
    if (month != null
        && !source.closed()
        && !within.containsKey(Grouping.HOLDER)
        && source.boundary().equals(boundary)
        && source.period().zone().equals(Statement.usualZone(database))) {
      copy.accept(
          "day BETWEEN '%s' AND '%s' AND host IS NOT NULL AND %s"
              .formatted(month.atDay(1), month.atEndOfMonth(), condition("")));
      filled.add(LINES);
    }
  }

  /** Whether any pod or job is known in the database. */
  public boolean mayHaveHolders() {
    return !database.query("SELECT 1 FROM _holder_lines LIMIT 1").rows().isEmpty();
  }

  /** Every host that may have a line of it; empty if the ledger cannot say. */
  public Optional<List<String>> hosts() {
    String host = within.get(Grouping.HOST);
    if (host != null) {
      return Optional.of(List.of(host));
    } else if (database.catalog().lacksLedger()) {
      return Optional.empty();
    }
    return Optional.of(
        database
            .query(
                "SELECT DISTINCT host FROM %s WHERE %s"
                    .formatted(
                        within.containsKey(Grouping.HOLDER) ? "_holder_lines" : "_ledger_lines",
                        condition("payer.")))
            .rows()
            .stream()
            .map(row -> String.valueOf(row.get(0)))
            .toList());
  }

  /** A row for each currency. */
  public Summary totals() {
    return summary("total", needsHolders(Grouping.TEAM), "");
  }

  public Summary days() {
    return summary("day", needsHolders(Grouping.DAY), "");
  }

  public Summary dearest(Grouping by, int most) {
    return summary(
        Words.label(by),
        needsHolders(by),
        " ORDER BY total_cost DESC NULLS LAST, accelerator_hours DESC NULLS LAST, name LIMIT "
            + most);
  }

  private boolean needsHolders(Grouping by) {
    return by == Grouping.HOLDER || within.containsKey(Grouping.HOLDER);
  }

  private Summary summary(String by, boolean byHolder, String order) {
    String lines =
        "FROM (%s) WHERE host IS NOT NULL AND %s".formatted(source.lines(byHolder), condition(""));
    String table = byHolder ? HOLDER_LINES : LINES;
    if (filled.add(table)) {
      database.query("CREATE OR REPLACE TEMP TABLE %s AS %s".formatted(table, lines));
    }
    return new Summary(
        database.query("FROM _fleet_summary('%s', '%s')%s".formatted(table, by, order)),
        LineSource.summary(lines, by) + order);
  }

  private String condition(String prefix) {
    return within.entrySet().stream()
        .map(each -> prefix + Words.label(each.getKey()) + " = " + Sql.literal(each.getValue()))
        .collect(joining(" AND "));
  }
}
