package dev.joulebook.energy.workload;

import dev.joulebook.energy.common.Percentiles;
import dev.joulebook.energy.common.Ratios;
import dev.joulebook.energy.flags.FlagReason;
import dev.joulebook.energy.flags.Flags;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.Verdict;
import dev.joulebook.model.result.Latency;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The tasks of a window, judged.
 *
 * @param usefulTokens null if a useful answer lacks its token count
 * @param latency of the tasks that finished: every step has an ok attempt
 */
record Tasks(long count, long successful, @Nullable Long usefulTokens, Latency latency) {

  /** {@code counts} says which requests end inside the window. */
  static Tasks judge(
      List<Request> requests,
      Predicate<Request> counts,
      Criterion criterion,
      Map<String, Verdict> verdicts,
      Flags flags) {
    Count count = new Count(requests.size());
    Judgement.each(requests, counts, criterion, verdicts, count::add);
    flagVerdicts(
        count.ungraded,
        verdicts.keySet(),
        verdicts.isEmpty()
            ? Set.of()
            : requests.stream().map(Request::taskOrId).collect(Collectors.toSet()),
        flags);
    return new Tasks(
        count.tasks,
        count.successful,
        count.tokensKnown ? count.usefulTokens : null,
        Percentiles.latency(Arrays.copyOf(count.latenciesMs, count.finished)));
  }

  private static final class Count {
    final double[] latenciesMs;
    long tasks;
    int finished;
    long successful;
    long ungraded;
    long usefulTokens;
    boolean tokensKnown = true;

    Count(int mostTasks) {
      latenciesMs = new double[mostTasks];
    }

    void add(Judgement task) {
      tasks++;
      successful += task.isSuccess() ? 1 : 0;
      ungraded += task.ungraded() ? 1 : 0;
      Long tokens = Ratios.sum(task.answers(), Request::outputTokens);
      tokensKnown &= tokens != null;
      usefulTokens += tokens == null ? 0 : tokens;
      if (task.finished()) {
        latenciesMs[finished++] = task.spanMs();
      }
    }
  }

  private static void flagVerdicts(
      long ungraded, Set<String> judged, Set<String> tasks, Flags flags) {
    if (ungraded > 0) {
      flags.raise(FlagReason.TASKS_UNGRADED, ungraded);
    }
    List<String> strays = judged.stream().filter(task -> !tasks.contains(task)).toList();
    if (!strays.isEmpty()) {
      flags.raise(FlagReason.STRAY_VERDICTS, strays);
    }
  }
}
