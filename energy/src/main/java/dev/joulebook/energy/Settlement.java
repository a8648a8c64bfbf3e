package dev.joulebook.energy;

import static java.util.Objects.requireNonNull;

import dev.joulebook.energy.common.Distinct;
import dev.joulebook.energy.common.Window;
import dev.joulebook.energy.cost.Pricing;
import dev.joulebook.energy.cost.Repricing;
import dev.joulebook.energy.flags.FlagReason;
import dev.joulebook.energy.flags.Flags;
import dev.joulebook.energy.flags.Phrase;
import dev.joulebook.energy.meter.Boundaries;
import dev.joulebook.energy.meter.Enclosure;
import dev.joulebook.energy.meter.IdlePower;
import dev.joulebook.energy.meter.Metering;
import dev.joulebook.energy.run.Allocation;
import dev.joulebook.energy.run.Audit;
import dev.joulebook.energy.run.Timeline;
import dev.joulebook.energy.workload.Declarations;
import dev.joulebook.energy.workload.GapHistogram;
import dev.joulebook.energy.workload.Placement;
import dev.joulebook.energy.workload.TpotCheck;
import dev.joulebook.energy.workload.Workload;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.Times;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractHistory;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventLimits;
import dev.joulebook.model.event.Frozen;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.RunEnd;
import dev.joulebook.model.event.RunFact;
import dev.joulebook.model.result.BoundaryEnergy;
import dev.joulebook.model.result.ClassPoint;
import dev.joulebook.model.result.Cost;
import dev.joulebook.model.result.OperatingPoint;
import dev.joulebook.model.result.PowerReach;
import dev.joulebook.model.result.RequestShare;
import dev.joulebook.model.result.RunResult;
import dev.joulebook.model.result.RunState;
import dev.joulebook.model.result.ShareBlock;
import dev.joulebook.model.table.RunOrder;
import dev.joulebook.model.table.SettleOrder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Computes one revision of a run from its archived events, and from nothing else. */
public final class Settlement {
  /** More are ids rather than classes, and each would cost a pass over the run. */
  private static final int MOST_CLASSES = 50;

  private static final Comparator<Request> IN_SENDING_ORDER =
      (one, other) ->
          one.sentAt() == other.sentAt()
              ? one.id().compareTo(other.id())
              : Long.compare(one.sentAt(), other.sentAt());

  private final SettleOrder order;
  private final RunArchive archive;
  private final Flags flags = new Flags();
  private final Fingerprint digest = new Fingerprint().add(RunResult.ALGORITHM);
  private final Declarations declared;
  private final Map<String, Request> requestsById;
  private Optional<Allocation> allocation = Optional.empty();

  private Settlement(SettleOrder order, RunArchive archive, List<RunFact> facts) {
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
    Settlement settlement = new Settlement(order, archive, facts);
    RunResult result = settlement.result();
    boolean stillGoing = result.state() == RunState.RUNNING && order.lastRevision() > 0;
    if (stillGoing || result.inputDigest().equals(order.lastDigest())) {
      return Optional.empty();
    }
    return Optional.of(
        settlement
            .allocation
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
            withoutFigures(
                order.order(), RunState.INCOMPLETE, digest, contract, flags, order.reach()));
  }

  /** What a run would settle to if these events were all of it. */
  public static RunResult preview(String run, List<Event> events) {
    return new Settlement(
            new SettleOrder(run, 0, "", 0, true, List.of(), List.of(), List.of()),
            new EventList(events),
            Event.only(RunFact.class, events))
        .result();
  }

