package dev.joulebook.model.live;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Boundary;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the live job takes from a message: exactly one of a run's load, a meter's readings, a run's
 * system, a production call and the terms of a service or host. Of the first three, signals of one
 * key add up, so a window of them is again a signal.
 */
public record Signal(
    String key,
    long atMs,
    @Nullable Load load,
    @Nullable Power power,
    @Nullable Hardware hardware,
    @Nullable LiveCall call,
    @Nullable LiveTerms terms) {

  public Signal(
      String key,
      long atMs,
      @Nullable Load load,
      @Nullable Power power,
      @Nullable Hardware hardware) {
    this(key, atMs, load, power, hardware, null, null);
  }

  /** Measured requests of one run; tokens and latencies are of the ok ones. */
  public record Load(
      String run,
      long[] byStatus,
      long outputTokens,
      LatencyCounts ttft,
      LatencyCounts tpot,
      LatencyCounts e2e) {
    public Load plus(Load other) {
      long[] sums = byStatus.clone();
      Arrays.setAll(sums, i -> byStatus[i] + other.byStatus[i]);
      return new Load(
          run,
          sums,
          outputTokens + other.outputTokens,
          ttft.plus(other.ttft),
          tpot.plus(other.tpot),
          e2e.plus(other.e2e));
    }
  }

  /**
   * Valid readings of one meter through one source; {@code joules} is its counter at {@code
   * joulesAtMs}.
   */
  public record Power(
      String host,
      String meter,
      Boundary boundary,
      double wattsSum,
      int wattsCount,
      @Nullable Double joules,
      long joulesAtMs,
      @Nullable Integer gpuIndex) {
    Power plus(Power other) {
      boolean newer = other.joules != null && (joules == null || other.joulesAtMs > joulesAtMs);
      Power counter = newer ? other : this;
      return new Power(
          host,
          meter,
          boundary,
          wattsSum + other.wattsSum,
          wattsCount + other.wattsCount,
          counter.joules,
          counter.joulesAtMs,
          gpuIndex != null ? gpuIndex : other.gpuIndex);
    }
  }

  /** The keys of a run's contract that say which meters are its own, as JSON. */
  public record Hardware(String run, String contract) {
    public static Hardware of(String run, Contract contract) {
      Set<ContractKey> keys =
          EnumSet.of(ContractKey.HOSTS, ContractKey.GPUS, ContractKey.ACCELERATORS);
      return new Hardware(run, contract.only(keys::contains).json());
    }

    /** Where both name a key, the later one counts. */
    public Hardware overlaidBy(Hardware later) {
      return new Hardware(
          run, Contract.fromJson(contract).overlaidBy(Contract.fromJson(later.contract)).json());
    }
  }

  public static Signal of(Hardware hardware, long atMs) {
    return new Signal("contract\0" + hardware.run(), atMs, null, null, hardware);
  }

  public static Signal of(LiveCall call, long atMs) {
    return new Signal("call", atMs, null, null, null, call, null);
  }

  public static Signal of(LiveTerms terms, long atMs) {
    return new Signal("terms", atMs, null, null, null, null, terms);
  }

  public boolean isOfRun() {
    return load != null || hardware != null;
  }

  /** The host of a meter's readings, the subject of terms, or else the run. */
  public String subject() {
    if (power != null) {
      return power.host();
    }
    if (terms != null) {
      return terms.subject();
    }
    return load != null ? load.run() : requireNonNull(hardware).run();
  }

  public Signal plus(Signal other) {
    if (hardware != null && other.hardware != null) {
      return other.atMs < atMs
          ? of(other.hardware.overlaidBy(hardware), atMs)
          : of(hardware.overlaidBy(other.hardware), other.atMs);
    }
    return new Signal(
        key,
        Math.max(atMs, other.atMs),
        load == null || other.load == null ? null : load.plus(other.load),
        power == null || other.power == null ? null : power.plus(other.power),
        null);
  }
}
