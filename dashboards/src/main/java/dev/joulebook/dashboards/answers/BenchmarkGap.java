package dev.joulebook.dashboards.answers;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Rows;
import dev.joulebook.warehouse.decisions.MacroCall;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A service in production against its benchmark's curve: where it ran, why it cost more, and what
 * it needed.
 */
final class BenchmarkGap {
  /** Beyond this ratio of mean lengths, a benchmark measured another workload. */
  private static final double LIKE_LENGTHS = 1.25;

  private static final Map<String, String> PARTS =
      Map.of(
          "benchmark", "the benchmark's best point",
          "idle", "idle minutes",
          "low_load", "load below the best point",
          "failed_and_late", "failed, late and retried work",
          "rest", "the rest, such as prices and power",
          "production", "production");

  private final Database database;
  private final String service;
  private final ServiceHours hours;
  private final Row production;
  private final List<Answer.Part> parts = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();
  private String verdict = "";

  /** The curve's runs are judged by {@code slo}, unless that is empty. */
  BenchmarkGap(
      Database database,
      String service,
      ServiceHours hours,
      Row production,
      String curve,
      Map<String, Object> slo) {
    this.database = database;
    this.service = service;
    this.hours = hours;
    this.production = production;
    AnsweredQuery points =
        AnsweredQuery.of(
            database, MacroCall.of("curve_points", curve).with("slo", slo.isEmpty() ? null : slo));
    List<Row> all = points.where(row -> row.is("comparable"));
    List<Row> alike =
        all.stream().filter(point -> isAlike(point, "input") && isAlike(point, "output")).toList();
    Row best = best(alike);
    String obstacle = obstacle(all, alike, best);
    if (obstacle != null || best == null) {
      notes.add(
          "It is not compared with the curve %s: %s.".formatted(Words.quote(curve), obstacle));
      return;
    }
    List<Row> line =
        alike.stream()
            .filter(
                point ->
                    point.number("accelerators") == best.number("accelerators")
                        && point.number("mean_concurrency_mean") > 0)
            .sorted(Comparator.comparingDouble(point -> point.number("mean_concurrency_mean")))
            .toList();
    Rows drawn =
        new Rows(
            points.rows().columns(),
            line.stream()
                .map(point -> points.rows().rows().get(points.all().indexOf(point)))
                .toList());
    parts.add(new Answer.Part("curve", "", points.query(), drawn, new Rows(List.of(), List.of())));
    place(line, best);
    explain(best);
    size(
        Stream.concat(line.stream().filter(BenchmarkGap::meetsSlo), Stream.of(best))
            .max(Comparator.comparingDouble(point -> point.number("output_tokens_per_s_mean")))
            .orElseThrow());
    if (best.has("model")
        && production.has("model")
        && !best.text("model").equalsIgnoreCase(production.text("model"))) {
      notes.add(
          "The benchmark's model is %s, and the service's is %s; check that they are the same."
              .formatted(best.text("model"), production.text("model")));
    }
  }

  List<Answer.Part> parts() {
    return parts;
  }

  List<String> notes() {
    return notes;
  }

  /** Sentences that go on from the service's own verdict. */
  String verdict() {
    return verdict;
  }

  private double meanLength(String kind) {
    return production.number(kind + "_tokens") / production.number("ok_requests");
  }

  private boolean isAlike(Row point, String kind) {
    double ratio = meanLength(kind) / point.number(kind + "_tokens_per_request");
    return ratio <= LIKE_LENGTHS && ratio >= 1 / LIKE_LENGTHS;
  }

  private static boolean meetsSlo(Row point) {
    return point.is("meets_slo")
        && point.number("useful_tokens_per_s_mean") > 0
        && point.number("accelerators") > 0;
  }

  private boolean isPriced(Row point) {
    return point.has("cost_per_million_useful_tokens_mean")
        && !point.is("electricity_only")
        && point.text("currency").equals(production.text("currency"));
  }

  /**
   * The cheapest that meets the SLO; without prices, that with the most useful tokens an
   * accelerator.
   */
  private @Nullable Row best(List<Row> points) {
    List<Row> eligible = points.stream().filter(BenchmarkGap::meetsSlo).toList();
    boolean priced = eligible.stream().allMatch(this::isPriced);
    return eligible.stream()
        .min(
            Comparator.comparingDouble(
                point ->
                    priced
                        ? point.number("cost_per_million_useful_tokens_mean")
                        : point.number("accelerators") / point.number("useful_tokens_per_s_mean")))
        .orElse(null);
  }

