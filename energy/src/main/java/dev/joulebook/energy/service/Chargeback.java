package dev.joulebook.energy.service;

import dev.joulebook.model.result.CallSums;
import dev.joulebook.model.result.ServiceHour;
import dev.joulebook.model.result.WorkOutcome;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Shares each minute of a service's hardware among the work that was in flight, by weighted tokens.
 * This is an allocation. A minute whose calls have no counts is shared by their time in flight.
 */
final class Chargeback {
  private static final int QUARTER_MINUTES = 15;

  private static final class Share {
    final double[] minutes = new double[ServiceHardware.MINUTES];
    final Sums sums = new Sums();
  }

  /** For each quarter of the hour, by tenant. */
  private final List<Map<String, Share>> quarters =
      Stream.<Map<String, Share>>generate(HashMap::new)
          .limit(ServiceHardware.MINUTES / QUARTER_MINUTES)
          .toList();

  private final Map<WorkOutcome, Share> outcomes = new EnumMap<>(WorkOutcome.class);

  void add(int minute, List<MinuteSums.Part> parts, ServiceHour.Weights weights) {
    double[] sizes = new double[parts.size()];
    Arrays.setAll(sizes, i -> weights.of(parts.get(i).sums().inFlight()));
    if (Arrays.stream(sizes).noneMatch(size -> size > 0)) {
      Arrays.setAll(sizes, i -> parts.get(i).sums().get(Sum.SECONDS_IN_FLIGHT));
    }
    double whole = Arrays.stream(sizes).sum();
    Map<String, Share> tenants = quarters.get(minute / QUARTER_MINUTES);
    for (int i = 0; i < sizes.length; i++) {
      MinuteSums.Part part = parts.get(i);
      double share = whole > 0 ? sizes[i] / whole : 0;
      Share tenant = tenants.computeIfAbsent(part.tenant(), unused -> new Share());
      tenant.minutes[minute] += share;
      tenant.sums.add(part.sums());
      outcomes.computeIfAbsent(part.outcome(), unused -> new Share()).minutes[minute] += share;
    }
  }

  /** {@code names} has every tenant, in order. */
  List<ServiceHour.TenantShare> tenants(long hour, List<String> names, ServiceHardware hardware) {
    List<ServiceHour.TenantShare> shares = new ArrayList<>();
    for (int quarter = 0; quarter < quarters.size(); quarter++) {
      for (String tenant : names) {
        Share share = quarters.get(quarter).get(tenant);
        if (share == null) {
          continue;
        }
        Sums sums = share.sums;
        for (ServiceHour.Amounts amounts : hardware.amounts(share.minutes)) {
          shares.add(
              new ServiceHour.TenantShare(
                  hour + quarter * CallSums.MINUTE_NANOS * QUARTER_MINUTES,
                  tenant,
                  sums.get(Sum.CALLS),
                  sums.get(Sum.ALL_INPUT_TOKENS),
                  sums.get(Sum.ALL_OUTPUT_TOKENS),
                  sums.usefulTokens(),
                  amounts));
          sums = new Sums();
        }
      }
    }
    return shares;
  }

  List<ServiceHour.Use> uses(ServiceHardware hardware) {
    return outcomes.entrySet().stream()
        .flatMap(
            use ->
                hardware.amounts(use.getValue().minutes).stream()
                    .map(amounts -> new ServiceHour.Use(use.getKey(), amounts)))
        .toList();
  }

  double usefulShare(int minute) {
    Share useful = outcomes.get(WorkOutcome.USEFUL);
    return useful == null ? 0 : useful.minutes[minute];
  }

  boolean hasOtherTenants() {
    return quarters.stream().anyMatch(tenants -> tenants.containsKey(ServiceHour.OTHER));
  }
}
