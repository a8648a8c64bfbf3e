package dev.joulebook.ingest.importing;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.table.Layout;
import dev.joulebook.ingest.table.Sheet;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.PowerSample;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A table with a row per meter reading. */
final class PowerTableImporter implements Importer {
  @Override
  public String name() {
    return "power-csv";
  }

  @Override
  public boolean recognises(InputFile file, ImportOptions options) {
    return sheet(file, options).isPresent();
  }

  @Override
  public void read(InputFile file, Intake intake) {
    Sheet sheet = sheet(file, intake.options()).orElseThrow();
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

  private static Optional<Sheet> sheet(InputFile file, ImportOptions options) {
    if (file.head().get(0).text().startsWith("{")) {
      return Optional.empty();
    }
    return options.powerColumns().isEmpty()
        ? Sheet.byHeader(file, Layout.POWER)
        : Sheet.byPosition(file, Layout.POWER, options.powerColumns());
  }
}
