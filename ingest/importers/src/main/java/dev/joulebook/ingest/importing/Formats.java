package dev.joulebook.ingest.importing;

import dev.joulebook.ingest.importing.aiperf.AiperfImporter;
import dev.joulebook.ingest.importing.aiperf.AiperfServerMetricsImporter;
import dev.joulebook.ingest.importing.aiperf.AiperfTelemetryImporter;
import dev.joulebook.ingest.importing.calls.CallTableImporter;
import dev.joulebook.ingest.importing.endpoints.EndpointsImporter;
import dev.joulebook.ingest.importing.gateways.Gateway;
import dev.joulebook.ingest.importing.gateways.GatewayImporter;
import dev.joulebook.ingest.importing.guidellm.GuidellmImporter;
import dev.joulebook.ingest.importing.inferenceperf.InferencePerfImporter;
import dev.joulebook.ingest.importing.ledger.FleetFileImporter;
import dev.joulebook.ingest.importing.ledger.LedgerKind;
import dev.joulebook.ingest.importing.ledger.LedgerTableImporter;
import dev.joulebook.ingest.importing.ledger.TypedTableImporter;
import dev.joulebook.ingest.importing.mlperf.LoadgenImporter;
import dev.joulebook.ingest.importing.mlperf.PublishedImporter;
import dev.joulebook.ingest.importing.mlperf.SplImporter;
import dev.joulebook.ingest.importing.otlp.OtlpImporter;
import dev.joulebook.ingest.importing.power.AmdSmiJsonImporter;
import dev.joulebook.ingest.importing.power.DmonImporter;
import dev.joulebook.ingest.importing.power.HomeAssistantImporter;
import dev.joulebook.ingest.importing.power.NodeLogImporter;
import dev.joulebook.ingest.importing.power.PowerTableImporter;
import dev.joulebook.ingest.importing.power.PrometheusImporter;
import dev.joulebook.ingest.importing.power.RocmSmiImporter;
import dev.joulebook.ingest.importing.slurm.SacctImporter;
import dev.joulebook.ingest.importing.tables.PointTableImporter;
import dev.joulebook.ingest.importing.tables.RequestTableImporter;
import dev.joulebook.ingest.importing.tables.UsageImporter;
import dev.joulebook.ingest.importing.tables.VerdictTableImporter;
import dev.joulebook.ingest.importing.tariffs.TariffImporter;
import dev.joulebook.ingest.importing.vllm.Client;
import dev.joulebook.ingest.importing.vllm.VllmImporter;
import dev.joulebook.ingest.table.ColumnMap;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The importers, and the choice between them. */
public final class Formats {
  private static final OtlpImporter OTLP = new OtlpImporter();
  private static final Importer REQUEST_TABLE = new RequestTableImporter();
  private static final PowerTableImporter POWER_TABLE = new PowerTableImporter();

  /** The first that recognises a file reads it, so the more particular come first. */
  private static final List<Importer> ALL =
      List.of(
          OTLP,
          new GatewayImporter(Gateway.LITELLM),
          new GatewayImporter(Gateway.ENVOY),
          new AiperfImporter(),
          new AiperfTelemetryImporter(),
          new AiperfServerMetricsImporter(),
          new VllmImporter(Client.VLLM),
          new VllmImporter(Client.INFERENCEX),
          new VllmImporter(Client.SGLANG),
          new GuidellmImporter(),
          new InferencePerfImporter(),
          new EndpointsImporter(),
          new PrometheusImporter(),
          new EventsImporter(),
          new CallTableImporter(),
          new SacctImporter(),
          new LoadgenImporter(),
          new SplImporter(),
          new NodeLogImporter(),
          new DmonImporter(),
          new AmdSmiJsonImporter(),
          new HomeAssistantImporter(),
          new FleetFileImporter(),
          new TypedTableImporter(),
          new LedgerTableImporter(LedgerKind.HOLD),
          new LedgerTableImporter(LedgerKind.OWNER),
          new LedgerTableImporter(LedgerKind.GAUGE),
          new LedgerTableImporter(LedgerKind.HOST),
          new LedgerTableImporter(LedgerKind.ASSIGNMENT),
          new TariffImporter(),
          new UsageImporter(),
          REQUEST_TABLE,
          POWER_TABLE,
          new RocmSmiImporter(),
          new PublishedImporter(),
          new PointTableImporter(),
          new VerdictTableImporter(),
          new LedgerTableImporter(LedgerKind.SERVICE));

  private Formats() {}

  /** The names that {@code --from} takes. */
  public static List<String> names() {
    return ALL.stream().map(Importer::name).sorted().toList();
  }

  /**
   * The file's importer.
   *
   * @param power whether the file was given with {@code --power}
   * @throws BadInputException with the reason why there is none
   */
  static Importer detect(InputFile file, boolean power, ImportOptions options) {
    if (!power
        && (options.format() == null || OTLP.name().equals(options.format()))
        && OTLP.recognisesBinary(file)) {
      return OTLP;
    }
    if (file.head().isEmpty()) {
      throw new BadInputException(
          file + ": the file is empty; check that it was written or copied whole");
    }
    file.requireText();
    String format = power ? null : options.format();
    // Its tables would pass for data.
    if (format == null && file.name().toLowerCase(Locale.ROOT).endsWith(".md")) {
      throw new BadInputException(
          file + ": notes in Markdown, not results; save a table of it as CSV");
    }
    List<Importer> allowed =
        ALL.stream()
            .filter(importer -> format == null || importer.name().equals(format))
            .filter(importer -> !power || importer.readsPower())
            .toList();
    Importer chosen =
        allowed.stream()
            .filter(importer -> importer.recognises(file, options))
            .findFirst()
            // Last, since tables of other kinds have columns such as mean_watts too.
            .or(
                () ->
                    Optional.of(POWER_TABLE)
                        .filter(allowed::contains)
                        .filter(
                            table ->
                                table.recognisesByUnits(file, options, power || format != null)))
            .orElseThrow(
                () ->
                    new BadInputException(
                        file + ": " + Refusals.reason(file, power, options, allowed)));
    if (format == null && chosen.equals(REQUEST_TABLE) && POWER_TABLE.recognises(file, options)) {
      throw new BadInputException(
          BadInputException.Code.AMBIGUOUS,
          file + ": could be csv or power-csv; choose one with --from");
    }
    return chosen;
  }

  /** Refuses a {@code --map} whose field no table has. */
  public static void requireKnown(ColumnMap map) {
    map.requireFieldsOf(
        Stream.concat(
                ALL.stream().flatMap(importer -> importer.layout().stream()),
                Stream.of(Manifest.LAYOUT))
            .toList());
  }

  static void requireKnown(@Nullable String format) {
    if (format != null && !names().contains(format)) {
      throw new BadInputException(
          "--from %s is not a format; use one of %s"
              .formatted(Words.quote(format), String.join(", ", names())));
    }
  }
}
