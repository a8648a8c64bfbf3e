package dev.joulebook.warehouse.traffic;

import dev.joulebook.model.result.CallSums;
import dev.joulebook.warehouse.storage.Catalog;
import java.util.Collection;
import dev.joulebook.warehouse.Database;
import java.util.List;
import dev.joulebook.model.event.Span;
import dev.joulebook.warehouse.query.Sql;
import java.util.function.Supplier;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.storage.TableFile;
import dev.joulebook.model.table.TraceOrder;

/** Writes the orders for the traces that new files of spans touch. */
public final class TracePlanner {
  private static final long MOST_SPANS = 1_000_000;

  private final PlanQueries queries;
  private final List<TableFile> fresh;

  public TracePlanner(Collection<TableFile> unsettled, Database database) {
    queries = new PlanQueries(database);
    fresh = Catalog.in(Table.SPANS, unsettled);
  }

  /** Each is planned when it is asked for. A trace that two of them share gets the same calls from both. */
  public List<Supplier<TraceOrder>> orders() {
    if (fresh.isEmpty()) {
      return List.of();
    }
    return Minutes.batches(queries.rowsByMinute(queries.numbered(Table.SPANS, fresh)), MOST_SPANS).stream()
        .<Supplier<TraceOrder>>map(minutes -> () -> order(minutes))
        .toList();
  }

  /** The spans that overlap a new one of their trace are settled, and need those that overlap them. */
  private TraceOrder order(Minutes minutes) {
    String arrived = "%s WHERE %s".formatted(queries.numbered(Table.SPANS, fresh),
        Sql.between("ended_at", minutes.starts().first(), minutes.starts().last() + CallSums.MINUTE_NANOS - 1));
    queries.keep("_traces", "SELECT trace, epoch_ns(min(sent_at)) AS t0, epoch_ns(max(ended_at)) AS t1 FROM %s GROUP BY trace".formatted(arrived));
    try {
      List<TableFile> near = overlapping(Table.SPANS, queries.number("SELECT min(t0) FROM _traces"), queries.number("SELECT max(t1) FROM _traces"));
      String related = "SELECT file_index, file_row_number, epoch_ns(sent_at) AS s0, epoch_ns(ended_at) AS s1, s0 <= t1 + %1$d AND s1 >= t0 - %1$d AS wanted FROM %2$s JOIN _traces USING (trace)";
      queries.keep("_related", related.formatted(Span.SKEW_NANOS, queries.numbered(Table.SPANS, near)));
      long since = queries.number("SELECT min(s0) FROM _related WHERE wanted");
      long until = queries.number("SELECT max(s1) FROM _related WHERE wanted");
      List<TableFile> files = overlapping(Table.SPANS, since, until);
      if (!files.equals(near)) {
        queries.keep("_related", related.formatted(Span.SKEW_NANOS, queries.numbered(Table.SPANS, files)));
      }
      long revision = queries.number("SELECT max(revision) FROM " + queries.numbered(Table.TRACED_CALLS, overlapping(Table.TRACED_CALLS, since, until)));
      return new TraceOrder(Math.toIntExact(revision + 1), queries.select(files, "FROM _related", List.of("wanted")));
    } finally {
      queries.drop("_traces", "_related");
    }
  }

  private List<TableFile> overlapping(Table table, long since, long until) {
    return queries.catalog().overlapping(table, since - Span.SKEW_NANOS, until + Span.SKEW_NANOS);
  }
}
