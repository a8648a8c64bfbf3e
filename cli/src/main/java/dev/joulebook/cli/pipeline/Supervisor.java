package dev.joulebook.cli.pipeline;

import dev.joulebook.ingest.kafka.KafkaAccess;
import dev.joulebook.ingest.kafka.TopicAdmin;
import dev.joulebook.jobs.ArchiveJob;
import dev.joulebook.jobs.EventTopic;
import dev.joulebook.jobs.LiveJob;
import dev.joulebook.model.Times;
import dev.joulebook.model.live.Signal;
import dev.joulebook.warehouse.Warehouse;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.jspecify.annotations.Nullable;

/** Keeps the two long-running jobs running, and knows whether events are getting through. */
final class Supervisor implements Closeable {
  private static final Duration STALE_CHECKPOINT = Duration.ofSeconds(30);

  /** What the last look found; {@code problem} is null while events flow. */
  record Flow(
      @Nullable String problem, @Nullable Long lagMessages, @Nullable Double checkpointAgeS) {}

  private final FlinkCluster flink;
  private final TopicAdmin admin;
  private final EventTopic topic;
  private final Checkpoints checkpoints;
  private final Warehouse warehouse;
  private final int parallelism;
  private final Supplier<List<Signal.Hardware>> underWay;
  private final Consumer<String> notes;
  private @Nullable Path savepoint;
  private @Nullable JobID archive;
  private @Nullable JobID live;
  private @Nullable Path lastCheckpoint;
  private volatile @Nullable Long checkpointSeenAt;
  private final long startedAt = System.nanoTime();
  private volatile Flow flow = new Flow(null, null, null);

  Supervisor(
      FlinkCluster flink,
      TopicAdmin admin,
      KafkaAccess kafka,
      Checkpoints checkpoints,
      ServeFolder serve,
      ServeSettings settings,
      Supplier<List<Signal.Hardware>> underWay,
      Consumer<String> notes)
      throws InterruptedException {
    this.flink = flink;
    this.admin = admin;
    this.underWay = underWay;
    this.notes = notes;
    topic = new EventTopic(kafka.topic(), kafka.clientSettings());
    this.checkpoints = checkpoints;
    warehouse = serve.warehouse();
    parallelism = settings.clusters().parallelism();
    savepoint = settings.savepoint();
    // Fails at once for a cluster that is not there; later trouble is reported and retried.
    int unused = flink.fit(1);
  }

  /** The consumer group under which the archive job publishes its offsets. */
  String group() {
    return "joulebook-archive-" + checkpoints.identity();
  }

  Flow flow() {
    Long seenAt = checkpointSeenAt;
    Double age = seenAt == null ? null : Times.seconds(System.nanoTime() - seenAt);
    Flow last = flow;
    if (last.problem() != null || (age != null && age < (double) STALE_CHECKPOINT.toSeconds())) {
      return new Flow(last.problem(), last.lagMessages(), age);
    }
    String problem =
        age == null && System.nanoTime() - startedAt < 2 * STALE_CHECKPOINT.toNanos()
            ? "starting"
            : Faults.isNearlyFull(warehouse.folder())
                ? "the disk is full; free some space"
                : "the archive job takes no checkpoints; look at Flink's slots and logs, and at the disk";
    return new Flow(problem, last.lagMessages(), age);
  }

  /** Submits whichever job is not running, and measures the flow. Call it every second or so. */
  void look() throws InterruptedException {
    try {
      Path newest = checkpoints.newest().orElse(null);
      if (newest != null && !newest.equals(lastCheckpoint) && archive != null) {
        checkpointSeenAt = System.nanoTime();
        lastCheckpoint = newest;
        savepoint = null;
        checkpoints.dropBefore(newest);
      }
      keepJobs();
      flow = new Flow(null, admin.lag(group()), null);
    } catch (IOException | RuntimeException failure) {
      flow = new Flow(Faults.describe(failure), null, null);
    }
  }

  /** Also what makes an upgrade: jobs of an earlier serve give way to this release's. */
  private void keepJobs() throws IOException, InterruptedException {
    String name = "joulebook-live-" + checkpoints.identity();
    if (hasEnded(archive, "archive")) {
      if (live == null) {
        flink.cancelNamed(name);
      }
      // Only after the old job has stopped is its last checkpoint known.
      flink.cancelNamed(group());
      lastCheckpoint = checkpoints.newest().orElse(null);
      Path resume = savepoint != null ? savepoint : lastCheckpoint;
      archive =
          flink.submit(
              ArchiveJob.continuous(
                  topic, group(), warehouse.tables(), checkpoints.next(), resume, parallelism));
    }
    // Where slots are short, the archive job must get them first.
    if (checkpointSeenAt != null && hasEnded(live, "live")) {
      flink.cancelNamed(name);
      live = flink.submit(LiveJob.of(topic, underWay.get(), name));
    }
  }

  /** Cancelling loses nothing: what no checkpoint holds is still in Kafka. */
  @Override
  public void close() {
    Stream.of(live, archive).filter(Objects::nonNull).forEach(flink::cancelQuietly);
  }

  private boolean hasEnded(@Nullable JobID job, String name) throws InterruptedException {
    if (job == null) {
      return true;
    }
    Optional<String> end = flink.endOf(job);
    end.ifPresent(
        cause -> notes.accept("the %s job ended (%s); submitting it again".formatted(name, cause)));
    return end.isPresent();
  }
}
