package dev.joulebook.warehouse.iceberg;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.Times;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.query.Views;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.FileStats;
import dev.joulebook.warehouse.storage.TableFile;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.jspecify.annotations.Nullable;

/**
 * Lists a view's partitions with what each rests on. For the large views it knows which files bear
 * on which day, so that the other days are not read. Any other view rests on all its files.
 */
final class PartitionPlanner {

  private final Database database;
  private final Catalog catalog;
  private final String view;
  private final PartitionSpec spec;
  private final String inputs;
  private final Map<String, Set<Long>> fileDays = new TreeMap<>();

  /** {@code inputs} is the digest for a partition that rests on all the view's files. */
  PartitionPlanner(
      Database database, Catalog catalog, String view, PartitionSpec spec, String inputs) {
    this.spec = spec;
    this.database = database;
    this.catalog = catalog;
    this.view = view;
    this.inputs = inputs;
  }

  /** A view's SQL with that of all it rests on, which names the catalog's files. */
  static String definition(String view, Catalog catalog) {
    return String.join(
        "\n",
        Views.neededBy(view, catalog, files -> files.stream().map(TableFile::path).toList())
            .values());
  }

  /** A partition may turn out to have no rows. */
  List<Partition> plan(ExportState last) {
    database.use(catalog);
    return switch (view) {
      case "requests" -> withLimits(byRecordedDays(Table.REQUESTS, "run", last));
      case "usage" -> byRecordedDays(Table.USAGE, "started_at", last);
      case "power_samples" -> byDatedFiles(Table.POWER);
      case "gauges" -> byDatedFiles(Table.GAUGES);
      case "holds" -> byDatedFiles(Table.HOLDS);
      case "fleet_energy", "fleet_minutes" -> byDatedFiles(Table.HOST_HOURS);
      case "calls" -> byDaysOfCalls();
      case "request_energy" -> byDayOfRun();
      default ->
          spec.isPartitioned()
              ? byDaysInView()
              : List.of(new Partition("all", "true", filesOfView(), inputs));
    };
  }

  /** For the next plan, once this one is made. */
  Map<String, Set<Long>> fileDays() {
    return fileDays;
  }

  private Set<TableFile> filesOfView() {
    Set<TableFile> all = new TreeSet<>();
    Views.neededBy(
        view,
        catalog,
        files -> {
          all.addAll(files);
          return List.of();
        });
    return all;
  }

  private List<Partition> byDatedFiles(Table table) {
    Map<Long, Set<TableFile>> days = new TreeMap<>();
    for (TableFile file : catalog.files(table)) {
      FileStats stats = catalog.stats(file);
      LocalDate first = file.day().orElseThrow();
      LocalDate last =
          table.isDaily() ? file.lastDay().orElseThrow() : YearMonth.from(first).atEndOfMonth();
      for (long day = Math.max(first.toEpochDay(), stats.earliest() / Times.DAY);
          day <= Math.min(last.toEpochDay(), stats.latest() / Times.DAY);
          day++) {
        days.computeIfAbsent(day, unused -> new TreeSet<>()).add(file);
      }
    }
    return partitions(days);
  }

  /**
   * A correction may move a request to another day. So a file bears on every day of its runs, in
   * whichever file those days' rows are. Only rows with the same {@code key} replace each other.
   */
  private List<Partition> byRecordedDays(Table table, String key, ExportState last) {
    List<TableFile> fresh = new ArrayList<>();
    for (TableFile file : catalog.files(table)) {
      if (!last.fileDays().containsKey(digest(file))) {
        fresh.add(file);
      }
      fileDays.put(
          digest(file), new TreeSet<>(last.fileDays().getOrDefault(digest(file), Set.of())));
    }
    if (!fresh.isEmpty()) {
      String added = database.scan(table, fresh);
      List<TableFile> related =
          table == Table.REQUESTS ? catalog.files(table, runsIn(added)) : fresh;
      String query =
          """
          WITH found AS MATERIALIZED (
            SELECT DISTINCT filename, %1$s AS key, epoch_ns(%2$s) // %3$d AS day
            FROM %4$s WHERE %1$s IN (SELECT %1$s FROM %5$s))
          SELECT DISTINCT one.filename, other.day FROM found AS one JOIN found AS other USING (key)
          """
              .formatted(key, timeColumn(), Times.DAY, database.scan(table, related), added);
      for (List<@Nullable Object> row : database.rows(query, List.of()).rows()) {
        TableFile file = database.warehouse().fileAt(String.valueOf(row.get(0)));
        requireNonNull(fileDays.get(digest(file))).add((Long) requireNonNull(row.get(1)));
      }
    }
    Map<Long, Set<TableFile>> days = new TreeMap<>();
    for (TableFile file : catalog.files(table)) {
      for (long day : requireNonNull(fileDays.get(digest(file)))) {
        days.computeIfAbsent(day, unused -> new TreeSet<>()).add(file);
      }
    }
    return partitions(days);
  }

