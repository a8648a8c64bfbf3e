package dev.joulebook.energy.workload;

import static java.util.Objects.requireNonNull;

import dev.joulebook.energy.flags.FlagReason;
import dev.joulebook.energy.flags.Flags;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.RequestGaps;
import dev.joulebook.model.result.ClassPoint;
import dev.joulebook.model.result.OperatingPoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** What a run did in its window: as a whole, and for each class of its requests. */
public record RunWorkload(Workload whole, List<ClassPoint> classes) {
  /** More are ids rather than classes, and each would cost a pass over the run. */
  private static final int MOST_CLASSES = 50;

  /**
   * Computes the workload, and raises its flags.
   *
   * @param requests distinct, and none where the run has only totals
   * @param storedGaps visits the chunk gaps of every stored copy of them, which are too large to
   *     hold
   */
  public static RunWorkload of(
      List<Request> requests,
      Consumer<Consumer<RequestGaps>> storedGaps,
      Declarations declared,
      Placement placement,
      Flags flags) {
    GapHistogram allGaps = new GapHistogram();
    SortedMap<String, GapHistogram> classGaps = classesOf(requests);
    TpotCheck tpot = new TpotCheck(declared.contract());
    eachAnswer(
        requests,
        storedGaps,
        placement,
        (request, gapsUs) -> {
          allGaps.add(gapsUs);
          tpot.add(request, gapsUs);
          GapHistogram own =
              request.workloadClass() == null ? null : classGaps.get(request.workloadClass());
          if (own != null) {
            own.add(gapsUs);
          }
        });
    tpot.flag(flags);
    Workload workload =
        requests.isEmpty()
            ? Workload.ofTotals(requireNonNull(declared.totals()), declared, placement, flags)
            : Workload.ofRequests(requests, null, allGaps.latency(), declared, placement, flags);
    flagPoint(workload.point(), flags);
    if (placement.ignoresSkip(declared.contract())) {
      flags.raise(FlagReason.NOTHING_SKIPPED);
    }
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
    return new RunWorkload(workload, classes);
  }

  private static SortedMap<String, GapHistogram> classesOf(List<Request> requests) {
    SortedMap<String, GapHistogram> classes = new TreeMap<>();
    SortedSet<String> names = new TreeSet<>();
    for (Request request : requests) {
      if (request.workloadClass() != null) {
        names.add(request.workloadClass());
      }
    }
    names.stream().limit(MOST_CLASSES).forEach(name -> classes.put(name, new GapHistogram()));
    return classes;
  }

  /** Visits each ok request of the window once, with the gaps of the copy that counts. */
  private static void eachAnswer(
      List<Request> requests,
      Consumer<Consumer<RequestGaps>> storedGaps,
      Placement placement,
      BiConsumer<Request, int[]> visitor) {
    Map<String, Request> awaited = new HashMap<>();
    boolean[] filled = {false};
    storedGaps.accept(
        stored -> {
          // Many runs have no gaps.
          if (!filled[0]) {
            requests.forEach(request -> awaited.put(request.id(), request));
            filled[0] = true;
          }
          Request request = stored.chunkGapsUs() == null ? null : awaited.get(stored.id());
          if (request != null && request.fingerprint() == stored.fingerprint()) {
            awaited.remove(stored.id());
            if (request.isOk() && placement.counts(request)) {
              visitor.accept(request, requireNonNull(stored.chunkGapsUs()));
            }
          }
        });
  }

  private static void flagPoint(OperatingPoint point, Flags flags) {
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
}
