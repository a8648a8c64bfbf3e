package dev.joulebook.ingest.importing;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.event.Boundary;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Reads the inputs of one {@link ImportGroup}, and ties power logs to their runs. */
final class GroupReader {
  private final ImportGroup group;
  private final Staging staging;
  private final Progress progress;
  private final Map<Input, Intake> intakes = new LinkedHashMap<>();

  /** The boundaries at which each run has a log of its own, or of its own folder. */
  private final Map<RunDraft, Set<Boundary>> metered = new HashMap<>();

  /** The logs that have been tied, with their runs. */
  private final Map<PowerLog, Collection<RunDraft>> tied = new LinkedHashMap<>();

  private long bytesRead;
  private long bytesInAll;

  GroupReader(ImportGroup group, Staging staging, Progress progress) {
    this.group = group;
    this.staging = staging;
    this.progress = progress;
  }

  void read() throws IOException {
    Inputs inputs =
        new Inputs(
            group,
            staging.options(),
            bytes -> progress.step("Reading", bytesRead + bytes, Math.max(1, bytesInAll)));
    readAll(inputs);
    requirePatternFits();
    List<Input> strays = new ArrayList<>();
    intakes.forEach(
        (input, intake) -> {
          Collection<RunDraft> runs = runsNear(input);
          if (runs.isEmpty()
              && input.inFolder()
              && intake.log().isPresent()
              && group.settings().run() == null) {
            strays.add(input);
          } else {
            tie(intake, runs.isEmpty() && input.importer().concernsRuns() ? allRuns() : runs);
          }
        });
    Map<RunDraft, Set<Boundary>> covered = new HashMap<>();
    metered.forEach((run, boundaries) -> covered.put(run, Set.copyOf(boundaries)));
    strays.forEach(input -> tieByTime(input, covered, inputs));
    inputs.requireSomeOfEachPath();
    inputs.skipNotes().forEach(staging::note);
    if (staging.drafts().isEmpty() && !group.settings().equals(Settings.NONE)) {
      throw new BadInputException(
          "the files hold no run to take these settings; name one with --run, or use amend");
    }
  }

  private void readAll(Inputs inputs) throws IOException {
    for (Input input : inputs.all()) {
      bytesInAll += Files.size(input.file().path());
    }
    Map<String, String> forcedNames = new HashMap<>();
    for (Input input :
        inputs.all().stream()
            .sorted(Comparator.comparing(each -> each.importer().followsRuns()))
            .toList()) {
      Intake intake = new Intake(staging, group, input.settings(), forcedNames);
      if (input.importer().followsRuns()) {
        intake.cameWith(
            runsOf(
                other ->
                    !other.importer().followsRuns()
                        && (!input.inFolder() || input.liesBeside(other))));
      }
      try {
        intake.read(input.file(), input.importer());
        intake.finish(input.file(), input.importer());
        intakes.put(input, intake);
      } catch (BadInputException fault) {
        // What an option would settle is worth stopping for; a folder's debris is not.
        if (!input.inFolder() || !intake.isEmpty() || intake.mustStop(fault)) {
          throw fault;
        }
        inputs.skip(input, fault);
      }
      bytesRead += Files.size(input.file().path());
      progress.step("Reading", bytesRead, bytesInAll);
    }
  }

  private void requirePatternFits() {
    PathPattern pattern = group.pattern();
    intakes.forEach(
        (input, intake) -> {
          if (pattern != null
              && !input.importer().followsRuns()
              && intake.hasLoad()
              && pattern.settingsOf(input.file().path(), staging.options().zone()).isEmpty()) {
            throw pattern.misfit(input.file().path());
          }
        });
  }

  private void tie(Intake intake, Collection<RunDraft> runs) {
    intake
        .log()
        .ifPresent(
            log -> {
              log.tie(runs, group, staging);
              tied.forEach(
                  (other, itsRuns) -> {
                    if (group.host() != null || !Collections.disjoint(runs, itsRuns)) {
                      MeterNames.requireApart(log, other);
                    }
                  });
              tied.put(log, runs);
              runs.forEach(
                  run ->
                      metered
                          .computeIfAbsent(run, unused -> new HashSet<>())
                          .addAll(log.samples().boundaries()));
            });
    intake.gauges().ifPresent(gauges -> gauges.tie(runs, group, staging));
    intake.storeRejects(runs);
  }

  /**
   * A log in a folder without runs goes with those of its time that have no such log of their own.
   */
  private void tieByTime(Input input, Map<RunDraft, Set<Boundary>> covered, Inputs inputs) {
    Intake intake = requireNonNull(intakes.get(input));
    PowerLog log = intake.log().orElseThrow();
    Collection<RunDraft> all = allRuns();
    List<RunDraft> runs =
        all.stream()
            .filter(
                run ->
                    Collections.disjoint(
                        covered.getOrDefault(run, Set.of()), log.samples().boundaries()))
            .filter(
                run ->
                    run.span()
                        .map(span -> span.overlaps(log.samples().span()))
                        .orElse(all.size() == 1))
            .toList();
    if (runs.isEmpty() && log.needsRuns(group)) {
      inputs.skip(
          input,
          new BadInputException(
              "%s: its readings (%s) are tied to no host, nor to a run of their time; check --tz, or import it with --host or --run"
                  .formatted(input.file(), log.samples().span())));
    } else {
      tie(intake, runs);
    }
  }

  /** An input's own runs; else its namesake's; else those beside it in its folder. */
  private Collection<RunDraft> runsNear(Input input) {
    Intake intake = requireNonNull(intakes.get(input));
    if (!intake.runs().isEmpty() || !input.inFolder() || !input.importer().concernsRuns()) {
      return intake.runs();
    }
    Set<RunDraft> beside = runsOf(input::liesBeside);
    Set<RunDraft> namesakes = runsOf(other -> input.liesBeside(other) && input.isNamesakeOf(other));
    Optional<Span> logged = intake.log().map(log -> log.samples().span());
    Optional<Span> own =
        namesakes.size() == 1 ? namesakes.iterator().next().span() : Optional.empty();
    if (logged.isEmpty() || own.isEmpty() || !own.get().overlaps(logged.get())) {
      return beside;
    }
    // A log that runs on through other runs is a meter's, as in gpu_1.csv, and not one run's.
    boolean longer =
        beside.stream()
            .flatMap(run -> run.span().stream())
            .anyMatch(
                span ->
                    !span.overlaps(own.get())
                        && logged.get().contains(span.start() / 2 + span.end() / 2));
    return longer ? beside : namesakes;
  }

  /** All the group's runs; else the stored one that the user named. */
  private Collection<RunDraft> allRuns() {
    Set<RunDraft> runs = runsOf(any -> true);
    String named = group.settings().run();
    if (!runs.isEmpty() || named == null) {
      return runs;
    }
    staging.mustExist().add(named);
    staging.draft(named).override(group.settings().contract());
    return List.of(staging.draft(named));
  }

  private Set<RunDraft> runsOf(Predicate<Input> wanted) {
    Set<RunDraft> runs = new LinkedHashSet<>();
    intakes.forEach(
        (input, intake) ->
            runs.addAll(
                !intake.runs().isEmpty() && wanted.test(input) ? intake.runs() : List.of()));
    return runs;
  }
}