  /**
   * A call is filed by its end and lasts at most a day, and its rivals end within an hour of it. A
   * correction, like a service's model, may bear on any day.
   */
  private List<Partition> byDaysOfCalls() {
    Set<TableFile> everywhere = new TreeSet<>(catalog.files(Table.SERVICES));
    database
        .rows(
            "SELECT DISTINCT filename FROM %s WHERE version > 0"
                .formatted(database.scan(Table.CALLS)),
            List.of())
        .rows()
        .forEach(row -> everywhere.add(database.warehouse().fileAt(String.valueOf(row.get(0)))));
    Map<Long, Set<TableFile>> days = new TreeMap<>();
    for (TableFile file :
        Stream.of(Table.CALLS, Table.TRACED_CALLS)
            .flatMap(table -> catalog.files(table).stream())
            .toList()) {
      for (LocalDate filed : Catalog.daysOf(List.of(file))) {
        for (long day = filed.toEpochDay() - 2; day <= filed.toEpochDay() + 1; day++) {
          days.computeIfAbsent(day, unused -> new TreeSet<>(everywhere)).add(file);
        }
      }
    }
    return partitions(days);
  }

  /** What a request missed also depends on its run's limits, which an amendment can change. */
  private List<Partition> withLimits(List<Partition> days) {
    Map<String, String> limits = new TreeMap<>();
    database
        .query("SELECT run, limits::VARCHAR FROM _request_limits")
        .rows()
        .forEach(row -> limits.put(String.valueOf(row.get(0)), String.valueOf(row.get(1))));
    List<Partition> partitions = new ArrayList<>();
    for (Partition day : days) {
      List<String> runs =
          limits.keySet().stream()
              .filter(run -> !catalog.holding(day.files(), List.of(run)).isEmpty())
              .toList();
      Set<TableFile> files = new TreeSet<>(day.files());
      // All or none: some files alone could hold a run's earlier limits, and not its present ones.
      files.addAll(runs.isEmpty() ? List.of() : catalog.files(Table.RESULTS));
      Fingerprint digest = new Fingerprint().add(day.inputs());
      runs.forEach(run -> digest.add(run).add(limits.get(run)));
      partitions.add(new Partition(day.name(), day.condition(), files, digest.hex()));
    }
    return partitions;
  }

  /** Binds no view, which would open every file of its table. */
  private List<String> runsIn(String scan) {
    return database.rows("SELECT DISTINCT run FROM " + scan, List.of()).rows().stream()
        .map(row -> String.valueOf(row.get(0)))
        .toList();
  }

  /** The view has no time, so its rows go by the day on which their run's window began. */
  private List<Partition> byDayOfRun() {
    String sql = definition(view, Catalog.EMPTY);
    List<Partition> partitions = new ArrayList<>();
    String query =
        """
        SELECT coalesce(epoch_ns(point.window_start) // %d, 0) AS day, list(run ORDER BY run),
          sum(hash(run, revision, sequence, share_blocks, energy_uses))::VARCHAR
        FROM _newest GROUP BY day ORDER BY day
        """
            .formatted(Times.DAY);
    for (List<@Nullable Object> row : database.query(query).rows()) {
      long day = (Long) requireNonNull(row.get(0));
      List<String> runs =
          ((List<?>) requireNonNull(row.get(1))).stream().map(String::valueOf).toList();
      List<TableFile> shares = catalog.files(Table.REQUEST_SHARES, runs);
      Set<TableFile> files = new TreeSet<>(shares);
      files.addAll(catalog.files(Table.RESULTS, runs));
      // Only retention takes shares away without a new result.
      boolean pruned = day * Times.DAY < catalog.prunedBefore();
      partitions.add(
          new Partition(
              LocalDate.ofEpochDay(day).toString(),
              Sql.in("run", runs),
              files,
              new Fingerprint().add(sql).add(row.get(2)).add(pruned ? shares : null).hex()));
    }
    return partitions;
  }

  /** Right for any view, at the price of reading it whole. */
  private List<Partition> byDaysInView() {
    Set<TableFile> files = filesOfView();
    return database
        .query(
            "SELECT DISTINCT %s::DATE - DATE '1970-01-01' FROM %s ORDER BY 1"
                .formatted(timeColumn(), view))
        .rows()
        .stream()
        .map(
            row ->
                row.get(0) instanceof Long day
                    ? partition(day, files, inputs)
                    : new Partition(Partition.NO_DAY, timeColumn() + " IS NULL", files, inputs))
        .toList();
  }

  private List<Partition> partitions(Map<Long, Set<TableFile>> days) {
    String sql = definition(view, Catalog.EMPTY);
    List<Partition> partitions = new ArrayList<>();
    days.forEach(
        (day, files) ->
            partitions.add(partition(day, files, new Fingerprint().add(sql).add(files).hex())));
    return partitions;
  }

  private Partition partition(long epochDay, Set<TableFile> files, String digest) {
    LocalDate day = LocalDate.ofEpochDay(epochDay);
    return new Partition(
        day.toString(),
        "%1$s >= TIMESTAMPTZ '%2$s 00:00:00+00' AND %1$s < TIMESTAMPTZ '%3$s 00:00:00+00'"
            .formatted(timeColumn(), day, day.plusDays(1)),
        files,
        digest);
  }

  private String timeColumn() {
    return '"' + Partitioning.timeColumn(spec).orElseThrow() + '"';
  }

  private static String digest(TableFile file) {
    return new Fingerprint().add(file.path()).hex();
  }
}
