package dev.joulebook.server.supervision;

import dev.joulebook.jobs.ArchiveManifest;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.server.runtime.ServerClock;
import dev.joulebook.storage.Storage;
import dev.joulebook.storage.StorageFolder;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Takes what the archive job has staged into the catalog, exactly once. It accepts a manifest only
 * if that continues the offsets accepted so far, and the job always starts from those. Any thread
 * may collect; files enter the catalog only on the controller's.
 */
public final class ArchiveInbox {
  /** Holds a folder for each submission of the job, and in that one for each manifest. */
  public static final String FOLDER = ".incoming";

  /** A listing may miss a manifest's files or its forerunner, but not this often. */
  private static final int MOST_MISSES = 3;

  /** Files that wait for the controller, and the offsets with them. */
  private record Accepted(
      @Nullable String folder, List<String> files, Map<Integer, Long> offsets) {}

  private record Sighting(Instant modified, long seenAt) {}

  private final WarehouseWriter writer;
  private final Storage storage;
  private final String topicId;
  private final String ownPrefix;
  private final ServerClock clock;
  private final List<Accepted> accepted = new ArrayList<>();

  /** The folders of accepted manifests, until they are deleted. */
  private final Set<String> taken = new HashSet<>();

  private final Set<String> abandoned = new HashSet<>();
  private Map<Integer, Long> offsets;

  /** Null until the first submission; until then, those of earlier servers count. */
  private @Nullable String submission;

  /** By name, the files that the present submission writes again and again. */
  private final Map<String, Sighting> signals = new HashMap<>();

  private int misses;
  private long nextListing;

  /** How many of the accepted are in a commit that may yet be finished. The controller's own. */
  private int committing;

  public ArchiveInbox(WarehouseWriter writer, String topicId, ServerClock clock) {
    this.writer = writer;
    this.topicId = topicId;
    this.clock = clock;
    storage = writer.warehouse().storage();
    ownPrefix = FOLDER + "/" + new Fingerprint().add(topicId).hex() + "-";
    offsets = writer.catalog().offsets(topicId);
    nextListing = clock.nanoTime();
  }

  /** By partition, the first offset that no accepted file covers. */
  synchronized Map<Integer, Long> offsets() {
    return offsets;
  }

  /** When the present submission was last seen to have reached a checkpoint. */
  synchronized Optional<Long> heartbeatSeenAt() {
    return Optional.ofNullable(signals.get(ArchiveManifest.HEARTBEAT)).map(Sighting::seenAt);
  }

  /** When it was last seen to have read events that someone may wait for. */
  synchronized Optional<Long> demandSeenAt() {
    return signals.entrySet().stream()
        .filter(signal -> signal.getKey().startsWith(ArchiveManifest.DEMAND))
        .map(signal -> signal.getValue().seenAt)
        .max((one, other) -> Long.signum(one - other));
  }

  /** Whether the job stages what cannot be accepted, and so must start again. */
  synchronized boolean isOutOfStep() {
    return misses >= MOST_MISSES;
  }

  /** Passes over offsets that hold no message. */
  synchronized void skipTo(int partition, long offset) {
    moveTo(Map.of(partition, Math.max(offset, offsets.getOrDefault(partition, 0L))));
  }

  /** Sets the offsets from which a submission starts. */
  synchronized void moveTo(Map<Integer, Long> next) {
    if (!offsets.entrySet().containsAll(next.entrySet())) {
      accept(null, List.of(), next);
    }
  }

  /**
   * Ends the present submission, and returns where the next one stages.
   *
   * @throws LockLostException if the next one is another server's to start
   */
  synchronized StorageFolder nextSubmission() throws IOException {
    list();
    writer.fence();
    submission = ownPrefix + UUID.randomUUID();
    signals.clear();
    misses = 0;
    return new StorageFolder(storage.location(), submission);
  }

  /** See {@link WarehouseWriter#fence}. */
  void fence() throws IOException {
    writer.fence();
  }

