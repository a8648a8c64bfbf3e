package dev.joulebook.energy.service;

import java.util.ArrayList;
import dev.joulebook.energy.workload.CallJudge;
import dev.joulebook.model.result.CallSums;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.energy.flags.FlagReason;
import dev.joulebook.energy.flags.Flags;
import dev.joulebook.model.result.HostHour;
import dev.joulebook.model.result.Latency;
import dev.joulebook.model.result.LedgerLine;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import dev.joulebook.model.result.OperatingPoint;
import dev.joulebook.energy.common.Ratios;
import dev.joulebook.model.event.Service;
import dev.joulebook.model.result.ServiceHour;
import java.util.SortedMap;
import java.util.stream.Stream;
import dev.joulebook.model.Times;

import dev.joulebook.model.result.CallSums.Attempts;

/** Makes one service-hour from the sums of its calls and its ledger lines. */
final class HourCalculation {
  private static final long MINUTE = CallSums.MINUTE_NANOS;
  private static final double SECONDS = Times.seconds(HostHour.NANOS);

  /** The stored histograms serve only percentiles over several hours, and may be coarser. */
  private static final int MOST_STORED_EXACTLY = 512;

  private final String service;
  private final long hour;
  private final List<MinuteSums> minutes = Stream.generate(MinuteSums::new).limit(ServiceHardware.MINUTES).toList();

  HourCalculation(String service, long hour) {
    this.service = service;
    this.hour = hour;
  }

  void add(CallSums row) {
    minutes.get((int) ((row.minute() - hour) / MINUTE)).add(row);
  }

  ServiceHour result(ServiceTerms terms, List<LedgerLine> lines, int revision, long sequence) {
    MinuteSums.keepLargestTenants(minutes);
    ServiceHardware hardware = new ServiceHardware(hour, lines);
    String boundary = hardware.boundary();
    Chargeback chargeback = new Chargeback();
    Sums total = new Sums();
    LatencyTallies exact = LatencyTallies.exactUpTo(Integer.MAX_VALUE);
    List<ServiceHour.Minute> timeline = new ArrayList<>();
    for (int minute = 0; minute < minutes.size(); minute++) {
      SortedMap<MinuteSums.Key, Sums> parts = minutes.get(minute).parts();
      chargeback.add(minute, parts, terms.weightsAt(service, hour + minute * MINUTE));
      Sums sums = new Sums();
      parts.values().forEach(sums::add);
      total.add(sums);
      CallSums.Latencies latencies = minutes.get(minute).latencies.histograms();
      exact.add(latencies);
      timeline.add(minute(minute, sums, latencies, hardware, boundary, chargeback.usefulShare(minute)));
    }
    long end = hour + HostHour.NANOS - 1;
    CallSums.Latencies latencies = exact.histograms();
    CallSums.Latencies stored = LatencyTallies.exactUpTo(MOST_STORED_EXACTLY).add(latencies).histograms();
    OperatingPoint point = point(total, latencies, terms.judgeAt(service, end));
    Service declared = terms.at(service, end);
    String model = declared != null && declared.model() != null ? declared.model() : hardware.common(LedgerLine.Payer::model);
    String team = declared != null && declared.team() != null ? declared.team() : hardware.common(LedgerLine.Payer::team);
    ServiceHour.Weights weights = terms.weightsAt(service, end);
    List<ServiceHour.TenantShare> tenants = chargeback.tenants(hour, hardware);
    List<ServiceHour.Use> uses = chargeback.uses(hardware);
    Flags flags = flags(total, chargeback);
    Fingerprint digest = new Fingerprint().add(ServiceHour.ALGORITHM).add(model).add(team).add(boundary);
    Stream.of(List.of(weights, point, stored, hardware.boundaries()), timeline, tenants, uses).flatMap(List::stream).forEach(digest::add);
    flags.addTo(digest);
    return new ServiceHour(service, hour, revision, sequence, digest.value(), model, team, weights, !tenants.isEmpty(), point,
        total.inFlight, stored, hardware.boundaries(), boundary, timeline, tenants, uses, flags.list());
  }

  private ServiceHour.Minute minute(int minute, Sums sums, CallSums.Latencies latencies, ServiceHardware hardware, @Nullable String boundary, double usefulShare) {
    Latency ttft = LatencyTally.latency(latencies.ttft());
    Latency e2e = LatencyTally.latency(latencies.e2e());
    return new ServiceHour.Minute(hour + minute * MINUTE, sums.attempts.calls(), sums.attempts.calls() - sums.attempts.ok(), sums.good(),
        sums.inFlight.uncachedTokens(), sums.inFlight.cachedTokens(), sums.inFlight.outputTokens(), sums.usefulTokens(),
        sums.inFlight.seconds() / Times.seconds(MINUTE), ttft.p50Ms(), ttft.p95Ms(), LatencyTally.latency(latencies.tpot()).p95Ms(),
        e2e.p50Ms(), e2e.p95Ms(), hardware.accelerators(minute), hardware.watts(minute, boundary), hardware.cost(minute), Ratios.times(hardware.cost(minute), usefulShare));
  }

  private OperatingPoint point(Sums sums, CallSums.Latencies latencies, CallJudge judge) {
    Attempts attempts = sums.attempts;
    Double output = attempts.withoutOutput() > 0 ? null : attempts.outputTokens();
    Double perUser = Ratios.per(output, sums.inFlight.seconds());
    long calls = Math.round(attempts.calls());
    return new OperatingPoint(hour, hour + HostHour.NANOS, SECONDS, calls, Math.round(attempts.ok()), whole(sums.good()),
        Math.round(sums.tasks.count()), whole(sums.successful()), judge.meetsSlo(whole(sums.good()), calls, perUser),
        attempts.withoutInput() > 0 ? null : Math.round(attempts.inputTokens()), whole(output), whole(sums.usefulTokens()),
        Ratios.per(output, SECONDS), Ratios.per(sums.usefulTokens(), SECONDS), perUser, sums.inFlight.seconds() / SECONDS,
        LatencyTally.latency(latencies.ttft()), LatencyTally.latency(latencies.tpot()), Latency.UNKNOWN,
        LatencyTally.latency(latencies.e2e()), LatencyTally.latency(latencies.queue()), LatencyTally.latency(latencies.task()));
  }

  private static @Nullable Long whole(@Nullable Double count) {
    return count == null ? null : Math.round(count);
  }

  /** No wording has a count, so that the flags of many hours can be said once. */
  private static Flags flags(Sums sums, Chargeback chargeback) {
    Map<FlagReason, Boolean> raised =
        Map.of(
            FlagReason.CALLS_LACK_MEASURE, sums.attempts.unjudged() + sums.tasks.unjudged() > 0,
            FlagReason.CALLS_LACK_TOKENS, sums.attempts.withoutInput() + sums.attempts.withoutOutput() > 0,
            FlagReason.CALLS_UNGRADED, sums.tasks.ungraded() > 0,
            FlagReason.CALLS_SAMPLED, sums.attempts.calls() > sums.attempts.stored(),
            FlagReason.TASKS_CUT, sums.tasks.cut() > 0,
            FlagReason.TENANTS_POOLED, chargeback.hasOtherTenants());
    Flags flags = new Flags();
    raised.forEach((reason, holds) -> {
      if (holds) {
        flags.raise(reason);
      }
    });
    return flags;
  }
}
