package dev.joulebook.energy;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.Totals;
import dev.joulebook.model.result.Latency;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/** Each latency of a set of ok requests. */
final class Latencies {
  private Latencies() {}

  static Latency ttft(List<Request> ok) {
    return over(
        ok,
        r -> r.firstTokenAt() != null,
        r -> (double) (requireNonNull(r.firstTokenAt()) - r.sentAt()));
  }

  static Latency e2e(List<Request> ok) {
    return over(ok, r -> true, r -> (double) (r.endedAt() - r.sentAt()));
  }

  static Latency queue(List<Request> ok) {
    return over(
        ok,
        r -> r.scheduledAt() != null,
        r -> (double) (r.sentAt() - requireNonNull(r.scheduledAt())));
  }

  static Latency tpot(List<Request> ok) {
    return over(
        ok,
        r -> r.firstTokenAt() != null && laterTokens(r) > 0,
        r -> (r.endedAt() - requireNonNull(r.firstTokenAt())) / (double) laterTokens(r));
  }

  static Latency reported(Totals totals, String name) {
    Map<String, Double> known = totals.latenciesMs();
    return new Latency(
        known.get(name + "_mean_ms"),
        known.get(name + "_p50_ms"),
        known.get(name + "_p90_ms"),
        known.get(name + "_p95_ms"),
        known.get(name + "_p99_ms"),
        known.get(name + "_p999_ms"));
  }

  private static int laterTokens(Request request) {
    return requireNonNullElse(request.outputTokens(), 0) - request.firstChunkTokens();
  }

  private static Latency over(
      List<Request> ok, Predicate<Request> measured, ToDoubleFunction<Request> nanos) {
    return Percentiles.latency(ok.stream().filter(measured).mapToDouble(nanos).map(n -> n / 1e6));
  }
}
