package dev.joulebook.dashboards.prometheus;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.model.Fields;
import dev.joulebook.warehouse.billing.MonthToDate;
import dev.joulebook.warehouse.billing.Period;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FleetMetricsLimitTest {
  private static Fields row(String team, String currency, double cost) {
    return new Fields(Map.of("name", team, "currency", currency, "total_cost", cost), null);
  }

  @Test
  void theCheapestTeamsShareASeriesAndNoCurrencyCrowdsOutAnother() {
    List<Fields> teams = new ArrayList<>(List.of(row("paris", "EUR", 5)));
    for (int n = 1; n <= FleetMetrics.MOST_TEAMS + 2; n++) {
      teams.add(row("team-" + n, "JPY", 1000 * n));
    }
    teams.add(new Fields(Map.of("name", "unpriced"), null));
    Period month = Period.of(YearMonth.of(2026, 3), ZoneOffset.UTC);

    Map<String, Double> costs =
        FleetMetrics.of(new MonthToDate(month, month.from(), teams, List.of())).stream()
            .filter(metric -> metric.getMetadata().getName().endsWith("month_cost"))
            .flatMap(metric -> ((GaugeSnapshot) metric).getDataPoints().stream())
            .collect(toMap(point -> point.getLabels().get("team"), point -> point.getValue()));

    assertThat(costs)
        .hasSize(FleetMetrics.MOST_TEAMS + 1)
        .containsEntry("paris", 5.0)
        .containsEntry("team-4", 4000.0)
        .containsEntry("(other teams)", 1000.0 + 2000 + 3000);
  }
}
