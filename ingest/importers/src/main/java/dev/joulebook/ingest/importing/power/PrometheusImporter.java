package dev.joulebook.ingest.importing.power;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.importing.ImportGroup;
import dev.joulebook.ingest.importing.ImportOptions;
import dev.joulebook.ingest.importing.Importer;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.JsonFile;
import dev.joulebook.ingest.text.Line;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.Event;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Replies of Prometheus's query API that hold series over time, one or several in a file. */
public final class PrometheusImporter implements Importer {
  static final String NO_HOLDERS =
      "no series names a pod or job, so assignments alone say who pays; for pods, start dcgm-exporter with --kubernetes";

  @Override
  public String name() {
    return "prometheus";
  }

  @Override
  public boolean readsPower() {
    return true;
  }

  @Override
  public boolean recognises(InputFile file, ImportOptions options) {
    return file.hasKeys("data") && file.mentions("\"resultType\"");
  }

  @Override
  public void read(InputFile file, Intake intake) {
    new Replies(file, intake).read();
  }

  /** One pass over a file. */
  private static final class Replies {
    private final InputFile file;
    private final JsonFile json;
    private final Intake intake;
    private final SeriesReadings readings;
    private final List<PrometheusWarning> partial = new ArrayList<>();
    private final PageGaps partialPages = new PageGaps();
    private final PageGaps emptyPages = new PageGaps();

    /** Null in a file that the user saved. */
    private @Nullable FetchedPage page;

    private @Nullable HolderHistory holders;
    private long refusedEvents;

    Replies(InputFile file, Intake intake) {
      this.file = file;
      this.intake = intake;
      json = Series.replies(file);
      ImportGroup group = intake.group();
      readings =
          new SeriesReadings(
              group.boundary(), group.meter(), intake.options().unit(), intake::note);
    }

    void read() {
      json.eachObject(
          object ->
              FetchedPage.of(object)
                  .ifPresentOrElse(next -> page = next, () -> read(object, json.line())));
      if (holders != null) {
        holders.finish();
      }
      rejectPartial();
      if (page != null && intake.isEmpty()) {
        throw new BadInputException("Prometheus " + PrometheusHistory.NO_SAMPLES);
      }
      if (!emptyPages.isEmpty()) {
        intake.note(
            "Prometheus has no samples %s, so that time is unmetered; check its retention and its targets"
                .formatted(emptyPages));
      }
      if (page != null && holders != null && holders.lacksHolders()) {
        intake.note(NO_HOLDERS);
      }
    }

    private void read(Tree reply, long line) {
      Optional<PrometheusWarning> warning = PrometheusWarning.of(reply, line);
      warning.ifPresent(partial::add);
      if (page != null && warning.isPresent()) {
        partialPages.add(page);
      }
      if (reply.values().get("data") == null && PrometheusWarning.isError(reply)) {
        return;
      }
      if (!"matrix".equals(reply.at("data").text("resultType"))) {
        throw new BadInputException(
            file
                + ": a snapshot, with one value of each series and no time axis; fetch the history with: joulebook import --prometheus URL --since TIME");
      }
      List<Series> all = Series.in(reply);
      if (page != null && warning.isEmpty() && all.isEmpty()) {
        emptyPages.add(page);
      }
      try {
        readSeries(
            all, page == null ? 0 : page.since(), page == null ? Long.MAX_VALUE : page.until());
      } catch (BadInputException bad) {
        throw bad.at(file);
      }
    }

    private void readSeries(List<Series> all, long since, long until) {
      readings.each(
          all,
          reading -> {
            if (reading.sampledAt() >= since && reading.sampledAt() <= until) {
              intake.acceptForRuns(file, reading);
            }
          });
      if (holders == null) {
        String unnamed = requireNonNullElse(intake.group().meter(), Boundary.GPU.label());
        holders = new HolderHistory(intake.group().host(), unnamed, since, until, this::accept);
      }
      holders.read(all);
    }

    /** An odd label spoils only its own holds. */
    private void accept(Event event) {
      try {
        intake.accept(event);
      } catch (BadInputException bad) {
        // Below zero, where the positions of whole replies are not.
        intake.reject(file, new Line(json.line()), -1 - refusedEvents++, bad);
      }
    }

    private void rejectPartial() {
      if (partial.isEmpty()) {
        return;
      }
      PrometheusWarning first = partial.get(0);
      BadInputException fault =
          first.fault(partial.size(), partialPages.isEmpty() ? "" : " " + partialPages);
      if (intake.isEmpty()) {
        throw fault.at(file);
      }
      intake.reject(file, new Line(first.line()), fault);
    }
  }
}
