package dev.joulebook.energy.workload;

import dev.joulebook.model.event.Phase;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.Verdict;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One task that ends in the window, judged on all its attempts.
 *
 * @param finished every step has an ok attempt
 * @param answers the first good attempt of each step; empty unless the task succeeded
 * @param ungraded it would have succeeded but for the verdict that it lacks
 */
record Judgement(
    List<Request> attempts, boolean finished, Collection<Request> answers, boolean ungraded) {
  static final Comparator<Request> IN_TURN =
      Comparator.comparingInt(Request::attempt)
          .thenComparingLong(Request::sentAt)
          .thenComparing(Request::id);
  private static final Comparator<Request> BY_END =
      Comparator.comparingLong(Request::endedAt).thenComparing(IN_TURN);

  /** {@code counts} says which requests end inside the window. */
  static void each(
      List<Request> requests,
      Predicate<Request> counts,
      Criterion criterion,
      Map<String, Verdict> verdicts,
      Consumer<Judgement> visitor) {
    Consumer<List<Request>> judge =
        attempts -> {
          if (counts.test(
              attempts.size() == 1 ? attempts.get(0) : Collections.max(attempts, BY_END))) {
            visitor.accept(of(attempts, criterion, verdicts.get(attempts.get(0).taskOrId())));
          }
        };
    if (requests.stream().allMatch(request -> request.task() == null)) {
      requests.forEach(request -> judge.accept(List.of(request)));
    } else {
      requests.stream()
          .collect(Collectors.groupingBy(Request::taskOrId))
          .values()
          .forEach(attempts -> judge.accept(withoutRehearsals(attempts)));
    }
  }

  boolean isSuccess() {
    return !answers.isEmpty();
  }

  double spanMs() {
    long start = Long.MAX_VALUE;
    long end = Long.MIN_VALUE;
    for (int i = 0; i < attempts.size(); i++) {
      start = Math.min(start, attempts.get(i).sentAt());
      end = Math.max(end, attempts.get(i).endedAt());
    }
    return (end - start) / 1e6;
  }

  static Judgement of(List<Request> attempts, Criterion criterion, @Nullable Verdict verdict) {
    boolean finished;
    Collection<Request> answers;
    if (attempts.size() == 1) {
      Request only = attempts.get(0);
      boolean whole = stepsKnownTo(only) == 1;
      finished = whole && only.isOk();
      answers = criterion.isGood(only) && whole ? attempts : List.of();
    } else {
      finished = !firstOfEachStep(attempts, Request::isOk).isEmpty();
      answers = firstOfEachStep(attempts, criterion::isGood);
    }
    boolean good = !answers.isEmpty() && criterion.isTaskInTime(attempts);
    boolean ungraded =
        good
            && verdict == null
            && criterion.requiresVerdict()
            && answers.stream().allMatch(answer -> answer.passed() == null);
    return new Judgement(
        attempts,
        finished,
        good && !ungraded && (verdict == null || verdict.passed()) ? answers : List.of(),
        ungraded);
  }

  /**
   * A task may begin during warm-up, but a warm-up request that merely reuses a task's name is no
   * part of it: such a request has a measured twin of the same step and no later attempt number.
   */
  private static List<Request> withoutRehearsals(List<Request> attempts) {
    return attempts.size() == 1
        ? attempts
        : attempts.stream()
            .filter(each -> each.phase() == Phase.MEASURE || !hasMeasuredTwin(each, attempts))
            .toList();
  }

  private static boolean hasMeasuredTwin(Request warmup, List<Request> attempts) {
    return attempts.stream()
        .anyMatch(
            other ->
                other.phase() == Phase.MEASURE
                    && other.step() == warmup.step()
                    && other.attempt() <= warmup.attempt());
  }

  private static long stepsKnownTo(Request attempt) {
    Integer steps = attempt.steps();
    return Math.max(attempt.step() + 1L, steps == null ? 0 : steps);
  }

  /** The first acceptable attempt of every step; none unless every step has one. */
  private static Collection<Request> firstOfEachStep(
      List<Request> attempts, Predicate<Request> acceptable) {
    long steps = 0;
    for (Request attempt : attempts) {
      steps = Math.max(steps, stepsKnownTo(attempt));
    }
    Map<Integer, Request> first = new HashMap<>();
    for (Request attempt : attempts) {
      if (acceptable.test(attempt)) {
        first.merge(attempt.step(), attempt, (a, b) -> IN_TURN.compare(a, b) <= 0 ? a : b);
      }
    }
    return first.size() == steps ? first.values() : List.of();
  }
}
