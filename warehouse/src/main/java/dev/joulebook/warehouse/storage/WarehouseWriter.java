package dev.joulebook.warehouse.storage;

import dev.joulebook.model.Times;
import dev.joulebook.model.result.HourFailure;
import dev.joulebook.storage.Storage;
import dev.joulebook.storage.StorageFolder;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.maintenance.RetentionPlan;
import dev.joulebook.warehouse.planning.StaleHours;
import dev.joulebook.warehouse.query.Views;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.UnaryOperator;

/**
 * Holds a warehouse's lock, and is alone in changing its catalog. Any step may be cut short: the
 * next writer finishes it or discards it.
 *
 * <p>New files are staged outside the tables. A commit first records in the catalog that they are
 * to be moved in, which a writer that has lost its lock cannot do; then it moves and lists them.
 */
public final class WarehouseWriter implements Closeable {
  static final String LOCK = ".lock";

  /** Long enough for a query that listed the old files to finish. */
  private static final Duration SUPERSEDED_GRACE = Duration.ofMinutes(10);

  /** No checkpoint this much younger than a file still refers to it. */
  private static final Duration ORPHAN_AGE = Duration.ofHours(1);

  private final Warehouse warehouse;
  private final Storage storage;
  private final Storage.Lock lock;
  private final CatalogWriter catalogs;
  private final ScratchFolders scratches;
  private final FileStatsReader stats;

  private WarehouseWriter(Warehouse warehouse, Storage.Lock lock) throws IOException {
    this.warehouse = warehouse;
    this.lock = lock;
    storage = warehouse.storage();
    catalogs = new CatalogWriter(storage, new CatalogReader(storage).finished());
    scratches = new ScratchFolders(storage);
    stats = new FileStatsReader(warehouse);
  }

  /** Creates the warehouse if need be. Empty if another writer holds it. */
  public static Optional<WarehouseWriter> tryOpen(Warehouse warehouse) throws IOException {
    Optional<Storage.Lock> lock = warehouse.storage().tryLock(LOCK);
    if (lock.isEmpty()) {
      return Optional.empty();
    }
    Closeable opened = lock.get();
    try {
      WarehouseWriter writer = new WarehouseWriter(warehouse, lock.get());
      opened = writer;
      writer.recover();
      return Optional.of(writer);
    } catch (IOException | RuntimeException failure) {
      opened.close();
      throw failure;
    }
  }

  public Warehouse warehouse() {
    return warehouse;
  }

  public Catalog catalog() {
    return catalogs.stored().catalog();
  }

  /**
   * A new local folder for work in progress. Unless it is committed, it goes when the writer does.
   */
  public synchronized Path scratch() throws IOException {
    return scratches.create();
  }

  /** Where Flink's tasks write what is to be committed with a scratch folder. */
  public StorageFolder staging(Path scratch) {
    return new StorageFolder(storage.location(), ScratchFolders.key(scratch));
  }

  /** Deletes a scratch folder, unless a commit that is not finished may need it. */
  public synchronized void discard(Path scratch) throws IOException {
    if (!hasUnfinishedCommit()) {
      scratches.delete(scratch);
    }
  }

  /** Adds the table files of a {@link #scratch} folder to the warehouse: all of them, or none. */
  public void commit(Path staged) throws IOException {
    supersede(List.of(), staged, Instant.now());
  }

  /** Work that writes table files into a scratch folder. */
  @FunctionalInterface
  public interface Staging {
    void writeInto(Path scratch) throws IOException, InterruptedException;
  }

  /** Adds the files that some work writes: all of them, or none. */
  public void commit(Staging work) throws IOException, InterruptedException {
    Path files = scratch();
    try {
      work.writeInto(files);
      commit(files);
    } finally {
      discard(files);
    }
  }

  /** Adds staged files together with the offsets of a topic that the tables then cover. */
  public void commit(List<String> stagedKeys, String topicId, Map<Integer, Long> offsets)
      throws IOException {
    commit(new PendingCommit(stagedKeys, List.of(), Map.of(topicId, offsets)), Instant.now());
  }

  /** Work that writes files in the place of others, and returns those. */
  @FunctionalInterface
  public interface Rewriting {
    List<TableFile> into(Path scratch) throws IOException, InterruptedException;
  }

  /** Carries out a rewrite whole or not at all, and returns how many files it replaced. */
  public int replace(Rewriting rewriting) throws IOException, InterruptedException {
    Path files = scratch();
    try {
      List<TableFile> replaced = rewriting.into(files);
      supersede(replaced, files, Instant.now());
      return replaced.size();
    } finally {
      discard(files);
    }
  }

