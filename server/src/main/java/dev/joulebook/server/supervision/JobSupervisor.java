package dev.joulebook.server.supervision;

import dev.joulebook.ingest.kafka.KafkaAccess;
import dev.joulebook.jobs.ArchiveJob;
import dev.joulebook.jobs.EventTopic;
import dev.joulebook.jobs.LiveJob;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.model.live.Signal;
import dev.joulebook.server.cluster.FlinkCluster;
import dev.joulebook.server.runtime.FailureMessages;
import dev.joulebook.server.runtime.ServerClock;
import dev.joulebook.storage.StorageFolder;
import dev.joulebook.warehouse.Warehouse;
import java.io.Closeable;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.jspecify.annotations.Nullable;

/** Keeps the two long-running jobs running, and knows whether events are getting through. */
public final class JobSupervisor implements Closeable {
  private static final Logger LOG = System.getLogger(JobSupervisor.class.getName());
  private static final Duration STALE_CHECKPOINT = Duration.ofSeconds(30);

  /**
   * For a job that takes no checkpoints: one may be allowed two minutes, and a restart helps less.
   */
  private static final Duration LONGEST_STANDSTILL = Duration.ofMinutes(5);

  /** So that a job that fails at once is not submitted every second. */
  private static final Duration BETWEEN_SUBMISSIONS = Duration.ofSeconds(5);

  /** While nobody waits and nothing is wrong. */
  private static final Duration BETWEEN_QUIET_LOOKS = Duration.ofSeconds(3);

  /** The offsets of a partition stood still, and the job was restarted for it at this time. */
  private record Stall(int partition, long restartedAt) {}

  /** What the last look found; {@code problem} is null while events flow. */
  public record Flow(
      @Nullable String problem, @Nullable Long lagMessages, @Nullable Double checkpointAgeS) {}

  private final ServerClock clock;
  private final FlinkCluster flink;
  private final ArchiveProgress progress;
  private final EventTopic topic;
  private final JobNames names;
  private final ArchiveInbox inbox;
  private final Warehouse warehouse;
  private final int parallelism;
  private final int liveParallelism;
  private final Supplier<List<Signal.Hardware>> underWay;
  private final Supplier<List<Deletion>> deletions;
  private final CheckpointPace pace;
  private long submittedAt;
  private long lookedAt;
  private Future<?> extraCheckpoint = CompletableFuture.completedFuture(true);
  private @Nullable Stall stall;

  /** Why the archive job ended, until its successor reaches a checkpoint. */
  private @Nullable String archiveFailure;

  private volatile @Nullable JobID archive;
  private @Nullable JobID live;
  private volatile @Nullable Long checkpointSeenAt;
  private final long startedAt;
  private volatile Flow flow = new Flow(null, null, null);

  public JobSupervisor(
      FlinkCluster flink,
      ArchiveProgress progress,
      KafkaAccess kafka,
      JobNames names,
      ArchiveInbox inbox,
      Warehouse warehouse,
      int parallelism,
      int liveParallelism,
      Supplier<List<Signal.Hardware>> underWay,
      Supplier<List<Deletion>> deletions,
      ServerClock clock) {
    this.clock = clock;
    submittedAt = clock.nanoTime();
    startedAt = clock.nanoTime();
    lookedAt = clock.nanoTime();
    pace = new CheckpointPace(clock);
    this.flink = flink;
    this.progress = progress;
    this.deletions = deletions;
    this.underWay = underWay;
    topic = new EventTopic(kafka.topic(), kafka.clientSettings());
    this.names = names;
    this.inbox = inbox;
    this.warehouse = warehouse;
    this.parallelism = parallelism;
    this.liveParallelism = liveParallelism;
  }

  public Flow flow() {
    Long seenAt = checkpointSeenAt;
    Double age = seenAt == null ? null : Times.seconds(clock.nanoTime() - seenAt);
    Flow last = flow;
    if (last.problem() != null || (age != null && age < (double) STALE_CHECKPOINT.toSeconds())) {
      return new Flow(last.problem(), last.lagMessages(), age);
    }
    String problem =
        age == null && clock.nanoTime() - startedAt < 2 * STALE_CHECKPOINT.toNanos()
            ? "starting"
            : FailureMessages.isNearlyFull(warehouse.folder())
                ? "the disk is full; free some space"
                : "the archive job takes no checkpoints; look at Flink's slots and logs, and at the disk";
    return new Flow(problem, last.lagMessages(), age);
  }

