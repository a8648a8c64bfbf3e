package dev.joulebook.energy.service;

import org.jspecify.annotations.Nullable;

/**
 * What is added up for a tenant and an outcome in a minute. Sampled calls count by their weights.
 * Stored rows hold the sums in this order, so a new one goes last.
 */
enum Sum {
  /** The calls that ended in the minute. */
  CALLS,
  /** How many those are without their weights. */
  STORED_CALLS(CALLS),
  OK_CALLS(CALLS),
  GOOD_CALLS(OK_CALLS),
  /** Ok, and within every limit but one that their source cannot measure. */
  UNJUDGED_CALLS,
  OK_INPUT_TOKENS,
  OK_OUTPUT_TOKENS,
  /** Ok calls that lack that count. */
  CALLS_WITHOUT_INPUT,
  CALLS_WITHOUT_OUTPUT,
  /** Of failed calls too. */
  ALL_INPUT_TOKENS(OK_INPUT_TOKENS),
  ALL_OUTPUT_TOKENS(OK_OUTPUT_TOKENS),

  /** The tasks that ended in the minute. */
  TASKS(CALLS),
  SUCCESSFUL_TASKS(GOOD_CALLS),
  USEFUL_TOKENS(OK_OUTPUT_TOKENS),
  /** Successful, but an answer lacks its count of tokens. */
  TASKS_WITHOUT_TOKENS,
  /** A success but for a limit that its source cannot measure. */
  UNJUDGED_TASKS,
  /** A success but for the verdict that it lacks. */
  UNGRADED_TASKS,
  /** Pieces of tasks that lasted over an hour. */
  CUT_TASKS,

  /** The work that was done during the minute, by calls that may have ended later. */
  UNCACHED_TOKENS_IN_FLIGHT(ALL_INPUT_TOKENS),
  CACHED_TOKENS_IN_FLIGHT,
  OUTPUT_TOKENS_IN_FLIGHT(ALL_OUTPUT_TOKENS),
  SECONDS_IN_FLIGHT;

  /** The earlier sum that it most often equals, or null if that is 0. It is then not stored. */
  final @Nullable Sum usually;

  Sum() {
    usually = null;
  }

  Sum(Sum usually) {
    this.usually = usually;
  }
}
