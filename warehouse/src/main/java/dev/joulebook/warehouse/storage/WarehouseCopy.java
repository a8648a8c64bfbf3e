package dev.joulebook.warehouse.storage;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Times;
import dev.joulebook.model.table.Table;
import dev.joulebook.storage.ParallelTransfers;
import dev.joulebook.storage.Storage;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.query.Views;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;

/**
 * Copies a warehouse as one catalog describes it, and takes no lock on it. The target's catalog is
 * written last, so a copy that is cut short leaves an earlier one whole, and goes on where it was.
 */
public final class WarehouseCopy {
  /** What the copy holds, and how many of those files it did not have before. */
  public record Outcome(int files, long bytes, int newFiles) {}

  private final Storage from;
  private final Storage to;
  private final CatalogReader source;
  private final BiConsumer<Long, Long> progress;

  /** {@code progress} hears how many bytes are copied, and of how many. */
  public WarehouseCopy(Warehouse from, Warehouse to, BiConsumer<Long, Long> progress) {
    this.from = from.storage();
    this.to = to.storage();
    this.progress = progress;
    source = new CatalogReader(this.from);
  }

  public Outcome run() throws IOException {
    if ((to.location() + "/").startsWith(from.location() + "/")
        || from.location().startsWith(to.location() + "/")) {
      throw new BadInputException(
          "%s and %s overlap; copy to a place of its own"
              .formatted(from.location(), to.location()));
    }
    StoredCatalog snapshot = snapshot();
    // Before the lock too, so that a refusal leaves no trace.
    CatalogReader.Found unused = target(snapshot);
    try (Storage.Lock unusedLock =
        to.tryLock(WarehouseWriter.LOCK)
            .orElseThrow(
                () ->
                    new BadInputException(
                        "another joulebook command is writing to %s, or has just been killed; try again soon"
                            .formatted(to.location())))) {
      CatalogReader.Found found = target(snapshot);
      CatalogWriter writer = new CatalogWriter(to, found);
      StoredCatalog start =
          found.tag() != null
              ? found.stored()
              : new StoredCatalog(
                  snapshot.id(), StoredCatalog.State.UNFINISHED_COPY, Catalog.EMPTY, null);
      writer.change(stored -> start);
      return copy(snapshot, writer);
    }
  }

  private StoredCatalog snapshot() throws IOException {
    CatalogReader.Found found = source.finished();
    if (found.tag() == null) {
      throw new BadInputException(
          from.location() + " holds no warehouse; write joulebook copy FROM TO");
    }
    return found.stored();
  }

  /** Nothing may be there but an earlier copy of this warehouse, to which nobody has written. */
  private CatalogReader.Found target(StoredCatalog snapshot) throws IOException {
    CatalogReader.Found found = new CatalogReader(to).read();
    StoredCatalog held = found.stored();
    if (found.tag() == null
        ? !sizes(to).isEmpty()
        : held.state() == StoredCatalog.State.ORIGINAL || !held.id().equals(snapshot.id())) {
      throw new BadInputException(
          to.location()
              + " holds another warehouse, or a copy that has since been written to; copy to an empty place");
    }
    if (held.catalog().sequence() > snapshot.catalog().sequence()) {
      throw new BadInputException(
          "%s is a later copy than %s; copy to an empty place"
              .formatted(to.location(), from.location()));
    }
    return found;
  }

  private Outcome copy(StoredCatalog first, CatalogWriter writer) throws IOException {
    Set<TableFile> before = sizes(to).keySet();
    StoredCatalog snapshot = first;
    // Serve deletes a file some minutes after it has merged it, and a large copy takes longer.
    for (Set<TableFile> gone = copyFiles(snapshot.catalog());
        !gone.isEmpty();
        gone = copyFiles(snapshot.catalog())) {
      snapshot = snapshot();
      gone.retainAll(snapshot.catalog().files());
      if (!gone.isEmpty()) {
        throw new IllegalStateException(
            "%s/%s is missing or cut off; run doctor, and then this again"
                .formatted(from.location(), gone.iterator().next().path()));
      }
    }
    Catalog catalog = snapshot.catalog().forgetting(snapshot.catalog().superseded().keySet());
    for (String key : List.of(Retention.FILE, ExpiredOffsets.FILE)) {
      Optional<String> text = from.readText(key);
      if (text.isPresent()) {
        to.write(key, text.get());
      } else {
        to.delete(List.of(key));
      }
    }
    if (catalog.prunedBefore() != 0) {
      to.write(CatalogFile.PRUNED, Times.instant(catalog.prunedBefore()) + "\n");
    }
    to.write(Views.FILE, Views.script());
    Map<TableFile, Long> held = sizes(to);
    writer.change(stored -> new StoredCatalog(first.id(), StoredCatalog.State.COPY, catalog, null));
    to.delete(
        held.keySet().stream()
            .filter(file -> !catalog.files().contains(file))
            .map(TableFile::path)
            .toList());
    held.keySet().retainAll(catalog.files());
    return new Outcome(
        held.size(),
        held.values().stream().mapToLong(Long::longValue).sum(),
        (int) held.keySet().stream().filter(file -> !before.contains(file)).count());
  }

  /**
   * Copies the files that the target lacks, and returns those that the source no longer has whole.
   */
  private Set<TableFile> copyFiles(Catalog catalog) throws IOException {
    Map<TableFile, Long> held = sizes(to);
    Map<TableFile, Long> stored = sizes(from);
    Map<TableFile, Long> missing = new TreeMap<>();
    for (TableFile file : catalog.files()) {
      // Formats 1 and 2 record no sizes.
      long bytes =
          catalog.stats(file).isKnown()
              ? catalog.stats(file).bytes()
              : stored.getOrDefault(file, 0L);
      if (!Objects.equals(held.get(file), bytes)) {
        missing.put(file, bytes);
      }
    }
    long total = missing.values().stream().mapToLong(Long::longValue).sum();
    AtomicLong done = new AtomicLong();
    Set<TableFile> gone = ConcurrentHashMap.newKeySet();
    ParallelTransfers.forEach(
        missing.entrySet(),
        file -> {
          String key = file.getKey().path();
          Path draft = to.draft(key);
          if (from.download(key, draft) && Files.size(draft) == file.getValue()) {
            to.put(Map.of(key, draft));
            to.evict(key);
          } else {
            Files.deleteIfExists(draft);
            gone.add(file.getKey());
          }
          progress.accept(done.addAndGet(file.getValue()), total);
        });
    return gone;
  }

  private static Map<TableFile, Long> sizes(Storage storage) throws IOException {
    Map<TableFile, Long> sizes = new HashMap<>();
    storage
        .list(Table.ROOT)
        .forEach(
            entry -> TableFile.at(entry.key()).ifPresent(file -> sizes.put(file, entry.bytes())));
    return sizes;
  }
}
