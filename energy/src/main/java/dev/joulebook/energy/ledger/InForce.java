package dev.joulebook.energy.ledger;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;

/** Tells which of some events are in force, at instants that only move on. */
final class InForce<T> {
  private final List<T> waiting;
  private final ToLongFunction<T> start;
  private final ToLongFunction<T> end;
  private final List<T> current = new ArrayList<>();
  private int next;

  /** Events that start together keep their order. */
  InForce(List<T> events, ToLongFunction<T> start, ToLongFunction<T> end) {
    waiting = events.stream().sorted(Comparator.comparingLong(start)).toList();
    this.start = start;
    this.end = end;
  }

  /** In the order of their starts. The list changes with the next call. */
  List<T> at(long instant) {
    for (; next < waiting.size() && start.applyAsLong(waiting.get(next)) <= instant; next++) {
      current.add(waiting.get(next));
    }
    current.removeIf(event -> end.applyAsLong(event) <= instant);
    return current;
  }

  /** The first instant after the last call's at which its answer may change. */
  long nextChange() {
    long change = next < waiting.size() ? start.applyAsLong(waiting.get(next)) : Long.MAX_VALUE;
    for (T event : current) {
      change = Math.min(change, end.applyAsLong(event));
    }
    return change;
  }
}
