package dev.joulebook.ingest.importing.power;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.importing.ImportOptions;
import dev.joulebook.ingest.importing.Importer;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.table.Layout;
import dev.joulebook.ingest.table.Quantity;
import dev.joulebook.ingest.table.Sheet;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.PowerSample;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A table with a row per meter reading. */
public final class PowerTableImporter implements Importer {
  private static final Layout LAYOUT =
      new Layout("--power-columns")
          .field("host", Quantity.TEXT, "hostname host_name")
          .field(
              "meter",
              Quantity.TEXT,
              "uuid gpu_uuid gpu_index index gpu gpu_id pci.bus_id device sensor outlet channel pdu")
          .field("boundary", Quantity.TEXT, "")
          .field(
              "sampled_at", Quantity.TIME, "timestamp datetime date_time time ts unix_time epoch")
          .field(Layout.DATE, Quantity.TIME, "")
          .field(
              "watts",
              Quantity.POWER,
              "power power.draw power.draw.instant power.draw.average active_power power_usage watt")
          .field("joules_total", Quantity.ENERGY, "energy_total total_energy energy")
          .field("source", Quantity.TEXT, "")
          .field("version", Quantity.COUNT, "")
          .require("sampled_at", Layout.DATE)
          .require("watts", "joules_total")
          .loggedBy("host", "meter");

  @Override
  public String name() {
    return "power-csv";
  }

  @Override
  public boolean readsPower() {
    return true;
  }

  @Override
  public boolean recognises(InputFile file, ImportOptions options) {
    return sheet(file, options).isPresent();
  }

  @Override
  public void read(InputFile file, Intake intake) {
    Sheet sheet = sheet(file, intake.options()).orElseThrow();
    boolean nvidiaSmi =
        sheet
            .headerOf("watts")
            .filter(header -> header.toLowerCase(Locale.ROOT).startsWith("power.draw"))
            .isPresent();
    if (nvidiaSmi) {
      NvidiaSmi.refuseSnapshot(file, sheet);
    }
    boolean unnamed = !sheet.has("meter") && (nvidiaSmi || NvidiaSmi.isRow(file.head().get(0)));
    Optional<NvidiaSmi.Polls> polls =
        unnamed ? intake.within(file, () -> NvidiaSmi.Polls.in(sheet)) : Optional.empty();
    if (unnamed) {
      intake.note(
          "%s: names no GPU, and by the timing of its rows is taken as %s; add index to --query-gpu"
              .formatted(file, Words.count(polls.map(NvidiaSmi.Polls::gpus).orElse(1), "GPU")));
    }
    if (!nvidiaSmi) {
      intake.noteIgnored(file, "column", sheet.unusedColumns());
    }
    intake.eachRowOfSome(
        file,
        sheet,
        (line, values) -> {
          Fields fields = intake.fields(values);
          if (nvidiaSmi && intake.group().boundary() == null) {
            values.putIfAbsent("boundary", Boundary.GPU.label());
          }
          if (polls.isPresent()) {
            values.put("meter", polls.get().meter(fields.required("sampled_at", fields::time)));
          }
          for (String name : List.of("host", "meter")) {
            if (sheet.has(name)) {
              fields.required(name, fields::name);
            }
          }
          // nvidia-smi has a hostname field, which most drivers leave as [N/A].
          if (nvidiaSmi && String.valueOf(values.get("host")).startsWith("[")) {
            values.remove("host");
          }
          // A meter that reports nothing must still be seen, or the others would pass for the
          // whole.
          if (fields.raw("watts") == null && fields.raw("joules_total") == null) {
            values.put("watts", Double.NaN);
          }
          intake.acceptForRuns(file, sample(values, intake));
        });
  }

  /** Reads a sample, filling in what the command line says of it. */
  public static PowerSample sample(Map<String, @Nullable Object> values, Intake intake) {
    Fields fields = intake.fields(values);
    if (fields.raw("boundary") == null) {
      Boundary given = intake.group().boundary();
      if (given == null) {
        throw new BadInputException(
            BadInputException.Code.AMBIGUOUS,
            "the reading does not say what its meter encloses; give --boundary gpu, cpu, module, node_dc or wall");
      }
      values.put("boundary", given.label());
    }
    if (fields.raw("host") == null) {
      values.put("host", Intake.UNNAMED);
    }
    if (fields.raw("meter") == null) {
      values.put("meter", requireNonNullElse(intake.group().meter(), Intake.UNNAMED));
    }
    return EventReader.power(fields);
  }

  private static Optional<Sheet> sheet(InputFile file, ImportOptions options) {
    // nvidia-smi's own list of fields will do as the names; those that we do not use are skipped.
    boolean ofNvidiaSmi =
        options.powerColumns().stream().anyMatch(name -> name.startsWith("power.draw"));
    List<String> names =
        options.powerColumns().stream()
            .map(name -> ofNvidiaSmi && LAYOUT.named(Map.of(name, "")).isEmpty() ? "_" : name)
            .toList();
    Optional<Sheet> sheet = Sheet.find(file, LAYOUT, names);
    if (sheet.isPresent() || !names.isEmpty()) {
      return sheet;
    }
    List<String> inferred = NvidiaSmi.columns(file);
    return inferred.isEmpty() ? sheet : Sheet.find(file, LAYOUT, inferred);
  }
}
