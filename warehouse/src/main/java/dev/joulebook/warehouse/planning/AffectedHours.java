package dev.joulebook.warehouse.planning;

import dev.joulebook.model.Fields;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.result.HostHour;
import dev.joulebook.model.result.LedgerLine;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.TableFile;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds the host-hours whose results some new files or results may have made stale. */
public final class AffectedHours {
  private static final long HOUR = HostHour.NANOS;
  private static final String FROM_ITS_START =
      "epoch_ns(hour) + %d > epoch_ns(changed.since)".formatted(HOUR);

  private final Database database;
  private final Catalog catalog;
  private final StaleHours stale = StaleHours.none();

  private AffectedHours(Database database) {
    this.database = database;
    catalog = database.catalog();
  }

  /** For these files' events, and for the windows that any revision of these runs has had. */
  public static StaleHours by(
      Collection<TableFile> files, Collection<String> runs, Database database) {
    AffectedHours affected = new AffectedHours(database);
    affected.byReadings(Catalog.in(Table.POWER, files), runs);
    affected.byHolds(Catalog.in(Table.HOLDS, files));
    affected.byGauges(Catalog.in(Table.GAUGES, files));
    affected.byTerms(files);
    return affected.stale;
  }

  /**
   * Every hour that has or should have ledger lines; the energy of those that have readings too.
   */
  public static StaleHours all(Database database) {
    AffectedHours affected = new AffectedHours(database);
    affected.stale.add(StaleHours.whole(affected.catalog.meteredHours()));
    affected.stale.add(LedgerLine.STANDING, Set.of(), false);
    String hours = "SELECT DISTINCT epoch_ns(hour) // %d AS hour FROM ".formatted(HOUR);
    for (String query :
        List.of(
            hours + database.scan(Table.HOST_HOURS),
            hours + database.scan(Table.LEDGER_LINES),
            "SELECT DISTINCT hour FROM (%s)".formatted(hoursOf(database.scan(Table.HOLDS))))) {
      for (Fields row : database.rows(query, List.of()).named()) {
        affected.stale.add(row.required("hour", row::total) * HOUR, Set.of(), false);
      }
    }
    return affected.stale;
  }

  /** A query for the host and the number of each hour that some holds touch. */
  static String hoursOf(String holds) {
    return """
        SELECT host, unnest(generate_series(first, last)) AS hour FROM (
          SELECT DISTINCT host, epoch_ns(valid_from) // %1$d AS first, (epoch_ns(valid_to) - 1) // %1$d AS last FROM %2$s)
        """
        .formatted(HOUR, holds);
  }

  private void byReadings(List<TableFile> power, Collection<String> runs) {
    List<String> touches = new ArrayList<>();
    if (!power.isEmpty()) {
      touches.add(
          """
          SELECT host, unnest([(quarter - 1) // 4, (quarter + 1) // 4]) AS hour
          FROM (SELECT DISTINCT host, epoch_ns(sampled_at) // %d AS quarter FROM %s)
          """
              .formatted(PowerSample.REACH_NANOS, database.scan(Table.POWER, power)));
    }
    if (!runs.isEmpty()) {
      touches.add(
          """
          SELECT host, unnest(generate_series(since // %1$d, until // %1$d)) AS hour
          FROM (SELECT unnest(power_reach.hosts) AS host, epoch_ns(point.window_start) AS since, epoch_ns(point.window_end) AS until
                FROM %2$s WHERE len(meters) > 0 AND %3$s)
          """
              .formatted(HOUR, database.scanFor(Table.RESULTS, runs), Sql.in("run", runs)));
    }
    if (!touches.isEmpty()) {
      // One request from a clock that was reset makes a window of decades.
      List<Long> days =
          Catalog.daysOf(catalog.files(Table.POWER)).stream().map(LocalDate::toEpochDay).toList();
      add(
          "FROM (%s) WHERE hour // 24 IN (SELECT unnest(%s::BIGINT[]))"
              .formatted(String.join(" UNION ALL ", touches), days),
          true);
    }
  }

