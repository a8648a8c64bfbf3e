package dev.joulebook.cli.pipeline;

import dev.joulebook.jobs.parquet.PageChecksums;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Checkup;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Disk;
import dev.joulebook.warehouse.Merge;
import dev.joulebook.warehouse.OrderBook;
import dev.joulebook.warehouse.Removal;
import dev.joulebook.warehouse.Retention;
import dev.joulebook.warehouse.StaleHours;
import dev.joulebook.warehouse.StoredRuns;
import dev.joulebook.warehouse.TableFile;
import dev.joulebook.warehouse.WarehouseWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Does upkeep on the controller's thread, while nothing else rewrites files. Each step is committed
 * whole or not at all.
 */
final class Chores {
  /** Settling, as the pipeline that holds the warehouse does it. */
  @FunctionalInterface
  interface Settling {
    void run() throws IOException, InterruptedException;
  }

  @FunctionalInterface
  private interface Rewriting {
    List<TableFile> into(Path scratch) throws IOException;
  }

  private final WarehouseWriter writer;
  private final Database database;
  private final Controller controller;
  private final Settling catchUp;
  private final Settling recompute;

  Chores(
      WarehouseWriter writer,
      Database database,
      Controller controller,
      Settling catchUp,
      Settling recompute) {
    this.writer = writer;
    this.database = database;
    this.controller = controller;
    this.catchUp = catchUp;
    this.recompute = recompute;
  }

  Chore.Outcome perform(Chore chore) throws IOException, InterruptedException {
    database.use(writer.catalog());
    return switch (chore.kind()) {
      case COMPACT -> compact();
      case DELETE -> delete(chore.run());
      case DOCTOR -> examine();
    };
  }

  private Chore.Outcome compact() throws IOException, InterruptedException {
    List<String> done = new ArrayList<>(prune().stream().toList());
    catchUp.run();
    int before = writer.catalog().files().size();
    long bytes = bytes();
    for (Merge merge : Merge.ofEverything(writer.catalog())) {
      replace(scratch -> merge.write(writer.warehouse(), database, scratch));
    }
    int orphans =
        writer.deleteOrphans(
            new ServeFolder(writer.warehouse()).lastCheckpoint().orElse(Instant.now()));
    writer.deleteSuperseded(Instant.now());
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
    return new Chore.Outcome(done, List.of());
  }

  /** Applies the warehouse's retention, if it has one and anything is due; says what it did. */
  Optional<String> prune() throws IOException, InterruptedException {
    LocalDate kept =
        new Retention(writer.warehouse()).firstKept(LocalDate.now(ZoneOffset.UTC)).orElse(null);
    if (kept == null) {
      return Optional.empty();
    }
    catchUp.run();
    database.use(writer.catalog());
    // What is frozen must be this release's result, of all the events.
    Set<String> runs = Removal.restingOn(kept, database);
    controller.settle(new OrderBook(runs, database), runs, run -> true);
    writer.freezeBefore(kept);
    int files = replace(scratch -> new Removal(database, scratch).before(kept));
    catchUp.run();
    return files == 0
        ? Optional.empty()
        : Optional.of(
            "pruned the raw events from before %s, and froze %s"
                .formatted(kept, Words.count(runs.size(), "run")));
  }

  private Chore.Outcome delete(String run) throws IOException, InterruptedException {
    new StoredRuns(database).require(run);
    // Marked first: afterwards nothing would say which hours had the run in them.
    StaleHours hours = controller.markSettled(List.of(), List.of(run));
    replace(scratch -> new Removal(database, scratch).ofRun(run));
    controller.settleHours(hours);
    return new Chore.Outcome(List.of("deleted run " + run), List.of());
  }

  private Chore.Outcome examine() throws IOException, InterruptedException {
    Checkup checkup = new Checkup(writer.warehouse(), database);
    List<String> problems = new ArrayList<>();
    boolean lostResults = false;
    List<TableFile> files = List.copyOf(writer.catalog().files());
    for (TableFile file : files) {
      Optional<String> damage = checkup.damage(file, PageChecksums::hold);
      if (damage.isPresent()) {
        Path aside = writer.setAside(file);
        lostResults |= file.isIn(Table.RESULTS) || file.isIn(Table.HOST_HOURS);
        problems.add(
            "%s is damaged (%s)%s; %s"
                .formatted(
                    file.path(),
                    damage.get(),
                    Files.exists(aside) ? " and was moved to " + aside.getParent() : "",
                    remedy(file)));
      }
    }
    (lostResults ? recompute : catchUp).run();
    database.use(writer.catalog());
    problems.addAll(checkup.inconsistencies());
    return new Chore.Outcome(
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

  private int replace(Rewriting rewriting) throws IOException {
    database.use(writer.catalog());
    Path scratch = writer.scratch();
    try {
      List<TableFile> replaced = rewriting.into(scratch);
      writer.supersede(replaced, scratch, Instant.now());
      database.use(writer.catalog());
      return replaced.size();
    } finally {
      Disk.deleteTree(scratch);
    }
  }

  private long bytes() throws IOException {
    long bytes = 0;
    for (TableFile file : writer.catalog().files()) {
      bytes += Files.size(writer.warehouse().path(file));
    }
    return bytes;
  }
}
