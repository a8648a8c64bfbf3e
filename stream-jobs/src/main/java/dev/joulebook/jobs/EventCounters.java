package dev.joulebook.jobs;

import org.apache.flink.metrics.Counter;
import dev.joulebook.model.event.Event;
import org.apache.flink.metrics.MetricGroup;
import dev.joulebook.model.event.Reject;
/** Counts what a job's source decodes. */
record EventCounters(Counter events, Counter rejects) {
  static EventCounters in(MetricGroup operator) {
    return new EventCounters(JobMetric.EVENTS.in(operator), JobMetric.REJECTS.in(operator));
  }

  void count(Event event) {
    (event instanceof Reject ? rejects : events).inc();
  }
}
