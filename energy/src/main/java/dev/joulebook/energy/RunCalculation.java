package dev.joulebook.energy;

import dev.joulebook.energy.common.Distinct;
import dev.joulebook.energy.common.Window;
import dev.joulebook.energy.cost.Pricing;
import dev.joulebook.energy.flags.FlagReason;
import dev.joulebook.energy.flags.Flags;
import dev.joulebook.energy.flags.Phrase;
import dev.joulebook.energy.gauge.Bottlenecks;
import dev.joulebook.energy.gauge.RunGauges;
import dev.joulebook.energy.meter.Boundaries;
import dev.joulebook.energy.meter.Enclosure;
import dev.joulebook.energy.meter.IdlePower;
import dev.joulebook.energy.meter.Metering;
import dev.joulebook.energy.run.Allocation;
import dev.joulebook.energy.run.Audit;
import dev.joulebook.energy.run.Timeline;
import dev.joulebook.energy.workload.Declarations;
import dev.joulebook.energy.workload.Placement;
import dev.joulebook.energy.workload.RunWorkload;
import dev.joulebook.energy.workload.Workload;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.Times;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.EventLimits;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.RunEnd;
import dev.joulebook.model.event.RunFact;
import dev.joulebook.model.result.BoundaryEnergy;
import dev.joulebook.model.result.Cost;
import dev.joulebook.model.result.FlagCode;
import dev.joulebook.model.result.OperatingPoint;
import dev.joulebook.model.result.PowerReach;
import dev.joulebook.model.result.RunResult;
import dev.joulebook.model.result.RunState;
import dev.joulebook.model.table.SettleOrder;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides a run's state, and calls each part of the arithmetic in order to make its result. */
final class RunCalculation {
  private static final Comparator<Request> IN_SENDING_ORDER =
      (one, other) ->
          one.sentAt() == other.sentAt()
              ? one.id().compareTo(other.id())
              : Long.compare(one.sentAt(), other.sentAt());

  private final SettleOrder order;
  private final RunArchive archive;
  private final Flags flags;
  private final Fingerprint digest = new Fingerprint().add(RunResult.ALGORITHM);
  private final Declarations declared;
  private final Map<String, Request> requestsById;
  private Optional<Allocation> allocation = Optional.empty();

  RunCalculation(SettleOrder order, RunArchive archive, List<RunFact> facts, Flags flags) {
    this.flags = flags;
    this.order = order;
    this.archive = archive;
    declared = Declarations.resolve(facts, flags);
    Distinct<String, Request> distinct =
        new Distinct<>(
            Request::id,
            Comparator.comparingInt(Request::version),
            Comparator.comparingLong(Request::fingerprint));
    archive.requests(distinct::add);
    distinct.flagConflicts(Phrase.A_REQUEST, flags);
    requestsById = distinct.winners();
  }

  /** How the result's energy is shared among its requests, if it has both. */
  Optional<Allocation> allocation() {
    return allocation;
  }

  /** Call it once. */
  RunResult result() {
    declared.addTo(digest);
    RunEnd end = declared.end();
    int arrived = requestsById.size();
    boolean anything = arrived > 0 || declared.totals() != null;
    if (end != null && end.requests() == arrived) {
      return anything ? withFigures(RunState.COMPLETE) : nothingMeasured();
    }
    if (!order.silent()) {
      return withoutFigures(RunState.RUNNING);
    }
    flagIncomplete(end, arrived);
    // Known holes would leave all the energy and only some successes: a wrong figure.
    return !anything || (end != null && arrived < end.requests())
        ? withoutFigures(RunState.INCOMPLETE)
        : withFigures(RunState.INCOMPLETE);
  }

  private RunResult nothingMeasured() {
    // That flag says why already.
    if (flags.has(FlagCode.SERVER_FAILED)) {
      return withoutFigures(RunState.INCOMPLETE);
    }
    flags.raise(FlagReason.NOTHING_IN_RUN);
    return withoutFigures(RunState.COMPLETE);
  }

