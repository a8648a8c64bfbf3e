package dev.joulebook.energy.service;

import dev.joulebook.model.result.CallSums.Latencies;
import java.util.List;

/** A tally for each latency of a service. */
record LatencyTallies(
    LatencyTally ttft, LatencyTally tpot, LatencyTally e2e, LatencyTally queue, LatencyTally task) {
  static LatencyTallies exactUpTo(int values) {
    return new LatencyTallies(
        new LatencyTally(values),
        new LatencyTally(values),
        new LatencyTally(values),
        new LatencyTally(values),
        new LatencyTally(values));
  }

  /** In the order in which they are stored. */
  List<LatencyTally> all() {
    return List.of(ttft, tpot, e2e, queue, task);
  }

  LatencyTallies add(LatencyTallies more) {
    ttft.add(more.ttft);
    tpot.add(more.tpot);
    e2e.add(more.e2e);
    queue.add(more.queue);
    task.add(more.task);
    return this;
  }

  Latencies histograms() {
    return new Latencies(
        ttft.histogram(), tpot.histogram(), e2e.histogram(), queue.histogram(), task.histogram());
  }
}