  /** Submits whichever job is not running, and measures the flow. Call it every second or so. */
  public void look() throws InterruptedException {
    boolean brisk = pace.isBrisk();
    if (!brisk
        && flow.problem() == null
        && clock.nanoTime() - lookedAt < BETWEEN_QUIET_LOOKS.toNanos()) {
      return;
    }
    lookedAt = clock.nanoTime();
    try {
      long lag;
      try {
        lag = progress.look(brisk);
      } finally {
        noteHeartbeat();
        // Events can be archived even where the group's offsets cannot be read.
        keepJobs();
      }
      String stalled = restartIfStalled();
      flow = new Flow(stalled != null ? stalled : archiveFailure, lag, null);
    } catch (IOException | RuntimeException failure) {
      LOG.log(Level.DEBUG, "cannot supervise the jobs", failure);
      flow = new Flow(FailureMessages.describe(failure), null, null);
    }
  }

  /**
   * Has the archive job stage what it has read now, for a command that waits. Any thread may call.
   * If this fails, the next periodic checkpoint does the same.
   */
  public void checkpointNow(Runnable staged) {
    pace.demand(clock.nanoTime());
    checkpoint(staged);
  }

  /** The same, once a second while events are awaited. Call it at least that often. */
  public void checkpointIfDue(Runnable staged) {
    inbox.demandSeenAt().ifPresent(pace::demand);
    if (pace.takeTurn()) {
      checkpoint(staged);
    }
  }

  private synchronized void checkpoint(Runnable staged) {
    JobID job = archive;
    if (job != null && extraCheckpoint.isDone()) {
      extraCheckpoint = flink.checkpoint(job).thenRun(staged);
    }
  }

  private void noteHeartbeat() {
    Optional<Long> seenAt = inbox.heartbeatSeenAt();
    if (seenAt.isPresent() && archive != null) {
      checkpointSeenAt = seenAt.get();
      archiveFailure = null;
    }
  }

  /** Returns what is wrong, from when the job is restarted until its offsets move again. */
  private @Nullable String restartIfStalled() throws IOException, InterruptedException {
    long now = clock.nanoTime();
    Long seenAt = checkpointSeenAt;
    boolean checkpointing = seenAt != null && now - seenAt < STALE_CHECKPOINT.toNanos() / 2;
    long since = now - (checkpointing ? STALE_CHECKPOINT : LONGEST_STANDSTILL).toNanos();
    Optional<Integer> partition =
        submittedAt - since < 0 ? progress.stalledSince(since) : Optional.empty();
    if (partition.isPresent()) {
      stall = new Stall(partition.get(), now);
      submitArchive();
    } else if (stall != null && !progress.stands(stall.partition, stall.restartedAt)) {
      stall = null;
    }
    return stall == null
        ? null
        : "the archive job stands still in partition %d with messages waiting, and was restarted; check that it may read the group %s"
            .formatted(stall.partition, names.archive());
  }

  private void keepJobs() throws IOException, InterruptedException {
    if (archive != null) {
      flink
          .endOf(archive)
          .ifPresent(cause -> archiveEnded("the archive job ended (" + cause + ")"));
    }
    if (archive != null && inbox.isOutOfStep()) {
      archiveEnded("the archive job staged files that do not continue the catalog's offsets");
    }
    if (archive == null
        && (archiveFailure == null
            || clock.nanoTime() - submittedAt >= BETWEEN_SUBMISSIONS.toNanos())) {
      submitArchive();
    }
    // Where slots are short, the archive job must get them first.
    if (checkpointSeenAt != null && hasLiveJobEnded()) {
      // A server that has been replaced must not stop its successor's job.
      inbox.fence();
      flink.cancelNamed(names.live());
      live = flink.submit(LiveJob.of(topic, underWay.get(), names.live(), liveParallelism));
    }
  }

  private void archiveEnded(String why) {
    archive = null;
    archiveFailure = why;
  }

  private void submitArchive() throws IOException, InterruptedException {
    archive = null;
    StorageFolder staging = inbox.nextSubmission();
    flink.cancelNamed(names.archive());
    archive =
        flink.submit(
            ArchiveJob.continuous(
                topic,
                names.archive(),
                progress.startOffsets(),
                staging,
                deletions.get(),
                parallelism));
    submittedAt = clock.nanoTime();
    pace.demand(submittedAt);
  }

  /** Cancelling loses nothing: what is not staged is still in Kafka. */
  @Override
  public void close() {
    Stream.of(live, archive).filter(Objects::nonNull).forEach(flink::cancelQuietly);
  }

  private boolean hasLiveJobEnded() throws InterruptedException {
    if (live == null) {
      return true;
    }
    Optional<String> end = flink.endOf(live);
    end.ifPresent(
        cause ->
            LOG.log(
                Level.WARNING, "the live job ended (%s); submitting it again".formatted(cause)));
    return end.isPresent();
  }
}
