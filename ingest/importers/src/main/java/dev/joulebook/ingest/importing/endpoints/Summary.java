package dev.joulebook.ingest.importing.endpoints;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.importing.FinishReasons;
import dev.joulebook.ingest.importing.audit.Statistic;
import dev.joulebook.ingest.importing.audit.ToolFigures;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.RunFact;
import dev.joulebook.model.event.Totals;
import dev.joulebook.model.result.FlagCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The client's {@code result_summary.json}. Times are in nanoseconds. */
record Summary(Tree summary) {
  private static final String CUT =
      "The client counts a stream that broke off, or that a content filter cut, as a success; we do not.";

  private static final String WINDOW =
      "The client's time runs from its start marker; ours from the first send.";
  private static final String UNCOUNTED = "It needs --tokenizer.";
  private static final String FAILURES = "The client includes the requests that failed.";

  /** The client's figures beside what its log gives. */
  ToolFigures beside(String run, ClientView view, boolean tokenized) {
    Double seconds = ToolFigures.per(view.lastCompletion - view.startMarker, 1e9);
    // With several phases, or LoadGen's window, the client's time is not one span of the log.
    if (view.phases != 1 || summary.figure("legacy_loadgen_window_duration_ns") != null) {
      seconds = null;
    }
    Long tokens = tokenized ? view.outputTokens : null;

    String stopped =
        view.stoppedByServer == 0
            ? ""
            : "The client counts %s that the server refused, filtered or gave up as successes; we do not. "
                .formatted(Words.count(view.stoppedByServer, "answer"));
    String cut =
        view.brokenOff == 0
            ? stopped
            : stopped
                + "The client counts %s that broke off, with no finish reason, as successes; we do not. "
                    .formatted(Words.count(view.brokenOff, "stream"));
    String failed =
        view.failed == 0
            ? ""
            : "The client includes %s that failed. ".formatted(Words.count(view.failed, "request"));
    return new ToolFigures(run)
        .add("attempts", summary.figure("n_samples_issued"), view.issued, "")
        .add("ok_requests", succeeded(), view.completed - view.failed, cut)
        .add("failed_requests", summary.figure("n_samples_failed"), view.failed, cut)
        .add("duration_s", seconds(), seconds, WINDOW)
        .add(
            "requests_per_s",
            summary.figure("qps"),
            ToolFigures.per(view.completed, seconds),
            failed + cut + WINDOW)
        .add(
            "input_tokens",
            summary.at("input_sequence_lengths").figure("total"),
            null,
            tokenized ? failed + cut : UNCOUNTED)
        .add(
            "output_tokens",
            summary.at("output_sequence_lengths").figure("total"),
            tokens,
            tokenized ? cut : UNCOUNTED)
        .add(
            "output_tokens_per_s",
            summary.figure("tps"),
            ToolFigures.per(tokens, seconds),
            tokenized ? cut + WINDOW : UNCOUNTED)
        .latency("ttft", series("ttft"), view.ttftMs, cut)
        .latency("tpot", series("tpot"), view.tpotMs, tokenized ? cut : UNCOUNTED)
        .latency("e2e", series("latency"), view.e2eMs, failed + cut);
  }

