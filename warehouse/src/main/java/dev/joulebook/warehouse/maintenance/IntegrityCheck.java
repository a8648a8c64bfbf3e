package dev.joulebook.warehouse.maintenance;

import dev.joulebook.model.Words;
import dev.joulebook.model.result.RunResult;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.archive.SetAside;
import dev.joulebook.warehouse.archive.StoredRuns;
import dev.joulebook.warehouse.storage.ExpiredOffsets;
import dev.joulebook.warehouse.storage.TableFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** Looks for what is wrong with a warehouse. */
public final class IntegrityCheck {
  private final Warehouse warehouse;
  private final Database database;

  public IntegrityCheck(Warehouse warehouse, Database database) {
    this.warehouse = warehouse;
    this.database = database;
  }

  /**
   * Why a file is damaged, if it is. Every value is read. {@code pagesIntact} checks its pages' own
   * checksums.
   */
  public Optional<String> damage(TableFile file, Predicate<Path> pagesIntact) throws IOException {
    // What is stored counts, and not this machine's copy of it.
    warehouse.storage().fetchAgain(file.path());
    Path path = warehouse.path(file);
    if (!Files.exists(path)) {
      return Optional.of("it is missing");
    }
    // A file that may not be read is not damaged, and must not be set aside.
    Files.newInputStream(path).close();
    if (!QueryFileWriter.matchesItsName(path) || !pagesIntact.test(path)) {
      return Optional.of("it is cut off, or fails its checksum");
    }
    try {
      database.rows(
          "SELECT max(hash(COLUMNS(*))) FROM " + database.scan(file.table(), List.of(file)),
          List.of());
      return Optional.empty();
    } catch (IllegalStateException unreadable) {
      if (String.valueOf(unreadable.getMessage()).contains("Out of Memory")) {
        throw unreadable;
      }
      return Optional.of("DuckDB cannot read it");
    }
  }

  /** Where results and the events that they rest on disagree, each with its remedy. */
  public List<String> inconsistencies() throws IOException {
    List<String> found = new ArrayList<>(SetAside.in(database).warnings());
    found.addAll(new ExpiredOffsets(warehouse).warnings());
    StoredRuns stored = new StoredRuns(database);
    BiConsumer<Collection<String>, String> report =
        (names, text) -> {
          if (!names.isEmpty()) {
            found.add(text.formatted(Words.some(names)));
          }
        };
    report.accept(
        stored.texts(
            """
        SELECT run FROM _newest
        LEFT JOIN (SELECT run, count(DISTINCT id) AS held FROM _requests GROUP BY run) USING (run)
        LEFT JOIN (SELECT run, arg_max((event ->> 'requests')::BIGINT, (version, (event ->> 'requests')::BIGINT)) AS announced
          FROM _run_events WHERE type = 'run_end' GROUP BY run) USING (run)
        WHERE state = 'complete' AND coalesce(held, 0) < coalesce(announced, 1e18) AND run NOT IN (SELECT run FROM _run_events WHERE type = 'frozen')
        """),
        "the archive no longer has all events of %s; import them again, or recompute withholds their figures");
    report.accept(
        stored.texts(
            """
        SELECT DISTINCT host FROM (SELECT DISTINCT host, hour::DATE AS day FROM _host_hours WHERE energy_wh IS NOT NULL AND epoch_ns(hour) >= %d)
        ANTI JOIN (SELECT DISTINCT host, sampled_at::DATE AS day FROM _power) USING (host, day)
        """
                .formatted(database.catalog().pruning().frozenBefore())),
        "the archive no longer has some days' readings of %s; import them again");
    if (database.catalog().unsettled().isEmpty()) {
      SortedSet<String> unsettled = stored.names();
      unsettled.removeAll(stored.newest().keySet());
      report.accept(unsettled, "there is no result for %s; run recompute");
    }
    report.accept(
        stored.texts("SELECT run FROM _newest WHERE algorithm < " + RunResult.ALGORITHM),
        "an earlier release computed the results of %s; run recompute");
    report.accept(
        stored.texts("SELECT host FROM assignment_conflicts"),
        "assignments of %s overlap; see the assignment_conflicts view");
    return found;
  }
}
