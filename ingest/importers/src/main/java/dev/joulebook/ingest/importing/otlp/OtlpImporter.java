package dev.joulebook.ingest.importing.otlp;

import dev.joulebook.ingest.importing.ImportOptions;
import dev.joulebook.ingest.importing.Importer;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.importing.calls.FileSink;
import dev.joulebook.ingest.text.InputFile;

/**
 * The files of OpenTelemetry's Collector, and Tempo's exports. It names no protobuf class, because
 * the agent lists the formats and has no such library.
 */
public final class OtlpImporter implements Importer {
  @Override
  public String name() {
    return "otlp";
  }

  @Override
  public boolean concernsRuns() {
    return false;
  }

  /** Whether it is one of the Collector's files that are not text. */
  public boolean recognisesBinary(InputFile file) {
    return CollectorFile.recognises(file);
  }

  @Override
  public boolean recognises(InputFile file, ImportOptions options) {
    boolean json = file.isJson() || file.hasObjectLineWith("resourceSpans");
    return json
        && (name().equals(options.format())
            || file.mentions("\"resourceSpans\"", "\"resource_spans\"")
            || (file.hasKeys("batches") && file.mentions("\"resource\"", "\"spans\"")));
  }

  @Override
  public void read(InputFile file, Intake intake) {
    OtlpReader reader = new OtlpReader(intake.callMapping());
    FileSink sink = new FileSink(file, intake);
    if (recognisesBinary(file)) {
      CollectorFile.read(file, reader, sink);
    } else {
      sink.readJson(json -> reader.readJson(json, sink));
    }
    sink.finish("span");
  }
}
