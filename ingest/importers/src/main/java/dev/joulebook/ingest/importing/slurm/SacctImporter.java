package dev.joulebook.ingest.importing.slurm;

import dev.joulebook.ingest.importing.ImportOptions;
import dev.joulebook.ingest.importing.Importer;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.table.Layout;
import dev.joulebook.ingest.text.InputFile;
import java.util.Optional;

/** Slurm's jobs, as {@code sacct --json} or {@code sacct -P} prints them. */
public final class SacctImporter implements Importer {
  static final String COMMAND =
      "sacct -a -X -D -P -S DATE -o JobIDRaw,Account,State,Start,End,ElapsedRaw,NodeList,AllocTRES";

  @Override
  public String name() {
    return "sacct";
  }

  @Override
  public boolean concernsRuns() {
    return false;
  }

  @Override
  public Optional<Layout> layout() {
    return Optional.of(SacctTable.LAYOUT);
  }

  @Override
  public boolean recognises(InputFile file, ImportOptions options) {
    return file.isJson() ? SacctJson.recognises(file) : SacctTable.recognises(file, options);
  }

  @Override
  public void read(InputFile file, Intake intake) {
    JobHolds holds = new JobHolds(file, intake);
    if (file.isJson()) {
      SacctJson.read(file, intake, holds);
    } else {
      SacctTable.read(file, intake, holds);
    }
    holds.finish();
  }
}
