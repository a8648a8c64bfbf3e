package dev.joulebook.server;

import dev.joulebook.ingest.kafka.KafkaAccess;
import dev.joulebook.ingest.kafka.TopicAdmin;
import dev.joulebook.jobs.EventTopic;
import dev.joulebook.model.live.LiveSnapshot;
import dev.joulebook.model.live.PipelineStatus;
import dev.joulebook.server.api.HttpApi;
import dev.joulebook.server.calls.OtlpTopic;
import dev.joulebook.server.cluster.Clusters;
import dev.joulebook.server.cluster.EmbeddedKafka;
import dev.joulebook.server.cluster.FlinkCluster;
import dev.joulebook.server.cluster.KafkaAddress;
import dev.joulebook.server.cluster.ServeFolder;
import dev.joulebook.server.cluster.ServeSettings;
import dev.joulebook.server.maintenance.Compactor;
import dev.joulebook.server.maintenance.DeletionWatch;
import dev.joulebook.server.maintenance.Maintenance;
import dev.joulebook.server.maintenance.MaintenanceQueue;
import dev.joulebook.server.maintenance.MaintenanceScheduler;
import dev.joulebook.server.maintenance.ServeSettlementDriver;
import dev.joulebook.server.pipeline.ServePipeline;
import dev.joulebook.server.runtime.AsyncResource;
import dev.joulebook.server.runtime.FailureMessages;
import dev.joulebook.server.runtime.Resources;
import dev.joulebook.server.runtime.ServerClock;
import dev.joulebook.server.runtime.Worker;
import dev.joulebook.server.settlement.Controller;
import dev.joulebook.server.settlement.FleetWatch;
import dev.joulebook.server.settlement.RunWatch;
import dev.joulebook.server.settlement.TrafficWatch;
import dev.joulebook.server.settlement.WarehouseWatch;
import dev.joulebook.server.supervision.ArchiveInbox;
import dev.joulebook.server.supervision.ArchiveProgress;
import dev.joulebook.server.supervision.CheckpointMigration;
import dev.joulebook.server.supervision.JobNames;
import dev.joulebook.server.supervision.JobSupervisor;
import dev.joulebook.server.supervision.LiveFeed;
import dev.joulebook.server.supervision.LogTruncation;
import dev.joulebook.server.supervision.TermsFeed;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.storage.Catalog;
import dev.joulebook.warehouse.storage.ExpiredOffsets;
import dev.joulebook.warehouse.storage.LockLostException;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.Closeable;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The long-running pipeline. It may be killed at any moment, and resumes where it was. */
public final class Server {
  private static final Logger LOG = System.getLogger(Server.class.getName());
  private static final long STEP_MS = 250;
  private static final long RETRY_MS = 2000;

  /** An endpoint that shows the server's state. */
  public record Monitor(int port, Closeable endpoint) {}

  /** Starts one, over the pipeline's status and the live job's latest snapshot. */
  @FunctionalInterface
  public interface Monitoring {
    Monitor start(Supplier<PipelineStatus> status, Supplier<Optional<LiveSnapshot>> live)
        throws IOException;
  }

  private final ServeFolder serve;
  private final HttpApi api;
  private final ServerClock clock;
  private final ServeSettings settings;
  private final Resources resources = new Resources();

  /** Ends the controller's pause once there are files that someone may wait for. */
  private final Semaphore staged = new Semaphore(0);

  private volatile Supplier<PipelineStatus> status =
      () -> new PipelineStatus("starting", null, null, 0, 0, 0, 0, PipelineStatus.Losses.UNKNOWN);
  private volatile Supplier<Optional<LiveSnapshot>> live = Optional::empty;
  private volatile @Nullable String settleProblem;
  private volatile boolean stopping;
  private @Nullable String reported = "starting";

  public Server(Warehouse warehouse, ServeSettings settings, HttpApi api, ServerClock clock) {
    this.api = api;
    this.clock = clock;
    serve = new ServeFolder(warehouse);
    this.settings = settings;
  }

  /** Runs until the thread is interrupted. */
  public void run(Monitoring monitoring) throws IOException, InterruptedException {
    try (resources;
        Worker worker = new Worker("serve", () -> serve(monitoring))) {
      try {
        worker.await();
      } finally {
        stopping = true;
      }
    }
  }

