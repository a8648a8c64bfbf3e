package dev.joulebook.warehouse.query;

import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The reasons that the SQL macros give, and their wording. SQL and Java decide by the code, which
 * users see beside the sentence; so a wording may change, and a name may not.
 *
 * <p>A wording is a pattern for DuckDB's {@code format}. The SQL files name a reason in three ways:
 *
 * <ul>
 *   <li>{@code ${because CODE a, b}} is a struct of its {@code code} and its {@code words}
 *   <li>{@code ${words CODE a, b}} is the words alone, which are NULL if an argument is
 *   <li>{@code ${code CODE}} is the code alone
 * </ul>
 */
public enum Reason {
  // What a point was judged on. Of its repetitions' codes, it has the last in the alphabet.
  REPORTED_PERCENTILE("reported p{:g}"),
  REPORTED_PERCENTILES("reported percentiles"),
  REQUESTS("requests"),
  REQUESTS_LACKING("requests that lack a time or count"),
  REQUESTS_PRUNED("requests that were pruned"),
  TOTALS("totals"),

  // The flag that depends on other runs, and so is found by a view.
  SHARED_METER(
      "Other runs ({}) used the same meters ({}) at the same time, so this energy includes their work; run them one at a time, or set gpus."),

  // Why a service's hour lacks a figure.
  NO_HARDWARE(
      "No hold or assignment names this service, so its calls have no energy or cost; give its assignment, its holds or an owner rule the field service."),
  NO_POWER_DATA(
      "Its hardware has no power readings, so it has no energy; run collect on its hosts, or import their history from Prometheus."),
  LOW_COVERAGE(
      "Its meters cover under 95% of the time, so its energy is too low and is not divided by its work; import the missing readings."),
  UNPRICED_HARDWARE(
      "Some of its hardware has no price, so no cost is divided by its work; give its hosts an accelerator_hour_price."),
  MIXED_CURRENCIES(
      "Its hardware is priced in several currencies, which have no sum; tenant_bill has a row for each."),
  PARTIAL_TRAFFIC(
      "Its server counted more tokens than came as calls, so nothing is divided by them, and the tenants that were seen pay for the rest; send every call, or give sampled ones their weight."),

  // check: a rule's evidence.
  APPLIES_TO_NO_POINT("it applies to no point"),
  BROKEN_BY("{}"),
  VALUES_SEEN("{}"),
  VALUE_IS("{} is {}"),
  VALUES_SPAN("{} is {} to {}"),
  KEY_UNKNOWN("{} is unknown for {} of {} runs"),
  KEY_PARTLY_UNKNOWN("{}; {} is unknown for {} of {} runs"),
  LOAD_UNKNOWN("a run has neither concurrency nor rate_per_s"),
  NO_CLOSED_LOAD("no point has a closed load with a concurrency"),
  NO_ROOM_FOR_REGION("the maximum, {}, leaves no room for it"),
  REGION_HAS_POINTS("concurrency {}{}"),
  REGION_EMPTY("no point{}"),
  CHOSEN_END(
      "c_min_override is {}; it must be one measured concurrency of the lowest region, on every point"),
  NO_ACCURACY("no run has an accuracy"),
  MEAN_ACCURACY("{} over {} of the regions"),
  ELECTED_BELOW_MAXIMUM("{}; only the point at the maximum, {}, can be elected"),
  NO_OFFLINE_POINT("no point is Offline"),
  OFFLINE_POINT_UNDECLARED(
      "no run has load=offline; measure one, or elect the point at the maximum with the tag offline=elected"),
  OFFLINE_AGAINST_MAXIMUM("{} tokens/s at concurrency {}, against {} at {}"),
  UNDECIDABLE("the data cannot show it"),

  // compare: what differs between two paired points.
  SOFTWARE_ONLY("software only"),
  HARDWARE("hardware"),
  HARDWARE_AND_SOFTWARE("hardware and software"),
  HARDWARE_UNKNOWN("unknown"),
  ANOTHER_SYSTEM("another system with the same accelerators"),
  ANOTHER_MODEL("another model on the same hardware"),
  ANOTHER_POWER_CAP("another power cap on the same hardware"),

