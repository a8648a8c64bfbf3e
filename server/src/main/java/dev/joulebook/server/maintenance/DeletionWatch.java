package dev.joulebook.server.maintenance;

import static java.util.Objects.requireNonNull;

import dev.joulebook.ingest.kafka.KafkaAccess;
import dev.joulebook.ingest.kafka.TopicAdmin;
import dev.joulebook.jobs.ArchiveJob;
import dev.joulebook.jobs.EventTopic;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.model.table.Table;
import dev.joulebook.server.cluster.FlinkCluster;
import dev.joulebook.server.supervision.TopicReader;
import dev.joulebook.storage.StorageFolder;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.archive.StoredDeletions;
import dev.joulebook.warehouse.storage.TableFile;
import java.util.List;
import java.util.Map;

/** Tells serve when the deletions that it has read from the topic can be applied. */
public final class DeletionWatch {
  private final Database database;
  private final TopicAdmin admin;
  private final KafkaAccess kafka;
  private final String topicId;
  private final FlinkCluster flink;
  private List<TableFile> seen = List.of();
  private volatile List<Deletion> known = List.of();
  private List<Deletion> pending = List.of();

  /**
   * Where the topic ended when the pending ones were found: all that they take back is before it.
   */
  private Map<Integer, Long> ends = Map.of();

  public DeletionWatch(
      Database database, TopicAdmin admin, KafkaAccess kafka, String topicId, FlinkCluster flink) {
    this.database = database;
    this.admin = admin;
    this.kafka = kafka;
    this.topicId = topicId;
    this.flink = flink;
    refresh();
  }

  /** For the archive job, which then never stores what they took back. Any thread may ask. */
  public List<Deletion> known() {
    return known;
  }

  /** The pending deletions, once all that they take back is archived; else none. */
  public List<Deletion> due() {
    refresh();
    return database.catalog().hasArchived(topicId, ends) ? pending : List.of();
  }

  /** Stages again what the archive holds of that which was published after these deletions. */
  void archiveLaterEvents(List<Deletion> deletions, StorageFolder staging)
      throws InterruptedException {
    refresh();
    long earliest =
        deletions.stream().mapToLong(each -> requireNonNull(each.deletedAt())).min().orElseThrow();
    Map<Integer, Long> from;
    Map<Integer, Long> to = database.catalog().offsets(topicId);
    if (to.isEmpty()) {
      return;
    }
    try (TopicReader reader = new TopicReader(kafka, to.keySet())) {
      from = reader.offsetsAfter(earliest, to);
    }
    if (!from.equals(to)) {
      EventTopic topic = new EventTopic(kafka.topic(), kafka.clientSettings());
      flink.run(ArchiveJob.afterDeletions(topic, deletions, known, from, to, staging));
    }
  }

  private void refresh() {
    List<TableFile> files = database.catalog().files(Table.DELETIONS);
    if (!files.equals(seen)) {
      StoredDeletions stored = new StoredDeletions(database);
      known = stored.all();
      List<Deletion> now = stored.pending();
      if (!now.equals(pending)) {
        ends = now.isEmpty() ? Map.of() : admin.endOffsets();
        pending = now;
      }
      seen = files;
    }
  }
}
