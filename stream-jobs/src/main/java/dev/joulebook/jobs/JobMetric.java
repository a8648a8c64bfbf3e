package dev.joulebook.jobs;

import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;

/** The counters that our operators report to Flink, in the group {@code joulebook}. */
public enum JobMetric {
  EVENTS("events"),
  REJECTS("rejects"),
  DELETED_EVENTS("deletedEvents"),
  LATE_EVENTS("lateEvents"),
  RUNS_SETTLED("runsSettled"),
  RUNS_UNCHANGED("runsUnchanged"),
  RUNS_SET_ASIDE("runsSetAside"),
  HOUR_RESULTS("hourResults"),
  HOURS_SET_ASIDE("hoursSetAside"),
  ROWS_WRITTEN("rowsWritten"),
  ROWS_DROPPED("rowsDropped");

  private final String label;

  JobMetric(String label) {
    this.label = label;
  }

  /** Call it once for each operator. */
  public Counter in(MetricGroup operator) {
    return operator.addGroup("joulebook").counter(label);
  }
}
