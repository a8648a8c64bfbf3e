package dev.joulebook.dashboards.answers;

import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.decisions.MacroCall;
import java.util.ArrayList;
import java.util.List;

/** The runs at which points' figures shifted. */
public final class HistoryAnswer {
  private HistoryAnswer() {}

  public static Answer of(Database database, RunSelection choice) {
    choice.requireRuns(database);
    AnsweredQuery series =
        AnsweredQuery.of(database, MacroCall.of("history_series", choice.conditions()));
    AnsweredQuery changes =
        AnsweredQuery.of(database, MacroCall.of("history_changes", choice.conditions()));
    boolean severalCurves = series.distinct("curve").size() > 1;
    List<Row> searched = series.where(row -> row.is("searched"));
    return new Answer(
        "History of " + choice,
        List.of(
            series.part(
                "series",
                "Points searched",
                named(severalCurves)
                    .same("runs", "sessions")
                    .add("from", row -> day(row, "first_ran_at"))
                    .add("to", row -> day(row, "last_ran_at"))
                    .over(searched)),
            changes.part(
                "changes",
                "Changes",
                named(severalCurves)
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

  private static Columns named(boolean severalCurves) {
    return new Columns().add("curve", row -> severalCurves ? row.text("curve") : "").same("point");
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
