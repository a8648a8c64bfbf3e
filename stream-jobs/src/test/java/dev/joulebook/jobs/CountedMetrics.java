package dev.joulebook.jobs;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.JobID;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.clusterframework.types.ResourceID;
import org.apache.flink.runtime.executiongraph.ExecutionAttemptID;
import org.apache.flink.runtime.metrics.groups.TaskManagerMetricGroup;
import org.apache.flink.runtime.metrics.groups.TaskMetricGroup;
import org.apache.flink.runtime.metrics.util.TestingMetricRegistry;
import org.apache.flink.runtime.operators.testutils.MockEnvironment;

/** Our counters, as a Flink reporter would be given them. Of one name, the last is kept. */
public final class CountedMetrics {
  private final Map<String, Counter> counters = new HashMap<>();

  final TaskMetricGroup task =
      TaskManagerMetricGroup.createTaskManagerMetricGroup(
              TestingMetricRegistry.builder()
                  .setRegisterConsumer(
                      (metric, name, group) -> {
                        if (metric instanceof Counter counter
                            && List.of(group.getScopeComponents()).contains("joulebook")) {
                          counters.put(name, counter);
                        }
                      })
                  .build(),
              "host",
              ResourceID.generate())
          .addJob(new JobID(), "job")
          .addTask(ExecutionAttemptID.randomId(), "task");

  public MockEnvironment environment() {
    return MockEnvironment.builder()
        .setMetricGroup(task.parent().addTask(ExecutionAttemptID.randomId(), "task"))
        .build();
  }

  public Map<String, Long> counts() {
    Map<String, Long> counts = new HashMap<>();
    counters.forEach((name, counter) -> counts.put(name, counter.getCount()));
    return counts;
  }
}
