package dev.joulebook.energy;

import dev.joulebook.model.event.Phase;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.Verdict;
import dev.joulebook.model.result.WorkOutcome;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** What came of each request, as its task was judged. */
final class Outcomes {
  private static final Comparator<Request> IN_TURN =
      Comparator.comparingInt(Request::attempt)
          .thenComparingLong(Request::sentAt)
          .thenComparing(Request::id);

  private final Placement placement;
  private final Criterion criterion;
  private final Map<String, Verdict> verdicts;
  private final IdentityHashMap<Request, WorkOutcome> outcomes = new IdentityHashMap<>();

  Outcomes(List<Request> requests, Declarations declared, Placement placement) {
    this.placement = placement;
    criterion = new Criterion(declared.contract());
    verdicts = declared.verdicts();
    requests.stream().collect(Collectors.groupingBy(Request::taskOrId)).forEach(this::judge);
  }

  WorkOutcome of(Request request) {
    return request.phase() == Phase.WARMUP
        ? WorkOutcome.UNCOUNTED
        : outcomes.getOrDefault(request, WorkOutcome.UNCOUNTED);
  }

  private void judge(String task, List<Request> attempts) {
    Verdict verdict = verdicts.get(task);
    Tasks judged =
        Tasks.judge(
            attempts,
            placement::counts,
            criterion,
            verdict == null ? Map.of() : Map.of(task, verdict),
            new Flags());
    if (judged.count() == 0) {
      return;
    }
    boolean success = judged.successful() > 0;
    // The attempt that stands for its step: the first good one, else the last.
    Map<Integer, Request> standing = new HashMap<>();
    attempts.stream()
        .filter(each -> each.phase() == Phase.MEASURE)
        .sorted(IN_TURN)
        .forEach(
            each ->
                standing.merge(
                    each.step(), each, (held, later) -> criterion.isGood(held) ? held : later));
    boolean answered =
        judged.latency().meanMs() != null
            && (verdict == null || verdict.passed())
            && standing.values().stream()
                .allMatch(each -> each.isOk() && !Objects.equals(each.passed(), false));
    boolean slow =
        !criterion.isTaskInTime(attempts)
            || !standing.values().stream().allMatch(criterion::isGood);
    WorkOutcome outcome =
        success ? WorkOutcome.USEFUL : answered && slow ? WorkOutcome.LATE : WorkOutcome.FAILED;
    attempts.forEach(each -> outcomes.put(each, WorkOutcome.RETRIED));
    standing.values().forEach(each -> outcomes.put(each, outcome));
  }
}
