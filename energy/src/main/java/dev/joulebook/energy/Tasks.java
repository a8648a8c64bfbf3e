package dev.joulebook.energy;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.Words;
import dev.joulebook.model.event.Phase;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.Verdict;
import dev.joulebook.model.result.FlagCode;
import dev.joulebook.model.result.Latency;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * The tasks of a window, judged.
 *
 * @param usefulTokens null if a useful answer lacks its token count
 * @param latency of the tasks that finished: every step has an ok attempt
 */
record Tasks(long count, long successful, @Nullable Long usefulTokens, Latency latency) {
  private static final Comparator<Request> IN_TURN =
      Comparator.comparingInt(Request::attempt)
          .thenComparingLong(Request::sentAt)
          .thenComparing(Request::id);

  /** {@code counts} says which requests end inside the window. */
  static Tasks judge(
      List<Request> requests,
      Predicate<Request> counts,
      Criterion criterion,
      Map<String, Verdict> verdicts,
      Flags flags) {
    Map<String, List<Request>> byTask =
        requests.stream().collect(Collectors.groupingBy(Request::taskOrId));
    long count = 0;
    long successful = 0;
    long ungraded = 0;
    List<Request> useful = new ArrayList<>();
    DoubleStream.Builder latenciesMs = DoubleStream.builder();
    for (Map.Entry<String, List<Request>> task : byTask.entrySet()) {
      List<Request> attempts = withoutRehearsals(task.getValue());
      if (!endsInWindow(attempts, counts)) {
        continue;
      }
      count++;
      if (firstOfEachStep(attempts, Request::isOk).isPresent()) {
        latenciesMs.add(spanMs(attempts));
      }
      Optional<Collection<Request>> answers = firstOfEachStep(attempts, criterion::isGood);
      if (answers.isEmpty() || !criterion.isTaskInTime(attempts)) {
        continue;
      }
      Verdict verdict = verdicts.get(task.getKey());
      boolean graded = answers.get().stream().anyMatch(answer -> answer.passed() != null);
      if (verdict == null && !graded && criterion.requiresVerdict()) {
        ungraded++;
      } else if (verdict == null || verdict.passed()) {
        successful++;
        useful.addAll(answers.get());
      }
    }
    flagVerdicts(ungraded, verdicts.keySet(), byTask.keySet(), flags);
    return new Tasks(
        count,
        successful,
        Ratios.sum(useful, Request::outputTokens),
        Percentiles.latency(latenciesMs.build()));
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

  private static boolean endsInWindow(List<Request> attempts, Predicate<Request> counts) {
    return counts.test(
        Collections.max(
            attempts, Comparator.comparingLong(Request::endedAt).thenComparing(IN_TURN)));
  }

  /** The first acceptable attempt of every step, if every step has one. */
  private static Optional<Collection<Request>> firstOfEachStep(
      List<Request> attempts, Predicate<Request> acceptable) {
    long steps = 0;
    Map<Integer, Request> first = new HashMap<>();
    for (Request attempt : attempts) {
      steps =
          Math.max(steps, Math.max(attempt.step() + 1L, requireNonNullElse(attempt.steps(), 0)));
      if (acceptable.test(attempt)) {
        first.merge(attempt.step(), attempt, (a, b) -> IN_TURN.compare(a, b) <= 0 ? a : b);
      }
    }
    return first.size() == steps ? Optional.of(first.values()) : Optional.empty();
  }

  private static double spanMs(List<Request> attempts) {
    long start = Long.MAX_VALUE;
    long end = Long.MIN_VALUE;
    for (Request attempt : attempts) {
      start = Math.min(start, attempt.sentAt());
      end = Math.max(end, attempt.endedAt());
    }
    return (end - start) / 1e6;
  }

  private static void flagVerdicts(
      long ungraded, Set<String> judged, Set<String> tasks, Flags flags) {
    if (ungraded > 0) {
      flags.raise(
          FlagCode.MISSING_VERDICTS,
          "require_verdict is set and %s without one counted as unsuccessful; import the verdicts."
              .formatted(Words.count(ungraded, "task")));
    }
    List<String> strays = judged.stream().filter(task -> !tasks.contains(task)).toList();
    if (!strays.isEmpty()) {
      flags.raise(
          FlagCode.UNMATCHED_VERDICTS,
          "Verdicts name tasks that the run does not have (%s) and changed nothing; use the requests' task, or their id where they have none."
              .formatted(Words.some(strays)));
    }
  }
}
