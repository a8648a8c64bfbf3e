package dev.joulebook.ingest.importing;

import static java.util.Objects.requireNonNull;

import dev.joulebook.ingest.text.Delimiter;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.Line;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.ReportedFigure;
import dev.joulebook.model.event.RunDeclaration;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** An MLPerf Inference power run: the wall meter's {@code spl.txt}, with LoadGen's detail log. */
final class MlperfPowerImporter implements Importer {
  static final String METER_LOG = "spl.txt";

  private static final String LOADGEN_LOG = "mlperf_log_detail.txt";
  private static final DateTimeFormatter UTC_TIME =
      DateTimeFormatter.ofPattern("MM-dd-uuuu HH:mm:ss.SSS", Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  static boolean isRanging(Path folder) {
    return folder.endsWith("ranging")
        && Stream.of("", ".gz").anyMatch(end -> Files.exists(folder.resolve(METER_LOG + end)));
  }

  /** Both logs write UTC without saying so; the zones in the other files do not apply to them. */
  static long time(String text) {
    try {
      return Times.parse(LocalDateTime.parse(text.strip(), UTC_TIME).toString(), ZoneOffset.UTC);
    } catch (DateTimeParseException unreadable) {
      throw new BadInputException(
          Words.quote(text) + " is not a time such as 07-17-2024 08:04:57.774");
    }
  }

  @Override
  public String name() {
    return "mlperf";
  }

  @Override
  public boolean recognises(InputFile file, ImportOptions options) {
    return file.name().equals(METER_LOG) && file.sibling(LOADGEN_LOG).isPresent();
  }

  @Override
  public List<InputFile> companions(InputFile file) {
    return Stream.of(
            file.sibling(LOADGEN_LOG),
            file.sibling("mlperf_log_summary.txt"),
            MlperfSystem.file(file.path()))
        .flatMap(Optional::stream)
        .toList();
  }

  @Override
  public void read(InputFile file, Intake intake) {
    if (isRanging(requireNonNull(file.path().toAbsolutePath().normalize().getParent()))) {
      throw new BadInputException(
          file + ": the ranging pass only sets the meter's range; import run_1 beside it");
    }
    InputFile detail = file.sibling(LOADGEN_LOG).orElseThrow();
    String run = intake.runName("mlperf-" + detail.digest());
    LoadgenLog log = LoadgenLog.read(detail, intake);
    Span window;
    try {
      window = log.powerWindow();
      intake.accept(
          new RunDeclaration(
              run, MlperfSystem.contract(file.path()).overlaidBy(log.contract()), 0, false));
      log.results(run).forEach(intake::accept);
    } catch (BadInputException bad) {
      throw bad.at(detail);
    }
    intake.claimWhole(run, detail);
    List<Double> inside = new ArrayList<>();
    intake.eachLine(
        file,
        line ->
            sample(line)
                .ifPresent(
                    sample -> {
                      intake.acceptForRuns(file, sample);
                      double watts = requireNonNull(sample.watts());
                      if (watts > 0
                          && sample.sampledAt() > window.start()
                          && sample.sampledAt() < window.end()) {
                        inside.add(watts);
                      }
                    }));
    String rule =
        "MLPerf publishes the plain mean of the readings inside the window, worked out here from spl.txt; we weigh them by time, up to both edges.";
    inside.stream()
        .mapToDouble(Double::doubleValue)
        .average()
        .ifPresent(
            mean -> intake.accept(new ReportedFigure(run, "wall.mean_watts", mean, rule, 0)));
  }

  /** The first watts are the total; the channels after them are its parts. */
  private static Optional<PowerSample> sample(Line line) {
    List<String> cells = Delimiter.COMMA.split(line.text());
    if (cells.size() > 2 && cells.get(2).matches("NOTICE|WARNING|ERROR")) {
      return Optional.empty();
    }
    if (cells.size() < 5 || !cells.get(0).equals("Time") || !cells.get(2).equals("Watts")) {
      throw new BadInputException(
          BadInputException.Code.MALFORMED,
          "not a whole reading such as Time,...,Watts,...; delete the line");
    }
    Fields fields = new Fields(Map.of("Watts", cells.get(3)), null);
    // With several analysers, the total is summed even when one of them failed.
    boolean partial = line.text().contains("Analyzer") && line.text().contains("Watts,-");
    double watts = partial ? -1 : fields.required("Watts", fields::reading);
    return Optional.of(
        new PowerSample(
            Intake.UNNAMED, "spl", Boundary.WALL, time(cells.get(1)), watts, null, null, 0));
  }
}
