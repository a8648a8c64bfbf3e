package dev.joulebook.ingest.importing.power;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.importing.ImportOptions;
import dev.joulebook.ingest.importing.Importer;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.table.Column;
import dev.joulebook.ingest.table.Layout;
import dev.joulebook.ingest.table.Quantity;
import dev.joulebook.ingest.table.Sheet;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.PowerSample;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A table with a row per meter reading, or with a column for each meter. */
public final class PowerTableImporter implements Importer {
  static final Layout LAYOUT = timed().require("watts", "joules_total");

  /** For logs whose columns of power are found by other means than the layout's headers. */
  private static final Layout TIMED = timed();

  private static Layout timed() {
    return new Layout("--power-columns")
        .field("host", Quantity.TEXT, "hostname host_name")
        .field(
            "meter",
            Quantity.TEXT,
            "uuid gpu_uuid gpu_index index gpu gpu_id pci.bus_id device sensor outlet channel pdu")
        .field("boundary", Quantity.TEXT, "")
        .field("sampled_at", Quantity.TIME, "timestamp datetime date_time time ts unix_time epoch")
        .field(Layout.DATE, Quantity.TIME, "")
        .field(
            "watts",
            Quantity.POWER,
            "power power.draw power.draw.instant power.draw.average active_power power_usage watt")
        .field("joules_total", Quantity.ENERGY, "energy_total total_energy energy")
        .field("source", Quantity.TEXT, "")
        .field("version", Quantity.COUNT, "")
        .require("sampled_at", Layout.DATE)
        .loggedBy("host", "meter");
  }

  @Override
  public String name() {
    return "power-csv";
  }

  @Override
  public boolean readsPower() {
    return true;
  }

  @Override
  public Optional<Layout> layout() {
    return Optional.of(LAYOUT);
  }

  @Override
  public boolean recognises(InputFile file, ImportOptions options) {
    return sheet(file, options).isPresent();
  }

  /**
   * Whether it has times, and columns such as {@code n1_watts} and {@code n2_watts}. One such
   * column will do if the user has {@code declared} the file a power log.
   */
  public boolean recognisesByUnits(InputFile file, ImportOptions options, boolean declared) {
    return byUnits(file, options)
        .filter(
            sheet ->
                declared
                    || MeterColumns.hasSeveralOfAKind(MeterColumns.among(sheet.otherColumns())))
        .isPresent();
  }

  @Override
  public void read(InputFile file, Intake intake) {
    Sheet found =
        sheet(file, intake.options()).or(() -> byUnits(file, intake.options())).orElseThrow();
    LogSurvey survey =
        LogSurvey.of(file, intake, intake.within(file, () -> table(file, found, intake)));
    Set<String> leftOut = survey.check();
    PowerTable indexed = survey.table().withGpuIndex();
    GaugeColumns gauges = GaugeColumns.in(indexed.sheet(), intake.options().powerColumns());
    PowerTable table = indexed.on(gauges.addedTo(indexed.sheet()));
    if (!table.ofGpus()) {
      intake.noteIgnored(file, "column", table.sheet().unusedColumns());
    }
    IntervalEnergy intervals = new IntervalEnergy();
    Consumer<PowerSample> store = sample -> intake.acceptForRuns(file, sample);
    Consumer<PowerSample> next = survey.holdsIntervals() ? intervals::add : store;
    Function<Map<String, @Nullable Object>, List<PowerSample>> rows = table.rows(intake);
    intake.eachRowOfSome(
        file,
        table.sheet(),
        (line, values) -> {
          List<PowerSample> readings = rows.apply(values);
          if (readings.isEmpty()) {
            intake.note(file + ": " + AmdSmi.NOTE_ON_PARTS);
          }
          for (PowerSample reading : readings) {
            if (!leftOut.contains(reading.meter())) {
              next.accept(reading);
              if (!gauges.columns().isEmpty()) {
                gauges.of(values, reading).forEach(gauge -> intake.acceptForRuns(file, gauge));
              }
            }
          }
        });
    int holes = intervals.eachReading(store);
    if (holes > 0) {
      intake.note(
          "%s: rows or their energy are missing in %s, which count as unmeasured"
              .formatted(file, Words.count(holes, "place")));
    }
  }

  /** Reads a sample, filling in what the command line says of it. */
  public static PowerSample sample(Map<String, @Nullable Object> values, Intake intake) {
    Fields fields = intake.fields(values);
    if (fields.raw("boundary") == null) {
      values.put("boundary", boundary(intake).label());
    }
    if (fields.raw("host") == null) {
      values.put("host", Intake.UNNAMED);
    }
    if (fields.raw("meter") == null) {
      values.put("meter", requireNonNullElse(intake.group().meter(), Intake.UNNAMED));
    }
    return EventReader.power(fields);
  }