  /** A correction may be shorter than what it corrects, whose hours change too. */
  private void byHolds(List<TableFile> files) {
    if (files.isEmpty()) {
      return;
    }
    String fresh = database.scan(Table.HOLDS, files);
    add(hoursOf(fresh), false);
    if (!database
        .rows("SELECT 1 FROM %s WHERE version > 0 LIMIT 1".formatted(fresh), List.of())
        .rows()
        .isEmpty()) {
      add(
          hoursOf(
              "(FROM %s SEMI JOIN (FROM %s WHERE version > 0) USING (host, holder, valid_from))"
                  .formatted(
                      database.scan(
                          Table.HOLDS,
                          catalog.holds(
                              files.stream()
                                  .mapToLong(file -> catalog.stats(file).earliest())
                                  .min()
                                  .orElseThrow(),
                              Long.MAX_VALUE)),
                      fresh)),
          false);
    }
  }

  private void byGauges(List<TableFile> files) {
    if (!files.isEmpty()) {
      add(
          """
          SELECT host, unnest([step // %1$d, (step + 1) // %1$d]) AS hour
          FROM (SELECT DISTINCT host, epoch_ns(sampled_at) // %2$d AS step FROM %3$s
                WHERE name = '%4$s' AND NOT starts_with(host, '%5$s'))
          """
              .formatted(
                  HOUR / Gauge.REACH_NANOS,
                  Gauge.REACH_NANOS,
                  database.scan(Table.GAUGES, files),
                  Gauge.GPU_UTILIZATION,
                  Fields.PRIVATE_HOST_PREFIX),
          false);
    }
  }

  /**
   * An assignment, a host's description or an owner rule can end the one before it, so it reaches
   * from its start on.
   */
  private void byTerms(Collection<TableFile> files) {
    byTerms(Table.OWNERS, files, "SELECT min(valid_from) AS since FROM %s", "true");
    byTerms(
        Table.HOSTS,
        files,
        "SELECT host AS described, min(valid_from) AS since FROM %s GROUP BY host",
        "(host = described OR (contains(described, '*') AND starts_with(host, split_part(described, '*', 1))))");
    byTerms(
        Table.ASSIGNMENTS,
        files,
        "SELECT host AS assigned, min(valid_from) AS since FROM %s GROUP BY host",
        "host = assigned");
    List<TableFile> tariffs = Catalog.in(Table.TARIFFS, files);
    if (!tariffs.isEmpty()) {
      String spans =
          "SELECT site, min(valid_from) AS since, max(valid_to) AS until FROM %s GROUP BY site"
              .formatted(database.scan(Table.TARIFFS, tariffs));
      revise(spans, "at_site = site AND hour < until AND " + FROM_ITS_START);
    }
  }

  private void byTerms(Table table, Collection<TableFile> files, String changes, String ofHost) {
    List<TableFile> fresh = Catalog.in(table, files);
    if (fresh.isEmpty()) {
      return;
    }
    String scan = database.scan(table, fresh);
    if (table == Table.ASSIGNMENTS) {
      add("SELECT host, 0 AS hour FROM " + scan, false);
    } else {
      stale.add(LedgerLine.STANDING, Set.of(), false);
    }
    // Where nothing else gives a host's number of GPUs, all its assignments do.
    revise(
        changes.formatted(scan),
        "%s AND (%s%s)"
            .formatted(
                ofHost, FROM_ITS_START, table == Table.ASSIGNMENTS ? " OR split = 'guessed'" : ""));
  }

  /**
   * The hours with lines that meet a condition on the rows of {@code changes}, and those whose
   * first lines may be on their way.
   */
  private void revise(String changes, String condition) {
    add(
        """
        SELECT host, epoch_ns(hour) // %d AS hour
        FROM (SELECT DISTINCT host, hour, split, rates.site AS at_site FROM %s WHERE epoch_ns(hour) > 0)
        SEMI JOIN (%s) AS changed ON %s
        """
            .formatted(HOUR, database.scan(Table.LEDGER_LINES), changes, condition),
        false);
    catalog.staleHours().keySet().forEach(hour -> stale.add(hour, Set.of(), false));
  }

  private void add(String hostsAndHours, boolean energy) {
    String query =
        "SELECT hour, list(DISTINCT host) AS hosts FROM (%s) WHERE %s GROUP BY hour"
            .formatted(hostsAndHours, HourPlanner.OF_FLEET);
    for (Fields row : database.rows(query, List.of()).named()) {
      stale.add(
          row.required("hour", row::total) * HOUR,
          new HashSet<>(row.required("hosts", row::list)),
          energy);
    }
  }
}