  private void flagIncomplete(@Nullable RunEnd end, int arrived) {
    if (end == null) {
      flags.raise(FlagReason.NO_RUN_END, arrived);
    } else if (arrived < end.requests()) {
      flags.raise(FlagReason.TOO_FEW_REQUESTS, arrived, end.requests());
    } else {
      flags.raise(FlagReason.TOO_MANY_REQUESTS, arrived, end.requests());
    }
  }

  private RunResult withoutFigures(RunState state) {
    return withoutFigures(order, state, digest(state), declared.contract(), flags, null);
  }

  static RunResult withoutFigures(
      SettleOrder order,
      RunState state,
      String digest,
      Contract contract,
      Flags flags,
      @Nullable PowerReach reach) {
    return new RunResult(
        order.run(),
        state == RunState.RUNNING ? 0 : order.lastRevision() + 1,
        order.sequence(),
        state,
        digest,
        RunResult.ALGORITHM,
        contract.json(),
        null,
        List.of(),
        List.of(),
        null,
        flags.list(),
        List.of(),
        List.of(),
        reach,
        List.of(),
        List.of(),
        null,
        null);
  }

  private RunResult withFigures(RunState state) {
    Contract contract = declared.contract();
    // A fixed order makes every floating-point sum the same, whatever order the events came in.
    List<Request> requests = requestsById.values().stream().sorted(IN_SENDING_ORDER).toList();
    requests.forEach(request -> digest.add(request.fingerprint()));
    if (declared.totals() != null) {
      EventLimits.checkTotals(declared.totals());
    }
    Placement placement = Placement.of(contract, requests, declared.totals());
    requireBeforeEndOfTime(placement.onWallClock());
    RunWorkload work = RunWorkload.of(requests, archive::gaps, declared, placement, flags);
    Workload workload = work.whole();
    OperatingPoint point = workload.point();

    Metering metering = Metering.ofRun(order.run(), archive, placement, contract, digest, flags);
    IdlePower idle = IdlePower.read(order.run(), archive, metering, contract, digest);
    Boundaries boundaries =
        metering == null ? null : new Boundaries(order.run(), metering, contract, flags);
    List<Enclosure> enclosures = boundaries == null ? List.of() : boundaries.all();
    List<BoundaryEnergy> energy =
        enclosures.stream().map(each -> each.result(point, idle.watts().get(each.name()))).toList();
    Cost cost = Pricing.cost(workload, enclosures, contract, flags);
    allocation = Allocation.of(requests, declared, placement, enclosures);
    RunGauges gauges =
        RunGauges.read(order.run(), archive, placement.onWallClock(), contract, digest);
    Bottlenecks.flag(gauges, point, flags);
    return new RunResult(
        order.run(),
        order.lastRevision() + 1,
        order.sequence(),
        state,
        digest(state),
        RunResult.ALGORITHM,
        withImpliedKeys(contract, point, metering).json(),
        point,
        energy,
        boundaries == null ? List.of() : boundaries.meterResults(),
        cost,
        flags.list(),
        Audit.check(declared.reported(), point, energy, placement.skips(contract)),
        Timeline.of(
            requests,
            placement,
            point.outputTokens() != null,
            boundaries == null ? Map.of() : boundaries.measured()),
        idle.reach(),
        work.classes(),
        allocation.map(Allocation::uses).orElse(List.of()),
        workload.billedInputTokens(),
        workload.billedOutputTokens(),
        List.of(),
        gauges.summaries());
  }

  private static void requireBeforeEndOfTime(@Nullable Window window) {
    // By its length, since an end that has overflowed lies before its start.
    if (window != null && window.nanos() >= Times.END - window.start()) {
      throw new BadInputException(
          "it would end after the year 2199; amend started_at, or correct its requests' times");
    }
  }

  private Contract withImpliedKeys(
      Contract contract, OperatingPoint point, @Nullable Metering metering) {
    Contract implied = Contract.EMPTY.withKnown(ContractKey.RAN_AT, point.windowStart());
    if (metering != null && !metering.meters().isEmpty()) {
      implied = implied.with(ContractKey.HOSTS, List.of(Contract.privateHost(order.run())));
    }
    return implied.overlaidBy(contract);
  }

  private String digest(RunState state) {
    flags.addTo(digest);
    return digest.add(state).hex();
  }
}
