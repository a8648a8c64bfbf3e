package dev.joulebook.ingest.importing.power;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.gauges.GpuGauge;
import dev.joulebook.ingest.importing.ImportOptions;
import dev.joulebook.ingest.importing.Importer;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.text.Dates;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.Line;
import dev.joulebook.ingest.text.TimeCells;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.PowerSample;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The output of {@code nvidia-smi dmon -o DT}. */
public final class DmonImporter implements Importer {
  private static final Pattern BETWEEN_CELLS = Pattern.compile("[\\s,]+");

  @Override
  public String name() {
    return "dmon";
  }

  @Override
  public boolean readsPower() {
    return true;
  }

  @Override
  public boolean recognises(InputFile file, ImportOptions options) {
    return header(file).isPresent();
  }

  @Override
  public void read(InputFile file, Intake intake) {
    List<String> header = header(file).orElseThrow();
    if (!header.containsAll(List.of("date", "time"))) {
      throw new BadInputException(
          "%s: dmon output without %s, so it has no time axis; log it with: nvidia-smi dmon -s p -o DT"
              .formatted(file, header.contains("time") ? "dates" : "timestamps"));
    }
    TimeCells stamps =
        each ->
            file.eachLine(
                line -> {
                  List<String> row = cells(line.text());
                  if (!isHeading(line) && row.size() == header.size()) {
                    each.accept(stamp(line, row, header));
                  }
                });
    Dates dates = new Dates(stamps, intake.options().conventions(), true);
    Boundary boundary = requireNonNullElse(intake.group().boundary(), Boundary.GPU);
    intake.eachLine(
        file,
        line -> {
          if (isHeading(line)) {
            return;
          }
          List<String> row = cells(line.text());
          if (row.size() != header.size()) {
            throw new BadInputException(
                Code.MALFORMED,
                "the row has %d cells, not %d; delete it if it is cut off"
                    .formatted(row.size(), header.size()));
          }
          TimeCells.Stamp stamp = stamp(line, row, header);
          String cell = row.get(header.indexOf("pwr"));
          Fields fields =
              new Fields(
                  Map.of("pwr", cell.equals("-") ? "NaN" : cell, "gpu", stamp.series()), null);
          PowerSample reading =
              new PowerSample(
                  Intake.UNNAMED,
                  fields.required("gpu", fields::name),
                  boundary,
                  dates.read(stamp, false),
                  fields.required("pwr", fields::reading),
                  null,
                  null,
                  0);
          intake.acceptForRuns(file, reading);
          gauges(reading.meter(), row, header)
              .forEach(
                  gauge ->
                      intake.acceptForRuns(file, gauge.at(Intake.UNNAMED, reading.sampledAt())));
        });
  }

  /** {@code pviol} is a percentage of the time, and {@code tviol} is 0 or 1. */
  private static List<GpuGauge> gauges(String gpu, List<String> row, List<String> header) {
    ToDoubleFunction<String> cell =
        name ->
            header.contains(name)
                ? Numbers.decimal(row.get(header.indexOf(name)))
                    .map(BigDecimal::doubleValue)
                    .orElse(Double.NaN)
                : Double.NaN;
    double throttled = cell.applyAsDouble("tviol") > 0 ? 1 : cell.applyAsDouble("pviol") / 100;
    return Stream.of(
            GpuGauge.of(gpu, Gauge.GPU_UTILIZATION, cell.applyAsDouble("sm") / 100),
            GpuGauge.of(gpu, Gauge.SM_CLOCK_MHZ, cell.applyAsDouble("pclk")),
            GpuGauge.of(gpu, Gauge.TEMPERATURE_C, cell.applyAsDouble("gtemp")),
            GpuGauge.of(gpu, Gauge.THROTTLED, throttled))
        .flatMap(Optional::stream)
        .toList();
  }

  private static TimeCells.Stamp stamp(Line line, List<String> row, List<String> header) {
    return new TimeCells.Stamp(
        line.number(),
        0,
        row.get(header.indexOf("gpu")),
        row.get(header.indexOf("date")) + " " + row.get(header.indexOf("time")));
  }

  private static boolean isHeading(Line line) {
    return line.text().stripLeading().startsWith("#");
  }

  private static Optional<List<String>> header(InputFile file) {
    return file.head().stream()
        .filter(line -> isHeading(line) && line.text().length() < 4096)
        .map(line -> cells(line.text().replace('#', ' ').toLowerCase(Locale.ROOT)))
        .filter(names -> names.containsAll(List.of("gpu", "pwr")))
        .findFirst();
  }

  private static List<String> cells(String text) {
    return BETWEEN_CELLS.splitAsStream(text.strip()).toList();
  }
}
