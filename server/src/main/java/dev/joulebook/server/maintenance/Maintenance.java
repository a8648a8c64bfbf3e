package dev.joulebook.server.maintenance;

import dev.joulebook.jobs.parquet.PageChecksums;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.model.table.Table;
import dev.joulebook.server.cluster.ServeFolder;
import dev.joulebook.server.runtime.ServerClock;
import dev.joulebook.server.settlement.Controller;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.archive.StoredDeletions;
import dev.joulebook.warehouse.archive.StoredRuns;
import dev.joulebook.warehouse.maintenance.Compaction;
import dev.joulebook.warehouse.maintenance.IntegrityCheck;
import dev.joulebook.warehouse.maintenance.RetentionPlan;
import dev.joulebook.warehouse.maintenance.Rewrite;
import dev.joulebook.warehouse.maintenance.RowRemoval;
import dev.joulebook.warehouse.planning.SettlementPlanner;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.Retention;
import dev.joulebook.warehouse.storage.SetAsideFile;
import dev.joulebook.warehouse.storage.TableFile;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Does maintenance on the controller's thread, while nothing else rewrites files. Each step is
 * committed whole or not at all.
 */
public final class Maintenance {
  private final ServerClock clock;
  private final WarehouseWriter writer;
  private final Database database;
  private final Controller controller;
  private final Compactor compactor;
  private final SettlementDriver driver;

  public Maintenance(
      WarehouseWriter writer,
      Database database,
      Controller controller,
      Compactor compactor,
      SettlementDriver driver,
      ServerClock clock) {
    this.clock = clock;
    this.writer = writer;
    this.database = database;
    this.controller = controller;
    this.compactor = compactor;
    this.driver = driver;
  }

  public MaintenanceTask.Outcome perform(MaintenanceTask task)
      throws IOException, InterruptedException {
    database.use(writer.catalog());
    return switch (task) {
      case COMPACT -> compact();
      case DELETE -> delete();
      case DOCTOR -> examine();
      case RECOMPUTE -> recompute();
    };
  }

  private MaintenanceTask.Outcome recompute() throws IOException, InterruptedException {
    List<String> done = new ArrayList<>();
    for (SetAsideFile aside : writer.catalog().setAsideFiles()) {
      if (aside.lost() && !writer.catalog().files().contains(aside.file())) {
        writer.release(aside);
        done.add("services are now settled without the calls of " + aside.path());
      }
    }
    driver.recompute();
    return new MaintenanceTask.Outcome(done, List.of());
  }

  private MaintenanceTask.Outcome compact() throws IOException, InterruptedException {
    List<String> done = new ArrayList<>(prune().stream().toList());
    driver.catchUp();
    int before = writer.catalog().files().size();
    long bytes = bytes();
    replace(
        scratch ->
            Rewrite.all(
                Compaction.ofEverything(writer.catalog()).stream()
                    .map(merge -> merge.plan(database))
                    .toList()));
    int orphans =
        writer.deleteOrphans(
            new ServeFolder(writer.warehouse()).lastCheckpoint().orElse(clock.now()));
    writer.deleteSuperseded(clock.now());
    done.add(
        "%s of %s MB became %,d of %s MB"
            .formatted(
                Words.count(before, "file"),
                Numbers.rounded(bytes / 1e6),
                writer.catalog().files().size(),
                Numbers.rounded(bytes() / 1e6)));
    if (orphans > 0) {
      done.add("deleted " + Words.count(orphans, "unfinished file"));
    }
    return new MaintenanceTask.Outcome(done, List.of());
  }

  /** Applies the warehouse's retention, if it has one and anything is due; says what it did. */
  Optional<String> prune() throws IOException, InterruptedException {
    LocalDate kept = new Retention(writer.warehouse()).firstKept(clock.today()).orElse(null);
    if (kept == null) {
      return Optional.empty();
    }
    driver.catchUp();
    // What is frozen must be this release's result, of all the events.
    Set<String> runs = plan(kept).frozenRuns();
    controller.settle(new SettlementPlanner(runs, database), runs, run -> true);
    // That may have taken in new files, which the plan spares. From here on none is taken in.
    RetentionPlan plan = plan(kept);
    writer.freeze(plan);
    int files = replace(scratch -> new RowRemoval(database).of(plan, scratch));
    driver.catchUp();
    return files == 0
        ? Optional.empty()
        : Optional.of(
            "pruned the raw events from before %s, and froze %s%s"
                .formatted(
                    kept,
                    Words.count(plan.frozenRuns().size(), "run"),
                    plan.sparedDays().isEmpty()
                        ? ""
                        : "; kept %s of readings that something unsettled needs"
                            .formatted(Words.count(plan.sparedDays().size(), "day"))));
  }

