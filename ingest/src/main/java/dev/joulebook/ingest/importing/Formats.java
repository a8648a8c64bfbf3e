package dev.joulebook.ingest.importing;

import static java.util.stream.Collectors.joining;

import dev.joulebook.ingest.importing.endpoints.EndpointsImporter;
import dev.joulebook.ingest.importing.mlperf.PublishedImporter;
import dev.joulebook.ingest.importing.tables.AssignmentImporter;
import dev.joulebook.ingest.importing.tables.PointTableImporter;
import dev.joulebook.ingest.importing.tables.UsageImporter;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The importers, and the choice between them. */
final class Formats {
  private static final List<Importer> ALL =
      List.of(
          new EventsImporter(),
          new AiperfImporter(),
          new AiperfTelemetryImporter(),
          new MlperfPowerImporter(),
          new EndpointsImporter(),
          new AssignmentImporter(),
          new UsageImporter(),
          new RequestTableImporter(),
          new PowerTableImporter(),
          new VerdictTableImporter(),
          new PublishedImporter(),
          new PointTableImporter());

  private static final Set<String> OF_POWER = Set.of("events", "aiperf-telemetry", "power-csv");

  private Formats() {}

  /**
   * The file's importer.
   *
   * @param power whether the file was given with {@code --power}
   * @throws BadInputException with the reason why there is none
   */
  static Importer detect(InputFile file, boolean power, ImportOptions options) {
    if (file.head().isEmpty()) {
      throw new BadInputException(
          file + ": the file is empty; check that it was written or copied whole");
    }
    if (!file.isText()) {
      throw new BadInputException(
          file + ": not a text file; unpack it, or save it as CSV or JSON Lines");
    }
    String format = power ? null : options.format();
    List<Importer> claims =
        ALL.stream()
            .filter(importer -> format == null || importer.name().equals(format))
            .filter(importer -> !power || OF_POWER.contains(importer.name()))
            .filter(importer -> importer.recognises(file, options))
            .toList();
    if (claims.size() > 1 && claims.get(1).name().equals("power-csv")) {
      throw new BadInputException(
          BadInputException.Code.AMBIGUOUS,
          "%s: could be %s; choose one with --from"
              .formatted(file, claims.stream().map(Importer::name).collect(joining(" or "))));
    }
    if (claims.isEmpty()) {
      throw new BadInputException(file + ": " + whyNot(file, power, options));
    }
    return claims.get(0);
  }

  static void requireKnown(@Nullable String format) {
    List<String> names = ALL.stream().map(Importer::name).toList();
    if (format != null && !names.contains(format)) {
      throw new BadInputException(
          "--from %s is not a format; use one of %s"
              .formatted(Words.quote(format), String.join(", ", names)));
    }
  }

  private static String whyNot(InputFile file, boolean power, ImportOptions options) {
    if (file.name().equals(MlperfPowerImporter.METER_LOG)
        || file.name().startsWith("mlperf_log_")) {
      return "an MLPerf power run needs spl.txt and mlperf_log_detail.txt side by side; import their folder";
    }
    if (file.name().endsWith("_aiperf.json")) {
      return "AIPerf's summary is read with profile_export.jsonl; import the folder that has both";
    }
    if (file.head().get(0).text().stripLeading().matches("(?s)[{\\[].*")) {
      return "JSON, but neither Joulebook events (an object with a type on each line) nor an AIPerf export; see docs/importing.md";
    }
    if (!(power ? options.powerColumns() : options.columns()).isEmpty()) {
      return "no row has times where %s puts them; check the order of the names, and give power logs with --power"
          .formatted(power ? "--power-columns" : "--columns");
    }
    if (power) {
      return "no header with sampled_at and watts or joules_total; name the columns with --power-columns";
    }
    return "not %s; a table needs a header with sent_at and ended_at, or sampled_at and watts, or else --columns or --power-columns"
        .formatted(
            options.format() == null ? "a known format" : "in the format " + options.format());
  }
}
