package dev.joulebook.ingest.importing.tables;

import dev.joulebook.ingest.importing.ImportOptions;
import dev.joulebook.ingest.importing.Importer;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.table.Layout;
import dev.joulebook.ingest.table.Quantity;
import dev.joulebook.ingest.table.Sheet;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.event.EventReader;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A grader's word on each task, as a table or as JSON objects. */
public final class VerdictTableImporter implements Importer {
  private static final Layout LAYOUT =
      new Layout(null)
          .field("run", Quantity.TEXT, "")
          .field("service", Quantity.TEXT, "")
          .field("task", Quantity.TEXT, "task_id id request_id response_id")
          .field("passed", Quantity.TRUTH, "pass correct is_correct verdict")
          .field("version", Quantity.COUNT, "")
          .require("task")
          .require("passed");

  @Override
  public String name() {
    return "verdict-csv";
  }

  @Override
  public boolean followsRuns() {
    return true;
  }

  @Override
  public Optional<Layout> layout() {
    return Optional.of(LAYOUT);
  }

  @Override
  public boolean recognises(InputFile file, ImportOptions options) {
    return LAYOUT.mapped(options.map()).fits(file.firstKeys())
        || Sheet.byHeader(file, LAYOUT.mapped(options.map())).isPresent();
  }

  @Override
  public void read(InputFile file, Intake intake) {
    Layout layout = LAYOUT.mapped(intake.options().map());
    Optional<Sheet> sheet = Sheet.byHeader(file, layout);
    boolean named =
        sheet
            .map(table -> table.has("run"))
            .orElseGet(
                () ->
                    file.hasKeys("run")
                        || file.firstKeys().stream()
                            .anyMatch(key -> layout.mappedTo("run", 0, key).isPresent()));
    String given = intake.givenName() == null ? intake.neighbour() : intake.givenName();
    boolean ofService =
        !named
            && (intake.options().calls().serviceNamed(null) != null
                || (given == null
                    && sheet
                        .map(table -> table.has("service"))
                        .orElseGet(() -> file.hasKeys("service"))));
    if (!named && given == null && !ofService) {
      throw new BadInputException(
          BadInputException.Code.AMBIGUOUS,
          file
              + ": the verdicts name no run; give it with --run, or add a run column; for production calls, give --service");
    }
    Consumer<Map<String, @Nullable Object>> accept =
        values -> {
          Fields fields = intake.fields(values);
          values.put("type", "verdict");
          if (ofService) {
            values.put("service", intake.callMapping().serviceNamed(fields.name("service")));
            String unused = fields.required("service", fields::name);
          } else {
            values.put("run", named ? intake.runName(fields.required("run", fields::name)) : given);
          }
          intake.accept(EventReader.read(fields));
        };
    if (sheet.isPresent()) {
      intake.eachRow(file, sheet.get(), (line, values) -> accept.accept(values));
      sheet.get().notes().forEach(intake::note);
    } else if (file.isJsonLines()) {
      intake.eachLine(file, line -> accept.accept(layout.named(Json.readObject(line.text()))));
    } else {
      intake.eachObject(file, (line, values) -> accept.accept(layout.named(values)));
    }
  }
}
