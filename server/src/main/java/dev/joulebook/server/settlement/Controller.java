package dev.joulebook.server.settlement;

import dev.joulebook.jobs.SettleJob;
import dev.joulebook.model.Words;
import dev.joulebook.model.result.HourFailure;
import dev.joulebook.model.table.HoursOrder;
import dev.joulebook.model.table.RunOrder;
import dev.joulebook.server.cluster.FlinkCluster;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.archive.StoredRuns;
import dev.joulebook.warehouse.planning.AffectedRuns;
import dev.joulebook.warehouse.planning.HourPlanner;
import dev.joulebook.warehouse.planning.SettlementPlanner;
import dev.joulebook.warehouse.planning.StaleHours;
import dev.joulebook.warehouse.storage.TableFile;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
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

  private static final int HOURS_PER_JOB = 100_000;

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

  /** Settles the runs and hours that new files touch, taking each run as having no more to come. */
  public void settleStale() throws IOException, InterruptedException {
    database.use(writer.catalog());
    SortedSet<TableFile> files = writer.catalog().unsettled();
    Set<String> runs = AffectedRuns.by(files, database).all();
    settle(new SettlementPlanner(runs, database), runs, run -> true);
    StaleHours hours = StaleHours.whole(writer.catalog().staleHours().keySet());
    hours.add(markSettled(files, runs));
    settleHours(hours);
  }

  public void settleAll(Predicate<String> silent) throws IOException, InterruptedException {
    database.use(writer.catalog());
    SortedSet<TableFile> files = writer.catalog().unsettled();
    Set<String> runs = new StoredRuns(database).names();
    settle(new SettlementPlanner(runs, database), runs, silent);
    writer.markSettled(files, writer.catalog().meteredHours());
    StaleHours unused = markSetAsideHoursStale();
    settleHours(StaleHours.whole(writer.catalog().staleHours().keySet()));
  }

  /** Records that the runs of these files are settled, and returns the hours that are now stale. */
  public StaleHours markSettled(Collection<TableFile> files, Collection<String> runs)
      throws IOException {
    StaleHours hours = StaleHours.touchedBy(files, runs, database);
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

  /** The catalog knows only hours, so {@code hours} must name every host that is stale in them. */
  void settleHours(StaleHours hours) throws IOException, InterruptedException {
    if (hours.isEmpty()) {
      return;
    }
    List<HourFailure> failures = new ArrayList<>();
    writer.commit(files -> failures.addAll(writeHours(hours, database, files, false)));
    writer.markHoursSettled(hours, writer.catalog().sequence(), Set.of(), failures);
    database.use(writer.catalog());
  }

  /**
   * Returns the hours that are set aside. Only writes into the scratch folder, so with a database
   * of its own it may run on another thread.
   */
  List<HourFailure> writeHours(StaleHours hours, Database reader, Path scratch, boolean background)
      throws IOException, InterruptedException {
    List<HourFailure> failures = new ArrayList<>();
    List<HoursOrder> batch = new ArrayList<>();
    for (Iterator<List<HoursOrder>> days = HourPlanner.days(hours, reader, failures::add);
        days.hasNext(); ) {
      batch.addAll(days.next());
      long size =
          batch.stream()
              .flatMap(order -> order.hosts().stream())
              .mapToLong(host -> host.hours().size())
              .sum();
      if (size >= HOURS_PER_JOB || !days.hasNext()) {
        flink.get().run(SettleJob.ofHours(batch, writer.staging(scratch), slots(background)));
        batch = new ArrayList<>();
      }
    }
    failures.addAll(HourPlanner.failuresIn(writer.staging(scratch), reader));
    return failures;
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
