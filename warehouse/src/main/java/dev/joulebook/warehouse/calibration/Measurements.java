package dev.joulebook.warehouse.calibration;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.history.ServicePeriod;
import dev.joulebook.warehouse.query.Sql;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a fit rests on, all at one boundary.
 *
 * @param leftOut the minutes or runs that lack power at that boundary, or complete counts
 */
record Measurements(List<Observation> all, String boundary, int leftOut, boolean simulated) {
  private static final double EDGE_FACTOR = 3;

  /**
   * In an hour in which calls lack their counts, or the server counted more, power has no match.
   */
  private static final String MINUTES =
      """
      WITH hours AS (
        SELECT epoch(hour)::BIGINT // 3600 AS number, simulated,
          (point.ok_requests > 0 AND point.input_tokens + point.output_tokens IS NULL) OR seen_share < %s
            OR is_set_aside AS partial
        FROM %s
      )
      SELECT if(partial, NULL, watts) AS watts, energy_boundary AS boundary, accelerators, simulated,
        uncached_tokens / 60 AS uncached, cached_tokens / 60 AS cached, output_tokens / 60 AS output, mean_concurrency
      FROM %s JOIN hours ON number = epoch(minute)::BIGINT // 3600
      WHERE %s ORDER BY minute
      """;

  private static final String RUNS =
      """
      WITH caching AS (
        SELECT run, sum(cached_tokens) / nullif(sum(input_tokens), 0) AS share
        FROM requests WHERE %1$s AND phase = 'measure' AND status = 'ok' GROUP BY run
      ),
      powers AS (
        SELECT run, boundary, energy_wh FROM run_energy
        WHERE %1$s AND energy_wh > 0 AND run NOT IN (SELECT run FROM run_flags WHERE code = 'SHARED_METER')
      )
      SELECT run, model, engine, accelerator, accelerators, simulated, boundary, energy_wh * 3600 / duration_s AS watts,
        point.input_tokens * coalesce(share, 0) / duration_s AS cached,
        point.input_tokens / duration_s - cached AS uncached, point.output_tokens / duration_s AS output,
        mean_concurrency, runs."load" = 'closed' AS closed
      FROM runs JOIN operating_points AS point USING (run) JOIN powers USING (run) LEFT JOIN caching USING (run)
      WHERE state = 'complete' AND point.input_tokens + point.output_tokens > 0 AND duration_s > 0
      ORDER BY run
      """;

  /** Every minute of the period's hours with calls, metered or not. */
  static List<Fields> minutes(Database database, ServicePeriod period) {
    return database
        .query(
            MINUTES.formatted(
                ServicePeriod.LEAST_SEEN,
                period.hoursOf("_service_rows"),
                period.hoursOf("_service_minutes"),
                period.covers("minute")))
        .named();
  }

  static Measurements ofMinutes(List<Fields> minutes) {
    List<Fields> steady =
        IntStream.range(0, minutes.size())
            .filter(i -> !isEdge(minutes, i))
            .mapToObj(minutes::get)
            .toList();
    return atOneBoundary(steady, steady.size());
  }

  /**
   * A busy spell's first or last seconds: their batch is far larger than the minute's mean says.
   */
  private static boolean isEdge(List<Fields> minutes, int at) {
    double own = number(minutes.get(at), "mean_concurrency");
    double before = at == 0 ? 0 : number(minutes.get(at - 1), "mean_concurrency");
    double after = at + 1 == minutes.size() ? 0 : number(minutes.get(at + 1), "mean_concurrency");
    return own > 0
        && Math.min(before, after) == 0
        && Math.max(before, after) > EDGE_FACTOR * Math.max(1, own);
  }

  /** {@code model} is the service's, where it is known. */
  static Measurements ofRuns(Database database, List<String> runs, @Nullable String model) {
    List<Fields> rows = database.query(RUNS.formatted(Sql.in("run", runs))).named();
    for (String key : List.of("model", "engine", "accelerator", "accelerators")) {
      Set<String> values = new TreeSet<>();
      rows.stream()
          .map(row -> row.raw(key))
          .filter(Objects::nonNull)
          .forEach(value -> values.add(value.toString()));
      if (values.size() > 1) {
        throw new BadInputException(
            "the runs differ in %s (%s), and weights hold for one system; add --where %1$s=VALUE"
                .formatted(key, Words.some(values)));
      }
      if (key.equals("model") && model != null && !values.isEmpty() && !values.contains(model)) {
        throw new BadInputException(
            "the runs are of the model %s, and the service runs %s; no weights hold across models, so choose its own runs"
                .formatted(Words.some(values), model));
      }
    }
    return atOneBoundary(rows, runs.size());
  }

  /**
   * The work of these rows. Idle power grows with the accelerators only where all rows count them.
   */
  static List<Observation> work(List<Fields> rows) {
    boolean counted = rows.stream().allMatch(row -> number(row, "accelerators") > 0);
    return rows.stream()
        .map(
            row -> {
              double concurrency = number(row, "mean_concurrency");
              return Observation.of(
                  number(row, "watts"),
                  counted ? number(row, "accelerators") : 1,
                  number(row, "uncached"),
                  number(row, "cached"),
                  number(row, "output"),
                  Boolean.TRUE.equals(row.raw("closed"))
                      ? concurrency
                      : Observation.batchAt(concurrency));
            })
        .toList();
  }

  /** The one with the most rows, and of those the widest. */
  private static Measurements atOneBoundary(List<Fields> rows, int offered) {
    List<Fields> best = List.of();
    String chosen = "";
    // From the inside out.
    for (Boundary boundary : Boundary.values()) {
      List<Fields> own =
          rows.stream()
              .filter(
                  row -> boundary.label().equals(row.raw("boundary")) && number(row, "watts") > 0)
              .toList();
      if (own.size() >= best.size()) {
        best = own;
        chosen = boundary.label();
      }
    }
    return new Measurements(
        work(best),
        chosen,
        offered - best.size(),
        best.stream().anyMatch(row -> Boolean.TRUE.equals(row.raw("simulated"))));
  }

  private static double number(Fields row, String column) {
    return row.raw(column) instanceof Number number ? number.doubleValue() : 0;
  }
}
