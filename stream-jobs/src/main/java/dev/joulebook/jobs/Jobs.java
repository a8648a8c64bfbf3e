package dev.joulebook.jobs;

import java.util.Map;

import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;

/** What all jobs share. */
final class Jobs {
  // Fixed, because a savepoint restores only under the same value.
  private static final int MAX_PARALLELISM = 128;

  private Jobs() {}

  static StreamExecutionEnvironment environment(Configuration settings, int parallelism) {
    Configuration all = new Configuration(settings);
    // Kryo is slow and its state does not survive upgrades, so a fallback to it is an error.
    all.set(PipelineOptions.GENERIC_TYPES, false);
    all.set(PipelineOptions.OBJECT_REUSE, true);
    all.set(PipelineOptions.MAX_PARALLELISM, MAX_PARALLELISM);
    return new StreamExecutionEnvironment(all).setParallelism(parallelism);
  }

  /**
   * For a job that ends and has shuffles. They go through files, so its tasks can take turns in one
   * slot, and its memory does not grow with its input.
   */
  static StreamExecutionEnvironment batch(int parallelism) {
    Configuration settings = once();
    settings.addAll(
        Configuration.fromMap(
            Map.of(
                "execution.runtime-mode", "BATCH",
                "execution.batch-shuffle-mode", "ALL_EXCHANGES_BLOCKING",
                "execution.batch.adaptive.auto-parallelism.enabled", "false",
                "jobmanager.scheduler", "Default")));
    return environment(settings, parallelism);
  }

  /** For a job that runs to its end: whoever ordered it sees a failure, and may order it again. */
  static Configuration once() {
    return new Configuration().set(RestartStrategyOptions.RESTART_STRATEGY, "none");
  }

  static JobGraph graph(StreamExecutionEnvironment environment, String name) {
    StreamGraph graph = environment.getStreamGraph();
    graph.setJobName(name);
    return graph.getJobGraph();
  }
}
