package dev.joulebook.dashboards.prometheus;

import static dev.joulebook.dashboards.prometheus.Metrics.gauges;
import static dev.joulebook.dashboards.prometheus.Metrics.labels;
import static dev.joulebook.dashboards.prometheus.Metrics.single;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.Fields;
import dev.joulebook.warehouse.billing.MonthToDate;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** The month's figures as series. What is not known has no series. */
final class FleetMetrics {
  static final int MOST_TEAMS = 100;

  private static final String OTHER_TEAMS = "(other teams)";
  private static final double JOULES_PER_KWH = 3.6e6;
  private static final double GRAMS_PER_KG = 1000;

  private final MonthToDate month;
  private final Set<String> named;

  private FleetMetrics(MonthToDate month) {
    this.month = month;
    named = month.dearestTeams(MOST_TEAMS);
  }

  static MetricSnapshots of(MonthToDate month) {
    return new FleetMetrics(month).series();
  }

  private MetricSnapshots series() {
    MetricSnapshots.Builder all = MetricSnapshots.builder();
    gauges(
        all,
        "fleet_month_cost",
        "Accelerator time and electricity since the month began.",
        byTeam("total_cost", 1, row -> label("currency", row, "currency")));
    gauges(
        all,
        "fleet_month_energy_joules",
        "Metered energy since the month began.",
        byTeam("energy_kwh", JOULES_PER_KWH, row -> label("boundary", row, "energy_boundary")));
    carbon(all, "co2e", "Location-based CO2e of electricity");
    carbon(all, "market_co2e", "Market-based CO2e of electricity");
    carbon(all, "embodied_co2e", "CO2e embodied in hardware");
    single(
        all,
        "fleet_month_coverage_ratio",
        "The share of host-hours with a reading; of several currencies, the lowest.",
        month.totals().stream()
            .flatMap(total -> Stream.ofNullable(total.number("coverage")))
            .min(Double::compare)
            .orElse(null));
    single(
        all,
        "fleet_month_simulated",
        "1 if simulated data is in the month's figures.",
        month.totals().stream().anyMatch(total -> Boolean.TRUE.equals(total.truth("simulated")))
            ? 1
            : 0);
    single(
        all,
        "fleet_month_timestamp_seconds",
        "When the month's figures were computed.",
        month.asOf().getEpochSecond());
    return all.build();
  }

  private void carbon(MetricSnapshots.Builder all, String kind, String help) {
    gauges(
        all,
        "fleet_month_" + kind + "_grams",
        help + " since the month began.",
        byTeam(kind + "_kg", GRAMS_PER_KG, row -> Labels.EMPTY));
  }

  private static Labels label(String name, Fields row, String column) {
    return labels(name, requireNonNullElse(row.text(column), ""));
  }

  private Map<Labels, Double> byTeam(String column, double factor, Function<Fields, Labels> more) {
    Map<Labels, Double> series = new HashMap<>();
    for (Fields row : month.teams()) {
      Double amount = row.number(column);
      String team = row.required("name", row::text);
      if (amount != null) {
        series.merge(
            labels("team", named.contains(team) ? team : OTHER_TEAMS).merge(more.apply(row)),
            amount * factor,
            Double::sum);
      }
    }
    return series;
  }
}
