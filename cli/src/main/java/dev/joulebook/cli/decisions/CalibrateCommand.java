package dev.joulebook.cli.decisions;

import dev.joulebook.cli.options.CommonOptions;
import dev.joulebook.cli.options.HistoryOptions;
import dev.joulebook.cli.options.WriteOptions;
import dev.joulebook.cli.terminal.AnswerPage;
import dev.joulebook.cli.terminal.StatusLine;
import dev.joulebook.dashboards.answers.CalibrationAnswer;
import dev.joulebook.ingest.importing.StagedImport;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Service;
import dev.joulebook.server.pipeline.Pipeline;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.calibration.Calibration;
import dev.joulebook.warehouse.decisions.RunFilter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "calibrate",
    description = "Fit the energy of a service's input, cached and output tokens, and price them.")
public final class CalibrateCommand implements Callable<Integer> {
  @Parameters(paramLabel = "NAME", description = "The service.")
  String service = "";

  @Option(
      names = "--where",
      paramLabel = "CONDITION",
      description =
          "Fit to the benchmark runs that meet this SQL condition on the runs view, or KEY=VALUE, and not to the service's minutes.")
  List<String> conditions = new ArrayList<>();

  @Option(names = "--apply", description = "Store the weights, and share the bill by them.")
  boolean apply;

  @Mixin HistoryOptions history;
  @Mixin WriteOptions writing;

  @Override
  public Integer call() throws IOException, InterruptedException {
    CommonOptions common = writing.common;
    Calibration calibration;
    // A refusal need not wait for Kafka and Flink to start.
    try (Database database = common.database()) {
      calibration = calibrate(database);
    }
    if (apply) {
      try (StatusLine status = common.status()) {
        calibration = store(status);
      }
    }
    new AnswerPage(common.out(), common.spec.commandLine().getErr())
        .print(CalibrationAnswer.of(calibration, apply), writing.output.format, null);
    return 0;
  }

  private Calibration calibrate(Database database) {
    return Calibration.of(
        database,
        service,
        history.from,
        history.to,
        conditions.isEmpty() ? List.of() : RunFilter.where(database, conditions));
  }

  /**
   * Fits again once it alone may write, or it could undo a change of the SLO that came meanwhile.
   */
  private Calibration store(StatusLine status) throws IOException, InterruptedException {
    try (Pipeline pipeline = writing.common.pipeline(writing.clusters.clusters(), status, true)) {
      pipeline.reserve(List.of(), true);
      Calibration calibration = calibrate(pipeline.database());
      List<Service> corrections = calibration.corrections();
      if (corrections.isEmpty()) {
        status.note("these weights were already stored");
        return calibration;
      }
      try (StagedImport staged = StagedImport.verbatim(corrections::forEach)) {
        pipeline.deliver(staged);
      }
      long from = corrections.get(0).validFrom();
      status.note(
          "stored the weights in %s, in force %s"
              .formatted(
                  Words.count(corrections.size(), "service event"),
                  from == Times.BEGINNING ? "from the start" : "from " + Times.instant(from)));
      return calibration;
    }
  }
}
