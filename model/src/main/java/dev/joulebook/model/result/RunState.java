package dev.joulebook.model.result;

/** How much of a run has arrived. */
public enum RunState {
  RUNNING,
  COMPLETE,
  INCOMPLETE
}
