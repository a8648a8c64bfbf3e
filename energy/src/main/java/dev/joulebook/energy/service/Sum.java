package dev.joulebook.energy.service;

/**
 * What is added up for a tenant and an outcome in a minute. Sampled calls count by their weights.
 * Stored rows hold the sums in this order, so a new one goes last.
 */
enum Sum {
  /** The calls that ended in the minute. */
  CALLS,
  /** How many those are without their weights. */
  STORED_CALLS,
  OK_CALLS,
  GOOD_CALLS,
  /** Ok, and within every limit but one that their source cannot measure. */
  UNJUDGED_CALLS,
  OK_INPUT_TOKENS,
  OK_OUTPUT_TOKENS,
  /** Ok calls that lack that count. */
  CALLS_WITHOUT_INPUT,
  CALLS_WITHOUT_OUTPUT,
  /** Of failed calls too. */
  ALL_INPUT_TOKENS,
  ALL_OUTPUT_TOKENS,

  /** The tasks that ended in the minute. */
  TASKS,
  SUCCESSFUL_TASKS,
  USEFUL_TOKENS,
  /** Successful, but an answer lacks its count of tokens. */
  TASKS_WITHOUT_TOKENS,
  /** A success but for a limit that its source cannot measure. */
  UNJUDGED_TASKS,
  /** A success but for the verdict that it lacks. */
  UNGRADED_TASKS,
  /** Pieces of tasks that lasted over an hour. */
  CUT_TASKS,

  /** The work that was done during the minute, by calls that may have ended later. */
  UNCACHED_TOKENS_IN_FLIGHT,
  CACHED_TOKENS_IN_FLIGHT,
  OUTPUT_TOKENS_IN_FLIGHT,
  SECONDS_IN_FLIGHT
}
