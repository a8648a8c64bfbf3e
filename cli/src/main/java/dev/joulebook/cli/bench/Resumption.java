package dev.joulebook.cli.bench;

import dev.joulebook.cli.options.WriteOptions;
import dev.joulebook.cli.terminal.StatusLine;
import dev.joulebook.ingest.bench.EarlierRuns;
import dev.joulebook.ingest.bench.Experiment;
import dev.joulebook.ingest.bench.Journal;
import dev.joulebook.ingest.config.ConfigReader;
import dev.joulebook.ingest.importing.Settings;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.server.pipeline.Pipeline;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.archive.StoredRuns;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/** An experiment, and what the warehouse already has of it. Only a sweep of the server resumes. */
record Resumption(Experiment experiment, EarlierRuns earlier) {
  private static final int TIME_IN_NAMES = "20260302-100000".length();

  /** A sweep without a name goes on with the last one of the same plan, if that was interrupted. */
  static Resumption of(
      ConfigReader reader,
      Settings given,
      Experiment planned,
      WriteOptions writing,
      StatusLine status)
      throws IOException, InterruptedException {
    if (planned.matrix().isEmpty()) {
      return new Resumption(planned, EarlierRuns.NONE);
    }
    storeJournals(writing, status);
    if (writing.common.server().isEmpty() && !writing.common.warehouse().exists()) {
      return new Resumption(planned, EarlierRuns.NONE);
    }
    try (Database database = writing.common.open()) {
      SortedSet<String> names = new StoredRuns(database).names();
      String name = planned.sweepStem().map(stem -> lastName(names, stem)).orElse(planned.name());
      EarlierRuns earlier = runsOf(database, name, names);
      reader.override("run", name);
      earlier
          .seed()
          .filter(unused -> !planned.hasGivenSeed())
          .ifPresent(seed -> reader.override("seed", seed));
      Experiment resumed = new Experiment(reader, given);
      if (planned.sweepStem().isPresent() && !earlier.wasInterrupted(resumed)) {
        return new Resumption(planned, EarlierRuns.NONE);
      }
      int measured = earlier.measuredOf(resumed);
      if (measured > 0) {
        status.note(
            "resuming %s, which has %s already; to start afresh, give another --run"
                .formatted(name, Words.count(measured, "point")));
      }
      return new Resumption(resumed, earlier);
    }
  }

  /** Those of a sweep that was killed. */
  private static void storeJournals(WriteOptions writing, StatusLine status)
      throws IOException, InterruptedException {
    List<Journal> abandoned = Journal.abandoned(writing.common.journals());
    for (Journal journal : abandoned) {
      journal.close();
    }
    if (!abandoned.isEmpty()) {
      try (Pipeline pipeline = writing.common.pipeline(writing.clusters.clusters(), status, true)) {
        WriteOptions.recoverJournals(writing.common.journals(), pipeline, status);
      }
    }
  }

  private static @Nullable String lastName(SortedSet<String> names, String stem) {
    return names.stream()
        .filter(run -> run.startsWith(stem) && run.length() >= stem.length() + TIME_IN_NAMES)
        .map(run -> run.substring(0, stem.length() + TIME_IN_NAMES))
        .max(Comparator.naturalOrder())
        .orElse(null);
  }

  private static EarlierRuns runsOf(Database database, String name, Set<String> names) {
    Map<String, EarlierRuns.Run> runs = new HashMap<>();
    // A run without a result yet has taken its name all the same.
    names.stream()
        .filter(run -> run.equals(name) || run.startsWith(name + "-"))
        .forEach(
            run -> runs.put(run, new EarlierRuns.Run(run, Contract.EMPTY, false, false, false)));
    String query =
        """
        SELECT run, contract, state = 'complete' AS complete, point.meets_slo IS true AS meets_slo,
          list_contains([flag.code FOR flag IN flags], 'SERVER_FAILED') AS failed
        FROM _newest WHERE starts_with(run, ?)""";
    for (Fields row : database.query(query, name).named()) {
      String run = row.required("run", row::text);
      runs.replace(
          run,
          new EarlierRuns.Run(
              run,
              Contract.fromJson(row.required("contract", row::text)),
              row.required("complete", row::truth),
              row.required("meets_slo", row::truth),
              row.required("failed", row::truth)));
    }
    return new EarlierRuns(List.copyOf(runs.values()));
  }
}
