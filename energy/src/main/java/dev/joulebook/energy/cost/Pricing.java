package dev.joulebook.energy.cost;

import static java.util.Objects.requireNonNull;

import dev.joulebook.energy.common.Ratios;
import dev.joulebook.energy.flags.FlagReason;
import dev.joulebook.energy.flags.Flags;
import dev.joulebook.energy.flags.Phrase;
import dev.joulebook.energy.meter.Enclosure;
import dev.joulebook.energy.workload.Workload;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.result.BoundaryNames;
import dev.joulebook.model.result.Cost;
import dev.joulebook.model.result.OperatingPoint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Prices a run, term by term. */
public final class Pricing {
  private static final List<String> NARROWER = Boundary.insideWall();

  private final Contract contract;
  private final Flags flags;
  private boolean priced;
  private boolean unknown;
  private double sum;

  private Pricing(Contract contract, Flags flags) {
    this.contract = contract;
    this.flags = flags;
  }

  public static Cost cost(
      Workload workload, List<Enclosure> energy, Contract contract, Flags flags) {
    return new Pricing(contract, flags).price(workload, widest(energy));
  }

  private Cost price(Workload workload, @Nullable Enclosure widest) {
    OperatingPoint point = workload.point();
    Double billed = contract.number(ContractKey.BILLED_HOURS);
    Double hours =
        Ratios.times(
            contract.number(ContractKey.ACCELERATORS),
            billed == null ? Ratios.per(point.durationS(), 3600) : billed);
    Double kwh = widest == null ? null : requireNonNull(widest.joules()).value() / 3.6e6;
    Long tasks = point.tasks();
    Long successful = point.successfulTasks();
    Long failed = tasks == null || successful == null ? null : tasks - successful;

    Double accelerators = term(ContractKey.ACCELERATOR_HOUR_PRICE, hours, Phrase.ACCELERATOR_HOURS);
    Double input =
        term(
            ContractKey.INPUT_PRICE_PER_MILLION,
            millions(workload.billedInputTokens()),
            Phrase.ALL_INPUT_TOKENS);
    Double output =
        term(
            ContractKey.OUTPUT_PRICE_PER_MILLION,
            millions(workload.billedOutputTokens()),
            Phrase.ALL_OUTPUT_TOKENS);
    Double fixed = term(ContractKey.FIXED_COST, 1);
    Double energy = term(ContractKey.KWH_PRICE, kwh, Phrase.MEASURED_ENERGY);
    Double outage = term(ContractKey.OUTAGE_COST, 1);
    Double failures = term(ContractKey.FAILED_TASK_COST, failed, Phrase.FAILED_TASKS);
    Double co2eKg =
        Ratios.per(Ratios.times(kwh, contract.number(ContractKey.GRID_G_CO2E_PER_KWH)), 1000);
    if ((energy != null || co2eKg != null) && NARROWER.contains(requireNonNull(widest).name())) {
      flags.raise(FlagReason.PRICED_INSIDE_WALL, widest.name());
    }
    Double total = priced && !unknown ? sum : null;
    return new Cost(
        contract.text(ContractKey.CURRENCY),
        hours,
        widest == null ? null : widest.name(),
        kwh,
        accelerators,
        input,
        output,
        fixed,
        energy,
        outage,
        failures,
        total,
        Ratios.per(total, point.attempts()),
        Ratios.per(total, successful),
        Ratios.per(total, millions(point.outputTokens())),
        Ratios.per(total, millions(point.usefulTokens())),
        co2eKg);
  }

  private @Nullable Double term(ContractKey key, @Nullable Number quantity, Phrase needs) {
    if (quantity == null && contract.number(key) != null) {
      unknown = true;
      flags.raise(FlagReason.PRICE_LACKS_QUANTITY, key.label(), needs);
    }
    return quantity == null ? null : term(key, quantity);
  }

  private @Nullable Double term(ContractKey key, Number quantity) {
    Double price = contract.number(key);
    if (price == null) {
      return null;
    }
    priced = true;
    double amount = price * quantity.doubleValue();
    sum += amount;
    return amount;
  }

  private static @Nullable Double millions(@Nullable Long tokens) {
    return Ratios.per(tokens, 1e6);
  }

  private static @Nullable Enclosure widest(List<Enclosure> energy) {
    return BoundaryNames.ALL.stream()
        .flatMap(name -> energy.stream().filter(each -> each.name().equals(name)))
        .filter(each -> each.joules() != null && each.ownsAll())
        .findFirst()
        .orElse(null);
  }
}
