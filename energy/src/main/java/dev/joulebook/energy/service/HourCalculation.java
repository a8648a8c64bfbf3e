package dev.joulebook.energy.service;

import dev.joulebook.energy.common.Ratios;
import dev.joulebook.energy.flags.FlagReason;
import dev.joulebook.energy.flags.Flags;
import dev.joulebook.energy.workload.CallJudge;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Service;
import dev.joulebook.model.result.CallSums;
import dev.joulebook.model.result.HostHour;
import dev.joulebook.model.result.Latency;
import dev.joulebook.model.result.LedgerLine;
import dev.joulebook.model.result.OperatingPoint;
import dev.joulebook.model.result.ServiceHour;
import dev.joulebook.model.table.RecordValues;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes one service-hour from the sums of its calls and its ledger lines. */
final class HourCalculation {
  private static final long MINUTE = CallSums.MINUTE_NANOS;
  private static final double SECONDS = Times.seconds(HostHour.NANOS);

  /** The stored histograms serve only percentiles over several hours, and may be coarser. */
  private static final int MOST_STORED_EXACTLY = 512;

  private final String service;
  private final long hour;

  /** Left packed until they are needed, since an order holds many hours. */
  private final List<CallSums> rows = new ArrayList<>();

  HourCalculation(String service, long hour) {
    this.service = service;
    this.hour = hour;
  }

  void add(CallSums row) {
    rows.add(row);
  }

  ServiceHour result(ServiceTerms terms, List<LedgerLine> lines, int revision, long sequence) {
    List<MinuteSums> minutes =
        Stream.generate(MinuteSums::new).limit(ServiceHardware.MINUTES).toList();
    rows.forEach(row -> minutes.get((int) ((row.minute() - hour) / MINUTE)).add(row));
    List<String> names = MinuteSums.tenantsOf(minutes);
    if (names.size() > ServiceHour.MOST_TENANTS) {
      MinuteSums.keepLargestTenants(minutes);
      names = MinuteSums.tenantsOf(minutes);
    }
    ServiceHardware hardware = new ServiceHardware(hour, lines);
    String boundary = hardware.boundary();
    Chargeback chargeback = new Chargeback();
    Sums total = new Sums();
    LatencyTallies exact = LatencyTallies.exactUpTo(Integer.MAX_VALUE);
    List<ServiceHour.Minute> timeline = new ArrayList<>();
    for (int minute = 0; minute < minutes.size(); minute++) {
      List<MinuteSums.Part> parts = minutes.get(minute).parts(names);
      chargeback.add(minute, parts, terms.weightsAt(service, hour + minute * MINUTE));
      Sums sums = new Sums();
      parts.forEach(part -> sums.add(part.sums()));
      total.add(sums);
      LatencyTallies latencies = minutes.get(minute).latencies;
      exact.add(latencies);
      timeline.add(
          minute(minute, sums, latencies, hardware, boundary, chargeback.usefulShare(minute)));
    }
    long end = hour + HostHour.NANOS - 1;
    CallSums.Latencies stored =
        LatencyTallies.exactUpTo(MOST_STORED_EXACTLY).add(exact).histograms();
    OperatingPoint point = point(total, exact, terms.judgeAt(service, end));
    Service declared = terms.at(service, end);
    String model =
        declared != null && declared.model() != null
            ? declared.model()
            : hardware.common(LedgerLine.Payer::model);
    String team =
        declared != null && declared.team() != null
            ? declared.team()
            : hardware.common(LedgerLine.Payer::team);
    ServiceHour.Weights weights = terms.weightsAt(service, end);
    List<ServiceHour.TenantShare> tenants = chargeback.tenants(hour, names, hardware);
    List<ServiceHour.Use> uses = chargeback.uses(hardware);
    Flags flags = flags(total, chargeback);
    Fingerprint digest =
        new Fingerprint().add(ServiceHour.ALGORITHM).add(model).add(team).add(boundary);
    RecordValues.addTo(
        digest, List.of(weights, point, stored, hardware.boundaries(), timeline, tenants, uses));
    flags.addTo(digest);
    return new ServiceHour(
        service,
        hour,
        revision,
        sequence,
        digest.value(),
        model,
        team,
        weights,
        !tenants.isEmpty(),
        point,
        total.inFlight(),
        stored,
        hardware.boundaries(),
        boundary,
        timeline,
        tenants,
        uses,
        flags.list());
  }

