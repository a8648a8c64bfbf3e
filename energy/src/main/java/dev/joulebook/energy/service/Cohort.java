package dev.joulebook.energy.service;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.energy.common.Ratios;
import dev.joulebook.energy.workload.CallJudge;
import dev.joulebook.energy.workload.Latencies;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Call;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.result.CallSums;
import dev.joulebook.model.result.LedgerLine;
import dev.joulebook.model.result.ServiceHour;
import dev.joulebook.model.result.WorkOutcome;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The tasks of one service that ended in one minute, added up by the minutes of their calls. */
public final class Cohort {
  private static final long MINUTE = CallSums.MINUTE_NANOS;

  private final String service;
  private final long start;
  private final MinuteSums own = new MinuteSums();
  private final SortedMap<Long, MinuteSums> minutes = new TreeMap<>();

  public Cohort(String service, long start) {
    this.service = service;
    this.start = start;
    // Even without a call it has a row, which takes the place of its earlier revision.
    minutes.put(start, own);
  }

  /** Adds a part that was added up elsewhere. */
  public void add(CallSums part) {
    at(part.minute()).add(part);
  }

  /** Its rows as they are stored. */
  public List<CallSums> rows(int revision, long sequence) {
    MinuteSums.keepLargestTenants(minutes.values());
    return parts(revision, sequence);
  }

  /** With every tenant, since the largest are known only once all parts have been added. */
  List<CallSums> parts(int revision, long sequence) {
    List<CallSums> rows = new ArrayList<>();
    minutes.forEach(
        (minute, sums) ->
            rows.add(
                new CallSums(
                    service, start, revision, sequence, minute, sums.size(), sums.packed())));
    return rows;
  }

  void add(TaskPiece piece, @Nullable Boolean verdict, CallJudge judge) {
    List<Request> requests = piece.requests();
    CallJudge.Task task = judge.judge(requests, verdict);
    for (int i = 0; i < requests.size(); i++) {
      Call call = piece.calls().get(i);
      addAttempt(call, requests.get(i), task.outcomes().get(i), judge);
      addWork(call, task.outcomes().get(i));
    }
    Call last = piece.last();
    double weight = FixedPoint.nearest(last.weight());
    Long tokens = Ratios.sum(task.answers(), Request::outputTokens);
    int place = requests.size() == 1 ? 0 : piece.calls().indexOf(last);
    Sums sums = own.of(tenantOf(last), task.outcomes().get(place));
    sums.add(Sum.TASKS, weight);
    sums.add(Sum.SUCCESSFUL_TASKS, task.answers().isEmpty() ? 0 : weight);
    sums.add(Sum.USEFUL_TOKENS, tokens == null ? 0 : weight * (double) tokens);
    sums.add(Sum.TASKS_WITHOUT_TOKENS, tokens == null ? weight : 0);
    sums.add(Sum.UNJUDGED_TASKS, task.unjudged() ? weight : 0);
    sums.add(Sum.UNGRADED_TASKS, task.ungraded() ? weight : 0);
    sums.add(Sum.CUT_TASKS, piece.cut() ? weight : 0);
    own.latencies.task().add(task.spanMs(), weight);
  }

  private void addAttempt(Call call, Request request, WorkOutcome outcome, CallJudge judge) {
    MinuteSums minute = at(CallSums.minuteOf(call.endedAt()));
    double weight = FixedPoint.nearest(call.weight());
    double ok = request.isOk() ? weight : 0;
    boolean good = judge.isGood(request);
    int input = requireNonNullElse(call.inputTokens(), 0);
    int output = requireNonNullElse(call.outputTokens(), 0);
    Sums sums = minute.of(tenantOf(call), outcome);
    sums.add(Sum.CALLS, weight);
    sums.add(Sum.STORED_CALLS, 1);
    sums.add(Sum.OK_CALLS, ok);
    sums.add(Sum.GOOD_CALLS, good ? weight : 0);
    sums.add(Sum.UNJUDGED_CALLS, !good && judge.mayBeGood(request) ? weight : 0);
    sums.add(Sum.OK_INPUT_TOKENS, ok * input);
    sums.add(Sum.OK_OUTPUT_TOKENS, ok * output);
    sums.add(Sum.CALLS_WITHOUT_INPUT, call.inputTokens() == null ? ok : 0);
    sums.add(Sum.CALLS_WITHOUT_OUTPUT, call.outputTokens() == null ? ok : 0);
    sums.add(Sum.ALL_INPUT_TOKENS, weight * input);
    sums.add(Sum.ALL_OUTPUT_TOKENS, weight * output);
    if (request.isOk()) {
      minute.latencies.ttft().add(Ratios.per(Latencies.ttftNanos(request), 1e6), weight);
      minute.latencies.tpot().add(Ratios.per(Latencies.tpotNanos(request), 1e6), weight);
      minute.latencies.e2e().add((call.endedAt() - call.sentAt()) / 1e6, weight);
      if (call.scheduledAt() != null) {
        minute.latencies.queue().add((call.sentAt() - call.scheduledAt()) / 1e6, weight);
      }
    }
  }

  /**
   * Input counts until the first token, and output from there on. Without that time, both count
   * throughout.
   */
  private void addWork(Call call, WorkOutcome outcome) {
    int input = requireNonNullElse(call.inputTokens(), 0);
    int cached = Math.min(input, requireNonNullElse(call.cachedTokens(), 0));
    int output = requireNonNullElse(call.outputTokens(), 0);
    long inputEnd = requireNonNullElse(call.firstTokenAt(), call.endedAt());
    long outputStart = requireNonNullElse(call.firstTokenAt(), call.sentAt());
    double inputDone = 0;
    double outputDone = 0;
    long from = call.sentAt();
    do {
      long minute = CallSums.minuteOf(from);
      long to = Math.min(minute + MINUTE, call.endedAt());
      double inputNow = progress(call.sentAt(), inputEnd, to);
      double outputNow = progress(outputStart, call.endedAt(), to);
      Sums sums = at(minute).of(tenantOf(call), outcome);
      sums.add(
          Sum.UNCACHED_TOKENS_IN_FLIGHT,
          FixedPoint.nearest(call.weight() * (input - cached) * (inputNow - inputDone)));
      sums.add(
          Sum.CACHED_TOKENS_IN_FLIGHT,
          FixedPoint.nearest(call.weight() * cached * (inputNow - inputDone)));
      sums.add(
          Sum.OUTPUT_TOKENS_IN_FLIGHT,
          FixedPoint.nearest(call.weight() * output * (outputNow - outputDone)));
      sums.add(
          Sum.SECONDS_IN_FLIGHT, FixedPoint.positive(call.weight() * Times.seconds(to - from)));
      inputDone = inputNow;
      outputDone = outputNow;
      from = to;
    } while (from < call.endedAt());
  }

  private static double progress(long since, long until, long instant) {
    return instant >= until
        ? 1
        : instant <= since ? 0 : (instant - since) / (double) (until - since);
  }

  /** A real tenant must not be billed for the lines that have its name. */
  private static String tenantOf(Call call) {
    String tenant = requireNonNullElse(call.tenant(), LedgerLine.UNASSIGNED);
    return tenant.equals(ServiceHour.IDLE) || tenant.equals(ServiceHour.OTHER)
        ? tenant + " (tenant)"
        : tenant;
  }

  private MinuteSums at(long minute) {
    return minute == start ? own : minutes.computeIfAbsent(minute, unused -> new MinuteSums());
  }
}
