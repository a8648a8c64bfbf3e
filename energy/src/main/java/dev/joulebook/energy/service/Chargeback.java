package dev.joulebook.energy.service;

import dev.joulebook.model.result.CallSums;
import dev.joulebook.model.result.ServiceHour;
import dev.joulebook.model.result.WorkOutcome;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Shares each minute of a service's hardware among the work that was in flight, by weighted tokens.
 * This is an allocation. A minute whose calls have no counts is shared by their time in flight.
 */
final class Chargeback {
  private static final int QUARTER_MINUTES = 15;

  private record Slot(int quarter, String tenant) {}

  private static final class Share {
    final double[] minutes = new double[ServiceHardware.MINUTES];
    final Sums sums = new Sums();
  }

  private final Map<Slot, Share> tenants = new HashMap<>();
  private final Map<WorkOutcome, Share> outcomes = new EnumMap<>(WorkOutcome.class);

  void add(int minute, List<Map.Entry<MinuteSums.Key, Sums>> parts, ServiceHour.Weights weights) {
    double[] sizes = new double[parts.size()];
    Arrays.setAll(sizes, i -> weights.of(parts.get(i).getValue().inFlight()));
    if (Arrays.stream(sizes).noneMatch(size -> size > 0)) {
      Arrays.setAll(sizes, i -> parts.get(i).getValue().get(Sum.SECONDS_IN_FLIGHT));
    }
    double whole = Arrays.stream(sizes).sum();
    for (int i = 0; i < sizes.length; i++) {
      MinuteSums.Key key = parts.get(i).getKey();
      double share = whole > 0 ? sizes[i] / whole : 0;
      Share tenant =
          tenants.computeIfAbsent(
              new Slot(minute / QUARTER_MINUTES, key.tenant()), unused -> new Share());
      tenant.minutes[minute] += share;
      tenant.sums.add(parts.get(i).getValue());
      outcomes.computeIfAbsent(key.outcome(), unused -> new Share()).minutes[minute] += share;
    }
  }

  List<ServiceHour.TenantShare> tenants(long hour, ServiceHardware hardware) {
    List<ServiceHour.TenantShare> shares = new ArrayList<>();
    Map<Slot, Share> inOrder =
        new TreeMap<>(Comparator.comparingInt(Slot::quarter).thenComparing(Slot::tenant));
    inOrder.putAll(tenants);
    inOrder.forEach(
        (slot, share) -> {
          Sums sums = share.sums;
          for (ServiceHour.Amounts amounts : hardware.amounts(share.minutes)) {
            shares.add(
                new ServiceHour.TenantShare(
                    hour + slot.quarter() * CallSums.MINUTE_NANOS * QUARTER_MINUTES,
                    slot.tenant(),
                    sums.get(Sum.CALLS),
                    sums.get(Sum.ALL_INPUT_TOKENS),
                    sums.get(Sum.ALL_OUTPUT_TOKENS),
                    sums.usefulTokens(),
                    amounts));
            sums = new Sums();
          }
        });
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
    return tenants.keySet().stream().anyMatch(slot -> slot.tenant().equals(ServiceHour.OTHER));
  }
}