  /** The run as far as the summary alone tells it. */
  List<RunFact> alone(String run) {
    Double ok = succeeded();
    Double attempts = summary.figure("n_samples_issued");
    boolean failures = !Objects.equals(ok, attempts);
    ToolFigures figures =
        new ToolFigures(run)
            .add("attempts", attempts, null, "")
            .add("ok_requests", ok, null, ok != null && answered(Math.round(ok)) < ok ? CUT : "")
            .add("duration_s", seconds(), null, "")
            .add("requests_per_s", summary.figure("qps"), null, failures ? FAILURES : "")
            .add(
                "input_tokens",
                summary.at("input_sequence_lengths").figure("total"),
                null,
                failures ? FAILURES : "")
            .add("output_tokens", summary.at("output_sequence_lengths").figure("total"), null, "")
            .add("output_tokens_per_s", summary.figure("tps"), null, "")
            .add(
                "tokens_per_s_per_user",
                summary.figure("e2e_avg_interactivity"),
                null,
                "The client divides all tokens by all requests' latency; we divide throughput by concurrency.")
            .latency("ttft", series("ttft"), null, "")
            .latency("tpot", series("tpot"), null, "")
            .latency("e2e", series("latency"), null, failures ? FAILURES : "");
    Totals given = failures ? figures.totals("e2e") : figures.totals();
    Long succeeded = given.okRequests();
    long finished = succeeded == null ? 0 : answered(succeeded);
    List<RunFact> facts = new ArrayList<>(figures.events(0));
    boolean cut = succeeded != null && finished < succeeded;
    if (cut) {
      facts.add(
          FlagCode.ESTIMATED_TOKENS.on(
              run,
              "The summary's tokens include those of streams that broke off or were filtered, which are no successes; import events.jsonl to leave them out."));
    }
    facts.add(
        new Totals(
            run,
            given.durationS(),
            given.attempts(),
            cut ? Long.valueOf(finished) : succeeded,
            failures || cut ? null : given.inputTokens(),
            given.outputTokens(),
            given.latenciesMs(),
            0));
    return facts;
  }

  /** The {@code run_metadata.json} of a submission that has no summary. Its latencies are in ms. */
  static List<RunFact> ofMetadata(String run, Tree metadata) {
    ToolFigures figures =
        new ToolFigures(run)
            .add("attempts", metadata.figure("measured_total_requests"), null, "")
            .add("duration_s", metadata.figure("measured_run_duration"), null, "")
            .add("output_tokens", metadata.figure("measured_total_output_tokens"), null, "")
            .add("output_tokens_per_s", metadata.figure("system_tps"), null, "")
            .add(
                "tokens_per_s_per_user",
                metadata.figure("tps_per_user"),
                null,
                "The submission gives 1000 / median TPOT; we divide throughput by concurrency.");
    for (String latency : List.of("ttft", "tpot", "e2e")) {
      String key = "measured_latency_" + latency.replace("e2e", "request") + "_";
      figures.latency(
          latency,
          statistic -> metadata.figure(key + statistic.label().replace("mean", "average")),
          null,
          "");
    }
    List<RunFact> facts = new ArrayList<>(figures.events(0));
    facts.add(figures.totals());
    return facts;
  }

  /** How many of the client's successes ended properly; all, where it gives no finish reasons. */
  private long answered(long successes) {
    Tree reasons = summary.at("finish_reason_counts");
    long finished = 0;
    long failed = 0;
    for (String reason : reasons.values().keySet()) {
      long count = Math.round(requireNonNullElse(reasons.figure(reason), 0.0));
      finished += count;
      failed += FinishReasons.failureOf(reason) != null ? count : 0;
    }
    return finished <= 0 ? successes : Math.max(0, Math.min(successes, finished - failed));
  }

  /** The client counts failures among the completed; the submission checker expects them apart. */
  private @Nullable Double succeeded() {
    Double completed = summary.figure("n_samples_completed");
    Double failed = summary.figure("n_samples_failed");
    Double stated = summary.figure("n_samples_succeeded");
    if (stated != null || completed == null || failed == null) {
      return stated;
    }
    boolean apart = Objects.equals(summary.figure("n_samples_issued"), completed + failed);
    return apart ? completed : completed - failed;
  }

  private @Nullable Double seconds() {
    return ToolFigures.per(summary.figure("duration_ns"), 1e9);
  }

  private ToolFigures.Statistics series(String name) {
    Tree series = summary.at(name);
    return statistic ->
        ToolFigures.per(
            statistic == Statistic.MEAN
                ? series.figure("avg")
                : series
                    .at("percentiles")
                    .firstFigure(statistic.percent() + ".0", statistic.percent()),
            1e6);
  }
}
