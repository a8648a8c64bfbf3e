package dev.joulebook.model.result;

import dev.joulebook.model.event.ProducerFlag;

/** The flags that Joulebook itself raises; other producers may add their own. */
public enum FlagCode {
  BOUNDARY_INVERTED,
  CLIENT_BOUND,
  CLOCK_SKEW,
  COARSE_METER,
  CONFLICTING_EVENTS,
  COUNTER_POWER_DISAGREE,
  CRITERION_CHANGED,
  EMPTY_ANSWERS,
  EMPTY_WINDOW,
  ESTIMATED_TOKENS,
  INCOMPLETE_RUN,
  LOW_COVERAGE,
  METER_COUNT_MISMATCH,
  MISSING_TOKEN_COUNTS,
  MISSING_VERDICTS,
  NO_CONCURRENCY,
  NO_POWER_DATA,
  NO_REQUEST_TIMES,
  NO_SUCCESSES,
  NO_WALL_CLOCK,
  PARTIAL_ENERGY_COST,
  REJECTED_ROWS,
  SHARED_HOST,
  SHARED_METER,
  SHORT_WINDOW,
  SIMULATED,
  SLO_UNMEASURABLE,
  SLOW_EXPORTER,
  TOO_FEW_SAMPLES,
  TOOL_INVALID_RUN,
  TOTALS_ONLY,
  UNKNOWN_COST_QUANTITY,
  UNMATCHED_VERDICTS;

  public ProducerFlag on(String run, String message) {
    return new ProducerFlag(run, name(), message, 0);
  }
}
