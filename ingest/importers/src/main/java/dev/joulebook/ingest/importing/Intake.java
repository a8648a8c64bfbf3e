package dev.joulebook.ingest.importing;

import dev.joulebook.ingest.importing.calls.CallMapping;
import dev.joulebook.ingest.importing.corrections.Corrections;
import dev.joulebook.ingest.table.Sheet;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.JsonFile;
import dev.joulebook.ingest.text.Line;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventColumns;
import dev.joulebook.model.event.EventLimits;
import dev.joulebook.model.event.FlatEvent;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.Hold;
import dev.joulebook.model.event.PlainAttempts;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.ReportedFigure;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.RunDeclaration;
import dev.joulebook.model.event.RunEnd;
import dev.joulebook.model.event.RunFact;
import dev.joulebook.model.event.Totals;
import dev.joulebook.model.event.Usage;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Takes what an importer reads from one input, and keeps its bad lines. */
public final class Intake {
  /** Stands for a host or a meter that the file does not name. */
  public static final String UNNAMED = "(unnamed)";

  private final Staging staging;
  private final ImportGroup group;
  private final Settings settings;
  private final Map<String, String> forcedNames;
  private final Map<String, RunDraft> runs = new LinkedHashMap<>();

  private final BadLines badLines;
  private long accepted;
  private boolean mayBeEmpty;
  private boolean hasLoad;
  private @Nullable String neighbour;
  private @Nullable PowerLog log;
  private @Nullable GaugeLog gauges;
  private @Nullable BadInputException refusedEvent;

  /** {@code forcedNames} holds, for each name that the user gave, the run that took it. */
  Intake(Staging staging, ImportGroup group, Settings settings, Map<String, String> forcedNames) {
    this.staging = staging;
    this.group = group;
    this.settings = settings;
    this.forcedNames = forcedNames;
    badLines = new BadLines(staging);
  }

  public ImportOptions options() {
    return staging.options();
  }

  /** For an importer that applies it; an import in which none does is refused. */
  public CallMapping callMapping() {
    staging.markCallsMapped();
    return options().calls();
  }

  public ImportGroup group() {
    return group;
  }

  public Fields fields(Map<String, @Nullable Object> values) {
    return new Fields(values, options().zone());
  }

  public @Nullable String givenName() {
    return settings.run();
  }

  /** The run that came with this input, where there is just one. */
  public @Nullable String neighbour() {
    return neighbour;
  }

  void cameWith(Collection<RunDraft> others) {
    neighbour = others.size() == 1 ? others.iterator().next().name() : null;
  }

  /** The name to store for a run that the file, or its content, calls {@code own}. */
  public String runName(String own) {
    String given = settings.run();
    if (given == null) {
      return own;
    }
    String first = forcedNames.computeIfAbsent(given, unused -> own);
    if (!first.equals(own)) {
      throw new BadInputException(
          Code.AMBIGUOUS,
          "the name %s was given for more than one run; import them one by one, or list them in a --manifest with a run column"
              .formatted(Words.quote(given)));
    }
    return given;
  }

  /** Says that the file is all of that run. */
  public void claimWhole(String run, InputFile file) {
    draft(run).claimWhole(file);
  }

  public void accept(Event event) {
    try {
      EventLimits.check(event);
    } catch (BadInputException fault) {
      refusedEvent = fault;
      throw fault;
    }
    accepted++;
    hasLoad |= event instanceof Request || event instanceof Totals;
    if (event instanceof Request request) {
      draft(request.run()).add(request);
      staging.load().add(request);
    } else if (event instanceof RunDeclaration
        || event instanceof RunEnd
        || event instanceof Totals) {
      RunFact fact = (RunFact) event;
      draft(fact.run()).declared().add(fact);
    } else {
      if (event instanceof ReportedFigure figure) {
        draft(figure.run()).reported().add(figure);
      } else if (event instanceof RunFact fact) {
        draft(fact.run());
      } else if (event instanceof Usage || Corrections.covers(event)) {
        staging.fleetEvents().add((FlatEvent) event);
      }
      staging.context().add(event);
    }
  }

