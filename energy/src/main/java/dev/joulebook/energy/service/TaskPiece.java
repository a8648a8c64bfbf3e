package dev.joulebook.energy.service;

import java.util.ArrayList;
import dev.joulebook.model.event.Call;
import java.util.Collections;
import java.util.stream.Collectors;
import java.util.Comparator;
import dev.joulebook.model.result.HostHour;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.Status;
import java.util.TreeMap;

/**
 * The calls of a task that are judged together. A task that lasts over an hour is cut at the edges
 * of UTC hours, so that no figure waits for a session that never ends.
 *
 * @param calls in the order in which they were sent
 */
record TaskPiece(List<Call> calls, boolean cut) {
  private static final long HOUR = HostHour.NANOS;
  private static final Comparator<Call> AS_SENT =
      Comparator.comparingLong(Call::sentAt).thenComparingLong(Call::endedAt).thenComparing(Call::id);

  /** A name that comes again after more than two hours without a call is another task's. */
  static List<TaskPiece> of(List<Call> task) {
    if (task.size() == 1) {
      return List.of(new TaskPiece(task, task.get(0).endedAt() - task.get(0).sentAt() > HOUR));
    }
    NavigableMap<Long, List<Call>> hours =
        task.stream().sorted(AS_SENT).collect(Collectors.groupingBy(call -> call.endedAt() / HOUR, TreeMap::new, Collectors.toList()));
    Map<Long, TaskPiece> pieces = new TreeMap<>();
    hours.forEach(
        (hour, own) -> {
          NavigableMap<Long, List<Call>> near = hours.subMap(hour - 2, true, hour + 2, true);
          List<Call> all = near.values().stream().flatMap(List::stream).sorted(AS_SENT).toList();
          long end = all.stream().mapToLong(Call::endedAt).max().orElseThrow();
          // Both hours of a task that crosses an edge must come to the same answer.
          boolean alone = hours.subMap(near.firstKey() - 2, true, near.lastKey() + 2, true).size() == near.size();
          if (alone && end - all.get(0).sentAt() <= HOUR) {
            pieces.put(near.lastKey(), new TaskPiece(all, false));
          } else {
            pieces.put(hour, new TaskPiece(own, true));
          }
        });
    return List.copyOf(pieces.values());
  }

  Call last() {
    return Collections.max(calls, Comparator.comparingLong(Call::endedAt).thenComparing(AS_SENT));
  }

  /** A request for each call. A cut piece has only the steps that it holds. */
  List<Request> requests() {
    if (calls.size() == 1 && !cut) {
      return List.of(calls.get(0).asRequest());
    }
    List<Integer> held = calls.stream().map(Call::step).distinct().sorted().toList();
    boolean inferred = calls.stream().allMatch(Call::inferSteps);
    List<Request> requests = new ArrayList<>();
    int step = 0;
    int attempt = 1;
    for (Call call : calls) {
      if (inferred) {
        // The call after a failure is its retry.
        requests.add(call.asRequest(step, null, attempt));
        step += call.status() == Status.OK ? 1 : 0;
        attempt = call.status() == Status.OK ? 1 : attempt + 1;
      } else {
        requests.add(cut ? call.asRequest(Collections.binarySearch(held, call.step()), null, call.attempt()) : call.asRequest());
      }
    }
    return requests;
  }
}
