package dev.joulebook.cli.pipeline;

import java.io.Closeable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.flink.client.program.ClusterClient;
import org.apache.flink.client.program.MiniClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;

/** Where jobs run. */
final class FlinkCluster implements Closeable {
  private final ClusterClient<?> client;
  private final Resources resources = new Resources();

  private FlinkCluster(ClusterClient<?> client) {
    this.client = client;
  }

  /** A MiniCluster in this process, on loopback. */
  static FlinkCluster embedded(Path work, int slots) throws Exception {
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
    settings.put("web.tmpdir", Files.createDirectories(work).toString());
    settings.put("io.tmp.dirs", work.toString());
    settings.put("taskmanager.memory.network.min", "16m");
    settings.put("taskmanager.memory.network.max", "16m");
    settings.put("taskmanager.memory.managed.size", "8m");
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
    FlinkCluster flink = new FlinkCluster(new MiniClusterClient(configuration, cluster));
    flink.resources.add(cluster);
    return flink;
  }

  /** Runs a job to its end. */
  void run(JobGraph job) throws InterruptedException {
    JobResult result = await(client.requestJobResult(await(client.submitJob(job))));
    if (!result.isSuccess()) {
      throw new IllegalStateException(
          "the Flink job " + job.getName() + " did not finish",
          result
              .getSerializedThrowable()
              .map(failure -> failure.deserializeError(getClass().getClassLoader()))
              .orElse(null));
    }
  }

  @Override
  public void close() {
    resources.close();
  }

  private static <T> T await(Future<T> call) throws InterruptedException {
    try {
      return call.get();
    } catch (ExecutionException failure) {
      throw new IllegalStateException("Flink failed", failure);
    }
  }
}
