package dev.joulebook.ingest.importing;

import dev.joulebook.ingest.table.Layout;
import dev.joulebook.ingest.table.Sheet;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.Fields;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.Request;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** A table with a row per request. */
final class RequestTableImporter implements Importer {
  @Override
  public String name() {
    return "csv";
  }

  @Override
  public boolean recognises(InputFile file, ImportOptions options) {
    return sheet(file, options).isPresent();
  }

  @Override
  public void read(InputFile file, Intake intake) {
    Sheet sheet = sheet(file, intake.options()).orElseThrow();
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
    if (!sheet.has("id")) {
      runs.forEach(run -> intake.claimWhole(run, file));
    }
  }

  private static Optional<Sheet> sheet(InputFile file, ImportOptions options) {
    if (file.head().get(0).text().startsWith("{")) {
      return Optional.empty();
    }
    return options.columns().isEmpty()
        ? Sheet.byHeader(file, Layout.REQUESTS)
        : Sheet.byPosition(file, Layout.REQUESTS, options.columns());
  }
}