  /** Takes a hold that is checked against the stored one of its identity. */
  public void accept(Hold hold, HoldOrigin origin) {
    accept(hold);
    staging.holds().addGiven(hold, origin);
  }

  /** The site of a tariff: the one that its file names, or else {@code --site}. */
  public String site(@Nullable String own) {
    String given = options().site();
    if (own != null && given != null && !own.equals(given)) {
      throw new BadInputException(
          Code.AMBIGUOUS,
          "the site is %s, and --site says %s; leave out --site, or skip a table's column with --map _=site"
              .formatted(Words.quote(own), Words.quote(given)));
    }
    return Optional.ofNullable(own == null ? given : own).orElseThrow(() -> Fields.missing("site"));
  }

  /** Says that the input was understood, even if it gives no event. */
  public void allowEmpty() {
    mayBeEmpty = true;
  }

  public boolean hasRejects() {
    return badLines.asRefusal().isPresent();
  }

  /** Takes a reading whose host may yet depend on the runs that it comes with. */
  public void acceptForRuns(InputFile file, PowerSample sample) {
    accepted++;
    if (log == null) {
      log = new PowerLog(file, staging.samples());
    }
    log.samples().add(sample);
  }

  /** The same for a gauge. */
  public void acceptForRuns(InputFile file, Gauge gauge) {
    accepted++;
    if (gauges == null) {
      gauges = staging.gaugeLog(file);
    }
    gauges.gauges().add(gauge);
  }

  /** Visits each line; one that the visitor finds bad is rejected. */
  public void eachLine(InputFile file, Consumer<Line> visitor) {
    file.eachLine(guarded(file, visitor));
  }

  /** Like {@link #eachLine}, and accepts the plain requests and calls without a visit. */
  void eachEventLine(InputFile file, Consumer<Line> visitor) {
    file.eachLine(PlainAttempts::read, this::acceptAll, guarded(file, visitor));
  }

  private void acceptAll(EventColumns.Slice rows) {
    accepted += rows.size();
    if (rows.columns().type() == Request.class) {
      hasLoad = true;
      rows.cutAtChangesOf("run").forEach(own -> draft(own.first("run")).add(own));
      staging.load().add(rows);
    } else {
      staging.context().add(rows);
    }
  }

  private Consumer<Line> guarded(InputFile file, Consumer<Line> visitor) {
    return line -> {
      try {
        line.requireIntact();
        visitor.accept(line);
      } catch (BadInputException fault) {
        if (!line.isRemark()) {
          reject(file, line, fault);
        }
      }
    };
  }

  /** Visits each object of a JSON list; one that the visitor finds bad is rejected. */
  public void eachObject(InputFile file, Sheet.RowVisitor visitor) {
    JsonFile json = new JsonFile(file);
    long[] count = {0};
    json.eachObject(
        object -> {
          Line line = new Line(json.line());
          count[0]++;
          try {
            visitor.visit(line, object.values());
          } catch (BadInputException fault) {
            // A whole list may stand on one line, so the line alone does not find the object.
            reject(file, line, count[0], fault.at("object " + count[0]));
          }
        });
  }

  /** Visits each row, and says which columns were not used; a bad row is rejected. */
  public void eachRow(InputFile file, Sheet sheet, Sheet.RowVisitor visitor) {
    noteIgnored(file, "column", sheet.unusedColumns());
    eachRowOfSome(file, sheet, visitor);
  }

  /** Like {@link #eachRow}, for a format that always has columns which we do not use. */
  public void eachRowOfSome(InputFile file, Sheet sheet, Sheet.RowVisitor visitor) {
    sheet.eachRow(options().conventions(), visitor, (line, fault) -> reject(file, line, fault));
  }

  /** Like {@link #eachRow}, for a table that would mislead without one of its rows. */
  public void eachRowOrRefuse(InputFile file, Sheet sheet, Sheet.RowVisitor visitor) {
    noteIgnored(file, "column", sheet.unusedColumns());
    sheet.eachRow(
        options().conventions(),
        visitor,
        (line, fault) -> {
          throw new BadInputException(Code.BAD_CONTRACT, fault.reason())
              .at(file + ":" + line.number());
        });
  }

