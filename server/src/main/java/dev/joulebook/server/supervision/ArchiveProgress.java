package dev.joulebook.server.supervision;

import dev.joulebook.ingest.kafka.KafkaAccess;
import dev.joulebook.ingest.kafka.TopicAdmin;
import dev.joulebook.jobs.ArchiveJob;
import dev.joulebook.model.Times;
import dev.joulebook.server.runtime.ServerClock;
import dev.joulebook.warehouse.storage.ExpiredOffsets;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Follows the archive job through the topic. It finds the two ways in which a job that looks well
 * loses events: Kafka deletes them first, or the job no longer reads.
 */
public final class ArchiveProgress {
  /** A partition's offset, which has had messages behind it since some time. */
  private record Standstill(long offset, long since) {}

  /** Longer than a message takes to be staged while checkpoints come every second. */
  private static final long MARKER_WAIT_NANOS = 3 * Times.SECOND;

  private final TopicAdmin admin;
  private final KafkaAccess kafka;
  private final String group;
  private final ArchiveInbox inbox;
  private final ExpiredOffsets expired;
  private final Consumer<String> notes;
  private final ServerClock clock;

  /** Of the offsets that the job shows as its group's. */
  private final Map<Integer, Standstill> standing = new HashMap<>();

  /** Of the inbox's offsets. */
  private final Map<Integer, Standstill> unarchived = new HashMap<>();

  /** By partition, where Kafka's log began at the last look; any loss before that is reported. */
  private Map<Integer, Long> reported = Map.of();

  public ArchiveProgress(
      TopicAdmin admin,
      KafkaAccess kafka,
      String group,
      ArchiveInbox inbox,
      ExpiredOffsets expired,
      Consumer<String> notes,
      ServerClock clock) {
    this.admin = admin;
    this.kafka = kafka;
    this.group = group;
    this.inbox = inbox;
    this.expired = expired;
    this.notes = notes;
    this.clock = clock;
  }

  /** Where a new submission of the job is to start. No other may be staging. */
  Map<Integer, Long> startOffsets() throws IOException {
    Map<Integer, Long> starts = reportExpired();
    Map<Integer, Long> next = highest(inbox.offsets(), starts);
    admin
        .endOffsets()
        .forEach(
            (partition, end) -> {
              if (next.getOrDefault(partition, 0L) > end) {
                notes.accept(
                    "partition %d of %s ends before what is archived, as after a restore of Kafka; reading it from its start, which changes no figure"
                        .formatted(partition, kafka.topic()));
                next.put(partition, starts.getOrDefault(partition, 0L));
              }
            });
    inbox.moveTo(next);
    return next;
  }

  /** Returns where Kafka's log begins. What went before the topic was first read is no loss. */
  private Map<Integer, Long> reportExpired() throws IOException {
    Map<Integer, Long> starts = admin.startOffsets();
    inbox.collect();
    Map<Integer, Long> accounted = highest(inbox.offsets(), reported);
    for (Map.Entry<Integer, Long> start : starts.entrySet()) {
      long next = accounted.getOrDefault(start.getKey(), start.getValue());
      if (next < start.getValue()) {
        expired.add(
            new ExpiredOffsets.Range(
                kafka.topic(), start.getKey(), next, start.getValue() - 1, clock.now().toString()));
        expired.warnings().forEach(notes);
      }
    }
    reported = starts;
    return starts;
  }

  /**
   * Reports what has expired, and returns the lag in messages.
   *
   * @param brisk whether checkpoints come every second
   */
  long look(boolean brisk) throws IOException {
    long now = clock.nanoTime();
    Map<Integer, Long> starts = reportExpired();
    Map<Integer, Long> ends = admin.endOffsets();
    passMarkers(
        ends, now, MARKER_WAIT_NANOS + (brisk ? 0 : ArchiveJob.CHECKPOINT_INTERVAL.toNanos()));
    Map<Integer, Long> committed = admin.committedOffsets(group);
    Map<Integer, Long> done = highest(starts, committed);
    note(standing, done, ends, now);
    long lag = 0;
    for (Map.Entry<Integer, Long> end : ends.entrySet()) {
      lag += Math.max(0, end.getValue() - done.getOrDefault(end.getKey(), 0L));
    }
    if (lag > 0 && committed.isEmpty()) {
      admin.requireMayCommit(group);
    }
    return lag;
  }

  /** A partition whose offset has stood still since before an instant, with messages behind it. */
  Optional<Integer> stalledSince(long instant) {
    for (Map.Entry<Integer, Standstill> partition : List.copyOf(standing.entrySet())) {
      if (partition.getValue().since - instant < 0) {
        if (endOfMarkers(partition.getKey(), partition.getValue().offset).isEmpty()) {
          return Optional.of(partition.getKey());
        }
        standing.remove(partition.getKey());
      }
    }
    return Optional.empty();
  }

  /** Whether a partition has stood still since before an instant, as far as the last look knows. */
  boolean stands(int partition, long instant) {
    Standstill held = standing.get(partition);
    return held != null && held.since - instant < 0;
  }

  /** The job never sees the markers of transactions, so it cannot say that it has passed them. */
  private void passMarkers(Map<Integer, Long> ends, long now, long waitNanos) {
    note(unarchived, inbox.offsets(), ends, now);
    for (Map.Entry<Integer, Standstill> partition : List.copyOf(unarchived.entrySet())) {
      if (now - partition.getValue().since > waitNanos) {
        unarchived.remove(partition.getKey());
        endOfMarkers(partition.getKey(), partition.getValue().offset)
            .ifPresent(end -> inbox.skipTo(partition.getKey(), end));
      }
    }
  }

  /** Where a partition ends, if it holds no message from this offset on. */
  private Optional<Long> endOfMarkers(int partition, long offset) {
    try (TopicReader reader = new TopicReader(kafka, Set.of(partition))) {
      Map<Integer, Long> ends = reader.endOffsets();
      return reader.hasMessages(Map.of(partition, offset), ends)
          ? Optional.empty()
          : Optional.ofNullable(ends.get(partition));
    }
  }

  private static void note(
      Map<Integer, Standstill> standstills,
      Map<Integer, Long> offsets,
      Map<Integer, Long> ends,
      long now) {
    ends.forEach(
        (partition, end) -> {
          long offset = offsets.getOrDefault(partition, 0L);
          standstills.compute(
              partition,
              (same, held) ->
                  offset >= end
                      ? null
                      : held != null && held.offset == offset ? held : new Standstill(offset, now));
        });
  }

  private static Map<Integer, Long> highest(Map<Integer, Long> one, Map<Integer, Long> other) {
    Map<Integer, Long> highest = new TreeMap<>(one);
    other.forEach((partition, offset) -> highest.merge(partition, offset, Math::max));
    return highest;
  }
}
