package dev.joulebook.ingest.importing.tables;

import dev.joulebook.ingest.importing.ImportOptions;
import dev.joulebook.ingest.importing.Importer;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.table.Layout;
import dev.joulebook.ingest.table.Quantity;
import dev.joulebook.ingest.table.Sheet;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.Fields;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.EventSchema;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.Status;
import dev.joulebook.model.table.Column;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** A table with a row per request. */
public final class RequestTableImporter implements Importer {
  /** Other tools' headers for our fields. */
  private static final Map<String, String> ALIASES =
      Map.of(
          "id", "request_id",
          "task", "task_id",
          "sent_at", "started_at start_time start sent send_time request_start",
          "first_token_at", "first_token_time",
          "ended_at", "finished_at completed_at end_time end ended request_end",
          "input_tokens", "prompt_tokens",
          "output_tokens", "completion_tokens generated_tokens",
          "status", "success ok status_code http_status",
          "error", "error_message");

  private static final Layout LAYOUT = requestLayout();

  private static Layout requestLayout() {
    Layout layout = new Layout("--columns");
    for (Column column : EventSchema.of(Request.class).columns()) {
      Quantity quantity =
          switch (column.kind()) {
            case INT, LONG -> Quantity.COUNT;
            case DOUBLE -> Quantity.NUMBER;
            case TIME -> Quantity.TIME;
            case BOOLEAN -> Quantity.TRUTH;
            default -> column.javaType() == Status.class ? Quantity.STATUS : Quantity.TEXT;
          };
      layout.field(column.name(), quantity, ALIASES.getOrDefault(column.name(), ""));
    }
    return layout.require("sent_at").require("ended_at");
  }

  @Override
  public String name() {
    return "csv";
  }

  @Override
  public Optional<Layout> layout() {
    return Optional.of(LAYOUT);
  }

  @Override
  public boolean recognises(InputFile file, ImportOptions options) {
    return Sheet.find(file, LAYOUT.mapped(options.map()), options.columns()).isPresent();
  }

  @Override
  public void read(InputFile file, Intake intake) {
    Sheet sheet =
        Sheet.find(file, LAYOUT.mapped(intake.options().map()), intake.options().columns())
            .orElseThrow();
    Set<String> runs = new TreeSet<>();
    intake.eachRow(
        file,
        sheet,
        (line, values) -> {
          Fields fields = intake.fields(values);
          String own =
              sheet.has("run") ? fields.required("run", fields::name) : "csv-" + file.digest();
          values.put("run", intake.runName(own));
          if (!sheet.has("id")) {
            values.put("id", line.number());
          }
          Request request = EventReader.request(fields);
          intake.accept(request);
          runs.add(request.run());
        });
    sheet.notes().forEach(intake::note);
    List<String> others = sheet.unusedColumns().stream().map(Layout::squeeze).toList();
    if (!sheet.has("run")
        && Stream.of("service", "tenant", "calltype").anyMatch(others::contains)) {
      intake.note(
          "%s: read as a benchmark's requests; for production calls, delete the run and import with --from %s"
              .formatted(file, others.contains("calltype") ? "litellm" : "calls"));
    }
    if (!sheet.has("id")) {
      runs.forEach(run -> intake.claimWhole(run, file));
    }
  }
}
