package dev.joulebook.warehouse.archive;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.Times;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.maintenance.QueryFileWriter;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.storage.TableFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The deletions that a warehouse knows of. */
public record StoredDeletions(Database database) {
  /** Each once, whether or not it has been applied. */
  public List<Deletion> all() {
    return read("true");
  }

  /** Those whose events the tables may still hold. A later one of the same events settles one. */
  public List<Deletion> pending() {
    List<Deletion> all = all();
    Map<String, List<Deletion>> applied =
        read("applied").stream().collect(Collectors.groupingBy(Deletion::subject));
    return all.stream()
        .filter(
            each ->
                applied.getOrDefault(each.subject(), List.of()).stream()
                    .noneMatch(done -> done.includes(each)))
        .toList();
  }

  /** Writes them into a scratch folder. */
  public void write(List<Deletion> deletions, Path scratch) throws IOException {
    new QueryFileWriter(database, scratch)
        .write(Table.DELETIONS, Sql.rows(Deletion.class, deletions), 2048);
  }

  /** The files of readings that deletions of single meters can reach. */
  public List<TableFile> powerFiles(List<Deletion> deletions) {
    return deletions.stream()
        .filter(each -> each.scope() == Deletion.Scope.READINGS)
        .flatMap(
            each ->
                database
                    .catalog()
                    .files(
                        Table.POWER,
                        Times.utcDay(requireNonNull(each.since())),
                        Times.utcDay(requireNonNull(each.until())))
                    .stream())
        .distinct()
        .toList();
  }

  private List<Deletion> read(String condition) {
    List<Deletion> found = new ArrayList<>();
    if (!database.catalog().files(Table.DELETIONS).isEmpty()) {
      StoredEvents events = new StoredEvents(database);
      events.each(
          "SELECT DISTINCT 'deletion' AS type, * EXCLUDE (applied) FROM (%s) ORDER BY ALL"
              .formatted(events.select(Table.DELETIONS, condition)),
          row -> found.add((Deletion) EventReader.read(row)));
    }
    return found;
  }
}
