package dev.joulebook.energy.flags;

/** The parts of a {@link FlagReason}'s sentence that vary by more than a number or a name. */
public enum Phrase implements Wording {
  VERBATIM("{}"),
  NOTHING(""),

  // What other gauges add to a flag's evidence.
  WHILE_RUNNING(", while it ran at most {}"),
  CLOCK_FELL(", down to {} MHz"),
  AS_HOT_AS(", at up to {} C"),

  // Meters.
  METER("{} meter {} on {}"),
  COUNTER_OF("The counter of the {}"),
  READING_OF("The power reading of the {}"),
  WATTS_RANGE("{} to {} W"),
  AHEAD("ahead of"),
  BEHIND("behind"),
  MORE("more"),
  LESS("less"),

  // Why a counter or its watts are not believed.
  FALLS_OFTEN("{} falls again and again, as no running total does; " + Wording.PER_ROW + "."),
  COUNTER_TOO_LOW(
      "{} gives only {} W, where {} is plausible. Unless the device is that small, check the unit (Wh or kWh taken for J); "
          + Wording.PER_ROW
          + "."),
  WATTS_TOO_LOW(
      "{} gives only {} W, where {} is plausible. Unless the device is that small, check the unit (kW taken for W)."),
  COUNTER_TOO_HIGH(
      "{} gives {} W, where {} is plausible, and is left out; check the unit (mJ or uJ taken for J, or Wh for kWh), and that the meter is of one device."),
  WATTS_TOO_HIGH(
      "{} gives {} W, where {} is plausible, and is left out; check the unit (mW taken for W), and that the meter is of one device."),
  LEAPS(
      "{} leaps to {} W at {count reading}, first at {}, which is left out; check the meter, and that its unit does not change."),
  STOOD_STILL(
      "{} stood still for {} s, first at {}, and did not catch up, so it may be too low; unless the device was off, check the meter."),

  // What events can disagree on.
  A_REQUEST("a request"),
  THE_CONTRACT("the contract"),
  RUN_END("run_end"),
  TOTALS("totals"),
  A_VERDICT("the verdict of a task"),
  A_REPORTED_FIGURE("a reported figure"),
  READINGS_OF("readings of the {}"),

  // What a limit can lack.
  PER_USER_SPEED("a per-user speed"),
  FIRST_TOKEN_TIME("first_token_at"),
  OUTPUT_TOKENS("output_tokens"),
  SCHEDULE("scheduled_at (open and trace loads count from it)"),

  // What a price can lack.
  ACCELERATOR_HOURS("accelerators and the run's duration"),
  ALL_INPUT_TOKENS("input_tokens of every attempt"),
  ALL_OUTPUT_TOKENS("output_tokens of every attempt"),
  MEASURED_ENERGY("measured energy"),
  FAILED_TASKS("the number of failed tasks"),

  // How to get missing token counts.
  USE_TOKENIZER("import the run again with --tokenizer"),
  RECORD_TOKENS("record it for every request");

  private final String pattern;

  Phrase(String pattern) {
    this.pattern = pattern;
  }

  @Override
  public String pattern() {
    return pattern;
  }
}
