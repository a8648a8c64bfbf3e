package dev.joulebook.energy.service;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import dev.joulebook.model.event.Call;
import dev.joulebook.energy.workload.CallJudge;
import dev.joulebook.model.result.CallSums;
import dev.joulebook.energy.workload.Latencies;
import dev.joulebook.model.result.LedgerLine;
import java.util.List;
import org.jspecify.annotations.Nullable;
import dev.joulebook.energy.common.Ratios;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.result.ServiceHour;
import java.util.SortedMap;
import dev.joulebook.model.Times;
import java.util.TreeMap;
import dev.joulebook.model.result.WorkOutcome;

import dev.joulebook.model.result.CallSums.Attempts;
import dev.joulebook.model.result.CallSums.InFlight;
import dev.joulebook.model.result.CallSums.Tasks;

/** The tasks of one service that ended in one minute, added up by the minutes of their calls. */
public final class Cohort {
  private static final long MINUTE = CallSums.MINUTE_NANOS;

  private final String service;
  private final long start;
  private final SortedMap<Long, MinuteSums> minutes = new TreeMap<>();

  public Cohort(String service, long start) {
    this.service = service;
    this.start = start;
    // Even without a call it has a row, which takes the place of its earlier revision.
    minutes.put(start, new MinuteSums());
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
        (minute, sums) -> {
          rows.add(new CallSums(service, start, revision, sequence, minute, null, null, Attempts.NONE, Tasks.NONE, InFlight.NONE, sums.latencies.histograms()));
          sums.parts().forEach((key, part) ->
              rows.add(new CallSums(service, start, revision, sequence, minute, key.tenant(), key.outcome(), part.attempts, part.tasks, part.inFlight, CallSums.Latencies.NONE)));
        });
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
    Sums sums = at(start).of(tenantOf(last), task.outcomes().get(piece.calls().indexOf(last)));
    sums.tasks = sums.tasks.plus(
        new Tasks(weight, task.answers().isEmpty() ? 0 : weight, tokens == null ? 0 : weight * (double) tokens,
            tokens == null ? weight : 0, task.unjudged() ? weight : 0, task.ungraded() ? weight : 0, piece.cut() ? weight : 0));
    at(start).latencies.task().add(task.spanMs(), weight);
  }

  private void addAttempt(Call call, Request request, WorkOutcome outcome, CallJudge judge) {
    MinuteSums minute = at(CallSums.minuteOf(call.endedAt()));
    double weight = FixedPoint.nearest(call.weight());
    double ok = request.isOk() ? weight : 0;
    boolean good = judge.isGood(request);
    int input = requireNonNullElse(call.inputTokens(), 0);
    int output = requireNonNullElse(call.outputTokens(), 0);
    Sums sums = minute.of(tenantOf(call), outcome);
    sums.attempts = sums.attempts.plus(
        new Attempts(weight, 1, ok, good ? weight : 0, !good && judge.mayBeGood(request) ? weight : 0, ok * input, ok * output,
            call.inputTokens() == null ? ok : 0, call.outputTokens() == null ? ok : 0, weight * input, weight * output));
    if (request.isOk()) {
      minute.latencies.ttft().add(Ratios.per(Latencies.ttftNanos(request), 1e6), weight);
      minute.latencies.tpot().add(Ratios.per(Latencies.tpotNanos(request), 1e6), weight);
      minute.latencies.e2e().add((call.endedAt() - call.sentAt()) / 1e6, weight);
      if (call.scheduledAt() != null) {
        minute.latencies.queue().add((call.sentAt() - call.scheduledAt()) / 1e6, weight);
      }
    }
  }

  /** Input counts until the first token, and output from there on. Without that time, both count throughout. */
  private void addWork(Call call, WorkOutcome outcome) {
    int input = requireNonNullElse(call.inputTokens(), 0);
    int cached = Math.min(input, requireNonNullElse(call.cachedTokens(), 0));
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
      sums.inFlight = sums.inFlight.plus(
          new InFlight(
              FixedPoint.nearest(call.weight() * (input - cached) * (inputNow - inputDone)),
              FixedPoint.nearest(call.weight() * cached * (inputNow - inputDone)),
              FixedPoint.nearest(call.weight() * requireNonNullElse(call.outputTokens(), 0) * (outputNow - outputDone)),
              FixedPoint.positive(call.weight() * Times.seconds(to - from))));
      inputDone = inputNow;
      outputDone = outputNow;
      from = to;
    } while (from < call.endedAt());
  }

  private static double progress(long since, long until, long instant) {
    return instant >= until ? 1 : instant <= since ? 0 : (instant - since) / (double) (until - since);
  }

  /** A real tenant must not be billed for the lines that have its name. */
  private static String tenantOf(Call call) {
    String tenant = requireNonNullElse(call.tenant(), LedgerLine.UNASSIGNED);
    return tenant.equals(ServiceHour.IDLE) || tenant.equals(ServiceHour.OTHER) ? tenant + " (tenant)" : tenant;
  }

  private MinuteSums at(long minute) {
    return minutes.computeIfAbsent(minute, unused -> new MinuteSums());
  }
}
