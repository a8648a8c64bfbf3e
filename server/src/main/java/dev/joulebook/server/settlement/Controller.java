package dev.joulebook.server.settlement;

import dev.joulebook.jobs.SettleJob;
import dev.joulebook.model.Words;
import dev.joulebook.model.result.HourFailure;
import dev.joulebook.model.table.RunOrder;
import dev.joulebook.model.table.Table;
import dev.joulebook.server.cluster.FlinkCluster;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.archive.StoredRuns;
import dev.joulebook.warehouse.planning.AffectedHours;
import dev.joulebook.warehouse.planning.AffectedRuns;
import dev.joulebook.warehouse.planning.SettlementPlanner;
import dev.joulebook.warehouse.planning.StaleHours;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.SetAsideFile;
import dev.joulebook.warehouse.storage.TableFile;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Orders results from the archive. A file counts as settled only after the results that rest on it
 * are committed, so after a crash the same orders are simply given again.
 */
public final class Controller {
  private static final Logger LOG = System.getLogger(Controller.class.getName());

  /** Orders travel inside the job's graph, which should stay small. */
  static final int ORDERS_PER_JOB = 2000;

  private final WarehouseWriter writer;
  private final Database database;
  private final Supplier<FlinkCluster> flink;
  private final int parallelism;

  public Controller(
      WarehouseWriter writer, Database database, Supplier<FlinkCluster> flink, int parallelism) {
    this.writer = writer;
    this.database = database;
    this.flink = flink;
    this.parallelism = parallelism;
  }

  /**
   * Settles the runs, hours and services that new files touch, taking each run as having no more to
   * come.
   */
  public void settleStale() throws IOException, InterruptedException {
    database.use(writer.catalog());
    SortedSet<TableFile> files = writer.catalog().unsettled(Table.SETTLED_FROM);
    Set<String> runs = AffectedRuns.by(files, database).all();
    settle(new SettlementPlanner(runs, database), runs, run -> true);
    StaleHours hours = staleAtStart();
    hours.add(markSettled(files, runs));
    settleHours(hours);
    settleTraffic();
  }

  public void settleAll(Predicate<String> silent) throws IOException, InterruptedException {
    database.use(writer.catalog());
    SortedSet<TableFile> files = writer.catalog().unsettled(Table.SETTLED_FROM);
    Set<String> runs = new StoredRuns(database).names();
    settle(new SettlementPlanner(runs, database), runs, silent);
    StaleHours hours = StaleHours.whole(writer.catalog().staleHours().keySet());
    hours.add(markAllHoursStale(files));
    hours.add(markSetAsideHoursStale());
    settleHours(hours);
    writer.markUnsettled(writer.catalog().trafficInputs());
    retrySetAsideFiles();
    settleTraffic();
  }

  void settleTraffic() throws IOException, InterruptedException {
    settleTraffic(database, false);
    database.use(writer.catalog());
  }

  /** With a database of its own it may run on another thread. */
  void settleTraffic(Database reader, boolean background) throws IOException, InterruptedException {
    new TrafficSettler(writer, reader, job -> flink.get().run(job.apply(slots(background))))
        .settle();
  }

  /** Records that the runs of these files are settled, and returns the hours that are now stale. */
  public StaleHours markSettled(Collection<TableFile> files, Collection<String> runs)
      throws IOException {
    database.use(writer.catalog());
    StaleHours hours = AffectedHours.by(files, runs, database);
    writer.markSettled(files, hours.hosts().keySet());
    return hours;
  }

  /** So that they are tried again. */
  public StaleHours markSetAsideHoursStale() throws IOException {
    StaleHours hours =
        StaleHours.whole(writer.catalog().setAsideHours().stream().map(HourFailure::hour).toList());
    writer.markSettled(List.of(), hours.hosts().keySet());
    return hours;
  }

  /** So that the next round of traffic looks at them again. */
  public void retrySetAsideFiles() throws IOException {
    Catalog catalog = writer.catalog();
    writer.markUnsettled(
        catalog.setAsideFiles().stream()
            .map(SetAsideFile::file)
            .filter(catalog.files()::contains)
            .toList());
  }

  /** The catalog knows only hours, so {@code hours} must name every host that is stale in them. */
  void settleHours(StaleHours hours) throws IOException, InterruptedException {
    if (hours.isEmpty()) {
      return;
    }
    List<HourFailure> failures = writeHours(hours, database, false);
    writer.markHoursSettled(hours, writer.catalog().sequence(), Set.of(), failures);
    database.use(writer.catalog());
  }

  /**
   * Commits their results, and returns those that are set aside. With a database of its own it may
   * run on another thread.
   */
  List<HourFailure> writeHours(StaleHours hours, Database reader, boolean background)
      throws IOException, InterruptedException {
    return new HourSettler(writer, reader, job -> flink.get().run(job.apply(slots(background))))
        .settle(hours);
  }

  /**
   * The hours that the catalog lists as stale; it keeps them over a restart, but not their hosts.
   */
  StaleHours staleAtStart() throws IOException {
    StaleHours hours = StaleHours.whole(writer.catalog().staleHours().keySet());
    if (writer.catalog().lacksLedger()) {
      hours.add(markAllHoursStale(List.of()));
    }
    return hours;
  }

  private StaleHours markAllHoursStale(Collection<TableFile> settled) throws IOException {
    database.use(writer.catalog());
    StaleHours hours = AffectedHours.all(database);
    writer.markSettled(settled, hours.hosts().keySet());
    return hours;
  }

  /** Returns once the new results are in the catalog, and in the database's view of it. */
  public void settle(SettlementPlanner planner, Collection<String> runs, Predicate<String> silent)
      throws IOException, InterruptedException {
    settle(planner.orders(runs.stream().filter(planner::isRun).toList(), silent));
  }

  void settle(List<RunOrder> orders) throws IOException, InterruptedException {
    for (int first = 0; first < orders.size(); first += ORDERS_PER_JOB) {
      List<RunOrder> batch = orders.subList(first, Math.min(first + ORDERS_PER_JOB, orders.size()));
      writer.commit(files -> writeRuns(batch, files, false));
    }
    database.use(writer.catalog());
  }

  /** Only writes into the scratch folder, so it may run on another thread. */
  void writeRuns(List<RunOrder> orders, Path scratch, boolean background)
      throws InterruptedException {
    flink.get().run(SettleJob.of(orders, writer.staging(scratch), slots(background)));
    LOG.log(
        Level.DEBUG,
        () -> "settled " + Words.some(orders.stream().map(each -> each.order().run()).toList()));
  }

  private int slots(boolean background) throws InterruptedException {
    return background ? flink.get().fitInBackground(parallelism) : flink.get().fit(parallelism);
  }
}