  private RunResult result() {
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

  private static RunResult withoutFigures(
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
    GapHistogram allGaps = new GapHistogram();
    SortedMap<String, GapHistogram> classGaps = classesOf(requests);
    poolGaps(placement, allGaps, classGaps);
    Workload workload =
        requests.isEmpty()
            ? Workload.ofTotals(requireNonNull(declared.totals()), declared, placement, flags)
            : Workload.ofRequests(requests, null, allGaps.latency(), declared, placement, flags);
    OperatingPoint point = workload.point();
    flagPoint(point);
    List<ClassPoint> classes = new ArrayList<>();
    // What would be flagged of a class is flagged of the run already.
    classGaps.forEach(
        (name, gaps) ->
            classes.add(
                new ClassPoint(
                    name,
                    Workload.ofRequests(
                            requests, name, gaps.latency(), declared, placement, new Flags())
                        .point())));

    Metering metering = meter(placement);
    IdlePower idle = IdlePower.read(order.run(), archive, metering, contract, digest);
    Boundaries boundaries =
        metering == null ? null : new Boundaries(order.run(), metering, contract, flags);
    List<Enclosure> enclosures = boundaries == null ? List.of() : boundaries.all();
    List<BoundaryEnergy> energy =
        enclosures.stream().map(each -> each.result(point, idle.watts().get(each.name()))).toList();
    Cost cost = Pricing.cost(workload, enclosures, contract, flags);
    allocation = Allocation.of(requests, declared, placement, enclosures);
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
        Audit.check(declared.reported(), point, energy),
        Timeline.of(
            requests,
            placement,
            point.outputTokens() != null,
            boundaries == null ? Map.of() : boundaries.measured()),
        idle.reach(),
        classes,
        allocation.map(Allocation::uses).orElse(List.of()),
        workload.billedInputTokens(),
        workload.billedOutputTokens());
  }

  private static void requireBeforeEndOfTime(@Nullable Window window) {
    // By its length, since an end that has overflowed lies before its start.
    if (window != null && window.nanos() >= Times.END - window.start()) {
      throw new BadInputException(
          "it would end after the year 2199; amend started_at, or correct its requests' times");
    }
  }

  private static SortedMap<String, GapHistogram> classesOf(List<Request> requests) {
    SortedMap<String, GapHistogram> classes = new TreeMap<>();
    requests.stream()
        .map(Request::workloadClass)
        .filter(Objects::nonNull)
        .distinct()
        .sorted()
        .limit(MOST_CLASSES)
        .forEach(name -> classes.put(name, new GapHistogram()));
    return classes;
  }

  private void poolGaps(Placement placement, GapHistogram gaps, Map<String, GapHistogram> byClass) {
    Map<String, Request> awaited = new HashMap<>(requestsById);
    TpotCheck tpot = new TpotCheck(declared.contract());
    archive.gaps(
        stored -> {
          Request request = stored.chunkGapsUs() == null ? null : awaited.get(stored.id());
          if (request != null && request.fingerprint() == stored.fingerprint()) {
            awaited.remove(stored.id());
            if (request.isOk() && placement.counts(request)) {
              gaps.add(requireNonNull(stored.chunkGapsUs()));
              tpot.add(request, stored.chunkGapsUs());
              GapHistogram own =
                  request.workloadClass() == null ? null : byClass.get(request.workloadClass());
              if (own != null) {
                own.add(stored.chunkGapsUs());
              }
            }
          }
        });
    tpot.flag(flags);
  }

  private @Nullable Metering meter(Placement placement) {
    Window window = placement.onWallClock();
    if (window == null && placement.seconds() != null) {
      flags.raise(FlagReason.START_UNKNOWN);
    }
    if (window == null || window.nanos() == 0) {
      return null;
    }
    List<String> named = declared.contract().list(ContractKey.HOSTS);
    Set<String> hosts = new TreeSet<>(named);
    hosts.add(Contract.privateHost(order.run()));
    Metering metering = Metering.read(archive, hosts, window, declared.contract(), digest, flags);
    if (metering.meters().isEmpty()) {
      Instant start = Times.instant(window.start());
      Instant end = Times.instant(window.end());
      if (named.isEmpty()) {
        flags.raise(FlagReason.NO_READING, start, end, order.run());
      } else {
        flags.raise(FlagReason.NO_READING_OF_HOSTS, named, start, end, order.run());
      }
    }
    return metering;
  }

  private void flagPoint(OperatingPoint point) {
    Double seconds = point.durationS();
    // Some summaries give a rate and no duration.
    if ((seconds == null ? point.outputTokensPerS() == null : seconds == 0)
        || Objects.equals(point.attempts(), 0L)) {
      flags.raise(FlagReason.NOTHING_IN_WINDOW);
    }
    if (Objects.equals(point.successfulTasks(), 0L)) {
      flags.raise(FlagReason.NO_TASK_SUCCEEDED);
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