  /** Puts the files of a scratch folder in the place of others: all of them, or none. */
  public void supersede(Collection<TableFile> inputs, Path staged, Instant now) throws IOException {
    List<String> keys = scratches.stage(staged);
    if (!inputs.isEmpty() || !keys.isEmpty()) {
      commit(new PendingCommit(keys, List.copyOf(inputs), Map.of()), now);
    }
    discard(staged);
  }

  private synchronized void commit(PendingCommit commit, Instant now) throws IOException {
    resume();
    if (!catalog().files().containsAll(commit.replaces())) {
      throw new IllegalStateException(
          "files were replaced while they were being rewritten; try again");
    }
    if (!commit.staged().isEmpty()) {
      catalogs.change(
          stored -> new StoredCatalog(stored.id(), stored.state(), stored.catalog(), commit));
    }
    finish(commit, now);
  }

  private void finish(PendingCommit commit, Instant now) throws IOException {
    Map<String, String> moves = new HashMap<>();
    commit
        .staged()
        .forEach(key -> PendingCommit.target(key).ifPresent(file -> moves.put(key, file.path())));
    storage.move(moves);
    Map<TableFile, FileStats> added =
        stats.read(moves.values().stream().map(TableFile::new).toList());
    catalogs.change(
        stored ->
            new StoredCatalog(
                stored.id(),
                stored.state(),
                stored
                    .catalog()
                    .superseding(commit.replaces(), added, now.getEpochSecond())
                    .covering(commit.offsets()),
                null));
  }

  /**
   * Finishes the commit that a failure cut short, if one did. Call it before planning more work.
   *
   * @throws LockLostException if another writer has taken over
   */
  public synchronized void resume() throws IOException {
    if (lock.isLost()) {
      throw new LockLostException(storage.location());
    }
    catalogs.confirm();
    PendingCommit pending = catalogs.stored().pending();
    if (pending != null) {
      finish(pending, Instant.now());
    }
  }

  /**
   * Proves by a write that no other writer has taken over. Whatever was listed before this call is
   * therefore no work of a later writer's.
   */
  public synchronized void fence() throws IOException {
    catalogs.change(stored -> stored);
  }

  /** Lists the table files that the catalog lacks, as after it was lost. It looks at every file. */
  public synchronized void adopt() throws IOException {
    resume();
    adopt(warehouse.scan());
  }

  private void adopt(Set<TableFile> stored) throws IOException {
    Catalog catalog = catalog();
    Map<TableFile, FileStats> found =
        stats.read(
            stored.stream()
                .filter(
                    file ->
                        !catalog.files().contains(file) && !catalog.superseded().containsKey(file))
                .toList());
    if (!found.isEmpty()) {
      record(last -> last.adopting(found));
    }
  }

  /**
   * Takes a damaged file out of the tables, and returns the folder that now has it, if any does.
   */
  public Optional<String> setAside(TableFile file) throws IOException {
    // In this order a crash between the two leaves it to be adopted, and found, again.
    record(catalog -> catalog.without(List.of(file)));
    if (!storage.exists(file.path())) {
      return Optional.empty();
    }
    storage.move(Map.of(file.path(), "damaged/" + file.path().replace('/', '-')));
    return Optional.of(storage.location() + "/damaged");
  }

  /** Has production traffic settled without a damaged file, which stays where it is. */
  public void settleWithout(SetAsideFile damaged) throws IOException {
    record(catalog -> catalog.settingAside(damaged));
  }

  /** Undoes that, and has all that the file may have a part in settled again. */
  public void release(SetAsideFile mended) throws IOException {
    record(catalog -> catalog.releasing(mended));
  }

  /** From here on, no hour whose readings the plan gives up is settled again. */
  public void freeze(RetentionPlan plan) throws IOException {
    fence();
    Pruning next =
        catalog()
            .pruning()
            .then(
                plan.firstKept().toEpochDay() * Times.DAY,
                // A rebuilt catalog counts from the start again.
                Math.max(catalog().sequence(), plan.newestSequence()),
                plan.sparedDays());
    storage.write(CatalogFile.PRUNED, Times.instant(next.before()) + "\n");
    record(catalog -> catalog.pruned(next));
  }