  // compare: why a point has no pair.
  AMBIGUOUS_MATCH("another point matches as well or better; narrow the choice"),
  INCOMPLETE("it is incomplete"),
  LENGTHS_MIXED("its repetitions differ in token lengths"),
  LOAD_MODELS_DIFFER("the load models differ"),
  NO_COMPARABLE_POINT("the other side has no point that can be compared"),
  NO_SUCH_LOAD("the other side lacks this load"),
  NO_SUCH_MODEL("the other side lacks this model"),
  NO_SUCH_WORKLOAD("the other side lacks this workload"),
  TOKEN_LENGTHS_DIFFER("the token lengths differ"),

  // compare: why a dimension has no claim. Of its loads' codes, it has the first in the alphabet.
  ANOTHER_RUN_ON_METER("another run used the same meter at the same time"),
  BASELINE_MISSES_SLO("it is compared only at loads where A meets the SLO"),
  BEST_POINT_LEFT_OUT("{} is better at {}, which is not compared: {}"),
  ELECTRICITY_BOUNDARIES_DIFFER("electricity is priced at different boundaries ({} against {})"),
  FRONTIERS_CROSS("the frontiers cross"),
  NEEDS_ACCELERATORS("needs accelerators and token counts"),
  NEEDS_CHUNK_GAPS("needs chunk gaps, and 3 long prompts that overlap other answers"),
  NEEDS_COLD_AND_WARM("needs a cold and a warm cache_state at one load"),
  NEEDS_ENERGY("needs measured energy"),
  NEEDS_ENERGY_AND_SUCCESSES("needs measured energy and successes"),
  NEEDS_JUDGED_REQUESTS("needs judged requests"),
  NEEDS_PER_USER_SPEEDS("needs per-user speeds"),
  NEEDS_PRICES("needs prices and useful tokens"),
  NEEDS_REQUEST_COUNTS("needs request counts"),
  NEEDS_SINGLE_STREAM_TPOT("needs concurrency 1, with TPOT"),
  NEEDS_SINGLE_STREAM_TTFT("needs concurrency 1, with TTFT and input_tokens"),
  NEEDS_TOKEN_COUNTS("needs token counts"),
  NEITHER_HAS_ANY("neither side has any"),
  NOT_MEASURED("not measured on both sides"),
  NO_POINTS_MATCH("no points match: {}"),
  ONE_PRICES_ONLY_ELECTRICITY("one side prices only electricity"),
  ONLY_ONE_MEETS_SLO("only one side meets the SLO"),
  SEVERAL_CURRENCIES("the workloads differ in currency; compare them one by one"),
  TOO_FEW_FOR_TAIL("too few requests for this tail"),
  UNLIKE_BOUNDARIES("the boundaries differ ({} against {})"),
  UNLIKE_CURRENCIES("the currencies differ ({} against {})"),
  UNLIKE_LIMITS("the limits for success differ; give one SLO"),

  // compare: what a claim rests on.
  AT_ONE_POINT("at {}"),
  AT_TWO_POINTS("A at {}, B at {}"),
  AT_SEVERAL_LOADS("{} of {}"),
  NEITHER_MEETS_SLO("neither side meets the SLO"),
  GRID_TOO_COARSE(
      "the loads are too far apart to separate them: {} may do better between {} and {}"),

  // compare: what a gate assumed, or why it cannot pass.
  METERS_TOO_COARSE("the meters' bounds leave {:.1f}% open, which no repetition narrows"),
  NOISE_FROM_HISTORY("assumes {:.2f}% noise, as in {} runs of the baseline's history"),
  NOISE_FROM_OTHER_SIDE("assumes {:.2f}% noise for the single run, as in {}'s repetitions"),
  NOISE_UNKNOWN("the noise is unknown"),
  POINT_LEFT_OUT("{}'s point is not compared: {}"),
  POINTS_LEFT_OUT("{} could not be compared"),

