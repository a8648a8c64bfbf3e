package dev.joulebook.energy.workload;

import dev.joulebook.model.event.Phase;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.Verdict;
import dev.joulebook.model.result.WorkOutcome;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What came of each request, as its task was judged. */
public final class Outcomes {
  private final IdentityHashMap<Request, WorkOutcome> outcomes = new IdentityHashMap<>();

  public Outcomes(List<Request> requests, Declarations declared, Placement placement) {
    Criterion criterion = new Criterion(declared.contract());
    Judgement.each(
        requests,
        placement::counts,
        criterion,
        declared.verdicts(),
        task ->
            note(
                task,
                criterion,
                declared.verdicts().get(task.attempts().get(0).taskOrId()),
                outcomes));
  }

  public WorkOutcome of(Request request) {
    return request.phase() == Phase.WARMUP
        ? WorkOutcome.UNCOUNTED
        : outcomes.getOrDefault(request, WorkOutcome.UNCOUNTED);
  }

  static void note(
      Judgement task,
      Criterion criterion,
      @Nullable Verdict verdict,
      Map<Request, WorkOutcome> outcomes) {
    Collection<Request> standing =
        task.isSuccess() ? task.answers() : standing(task.attempts(), criterion);
    WorkOutcome outcome =
        task.isSuccess()
            ? WorkOutcome.USEFUL
            : isLate(task, standing, verdict) ? WorkOutcome.LATE : WorkOutcome.FAILED;
    task.attempts().forEach(each -> outcomes.put(each, WorkOutcome.RETRIED));
    standing.forEach(each -> outcomes.put(each, outcome));
  }

  /** The attempt that stands for each step: the first good one, else the last. */
  private static Collection<Request> standing(List<Request> attempts, Criterion criterion) {
    if (attempts.size() == 1) {
      return attempts;
    }
    Map<Integer, Request> standing = new HashMap<>();
    attempts.stream()
        .sorted(Judgement.IN_TURN)
        .forEach(
            each ->
                standing.merge(
                    each.step(), each, (held, later) -> criterion.isGood(held) ? held : later));
    return standing.values();
  }

  private static boolean isLate(
      Judgement task, Collection<Request> standing, @Nullable Verdict verdict) {
    return task.finished()
        && !task.ungraded()
        && (verdict == null || verdict.passed())
        && standing.stream().allMatch(each -> each.isOk() && !Objects.equals(each.passed(), false));
  }
}
