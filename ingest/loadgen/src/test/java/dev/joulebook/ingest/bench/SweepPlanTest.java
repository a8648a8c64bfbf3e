package dev.joulebook.ingest.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joulebook.ingest.Fixtures;
import dev.joulebook.ingest.importing.Settings;
import dev.joulebook.ingest.sweep.Matrix;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SweepPlanTest {
  private static final String SERVER =
      "matrix: {slots: [1, 4]}, server: {start: [serve, -c, {slots}]}, ";

  @TempDir Path folder;

  private Experiment experiment(String yaml) throws IOException {
    return new Experiment(
        Fixtures.settings(folder, "url: 127.0.0.1, model: m, run: e, " + yaml), Settings.NONE);
  }

  private static EarlierRuns.Run stored(
      Experiment experiment, Point point, boolean complete, boolean met, boolean failed) {
    return new EarlierRuns.Run(
        experiment.runName(point),
        experiment.contract(point, Contract.EMPTY),
        complete,
        met,
        failed);
  }

  @Test
  void everyConfigurationIsStartedOnceInEachRepetition() throws IOException {
    Experiment experiment =
        experiment(
            "matrix: {slots: [1, 4], precision: fp8}, server: {start: [s]}, concurrency: [2, 8], repeat: 2");

    assertThat(experiment.blocks().stream().map(block -> experiment.runName(block.get(1))))
        .containsExactly(
            "e-slots_1-precision_fp8-c8-r1", "e-slots_4-precision_fp8-c8-r1",
            "e-slots_1-precision_fp8-c8-r2", "e-slots_4-precision_fp8-c8-r2");
    Contract last = experiment.contract(experiment.points().get(7), Contract.EMPTY);
    assertThat(last.params()).isEqualTo(Map.of("slots", "4"));
    assertThat(last.text(ContractKey.PRECISION)).isEqualTo("fp8");
  }

  @Test
  void aValueStaysOneArgumentAndGivesItsRunANameOfItsOwn() throws IOException {
    Experiment experiment =
        experiment(
            "matrix: {v: ['a; b $1', 'a  b $1']}, server: {start: [bash, run.sh, -c, 'x={v}', '${v}', '{{.Id}}']}");
    Matrix matrix = experiment.matrix().orElseThrow();

    assertThat(matrix.startCommand(matrix.configurations().get(0)))
        .isEqualTo("bash run.sh -c 'x=a; b $1' '${v}' '{{.Id}}'");
    assertThat(experiment.points().stream().map(experiment::runName))
        .doesNotHaveDuplicates()
        .allMatch(name -> name.matches("[\\w-]+"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          matrix: {a: [1]}                                                     | needs a server
          server: {start: serve --port 1}                                      | no shell splits it
          server: {stop: [x]}                                                  | start is missing
          matrix: {slots: [1]}, server: {start: [s, '{slot}']}                 | did you mean {slots}
          matrix: {a: [1]}, server: {start: [bash, -eo, pipefail, -c, 's {a}']} | $JOULEBOOK_PARAM_A
          matrix: {a: ['x y']}, server: {start: [ssh, host, s, '{a}']}         | ssh would give to a shell
          matrix: {a: [1, 1]}, server: {start: [s]}                            | different, plain values
          matrix: {a: []}, server: {start: [s]}                                | different, plain values
          matrix: {concurrency: [1]}, server: {start: [s]}                     | --concurrency
          matrix: {a: [1]}, server: {start: [s]}, contract: {params: {a: 2}}   | also given for all runs
          """)
  void aSweepThatCannotMeanWhatItSaysIsRefused(String yaml, String remedy) {
    assertThatThrownBy(() -> experiment(yaml))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(remedy);
  }

  @Test
  void anInterruptedSweepGoesOnWithTheUnfinishedPointUnderANewName() throws IOException {
    Experiment experiment = experiment(SERVER + "concurrency: [2, 8]");
    List<Point> points = experiment.points();
    EarlierRuns earlier =
        new EarlierRuns(
            List.of(
                stored(experiment, points.get(0), true, true, false),
                stored(experiment, points.get(1), false, false, false)));

    assertThat(earlier.wasInterrupted(experiment)).isTrue();
    assertThat(earlier.seed()).contains(experiment.seed);
    assertThat(new Agenda(experiment, experiment.blocks().get(0), earlier).next())
        .contains(points.get(1));
    assertThat(earlier.freeName("e-slots_1-c8")).isEqualTo("e-slots_1-c8-try2");
    assertThatThrownBy(
            () -> earlier.measuredOf(experiment(SERVER + "concurrency: [2, 8], input_tokens: 9")))
        .hasMessageContaining("with another dataset");
  }

  @Test
  void aServerThatFailedIsNoInterruption() throws IOException {
    Experiment experiment = experiment(SERVER + "concurrency: 2");
    List<Point> points = experiment.points();

    assertThat(
            new EarlierRuns(
                    List.of(
                        stored(experiment, points.get(0), false, false, true),
                        stored(experiment, points.get(1), true, true, false)))
                .wasInterrupted(experiment))
        .isFalse();
  }

  @Test
  void aSearchGoesOnFromWhatItHadFound() throws IOException {
    Experiment experiment =
        experiment(SERVER + "concurrency: 4, find_max: true, contract: {slo_ttft_ms: 100}");
    Point first = experiment.points().get(0);
    EarlierRuns earlier =
        new EarlierRuns(
            List.of(
                stored(experiment, first, true, true, false),
                stored(
                    experiment,
                    experiment.point(8, 1, first.configuration()),
                    true,
                    false,
                    false)));

    assertThat(new Agenda(experiment, List.of(first), earlier).next().map(Point::level))
        .contains(6.0);
  }
}
