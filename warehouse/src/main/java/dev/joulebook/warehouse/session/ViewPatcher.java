package dev.joulebook.warehouse.session;

import static java.util.Objects.requireNonNull;

import dev.joulebook.warehouse.query.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Incremental maintenance of the dearest kept views. Each falls into groups of rows that rest only
 * on the same group's results, so a new result has just its own groups computed again.
 */
final class ViewPatcher {
  /** DuckDB does not free the rows that a patch deletes, so the whole is computed now and then. */
  private static final int GROUPS_FOR_EACH_PATCHED = 4;

  private static final String STAMP = "hash(run, revision, sequence, input_digest)";

  /**
   * @param key a column of both the view and its input
   * @param input the view whose rows it groups
   * @param results has the key and the columns of the stamp, for each result of each group
   */
  private record Grouping(String key, String input, String results) {}

  private static final Map<String, Grouping> GROUPINGS =
      Map.of(
          "_summaries", new Grouping("run", "_described", "_newest"),
          "_run_figures", new Grouping("run", "_summaries", "_summaries"),
          "curves", new Grouping("curve", "_run_figures", "_summaries"),
          "_line_changes",
              new Grouping("line", "_dated_runs", "_summaries JOIN _dated_runs USING (run)"));

  /**
   * What a view's table rests on.
   *
   * @param stamps by group, a hash of its results
   * @param patched how many groups have been replaced since the whole was computed
   */
  record Basis(Map<String, String> stamps, int patched) {}

  /**
   * @param rows a query for the new rows
   * @param replaces a condition on the rows that they replace; null for all
   */
  record Patch(String rows, @Nullable String replaces, @Nullable Basis basis) {}

  private ViewPatcher() {}

  /** It is good only if the files stay the same from now until its rows have been computed. */
  static Patch plan(String view, String query, @Nullable Basis last, SharedViews.Executor database)
      throws SQLException {
    Grouping grouping = GROUPINGS.get(view);
    if (grouping == null) {
      return new Patch(query, null, null);
    }
    Map<String, String> stamps = stamps(grouping, database);
    Set<String> changed = last == null ? stamps.keySet() : differing(last.stamps, stamps);
    int patched = changed.size() + (last == null ? 0 : last.patched);
    if (last == null || patched > stamps.size() / GROUPS_FOR_EACH_PATCHED) {
      return new Patch(query, null, new Basis(stamps, 0));
    }
    String own = Sql.among(grouping.key, changed);
    return new Patch(
        "WITH %1$s AS (FROM main.%1$s WHERE %2$s) FROM (%3$s)"
            .formatted(grouping.input, own, query),
        own,
        new Basis(stamps, patched));
  }

  private static Map<String, String> stamps(Grouping grouping, SharedViews.Executor database)
      throws SQLException {
    String query =
        "SELECT %s, bit_xor(%s)::VARCHAR FROM %s GROUP BY 1"
            .formatted(grouping.key, STAMP, grouping.results);
    Map<String, String> stamps = new HashMap<>();
    try (Statement statement = database.run(query);
        ResultSet rows = statement.getResultSet()) {
      while (rows.next()) {
        stamps.put(requireNonNull(rows.getString(1)), rows.getString(2));
      }
    }
    return stamps;
  }

  private static Set<String> differing(Map<String, String> before, Map<String, String> now) {
    Set<String> keys = new TreeSet<>();
    before.keySet().stream().filter(key -> !now.containsKey(key)).forEach(keys::add);
    now.keySet().stream()
        .filter(key -> !requireNonNull(now.get(key)).equals(before.get(key)))
        .forEach(keys::add);
    return keys;
  }
}
