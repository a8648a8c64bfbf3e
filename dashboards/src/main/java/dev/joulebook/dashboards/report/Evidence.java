package dev.joulebook.dashboards.report;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.contract.ValueKind;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.query.Sql;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The closing sections that reports share: the runs' contract, their flags, and the method. */
final class Evidence {
  /** Paths and addresses say nothing to a reader, and should not travel with a report. */
  private static final Set<String> PRIVATE = Set.of("imported_from", "endpoint");

  private static final Set<String> NOT_TERMS = Set.of("run", "revision", "state");

  private final List<Fields> runs;
  private final List<Fields> flags;

  Evidence(Database database, Collection<String> names) {
    String among = Sql.in("run", names);
    runs = database.query("FROM runs WHERE " + among + " ORDER BY ran_at, run").named();
    flags = database.query("FROM run_flags WHERE " + among + " ORDER BY code, run").named();
  }

  static Evidence ofPoints(Database database, List<Fields> points) {
    return new Evidence(
        database,
        points.stream().flatMap(point -> point.required("runs", point::list).stream()).toList());
  }

  int runs() {
    return runs.size();
  }

  /** Tells the reader, beside the answer, that there is fine print. */
  void warn(Page page) {
    if (runs.stream().anyMatch(run -> Objects.equals(run.truth("simulated"), true))
        || flags.stream().anyMatch(flag -> "SIMULATED".equals(flag.text("code")))) {
      page.warnOfSimulation();
    }
    List<String> codes =
        byCode().keySet().stream().filter(code -> !code.equals("SIMULATED")).toList();
    if (!codes.isEmpty()) {
      page.warn(
          Words.count(codes.size(), "caveat") + ".",
          "See Flags, below: " + Words.some(codes) + ".");
    }
  }

  void addTo(Page page) {
    page.hide(new Addresses(runs));
    Section contract = page.section("Contract").pairs(contract());
    if (runs.size() > 1) {
      contract.note(
          "The terms of the %s behind these figures. Where they differ, the values are listed."
              .formatted(Words.count(runs.size(), "run")));
    }
    Map<String, String> meanings = new LinkedHashMap<>();
    byCode().forEach((code, same) -> meanings.put(code, meaning(same)));
    Section section = page.section("Flags").terms(meanings);
    if (meanings.isEmpty() && !runs.isEmpty()) {
      section.say("None was raised.");
    }
  }

  /** The method's first terms, to which a report adds its own. */
  static Map<String, String> method() {
    Map<String, String> terms = new LinkedHashMap<>();
    terms.put(
        "Success",
        "A task succeeds when every step is answered without error, within the limits of the service-level objective (SLO), and no grader fails it. Useful tokens are the output of successful tasks.");
    terms.put(
        "Failures cost money",
        "Energy and cost cover every attempt. Only successes are in the denominator.");
    terms.put(
        "Latency",
        "Time to first token (TTFT) is the wait before an answer begins, and TPOT the time for each token after that. p95 is the time within which 95% of answered requests stayed.");
    terms.put(
        "Energy",
        "Metered over the same window as the requests, at a named boundary. The GPUs lie within the wall, and the wall within the facility, so boundaries are never added. Bounds allow for gaps in the readings and the meter's tolerance.");
    terms.put("A dash", "Not measured, which is not the same as zero.");
    return terms;
  }

  private Map<String, String> contract() {
    Map<String, String> terms = new LinkedHashMap<>();
    for (String key : runs.isEmpty() ? Set.<String>of() : runs.get(0).names()) {
      if (NOT_TERMS.contains(key) || PRIVATE.contains(key)) {
        continue;
      }
      Object fallback = ContractKey.named(key).fallback();
      // The attainment is part of every SLO, so its default matters too.
      if (key.equals("slo_attainment")
          || runs.stream()
              .anyMatch(run -> run.raw(key) != null && !Objects.equals(run.raw(key), fallback))) {
        List<String> values =
            runs.stream()
                .sorted(
                    Comparator.comparingDouble(
                        run -> run.raw(key) instanceof Number number ? number.doubleValue() : 0))
                .map(run -> value(run, key))
                .distinct()
                .toList();
        boolean span = key.equals("ran_at") && values.size() > 1 && !values.contains("not set");
        terms.put(
            key,
            span
                ? Amounts.range(values.get(0), values.get(values.size() - 1))
                : Words.some(values));
      }
    }
    return terms;
  }

  private static String value(Fields run, String key) {
    Object value = run.raw(key);
    if (value == null) {
      return "not set";
    } else if (value instanceof List<?> list) {
      return Words.some(list.stream().map(String::valueOf).toList());
    } else if (value instanceof Double number) {
      return Amounts.setting(number);
    }
    return ContractKey.named(key).kind() == ValueKind.TIME
        ? Amounts.time(value.toString())
        : Words.shorten(value.toString(), 300);
  }

  private Map<String, List<Fields>> byCode() {
    return flags.stream()
        .collect(
            Collectors.groupingBy(
                flag -> flag.required("code", flag::text), TreeMap::new, Collectors.toList()));
  }

  private String meaning(List<Fields> same) {
    List<String> flagged = same.stream().map(flag -> flag.required("run", flag::text)).toList();
    String message = requireNonNullElse(same.get(0).text("message"), "");
    if (runs.size() == 1) {
      return message;
    }
    boolean alike = same.stream().map(flag -> flag.text("message")).distinct().count() == 1;
    return "%s. %s%s"
        .formatted(
            flagged.size() == runs.size()
                ? "All " + Words.count(runs.size(), "run")
                : Words.some(flagged),
            alike ? "" : "As in " + flagged.get(0) + ": ",
            message);
  }
}
