package dev.joulebook.ingest.importing;

import dev.joulebook.ingest.table.Layout;
import dev.joulebook.ingest.table.Quantity;
import dev.joulebook.ingest.table.Sheet;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.event.EventReader;

/** A table with a grader's word on each task. */
final class VerdictTableImporter implements Importer {
  private static final Layout LAYOUT =
      new Layout(null)
          .field("run", Quantity.TEXT, "")
          .field("task", Quantity.TEXT, "task_id id request_id")
          .field("passed", Quantity.TRUTH, "")
          .field("version", Quantity.COUNT, "")
          .require("task")
          .require("passed");

  @Override
  public String name() {
    return "verdict-csv";
  }

  @Override
  public boolean recognises(InputFile file, ImportOptions options) {
    // Requests may have these columns too.
    return Sheet.byHeader(file, LAYOUT).isPresent()
        && !new RequestTableImporter().recognises(file, options);
  }

  @Override
  public void read(InputFile file, Intake intake) {
    Sheet sheet = Sheet.byHeader(file, LAYOUT).orElseThrow();
    String given = intake.givenName();
    if (!sheet.has("run") && given == null) {
      throw new BadInputException(
          file + ": the verdicts name no run; give it with --run, or add a run column");
    }
    intake.eachRow(
        file,
        sheet,
        (line, values) -> {
          Fields fields = intake.fields(values);
          values.put("type", "verdict");
          values.put(
              "run",
              sheet.has("run") ? intake.runName(fields.required("run", fields::name)) : given);
          intake.accept(EventReader.read(fields));
        });
  }
}