  private RetentionPlan plan(LocalDate firstKept) {
    database.use(writer.catalog());
    return RetentionPlan.of(firstKept, driver.underWay(), database);
  }

  private MaintenanceTask.Outcome delete() throws IOException, InterruptedException {
    writer.resume();
    database.use(writer.catalog());
    List<Deletion> pending = new StoredDeletions(database).pending();
    apply(pending);
    // The other kinds are followed by an import, and results in between would be of no use.
    if (!Deletion.subjects(pending, Deletion.Scope.RUN).isEmpty()) {
      driver.catchUp();
    }
    return MaintenanceTask.Outcome.NOTHING;
  }

  /**
   * Removes what these deletions take back, all of which must be archived. They count as applied
   * only at the end, so after a crash this is done again.
   */
  public void apply(List<Deletion> deletions) throws IOException, InterruptedException {
    if (deletions.isEmpty()) {
      return;
    }
    writer.resume();
    database.use(writer.catalog());
    StoredDeletions stored = new StoredDeletions(database);
    List<String> runs = Deletion.subjects(deletions, Deletion.Scope.RUN);
    writer.commit(
        later -> {
          driver.archiveLaterEvents(deletions, writer.staging(later));
          stored.write(deletions.stream().map(Deletion::asApplied).toList(), later);
          // Marked first: afterwards nothing would say which hours they were in.
          driver.noteStale(controller.markSettled(List.of(), runs));
          writer.markUnsettled(stored.powerFiles(deletions));
          replace(scratch -> new RowRemoval(database).of(deletions));
        });
    driver.forget(runs);
    database.use(writer.catalog());
  }

  /** The cause may have passed, as that of a file that could not be read. */
  void retrySetAside() throws IOException, InterruptedException {
    database.use(writer.catalog());
    Set<String> runs = new StoredRuns(database).setAside();
    if (!runs.isEmpty()) {
      controller.settle(new SettlementPlanner(runs, database), runs, run -> true);
      driver.noteStale(controller.markSettled(List.of(), runs));
    }
    driver.noteStale(controller.markSetAsideHoursStale());
    controller.retrySetAsideFiles();
  }

  private MaintenanceTask.Outcome examine() throws IOException, InterruptedException {
    IntegrityCheck checkup = new IntegrityCheck(writer.warehouse(), database);
    List<String> problems = new ArrayList<>();
    boolean lostResults = false;
    List<TableFile> files = List.copyOf(writer.catalog().files());
    for (TableFile file : files) {
      Optional<String> damage = checkup.damage(file, PageChecksums::hold);
      if (damage.isPresent()) {
        if (file.isIn(Table.CALLS) || file.isIn(Table.SPANS)) {
          // Nothing else would show that the hours lack its calls.
          writer.settleWithout(SetAsideFile.of(file, writer.catalog(), damage.get(), true));
        }
        Optional<String> aside = writer.setAside(file);
        lostResults |= Table.COMPUTED.contains(file.table()) && !file.isIn(Table.REQUEST_SHARES);
        problems.add(
            "%s is damaged (%s)%s; %s"
                .formatted(
                    file.path(),
                    damage.get(),
                    aside.map(folder -> " and was moved to " + folder).orElse(""),
                    remedy(file)));
      }
    }
    for (SetAsideFile aside : writer.catalog().setAsideFiles()) {
      if (!aside.lost() && !writer.catalog().files().contains(aside.file())) {
        writer.release(aside);
      }
    }
    if (lostResults) {
      driver.recompute();
    } else {
      retrySetAside();
      driver.catchUp();
    }
    database.use(writer.catalog());
    problems.addAll(checkup.inconsistencies());
    return new MaintenanceTask.Outcome(
        List.of(
            "read %s, and checked the results of %s"
                .formatted(
                    Words.count(files.size(), "file"),
                    Words.count(new StoredRuns(database).names().size(), "run"))),
        problems);
  }

  private static String remedy(TableFile file) {
    if (file.isIn(Table.REQUEST_SHARES)) {
      return "request_energy lacks its runs until their next revision";
    }
    return Table.COMPUTED.stream().anyMatch(file::isIn)
        ? "its results were computed again"
        : "copy it back from a backup, or import its events again";
  }

  @FunctionalInterface
  private interface Planning {
    Rewrite plan(Path scratch) throws IOException;
  }

  private int replace(Planning planning) throws IOException, InterruptedException {
    database.use(writer.catalog());
    int files = writer.replace(scratch -> compactor.write(planning.plan(scratch), scratch));
    database.use(writer.catalog());
    return files;
  }

  private long bytes() {
    Catalog catalog = writer.catalog();
    return catalog.files().stream().mapToLong(file -> catalog.stats(file).bytes()).sum();
  }
}
