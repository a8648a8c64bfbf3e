package dev.joulebook.energy.service;

import dev.joulebook.model.result.CallSums.Latencies;
import java.io.IOException;
import java.util.List;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.Encoder;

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

  /** Where each call is a task, that latency is e2e, and is not written again. */
  void write(Encoder out) throws IOException {
    boolean alike = task.repeats(e2e);
    for (LatencyTally tally : List.of(ttft, tpot, e2e, queue)) {
      tally.write(out);
    }
    out.writeBoolean(alike);
    if (!alike) {
      task.write(out);
    }
  }

  static LatencyTallies read(Decoder in) throws IOException {
    LatencyTally ttft = LatencyTally.read(in);
    LatencyTally tpot = LatencyTally.read(in);
    LatencyTally e2e = LatencyTally.read(in);
    LatencyTally queue = LatencyTally.read(in);
    return new LatencyTallies(
        ttft, tpot, e2e, queue, in.readBoolean() ? e2e : LatencyTally.read(in));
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
