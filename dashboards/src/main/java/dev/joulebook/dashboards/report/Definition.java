package dev.joulebook.dashboards.report;

import dev.joulebook.model.Words;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * What the figures mean, in short; docs/metrics.md has the rules. The first that fits a name is its
 * own.
 */
public enum Definition {
  CHANGE_POINT(
      "Change points",
      "before|after|^change$|runs since|sessions",
      "A figure of one point has shifted when its level over some sessions differs from the level before by at least 1%, and by more than its own noise explains. Levels are medians. Repetitions that ran back to back are one session, and a shift shows once two sessions have it."),
  SCORECARD(
      "Scorecard",
      "^[ab]$|^b/a$|from a to b",
      "B is set against the baseline A on points of matching workload and load. It leads or trails where the difference is beyond run-to-run variation and the energy bounds. Parity takes evidence that the two are within 5%; anything else is inconclusive."),
  CARBON(
      "Emissions",
      "co₂e|emissions",
      "Billed electricity times the grid's intensity (location-based) or that of the site's contracts (market-based). The two count the same electricity, so never add them. Embodied carbon is spread over each host's life."),
  COST_PER_TOKEN(
      "Cost per million useful tokens",
      "(cost|wh) per million|cost/m",
      "The cost of every attempt, failed ones too, over the output tokens of successful tasks. It has no value if a price or a quantity is unknown. Where a figure says output tokens, failed and late answers are among them."),
  ENERGY_PER_SUCCESS(
      "Energy per successful task",
      "per success|wh/success|per useful token",
      "The energy of the whole window at one named boundary, over the tasks that succeeded in it, or over their tokens. Failures and idle time use energy and add no success."),
  COVERAGE(
      "Time metered",
      "metered|coverage",
      "The share of the time for which a meter gave valid readings. Below 100%, a statement leaves the rest out, so its energy, electricity and emissions are too low."),
  BOUNDS(
      "Bounds",
      "bounds",
      "The least and the most that the energy can have been, given the gaps between readings and the meter's tolerance."),
  WASTE(
      "Idle cost",
      "idle|waste|nobody",
      "A GPU is idle in a minute in which it is held and under 5% utilized, which is known only of GPUs that report their utilization. A service is idle in a minute with no call in flight. Both costs are part of the total, and include electricity."),
  TTFT(
      "Time to first token (TTFT)",
      "ttft|first token",
      "From sending a request until its answer begins. Only answered requests count."),
  TPOT(
      "Time per output token (TPOT)",
      "tpot|time (per|for each) \\w+ token",
      "From a request's first token to its last, over the tokens that came after the first chunk."),
  E2E("Whole request (E2E)", "e2e|whole request", "From sending a request until its answer ends."),
  PERCENTILE(
      "Percentiles",
      "^p\\d|^mean$|latency",
      "p95 is the time within which 95% of answered requests stayed. Percentiles over several hours come from merged histograms, and are never averaged."),
  SLO(
      "Service-level objective (SLO)",
      "slo|good answers",
      "Limits on each request, such as on its time to first token, and the share of attempts that must keep them all: 99%, unless another is set. A good answer has no error and keeps every limit. A point meets the SLO only if all of its repetitions do."),
  ACCELERATOR_HOURS(
      "Accelerator-hours",
      "accelerator-hours|gpu-hours|needed|held|^hours",
      "The time for which GPUs were held, busy or idle. A GPU's time goes to the pods and jobs that held it, else to its assignment, else to unassigned."),
  COST(
      "Cost",
      "cost|amount|share|price|^accelerators$|electricity|^[a-z]{3}$",
      "Accelerator-hours at their price, plus electricity at the host's widest meter, times the PUE if that is the wall. A run may have further terms. A term without a price is left out, and currencies are never added together. The parts of a shared cost are allocations."),
  ENERGY(
      "Energy and power",
      "energy|power|\\bk?wh\\b|watts",
      "Metered over the same time as the work, at a named boundary. The GPUs lie within the wall, and the wall within the facility, so boundaries are never added."),
  USER_SPEED(
      "Speed for each user",
      "each user|per.user",
      "Output tokens a second, over the users that were served at once."),
  THROUGHPUT(
      "Throughput",
      "throughput|tokens.(a second|s)|peak",
      "The output tokens of answered requests, over the window's length. Useful throughput, or goodput, counts only those of successful tasks."),
  TOKENS(
      "Tokens",
      "tokens",
      "Input tokens are those of prompts, and output tokens those of answers, as the server counted them. Useful tokens are the output of successful tasks."),
  GAUGE(
      "Gauges",
      "waiting|running|cache|preempt|speculative|utilization|clock|temperature|throttl",
      "Readings from a server or its GPUs that explain a figure. Each slice shows the mean of a source's readings, and then of the sources."),
  SUCCESS(
      "Tasks and successes",
      "success|tasks|calls|requests|fail",
      "A request or call is one attempt. A task is the attempts and steps that serve one purpose. It succeeds when every step is answered without error and within the SLO's limits, and no grader fails it."),
  LOAD(
      "Load",
      "load|concurrency|minutes|sent|ended",
      "A closed load keeps a number of users each waiting for an answer. An open one sends at a rate, whatever the server does. Concurrency is the mean number of requests in flight, and times count from the start of the measured window."),
  POINT(
      "Runs, points and curves",
      "runs|points|repetitions",
      "A run is one measurement. Runs that differ only in seed and time are repetitions of one point, whose figures are their means. A curve is the points of one system and workload. Nothing between points is interpolated."),
  REPORTED(
      "Reported and recomputed",
      "reported|recomputed",
      "A reported figure is what the source tool printed. The recomputed one comes from its requests, by the definitions on this page.");

  private final String title;
  private final Pattern names;
  private final String meaning;

  Definition(String title, String names, String meaning) {
    this.title = title;
    this.names = Pattern.compile(names, Pattern.CASE_INSENSITIVE);
    this.meaning = meaning;
  }

  /** That of a figure, a column or a chart of this name. */
  static Optional<Definition> of(String name) {
    return Arrays.stream(values()).filter(each -> each.names.matcher(name).find()).findFirst();
  }

  public String title() {
    return title;
  }

  public String meaning() {
    return meaning;
  }

  public String anchor() {
    return Words.label(this).replace('_', '-');
  }

  Address address() {
    return Address.of("/definitions").at(anchor());
  }
}