  // plan: why a candidate is refused.
  NO_MATCHING_RUN("no run matches"),
  NO_PUBLISHED_ROW("no published row matches"),
  OFFLINE_RESULT("offline results say nothing of interactive traffic"),
  NO_COMPLETE_POINT("no complete point meets the SLO"),
  UNLIKE_REPETITIONS(
      "its repetitions differ in token lengths; tell them apart with amend --set workload="),
  SLO_NEEDS_PRUNED_REQUESTS("its requests were pruned, so it cannot be judged by this SLO"),
  SLO_UNPROVEN("its reported percentiles cannot show that it meets the SLO"),
  LENGTHS_UNMEASURED("not measured near {:.0f} tokens in and {:.0f} out"),
  CURRENT_UNMEASURED("the current stack cannot be sized for these token lengths"),
  SLO_MISSED("no measured point meets the SLO"),
  SLO_UNMEASURABLE(
      "no measured point meets the SLO; its requests lack a time or count that a limit needs"),
  OVERLOADED("no point that meets the SLO kept up with its arrivals; measure a lower rate"),
  ACCELERATORS_UNKNOWN("its runs do not say how many accelerators they used; amend them"),
  NO_USEFUL_RATE("it has no useful rate in {}"),
  OTHER_UNITS("its results are in {}, and the demand is in {}"),
  ROW_LACKS_ACCELERATORS("its row has no count of accelerators"),
  USER_SPEED_UNKNOWN("users need demand.tokens_per_s_per_user to become tokens"),
  POWER_UNKNOWN("its power is not measured; give owned.watts_per_accelerator"),

  // plan: why a candidate is dropped, tied or chosen.
  OVER_POWER_BUDGET("it needs {:.1f} kW, and the power budget is {:g} kW"),
  COSTS_PERCENT_MORE("it costs {:.0f}% more than {}"),
  COSTS_MORE("it costs more than {}"),
  TIES_AT_NO_LOWER_RISK("it ties on cost, but its risk is no lower"),
  TIES_AT_NO_MORE_RISK("it is within {:g}% of {}, at no more risk"),
  COSTS_LEAST("it costs least of those that qualify"),

  // plan: notes on a candidate.
  RUNS_FLAGGED("its runs are flagged {}"),
  POWER_OVERSTATED("another run used its meters at the same time, so its power is overstated"),
  JUDGED_ON_REPORTED("judged on {}"),
  OTHER_LENGTHS("measured on {} tokens in and {} out, where the plan has {:.0f} and {:.0f}{}"),
  OTHER_TASK_SIZE("measured on {:.1f} requests a task, where the plan has {:g}"),
  OTHER_SLO("not measured under your SLO"),
  OTHER_SLO_AND_WORKLOAD("not measured under your SLO or workload"),
  OTHER_MODEL("another model than today's, and quality is not compared"),
  NOT_YET_AVAILABLE("the system is {}, not yet available"),
  SEVERAL_MODELS("rows of several models match; name one"),
  RATE_STATED("its rate is stated, not measured"),
  BILL_WITHOUT_GROWTH("its bill is for today's mean demand, while the others are sized for growth"),
  ASSUMED_TO_SCALE("measured on {} accelerators, and assumed to scale to {}"),
  POWER_INSIDE_WALL("its power is that of the {} boundary, so the site draws more"),
  COLD_START_UNCOVERED("a cold start outlasts the timeout, and no spare covers it"),

  // Phrases inside the sentences above, which are never a row's code.
  AND_MORE("; and {} more"),
  WITHOUT_TARGET(" with no accuracy_target"),
  UNDER("under {}"),
  REQUESTS_OF_DATASET("{} requests of {}"),
  REQUEST_COUNT("the count of requests"),
  MAXIMUM_IS("the maximum is {}"),
  MAXIMUM_DECLARED("; the maximum is declared"),
  MAXIMUM_MEASURED("; the maximum is the highest point"),
  NEARER_CURVE(", and the nearest measured workload is that of {} ({:.0f} in, {:.0f} out)");

  private static final Pattern MENTION =
      Pattern.compile("\\$\\{(because|words|code) (\\w+)\\s*([^}]*)}");

  private final String wording;

  Reason(String wording) {
    this.wording = wording;
  }

  /** The SQL with each mention of a reason spelled out, so that a stock DuckDB can run it. */
  static String expand(String sql) {
    return MENTION.matcher(sql).replaceAll(mention -> Matcher.quoteReplacement(expand(mention)));
  }

  private static String expand(MatchResult mention) {
    Reason reason = valueOf(mention.group(2));
    String code = Sql.literal(reason.name());
    String arguments = mention.group(3);
    String wording = Sql.literal(reason.wording);
    String words = arguments.isEmpty() ? wording : "format(" + wording + ", " + arguments + ")";
    return switch (mention.group(1)) {
      case "code" -> code;
      case "words" -> words;
      default -> "{code: " + code + ", words: " + words + "}";
    };
  }
}
