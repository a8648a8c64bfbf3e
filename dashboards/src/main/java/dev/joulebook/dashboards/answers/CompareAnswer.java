package dev.joulebook.dashboards.answers;

import dev.joulebook.dashboards.labels.CurveLabels;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.decisions.MacroCall;
import dev.joulebook.warehouse.query.Reason;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** B against A, where A is the baseline. */
public final class CompareAnswer {
  /**
   * How two sides are compared.
   *
   * @param longPromptTokens the least prompt whose prefill counts as long; null for the default
   * @param gate what the answer must pass; null for none
   */
  public record Options(Judging judging, @Nullable Integer longPromptTokens, @Nullable Gate gate) {
    public static final Options PLAIN = new Options(Judging.AS_DECLARED, null, null);
  }

  private static final int WIDEST_VALUE = 80;

  private CompareAnswer() {}

  /** Of our own runs. */
  public static Answer of(Database database, RunSelection a, RunSelection b, Options options) {
    Function<String, MacroCall> call = macro -> MacroCall.of(macro, a.conditions(), b.conditions());
    AnsweredQuery points = points(database, call, options.judging());
    if (points.distinct("side").size() < 2) {
      a.requireRuns(database);
      b.requireRuns(database);
    }
    List<String> runs = points.all().stream().flatMap(row -> row.list("runs").stream()).toList();
    if (Set.copyOf(runs).size() < runs.size()) {
      throw new BadInputException(
          "some runs are on both sides (%s, and %s); choose sides that differ".formatted(a, b));
    }
    Sides sides = Sides.of(a, b, points.rows().named());
    Gate gate = options.gate();
    Function<String, MacroCall> gated =
        macro ->
            options
                .judging()
                .applyTo(call.apply(macro))
                .with("gate", gate == null ? null : gate.argument());
    AnsweredQuery contracts = AnsweredQuery.of(database, call.apply("compare_contracts"));
    AnsweredQuery scores =
        AnsweredQuery.byWayOf(
            MacroCall.of("_scorecard_of", "_shown_sides")
                .with("gate", gate == null ? null : gate.argument())
                .with("long_prompt_tokens", options.longPromptTokens()),
            database,
            gated
                .apply("compare_scorecard")
                .with("long_prompt_tokens", options.longPromptTokens()));
    List<Answer.Part> parts = new ArrayList<>(parts(contracts, scores, points, sides.labels()));
    List<String> verdict = new ArrayList<>();
    boolean failed = false;
    if (gate != null) {
      GateVerdict decided =
          new GateVerdict(
              AnsweredQuery.of(database, gated.apply("compare_gate")),
              pointLabels(points, sides.labels()));
      parts.add(decided.part());
      verdict.addAll(decided.sentences());
      failed = !decided.passes();
      List<String> outside =
          scores.where(row -> row.is("verdict", "trails") && !row.has("gate_verdict")).stream()
              .map(row -> row.text("dimension"))
              .distinct()
              .toList();
      if (decided.passes() && !outside.isEmpty()) {
        verdict.add("Outside the gate's metrics, B trails in " + Words.some(outside) + ".");
      }
    }
    verdict.add(tally(scores, scores.distinct("workload").isEmpty() ? "dimension" : "row"));
    verdict.addAll(gains(points));
    List<String> notes = new ArrayList<>(options.judging().notes(points));
    notes.addAll(notes(scores, gate != null));
    return new Answer(
        Legend.under(title(sides.a(), sides.b()), sides.labels()),
        parts,
        "scorecard",
        String.join("\n", verdict),
        notes,
        failed,
        true);
  }

  private static AnsweredQuery points(
      Database database, Function<String, MacroCall> call, Judging judging) {
    MacroCall whole = judging.applyTo(call.apply("compare_points"));
    MacroCall quickest =
        judging.slo() == null ? judging.applyTo(call.apply("_declared_points")) : whole;
    return AnsweredQuery.keptAs("_shown_sides", database, quickest.query()).knownAs(whole.query());
  }