  /** Rejects a line that is a whole run, which the file's other runs do not miss. */
  public void rejectRun(InputFile file, long number, BadInputException fault) {
    if (mustStop(fault)) {
      throw fault.at(file + ":" + number);
    }
    BadLines apart = new BadLines(staging);
    apart.add(file, new Line(number), number, fault, accepted);
    apart.store(Set.of());
  }

  /** A value for a key of the run, unless a file, the user or the archive gives one. */
  public void suggest(String run, ContractKey key, Object value) {
    draft(run).fallBackOn(key, value);
  }

  /** Does work whose faults do not name their place. */
  public <T> T within(InputFile file, Supplier<T> work) {
    try {
      return work.get();
    } catch (BadInputException bad) {
      throw bad.reason().startsWith(file.toString()) ? bad : bad.at(file);
    }
  }

  public void note(String text) {
    staging.note(text);
  }

  public void noteIgnored(InputFile file, String kind, Collection<String> names) {
    if (!names.isEmpty()) {
      List<String> quoted = names.stream().map(Words::quote).toList();
      note(
          "%s: ignored %s: %s"
              .formatted(file, Words.count(names.size(), kind), Words.some(quoted)));
    }
  }

  /** Whether this input itself gave requests or totals. */
  boolean hasLoad() {
    return hasLoad;
  }

  Collection<RunDraft> runs() {
    return runs.values();
  }

  Optional<PowerLog> log() {
    return Optional.ofNullable(log);
  }

  Optional<GaugeLog> gauges() {
    return Optional.ofNullable(gauges);
  }

  void read(InputFile file, Importer importer) {
    try {
      importer.read(file, this);
    } catch (BadInputException fault) {
      // An importer names the place of its own faults, but does not expect one from accept.
      throw fault.equals(refusedEvent) ? fault.at(file) : fault;
    }
  }

  /** Refuses an input that gave nothing, and describes its runs. */
  void finish(InputFile file, Importer importer) {
    if (accepted == 0 && !mayBeEmpty) {
      throw badLines
          .asRefusal()
          .orElse(
              new BadInputException(
                  file + ": has no data rows; check that it was written or copied whole"));
    }
    for (RunDraft run : runs.values()) {
      run.override(settings.contract());
      if (run.hasLoad()) {
        run.fallBackOn(ContractKey.SOURCE, importer.name());
        run.fallBackOn(ContractKey.IMPORTED_FROM, Input.key(file.path()).toString());
        if (!importer.followsRuns()) {
          run.cameAs(origin(run, file, importer));
        }
      }
    }
  }

  private RunDraft.Origin origin(RunDraft run, InputFile file, Importer importer) {
    if (importer instanceof EventsImporter) {
      return RunDraft.Origin.EVENTS;
    }
    // A table may name its runs in a column.
    boolean ownName = !importer.name().endsWith("csv") || run.name().endsWith("-" + file.digest());
    return givenName() == null && ownName
        ? RunDraft.Origin.NAMED_BY_CONTENT
        : RunDraft.Origin.NAMED_BY_USER;
  }

  /** Stores the bad lines, and flags each run in {@code affected} that one may have belonged to. */
  void storeRejects(Collection<RunDraft> affected) {
    badLines.store(affected.stream().map(RunDraft::name).collect(Collectors.toSet()));
  }

  public boolean isEmpty() {
    return accepted == 0;
  }

  /**
   * Whether going on without the line or file at fault would change figures unseen, or was
   * forbidden.
   */
  boolean mustStop(BadInputException fault) {
    return options().strict()
        || fault.code() == Code.AMBIGUOUS
        || fault.code() == Code.BAD_CONTRACT;
  }

  /** Rejects a line, and flags the runs that it may have belonged to. */
  public void reject(InputFile file, Line line, BadInputException fault) {
    reject(file, line, line.number(), fault);
  }

  /** {@code position} tells apart the records of a file that has several on a line. */
  public void reject(InputFile file, Line line, long position, BadInputException fault) {
    if (mustStop(fault)) {
      throw fault.at(file + ":" + line.number());
    }
    badLines.add(file, line, position, fault, accepted);
  }

  private RunDraft draft(String run) {
    return runs.computeIfAbsent(run, staging::draft);
  }
}
