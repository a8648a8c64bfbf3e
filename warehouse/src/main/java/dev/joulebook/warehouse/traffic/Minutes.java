package dev.joulebook.warehouse.traffic;

import dev.joulebook.model.result.CallSums;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.FileStats;
import dev.joulebook.warehouse.storage.TableFile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.SortedMap;
import java.util.TreeSet;

/** Minutes in which something changed, by which the catalog's files are chosen. */
record Minutes(NavigableSet<Long> starts) {
  static Minutes of(Collection<Long> starts) {
    return new Minutes(new TreeSet<>(starts));
  }

  /** The files of some tables that may hold a time within {@code reach} of one of the minutes. */
  List<TableFile> near(Catalog catalog, long reach, Table... tables) {
    return Arrays.stream(tables)
        .flatMap(table -> catalog.files(table).stream())
        .filter(
            file -> {
              FileStats stats = catalog.stats(file);
              Long next =
                  starts.ceiling(Math.max(0, stats.earliest()) - reach - CallSums.MINUTE_NANOS);
              return next != null && next - reach <= stats.latest();
            })
        .toList();
  }

  /** A condition that rules out the row groups which lie further away. */
  String reaches(String timeColumn, long reach) {
    return Sql.between(
        timeColumn, starts.first() - reach, starts.last() + CallSums.MINUTE_NANOS + reach);
  }

  /** How much of the time that {@link #reaches} lets through is these minutes' own. */
  double shareWithin(long reach) {
    long span = starts.last() + CallSums.MINUTE_NANOS - starts.first();
    return (double) starts.size() * CallSums.MINUTE_NANOS / (span + 2 * reach);
  }

  /** Splits minutes, given with their rows, into groups of about so many rows, in order. */
  static List<Minutes> batches(SortedMap<Long, Long> rows, long mostRows) {
    List<Minutes> batches = new ArrayList<>();
    long held = 0;
    for (Map.Entry<Long, Long> minute : rows.entrySet()) {
      if (batches.isEmpty() || held + minute.getValue() > mostRows) {
        batches.add(new Minutes(new TreeSet<>()));
        held = 0;
      }
      batches.get(batches.size() - 1).starts.add(minute.getKey());
      held += minute.getValue();
    }
    return batches;
  }
}
