package dev.joulebook.ingest.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joulebook.ingest.Fixtures;
import dev.joulebook.ingest.importing.Settings;
import dev.joulebook.ingest.load.VirtualLoop;
import dev.joulebook.ingest.workload.Task;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Times;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Phase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExperimentTest {
  @TempDir Path folder;

  private Experiment experiment(String yaml) throws IOException {
    return new Experiment(
        Fixtures.settings(folder, "url: 127.0.0.1, model: m, run: e, " + yaml), Settings.NONE);
  }

  private static List<Task> firstOfEachPhase(Experiment experiment) {
    return experiment.points().stream()
        .flatMap(
            point ->
                Arrays.stream(Phase.values())
                    .map(phase -> experiment.stage(point, phase).tasks().next()))
        .toList();
  }

  @Test
  void repetitionsInterleaveAndShareNoPrompt() throws IOException {
    Experiment experiment = experiment("concurrency: [1, 4], repeat: 2, seed: 7");
    assertThat(experiment.points().stream().map(experiment::runName))
        .containsExactly("e-c1-r1", "e-c4-r1", "e-c1-r2", "e-c4-r2");
    assertThat(firstOfEachPhase(experiment))
        .doesNotHaveDuplicates()
        .isEqualTo(firstOfEachPhase(experiment("concurrency: [1, 4], repeat: 2, seed: 7")));
    assertThat(
            firstOfEachPhase(experiment("concurrency: [1, 4], repeat: 2, warm_cache: true"))
                .stream()
                .distinct())
        .hasSize(1);
  }

  /** The regions' ends are the test values published with the rules. */
  @ParameterizedTest
  @CsvSource({"256, 38, 69", "1024, 42, 131", "8192, 52, 437", "36, 34, 35"})
  void endpointsRulesGiveSevenPointsOverAllRegions(int most, double lowEnd, double mediumEnd)
      throws IOException {
    List<Point> points = experiment("rules: endpoints-0.7, max_concurrency: " + most).points();
    assertThat(points.stream().map(Point::level))
        .hasSize(7)
        .doesNotHaveDuplicates()
        .contains(1.0, lowEnd, mediumEnd, (double) most);
    assertThat(points).allMatch(point -> point.durationS() == (point.level() <= 32 ? 600 : 1200));
  }

  @ParameterizedTest
  @CsvSource({
    "13, is concurrency 13; concurrency 14 missed",
    "0, no load met",
    "999, still met at concurrency 100"
  })
  void theSearchFindsTheEdgeAndNamesOnlyMeasuredLoads(int edge, String conclusion)
      throws IOException {
    LoadSearch search = new LoadSearch(true, 100);
    for (Optional<Double> level = Optional.of(4.0); level.isPresent(); ) {
      level = search.after(level.get(), level.get() <= edge);
    }
    assertThat(search.conclusion(experiment("seed: 1")::describe)).contains(conclusion);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "concurency: 4|did you mean concurrency?", "concurrency: 4, rate: 2|different experiments",
            "concurrency: 1.5|1,4,16", "find_max: true|slo_ttft_ms",
        "arrivals: constant|no effect", "check: contains|nothing to expect",
            "input_tokens: many|a number", "body: {stream: false}|cannot set",
        "contract: {concurrency: 2}|--concurrency",
            "rules: endpoints-0.7, max_concurrency: 33|leaves a region"
      })
  void aPlanThatCannotMeanWhatItSaysIsRefused(String yaml, String remedy) {
    assertThatThrownBy(() -> experiment(yaml))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(remedy);
  }

  @ParameterizedTest
  @CsvSource({"0, 0.5, false", "500, 0.5, true", "0, 0.9, true"})
  void aClientThatSlipsOrSaturatesSaysSo(long stallMs, double busy, boolean flagged) {
    VirtualLoop loop = new VirtualLoop();
    ClientLoadMonitor watch = new ClientLoadMonitor(loop, () -> Math.round(loop.now() * busy));
    AtomicReference<Optional<String>> finding = new AtomicReference<>();
    loop.at(Times.SECOND + 1, () -> loop.block(stallMs * Times.MILLISECOND));
    loop.at(10 * Times.SECOND, () -> finding.set(watch.stop()));
    loop.run();
    assertThat(finding.get().isPresent()).isEqualTo(flagged);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "concurrency: 4|1|true", "rate: 2, duration: 9|1|true", "drain_warmup: true|2|false",
        "requests: 9|2|false", "warmup: 0|1|false",
            "rules: endpoints-0.7, max_concurrency: 64|2|false"
      })
  void aTimedLoadWithAWarmUpIsSteady(String yaml, int stages, boolean steady) throws IOException {
    Experiment experiment = experiment(yaml);
    Point point = experiment.points().get(0);

    assertThat(experiment.stages(point))
        .hasSize(stages)
        .allMatch(stage -> (stage.warmupNanos() > 0) == steady);
    assertThat(experiment.contract(point, Contract.EMPTY).isTrue(ContractKey.STEADY_STATE))
        .isEqualTo(steady);
  }
}
