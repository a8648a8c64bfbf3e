package dev.joulebook.energy.workload;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.energy.common.Ratios;
import dev.joulebook.energy.common.Window;
import dev.joulebook.energy.flags.FlagReason;
import dev.joulebook.energy.flags.Flags;
import dev.joulebook.energy.flags.Phrase;
import dev.joulebook.model.Times;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Phase;
import dev.joulebook.model.event.ReportedFigure;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.Totals;
import dev.joulebook.model.result.Latency;
import dev.joulebook.model.result.OperatingPoint;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A run's operating point, and the tokens that a token-priced service would bill for it: those of
 * all attempts, failed ones too.
 */
public record Workload(
    OperatingPoint point, @Nullable Long billedInputTokens, @Nullable Long billedOutputTokens) {
  private static final int MEDIANS_IN_A_WINDOW = 20;

  /** The sources whose files hold the answers, so that their tokens can still be counted. */
  private static final Set<String> LOGS_TEXT = Set.of("endpoints", "vllm", "inferencex", "sglang");

  /**
   * Of the whole run where {@code workloadClass} is null, else of that class's part in the same
   * window.
   */
  public static Workload ofRequests(
      List<Request> requests,
      @Nullable String workloadClass,
      Latency itl,
      Declarations declared,
      Placement placement,
      Flags flags) {
    Contract contract = declared.contract();
    Criterion criterion = new Criterion(contract);
    Predicate<Request> member =
        request -> workloadClass == null || workloadClass.equals(request.workloadClass());
    Predicate<Request> counts = member.and(placement::counts);
    List<Request> attempts = requests.stream().filter(counts).toList();
    List<Request> ok = attempts.stream().filter(Request::isOk).toList();
    long good = ok.stream().filter(criterion::isGood).count();
    Tasks tasks = Tasks.judge(requests, counts, criterion, declared.verdicts(), flags);
    Long output = Ratios.sum(ok, Request::outputTokens);
    Double seconds = placement.seconds();
    Double rate = Ratios.per(output, seconds);
    Double concurrency =
        Ratios.per(busySeconds(requests.stream().filter(member), placement), seconds);
    // A class has only some of a closed loop's users.
    Double perUser =
        workloadClass == null
            ? perUser(rate, concurrency, contract, flags)
            : Ratios.per(rate, concurrency);
    Window wall = placement.onWallClock();
    OperatingPoint point =
        new OperatingPoint(
            wall == null ? null : wall.start(),
            wall == null ? null : wall.end(),
            seconds,
            (long) attempts.size(),
            (long) ok.size(),
            good,
            tasks.count(),
            tasks.successful(),
            criterion.meetsSlo(good, (long) attempts.size(), perUser),
            Ratios.sum(ok, Request::inputTokens),
            output,
            tasks.usefulTokens(),
            rate,
            Ratios.per(tasks.usefulTokens(), seconds),
            perUser,
            concurrency,
            Latencies.ttft(ok),
            Latencies.tpot(ok),
            itl,
            Latencies.e2e(ok),
            hasAssumedSchedule(attempts, contract) ? Latency.UNKNOWN : Latencies.queue(ok),
            tasks.latency());
    criterion.flagUnmeasurable(flags);
    flagRequests(ok, point, placement, contract, flags);
    return new Workload(
        point,
        Ratios.sum(attempts, Request::inputTokens),
        Ratios.sum(attempts, Workload::billedOutput));
  }

  /** Each request of a totals-only run is taken as a task of its own. */
  public static Workload ofTotals(
      Totals totals, Declarations declared, Placement placement, Flags flags) {
    flags.raise(FlagReason.ONLY_TOTALS_KNOWN);
    Criterion criterion = new Criterion(declared.contract());
    Long good = criterion.limitsRequests() ? null : totals.okRequests();
    boolean judged = good != null && !criterion.limitsTasks() && declared.verdicts().isEmpty();
    if (totals.okRequests() != null && !judged) {
      flags.raise(FlagReason.LIMITS_ON_TOTALS);
    }
    Long useful = judged ? totals.outputTokens() : null;
    Double rate = Ratios.per(totals.outputTokens(), placement.seconds());
    if (rate == null && placement.seconds() == null) {
      // Some summaries give a rate, but not the time that it was measured over.
      rate =
          declared.reported().stream()
              .filter(figure -> figure.name().equals("output_tokens_per_s"))
              .map(ReportedFigure::reported)
              .findAny()
              .orElse(null);
    }
    Double perUser = perUser(rate, null, declared.contract(), flags);
    Window wall = placement.onWallClock();
    OperatingPoint point =
        new OperatingPoint(
            wall == null ? null : wall.start(),
            wall == null ? null : wall.end(),
            placement.seconds(),
            totals.attempts(),
            totals.okRequests(),
            good,
            totals.attempts(),
            judged ? good : null,
            criterion.meetsSlo(good, totals.attempts(), perUser),
            totals.inputTokens(),
            totals.outputTokens(),
            useful,
            rate,
            judged ? rate : null,
            perUser,
            null,
            Latencies.reported(totals, "ttft"),
            Latencies.reported(totals, "tpot"),
            Latencies.reported(totals, "itl"),
            Latencies.reported(totals, "e2e"),
            Latencies.reported(totals, "queue"),
            Latencies.reported(totals, "task"));
    criterion.flagUnmeasurable(flags);
    // Totals hold the tokens of ok requests only.
    boolean allOk = Objects.equals(totals.attempts(), totals.okRequests());
    return new Workload(
        point, allOk ? totals.inputTokens() : null, allOk ? totals.outputTokens() : null);
  }

  /**
   * Where a tool saves no planned times, its importer puts the send in their place: no measurement.
   */
  private static boolean hasAssumedSchedule(List<Request> attempts, Contract contract) {
    return !"wall".equals(contract.text(ContractKey.REQUEST_CLOCK))
        && attempts.stream().allMatch(each -> Objects.equals(each.scheduledAt(), each.sentAt()));
  }

  /** A request that failed before its first token produced none, whether or not it says so. */
  private static @Nullable Integer billedOutput(Request request) {
    boolean nothing = !request.isOk() && request.firstTokenAt() == null;
    return request.outputTokens() == null && nothing ? Integer.valueOf(0) : request.outputTokens();
  }

  private static double busySeconds(Stream<Request> requests, Placement placement) {
    Window window = requireNonNullElse(placement.onRequestClock(), new Window(0, Long.MAX_VALUE));
    return requests
        .filter(request -> request.phase() == Phase.MEASURE)
        .mapToDouble(request -> Times.seconds(window.overlap(request.sentAt(), request.endedAt())))
        .sum();
  }

  private static @Nullable Double perUser(
      @Nullable Double rate, @Nullable Double meanConcurrency, Contract contract, Flags flags) {
    if (!"closed".equals(contract.text(ContractKey.LOAD))) {
      return Ratios.per(rate, meanConcurrency);
    }
    if (!contract.has(ContractKey.CONCURRENCY)) {
      flags.raise(FlagReason.CONCURRENCY_UNKNOWN);
    }
    return Ratios.per(rate, contract.number(ContractKey.CONCURRENCY));
  }

  private static void flagRequests(
      List<Request> ok, OperatingPoint point, Placement placement, Contract contract, Flags flags) {
    if (point.outputTokens() == null) {
      flags.raise(
          FlagReason.TOKENS_MISSING,
          ok.stream().filter(r -> r.outputTokens() == null).count(),
          LOGS_TEXT.contains(String.valueOf(contract.text(ContractKey.SOURCE)))
              ? Phrase.USE_TOKENIZER
              : Phrase.RECORD_TOKENS);
    }
    long empty = ok.stream().filter(request -> Objects.equals(request.outputTokens(), 0)).count();
    if (empty > 0) {
      flags.raise(FlagReason.OK_WITHOUT_OUTPUT, empty);
    }
    Double medianMs = point.e2e().p50Ms();
    Double seconds = placement.seconds();
    if (placement.declared()
        && medianMs != null
        && seconds != null
        && seconds * 1e3 < MEDIANS_IN_A_WINDOW * medianMs) {
      flags.raise(FlagReason.WINDOW_NEAR_LATENCY, seconds, medianMs / 1e3);
    }
    if ("none".equals(contract.text(ContractKey.REQUEST_CLOCK))) {
      flags.raise(FlagReason.REQUESTS_UNPLACED);
    }
  }
}
