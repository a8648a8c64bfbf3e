package dev.joulebook.dashboards.answers;

import dev.joulebook.dashboards.labels.CurveLabels;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.Words;
import dev.joulebook.model.rules.ShippedRules;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.decisions.MacroCall;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A curve against a rule set. */
public final class CheckAnswer {
  private CheckAnswer() {}

  /** Against one of {@link ShippedRules#NAMES}. */
  public static Answer ofShipped(Database database, String curve, String name) {
    return of(database, curve, new Fields(Json.readObject(ShippedRules.json(name)), null), name);
  }

  /** Against a definition that is known to be well formed. */
  public static Answer of(
      Database database, String curve, Map<String, ? extends @Nullable Object> definition) {
    return of(database, curve, new Fields(definition, null), definition);
  }

  private static Answer of(Database database, String curve, Fields about, Object ruleSet) {
    List<Row> runs =
        database
            .query("SELECT complete, terms.simulated FROM _run_figures WHERE curve = ?", curve)
            .named()
            .stream()
            .map(Row::new)
            .toList();
    long incomplete = runs.stream().filter(run -> !run.is("complete")).count();
    if (incomplete == runs.size()) {
      throw new BadInputException(
          "the curve "
              + Words.quote(curve)
              + " has no complete run to check; `joulebook runs` shows their states");
    }
    AnsweredQuery rules = AnsweredQuery.of(database, MacroCall.of("check_curve", curve, ruleSet));
    List<Row> failures = rules.where("outcome", "fail");
    List<Row> undecided = rules.where("outcome", "undecided");
    Answer.Part all =
        rules.part(
            "rules",
            "Rules",
            new Columns()
                .add("outcome", row -> row.is("outcome", "fail") ? "FAIL" : row.text("outcome"))
                .same("rule", "evidence")
                .over(rules.where(row -> !row.is("outcome", "undecided"))));
    List<String> notes =
        new ArrayList<>(
            List.of(
                "This check leaves each run's verification as it is: only MLCommons verifies results."));
    if (incomplete > 0) {
      notes.add("Left out: " + Words.count(incomplete, "incomplete run") + ".");
    }
    if (runs.stream().anyMatch(run -> run.is("simulated"))) {
      notes.add("The curve has simulated runs.");
    }
    CurveLabels labels = CurveLabels.ofCurves(database, List.of(curve));
    String name = about.text("name");
    return new Answer(
        Legend.under(
            "%s against %s, version %s".formatted(labels.curve(curve), name, about.text("version")),
            labels),
        List.of(
            all,
            all.showing(
                "undecided",
                "What the data cannot decide",
                new Columns().same("rule").add("why", "evidence").over(undecided))),
        "rules",
        "%d passed, %d failed, %s, %d undecided.\n%s %s %s%s."
            .formatted(
                rules.where("outcome", "pass").size(),
                failures.size(),
                Words.count(rules.where("outcome", "warn").size(), "warning"),
                undecided.size(),
                labels.curve(curve),
                failures.isEmpty() ? "passes" : "fails",
                name,
                failures.isEmpty() && !undecided.isEmpty()
                    ? ", as far as the data can decide"
                    : ""),
        notes,
        !failures.isEmpty());
  }
}
