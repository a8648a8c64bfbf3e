package dev.joulebook.dashboards.answers;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.result.BoundaryNames;
import dev.joulebook.warehouse.decisions.MacroCall;
import dev.joulebook.warehouse.query.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * How runs are judged.
 *
 * @param slo limits that take the place of the runs' own; null keeps theirs
 * @param boundary where energy is taken; null for the one that most runs have
 */
public record Judging(@Nullable Map<String, Double> slo, @Nullable String boundary) {
  public static final Judging AS_DECLARED = new Judging(null, null);

  private static final List<String> LIMITS =
      List.of("ttft_ms", "tpot_ms", "e2e_ms", "task_ms", "tokens_per_s_per_user", "attainment");

  public Judging {
    if (boundary != null && !BoundaryNames.ALL.contains(boundary)) {
      throw new BadInputException(
          "the boundary %s is unknown; use one of %s"
              .formatted(Words.quote(boundary), String.join(", ", BoundaryNames.ALL)));
    }
  }

  /** The name of a limit, which may be typed with the contract's {@code slo_} before it. */
  public static String limitName(String typed) {
    String name =
        typed.strip().toLowerCase(Locale.ROOT).replace('-', '_').replaceFirst("^slo_", "");
    if (!LIMITS.contains(name)) {
      throw new BadInputException(
          "the limit %s is unknown; did you mean %s? The limits are %s"
              .formatted(
                  Words.quote(typed), Words.nearest(name, LIMITS), String.join(", ", LIMITS)));
    }
    return name;
  }

  /** Adds a limit, which must be one that the contract would take. */
  public static void addLimit(Map<String, Double> limits, String typed, Object value) {
    String name = limitName(typed);
    ContractKey key = ContractKey.named("slo_" + name);
    Contract alone = Contract.EMPTY.with(key, value);
    if (!alone.has(key) || limits.put(name, requireNonNull(alone.number(key))) != null) {
      throw new BadInputException("give the limit " + name + " once, with a value");
    }
  }

  MacroCall applyTo(MacroCall call) {
    return call.with("slo", slo).with("at_boundary", boundary);
  }

  /** What anyone should know who reads figures of these points. */
  List<String> notes(AnsweredQuery points) {
    List<String> notes = new ArrayList<>();
    if (!points.where(row -> row.is("simulated")).isEmpty()) {
      notes.add("Simulated runs are among these; base no decision on their figures.");
    }
    List<String> limits = points.distinct("limits");
    if (slo != null) {
      notes.add(
          "Judged again by "
              + String.join("; ", limits)
              + ", in place of the runs' own limits. Nothing stored has changed.");
    } else if (limits.isEmpty()) {
      notes.add(
          "No limits are declared, so the SLO asks only that 99% of requests succeed; give limits with --slo.");
    } else if (limits.size() == 1
        && !limits.contains("mixed")
        && points.all().stream().allMatch(row -> row.has("limits"))) {
      notes.add("Judged by the runs' own limits: " + limits.get(0) + ".");
    } else {
      notes.add(
          "The runs declare different limits, so their successes are not comparable; judge them alike with --slo.");
    }
    if (!points.where(row -> row.is("totals_only")).isEmpty()) {
      notes.add(
          slo == null
              ? "Some runs are known only by totals, so their latencies follow their tool's definitions; --slo judges them on reported percentiles."
              : "Runs known only by totals are judged on a reported percentile that is at least as strict as the attainment, and are undecided without one. Each limit is judged alone, and their useful tokens are the share that is proven to be within all.");
    }
    if (!points.where("judged_on_code", Reason.REQUESTS_LACKING.name()).isEmpty()) {
      notes.add(
          "Some requests lack the time or token count that a limit needs, and count as missing it.");
    }
    if (!points.where("judged_on_code", Reason.REQUESTS_PRUNED.name()).isEmpty()) {
      notes.add("Retention has pruned some runs' requests, so other limits cannot decide them.");
    }
    if (!points.where(row -> row.is("mixed_lengths")).isEmpty()) {
      notes.add(
          "Some points' repetitions differ in token lengths, so they did different work, and nothing is concluded from their means; tell them apart with `amend RUN --set workload=NAME`.");
    }
    SortedSet<String> flags = new TreeSet<>(points.distinct("flags"));
    flags.removeAll(Set.of("SIMULATED", "TOTALS_ONLY"));
    if (!points.where(row -> row.is("shared_meter")).isEmpty()) {
      flags.add("SHARED_METER");
    }
    if (!flags.isEmpty()) {
      notes.add(
          "Some runs are flagged " + String.join(", ", flags) + "; `joulebook show RUN` explains.");
    }
    return notes;
  }
}
