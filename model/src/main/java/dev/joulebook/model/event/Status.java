package dev.joulebook.model.event;

/** How an attempt ended. */
public enum Status {
  OK,
  ERROR,
  TIMEOUT,
  CANCELLED,
  TRUNCATED,
  EMPTY
}