  private @Nullable String obstacle(List<Row> all, List<Row> alike, @Nullable Row best) {
    if (all.isEmpty()) {
      return "it has no complete point; `joulebook curve` lists the curves";
    } else if (!(meanLength("input") + meanLength("output") > 0)) {
      return "the service's token lengths are not known";
    } else if (alike.isEmpty()) {
      return "its calls have %s tokens in and %s out, and the benchmark's have %s and %s; measure these with bench --replay"
          .formatted(
              Numbers.rounded(meanLength("input")),
              Numbers.rounded(meanLength("output")),
              all.get(0).text("input_tokens_per_request"),
              all.get(0).text("output_tokens_per_request"));
    } else if (production.number("seen_share") < 0.95) {
      return "only a part of its traffic was seen";
    } else if (alike.stream().noneMatch(point -> point.has("accelerators"))) {
      return "its runs do not say how many accelerators they used; amend them";
    }
    return best == null ? "no point of it meets the service's SLO" : null;
  }

  private MacroCall call(String macro, Object first, Object second) {
    return MacroCall.of(macro, service, hours.from(), hours.to(), first, second);
  }

  private void place(List<Row> line, Row best) {
    if (line.isEmpty()) {
      return;
    }
    AnsweredQuery load =
        AnsweredQuery.of(
            database,
            call(
                "service_load",
                best.number("accelerators"),
                line.stream().map(point -> point.number("mean_concurrency_mean")).toList()));
    Function<Row, Row> point = row -> line.get((int) row.number("place") - 1);
    parts.add(
        load.part(
            "load",
            "Its busy minutes on the curve, for a replica of %s"
                .formatted(Words.count((long) best.number("accelerators"), "accelerator")),
            new Columns()
                .add("nearest point", row -> point.apply(row).text("point"))
                .add("minutes", row -> row.formatted("%,.0f", "minutes", 1))
                .add("concurrency", "mean_concurrency")
                .add("tokens/s", "output_tokens_per_s")
                .add("point's tokens/s", row -> point.apply(row).text("output_tokens_per_s_mean"))
                .add("median TTFT p95 ms", "ttft_p95_ms")
                .add("point's TTFT p95 ms", row -> point.apply(row).text("ttft_p95_ms_mean"))
                .over(load.all())));
  }

  private void explain(Row best) {
    if (!production.has("cost_per_million_useful_tokens")
        || !(production.number("accelerator_hours") > 0)) {
      return;
    }
    double cost = best.number("cost_per_million_useful_tokens_mean");
    if (!isPriced(best)) {
      double hourly = production.number("total_cost") / production.number("accelerator_hours");
      cost =
          hourly
              * best.number("accelerators")
              / (best.number("useful_tokens_per_s_mean") * 3600 / 1e6);
      notes.add(
          "The benchmark has no price in %s, so it is priced at production's %s an accelerator-hour."
              .formatted(production.text("currency"), Numbers.rounded(hourly)));
    }
    AnsweredQuery gap =
        AnsweredQuery.of(
            database,
            call(
                "service_gap",
                cost,
                best.number("output_tokens_per_s_mean") / best.number("accelerators")));
    parts.add(
        gap.part(
            "gap",
            "From the benchmark's best (%s) to production, in %s per million useful tokens"
                .formatted(best.text("point"), production.text("currency")),
            new Columns()
                .add("part", row -> requireNonNull(PARTS.get(row.text("part"))))
                .add(
                    "cost",
                    row ->
                        row.formatted(
                            row.is("part", "benchmark") || row.is("part", "production")
                                ? "%,.4f"
                                : "%+,.4f",
                            "cost_per_million_useful_tokens",
                            1))
                .over(gap.all())));
    verdict +=
        " That is %s times the benchmark's best."
            .formatted(Numbers.rounded(production.number("cost_per_million_useful_tokens") / cost));
  }

  private void size(Row fastest) {
    AnsweredQuery capacity =
        AnsweredQuery.of(
            database,
            call(
                "service_capacity",
                fastest.number("accelerators"),
                fastest.number("output_tokens_per_s_mean")));
    SortedMap<Double, List<Row>> byNeed =
        capacity.all().stream()
            .collect(
                Collectors.groupingBy(
                    row -> row.number("accelerators_needed"), TreeMap::new, Collectors.toList()));
    List<List<@Nullable Object>> shown = new ArrayList<>();
    byNeed.forEach(
        (needed, own) -> {
          OptionalDouble held =
              own.stream()
                  .filter(row -> row.has("accelerators"))
                  .mapToDouble(row -> row.number("accelerators"))
                  .average();
          shown.add(
              List.of(
                  Numbers.rounded(needed),
                  Numbers.rounded(own.size()),
                  held.isPresent() ? Numbers.rounded(held.getAsDouble()) : Row.UNKNOWN));
        });
    parts.add(
        capacity.part(
            "capacity",
            "Accelerators that the SLO needed in each hour's busiest minute (--part capacity --format csv lists the hours)",
            new Rows(List.of("needed", "hours", "held on average"), shown)));
  }
}
