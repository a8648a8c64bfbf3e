package dev.joulebook.warehouse.archive;

import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Database;
import java.util.ArrayList;
import java.util.List;

/**
 * What could not be settled.
 *
 * @param warnings the first few, each with its cause
 */
public record SetAside(long runs, long hostHours, long trafficFiles, List<String> warnings) {
  public static final SetAside NOTHING = new SetAside(0, 0, 0, List.of());

  private static final int MOST_NAMED = 8;

  public static SetAside in(Database database) {
    String query =
        """
        SELECT run, service, cause, count(*) AS hours, list(DISTINCT host ORDER BY host) AS hosts,
          min(hour)::VARCHAR AS since, max(last_hour)::VARCHAR AS until, count(*) OVER () AS causes,
          sum(count(run)) OVER ()::BIGINT AS all_runs, sum(count(host)) OVER ()::BIGINT AS all_hours,
          sum(count(service)) OVER ()::BIGINT AS all_files
        FROM set_aside GROUP BY run, service, cause ORDER BY run NULLS FIRST, since, cause LIMIT ?
        """;
    List<Fields> rows = database.query(query, MOST_NAMED).named();
    if (rows.isEmpty()) {
      return NOTHING;
    }
    List<String> warnings = new ArrayList<>(rows.stream().map(SetAside::warning).toList());
    Fields totals = rows.get(0);
    if (totals.required("causes", totals::total) > MOST_NAMED) {
      warnings.add("more is set aside; the set_aside view lists it all");
    }
    return new SetAside(
        totals.required("all_runs", totals::total),
        totals.required("all_hours", totals::total),
        totals.required("all_files", totals::total),
        warnings);
  }

  /** Those of the damaged files of traffic alone. It opens no file. */
  public static List<String> trafficWarnings(Database database) {
    String query =
        "SELECT service, cause, first_hour::VARCHAR AS since, last_hour::VARCHAR AS until FROM _set_aside_traffic ORDER BY ALL LIMIT ?";
    return database.query(query, MOST_NAMED).named().stream().map(SetAside::warning).toList();
  }

  private static String warning(Fields row) {
    if (row.raw("service") != null) {
      return "set aside the hours %s to %s of service %s: %s"
          .formatted(row.text("since"), row.text("until"), row.text("service"), row.text("cause"));
    }
    return row.raw("run") != null
        ? "run %s is set aside. %s".formatted(row.text("run"), row.text("cause"))
        : "set aside %s of %s, the first at %s: %s"
            .formatted(
                Words.count(row.required("hours", row::total), "host-hour"),
                Words.some(row.required("hosts", row::list)),
                row.text("since"),
                row.text("cause"));
  }
}
