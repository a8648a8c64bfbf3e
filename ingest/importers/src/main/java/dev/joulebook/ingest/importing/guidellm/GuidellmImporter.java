package dev.joulebook.ingest.importing.guidellm;

import dev.joulebook.ingest.importing.ImportOptions;
import dev.joulebook.ingest.importing.Importer;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.JsonFile;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.Totals;
import java.util.ArrayList;
import java.util.List;

/** GuideLLM's {@code benchmarks.json}: a run for each load step. */
public final class GuidellmImporter implements Importer {
  @Override
  public String name() {
    return "guidellm";
  }

  @Override
  public boolean recognises(InputFile file, ImportOptions options) {
    return file.hasKeys("benchmarks")
        && (name().equals(options.format())
            || file.mentions("guidellm_version", "generative_benchmark"));
  }

  @Override
  public void read(InputFile file, Intake intake) {
    Tree report =
        intake.within(
            file,
            () ->
                new JsonFile(file)
                    .without("pdf", "cumulative_distribution_function")
                    .folding(TimedRequest::read, "successful", "errored", "incomplete")
                    .folding(unused -> "", "total")
                    .only());
    List<Event> events = new ArrayList<>();
    for (Tree benchmark : report.each("benchmarks")) {
      Step step = new Step(report, benchmark);
      if (benchmark.at("metrics").values().isEmpty()) {
        throw new BadInputException(
            file + ": a step has no metrics; import the report as GuideLLM wrote it");
      }
      String run = intake.runName("guidellm-" + step.digest());
      events.addAll(intake.within(file, () -> step.events(run)));
    }
    events.forEach(intake::accept);
    if (!Event.only(Totals.class, events).isEmpty()) {
      intake.note(
          file
              + ": GuideLLM kept only a sample of some steps' requests, so those are imported as totals");
    }
  }
}
