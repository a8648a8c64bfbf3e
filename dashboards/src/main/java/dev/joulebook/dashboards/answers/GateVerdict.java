package dev.joulebook.dashboards.answers;

import dev.joulebook.model.Words;
import dev.joulebook.warehouse.query.Reason;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** What the rows of {@code compare_gate} come to. */
record GateVerdict(AnsweredQuery rows, UnaryOperator<String> label) {
  private static final List<String> WORST_FIRST = List.of("fail", "inconclusive", "pass");

  private List<Row> that(String verdict) {
    return rows.where("gate_verdict", verdict);
  }

  private List<Row> compared() {
    return rows.where(row -> row.has("metric"));
  }

  boolean passes() {
    return !rows.all().isEmpty() && that("pass").size() == rows.all().size();
  }

  /** The first says whether the gate passes. */
  List<String> sentences() {
    List<String> sentences = new ArrayList<>();
    if (compared().isEmpty()) {
      sentences.add("The gate fails, because nothing was compared.");
    } else if (!that("fail").isEmpty()) {
      sentences.add("The gate fails: " + listed(that("fail"), this::finding) + ".");
    } else if (passes()) {
      List<String> limits =
          compared().stream().map(row -> row.text("threshold_pct")).distinct().toList();
      sentences.add(
          "The gate passes: B is %s, in %s."
              .formatted(
                  limits.size() == 1
                      ? "no more than " + limits.get(0) + "% worse than A"
                      : "within its thresholds",
                  Words.count(compared().size(), "comparison")));
    } else {
      sentences.add(
          "The gate is inconclusive: " + listed(that("inconclusive"), this::finding) + ".");
      sentences.add(remedy());
    }
    if (has(Reason.NOISE_FROM_HISTORY)) {
      sentences.add("It assumes that single runs vary as much as the baseline's history does.");
    }
    if (has(Reason.NOISE_FROM_OTHER_SIDE)) {
      sentences.add("It assumes that a single run varies as much as the other side's repetitions.");
    }
    if (compared().stream().anyMatch(row -> row.text("unit").contains(" at "))) {
      sentences.add(
          "Where both sides ran on the same hosts, it assumes that their meters err alike.");
    }
    return sentences;
  }

  private boolean has(Reason reason) {
    return !rows.where("note_code", reason.name()).isEmpty();
  }

  /** One failure decides the gate, while a pass needs every comparison. */
  private String remedy() {
    List<Row> open = that("inconclusive");
    OptionalDouble needed =
        open.stream()
            .filter(
                row ->
                    row.has("repetitions_needed")
                        && row.number("loss_pct") > row.number("threshold_pct"))
            .mapToDouble(row -> row.number("repetitions_needed"))
            .min();
    if (needed.isEmpty() && open.stream().allMatch(row -> row.has("repetitions_needed"))) {
      needed = open.stream().mapToDouble(row -> row.number("repetitions_needed")).max();
    }
    if (needed.isPresent()) {
      return "About %s a side would decide it, if the means stay and the noise %s."
          .formatted(
              Words.count((long) needed.getAsDouble(), "repetition"),
              has(Reason.NOISE_UNKNOWN) ? "is 1%" : "does too");
    }
    return open.stream()
            .anyMatch(
                row -> !isWeighed(row) || row.is("note_code", Reason.METERS_TOO_COARSE.name()))
        ? "More repetitions alone would not decide it; see the gate's notes."
        : "A loss lies so near its threshold that 1,000 repetitions a side would not decide it.";
  }

  private static boolean isWeighed(Row row) {
    return row.has("loss_pct") && !row.is("verdict", "no claim");
  }

  private String finding(Row row) {
    String place = label.apply(row.text("point")) + row.framed(" (", "workload", ")");
    if (!row.has("metric")) {
      return "at %s, %s".formatted(place, row.text("note"));
    }
    String what = row.text("dimension").replace(" at equal load", "") + " at " + place;
    if (!isWeighed(row)) {
      return "%s cannot be compared (%s)".formatted(what, row.text("note"));
    }
    String limit = row.text("threshold_pct") + "%";
    String loss = row.formatted("%.1f%%", "loss_pct", 1);
    if (row.is("gate_verdict", "fail")) {
      return "%s is %s worse, where %s is allowed".formatted(what, loss, limit);
    }
    return row.has("most_loss_pct")
        ? "%s may be more than %s worse (it changed by %s)".formatted(what, limit, change(row))
        : "the noise of %s is unknown".formatted(what);
  }

  private static String change(Row row) {
    return row.formatted("%+.1f%%", "change_pct", 1);
  }

  /** The missing points and the largest losses first. The table has the rest. */
  private static String listed(List<Row> found, Function<Row, String> words) {
    List<String> first =
        found.stream()
            .sorted(Comparator.comparingDouble((Row row) -> row.number("loss_pct")).reversed())
            .limit(3)
            .map(words)
            .toList();
    return String.join("; ", first)
        + (found.size() > first.size() ? "; and " + (found.size() - first.size()) + " more" : "");
  }

  Answer.Part part() {
    return rows.part(
        "gate",
        "Gate",
        new Columns()
            .add("gate", "gate_verdict")
            .add("metric", row -> row.text(row.has("metric") ? "metric" : "dimension"))
            .remark("workload", "workload")
            .add("point", row -> label.apply(row.text("point")))
            .add("A", "a")
            .add("B", "b")
            .add("change", GateVerdict::change)
            .add("loss at least", row -> row.formatted("%.1f%%", "least_loss_pct", 1))
            .add("at most", row -> row.formatted("%.1f%%", "most_loss_pct", 1))
            .add(
                "allowed",
                row -> row.has("threshold_pct") ? row.text("threshold_pct") + "%" : Row.UNKNOWN)
            .add("repetitions needed", "repetitions_needed")
            .remark("note", "note")
            .over(
                rows.all().stream()
                    .sorted(
                        Comparator.comparingInt(
                            row -> WORST_FIRST.indexOf(row.text("gate_verdict"))))
                    .toList()));
  }
}
