package dev.joulebook.ingest.importing;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.table.Layout;
import dev.joulebook.ingest.table.Quantity;
import dev.joulebook.ingest.table.Sheet;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.PowerSample;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A table with a row per meter reading. */
final class PowerTableImporter implements Importer {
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
  public boolean recognises(InputFile file, ImportOptions options) {
    return Sheet.find(file, LAYOUT, options.powerColumns()).isPresent();
  }

  @Override
  public void read(InputFile file, Intake intake) {
    Sheet sheet = Sheet.find(file, LAYOUT, intake.options().powerColumns()).orElseThrow();
    boolean nvidiaSmi =
        sheet.headerOf("watts").filter(header -> header.startsWith("power.draw")).isPresent();
    intake.eachRow(
        file,
        sheet,
        (line, values) -> {
          Fields fields = intake.fields(values);
          if (nvidiaSmi && intake.group().boundary() == null) {
            values.putIfAbsent("boundary", Boundary.GPU.label());
          }
          for (String name : List.of("host", "meter")) {
            if (sheet.has(name)) {
              fields.required(name, fields::name);
            }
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
  static PowerSample sample(Map<String, @Nullable Object> values, Intake intake) {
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
}
