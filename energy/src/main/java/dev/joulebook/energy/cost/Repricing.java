package dev.joulebook.energy.cost;

import static java.util.Objects.requireNonNull;

import dev.joulebook.energy.common.Ratios;
import dev.joulebook.energy.flags.FlagReason;
import dev.joulebook.energy.flags.Flags;
import dev.joulebook.energy.meter.Enclosure;
import dev.joulebook.energy.meter.Joules;
import dev.joulebook.energy.workload.Workload;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Frozen;
import dev.joulebook.model.result.BoundaryEnergy;
import dev.joulebook.model.result.BoundaryNames;
import dev.joulebook.model.result.Cost;
import dev.joulebook.model.result.EnergyMethod;
import dev.joulebook.model.result.EnergyUse;
import dev.joulebook.model.result.FlagCode;
import dev.joulebook.model.result.RunResult;
import dev.joulebook.model.table.SettleOrder;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The next revision of a run whose raw events were pruned: its frozen measurements, at its
 * contract's present prices.
 */
public final class Repricing {
  /** Changing one of these would need the raw events. */
  private static final Set<ContractKey> MEASURING = measuring();

  private static final Set<String> PRICING_FLAGS =
      Set.of(FlagCode.PARTIAL_ENERGY_COST.name(), FlagCode.UNKNOWN_COST_QUANTITY.name());
  private static final Map<String, String> FACILITY_OF =
      Map.of(
          "wall",
          BoundaryNames.FACILITY,
          BoundaryNames.WALL_ALLOCATED,
          BoundaryNames.FACILITY_ALLOCATED);

  private Repricing() {}

  public static RunResult of(Frozen frozen, Contract declared, SettleOrder order) {
    RunResult then = frozen.result();
    Contract measured = Contract.fromJson(then.contract());
    Contract contract =
        measured
            .only(key -> key == ContractKey.RAN_AT)
            .overlaidBy(declared.only(key -> !MEASURING.contains(key)))
            .overlaidBy(measured.only(MEASURING::contains));
    Flags flags = new Flags();
    then.flags().stream()
        .filter(flag -> !PRICING_FLAGS.contains(flag.code()))
        .forEach(flag -> flags.passOn(flag.code(), flag.message()));
    flags.raise(FlagReason.EVENTS_PRUNED);
    List<String> ignored =
        MEASURING.stream()
            .filter(
                key ->
                    declared.has(key) && !Objects.equals(declared.value(key), measured.value(key)))
            .map(ContractKey::label)
            .toList();
    if (!ignored.isEmpty()) {
      flags.raise(FlagReason.AMENDMENT_IGNORED, ignored);
    }

    Double pue = contract.number(ContractKey.PUE);
    List<BoundaryEnergy> energy =
        withFacility(then.energy(), pue, BoundaryEnergy::boundary, Repricing::scaled);
    boolean shared =
        then.flags().stream().anyMatch(flag -> flag.code().equals(FlagCode.SHARED_HOST.name()));
    Workload workload =
        new Workload(
            requireNonNull(then.point()), then.billedInputTokens(), then.billedOutputTokens());
    Cost cost =
        Pricing.cost(
            workload,
            energy.stream().map(each -> enclosure(each, shared)).toList(),
            contract,
            flags);
    Fingerprint digest =
        new Fingerprint()
            .add(RunResult.ALGORITHM)
            .add(then.inputDigest())
            .add(contract.json())
            .add(ignored);
    return new RunResult(
        order.run(),
        Math.max(order.lastRevision(), then.revision()) + 1,
        order.sequence(),
        then.state(),
        digest.hex(),
        RunResult.ALGORITHM,
        contract.json(),
        then.point(),
        energy,
        then.meters(),
        cost,
        flags.list(),
        then.reported(),
        then.timeline(),
        then.powerReach(),
        then.classes(),
        withFacility(
            then.energyUses(),
            pue,
            EnergyUse::boundary,
            (use, name, factor) ->
                new EnergyUse(name, use.outcome(), use.requests(), use.energyWh() * factor)),
        then.billedInputTokens(),
        then.billedOutputTokens(),
        List.of(),
        then.gauges());
  }

  @FunctionalInterface
  private interface Scaling<T> {
    T apply(T row, String boundary, double factor);
  }

  private static <T> List<T> withFacility(
      List<T> rows, @Nullable Double pue, Function<T, String> boundary, Scaling<T> scaling) {
    List<T> all =
        new ArrayList<>(
            rows.stream().filter(row -> !FACILITY_OF.containsValue(boundary.apply(row))).toList());
    for (T row : rows) {
      String facility = FACILITY_OF.get(boundary.apply(row));
      if (pue != null && facility != null) {
        all.add(scaling.apply(row, facility, pue));
      }
    }
    return all;
  }

  private static BoundaryEnergy scaled(BoundaryEnergy wall, String name, double pue) {
    return new BoundaryEnergy(
        name,
        wall.method() == null ? null : EnergyMethod.DERIVED,
        wall.meters(),
        wall.coverage(),
        Ratios.times(wall.energyWh(), pue),
        Ratios.times(wall.energyWhLow(), pue),
        Ratios.times(wall.energyWhHigh(), pue),
        Ratios.times(wall.meanWatts(), pue),
        Ratios.times(wall.whPerSuccessfulTask(), pue),
        Ratios.times(wall.joulesPerOutputToken(), pue),
        Ratios.times(wall.joulesPerUsefulToken(), pue),
        Ratios.times(wall.idleWatts(), pue));
  }

  /** As much of one as pricing looks at. */
  private static Enclosure enclosure(BoundaryEnergy energy, boolean sharedHost) {
    Double joules = Ratios.times(energy.energyWh(), Ratios.JOULES_PER_WH);
    return new Enclosure(
        energy.boundary(),
        EnergyMethod.DERIVED,
        List.of(),
        List.of(),
        energy.coverage(),
        joules == null ? null : new Joules(joules, joules, joules),
        !sharedHost || energy.boundary().equals("gpu") || energy.boundary().endsWith("_allocated"));
  }

  private static Set<ContractKey> measuring() {
    Set<ContractKey> keys =
        EnumSet.of(
            ContractKey.ACCELERATORS,
            ContractKey.HOSTS,
            ContractKey.GPUS,
            ContractKey.METERS,
            ContractKey.GPU_METER_TOLERANCE,
            ContractKey.METER_TOLERANCE,
            ContractKey.LOAD,
            ContractKey.CONCURRENCY,
            ContractKey.WINDOW_START,
            ContractKey.WINDOW_END,
            ContractKey.SKIP_FIRST_S,
            ContractKey.IDLE_START,
            ContractKey.IDLE_END,
            ContractKey.MIN_COVERAGE,
            ContractKey.REQUEST_CLOCK,
            ContractKey.STARTED_AT);
    keys.addAll(ContractKey.criterion());
    return keys;
  }
}
