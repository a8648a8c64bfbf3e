package dev.joulebook.server.supervision;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.jobs.ArchiveManifest;
import dev.joulebook.jobs.parquet.TableFiles;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Reject;
import dev.joulebook.server.runtime.ServerClock;
import dev.joulebook.storage.StorageFolder;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ArchiveInboxTest {
  private final ServerClock clock =
      new ServerClock() {
        private long looks;

        @Override
        public long nanoTime() {
          return ++looks * Times.SECOND;
        }

        @Override
        public Instant now() {
          return Instant.EPOCH;
        }
      };

  private Warehouse warehouse;
  private WarehouseWriter writer;
  private ArchiveInbox inbox;

  @BeforeEach
  void open(@TempDir Path folder) throws IOException {
    warehouse = new Warehouse(folder);
    writer = WarehouseWriter.tryOpen(warehouse).orElseThrow();
    inbox = new ArchiveInbox(writer, "topic", clock);
  }

  @AfterEach
  void close() throws IOException {
    writer.close();
  }

  /** Stages a row for each offset of partition 0, and returns the file's key. */
  private String stage(StorageFolder submission, long from, long first, long to)
      throws IOException {
    String folder = submission.key() + "/" + UUID.randomUUID();
    try (TableFiles files = new TableFiles(warehouse.storage(), folder)) {
      for (int offset = (int) first; offset < to; offset++) {
        files.write("rejects", new Reject("id" + offset, "kafka", offset, "MALFORMED", "", null));
      }
      ArchiveManifest manifest =
          new ArchiveManifest(files.store(), Map.of(0, new ArchiveManifest.Range(from, first, to)));
      warehouse.storage().write(folder + "/" + ArchiveManifest.NAME, manifest.json());
      return manifest.files().get(0);
    }
  }

  @Test
  void aDemandIsSeenOnceAndEndsWithItsSubmission() throws IOException {
    warehouse.storage().write(inbox.nextSubmission().key() + "/" + ArchiveManifest.DEMAND + 1, "");
    inbox.collect();
    long seenAt = inbox.demandSeenAt().orElseThrow();
    inbox.collect();
    assertThat(inbox.demandSeenAt()).contains(seenAt);
    assertThat(inbox.heartbeatSeenAt()).isEmpty();

    inbox.nextSubmission();
    inbox.collect();
    assertThat(inbox.demandSeenAt()).isEmpty();
  }

  private String committed() throws IOException {
    inbox.commit();
    try (Database database = new Database(warehouse)) {
      return database.query("SELECT line FROM _rejects ORDER BY 1").rows().stream()
              .map(row -> String.valueOf(row.get(0)))
              .collect(joining(" "))
          + " to "
          + database.catalog().offsets("topic").get(0);
    }
  }

  @Test
  void manifestsAreCommittedInTheOrderOfTheirOffsets() throws IOException {
    StorageFolder job = inbox.nextSubmission();
    stage(job, 0, 0, 2);
    stage(job, 3, 5, 6);
    assertThat(committed()).isEqualTo("0 1 to 2");
    stage(job, 2, 2, 3);
    assertThat(committed()).isEqualTo("0 1 2 5 to 6");

    // The marker of a transaction, which the job knows nothing of.
    inbox.skipTo(0, 7);
    stage(job, 6, 7, 8);
    assertThat(committed()).isEqualTo("0 1 2 5 7 to 8");
    assertThat(inbox.isOutOfStep()).isFalse();
    assertThat(warehouse.storage().list(ArchiveInbox.FOLDER)).isEmpty();
  }

  @Test
  void aJobThatRepeatsMessagesOrLosesAFileIsOutOfStep() throws IOException {
    StorageFolder job = inbox.nextSubmission();
    stage(job, 0, 0, 2);
    assertThat(committed()).isEqualTo("0 1 to 2");
    stage(job, 0, 0, 3);
    warehouse.storage().delete(List.of(stage(job, 2, 2, 4)));
    for (int look = 0; look < 3; look++) {
      assertThat(committed()).isEqualTo("0 1 to 2");
    }
    assertThat(inbox.isOutOfStep()).isTrue();
  }

  @Test
  void aNewServerTakesWhatWasLeftAndThenIgnoresTheOldJob() throws IOException {
    StorageFolder old = inbox.nextSubmission();
    stage(old, 0, 0, 2);
    inbox.collect();
    stage(old, 2, 2, 3);
    writer.close();
    writer = WarehouseWriter.tryOpen(warehouse).orElseThrow();
    inbox = new ArchiveInbox(writer, "topic", clock);

    StorageFolder next = inbox.nextSubmission();
    assertThat(inbox.offsets()).isEqualTo(Map.of(0, 3L));
    stage(old, 3, 3, 4);
    assertThat(committed()).isEqualTo("0 1 2 to 3");
    stage(next, 3, 3, 5);
    assertThat(committed()).isEqualTo("0 1 2 3 4 to 5");
    assertThat(warehouse.storage().list(ArchiveInbox.FOLDER)).isEmpty();
  }
}
