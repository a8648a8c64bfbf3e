package dev.joulebook.energy;

import dev.joulebook.energy.cost.Repricing;
import dev.joulebook.energy.flags.FlagReason;
import dev.joulebook.energy.flags.Flags;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractHistory;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.Frozen;
import dev.joulebook.model.event.RunFact;
import dev.joulebook.model.result.RequestShare;
import dev.joulebook.model.result.RunResult;
import dev.joulebook.model.result.RunState;
import dev.joulebook.model.result.ShareBlock;
import dev.joulebook.model.table.RunOrder;
import dev.joulebook.model.table.SettleOrder;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Computes one revision of a run from its archived events, and from nothing else. */
public final class Settlement {
  private Settlement() {}

  /**
   * The run's next revision and its requests' shares of energy, or nothing where the last one still
   * stands.
   */
  public static Optional<RunResult> settle(
      SettleOrder order, RunArchive archive, Consumer<RequestShare> shares) {
    return settle(order, List.of(), archive, shares);
  }

  /** The same, without the shares that the {@code stored} blocks already hold. */
  public static Optional<RunResult> settle(
      SettleOrder order,
      List<ShareBlock> stored,
      RunArchive archive,
      Consumer<RequestShare> shares) {
    List<RunFact> facts = archive.facts();
    Optional<Frozen> frozen =
        Event.only(Frozen.class, facts).stream()
            .max(Comparator.comparingInt(Frozen::version).thenComparing(Frozen::json));
    if (frozen.isPresent()) {
      return Optional.of(Repricing.of(frozen.get(), ContractHistory.among(facts).current(), order))
          .filter(result -> !result.inputDigest().equals(order.lastDigest()));
    }
    RunCalculation calculation = new RunCalculation(order, archive, facts, new Flags());
    RunResult result = calculation.result();
    boolean stillGoing = result.state() == RunState.RUNNING && order.lastRevision() > 0;
    if (stillGoing || result.inputDigest().equals(order.lastDigest())) {
      return Optional.empty();
    }
    return Optional.of(
        calculation
            .allocation()
            .map(allocated -> result.withShareBlocks(allocated.writeShares(result, stored, shares)))
            .orElse(result));
  }

  /**
   * The revision of a run that cannot be settled: no figures, and a flag with the cause. Nothing if
   * the last one already says the same.
   */
  public static Optional<RunResult> setAside(RunOrder order, Contract contract, String cause) {
    Flags flags = new Flags();
    flags.raise(FlagReason.CANNOT_BE_SETTLED, cause);
    String digest =
        new Fingerprint()
            .add(RunResult.ALGORITHM)
            .add(contract.json())
            .add(cause)
            .add(order.reach())
            .hex();
    return digest.equals(order.order().lastDigest())
        ? Optional.empty()
        : Optional.of(
            RunCalculation.withoutFigures(
                order.order(), RunState.INCOMPLETE, digest, contract, flags, order.reach()));
  }

  /** What a run would settle to if these events were all of it. */
  public static RunResult preview(String run, List<Event> events) {
    return new RunCalculation(
            new SettleOrder(run, 0, "", 0, true, List.of(), List.of(), List.of()),
            new EventList(events),
            Event.only(RunFact.class, events),
            new Flags())
        .result();
  }
}
