package dev.joulebook.warehouse.iceberg;

import dev.joulebook.storage.Storage;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;

/** Deletes the files of a table that no reader needs any more. */
final class TableCleanup {
  /** Longer than any export that may still commit them. */
  static final Duration ORPHAN_AGE = Duration.ofDays(1);

  private TableCleanup() {}

  /** Expires the snapshots that had been replaced by this time, with their files. */
  static void expireSnapshots(Table table, Instant replacedBy) {
    List<Snapshot> old =
        StreamSupport.stream(table.snapshots().spliterator(), false)
            .filter(snapshot -> snapshot.timestampMillis() <= replacedBy.toEpochMilli())
            .sorted(Comparator.comparingLong(Snapshot::sequenceNumber))
            .toList();
    if (old.size() < 2) {
      return;
    }
    // By age alone, Iceberg would keep their files until the snapshot that replaced them expires.
    ExpireSnapshots expiry = table.expireSnapshots().expireOlderThan(0);
    old.subList(0, old.size() - 1).stream()
        .map(Snapshot::snapshotId)
        .filter(id -> table.refs().values().stream().noneMatch(ref -> ref.snapshotId() == id))
        .forEach(expiry::expireSnapshotId);
    expiry.commit();
  }

  /** Deletes the data files and manifests that a killed export wrote and never committed. */
  static void deleteOrphans(
      Table table, StorageFileIo io, List<Storage.Entry> itsFiles, Instant now) throws IOException {
    Set<String> orphans =
        itsFiles.stream()
            .filter(file -> file.modified().isBefore(now.minus(ORPHAN_AGE)))
            .map(Storage.Entry::key)
            .filter(
                key ->
                    key.matches(
                        "\\w+/(data/[\\w-]+_[0-9a-f-]{36}\\.parquet|metadata/[\\w-]+\\.avro)"))
            .map(io::location)
            .collect(Collectors.toCollection(HashSet::new));
    if (orphans.isEmpty()) {
      return;
    }
    for (Snapshot snapshot : table.snapshots()) {
      orphans.remove(snapshot.manifestListLocation());
    }
    Set<ManifestFile> manifests = new HashSet<>();
    table.snapshots().forEach(snapshot -> manifests.addAll(snapshot.allManifests(io)));
    for (ManifestFile manifest : manifests) {
      orphans.remove(manifest.path());
      if (manifest.content() == ManifestContent.DATA) {
        try (CloseableIterable<String> paths =
            ManifestFiles.readPaths(manifest, io, table.specs())) {
          paths.forEach(orphans::remove);
        }
      }
    }
    orphans.forEach(io::deleteFile);
  }
}
