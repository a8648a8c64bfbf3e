package dev.joulebook.jobs;

import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.Reject;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;

/** Counts what a job's source decodes. */
record EventCounters(Counter events, Counter rejects) {
  static EventCounters in(MetricGroup operator) {
    return new EventCounters(JobMetric.EVENTS.in(operator), JobMetric.REJECTS.in(operator));
  }

  void count(Event event) {
    (event instanceof Reject ? rejects : events).inc();
  }
}
