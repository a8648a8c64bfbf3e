package dev.joulebook.ingest.importing;

import dev.joulebook.ingest.importing.power.PowerTableImporter;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.Line;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.event.Barrier;
import dev.joulebook.model.event.Call;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.EventSchema;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.Hold;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Reject;
import dev.joulebook.model.event.StatementLine;
import dev.joulebook.model.table.Table;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Our own events, as JSON Lines or as one list. */
final class EventsImporter implements Importer {
  /** Flat events that only Joulebook itself writes. */
  private static final Set<Class<?>> INTERNAL = Set.of(Deletion.class, StatementLine.class);

  private static final List<String> OF_NO_RUN =
      Stream.concat(Stream.of(Reject.class), Table.flatEvents().stream())
          .filter(record -> !INTERNAL.contains(record))
          .map(EventSchema::typeOf)
          .toList();

  private static final Pattern EVENT =
      Pattern.compile(
          "\"type\"\\s*:\\s*\"(run|request|verdict|run_end|power|totals|reported_figure|flag|%s)\""
              .formatted(String.join("|", OF_NO_RUN)),
          Pattern.CASE_INSENSITIVE);

  @Override
  public String name() {
    return "events";
  }

  @Override
  public boolean readsPower() {
    return true;
  }

  @Override
  public boolean recognises(InputFile file, ImportOptions options) {
    return name().equals(options.format())
        || (file.hasKeys("type")
            && file.head().stream().anyMatch(line -> EVENT.matcher(line.text()).find()))
        || file.head().stream()
            .anyMatch(
                line ->
                    line.text().stripLeading().startsWith("{")
                        && EVENT.matcher(line.text()).find());
  }

  @Override
  public void read(InputFile file, Intake intake) {
    Set<String> ignored = new TreeSet<>();
    if (file.isJsonLines() || !file.isJson()) {
      Consumer<Line> visitor = line -> read(file, Json.readObject(line.text()), ignored, intake);
      if (intake.givenName() == null) {
        intake.eachEventLine(file, visitor);
      } else {
        // A run that is given another name takes the long way, which checks that there is only one.
        intake.eachLine(file, visitor);
      }
    } else {
      intake.eachObject(file, (line, values) -> read(file, values, ignored, intake));
    }
    intake.noteIgnored(file, "field", ignored);
  }

  private static void read(
      InputFile file, Map<String, @Nullable Object> values, Set<String> ignored, Intake intake) {
    Fields fields = intake.fields(values);
    String type = fields.required("type", fields::name).toLowerCase(Locale.ROOT);
    if (type.equals("power")) {
      collectUnknown(values, EventReader.POWER_FIELDS, ignored);
      readPower(file, values, intake);
      return;
    }
    if (type.equals("deletion")) {
      throw new BadInputException("a file cannot delete anything; use joulebook delete RUN");
    }
    if (type.equals("request")) {
      collectUnknown(values, EventReader.REQUEST_FIELDS, ignored);
    } else if (type.equals("call")) {
      collectUnknown(values, EventSchema.of(Call.class).names(), ignored);
    }
    String run = fields.name("run");
    boolean ofService = type.equals("verdict") && fields.raw("service") != null;
    if (run != null || !(ofService || OF_NO_RUN.contains(type))) {
      values.put("run", intake.runName(run == null ? "run-" + file.digest() : run));
    }
    Event event = EventReader.read(fields);
    if (event instanceof Hold hold) {
      intake.accept(hold, HoldOrigin.OBSERVED);
    } else if (event instanceof Gauge gauge
        && intake.givenName() != null
        && gauge.host().startsWith(Contract.privateHost(""))) {
      // An exported run that is given another name keeps its own gauges.
      intake.accept(gauge.onHost(Contract.privateHost(intake.givenName())));
    } else if (!(event instanceof Barrier)) {
      intake.accept(event);
    }
  }

  private static void readPower(
      InputFile file, Map<String, @Nullable Object> values, Intake intake) {
    PowerSample sample = PowerTableImporter.sample(values, intake);
    String renamed = intake.givenName();
    // An exported run that is given another name keeps its own readings.
    if (renamed != null && sample.host().startsWith(Contract.privateHost(""))) {
      sample = sample.renamed(Contract.privateHost(renamed), sample.meter());
    }
    // Readings that name their host and meter say nothing of the runs beside them, and can stream.
    boolean free = intake.group().power().isEmpty() && intake.group().host() == null;
    if (free && !sample.host().equals(Intake.UNNAMED) && !sample.meter().equals(Intake.UNNAMED)) {
      intake.accept(sample);
    } else {
      intake.acceptForRuns(file, sample);
    }
  }

  private static void collectUnknown(
      Map<String, ?> values, Set<String> known, Set<String> unknown) {
    for (String name : values.keySet()) {
      if (!known.contains(name) && unknown.size() < 100) {
        unknown.add(name);
      }
    }
  }
}
