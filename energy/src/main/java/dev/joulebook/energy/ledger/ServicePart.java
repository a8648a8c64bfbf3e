package dev.joulebook.energy.ledger;

import dev.joulebook.model.event.Hold;
import dev.joulebook.model.event.Owner;
import dev.joulebook.model.live.LiveTerms;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * What one service has of a host at an instant, divided as the ledger divides it.
 *
 * @param share of all the host's GPUs
 * @param ofMeters its fraction of each metered GPU; empty where holders' GPUs cannot be matched
 *     with meters
 * @param unmetered it has a GPU that no meter reads
 */
public record ServicePart(double share, List<Double> ofMeters, boolean unmetered) {

  /** {@code begun} are the owner rules that have begun, in the order of their starts. */
  public static UnaryOperator<Hold> naming(List<Owner> begun) {
    OwnerRules rules = new OwnerRules(begun);
    return hold ->
        new Hold(
            hold.host(),
            hold.holder(),
            hold.validFrom(),
            hold.validTo(),
            hold.gpus(),
            hold.accelerators(),
            hold.namespace(),
            hold.account(),
            Map.of(),
            hold.team(),
            rules.payer(hold, null).service(),
            null,
            0);
  }

  /** By service. An index is -1 where a GPU's meter gives none. */
  public static Map<String, ServicePart> of(
      LiveTerms.Machine machine, List<String> gpuMeters, List<Integer> indexes) {
    Division division =
        new Division(
            machine.holds(),
            machine.assignments(),
            new GpuNames(gpuMeters, indexes),
            machine.accelerators(),
            List.of());
    GpuSlots slots = division.slots();
    OwnerRules applied = new OwnerRules(List.of());
    Map<String, double[]> fractions = new TreeMap<>();
    for (Division.Claim claim : division.claims()) {
      String service = applied.payer(claim.hold, claim.assignment).service();
      if (service != null) {
        double[] own = fractions.computeIfAbsent(service, unused -> new double[slots.size()]);
        Arrays.setAll(own, slot -> own[slot] + claim.fractions[slot]);
      }
    }
    int metered = slots.followMeters() ? gpuMeters.size() : 0;
    Map<String, ServicePart> parts = new TreeMap<>();
    fractions.forEach(
        (service, own) ->
            parts.put(
                service,
                new ServicePart(
                    HourEnergy.sum(own, own.length) / own.length,
                    Arrays.stream(own, 0, metered).boxed().toList(),
                    metered > 0
                        ? Arrays.stream(own, metered, own.length).anyMatch(fraction -> fraction > 0)
                        : gpuMeters.size() < own.length)));
    return parts;
  }
}
