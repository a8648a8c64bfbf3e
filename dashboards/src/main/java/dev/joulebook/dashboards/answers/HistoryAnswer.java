package dev.joulebook.dashboards.answers;

import static java.util.stream.Collectors.joining;

import dev.joulebook.dashboards.labels.CurveLabels;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Rows;
import dev.joulebook.warehouse.decisions.MacroCall;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The runs at which points' figures shifted. */
public final class HistoryAnswer {
  private static final String SESSIONS = "_shown_sessions";

  private HistoryAnswer() {}

  /** The rows of {@code history_values}, for the choice of the database's last such answer. */
  public static Rows values(Database database) {
    return database.query(MacroCall.of("_values_of", SESSIONS).query());
  }

  public static Answer of(Database database, RunSelection choice) {
    choice.requireRuns(database);
    AnsweredQuery.keep(
        SESSIONS, database, MacroCall.of("_chosen_sessions", choice.conditions()).query());
    AnsweredQuery series =
        AnsweredQuery.byWayOf(
            MacroCall.of("_series_of", SESSIONS),
            database,
            MacroCall.of("history_series", choice.conditions()));
    AnsweredQuery changes =
        AnsweredQuery.byWayOf(
            MacroCall.of("_shifts", SESSIONS),
            database,
            MacroCall.of("history_changes", choice.conditions()));
    List<Row> searched = series.where(row -> row.is("searched"));
    // A default name holds the engine's version, so a change may lie in an earlier curve.
    CurveLabels labels =
        CurveLabels.ofCurves(
            database,
            Stream.concat(series.distinct("curve").stream(), changes.distinct("curve").stream())
                .toList());
    return new Answer(
        Legend.under(
            "History of "
                + (choice.isOfCurves() && !series.all().isEmpty()
                    ? Legend.subject(labels)
                    : choice),
            labels),
        List.of(
            series.part(
                "series",
                "Points searched",
                named(labels)
                    .same("runs", "sessions")
                    .add("from", row -> day(row, "first_ran_at"))
                    .add("to", row -> day(row, "last_ran_at"))
                    .over(searched)),
            changes.part(
                "changes",
                "Changes",
                named(labels)
                    .add("since", "run")
                    .add("day", row -> day(row, "ran_at"))
                    .add("figure", "name")
                    .add("before", "level_before")
                    .add("after", "level_after")
                    .remark("unit", "unit")
                    .add("change", row -> row.formatted("%+.1f%%", "change_pct", 1))
                    .add("is", row -> row.is("worse") ? "worse" : "better")
                    .add("runs since", "runs_after")
                    .add("changed in the contract", HistoryAnswer::cause)
                    .over(changes.all()))),
        "changes",
        verdict(series, changes, searched.size()),
        notes(series, searched.size()),
        false);
  }

  private static Columns named(CurveLabels labels) {
    return new Columns()
        .curve(labels)
        .add("point", row -> withoutShared(row.text("point"), labels));
  }

  /** A series is named by its dataset and workload too, which the title may have said. */
  private static String withoutShared(String point, CurveLabels labels) {
    String shared = ", " + labels.shared() + ",";
    String own =
        Stream.of(point.split(", ", -1))
            .filter(part -> part.startsWith("concurrency ") || !shared.contains(", " + part + ","))
            .collect(joining(", "));
    return own.isEmpty() ? point : own;
  }

  private static String day(Row row, String column) {
    return row.text(column).replaceFirst("T.*", "");
  }

  private static String cause(Row row) {
    return row.has("contract_changes")
        ? Words.shorten(row.text("contract_changes"), 200)
        : "nothing";
  }

  private static String verdict(AnsweredQuery series, AnsweredQuery changes, int searched) {
    if (series.all().isEmpty()) {
      return "None of these runs is complete and has a time; set ran_at with amend, or import them with --tz.";
    }
    if (searched == 0) {
      return "No point has been measured often enough to tell: that takes five sessions.";
    }
    if (changes.all().isEmpty()) {
      return "No figure is known to have shifted, at %s.".formatted(Words.count(searched, "point"));
    }
    Row latest = changes.all().get(changes.all().size() - 1);
    return "Found %s. The latest came with %s on %s, where %s."
        .formatted(
            Words.count(changes.all().size(), "change"),
            latest.text("run"),
            day(latest, "ran_at"),
            latest.has("contract_changes")
                ? "the contract changed in " + latest.text("changed_keys")
                : "nothing changed in the contract");
  }

  private static List<String> notes(AnsweredQuery series, int searched) {
    List<String> notes = new ArrayList<>();
    if (!series.where(row -> row.is("simulated")).isEmpty()) {
      notes.add("Simulated runs are among these; base no decision on their figures.");
    }
    if (searched > 0) {
      notes.add(
          "Levels are medians. A shift shows once two sessions have it, so one outlier is no change.");
    }
    if (searched > 0 && searched < series.all().size()) {
      notes.add(
          "Not searched, with under five sessions: %s."
              .formatted(Words.count(series.all().size() - searched, "point")));
    }
    if (!series.where(row -> row.number("sessions") < row.number("runs")).isEmpty()) {
      notes.add("Repetitions that ran back to back count as one session.");
    }
    return notes;
  }
}