  /**
   * Deletes what failed jobs of format 1 or 2 left unfinished, and returns how many files that was.
   */
  public int deleteOrphans(Instant lastCheckpoint) throws IOException {
    int deleted = 0;
    for (Path unfinished : warehouse.filesInProgress()) {
      try {
        if (Files.getLastModifiedTime(unfinished)
            .toInstant()
            .isBefore(lastCheckpoint.minus(ORPHAN_AGE))) {
          Files.delete(unfinished);
          deleted++;
        }
      } catch (NoSuchFileException committedMeanwhile) {
        // So it was no orphan.
      }
    }
    return deleted;
  }

  public void deleteSuperseded(Instant now) throws IOException {
    List<TableFile> due =
        catalog().superseded().entrySet().stream()
            .filter(file -> file.getValue() <= now.minus(SUPERSEDED_GRACE).getEpochSecond())
            .map(Map.Entry::getKey)
            .toList();
    if (!due.isEmpty()) {
      storage.delete(due.stream().map(TableFile::path).toList());
      record(catalog -> catalog.forgetting(due));
    }
  }

  /**
   * Records that runs' results now reflect these files, and that these hours' results do not yet.
   */
  public void markSettled(Collection<TableFile> files, Collection<Long> staleHours)
      throws IOException {
    if (!files.isEmpty() || !staleHours.isEmpty()) {
      record(catalog -> catalog.settling(files, staleHours));
    }
  }

  /** Has all that rests on these files settled again. */
  public void markUnsettled(Collection<TableFile> files) throws IOException {
    if (!files.isEmpty()) {
      record(catalog -> catalog.unsettling(files));
    }
  }

  /**
   * The hours were settled as of that sequence, but for the failures; those in {@code again} have
   * been touched since.
   */
  public void markHoursSettled(
      StaleHours hours, long asOf, Set<Long> again, List<HourFailure> failures) throws IOException {
    record(
        catalog ->
            catalog.settlingHours(hours.hosts().keySet(), hours::has, asOf, again, failures));
  }

  @Override
  public synchronized void close() throws IOException {
    try (lock;
        stats) {
      if (!hasUnfinishedCommit()) {
        scratches.deleteOwn();
      }
    }
  }

  private boolean hasUnfinishedCommit() {
    return catalogs.isInDoubt() || catalogs.stored().pending() != null;
  }

  private synchronized void record(UnaryOperator<Catalog> change) throws IOException {
    resume();
    catalogs.change(stored -> stored.with(change.apply(stored.catalog())));
  }

  private synchronized void recover() throws IOException {
    List<Path> abandoned = scratches.all();
    List<String> lists =
        new ArrayList<>(
            storage.list(FileIndex.FOLDER).stream()
                .map(Storage.Entry::key)
                .filter(CatalogFile.LIST_KEY.asMatchPredicate())
                .toList());
    takeOver();
    resume();
    for (Path scratch : abandoned) {
      Optional<PendingCommit> sealed = scratches.sealedByEarlierFormat(scratch);
      if (sealed.isPresent()) {
        finish(sealed.get(), Instant.now());
      }
      scratches.delete(scratch);
    }
    lists.removeAll(catalog().index().listKeys());
    storage.delete(lists);
    reconcile(warehouse.scan());
    // It may be from another release.
    storage.write(Views.FILE, Views.script());
    if (!catalog().superseded().isEmpty()) {
      // An earlier format did not keep them apart.
      storage.write(CatalogFile.SUPERSEDED, CatalogFile.supersededJson(catalog()));
    }
    deleteSuperseded(Instant.now());
  }

  /** The write shuts out any earlier writer that is still alive. */
  private void takeOver() throws IOException {
    if (catalogs.stored().state() == StoredCatalog.State.ORIGINAL) {
      fence();
      return;
    }
    // What a copy does not list is from a later copy that was cut short.
    Set<TableFile> unlisted = warehouse.scan();
    unlisted.removeIf(catalog().files()::contains);
    fence();
    storage.delete(unlisted.stream().map(TableFile::path).toList());
    catalogs.change(
        stored ->
            new StoredCatalog(
                UUID.randomUUID().toString(),
                StoredCatalog.State.ORIGINAL,
                stored.catalog(),
                null));
  }

  /**
   * Makes the catalog agree with the stored files, and adds the statistics that earlier formats
   * lack.
   */
  private void reconcile(Set<TableFile> stored) throws IOException {
    if (!stored.containsAll(catalog().files())) {
      record(catalog -> catalog.withoutLostResults(stored));
    }
    Map<TableFile, FileStats> described =
        stats.read(
            catalog().files().stream().filter(file -> !catalog().stats(file).isKnown()).toList());
    if (!described.isEmpty()) {
      record(catalog -> catalog.indexed(catalog.index().with(described)));
    }
    adopt(stored);
  }
}
