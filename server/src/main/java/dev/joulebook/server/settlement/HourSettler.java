package dev.joulebook.server.settlement;

import dev.joulebook.jobs.LedgerJob;
import dev.joulebook.jobs.SettleJob;
import dev.joulebook.model.result.HourFailure;
import dev.joulebook.storage.StorageFolder;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.planning.HourPlanner;
import dev.joulebook.warehouse.planning.LedgerPlanner;
import dev.joulebook.warehouse.planning.StaleHours;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.ToIntFunction;
import org.apache.flink.runtime.jobgraph.JobGraph;

/**
 * Has Flink settle stale host-hours: first their energy, and once that is committed, their ledger
 * lines.
 */
final class HourSettler {
  /** Orders travel inside the job's graph, which should stay small. */
  private static final int HOURS_PER_JOB = 100_000;

  /** Runs a job with as many slots as it may have. */
  @FunctionalInterface
  interface Runner {
    void run(IntFunction<JobGraph> job) throws InterruptedException;
  }

  @FunctionalInterface
  private interface Job<O> {
    JobGraph of(List<O> orders, StorageFolder staging, int parallelism);
  }

  private final WarehouseWriter writer;
  private final Database database;
  private final Runner runner;
  private final List<HourFailure> failures = new ArrayList<>();

  /** With a database of its own, it may run beside the controller. */
  HourSettler(WarehouseWriter writer, Database database, Runner runner) {
    this.writer = writer;
    this.database = database;
    this.runner = runner;
  }

  /** Returns the hours that are set aside. The caller then marks the hours as settled. */
  List<HourFailure> settle(StaleHours due) throws IOException, InterruptedException {
    database.use(writer.catalog());
    StaleHours stale = StaleHours.none();
    stale.add(due);
    // They will no longer count as set aside, so all of their settling is tried again.
    for (HourFailure failure : writer.catalog().setAsideHours()) {
      if (due.has(failure.host(), failure.hour())) {
        stale.add(
            failure.hour(),
            failure.host().equals(HourFailure.EVERY_HOST) ? Set.of() : Set.of(failure.host()),
            true);
      }
    }
    carryOut(
        HourPlanner.days(stale, database, failures::add),
        order -> order.hosts().stream().mapToInt(host -> host.hours().size()).sum(),
        SettleJob::ofHours);
    carryOut(
        new LedgerPlanner(stale, database).orders(failures::add),
        order ->
            order.machines().stream()
                .mapToInt(machine -> machine.hours().size() + machine.assignments().size())
                .sum(),
        LedgerJob::of);
    return failures;
  }

  private <O> void carryOut(Iterator<List<O>> planned, ToIntFunction<O> size, Job<O> job)
      throws IOException, InterruptedException {
    writer.commit(
        scratch -> {
          StorageFolder staging = writer.staging(scratch);
          List<O> batch = new ArrayList<>();
          long held = 0;
          while (planned.hasNext()) {
            for (O order : planned.next()) {
              batch.add(order);
              held += size.applyAsInt(order);
              if (held >= HOURS_PER_JOB) {
                runner.run(slots -> job.of(batch, staging, slots));
                batch.clear();
                held = 0;
              }
            }
          }
          if (!batch.isEmpty()) {
            runner.run(slots -> job.of(batch, staging, slots));
          }
          failures.addAll(HourPlanner.failuresIn(staging, database));
        });
    database.use(writer.catalog());
  }
}
