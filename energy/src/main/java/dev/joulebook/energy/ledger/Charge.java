package dev.joulebook.energy.ledger;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.energy.ledger.Tally.Amount;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.result.LedgerLine.Payer;
import dev.joulebook.model.result.LedgerLine.Split;
import dev.joulebook.model.result.LedgerLine.Tenure;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What one claim on a host uses and costs as time passes. */
final class Charge {

  final Payer payer;
  final Prices prices;
  private final GpuSlots slots;
  private final double[] fractions;
  private final double acceleratorsOfSlot;
  private final double slotsHeld;
  private final boolean counted;
  private final boolean nobodys;

  Charge(Division division, Division.Claim claim, Payer payer, Prices prices) {
    this.payer = payer;
    this.prices = prices;
    nobodys = claim.hold == null && claim.assignment == null;
    slots = division.slots();
    fractions = claim.fractions;
    acceleratorsOfSlot = division.acceleratorsOfSlot(claim);
    slotsHeld = HourEnergy.sum(fractions, fractions.length);
    // Meters alone do not make a GPU's time a line of the bill: a benchmark's host has them too.
    counted =
        claim.hold != null
            || (claim.assignment != null
                && (claim.assignment.accelerators() != null || !claim.assignment.gpus().isEmpty()))
            || (prices.host() != null && slots.split() != Split.GUESSED);
  }

  boolean isNobodys() {
    return nobodys;
  }

  Split split() {
    return slots.split();
  }

  /** Of the whole host. */
  double share() {
    return slotsHeld / slots.size();
  }

  /** Equal for two charges of one key that cost the same by the hour. */
  List<Double> pace() {
    return List.of(
        counted ? slotsHeld * acceleratorsOfSlot : -1, share() * prices.embodiedKgPerHour());
  }

  /**
   * The parts of GPUs that are idle in a minute; null if that is not known of any, or nobody holds
   * them.
   */
  double @Nullable [] idle(Map<Integer, double[]> idleMinutes, int minute) {
    double[] idle = null;
    if (payer.tenure() != Tenure.NONE) {
      for (Map.Entry<Integer, double[]> gpu : idleMinutes.entrySet()) {
        int slot = gpu.getKey();
        if (fractions[slot] > 0 && !Double.isNaN(gpu.getValue()[minute])) {
          idle = idle == null ? new double[fractions.length] : idle;
          idle[slot] = fractions[slot] * gpu.getValue()[minute];
        }
      }
    }
    return idle;
  }

  void addHardware(Tally tally, double hours, double @Nullable [] idle) {
    double acceleratorHours = slotsHeld * acceleratorsOfSlot * hours;
    if (counted) {
      tally.add(Amount.ACCELERATOR_HOURS, acceleratorHours);
      tally.add(Amount.ACCELERATOR_COST, prices.acceleratorHour().times(acceleratorHours));
    }
    tally.add(Amount.EMBODIED_CO2E_KG, prices.embodiedKgPerHour() * share() * hours);
    if (tally.key.unheld()) {
      tally.add(Amount.UNHELD_HOURS, acceleratorHours);
    }
    if (idle != null) {
      double idleHours = HourEnergy.sum(idle, idle.length) * acceleratorsOfSlot * hours;
      tally.add(Amount.IDLE_HOURS, idleHours);
      tally.add(Amount.IDLE_ACCELERATOR_COST, prices.acceleratorHour().times(idleHours));
    }
  }

  /** Within the metered part of a minute, power is taken to be even. */
  void addElectricity(
      Tally tally, HourEnergy energy, HourEnergy.Slice slice, double @Nullable [] idle) {
    int minute = slice.minute();
    double gpuWh = Double.NaN;
    for (Map.Entry<Boundary, Double> metered : slice.parts().entrySet()) {
      Boundary boundary = metered.getKey();
      double wh = energy.wh(boundary, minute, slots, fractions) * metered.getValue();
      double covered = energy.covered(boundary, minute, slots, fractions) * metered.getValue();
      tally.addEnergy(boundary, minute, wh, covered / HourEnergy.MINUTES);
      gpuWh = boundary == Boundary.GPU ? wh : gpuWh;
    }
    Boundary billed = requireNonNull(slice.billed());
    double part = requireNonNull(slice.parts().get(billed));
    double hostWh = hostWh(energy, minute, billed, fractions) * part;
    Double given = prices.reachWall(billed) ? prices.pue().value() : null;
    double pue = requireNonNullElse(given, 1.0);
    double kwh = hostWh * pue / 1000;
    tally.add(Amount.BILLED_KWH, kwh);
    tally.add(Amount.ENERGY_COST, prices.kwh().times(kwh));
    tally.add(Amount.CO2E_KG, prices.grid().times(kwh) / 1000);
    tally.add(Amount.MARKET_CO2E_KG, prices.market().times(kwh) / 1000);
    tally.add(Amount.ACCELERATOR_WH, Math.min(gpuWh, hostWh));
    if (billed != Boundary.WALL && prices.reachWall(billed)) {
      tally.add(Amount.ESTIMATED_WH, hostWh);
    }
    if (billed != Boundary.GPU || prices.reachWall(billed)) {
      tally.add(Amount.REST_OF_HOST_WH, hostWh - Math.min(gpuWh, hostWh));
    }
    if (given != null) {
      tally.add(Amount.FACILITY_WH, hostWh * (pue - 1));
    }
    if (idle != null) {
      tally.add(
          Amount.IDLE_ENERGY_COST,
          prices.kwh().times(hostWh(energy, minute, billed, idle) * part * pue / 1000));
    }
  }

  /** At the billed boundary, and with the estimate of what lies between that and the wall. */
  private double hostWh(HourEnergy energy, int minute, Boundary billed, double[] parts) {
    double otherWatts = billed == Boundary.WALL ? 0 : requireNonNullElse(prices.otherWatts(), 0.0);
    double otherWh = otherWatts * energy.covered(billed, minute) / HourEnergy.MINUTES;
    return energy.wh(billed, minute, slots, parts)
        + otherWh * HourEnergy.sum(parts, parts.length) / slots.size();
  }
}
