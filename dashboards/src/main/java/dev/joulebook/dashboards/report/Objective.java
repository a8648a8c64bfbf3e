package dev.joulebook.dashboards.report;

import static dev.joulebook.dashboards.report.Amounts.exact;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.Fields;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The limits by which points were judged, from their {@code limits} column. */
record Objective(List<Fields> points) {
  private static final Pattern TERM = Pattern.compile("(\\w+)=([\\d.eE+-]+)");

  String inWords() {
    List<String> limits = texts();
    if (limits.size() > 1 || limits.contains("mixed")) {
      return "These runs declare different service-level objectives (SLOs), so their successes are not comparable.";
    }
    Map<String, Double> terms = terms(String.join("", limits));
    String share = exact(100 * terms.getOrDefault("attainment", 0.99)) + "%";
    List<String> wants = new ArrayList<>();
    terms.forEach(
        (name, value) -> {
          String amount = exact(value);
          switch (name) {
            case "ttft_ms" -> wants.add("begin within " + amount + "\u00a0ms");
            case "tpot_ms" -> wants.add("take at most " + amount + "\u00a0ms a token");
            case "e2e_ms" -> wants.add("end within " + amount + "\u00a0ms");
            default -> {}
          }
        });
    return "The service-level objective (SLO) is that %s of answers %s%s%s. Energy and cost include the attempts that failed."
        .formatted(
            share,
            wants.isEmpty() ? "come without error" : String.join(" and ", wants),
            terms.containsKey("tokens_per_s_per_user")
                ? ", at "
                    + exact(terms.get("tokens_per_s_per_user"))
                    + " tokens a second for each user"
                : "",
            terms.containsKey("task_ms")
                ? ", and that a task ends within " + exact(terms.get("task_ms")) + "\u00a0ms"
                : "");
  }

  boolean hasLimits() {
    return texts().stream().anyMatch(text -> text.matches(".*(_ms|per_user|mixed).*"));
  }

  /** Only if every point was judged by the same value. */
  Optional<Double> limit(String name) {
    List<Optional<Double>> values =
        texts().stream()
            .map(text -> Optional.ofNullable(terms(text).get(name)))
            .distinct()
            .toList();
    return values.size() == 1 ? values.get(0) : Optional.empty();
  }

  private List<String> texts() {
    return points.stream()
        .map(point -> requireNonNullElse(point.text("limits"), ""))
        .distinct()
        .toList();
  }

  private static Map<String, Double> terms(String limits) {
    Map<String, Double> terms = new LinkedHashMap<>();
    TERM.matcher(limits)
        .results()
        .forEach(term -> terms.put(term.group(1), Double.valueOf(term.group(2))));
    return terms;
  }
}
