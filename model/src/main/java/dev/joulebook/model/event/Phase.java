package dev.joulebook.model.event;

/** Whether a request counts. */
public enum Phase {
  MEASURE,
  WARMUP
}