  private ServiceHour.Minute minute(
      int minute,
      Sums sums,
      LatencyTallies latencies,
      ServiceHardware hardware,
      @Nullable String boundary,
      double usefulShare) {
    Latency ttft = latencies.ttft().latency();
    Latency e2e = latencies.e2e().latency();
    return new ServiceHour.Minute(
        hour + minute * MINUTE,
        sums.get(Sum.CALLS),
        sums.get(Sum.CALLS) - sums.get(Sum.OK_CALLS),
        sums.good(),
        sums.get(Sum.UNCACHED_TOKENS_IN_FLIGHT),
        sums.get(Sum.CACHED_TOKENS_IN_FLIGHT),
        sums.get(Sum.OUTPUT_TOKENS_IN_FLIGHT),
        sums.usefulTokens(),
        sums.get(Sum.SECONDS_IN_FLIGHT) / Times.seconds(MINUTE),
        ttft.p50Ms(),
        ttft.p95Ms(),
        latencies.tpot().latency().p95Ms(),
        e2e.p50Ms(),
        e2e.p95Ms(),
        hardware.accelerators(minute),
        hardware.watts(minute, boundary),
        hardware.cost(minute),
        Ratios.times(hardware.cost(minute), usefulShare));
  }

  private OperatingPoint point(Sums sums, LatencyTallies latencies, CallJudge judge) {
    Double output = sums.get(Sum.CALLS_WITHOUT_OUTPUT) > 0 ? null : sums.get(Sum.OK_OUTPUT_TOKENS);
    Double perUser = Ratios.per(output, sums.get(Sum.SECONDS_IN_FLIGHT));
    long calls = Math.round(sums.get(Sum.CALLS));
    return new OperatingPoint(
        hour,
        hour + HostHour.NANOS,
        SECONDS,
        calls,
        Math.round(sums.get(Sum.OK_CALLS)),
        whole(sums.good()),
        Math.round(sums.get(Sum.TASKS)),
        whole(sums.successful()),
        judge.meetsSlo(whole(sums.good()), calls, perUser),
        sums.get(Sum.CALLS_WITHOUT_INPUT) > 0 ? null : Math.round(sums.get(Sum.OK_INPUT_TOKENS)),
        whole(output),
        whole(sums.usefulTokens()),
        Ratios.per(output, SECONDS),
        Ratios.per(sums.usefulTokens(), SECONDS),
        perUser,
        sums.get(Sum.SECONDS_IN_FLIGHT) / SECONDS,
        latencies.ttft().latency(),
        latencies.tpot().latency(),
        Latency.UNKNOWN,
        latencies.e2e().latency(),
        latencies.queue().latency(),
        latencies.task().latency());
  }

  private static @Nullable Long whole(@Nullable Double count) {
    return count == null ? null : Math.round(count);
  }

  /** No wording has a count, so that the flags of many hours can be said once. */
  private static Flags flags(Sums sums, Chargeback chargeback) {
    Map<FlagReason, Boolean> raised =
        Map.of(
            FlagReason.CALLS_LACK_MEASURE,
                sums.get(Sum.UNJUDGED_CALLS) + sums.get(Sum.UNJUDGED_TASKS) > 0,
            FlagReason.CALLS_LACK_TOKENS,
                sums.get(Sum.CALLS_WITHOUT_INPUT) + sums.get(Sum.CALLS_WITHOUT_OUTPUT) > 0,
            FlagReason.CALLS_UNGRADED, sums.get(Sum.UNGRADED_TASKS) > 0,
            FlagReason.CALLS_SAMPLED, sums.get(Sum.CALLS) > sums.get(Sum.STORED_CALLS),
            FlagReason.TASKS_CUT, sums.get(Sum.CUT_TASKS) > 0,
            FlagReason.TENANTS_POOLED, chargeback.hasOtherTenants());
    Flags flags = new Flags();
    raised.forEach(
        (reason, holds) -> {
          if (holds) {
            flags.raise(reason);
          }
        });
    return flags;
  }
}
