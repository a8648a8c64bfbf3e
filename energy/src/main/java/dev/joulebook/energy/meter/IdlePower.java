package dev.joulebook.energy.meter;

import dev.joulebook.energy.RunArchive;
import dev.joulebook.energy.common.Window;
import dev.joulebook.energy.flags.Flags;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.result.PowerReach;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The mean power of each boundary over the contract's idle period. It is shown, never subtracted.
 *
 * @param reach the readings that matter to the run's window or to its idle period
 */
public record IdlePower(Map<String, Double> watts, @Nullable PowerReach reach) {
  public static IdlePower read(
      String run,
      RunArchive archive,
      @Nullable Metering underLoad,
      Contract contract,
      Fingerprint digest) {
    Long start = contract.integer(ContractKey.IDLE_START);
    Long end = contract.integer(ContractKey.IDLE_END);
    if (underLoad == null || start == null || end == null || end <= start) {
      return new IdlePower(Map.of(), underLoad == null ? null : underLoad.reach());
    }
    PowerReach loaded = underLoad.reach();
    Window window = new Window(start, end);
    // Flags are about the run's own window, so this one's are dropped.
    Metering idle =
        Metering.read(
            archive, new TreeSet<>(loaded.hosts()), window, contract, digest, new Flags());
    Map<String, Double> watts = new HashMap<>();
    for (Enclosure boundary : new Boundaries(run, idle, contract, new Flags()).all()) {
      Joules joules = boundary.joules();
      if (joules != null) {
        watts.put(boundary.name(), joules.value() / window.seconds());
      }
    }
    PowerReach own = idle.reach();
    return new IdlePower(
        watts,
        new PowerReach(
            loaded.hosts(),
            Math.min(own.since(), loaded.since()),
            Math.max(own.until(), loaded.until())));
  }
}
