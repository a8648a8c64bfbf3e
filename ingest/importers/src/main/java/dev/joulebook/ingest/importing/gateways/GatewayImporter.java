package dev.joulebook.ingest.importing.gateways;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.importing.ImportOptions;
import dev.joulebook.ingest.importing.Importer;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.importing.calls.CallMapping;
import dev.joulebook.ingest.importing.calls.FileSink;
import dev.joulebook.ingest.table.Layout;
import dev.joulebook.ingest.table.Quantity;
import dev.joulebook.ingest.table.Sheet;
import dev.joulebook.ingest.text.Conventions;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.Words;
import java.time.ZoneOffset;
import java.util.List;

/** A gateway's log as JSON, or LiteLLM's spend logs as a table. */
public record GatewayImporter(Gateway gateway) implements Importer {
  private static final List<String> TIMES = List.of("startTime", "endTime", "completionStartTime");

  @Override
  public String name() {
    return Words.label(gateway);
  }

  @Override
  public boolean concernsRuns() {
    return false;
  }

  @Override
  public boolean recognises(InputFile file, ImportOptions options) {
    boolean asked = name().equals(options.format());
    if (gateway == Gateway.ENVOY) {
      return (file.hasKeys("start_time", "response_code")
              || file.hasObjectLineWith("start_time", "response_code"))
          && (asked || file.mentions("\"gen_ai."));
    } else if (isJson(file)) {
      return asked
          || file.hasKeys("startTime", "call_type")
          || file.hasObjectLineWith("startTime", "call_type")
          || (file.hasKeys("data") && file.mentions("\"call_type\""));
    }
    // Unless the user says otherwise, such a table holds a run's requests.
    return (asked || !options.calls().equals(CallMapping.DEFAULT))
        && Sheet.byHeader(file, layout(List.of("request_id", "call_type", "startTime", "endTime")))
            .isPresent();
  }

  @Override
  public void read(InputFile file, Intake intake) {
    ImportOptions options = intake.options();
    FileSink sink = new FileSink(file, intake);
    GatewayLog log = gateway.log(intake.callMapping(), options.zone(), sink);
    if (gateway == Gateway.ENVOY || isJson(file)) {
      sink.readJson(log::read);
    } else {
      Sheet.byHeader(file, layout(log.columns()))
          .orElseThrow()
          .eachRow(
              new Conventions(
                  requireNonNullElse(options.zone(), ZoneOffset.UTC),
                  options.decimal(),
                  options.dates(),
                  null),
              (line, cells) -> {
                sink.atLine(line.number());
                log.readRow(cells);
              },
              (line, fault) -> {
                // One that stops the import has come from the sink, and already has its place.
                if (fault.reason().startsWith(file + ":")) {
                  throw fault;
                }
                sink.atLine(line.number());
                sink.reject(fault);
              });
    }
    sink.finish("request");
  }

  private static boolean isJson(InputFile file) {
    return file.isJson() || file.hasObjectLineWith("startTime");
  }

  private static Layout layout(List<String> columns) {
    Layout layout = new Layout(null);
    for (String name : columns) {
      layout.field(
          name,
          TIMES.contains(name)
              ? Quantity.TIME
              : name.endsWith("_tokens") ? Quantity.COUNT : Quantity.TEXT,
          "");
    }
    return layout
        .require("request_id")
        .require("call_type")
        .require("startTime")
        .require("endTime");
  }
}
