package dev.joulebook.server.cluster;

import dev.joulebook.server.runtime.FailureMessages;
import dev.joulebook.server.runtime.Resources;
import java.io.Closeable;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.client.program.ClusterClient;
import org.apache.flink.client.program.MiniClusterClient;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.BlobServerOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.core.execution.CheckpointType;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.rest.messages.ClusterConfigurationInfoHeaders;
import org.apache.flink.runtime.rest.messages.ConfigurationInfo;
import org.apache.flink.runtime.rest.messages.EmptyMessageParameters;
import org.apache.flink.runtime.rest.messages.EmptyRequestBody;
import org.apache.flink.runtime.rest.messages.job.JobDetailsInfo;
import org.jspecify.annotations.Nullable;

/** Where jobs run. */
public final class FlinkCluster implements Closeable {
  private static final long CANCEL_PATIENCE_S = 10;
  private static final Duration SLOT_PATIENCE = Duration.ofSeconds(20);

  private static final long LONGEST_JAR_LIFE_S = 300;

  private final ClusterClient<?> client;
  private final String description;
  private final @Nullable Path jobJar;
  private final Resources resources = new Resources();
  private final Map<JobID, Long> lastSlotAt = new ConcurrentHashMap<>();

  private FlinkCluster(ClusterClient<?> client, String description, @Nullable Path jobJar) {
    this.client = client;
    this.description = description;
    this.jobJar = jobJar;
  }

  /** The cluster that the user named, else one in this process with that many slots. */
  public static FlinkCluster of(Clusters clusters, Path work, int slots) throws Exception {
    return of(clusters, work, slots, 1);
  }

  /** Likewise, with buffers for a job of this parallelism whose tasks exchange records. */
  public static FlinkCluster of(Clusters clusters, Path work, int slots, int shuffled)
      throws Exception {
    return clusters.flink() == null ? embedded(work, slots, shuffled) : existing(clusters.flink());
  }

  /**
   * Security settings, such as TLS for REST, come from Flink's own configuration folder, if one is
   * named.
   */
  private static FlinkCluster existing(URI rest) throws Exception {
    Path jar =
        Path.of(System.getProperty("joulebook.home", "."), "flink", "joulebook-job.jar")
            .toAbsolutePath();
    if (!Files.exists(jar)) {
      throw new IllegalStateException(jar + " is missing; start Joulebook through its script");
    }
    Configuration configuration = GlobalConfiguration.loadConfiguration();
    configuration.addAll(
        Configuration.fromMap(
            Map.of(
                "rest.address",
                rest.getHost(),
                "rest.port",
                Integer.toString(rest.getPort()),
                "rest.idleness-timeout",
                "45 s",
                "rest.retry.max-attempts",
                "3",
                "rest.retry.delay",
                "1 s")));
    FlinkCluster flink =
        new FlinkCluster(
            new RestClusterClient<>(configuration, "joulebook"),
            "Flink at " + rest.getAuthority(),
            jar);
    flink.resources.add(flink.client);
    return flink;
  }

