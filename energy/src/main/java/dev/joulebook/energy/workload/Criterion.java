package dev.joulebook.energy.workload;

import static java.util.Objects.requireNonNull;

import dev.joulebook.energy.common.Ratios;
import dev.joulebook.energy.flags.FlagReason;
import dev.joulebook.energy.flags.Flags;
import dev.joulebook.energy.flags.Phrase;
import dev.joulebook.model.Times;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Request;
import java.util.List;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The contract's definition of a good request and of a point that meets the SLO. */
final class Criterion {
  private final Contract contract;
  private final boolean lenient;
  private final boolean scheduled;
  private final @Nullable Long ttftNanos;
  private final @Nullable Long tpotNanos;
  private final @Nullable Long e2eNanos;
  private final @Nullable Long taskNanos;
  private final SortedSet<Phrase> lacking = new TreeSet<>();

  Criterion(Contract contract) {
    this(contract, false);
  }

  /** {@code lenient} takes a limit as met where it cannot be measured. */
  Criterion(Contract contract, boolean lenient) {
    this.lenient = lenient;
    this.contract = contract;
    scheduled = contract.isScheduled();
    ttftNanos = limit(contract, ContractKey.SLO_TTFT_MS);
    tpotNanos = limit(contract, ContractKey.SLO_TPOT_MS);
    e2eNanos = limit(contract, ContractKey.SLO_E2E_MS);
    taskNanos = limit(contract, ContractKey.SLO_TASK_MS);
  }

  boolean isGood(Request request) {
    if (!request.isOk() || Objects.equals(request.passed(), false)) {
      return false;
    }
    return withinSinceStart(request, request.firstTokenAt(), ttftNanos)
        && withinSinceStart(request, request.endedAt(), e2eNanos)
        && withinTpot(request);
  }

  boolean isTaskInTime(List<Request> attempts) {
    if (taskNanos == null) {
      return true;
    }
    long start = attempts.stream().mapToLong(each -> each.startedAt(scheduled)).min().orElseThrow();
    return attempts.stream().allMatch(attempt -> attempt.endedAt() - start <= taskNanos);
  }

  boolean requiresVerdict() {
    return contract.isTrue(ContractKey.REQUIRE_VERDICT);
  }

  boolean limitsRequests() {
    return ttftNanos != null || tpotNanos != null || e2eNanos != null;
  }

  boolean limitsTasks() {
    return taskNanos != null || requiresVerdict();
  }

  @Nullable Boolean meetsSlo(
      @Nullable Long good, @Nullable Long attempts, @Nullable Double tokensPerSPerUser) {
    Double attainment = Ratios.per(good, attempts);
    if (attainment == null) {
      return null;
    }
    Double floor = contract.number(ContractKey.SLO_TOKENS_PER_S_PER_USER);
    if (floor != null && tokensPerSPerUser == null) {
      lacking.add(Phrase.PER_USER_SPEED);
      return false;
    }
    return attainment >= requireNonNull(contract.number(ContractKey.SLO_ATTAINMENT))
        && (floor == null || requireNonNull(tokensPerSPerUser) >= floor);
  }

  /** Flags the limits that were missed so far for want of a measurement. */
  void flagUnmeasurable(Flags flags) {
    if (!lacking.isEmpty()) {
      flags.raise(FlagReason.LIMIT_LACKS_MEASURE, List.copyOf(lacking));
    }
  }

  private boolean withinSinceStart(Request request, @Nullable Long instant, @Nullable Long limit) {
    if (limit == null) {
      return true;
    }
    if (instant == null) {
      return lacks(Phrase.FIRST_TOKEN_TIME);
    }
    if (scheduled && request.scheduledAt() == null) {
      return lacks(Phrase.SCHEDULE);
    }
    return instant - request.startedAt(scheduled) <= limit;
  }

  private boolean withinTpot(Request request) {
    if (tpotNanos == null) {
      return true;
    }
    Integer tokens = request.outputTokens();
    if (tokens == null) {
      return lacks(Phrase.OUTPUT_TOKENS);
    }
    long later = (long) tokens - request.firstChunkTokens();
    if (later <= 0) {
      return true;
    }
    Long first = request.firstTokenAt();
    return first == null
        ? lacks(Phrase.FIRST_TOKEN_TIME)
        : (double) (request.endedAt() - first) <= (double) tpotNanos * later;
  }

  private boolean lacks(Phrase what) {
    lacking.add(what);
    return lenient;
  }

  // Whole nanoseconds, so that a latency equal to its limit is within it.
  private static @Nullable Long limit(Contract contract, ContractKey key) {
    Double millis = contract.number(key);
    return millis == null ? null : Math.round(millis * Times.MILLISECOND);
  }
}
