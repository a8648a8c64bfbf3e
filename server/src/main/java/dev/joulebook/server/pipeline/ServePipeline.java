package dev.joulebook.server.pipeline;

import dev.joulebook.ingest.kafka.KafkaAccess;
import dev.joulebook.ingest.kafka.Publisher;
import dev.joulebook.ingest.kafka.TopicAdmin;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.model.live.PipelineStatus;
import dev.joulebook.model.table.Table;
import dev.joulebook.server.api.RunningPipeline;
import dev.joulebook.server.maintenance.MaintenanceQueue;
import dev.joulebook.server.maintenance.MaintenanceTask;
import dev.joulebook.server.runtime.ServerClock;
import dev.joulebook.server.settlement.BacklogNotice;
import dev.joulebook.server.settlement.FleetWatch;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.Retention;
import dev.joulebook.warehouse.storage.TableFile;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The pipeline in serve, as its HTTP API sees it: it publishes, and waits for the controller. */
public final class ServePipeline implements RunningPipeline, Closeable {
  private static final long POLL_MS = 20;

  /**
   * A wait for the archive asks for a checkpoint at these looks. The job may not have read all at
   * the first; one that is further behind gains nothing from more, and would write small files.
   */
  private static final Set<Integer> URGING_LOOKS = Set.of(1, 6, 18);

  private static final Duration PATIENCE_WITH_TROUBLE = Duration.ofSeconds(90);

  /** Each waits for its own acknowledgements, so that no failure is laid at another's door. */
  private static final int MOST_PUBLISHERS = 8;

  private final WarehouseWriter writer;
  private final KafkaAccess kafka;
  private final TopicAdmin admin;
  private final MaintenanceQueue tasks;
  private final BacklogNotice backlog;
  private final Supplier<BooleanSupplier> trafficRound;
  private final Runnable checkpointNow;
  private final Supplier<PipelineStatus> status;
  private final ServerClock clock;
  private final Database database;
  private final Semaphore publishing = new Semaphore(MOST_PUBLISHERS, true);
  private final Deque<Publisher> idle = new ConcurrentLinkedDeque<>();
  private volatile boolean closed;

  public ServePipeline(
      WarehouseWriter writer,
      KafkaAccess kafka,
      TopicAdmin admin,
      MaintenanceQueue tasks,
      BacklogNotice backlog,
      Supplier<BooleanSupplier> trafficRound,
      Runnable checkpointNow,
      Supplier<PipelineStatus> status,
      ServerClock clock) {
    this.writer = writer;
    this.kafka = kafka;
    this.admin = admin;
    this.tasks = tasks;
    this.backlog = backlog;
    this.trafficRound = trafficRound;
    this.checkpointNow = checkpointNow;
    this.status = status;
    this.clock = clock;
    database = new Database(writer.warehouse());
  }

  @Override
  public void publish(List<byte[]> messages) throws InterruptedException {
    withPublisher(publisher -> messages.forEach(publisher::send));
  }

  @Override
  public void awaitArchived() throws InterruptedException {
    String topicId = admin.topicId();
    Map<Integer, Long> ends = admin.endOffsets();
    AtomicInteger looks = new AtomicInteger();
    await(
        () -> {
          boolean archived = writer.catalog().hasArchived(topicId, ends);
          if (!archived && URGING_LOOKS.contains(looks.getAndIncrement())) {
            checkpointNow.run();
          }
          return archived;
        });
  }

  @Override
  public void awaitSettled(List<String> runs, @Nullable Instant hoursBefore)
      throws InterruptedException {
    awaitArchived();
    Set<TableFile> archived = writer.catalog().unsettled(Table.SETTLED_FROM);
    await(
        () -> {
          Catalog catalog = writer.catalog();
          List<TableFile> waiting =
              archived.stream().filter(catalog.unsettled()::contains).toList();
          return waiting.isEmpty() || (!runs.isEmpty() && backlog.clears(waiting, runs));
        });
    awaitHours(hoursBefore);
    // A benchmark need not wait for production's calls, which never stop coming.
    if (runs.isEmpty() && !writer.catalog().unsettled(Table.OF_TRAFFIC).isEmpty()) {
      await(trafficRound.get());
    }
  }

  @Override
  public void delete(List<Deletion> deletions) throws InterruptedException {
    withPublisher(publisher -> Delivery.publish(deletions, publisher));
    awaitArchived();
    perform(MaintenanceTask.DELETE);
    // Serve may have applied them by itself, and not yet settled the hours that they touch.
    awaitHours(null);
  }

  @Override
  public MaintenanceTask.Outcome perform(MaintenanceTask task) throws InterruptedException {
    Future<MaintenanceTask.Outcome> outcome = tasks.submit(task);
    try {
      // Not within the patience with trouble: doctor may be the remedy.
      return outcome.get();
    } catch (ExecutionException failure) {
      throw new IllegalStateException(failure.getCause());
    } catch (CancellationException stopping) {
      throw stopped();
    }
  }

  @Override
  public void keepDays(int days) throws IOException {
    new Retention(writer.warehouse()).keep(days);
  }

  @Override
  public synchronized <T> T read(Function<Database, T> queries) {
    database.use(writer.catalog());
    return queries.apply(database);
  }

  @Override
  public long prunedBefore() {
    return writer.catalog().prunedBefore();
  }

  @Override
  public @Nullable String problem() {
    return status.get().problem();
  }

  @Override
  public synchronized void close() {
    closed = true;
    idle.forEach(Publisher::close);
    database.close();
  }

  private void withPublisher(Consumer<Publisher> sending) throws InterruptedException {
    if (!publishing.tryAcquire(10, TimeUnit.SECONDS)) {
      throw new IllegalStateException("Kafka is slow to take events, or is away");
    }
    Publisher publisher = idle.pollFirst();
    try {
      publisher = publisher != null ? publisher : new Publisher(kafka);
      sending.accept(publisher);
      publisher.flush();
      if (!closed) {
        idle.addFirst(publisher);
        publisher = null;
      }
    } finally {
      // After a failure, so that none of its messages fails the next caller.
      if (publisher != null) {
        publisher.close();
      }
      publishing.release();
    }
  }

  private void awaitHours(@Nullable Instant before) throws InterruptedException {
    long end =
        before != null ? Times.nanos(before) : Times.nanos(clock.now()) - FleetWatch.OPEN_NANOS;
    long sequence = writer.catalog().sequence();
    await(
        () ->
            writer.catalog().staleHours().headMap(end).values().stream()
                .allMatch(since -> since > sequence));
  }

  private void await(BooleanSupplier condition) throws InterruptedException {
    long healthyAt = System.nanoTime();
    while (!condition.getAsBoolean()) {
      if (closed) {
        throw stopped();
      }
      String trouble = problem();
      healthyAt = trouble == null ? System.nanoTime() : healthyAt;
      if (System.nanoTime() - healthyAt > PATIENCE_WITH_TROUBLE.toNanos()) {
        throw new IllegalStateException(
            "serve is in trouble ("
                + trouble
                + "); once that is mended, run the same command again");
      }
      Thread.sleep(POLL_MS);
    }
  }

  private static IllegalStateException stopped() {
    return new IllegalStateException(
        "serve stopped before this was done; run the same command again, which completes it");
  }
}
