package dev.joulebook.ingest.importing;

import dev.joulebook.ingest.importing.corrections.Corrections;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.model.event.FlatEvent;
import dev.joulebook.model.event.PowerSample;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Everything that an import has read, held until all of it is known to be good. */
final class Staging implements Closeable {
  private final ImportOptions options;
  private final StagedMessages context = new StagedMessages();
  private final StagedMessages load = new StagedMessages();
  private final HoldCorrections holds = new HoldCorrections();
  private final SpillFile shelf = new SpillFile();
  private final Map<String, RunDraft> drafts = new LinkedHashMap<>();
  private final List<PowerLog> unnamedMeters = new ArrayList<>();
  private final List<GaugeLog> gaugeLogs = new ArrayList<>();
  private final List<FlatEvent> fleetEvents = new ArrayList<>();
  private final List<Deletion> deletions = new ArrayList<>();
  private final List<MisreadReadings> rereads = new ArrayList<>();
  private final Set<String> mustExist = new TreeSet<>();
  private final Set<String> notes = new LinkedHashSet<>();

  private Corrections.Mode mode = Corrections.Mode.ADD;
  private boolean callsMapped;

  Staging(ImportOptions options) {
    this.options = options;
  }

  ImportOptions options() {
    return options;
  }

  /** Contracts, ends, power, verdicts and flags: what must be in place before any figure shows. */
  StagedMessages context() {
    return context;
  }

  /** Requests and totals, whose arrival completes a run. */
  StagedMessages load() {
    return load;
  }

  RunDraft draft(String run) {
    return drafts.computeIfAbsent(run, RunDraft::new);
  }

  Map<String, RunDraft> drafts() {
    return drafts;
  }

  /** Readings that wait for a meter name, which depends on what the archive holds. */
  List<PowerLog> unnamedMeters() {
    return unnamedMeters;
  }

  /** A place for the readings of one more meter that waits for its name. */
  Samples unnamedMeter(InputFile file) {
    Samples samples = samples();
    unnamedMeters.add(new PowerLog(file, samples));
    return samples;
  }

  GaugeLog gaugeLog(InputFile file) {
    GaugeLog log = new GaugeLog(file, new StagedMessages());
    gaugeLogs.add(log);
    return log;
  }

  Samples samples() {
    return new Samples(shelf);
  }

  HoldCorrections holds() {
    return holds;
  }

  /** Usage and the fleet's terms, which are few enough to hold; holds and gauges are not. */
  List<FlatEvent> fleetEvents() {
    return fleetEvents;
  }

  /** What an earlier import made of the same files, and this one replaces. */
  List<Deletion> deletions() {
    return deletions;
  }

  boolean isReplaced(PowerSample stored) {
    return deletions.stream().anyMatch(deletion -> deletion.covers(stored));
  }

  List<MisreadReadings> rereads() {
    return rereads;
  }

  /** Whether the user has said that the import corrects what is stored. */
  boolean replaces() {
    return mode != Corrections.Mode.ADD;
  }

  Corrections.Mode mode() {
    return mode;
  }

  void correct(Corrections.Mode how) {
    mode = how;
  }

  /** Runs that were only named, and so must be in the archive already. */
  Set<String> mustExist() {
    return mustExist;
  }

  void markCallsMapped() {
    callsMapped = true;
  }

  boolean callsMapped() {
    return callsMapped;
  }

  void note(String text) {
    notes.add(text);
  }

  Set<String> notes() {
    return notes;
  }

  @Override
  public void close() throws IOException {
    try (context;
        holds;
        shelf) {
      load.close();
      for (GaugeLog log : gaugeLogs) {
        log.gauges().close();
      }
    }
  }
}
