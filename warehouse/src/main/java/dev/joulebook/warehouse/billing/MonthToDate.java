package dev.joulebook.warehouse.billing;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.Fields;
import dev.joulebook.warehouse.Database;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The present month's statement by team, without adjustments to closed months.
 *
 * @param teams a row for each team and currency, as in {@link Statement}
 * @param totals a row for each currency
 */
public record MonthToDate(Period month, Instant asOf, List<Fields> teams, List<Fields> totals) {
  public static MonthToDate of(Database database, Instant now) {
    ZoneId zone = Statement.usualZone(database);
    Period month = Period.of(YearMonth.from(now.atZone(zone)), zone);
    Map<Boolean, List<Fields>> rows =
        Statement.figures(database, month, Grouping.TEAM).named().stream()
            .collect(Collectors.partitioningBy(row -> row.required("is_total", row::truth)));
    return new MonthToDate(
        month, now, rows.getOrDefault(false, List.of()), rows.getOrDefault(true, List.of()));
  }

  /** Currencies cannot be compared, so teams rank by their largest share of any one. */
  public Set<String> dearestTeams(int most) {
    Map<String, Double> ofCurrency = new HashMap<>();
    teams.forEach(row -> ofCurrency.merge(currency(row), cost(row), Double::sum));
    return teams.stream()
        .sorted(
            Comparator.comparingDouble(
                    (Fields row) ->
                        cost(row) == 0
                            ? 0
                            : cost(row) / ofCurrency.getOrDefault(currency(row), 1.0))
                .thenComparingDouble(row -> requireNonNullElse(row.number("energy_kwh"), 0.0))
                .reversed())
        .map(row -> row.required("name", row::text))
        .distinct()
        .limit(most)
        .collect(Collectors.toSet());
  }

  private static String currency(Fields row) {
    return requireNonNullElse(row.text("currency"), "");
  }

  private static double cost(Fields row) {
    return Math.abs(requireNonNullElse(row.number("total_cost"), 0.0));
  }
}
