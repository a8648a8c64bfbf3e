package dev.joulebook.ingest.importing.calls;

import dev.joulebook.ingest.importing.ImportOptions;
import dev.joulebook.ingest.importing.Importer;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.table.Layout;
import dev.joulebook.ingest.table.Quantity;
import dev.joulebook.ingest.table.Sheet;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.Line;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Call;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.Status;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A table, or JSON objects, with a row per production call. Such a table could as well hold a run's
 * requests, so it is read as calls only where the user or a type column says so.
 */
public final class CallTableImporter implements Importer {
  public static final String NAME = "calls";
  private static final Set<String> OWN_FIELDS = Set.of("service", "tenant");
  private static final Pattern SUCCESS =
      Pattern.compile("ok|true|yes|y|1|success|successful|succeeded|completed|2\\d\\d");
  private static final Pattern FAILURE =
      Pattern.compile("false|no|n|fail|failed|failure|errored|[345]\\d\\d");
  private static final Layout LAYOUT =
      new Layout("--columns")
          .field("service", Quantity.TEXT, "service_name")
          .field("id", Quantity.TEXT, "call_id request_id")
          .field("tenant", Quantity.TEXT, "tenant_id")
          .field("model", Quantity.TEXT, "model_name")
          .field("host", Quantity.TEXT, "")
          .field("weight", Quantity.NUMBER, "")
          .field("task", Quantity.TEXT, "task_id")
          .field("step", Quantity.COUNT, "")
          .field("steps", Quantity.COUNT, "")
          .field("attempt", Quantity.COUNT, "")
          .field("class", Quantity.TEXT, "")
          .field("scheduled_at", Quantity.TIME, "")
          .field(
              "sent_at", Quantity.TIME, "started_at start_time start sent send_time request_start")
          .field("first_token_at", Quantity.TIME, "first_token_time")
          .field(
              "ended_at", Quantity.TIME, "finished_at completed_at end_time end ended request_end")
          .field("ttft_ms", Quantity.MILLIS, "time_to_first_token_ms")
          .field("duration_ms", Quantity.MILLIS, "latency_ms e2e_ms")
          .field("input_tokens", Quantity.COUNT, "prompt_tokens")
          .field("output_tokens", Quantity.COUNT, "completion_tokens generated_tokens")
          .field("first_chunk_tokens", Quantity.COUNT, "")
          .field("cached_tokens", Quantity.COUNT, "")
          .field("reasoning_tokens", Quantity.COUNT, "")
          .field("status", Quantity.TEXT, "success ok status_code http_status")
          .field("error", Quantity.TEXT, "error_type error_code error_message")
          .field("passed", Quantity.TRUTH, "")
          .field("response_id", Quantity.TEXT, "")
          .field("version", Quantity.COUNT, "")
          .field("type", Quantity.TEXT, "")
          .require("sent_at")
          .require("ended_at", "duration_ms");

