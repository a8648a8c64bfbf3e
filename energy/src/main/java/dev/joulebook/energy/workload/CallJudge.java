package dev.joulebook.energy.workload;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.Collections;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.Verdict;
import dev.joulebook.model.result.WorkOutcome;

/**
 * Judges production tasks as those of a run are judged. It differs in one thing: where a source
 * cannot measure a limit, it says so rather than failing the call.
 */
public final class CallJudge {
  /**
   * One task, judged.
   *
   * @param answers empty unless it succeeded
   * @param unjudged it would have succeeded but for a limit that cannot be measured
   * @param ungraded it would have succeeded but for the verdict that it lacks
   * @param spanMs null unless every step has an ok attempt
   * @param outcomes for each attempt, in their order
   */
  public record Task(Collection<Request> answers, boolean unjudged, boolean ungraded, @Nullable Double spanMs, List<WorkOutcome> outcomes) {}

  private static final List<WorkOutcome> USEFUL = List.of(WorkOutcome.USEFUL);

  private final Criterion strict;
  private final Criterion lenient;

  /** Of the contract, only the success criterion is used. Limits count from each call's schedule. */
  public CallJudge(Contract criterion) {
    Contract scheduled = criterion.with(ContractKey.LOAD, "open");
    strict = new Criterion(scheduled);
    lenient = new Criterion(scheduled, true);
  }

  public boolean isGood(Request call) {
    return strict.isGood(call);
  }

  /** Whether it is good in all that its source can measure. */
  public boolean mayBeGood(Request call) {
    return lenient.isGood(call);
  }

  public @Nullable Boolean meetsSlo(@Nullable Long good, long attempts, @Nullable Double tokensPerSPerUser) {
    return strict.meetsSlo(good, attempts, tokensPerSPerUser);
  }

  /** {@code passed} is the task's verdict, if it has one. */
  public Task judge(List<Request> attempts, @Nullable Boolean passed) {
    Request first = attempts.get(0);
    Verdict verdict = passed == null ? null : new Verdict(first.run(), first.taskOrId(), passed, 0);
    Judgement task = Judgement.of(attempts, strict, verdict);
    Double spanMs = task.finished() ? task.spanMs() : null;
    if (task.isSuccess() && attempts.size() == 1) {
      return new Task(task.answers(), false, false, spanMs, USEFUL);
    }
    if (!task.isSuccess() && Judgement.of(attempts, lenient, verdict).isSuccess()) {
      return new Task(List.of(), true, false, spanMs, Collections.nCopies(attempts.size(), WorkOutcome.UNCOUNTED));
    }
    IdentityHashMap<Request, WorkOutcome> outcomes = new IdentityHashMap<>(attempts.size());
    Outcomes.note(task, strict, verdict, outcomes);
    return new Task(task.answers(), false, task.ungraded(), spanMs,
        attempts.stream().map(each -> requireNonNull(outcomes.get(each))).toList());
  }
}
