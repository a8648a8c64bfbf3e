package dev.joulebook.energy.flags;

import dev.joulebook.model.result.FlagCode;

/**
 * Each reason for which settling raises a flag, with its code and its wording. A digest covers a
 * reason's name and not its wording, so rewording one makes no new revision, and renaming one does.
 */
public enum FlagReason implements Wording {
  INNER_ABOVE_OUTER(
      FlagCode.BOUNDARY_INVERTED,
      "{} Wh at {} is more than {} Wh at {}, which encloses it; check each meter's boundary, unit and host."),
  CALLS_LACK_MEASURE(
      FlagCode.SLO_UNMEASURABLE,
      "Some calls lack the first-token time or token count that the SLO needs, so successes are unknown; send the engine's own spans, or limit slo_e2e_ms instead."),
  CALLS_LACK_TOKENS(
      FlagCode.MISSING_TOKEN_COUNTS,
      "Some ok calls have no token counts, so token totals are unknown and their tenants are charged too little; for streams, set stream_options.include_usage."),
  CALLS_UNGRADED(
      FlagCode.MISSING_VERDICTS,
      "Some tasks have no verdict, and count as failed until one comes; send their verdicts, or turn off require_verdict."),
  CALLS_SAMPLED(
      FlagCode.SAMPLED,
      "Calls were sampled, so counts and shares are estimates; send every call for an exact bill."),
  TASKS_CUT(
      FlagCode.LONG_TASKS,
      "Some tasks lasted over an hour, and count as a task in each hour; give each task a name of its own."),
  TENANTS_POOLED(
      FlagCode.MANY_TENANTS,
      "There were over 1,000 tenants in an hour, and the smallest are kept together as other; map a coarser attribute to the tenant."),
  CLOCK_OFF(
      FlagCode.CLOCK_SKEW,
      "The clock of {} was {} s {} the broker's, so its readings may be shifted against the requests; synchronise the clocks and measure again."),
  FEW_NEW_VALUES(
      FlagCode.COARSE_METER, "The {} has only {} new values in the window; run for longer."),
  FEW_READINGS(
      FlagCode.COARSE_METER,
      "The {} has only {} readings in the window; sample faster or run for longer."),
  EVENTS_DISAGREE(
      FlagCode.CONFLICTING_EVENTS,
      "Events of one version disagree on {} ({}), and a fixed order chose one; publish the right one with a higher version."),
  WATTS_OFF_COUNTER(
      FlagCode.COUNTER_POWER_DISAGREE,
      "The watts of the {} add up to {percent} {} than its counter. The counter is the figure and the bounds span both; check against a wall meter."),
  CRITERION_AMENDED(
      FlagCode.CRITERION_CHANGED,
      "The success criterion ({}) was changed after the run was declared; say so wherever these figures are quoted."),
  OK_WITHOUT_OUTPUT(
      FlagCode.EMPTY_ANSWERS,
      "{count request} with no output counted as ok; if they failed, give them the status empty."),
  NOTHING_IN_RUN(
      FlagCode.EMPTY_WINDOW,
      "The run has no requests and no totals, so it has no figures; if its import was interrupted, run that again."),
  NOTHING_IN_WINDOW(
      FlagCode.EMPTY_WINDOW,
      "The window has no length or no measured request; check phase, window_start and window_end."),
  EVENTS_PRUNED(
      FlagCode.FROZEN,
      "This run's raw events were pruned, so its measurements are final: an amendment changes only its prices and description."),
  AMENDMENT_IGNORED(FlagCode.FROZEN, "What was since said of {} has no effect."),
  CLOCKS_HELD_DOWN(
      FlagCode.GPU_THROTTLED,
      "Power or heat held back {} of {count GPU}: GPU {} for {percent} of the time{}{}. Unless that is the intended power cap, check the cap and the cooling."),
  NOT_BELIEVED(FlagCode.IMPLAUSIBLE_POWER, "{}"),
  COUNTER_USED_INSTEAD(FlagCode.IMPLAUSIBLE_POWER, "{} Its counter is used instead."),
  WATTS_USED_INSTEAD(FlagCode.IMPLAUSIBLE_POWER, "{} Its watts are used instead."),
  COUNTER_NEVER_MOVES(
      FlagCode.IMPLAUSIBLE_POWER,
      "The counter of the {} never moves in the window. It is frozen, or too coarse for so short a run; "
          + Wording.PER_ROW
          + "."),
  NO_RUN_END(
      FlagCode.INCOMPLETE_RUN,
      "{count request} and no run_end arrived, so any figures cover only those; publish or import the rest."),
  TOO_FEW_REQUESTS(
      FlagCode.INCOMPLETE_RUN,
      "Only {count request} of {} arrived, so figures are withheld; publish or import the rest, or a run_end with the true count and a higher version."),
  TOO_MANY_REQUESTS(
      FlagCode.INCOMPLETE_RUN,
      "{count request} arrived but run_end says {}; publish a run_end with the true count and a higher version."),
  CACHE_FULL(
      FlagCode.KV_CACHE_FULL,
      "The KV cache of {} was at least {percent} full for {percent} of the time (mean {percent}), so requests wait for memory; lower the load or the lengths, or give the cache more memory."),
  REQUESTS_PREEMPTED(
      FlagCode.KV_CACHE_FULL,
      "The server at {} made about {count preemption}, each of which stops a request to free its cache."),
  METER_HAS_GAPS(
      FlagCode.LOW_COVERAGE,
      "The {} covers {percent} of the window, below min_coverage ({percent}); import the missing readings, or lower min_coverage."),
  OTHER_GPU_COUNT(
      FlagCode.METER_COUNT_MISMATCH,
      "The run has {count accelerator} but {count GPU meter} ({}); set gpus to the ones that it used, or correct accelerators."),
  TOKENS_MISSING(
      FlagCode.MISSING_TOKEN_COUNTS,
      "output_tokens is missing from {count ok request}, so token figures are NULL; {}."),
  TASKS_UNGRADED(
      FlagCode.MISSING_VERDICTS,
      "require_verdict is set and {count task} without one counted as unsuccessful; import the verdicts."),
  CONCURRENCY_UNKNOWN(
      FlagCode.NO_CONCURRENCY,
      "The load is closed but its concurrency is unknown, so per-user speed is NULL; set concurrency."),
  NO_READING(
      FlagCode.NO_POWER_DATA,
      "No power reading falls in the window ({} to {}); add a log of that time with: import --power FILE --run {}"),
  NO_READING_OF_HOSTS(
      FlagCode.NO_POWER_DATA,
      "No power reading of {} falls in the window ({} to {}); add a log of that time with: import --power FILE --run {}"),
  NO_VALID_READING(
      FlagCode.NO_POWER_DATA,
      "The {} has no valid reading in the window; check the meter and its clock."),
  ZERO_THROUGHOUT(
      FlagCode.NO_POWER_DATA, "The {} read zero throughout; check that it measures this system."),
  NAMED_GPU_SILENT(
      FlagCode.NO_POWER_DATA,
      "gpus names {}, which has no reading in the window; set gpus from {}."),
  NAMED_HOSTS_SILENT(
      FlagCode.NO_POWER_DATA,
      "There is no {} reading in the window from {}, so that boundary is NULL; import the readings, or correct hosts."),
  NAMED_METER_SILENT(
      FlagCode.NO_POWER_DATA,
      "meters names {}, which has no reading in the window, so {} is NULL; import its readings, or correct meters."),
  REQUESTS_UNPLACED(
      FlagCode.NO_REQUEST_TIMES,
      "The requests cannot be placed in time, so rates use the tool's duration and there is no timeline; record start times to get both."),
  NOTHING_SKIPPED(
      FlagCode.NO_REQUEST_TIMES,
      "skip_first_s needs the time of each request, so these figures are of the whole run; clear it with amend."),
  NO_TASK_SUCCEEDED(
      FlagCode.NO_SUCCESSES,
      "No task succeeded, so figures per success and per useful token are NULL; look at status and error in the requests view, and at the limits."),
  START_UNKNOWN(
      FlagCode.NO_WALL_CLOCK,
      "The run's true start is unknown, so no power can be matched to it; give it with --start, or amend started_at."),
  PRICED_INSIDE_WALL(
      FlagCode.PARTIAL_ENERGY_COST,
      "Electricity is counted at the {} boundary, which leaves out the rest of the host; add a wall meter for the whole bill."),
  REQUESTS_QUEUED(
      FlagCode.SERVER_QUEUEING,
      "Requests waited in the queue of {} for {percent} of the time ({} on average, {} at most){}. That wait is part of TTFT; lower the load, or let the server run more at once."),
  CANNOT_BE_SETTLED(FlagCode.SET_ASIDE, "This run cannot be settled, so it has no figures: {}."),
  OTHER_GPUS_ON_HOSTS(
      FlagCode.SHARED_HOST,
      "The hosts have GPUs that are not this run's, so only gpu gives a measured per-task figure. With gpus set and every GPU metered, wall_allocated is an allocation that stands in for wall."),
  WINDOW_NEAR_LATENCY(
      FlagCode.SHORT_WINDOW,
      "The declared window ({} s) is under 20 times the median latency ({} s), so requests that cross its edges skew the rates; measure for longer."),
  RUN_SIMULATED(FlagCode.SIMULATED, "This run is simulated; base no decision on its figures."),
  LIMIT_LACKS_MEASURE(
      FlagCode.SLO_UNMEASURABLE,
      "A limit counts as missed where {either} is lacking; record it, or clear that limit with amend."),
  LIMITS_ON_TOTALS(
      FlagCode.SLO_UNMEASURABLE,
      "Limits and verdicts cannot be applied to totals, so successes are unknown; import per-request records, or clear the limits with amend."),
  SLOW_METER(
      FlagCode.SLOW_EXPORTER,
      "The {} renews its value only every {} s, too rarely for a run of {} s; shorten its interval, or run for {} s or more."),
  SLOW_GPU_METER(
      FlagCode.SLOW_EXPORTER,
      "The {} renews its value only every {} s, too rarely for a run of {} s; shorten its interval (dcgm-exporter -c 1000), or run for {} s or more."),
  UNDER_TWO_READINGS(
      FlagCode.TOO_FEW_SAMPLES,
      "The {} has {count usable reading} in the window and needs two; sample faster or run for longer."),
  ONLY_TOTALS_KNOWN(
      FlagCode.TOTALS_ONLY,
      "Only the tool's totals are known, so latencies follow its definitions and some figures are NULL; import per-request records for the rest."),
  TPOT_TOO_LOW(
      FlagCode.TPOT_GAPS_DISAGREE,
      "{} of {count streamed answer} count up to {} tokens for each chunk gap, so TPOT is too low if those tokens were not streamed; count hidden reasoning in first_chunk_tokens, or if chunks do hold several tokens, add the tag {}."),
  TPOT_TOO_HIGH(
      FlagCode.TPOT_GAPS_DISAGREE,
      "{} of {count streamed answer} took far longer than their tokens and chunk gaps explain, so TPOT may be too high; check that output_tokens counts reasoning, that ended_at is the last token, and that gaps are in microseconds."),
  ANSWERS_BUFFERED(
      FlagCode.TPOT_GAPS_DISAGREE,
      "{} of {count streamed answer} arrived in one burst, so TTFT holds their whole generation and TPOT says nothing; turn off buffering or compression between the server and the client."),
  PRICE_LACKS_QUANTITY(
      FlagCode.UNKNOWN_COST_QUANTITY,
      "{} needs {}, so the cost is NULL; supply that, or clear the price with amend."),
  STRAY_VERDICTS(
      FlagCode.UNMATCHED_VERDICTS,
      "Verdicts name tasks that the run does not have ({}) and changed nothing; use the requests' task, or their id where they have none.");

  private final FlagCode code;
  private final String pattern;

  FlagReason(FlagCode code, String pattern) {
    this.code = code;
    this.pattern = pattern;
  }

  FlagCode code() {
    return code;
  }

  @Override
  public String pattern() {
    return pattern;
  }
}