  private void serve(Monitoring monitoring) throws IOException, InterruptedException {
    WarehouseWriter writer = resources.add(Startup.takeWarehouse(serve, clock));
    Monitor metrics = monitoring.start(() -> status.get(), () -> live.get());
    resources.add(metrics.endpoint());
    Files.createDirectories(serve.root());
    Clusters clusters = settings.clusters();
    Path work = writer.scratch();
    // Slots for the archive job, for runs, large runs, hours and traffic, for compaction, and for
    // the live job.
    int slots = 6 * clusters.parallelism() + settings.liveParallelism();
    AsyncResource<FlinkCluster> starting =
        new AsyncResource<>(
            "Flink",
            true,
            () -> FlinkCluster.of(clusters, work, slots, settings.liveParallelism()));
    KafkaAddress address;
    try {
      address = clusters.kafka() != null ? clusters.kafka() : startBroker();
    } finally {
      resources.add(starting);
    }
    KafkaAccess kafka = address.access();
    TopicAdmin admin = resources.add(new TopicAdmin(kafka, Server::warn));
    String liveTopic = new EventTopic(kafka.topic(), Map.of()).liveName();
    boolean known =
        serve.announced().filter(last -> last.servers().equals(address.servers())).isPresent();
    String topicId =
        Startup.reach(
            known,
            () -> {
              admin.ensureTopic(clusters.parallelism());
              admin.ensureTopic(
                  liveTopic, 1, Map.of("retention.ms", "600000", "segment.ms", "600000"));
              return admin.topicId();
            });

    Database database = resources.add(new Database(serve.warehouse()));
    Controller controller = new Controller(writer, database, starting::get, clusters.parallelism());
    FleetWatch fleet = resources.add(new FleetWatch(writer, controller, clock));
    TrafficWatch traffic = resources.add(new TrafficWatch(writer, controller, clock));
    FlinkCluster flink = starting.get();
    JobNames names = JobNames.of(serve.warehouse(), topicId);
    // Also what makes an upgrade. It fails at once for a cluster that is not there.
    flink.cancelNamed(names.live());
    flink.cancelNamed(names.archive());
    flink.diskWarning().ifPresent(Server::warn);
    new CheckpointMigration(writer, names, kafka.topic(), topicId)
        .run(settings.savepoint(), Server::warn);
    ArchiveInbox inbox = new ArchiveInbox(writer, topicId, clock);
    RunWatch runs =
        resources.add(
            new RunWatch(
                writer, inbox::commit, database, controller, fleet, settings.silence(), clock));
    WarehouseWatch stored = new WarehouseWatch(serve.warehouse(), database, clock);
    DeletionWatch deletions = new DeletionWatch(database, admin, kafka, topicId, flink);
    JobSupervisor jobs =
        resources.add(
            new JobSupervisor(
                flink,
                new ArchiveProgress(
                    admin,
                    kafka,
                    names.archive(),
                    inbox,
                    new ExpiredOffsets(serve.warehouse()),
                    Server::warn,
                    clock),
                kafka,
                names,
                inbox,
                serve.warehouse(),
                clusters.parallelism(),
                settings.liveParallelism(),
                runs::hardware,
                deletions::known,
                clock));

    LiveFeed feed = resources.add(new LiveFeed(kafka, liveTopic));
    TermsFeed terms = resources.add(new TermsFeed(kafka, liveTopic, database, clock));
    String ready =
        "ready: Kafka at %s, topic %s; metrics at http://%s:%d/metrics"
            .formatted(
                address.servers(),
                address.topic(),
                settings.metricsListen().getHostAddress(),
                metrics.port());
    // On a thread of its own, so that health and live figures stay current during a long
    // settlement.
    Worker watch =
        resources.add(
            new Worker(
                "watch jobs",
                () ->
                    watch(
                        jobs,
                        new LogTruncation(() -> writer.catalog().offsets(topicId), clock),
                        feed,
                        terms,
                        clusters.kafka() == null ? admin : null,
                        ready)));
    Compactor compactor = new Compactor(writer, starting::get, clusters.parallelism());
    Maintenance maintenance =
        new Maintenance(
            writer,
            database,
            controller,
            compactor,
            new ServeSettlementDriver(runs, fleet, traffic, deletions, jobs),
            clock);
    MaintenanceQueue tasks = resources.add(new MaintenanceQueue());
    MaintenanceScheduler scheduler =
        resources.add(
            new MaintenanceScheduler(
                writer,
                tasks,
                maintenance,
                compactor,
                runs,
                fleet,
                traffic,
                deletions::due,
                clock));
    ServePipeline pipeline =
        resources.add(
            new ServePipeline(
                writer,
                kafka,
                admin,
                tasks,
                runs.notice(),
                traffic::request,
                () -> jobs.checkpointNow(staged::release),
                () -> status.get(),
                clock));
    resources.add(api.attach(pipeline));
    String spanTopic = settings.otlpTopic();
    if (spanTopic != null) {
      KafkaAccess spans =
          OtlpTopic.beside(kafka, spanTopic, clusters.kafka() == null ? admin : null);
      // With this name, the group falls under the archive job's ACL.
      resources.add(
          new Worker(
              "read spans",
              new OtlpTopic(spans, names.archive() + "-otlp", api.calls(), pipeline)::run));
    }
    serve.announce(address, new ServeFolder.Endpoint(api.url(), api.instance()));
    resources.add(serve.claim());
    live = feed::latest;
    status =
        () ->
            status(
                jobs.flow(),
                flink.starvation().or(fleet::problem).or(traffic::problem),
                runs,
                stored,
                writer.catalog());
    control(
        writer,
        runs,
        fleet,
        traffic,
        jobs,
        scheduler,
        () -> {
          stored.step(writer.catalog());
          terms.read(writer.catalog());
        },
        watch);
  }