  /** Accepts the manifests that have come. */
  synchronized void collect() throws IOException {
    if (clock.nanoTime() - nextListing >= 0) {
      nextListing = clock.nanoTime() + storage.pollInterval().toNanos();
      list();
    }
  }

  /** Commits all that has come. Call it on the controller's thread. */
  public void commit() throws IOException {
    writer.resume();
    collect();
    // Unless an earlier try was cut short, and has now been finished.
    if (committing == 0
        || !writer.catalog().offsets(topicId).equals(batch().get(committing - 1).offsets)) {
      committing = waiting();
      List<Accepted> batch = batch();
      if (!batch.isEmpty()) {
        writer.commit(
            batch.stream().flatMap(each -> each.files.stream()).toList(),
            topicId,
            batch.get(committing - 1).offsets);
      }
    }
    List<String> folders = batch().stream().map(Accepted::folder).filter(Objects::nonNull).toList();
    dropBatch();
    for (String folder : folders) {
      storage.deleteTree(folder);
      forget(folder);
    }
    deleteAbandoned();
  }

  private synchronized int waiting() {
    return accepted.size();
  }

  private synchronized List<Accepted> batch() {
    return List.copyOf(accepted.subList(0, committing));
  }

  private synchronized void dropBatch() {
    accepted.subList(0, committing).clear();
    committing = 0;
  }

  private synchronized void forget(String folder) {
    taken.remove(folder);
  }

  private synchronized void deleteAbandoned() throws IOException {
    if (!abandoned.isEmpty() && accepted.isEmpty()) {
      writer.fence();
      for (String folder : abandoned) {
        storage.deleteTree(folder);
      }
      abandoned.clear();
    }
  }

  private void list() throws IOException {
    SortedSet<String> keys = new TreeSet<>();
    for (Storage.Entry entry : storage.list(FOLDER)) {
      String key = entry.key();
      String name = key.substring(key.lastIndexOf('/') + 1);
      if (key.equals(submission + "/" + name)) {
        signals.merge(
            name,
            new Sighting(entry.modified(), clock.nanoTime()),
            (held, now) -> held.modified.equals(now.modified) ? held : now);
      } else if (key.startsWith(submission == null ? ownPrefix : submission + "/")) {
        keys.add(key);
      } else if (submission != null) {
        abandoned.add(FOLDER + "/" + key.split("/", -1)[1]);
      }
    }
    Map<String, ArchiveManifest> waiting = new TreeMap<>();
    int found = 0;
    for (String key : keys) {
      String folder = key.substring(0, key.lastIndexOf('/'));
      if (key.endsWith("/" + ArchiveManifest.NAME) && !taken.contains(folder)) {
        found++;
        read(key)
            .filter(manifest -> keys.containsAll(manifest.files()))
            .ifPresent(manifest -> waiting.put(folder, manifest));
      }
    }
    misses = acceptInOrder(waiting) < found ? misses + 1 : 0;
  }

  /** Returns how many it accepted. */
  private int acceptInOrder(Map<String, ArchiveManifest> waiting) {
    int start = accepted.size();
    for (int before = -1; before < accepted.size(); ) {
      before = accepted.size();
      waiting.forEach(
          (folder, manifest) -> {
            if (!taken.contains(folder) && manifest.continues(offsets)) {
              taken.add(folder);
              accept(folder, manifest.files(), manifest.ends());
            }
          });
    }
    return accepted.size() - start;
  }

  private Optional<ArchiveManifest> read(String key) throws IOException {
    try {
      return storage.readText(key).map(ArchiveManifest::parse);
    } catch (BadInputException | CharacterCodingException damaged) {
      // Its messages are read from Kafka again.
      return Optional.empty();
    }
  }

  private void accept(@Nullable String folder, List<String> files, Map<Integer, Long> ends) {
    Map<Integer, Long> next = new TreeMap<>(offsets);
    next.putAll(ends);
    offsets = next;
    accepted.add(new Accepted(folder, files, next));
  }
}