  private static List<Answer.Part> parts(
      AnsweredQuery contracts, AnsweredQuery scores, AnsweredQuery points, CurveLabels labels) {
    return List.of(
        contracts.part(
            "contracts",
            "Differences in contract",
            new Columns()
                .same("key")
                .add("A", row -> some(row, "a"))
                .add("B", row -> some(row, "b"))
                .over(contracts.all())),
        scores.part(
            "scorecard",
            "Scorecard",
            new Columns()
                .remark("workload", "workload")
                .same("dimension", "unit")
                .add("A", "a")
                .add("B", "b")
                .add("change", row -> row.formatted("%+.1f%%", "change_pct", 1))
                .add(
                    "verdict",
                    row -> row.text("verdict") + (row.is("unrepeated") ? " (unrepeated)" : ""))
                .remark("gate", "gate_verdict")
                .remark("note", "note")
                .over(scores.all())),
        points.part(
            "points",
            "Not compared",
            new Columns()
                .same("side")
                .add("point", row -> labels.point(row.fields()))
                .add("why", "left_out")
                .over(points.where(row -> row.has("left_out")))));
  }

  /** The gate's rows name a point with its whole configuration, and have no runs to know it by. */
  private static UnaryOperator<String> pointLabels(AnsweredQuery points, CurveLabels labels) {
    return stored -> {
      List<String> found =
          points.where("point", stored).stream()
              .map(row -> labels.point(row.fields()))
              .distinct()
              .toList();
      return found.size() == 1 ? found.get(0) : stored;
    };
  }

  private static List<String> notes(AnsweredQuery scores, boolean gated) {
    List<String> notes = new ArrayList<>();
    if (gated && !scores.where(row -> row.number("compared_at") > 0).isEmpty()) {
      notes.add(
          "Under a gate, B trails where it is shown to be worse by more than the threshold, and is at parity where it is shown not to be.");
    }
    if (!scores.where("note_code", Reason.GRID_TOO_COARSE.name()).isEmpty()) {
      notes.add(
          "The load grid is too coarse to separate the two in goodput within the SLO; measure loads between those that the row names.");
    }
    if (!scores.where(row -> row.is("unrepeated")).isEmpty()) {
      notes.add(
          "Unrepeated rows rest on single runs, whose own variation is unknown; bench --repeat measures it.");
    }
    if (!scores.where(row -> row.number("compared_at") > 1 && row.has("change_pct")).isEmpty()) {
      notes.add(
          "Over several loads, A and B are geometric means; compare_loads in SQL has each load.");
    }
    return notes;
  }

  /** Of published results: each side's best per accelerator, by model and scenario. */
  public static Answer ofPublished(
      Database database, RunSelection a, RunSelection b, @Nullable Double gatePct) {
    a.requirePublished(database);
    b.requirePublished(database);
    AnsweredQuery scores =
        AnsweredQuery.of(
            database, MacroCall.of("compare_published", a.conditions(), b.conditions()));
    List<String> verdict = new ArrayList<>(List.of(tally(scores, "benchmark")));
    List<Row> compared = scores.where(row -> row.has("ratio"));
    Function<Row, String> name = row -> row.text("model") + " " + row.text("scenario");
    compared.stream()
        .max(Comparator.comparingDouble(row -> row.number("ratio")))
        .ifPresent(
            row ->
                verdict.add(
                    "Its best ratio is %s, in %s (%s%s)."
                        .formatted(
                            row.formatted("%.2fx", "ratio", 1),
                            name.apply(row),
                            row.text("gain"),
                            row.framed("; ", "b_availability", ""))));
    boolean failed = gatePct != null && gatePublished(scores, gatePct, verdict, name);
    Answer.Part all =
        scores.part(
            "scorecard",
            "Best result per accelerator",
            new Columns()
                .same("model", "scenario", "unit")
                .add("A", "a")
                .add("B", "b")
                .add("B/A", row -> row.formatted("%.2fx", "ratio", 1))
                .same("verdict")
                .remark("gain", "gain")
                .over(scores.all()));
    return new Answer(
        title(a.toString(), b.toString()),
        List.of(
            all,
            all.showing(
                "systems",
                "The systems behind them",
                new Columns()
                    .same("model", "scenario")
                    .add("A", row -> system(row, "a_"))
                    .add("B", row -> system(row, "b_"))
                    .over(compared))),
        "scorecard",
        String.join("\n", verdict),
        List.of(
            "Each is one unrepeated published result, measured under MLPerf's limits and workload, not yours.",
            "Rows are of the closed division unless you choose another. Add --where availability=available to leave out previews."),
        failed,
        true);
  }

