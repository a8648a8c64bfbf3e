package dev.joulebook.server.settlement;

import dev.joulebook.jobs.CohortJob;
import dev.joulebook.jobs.ServiceJob;
import dev.joulebook.jobs.TraceJob;
import dev.joulebook.model.table.Table;
import dev.joulebook.model.table.TraceOrder;
import dev.joulebook.storage.StorageFolder;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.TableFile;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import dev.joulebook.warehouse.traffic.CohortPlanner;
import dev.joulebook.warehouse.traffic.ServicePlanner;
import dev.joulebook.warehouse.traffic.TracePlanner;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/**
 * Has Flink settle production traffic, in three steps. Each step's results are unsettled inputs of
 * the next, and its inputs count as settled only once those are committed. So after a crash the
 * same orders are given again.
 */
final class TrafficSettler {
  private final WarehouseWriter writer;
  private final Database database;
  private final HourSettler.Runner runner;

  /** With a database of its own, it may run beside the controller. */
  TrafficSettler(WarehouseWriter writer, Database database, HourSettler.Runner runner) {
    this.writer = writer;
    this.database = database;
    this.runner = runner;
  }

  /** Settles all that was archived when it began, but for what needs a damaged file. */
  void settle() throws IOException, InterruptedException {
    if (writer.catalog().unsettled(Table.OF_TRAFFIC).isEmpty()) {
      return;
    }
    database.execute("SET memory_limit = '512MB'");
    DamagedTraffic damaged = new DamagedTraffic(writer, database);
    try {
      while (true) {
        try {
          damaged.releaseMended();
          settleTraces();
          settleHours(settleCohorts());
          return;
        } catch (RuntimeException failure) {
          if (Thread.currentThread().isInterrupted() || !damaged.setAsideCauseOf(failure)) {
            throw failure;
          }
        }
      }
    } finally {
      database.execute("RESET memory_limit");
    }
  }

  private void settleTraces() throws IOException, InterruptedException {
    Set<TableFile> files = unsettled(Table.SPANS);
    List<Supplier<TraceOrder>> orders = new TracePlanner(files, database).orders();
    // One commit, since two orders may share a trace, and must then give it one revision.
    commit(orders, (order, staging) -> runner.run(slots -> TraceJob.of(order, staging, slots)));
    writer.markSettled(files, List.of());
  }

  /** Returns the files of {@code service} events, which the hours need too. */
  private Set<TableFile> settleCohorts() throws IOException, InterruptedException {
    Set<TableFile> files =
        unsettled(Table.CALLS, Table.TRACED_CALLS, Table.SERVICE_VERDICTS, Table.SERVICES);
    commit(
        new CohortPlanner(files, database).orders(),
        (order, staging) -> {
          if (!order.cohorts().isEmpty()) {
            runner.run(slots -> CohortJob.of(order, staging, slots));
          }
        });
    Set<TableFile> terms = Set.copyOf(Catalog.in(Table.SERVICES, files));
    files.removeAll(terms);
    writer.markSettled(files, List.of());
    return terms;
  }

  private void settleHours(Set<TableFile> terms) throws IOException, InterruptedException {
    Set<TableFile> files = unsettled(Table.CALL_SUMS, Table.LEDGER_LINES);
    files.addAll(terms);
    commit(
        new ServicePlanner(files, database).orders(),
        (orders, staging) -> {
          if (!orders.isEmpty()) {
            runner.run(slots -> ServiceJob.of(orders, staging, slots));
          }
        });
    writer.markSettled(files, List.of());
  }

  @FunctionalInterface
  private interface Step<O> {
    void run(O order, StorageFolder staging) throws InterruptedException;
  }

  private <O> void commit(List<Supplier<O>> orders, Step<O> step)
      throws IOException, InterruptedException {
    if (!orders.isEmpty()) {
      writer.commit(
          scratch -> {
            O order = orders.get(0).get();
            for (Supplier<O> next : orders.subList(1, orders.size())) {
              order = planBeside(next, order, step, writer.staging(scratch));
            }
            step.run(order, writer.staging(scratch));
          });
    }
  }

  /** Plans the next order while one is carried out, since neither keeps every core busy. */
  private static <O> O planBeside(Supplier<O> next, O order, Step<O> step, StorageFolder staging)
      throws InterruptedException {
    CompletableFuture<O> planned =
        CompletableFuture.supplyAsync(next, planning -> new Thread(planning, "plan calls").start());
    try {
      step.run(order, staging);
    } finally {
      // Even after a failure, since it uses the database.
      planned.handle((result, failure) -> true).join();
    }
    try {
      return planned.join();
    } catch (CompletionException wrapped) {
      throw wrapped.getCause() instanceof RuntimeException failure ? failure : wrapped;
    }
  }

  /** As of the newest catalog, which the database then reads too. */
  private Set<TableFile> unsettled(Table... tables) {
    database.use(writer.catalog().withoutSetAsideFiles());
    return database.catalog().unsettled(Set.of(tables));
  }
}
