package dev.joulebook.dashboards.answers;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import dev.joulebook.dashboards.labels.CurveLabels;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Rows;
import dev.joulebook.warehouse.decisions.MacroCall;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** For each point that misses the SLO, the limits and failures that did it. */
final class SloMisses {
  private static final int LONGEST_ERROR = 80;

  private final List<Row> missing;
  private final AnsweredQuery reasons;

  SloMisses(Database database, AnsweredQuery points, Judging judging, @Nullable String speed) {
    missing = points.where(point -> point.isNot("meets_slo"));
    List<String> runs = missing.stream().flatMap(point -> point.list("runs").stream()).toList();
    reasons =
        runs.isEmpty()
            ? new AnsweredQuery(
                points.query(), new Rows(List.of("run", "reason"), List.of()), List.of())
            : AnsweredQuery.of(
                database,
                MacroCall.of("run_misses", runs).with("slo", judging.slo()).with("speed", speed));
  }

  Answer.Part part(CurveLabels labels) {
    return reasons.part(
        "misses",
        "Why points miss the SLO",
        new Columns().place(labels).add("because", this::because).over(missing));
  }

  /** The commonest reason first. */
  private String because(Row point) {
    Set<String> runs = Set.copyOf(point.list("runs"));
    List<Row> own = reasons.where(row -> runs.contains(row.text("run")));
    long failing = own.stream().map(row -> row.text("run")).distinct().count();
    double attempts =
        own.stream().collect(groupingBy(row -> row.text("run"))).values().stream()
            .mapToDouble(rows -> rows.get(0).number("attempts"))
            .sum();
    String words =
        own.stream()
            .collect(groupingBy(row -> row.text("reason"), TreeMap::new, toList()))
            .values()
            .stream()
            .sorted(Comparator.comparingDouble(rows -> -sum(rows, "requests")))
            .map(rows -> reason(rows, attempts))
            .collect(joining("; "));
    return failing == 0 || failing == runs.size()
        ? words
        : "in %d of %d runs: %s".formatted(failing, runs.size(), words);
  }

  /** {@code rows} are those of one reason, in the repetitions of one point. */
  private static String reason(List<Row> rows, double attempts) {
    Row first = rows.get(0);
    String code = first.text("reason");
    if (code.equals("tokens_per_s_per_user")) {
      return first.has("value")
          ? "%s tokens/s per user, under %s".formatted(first.text("value"), first.text("limit"))
          : "the per-user speed is unknown";
    }
    String latency = code.replace("_ms", "").toUpperCase(Locale.ROOT);
    if (!first.has("requests")) {
      return "%s reaches %s ms, over %s"
          .formatted(latency, first.text("value"), first.text("limit"));
    }
    double requests = sum(rows, "requests");
    String what =
        switch (code) {
          case "ttft_ms", "tpot_ms", "e2e_ms" ->
              sum(rows, "unmeasured") == requests
                  ? "had no " + latency + " to hold to its limit"
                  : "had %s over %s ms".formatted(latency, first.text("limit"));
          case "empty" -> "were empty answers";
          case "timeout" -> "timed out";
          case "cancelled", "truncated", "refused" -> "were " + code;
          case "check" -> "were wrong answers";
          case "limits" -> "missed a limit";
          default -> "failed";
        };
    String error =
        code.equals("error") && first.has("error")
            ? " (" + Words.shorten(first.text("error"), LONGEST_ERROR) + ")"
            : "";
    return "%s of %s %s%s"
        .formatted(Numbers.rounded(requests), Numbers.rounded(attempts), what, error);
  }

  private static double sum(List<Row> rows, String column) {
    return rows.stream()
        .filter(row -> row.has(column))
        .mapToDouble(row -> row.number(column))
        .sum();
  }
}
