package dev.joulebook.cli;

import dev.joulebook.cli.pipeline.Pipeline;
import dev.joulebook.ingest.importing.Settings;
import dev.joulebook.ingest.importing.StagedImport;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractHistory;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.RunDeclaration;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.StoredRuns;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "amend", description = "Change a run's contract; its results get a new revision.")
final class AmendCommand implements Callable<Integer> {
  @Parameters(paramLabel = "RUN")
  String run = "";

  @Mixin ContractOptions contract;
  @Mixin Writing writing;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Settings settings = contract.settings();
    if (settings.run() != null && !settings.run().equals(run)) {
      throw new BadInputException("a run cannot be renamed; import it again with --run NAME");
    }
    if (settings.contract().keys().isEmpty()) {
      throw new BadInputException("nothing to amend; give --set key=value or --contract FILE");
    }
    try (Database database = new Database(writing.common.warehouse())) {
      new StoredRuns(database).require(run);
    }
    try (StatusLine status = writing.common.status()) {
      writing.apply(status, pipeline -> amend(settings.contract(), pipeline));
    }
    return 0;
  }

  private List<String> amend(Contract changes, Pipeline pipeline)
      throws IOException, InterruptedException {
    StoredRuns stored = new StoredRuns(pipeline.database());
    ContractHistory history =
        ContractHistory.among(stored.facts(List.of(run)).getOrDefault(run, List.of()));
    history.current().overlaidBy(changes).requireConsistent();
    RunDeclaration amendment =
        new RunDeclaration(run, changes, history.highestVersion() + 1, false);
    // A run that never had a contract gets an empty first one, so that this counts as a change.
    List<Event> events =
        history.isEmpty()
            ? List.of(new RunDeclaration(run, Contract.EMPTY, 0, false), amendment)
            : List.of(amendment);
    try (StagedImport staged = StagedImport.of(events::forEach)) {
      staged.reconcile(stored);
      pipeline.deliver(staged);
    }
    return List.of(run);
  }
}