  private static FlinkCluster embedded(Path work, int slots, int shuffled) throws Exception {
    Map<String, String> settings = new HashMap<>();
    for (String key :
        List.of(
            "rest.bind-address",
            "rest.address",
            "jobmanager.bind-host",
            "jobmanager.rpc.address",
            "taskmanager.bind-host",
            "taskmanager.host")) {
      settings.put(key, EmbeddedKafka.LOOPBACK);
    }
    settings.put("rest.bind-port", "0");
    settings.put("web.submit.enable", "false");
    // Every settlement is a job, and the record of each must end too.
    settings.put("jobstore.max-capacity", "100");
    settings.put("web.tmpdir", Files.createDirectories(work).toString());
    settings.put("io.tmp.dirs", work.toString());
    // The live job has five shuffles, each with three or four buffers for every pair of tasks.
    String network = Math.max(16, 20 * shuffled * shuffled * 4 / 1024) + 2 * slots + "m";
    settings.put("taskmanager.memory.segment-size", "4kb");
    settings.put("taskmanager.memory.network.min", network);
    settings.put("taskmanager.memory.network.max", network);
    // Settling traffic sorts in this memory, which is taken only while it does.
    settings.put("taskmanager.memory.managed.size", 16 * slots + "m");
    settings.put("taskmanager.network.sort-shuffle.min-buffers", "256");
    settings.put("taskmanager.memory.framework.off-heap.batch-shuffle.size", "16m");
    // Nothing here can fail on its own, and a laptop that sleeps must not look like a lost worker.
    settings.put("heartbeat.timeout", "365 d");
    settings.put("pekko.ask.timeout", "10 min");
    settings.put("slot.request.max-interval", "1 ms");
    settings.put("slotmanager.requirement-check.delay", "1 ms");
    Configuration configuration = Configuration.fromMap(settings);
    MiniCluster cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(configuration)
                .setCommonBindAddress(EmbeddedKafka.LOOPBACK)
                .setNumTaskManagers(1)
                .setNumSlotsPerTaskManager(slots)
                .build());
    cluster.start();
    FlinkCluster flink =
        new FlinkCluster(new MiniClusterClient(configuration, cluster), "Flink", null);
    flink.resources.add(cluster);
    return flink;
  }

  /** Empty if the JobManager's settings show that the jars of ended jobs are soon deleted. */
  public Optional<String> diskWarning() throws InterruptedException {
    if (!(client instanceof RestClusterClient<?> rest)) {
      return Optional.empty();
    }
    Configuration settings = new Configuration();
    await(
            rest.sendRequest(
                    ClusterConfigurationInfoHeaders.getInstance(),
                    EmptyMessageParameters.getInstance(),
                    EmptyRequestBody.getInstance())
                // A proxy may hide the settings, which is no reason not to start.
                .exceptionally(hidden -> new ConfigurationInfo()))
        .forEach(setting -> settings.setString(setting.getKey(), setting.getValue()));
    long seconds = settings.get(BlobServerOptions.CLEANUP_INTERVAL);
    return seconds <= LONGEST_JAR_LIFE_S
        ? Optional.empty()
        : Optional.of(
            "%s keeps each ended job's jar for %d s or more, and every settlement is a job, so its TaskManagers' disks may fill; set %s: 30 there"
                .formatted(description, seconds, BlobServerOptions.CLEANUP_INTERVAL.key()));
  }

  /** The parallelism that the free slots allow just now; with fewer, a job's tasks take turns. */
  public int fit(int parallelism) throws InterruptedException {
    if (client instanceof RestClusterClient<?> rest) {
      return Math.max(
          1, Math.min(parallelism, await(rest.getClusterOverview()).getNumSlotsAvailable()));
    }
    return parallelism;
  }

  /** Likewise for work in the background, which leaves a free slot to the runs if it can. */
  public int fitInBackground(int parallelism) throws InterruptedException {
    return Math.max(1, fit(parallelism + 1) - 1);
  }

  public JobID submit(JobGraph job) throws InterruptedException {
    if (jobJar != null) {
      job.addJar(new org.apache.flink.core.fs.Path(jobJar.toUri()));
    }
    return await(client.submitJob(job));
  }

  /** Runs a job to its end. */
  public void run(JobGraph job) throws InterruptedException {
    JobID id = submit(job);
    if (client instanceof RestClusterClient<?> rest) {
      follow(id, rest);
    }
    JobResult result = await(client.requestJobResult(id));
    if (!result.isSuccess()) {
      throw new IllegalStateException(
          "the Flink job " + job.getName() + " did not finish", cause(result));
    }
  }

  /** Set while a job that {@link #run} waits for has long been without a slot. */
  public Optional<String> starvation() {
    long now = System.nanoTime();
    return lastSlotAt.values().stream().anyMatch(then -> now - then > SLOT_PATIENCE.toNanos())
        ? Optional.of(
            description + " has no free slot to settle in; add slots, or lower --parallelism")
        : Optional.empty();
  }

  /** The client's own wait for a result polls ever more slowly, up to two seconds apart. */
  private void follow(JobID id, RestClusterClient<?> rest) throws InterruptedException {
    try {
      for (int looks = 0; !await(rest.getJobStatus(id)).isGloballyTerminalState(); looks++) {
        if (looks == 0 || (looks % 10 == 0 && hasRunningTask(await(rest.getJobDetails(id))))) {
          lastSlotAt.put(id, System.nanoTime());
        }
        // Each look costs both sides milliseconds, so a long job gets fewer.
        Thread.sleep(Math.min(500, Math.max(50, 5L * looks)));
      }
    } finally {
      lastSlotAt.remove(id);
    }
  }

  private static boolean hasRunningTask(JobDetailsInfo job) {
    return job.getJobVertexInfos().stream()
        .anyMatch(vertex -> vertex.getTasksPerState().getOrDefault(ExecutionState.RUNNING, 0) > 0);
  }

  /** Asks for a checkpoint between the periodic ones, and does not wait for it. */
  public CompletableFuture<?> checkpoint(JobID id) {
    return client.triggerCheckpoint(id, CheckpointType.CONFIGURED);
  }

  /** Why a job is no longer running; empty while it is. */
  public Optional<String> endOf(JobID id) throws InterruptedException {
    Optional<JobStatusMessage> job =
        jobs().stream().filter(each -> each.getJobId().equals(id)).findAny();
    if (job.isEmpty()) {
      return Optional.of("the cluster no longer knows it");
    }
    if (!job.get().getJobState().isGloballyTerminalState()) {
      return Optional.empty();
    }
    Throwable cause = cause(await(client.requestJobResult(id)));
    return Optional.of(cause == null ? "it was stopped" : FailureMessages.describe(cause));
  }

  /**
   * Stops every job of that name. One that is slow to let go is not waited out: once it is
   * cancelling it takes no more checkpoints, which is all that its successor needs.
   */
  public void cancelNamed(String name) throws InterruptedException {
    for (JobStatusMessage job : jobs()) {
      if (job.getJobName().equals(name) && !job.getJobState().isGloballyTerminalState()) {
        if (job.getJobState() != JobStatus.CANCELLING) {
          await(client.cancel(job.getJobId()));
        }
        await(
            client
                .requestJobResult(job.getJobId())
                .orTimeout(CANCEL_PATIENCE_S, TimeUnit.SECONDS)
                .handle((result, failure) -> true));
      }
    }
  }

  /** For shutting down: a job that cannot be reached now is cancelled by the next start. */
  public void cancelQuietly(JobID id) {
    client
        .cancel(id)
        .thenCompose(accepted -> client.requestJobResult(id))
        .orTimeout(CANCEL_PATIENCE_S, TimeUnit.SECONDS)
        .handle((result, failure) -> true)
        .join();
  }

  private Collection<JobStatusMessage> jobs() throws InterruptedException {
    Future<Collection<JobStatusMessage>> listing;
    try {
      listing = client.listJobs();
    } catch (Exception failure) {
      listing = CompletableFuture.failedFuture(failure);
    }
    return await(listing);
  }

  private static @Nullable Throwable cause(JobResult result) {
    return result
        .getSerializedThrowable()
        .map(failure -> failure.deserializeError(FlinkCluster.class.getClassLoader()))
        .orElse(null);
  }

  @Override
  public void close() {
    resources.close();
  }

  private <T> T await(Future<T> call) throws InterruptedException {
    try {
      return call.get();
    } catch (ExecutionException failure) {
      throw new IllegalStateException(description + " failed or does not answer", failure);
    }
  }
}
