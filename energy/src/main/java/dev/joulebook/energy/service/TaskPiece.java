package dev.joulebook.energy.service;

import dev.joulebook.model.event.Call;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.Status;
import dev.joulebook.model.result.HostHour;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The calls of a task that are judged together. A task that lasts over an hour is cut at the edges
 * of UTC hours, so that no figure waits for a session that never ends.
 *
 * @param calls in the order in which they were sent
 */
record TaskPiece(List<Call> calls, boolean cut) {
  private static final long HOUR = HostHour.NANOS;
  private static final Comparator<Call> AS_SENT =
      Comparator.comparingLong(Call::sentAt)
          .thenComparingLong(Call::endedAt)
          .thenComparing(Call::id);

  static TaskPiece of(Call only) {
    return new TaskPiece(List.of(only), only.endedAt() - only.sentAt() > HOUR);
  }

  /** A name that comes again after a whole UTC hour without a call is another task's. */
  static List<TaskPiece> of(List<Call> task) {
    if (task.size() == 1) {
      return List.of(of(task.get(0)));
    }
    NavigableMap<Long, List<Call>> hours =
        task.stream()
            .sorted(AS_SENT)
            .collect(
                Collectors.groupingBy(
                    call -> call.endedAt() / HOUR, TreeMap::new, Collectors.toList()));
    List<TaskPiece> pieces = new ArrayList<>();
    while (!hours.isEmpty()) {
      long last = hours.firstKey();
      while (hours.containsKey(last + 1)) {
        last++;
      }
      Collection<List<Call>> unbroken = hours.headMap(last, true).values();
      TaskPiece whole =
          new TaskPiece(unbroken.stream().flatMap(List::stream).sorted(AS_SENT).toList(), false);
      if (whole.last().endedAt() - whole.calls.get(0).sentAt() <= HOUR) {
        pieces.add(whole);
      } else {
        unbroken.forEach(own -> pieces.add(new TaskPiece(own, true)));
      }
      unbroken.clear();
    }
    return pieces;
  }

  Call last() {
    return calls.size() == 1
        ? calls.get(0)
        : Collections.max(calls, Comparator.comparingLong(Call::endedAt).thenComparing(AS_SENT));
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
        requests.add(
            cut
                ? call.asRequest(Collections.binarySearch(held, call.step()), null, call.attempt())
                : call.asRequest());
      }
    }
    return requests;
  }
}