  /** On a thread that is never interrupted, which a starting broker would take for its failure. */
  private KafkaAddress startBroker() {
    return resources
        .add(
            new AsyncResource<>("Kafka", true, () -> EmbeddedKafka.lasting(serve.root(), settings)))
        .get()
        .address();
  }

  private void watch(
      JobSupervisor jobs,
      LogTruncation trim,
      LiveFeed feed,
      TermsFeed terms,
      @Nullable TopicAdmin ownBroker,
      String ready)
      throws InterruptedException {
    while (true) {
      jobs.look();
      // Here too, since the controller may be in a long settlement.
      jobs.checkpointIfDue(staged::release);
      report(ready);
      terms.send();
      feed.poll(Duration.ofMillis(50));
      if (ownBroker != null) {
        trim.step(ownBroker);
      }
      Thread.sleep(jobs.flow().checkpointAgeS() == null ? 200 : 950);
    }
  }

  private void control(
      WarehouseWriter writer,
      RunWatch runs,
      FleetWatch fleet,
      TrafficWatch traffic,
      JobSupervisor jobs,
      MaintenanceScheduler scheduler,
      Runnable count,
      Worker watch)
      throws IOException, InterruptedException {
    while (!watch.hasEnded()) {
      JobSupervisor.Flow flow = jobs.flow();
      boolean flowing = flow.problem() == null;
      try {
        writer.resume();
        scheduler.serveCommands();
        runs.step(flowing);
        jobs.checkpointIfDue(staged::release);
        fleet.step();
        traffic.step();
        scheduler.step(flowing);
        count.run();
        settleProblem = null;
      } catch (LockLostException replaced) {
        throw replaced;
      } catch (IOException | RuntimeException failure) {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        LOG.log(Level.DEBUG, "a step of the controller failed", failure);
        settleProblem = FailureMessages.describe(failure);
      }
      if (settleProblem != null) {
        Thread.sleep(RETRY_MS);
      } else if (staged.tryAcquire(runs.hasWork() ? 0 : STEP_MS, TimeUnit.MILLISECONDS)) {
        staged.drainPermits();
      }
    }
    // Nobody would restart a failed job, so serve ends with the watcher's failure.
    watch.await();
  }

  private void report(String ready) {
    String problem = status.get().problem();
    // What a stop cuts short is no trouble.
    if (!stopping && !Objects.equals(problem, reported)) {
      LOG.log(
          problem == null ? Level.INFO : Level.ERROR,
          problem == null ? ready : problem + " (trying again)");
      reported = problem;
    }
  }

  private PipelineStatus status(
      JobSupervisor.Flow flow,
      Optional<String> inBackground,
      RunWatch runs,
      WarehouseWatch stored,
      Catalog catalog) {
    return new PipelineStatus(
        flow.problem() != null ? flow.problem() : inBackground.orElse(settleProblem),
        flow.lagMessages(),
        flow.checkpointAgeS(),
        stored.rejects(),
        catalog.files().size(),
        catalog.unsettled().size(),
        runs.unfinished(),
        stored.losses());
  }

  private static void warn(String text) {
    LOG.log(Level.WARNING, text);
  }
}