  /** The boundary of readings that name none. */
  static Boundary boundary(Intake intake) {
    Boundary given = intake.group().boundary();
    if (given == null) {
      throw new BadInputException(
          Code.AMBIGUOUS,
          "the reading does not say what its meter encloses; give --boundary gpu, cpu, module, node_dc or wall");
    }
    return given;
  }

  private static PowerTable table(InputFile file, Sheet found, Intake intake) {
    Optional<Sheet> ofAmd = AmdSmi.log(found);
    Sheet sheet = ofAmd.orElse(found);
    boolean nvidiaSmi =
        sheet
            .headerOf("watts")
            .filter(header -> header.toLowerCase(Locale.ROOT).startsWith("power.draw"))
            .isPresent();
    if (nvidiaSmi) {
      NvidiaSmi.refuseSnapshot(file, sheet);
    } else if (numbersItsRows(sheet)) {
      sheet = sheet.without("meter");
    }
    boolean polled = !sheet.has("meter") && (nvidiaSmi || NvidiaSmi.isRow(file.head().get(0)));
    if (polled) {
      int gpus = NvidiaSmi.Polls.in(sheet).map(NvidiaSmi.Polls::gpus).orElse(1);
      intake.note(
          "%s: names no GPU, and by the timing of its rows is taken as %s; add index to --query-gpu"
              .formatted(file, Words.count(gpus, "GPU")));
    }
    PowerTable table =
        new PowerTable(
            sheet,
            List.of(PowerTable.Channel.ONLY),
            List.of(),
            nvidiaSmi || ofAmd.isPresent(),
            polled);
    List<Column> naming = sheet.mappedTo("meter");
    if (naming.size() > 1) {
      table = table.on(sheet.with("meter", Quantity.TEXT, naming.get(0)));
      for (Column column : naming.subList(1, naming.size())) {
        table = table.withDevice(column);
      }
    }
    return withMeterColumns(file, table, intake);
  }

  private static PowerTable withMeterColumns(InputFile file, PowerTable table, Intake intake) {
    Sheet sheet = table.sheet();
    List<Column> watts = sheet.mappedTo("watts");
    List<Column> joules = sheet.mappedTo("joules_total");
    if (watts.size() > 1 || joules.size() > 1) {
      return table.withMeters(MeterColumns.given(watts, joules));
    }
    boolean contested = sheet.isContested("watts") || sheet.isContested("joules_total");
    if (hasReadings(sheet) && (!contested || !watts.isEmpty() || !joules.isEmpty())) {
      return table;
    }
    List<MeterColumns.Metered> named =
        MeterColumns.among(sheet.without("watts").without("joules_total").otherColumns());
    if (contested && !MeterColumns.hasSeveralOfAKind(named)) {
      return table;
    }
    List<MeterColumns.Metered> chosen = MeterColumns.choose(named, intake.group().boundary());
    intake.note(
        "%s: its readings are taken from %s%s"
            .formatted(
                file,
                Words.some(
                    chosen.stream().map(each -> Words.quote(each.column().header())).toList()),
                MeterColumns.meters(chosen).size() > 1 ? ", as meters that add up" : ""));
    return table.withMeters(chosen);
  }

  /** nvidia-smi's index is a GPU, but that of pandas is a row. */
  private static boolean numbersItsRows(Sheet sheet) {
    List<String> cells = sheet.firstCells("meter");
    return sheet.headerOf("meter").filter("index"::equalsIgnoreCase).isPresent()
        && sheet.mappedTo("meter").isEmpty()
        && Set.copyOf(cells).size() == cells.size()
        && Set.copyOf(sheet.firstCells("sampled_at")).size() > 2;
  }

  private static boolean hasReadings(Sheet sheet) {
    return sheet.has("watts") || sheet.has("joules_total");
  }

  private static Optional<Sheet> byUnits(InputFile file, ImportOptions options) {
    return Sheet.byHeader(
        file,
        TIMED.mapped(options.map()),
        sheet -> !MeterColumns.among(sheet.otherColumns()).isEmpty());
  }

  private static Optional<Sheet> sheet(InputFile file, ImportOptions options) {
    // nvidia-smi's own list of fields will do as the names; those that we do not use are skipped.
    boolean ofNvidiaSmi =
        options.powerColumns().stream().anyMatch(name -> name.startsWith("power.draw"));
    List<String> names =
        options.powerColumns().stream()
            .map(name -> ofNvidiaSmi && LAYOUT.named(Map.of(name, "")).isEmpty() ? "_" : name)
            .toList();
    if (!names.isEmpty()) {
      return Sheet.find(file, LAYOUT, names);
    }
    return Sheet.byHeader(
            file,
            TIMED.mapped(options.map()),
            sheet -> hasReadings(sheet) || AmdSmi.log(sheet).isPresent())
        .or(
            () ->
                Optional.of(NvidiaSmi.columns(file))
                    .filter(inferred -> !inferred.isEmpty())
                    .flatMap(inferred -> Sheet.find(file, LAYOUT, inferred)));
  }
}
