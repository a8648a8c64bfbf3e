package dev.joulebook.ingest.importing.inferenceperf;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.importing.audit.Distribution;
import dev.joulebook.ingest.importing.audit.Records;
import dev.joulebook.ingest.importing.audit.Statistic;
import dev.joulebook.ingest.importing.audit.ToolFigures;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.RunDeclaration;
import dev.joulebook.model.result.FlagCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The summary of one load stage. Its times are in seconds. */
record Stage(Tree summary) {
  /** A client that sends nine in ten requests sooner than this after they are due has kept up. */
  private static final double PUNCTUAL_S = 0.05;

  long attempts() {
    return Math.round(
        requireNonNullElse(summary.at("successes").figure("count"), 0.0)
            + requireNonNullElse(summary.at("failures").figure("count"), 0.0));
  }

  Contract contract() {
    Tree load = summary.at("load_summary");
    Contract closed = load.describe(Contract.EMPTY, ContractKey.CONCURRENCY, "concurrency");
    if (closed.has(ContractKey.CONCURRENCY)) {
      return closed.with(ContractKey.LOAD, "closed");
    }
    Contract open = load.describe(Contract.EMPTY, ContractKey.RATE_PER_S, "requested_rate");
    return open.withKnown(ContractKey.LOAD, open.has(ContractKey.RATE_PER_S) ? "open" : null);
  }

  /** The stage as a run; {@code requests} are its own, in the order sent, or none. */
  List<Event> events(String run, Contract shared, List<Lifecycle> requests) {
    Contract contract = shared.overlaidBy(contract());
    List<Event> events = new ArrayList<>();
    ToolFigures figures = figures(run, requests);
    if (requests.isEmpty()) {
      events.add(figures.totals());
    } else {
      boolean onSchedule = contract.isScheduled() && !fellBehind();
      for (Lifecycle request : requests) {
        events.add(request.request(run, events.size(), requests.get(0).start(), onSchedule));
      }
      contract = contract.with(ContractKey.REQUEST_CLOCK, "relative");
      if (contract.isScheduled()) {
        events.add(
            onSchedule
                ? Records.assumedSchedule(run)
                : Records.unknownSchedule(
                    run, "The client fell behind, and did not save when each request was due"));
      }
    }
    if (fellBehind()) {
      events.add(
          FlagCode.CLIENT_BOUND.on(
              run,
              lateness()
                  + " The server was offered less than rate_per_s; give the client more workers and measure again."));
    }
    events.addAll(figures.events(0));
    events.add(new RunDeclaration(run, contract, 0, false));
    return events;
  }

  private ToolFigures figures(String run, List<Lifecycle> requests) {
    Tree successes = summary.at("successes");
    Tree throughput = successes.at("throughput");
    Double count = successes.figure("count");
    Double seconds =
        Optional.ofNullable(ToolFigures.per(count, throughput.figure("requests_per_sec")))
            .orElse(summary.figure("benchmark_time_seconds"));
    Distribution ttftMs = new Distribution(Distribution.Rule.LINEAR);
    Distribution e2eMs = new Distribution(Distribution.Rule.LINEAR);
    requests.stream()
        .filter(request -> request.error() == null)
        .forEach(
            request -> {
              e2eMs.add((request.end() - request.start()) * 1e3);
              if (request.tokenTimes().length > 1) {
                ttftMs.add((request.tokenTimes()[0] - request.start()) * 1e3);
              }
            });
    boolean detailed = !requests.isEmpty();
    String late =
        fellBehind() ? lateness() + " This figure counts from the send, and hides that wait. " : "";
    String closing =
        detailed
            ? "inference-perf ends a request when its reply has been handled; we end it at the last token."
            : "";
    return new ToolFigures(run)
        .add("attempts", count == null ? null : attempts(), null, "")
        .add(
            "ok_requests",
            count,
            null,
            detailed ? "We leave out empty, refused and aborted answers." : "")
        .add("duration_s", seconds, null, closing)
        .add("requests_per_s", throughput.figure("requests_per_sec"), null, closing)
        .add("input_tokens", tokens(throughput.figure("input_tokens_per_sec"), seconds), null, "")
        .add("output_tokens", tokens(throughput.figure("output_tokens_per_sec"), seconds), null, "")
        .add("output_tokens_per_s", throughput.figure("output_tokens_per_sec"), null, closing)
        .latency(
            "ttft",
            statistics("successes.latency.time_to_first_token"),
            ttftMs,
            late + (detailed ? "inference-perf leaves out answers of one token." : ""))
        .latency(
            "tpot",
            statistics("successes.latency.time_per_output_token"),
            null,
            detailed ? "We leave out all the tokens of the first chunk." : "")
        .latency(
            "itl",
            statistics("successes.latency.inter_token_latency"),
            null,
            detailed
                ? "inference-perf counts a gap of 0 between the tokens of one chunk; ours is between chunks."
                : "")
        .latency("e2e", statistics("successes.latency.request_latency"), e2eMs, late + closing)
        .latency(
            "queue",
            contract().isScheduled() ? statistics("load_summary.schedule_delay") : unused -> null,
            null,
            "");
  }

  private boolean fellBehind() {
    return contract().isScheduled()
        && requireNonNullElse(summary.at("load_summary.schedule_delay").figure("p90"), 0.0)
            > PUNCTUAL_S;
  }

  private String lateness() {
    Tree delay = summary.at("load_summary.schedule_delay");
    return "The client fell behind its own schedule, by %s s at the median and %s s at p90."
        .formatted(
            Numbers.rounded(requireNonNullElse(delay.firstFigure("median", "p50"), 0.0)),
            Numbers.rounded(requireNonNull(delay.figure("p90"))));
  }

  private static @Nullable Double tokens(@Nullable Double perSecond, @Nullable Double seconds) {
    Double tokens = ToolFigures.times(perSecond, seconds);
    return tokens == null ? null : Math.rint(tokens);
  }

  private ToolFigures.Statistics statistics(String path) {
    Tree seconds = summary.at(path);
    return statistic ->
        ToolFigures.times(
            statistic == Statistic.MEAN
                ? seconds.figure("mean")
                : seconds.firstFigure(
                    "p" + statistic.percent(), statistic == Statistic.P50 ? "median" : ""),
            1e3);
  }
}