  /** Whether the options say that tables are of calls. */
  public static boolean isAsked(ImportOptions options) {
    return NAME.equals(options.format()) || !options.calls().equals(CallMapping.DEFAULT);
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public boolean concernsRuns() {
    return false;
  }

  @Override
  public Optional<Layout> layout() {
    return Optional.of(LAYOUT);
  }

  @Override
  public boolean recognises(InputFile file, ImportOptions options) {
    Layout layout = LAYOUT.mapped(options.map());
    if (file.isJson()) {
      return layout.fits(file.firstKeys())
          && (isAsked(options) || mapsOwnField(options, file.firstKeys()));
    }
    return Sheet.find(file, layout, options.columns())
        .filter(
            sheet ->
                isAsked(options)
                    || OWN_FIELDS.stream().anyMatch(field -> !sheet.mappedTo(field).isEmpty())
                    || options.columns().contains("service")
                    || (sheet.has("service") && sheet.firstCells("type").contains("call")))
        .filter(sheet -> NAME.equals(options.format()) || !isUsage(sheet))
        .isPresent();
  }

  @Override
  public void read(InputFile file, Intake intake) {
    Layout layout = LAYOUT.mapped(intake.options().map());
    FileSink sink = new FileSink(file, intake);
    ContentIds ids = new ContentIds();
    Sheet.RowVisitor visitor =
        (line, values) -> {
          sink.atLine(line.number());
          Call call;
          try {
            call = call(values, ids, intake);
          } catch (BadInputException fault) {
            throw Redaction.of(fault);
          }
          sink.accept(call);
        };
    if (file.isJsonLines()) {
      intake.eachLine(file, line -> visitor.visit(line, layout.named(object(line))));
    } else if (file.isJson()) {
      intake.eachObject(file, (line, values) -> visitor.visit(line, layout.named(values)));
    } else {
      Sheet sheet = Sheet.find(file, layout, intake.options().columns()).orElseThrow();
      if (!sheet.has("service") && intake.callMapping().serviceNamed(null) == null) {
        throw new BadInputException(
            BadInputException.Code.AMBIGUOUS,
            file
                + ": the calls name no service; give it with --service NAME, or its column with --map service=COLUMN");
      }
      intake.noteIgnored(file, "column", sheet.unusedColumns());
      sheet.eachRow(
          intake.options().conventions(),
          visitor,
          (line, fault) -> intake.reject(file, line, Redaction.of(fault)));
      sheet
          .notes()
          .forEach(
              note -> intake.note(note.replaceFirst(", such as .* in line", ", first in line")));
    }
    sink.finish("row");
  }

  private static boolean mapsOwnField(ImportOptions options, Set<String> keys) {
    return options.map().all().stream()
        .anyMatch(each -> OWN_FIELDS.contains(each.field()) && keys.stream().anyMatch(each::names));
  }

  /** A table of usage has a row for many calls, and may come along with a log of them. */
  private static boolean isUsage(Sheet sheet) {
    return sheet.unusedColumns().stream().anyMatch("requests"::equalsIgnoreCase);
  }

  private static Map<String, @Nullable Object> object(Line line) {
    try {
      return Json.readObject(line.text());
    } catch (BadInputException fault) {
      throw Redaction.of(fault);
    }
  }

  private static Call call(Map<String, @Nullable Object> values, ContentIds ids, Intake intake) {
    Fields row = intake.fields(values);
    long sentAt = row.required("sent_at", row::time);
    if (row.raw("ended_at") == null && values.containsKey("duration_ms")) {
      values.put("ended_at", sentAt + Math.round(row.required("duration_ms", row::number) * 1e6));
    }
    long endedAt = row.required("ended_at", row::time);
    if (row.raw("first_token_at") == null) {
      values.put(
          "first_token_at",
          FirstToken.after(row.number("ttft_ms"), Times.MILLISECOND, sentAt, endedAt));
    }
    CallOutcome outcome = outcome(row);
    values.put("status", outcome.status().name());
    values.put("error", outcome.error());
    values.put("service", intake.callMapping().serviceNamed(row.name("service")));
    values.put(
        "infer_steps",
        row.raw("task") != null && row.raw("step") == null && row.raw("attempt") == null);
    if (row.raw("id") == null) {
      values.put(
          "id",
          ids.next(
              sentAt,
              endedAt,
              row.name("tenant"),
              row.total("input_tokens"),
              row.total("output_tokens"),
              outcome.status()));
    }
    values.put("type", "call");
    return (Call) EventReader.read(row);
  }

  private static CallOutcome outcome(Fields row) {
    String said = row.text("status");
    String error = row.text("error");
    if (said == null) {
      return error == null || error.equalsIgnoreCase("false")
          ? CallOutcome.OK
          : CallOutcome.failure(error);
    }
    String word = said.toLowerCase(Locale.ROOT).replace("canceled", "cancelled");
    if (SUCCESS.matcher(word).matches()) {
      return CallOutcome.OK;
    } else if (word.equals("0")) {
      throw new BadInputException(
          BadInputException.Code.AMBIGUOUS,
          "a status of 0 may mean success or failure; write ok and error instead");
    } else if (FAILURE.matcher(word).matches()) {
      return CallOutcome.failure(Character.isDigit(word.charAt(0)) ? word : error);
    }
    Fields status = new Fields(Map.of("status", word), null);
    return new CallOutcome(
        status.required("status", name -> status.choice(name, List.of(Status.values()))),
        CallOutcome.failure(error).error());
  }
}
