package dev.joulebook.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.model.live.Signal;
import dev.joulebook.storage.StorageFolder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.runtime.OperatorIDPair;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OperatorIdsTest {
  private static final EventTopic TOPIC =
      new EventTopic("events", Map.of("bootstrap.servers", "127.0.0.1:1"));

  /** Users' dashboards and savepoints name the operators by these ids. */
  @ParameterizedTest
  @ValueSource(ints = {1, 7})
  void theArchiveJobKeepsItsIds(int parallelism, @TempDir Path folder) {
    assertThat(
            uids(
                ArchiveJob.continuous(
                    TOPIC,
                    "group",
                    Map.of(),
                    new StorageFolder(folder.toString(), "staged"),
                    List.of(),
                    parallelism)))
        .containsExactlyInAnyOrder("archive-events", "archive-files");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 7})
  void theLiveJobTakesAsManySlotsAsItsParallelism(int parallelism) {
    JobGraph job = LiveJob.of(TOPIC, List.of(new Signal.Hardware("r", "{}")), "live", parallelism);

    assertThat(job.getSlotSharingGroups()).hasSize(1);
    assertThat(job.getMaximumParallelism()).isEqualTo(parallelism);
  }

  private static List<String> uids(JobGraph job) {
    List<String> uids = new ArrayList<>();
    job.getVertices()
        .forEach(
            vertex ->
                vertex.getOperatorIDs().stream()
                    .map(OperatorIDPair::getUserDefinedOperatorUid)
                    .forEach(uids::add));
    return uids;
  }
}
