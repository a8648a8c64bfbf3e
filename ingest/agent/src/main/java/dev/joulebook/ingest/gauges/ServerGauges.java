package dev.joulebook.ingest.gauges;

import static java.util.stream.Collectors.toMap;

import dev.joulebook.model.Times;
import dev.joulebook.model.event.EventLimits;
import dev.joulebook.model.event.Gauge;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/** Turns one server's successive scrapes into gauges. One thread uses it. */
public final class ServerGauges {
  /** SGLang repeats a scheduler's figure for each of its ranks, and beside a total, by priority. */
  private static final Set<String> REPEATING_LABELS =
      Set.of("tp_rank", "pp_rank", "moe_ep_rank", "priority");

  /** One series' value. */
  public record Sample(String metric, Map<String, String> labels, double value) {}

  /**
   * What one scrape gave.
   *
   * @param found the gauges whose metrics are there, though a counter may have no rise yet
   * @param outOfRange the fractions that are not from 0 to 1, which are left out
   */
  public record Values(
      SortedMap<String, Double> byName, Set<String> found, List<String> outOfRange) {}

  private final List<GaugeFormula> formulas;
  private final Set<String> metrics = new HashSet<>();
  private List<Sample> before = List.of();
  private long beforeAt;

  public ServerGauges(List<GaugeFormula> formulas) {
    this.formulas = formulas;
    for (GaugeFormula formula : formulas) {
      metrics.add(formula.metric());
      Optional.ofNullable(formula.per()).ifPresent(metrics::add);
    }
  }

  public boolean wants(String metric) {
    return metrics.contains(metric);
  }

  public Values read(long at, List<Sample> scrape) {
    List<Sample> samples =
        scrape.stream().filter(each -> Math.abs(each.value()) <= EventLimits.LARGEST).toList();
    Values values = new Values(new TreeMap<>(), new TreeSet<>(), new ArrayList<>());
    for (GaugeFormula formula : formulas) {
      if (!series(samples, formula.metric()).isEmpty() && values.found().add(formula.name())) {
        double value = value(formula, samples, at);
        if (formula.isFraction() && (value < 0 || value > 1)) {
          // Two counters are not raised at the same instant, so their ratio may overshoot once.
          if (formula.per() == null) {
            values.outOfRange().add(formula.name());
          }
        } else if (Math.abs(value) <= EventLimits.LARGEST) {
          values.byName().put(formula.name(), value);
        }
      }
    }
    before = samples;
    beforeAt = at;
    return values;
  }

  /**
   * Over several engines, counts add up, the fullest cache counts, and other shares are averaged.
   */
  private double value(GaugeFormula formula, List<Sample> samples, long at) {
    if (formula.rate()) {
      return at > beforeAt
          ? rise(samples, formula.metric()) / Times.seconds(at - beforeAt)
          : Double.NaN;
    }
    if (formula.per() != null) {
      double whole = rise(samples, formula.per());
      return whole > 0 ? rise(samples, formula.metric()) / whole : Double.NaN;
    }
    DoubleSummaryStatistics engines =
        series(samples, formula.metric()).values().stream()
            .mapToDouble(value -> value / formula.divisor())
            .summaryStatistics();
    if (formula.name().equals(Gauge.KV_CACHE_USAGE)) {
      return engines.getMax();
    }
    return formula.isFraction() ? engines.getAverage() : engines.getSum();
  }

  /** NaN at the first scrape, and where the server has restarted. */
  private double rise(List<Sample> samples, String metric) {
    Map<String, Double> earlier = series(before, metric);
    double rise = before.isEmpty() ? Double.NaN : 0;
    for (Map.Entry<String, Double> now : series(samples, metric).entrySet()) {
      // A server may export a counter only from its first event on.
      double step = now.getValue() - earlier.getOrDefault(now.getKey(), 0.0);
      rise += step < 0 ? Double.NaN : step;
    }
    return rise;
  }

  private static Map<String, Double> series(List<Sample> samples, String metric) {
    return samples.stream()
        .filter(sample -> sample.metric().equals(metric))
        .collect(toMap(ServerGauges::engine, Sample::value, Math::max, TreeMap::new));
  }

  private static String engine(Sample sample) {
    Map<String, String> labels = new TreeMap<>(sample.labels());
    labels.keySet().removeAll(REPEATING_LABELS);
    return labels.toString();
  }
}