  private static String title(String a, String b) {
    return "B (%s) against A (%s)".formatted(b, a);
  }

  /** A long list of settings is cut, so those that both sides have are left out first. */
  private static String some(Row row, String column) {
    if (row.list(column).isEmpty()) {
      return "(not set)";
    }
    String whole = Words.some(row.list(column));
    List<List<String>> values =
        Stream.concat(row.list("a").stream(), row.list("b").stream())
            .map(value -> List.of(value.split(" ", -1)))
            .toList();
    if (values.stream().allMatch(words -> String.join(" ", words).length() <= WIDEST_VALUE)
        || row.list("a").isEmpty()
        || row.list("b").isEmpty()) {
      return Words.shorten(whole, WIDEST_VALUE);
    }
    List<String> own =
        row.list(column).stream()
            .map(
                value ->
                    Stream.of(value.split(" ", -1))
                        .filter(word -> !values.stream().allMatch(words -> words.contains(word)))
                        .collect(Collectors.joining(" ", "... ", ""))
                        .strip())
            .toList();
    return Words.shorten(Words.some(own), WIDEST_VALUE);
  }

  private static String system(Row row, String side) {
    return "%s %s, %s x %s%s"
        .formatted(
            row.text(side + "round"),
            row.text(side + "submitter"),
            row.text(side + "accelerators"),
            row.text(side + "accelerator"),
            row.framed(" (", side + "availability", ")"));
  }

  private static String tally(AnsweredQuery scores, String noun) {
    int open = scores.where("verdict", "inconclusive").size();
    int unclaimed = scores.where("verdict", "no claim").size();
    if (scores.where(row -> row.has("a") && !row.is("verdict", "no claim")).isEmpty()) {
      return "No claim: the two sides have nothing that can be compared.";
    }
    return "Of %s, B leads in %d, is at parity in %d and trails in %d; %sthere is no claim in %d."
        .formatted(
            Words.count(scores.all().size(), noun),
            scores.where("verdict", "leads").size(),
            scores.where("verdict", "parity").size(),
            scores.where("verdict", "trails").size(),
            open == 0 ? "" : "it is inconclusive in " + open + ", and ",
            unclaimed);
  }

  private static List<String> gains(AnsweredQuery points) {
    List<String> codes = points.distinct("gain_code");
    return codes.stream()
        .map(
            code ->
                (codes.size() > 1 ? "In some pairs, the" : "The")
                    + " difference is "
                    + switch (Reason.valueOf(code)) {
                      case SOFTWARE_ONLY -> "software only: the hardware is the same.";
                      case HARDWARE_UNKNOWN ->
                          "software or hardware: set accelerator and accelerators on both sides to tell which.";
                      default -> points.where("gain_code", code).get(0).text("gain") + ".";
                    })
        .toList();
  }

  /**
   * Whether the gate fails. Published results are official figures, and are taken as they stand.
   */
  private static boolean gatePublished(
      AnsweredQuery scores, double pct, List<String> verdict, Function<Row, String> name) {
    List<String> beyond =
        scores.where(row -> 100 * (1 - row.number("ratio")) > pct).stream().map(name).toList();
    boolean empty = scores.all().stream().allMatch(row -> row.is("verdict", "no claim"));
    String limit = Numbers.rounded(pct) + "%";
    verdict.add(
        0,
        empty
            ? "The gate fails, because nothing was compared."
            : beyond.isEmpty()
                ? "The gate passes: B trails nowhere by more than " + limit + "."
                : "The gate of " + limit + " fails: B trails in " + Words.some(beyond) + ".");
    return empty || !beyond.isEmpty();
  }
}
