package dev.joulebook.cli.importing;

import dev.joulebook.cli.options.ContractOptions;
import dev.joulebook.cli.options.WriteOptions;
import dev.joulebook.cli.terminal.StatusLine;
import dev.joulebook.ingest.importing.Settings;
import dev.joulebook.ingest.importing.StagedImport;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractHistory;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.RunDeclaration;
import dev.joulebook.model.event.RunFact;
import dev.joulebook.server.pipeline.Pipeline;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.archive.StoredRuns;
import dev.joulebook.warehouse.decisions.RunFilter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "amend",
    description = "Change the contract of a run, or of many; their results get a new revision.")
public final class AmendCommand implements Callable<Integer> {
  @Parameters(paramLabel = "RUN", arity = "0..1")
  @Nullable String run;

  @Option(
      names = "--where",
      paramLabel = "CONDITION",
      description =
          "Every run that meets this SQL condition on the runs view, or KEY=VALUE; several must all hold.")
  List<String> conditions = new ArrayList<>();

  @Mixin ContractOptions contract;
  @Mixin WriteOptions writing;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if ((run == null) == conditions.isEmpty()) {
      throw new BadInputException("name one run, or choose runs with --where, but not both");
    }
    Settings settings = contract.settings();
    if (settings.run() != null && !settings.run().equals(run)) {
      throw new BadInputException("a run cannot be renamed; import it again with --run NAME");
    }
    if (settings.contract().keys().isEmpty()) {
      throw new BadInputException(
          "nothing to amend; give --set key=value, --param key=value or --contract FILE");
    }
    List<String> runs;
    try (Database database = writing.common.open()) {
      runs =
          run == null
              ? RunFilter.where(database, conditions)
              : List.of(new StoredRuns(database).require(run));
    }
    if (runs.size() > 1 && settings.contract().has(ContractKey.STARTED_AT)) {
      throw new BadInputException(
          "--where chooses %d runs, and each has a start of its own; amend them one by one"
              .formatted(runs.size()));
    }
    try (StatusLine status = writing.common.status()) {
      writing.apply(status, pipeline -> amend(runs, settings.contract(), pipeline));
    }
    return 0;
  }

  private static List<String> amend(List<String> runs, Contract changes, Pipeline pipeline)
      throws IOException, InterruptedException {
    pipeline.reserve(runs, false);
    StoredRuns stored = new StoredRuns(pipeline.database());
    Map<String, List<RunFact>> facts = stored.facts(runs);
    List<Event> events = new ArrayList<>();
    for (String run : runs) {
      ContractHistory history = ContractHistory.among(facts.getOrDefault(run, List.of()));
      history.current().overlaidBy(changes).requireConsistent();
      // A run that never had a contract gets an empty first one, so that this counts as a change.
      if (history.isEmpty()) {
        events.add(new RunDeclaration(run, Contract.EMPTY, 0, false));
      }
      events.add(new RunDeclaration(run, changes, history.highestVersion() + 1, false));
    }
    try (StagedImport staged = StagedImport.of(events::forEach)) {
      staged.reconcile(stored);
      pipeline.deliver(staged);
    }
    return runs;
  }
}
