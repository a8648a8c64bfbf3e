package dev.joulebook.ingest.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joulebook.ingest.Mutations;
import dev.joulebook.ingest.config.ConfigReader;
import dev.joulebook.ingest.importing.Settings;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.contract.Contract;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A damaged experiment is planned or refused. Nothing is started, and no request is sent. */
class ExperimentMutationTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        """
        concurrency: [1, 4]
        repeat: 2
        warmup: 1
        duration: 4
        input_tokens: lognormal:200:0.6
        contract: {slo_ttft_ms: 250, params: {a: 1}}
        matrix:
          slots: [1, 4]
          precision: fp8
        server:
          start: [serve, --parallel, '{slots}']
          stop: [stop, '{precision}']
        """,
        """
        rate: [0.5, 2]
        arrivals: gamma:2
        requests: 10
        retries: 1
        header: {X-A: b}
        body: {ignore_eos: true}
        classes:
          - {name: chat, weight: 4, output_tokens: 'uniform:30:90', turns: 2, shared_prefix: 0.3}
          - name: rag
            steps:
              - {input_tokens: 100, output_tokens: 10, history: false, pause_s: 0.1}
        """
      })
  void endsInAPlanOrAClearRefusal(String keys, @TempDir Path folder) throws Exception {
    Mutations.ofText(
        "url: http://127.0.0.1:9\nmodel: m\nrun: e\nseed: 1\n" + keys,
        60,
        copy -> {
          Path file = Files.write(folder.resolve("experiment.yaml"), copy.getBytes(UTF_8));
          Experiment experiment =
              new Experiment(ConfigReader.of(new InputFile(file)), Settings.NONE);
          experiment.summary();
          for (Point point : experiment.points().stream().limit(8).toList()) {
            experiment.runName(point);
            experiment.contract(point, Contract.EMPTY);
            experiment.plannedSeconds(point);
          }
          experiment
              .matrix()
              .ifPresent(matrix -> matrix.configurations().forEach(matrix::startCommand));
        });
  }
}
