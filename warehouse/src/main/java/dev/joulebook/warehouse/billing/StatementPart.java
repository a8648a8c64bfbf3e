package dev.joulebook.warehouse.billing;

import static java.util.stream.Collectors.joining;

import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Rows;
import dev.joulebook.warehouse.query.Sql;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * The lines of a statement that belong to one team, holder or host, or to several of those at once.
 */
public final class StatementPart {
  /** Some rows, and the SQL that gives them by itself. */
  public record Summary(Rows rows, String query) {}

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

  private Summary summary(String by, boolean needsHolders, String order) {
    // In an open period the lines by holder add up to the others, so one computation serves.
    boolean byHolder = needsHolders || !source.closed();
    String lines =
        "FROM (%s) WHERE host IS NOT NULL AND %s".formatted(source.lines(byHolder), condition(""));
    String table = byHolder ? "_part_now" : "_part_closed";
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
