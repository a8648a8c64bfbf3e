package dev.joulebook.energy.workload;

import dev.joulebook.energy.common.Percentiles;
import dev.joulebook.energy.common.Ratios;
import dev.joulebook.energy.flags.FlagReason;
import dev.joulebook.energy.flags.Flags;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.Verdict;
import dev.joulebook.model.result.Latency;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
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

  /** {@code counts} says which requests end inside the window. */
  static Tasks judge(
      List<Request> requests,
      Predicate<Request> counts,
      Criterion criterion,
      Map<String, Verdict> verdicts,
      Flags flags) {
    List<Judgement> tasks = new ArrayList<>();
    Judgement.each(requests, counts, criterion, verdicts, tasks::add);
    long successful = 0;
    long ungraded = 0;
    List<Request> useful = new ArrayList<>();
    DoubleStream.Builder latenciesMs = DoubleStream.builder();
    for (Judgement task : tasks) {
      successful += task.isSuccess() ? 1 : 0;
      ungraded += task.ungraded() ? 1 : 0;
      task.answers().forEach(useful::add);
      if (task.finished()) {
        latenciesMs.add(task.spanMs());
      }
    }
    flagVerdicts(
        ungraded,
        verdicts.keySet(),
        verdicts.isEmpty()
            ? Set.of()
            : requests.stream().map(Request::taskOrId).collect(Collectors.toSet()),
        flags);
    return new Tasks(
        tasks.size(),
        successful,
        Ratios.sum(useful, Request::outputTokens),
        Percentiles.latency(latenciesMs.build().toArray()));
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
