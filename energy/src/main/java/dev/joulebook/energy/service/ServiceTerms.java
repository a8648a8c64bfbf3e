package dev.joulebook.energy.service;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.energy.workload.CallJudge;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.event.Service;
import dev.joulebook.model.result.ServiceHour;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The {@code service} events, by when each is in force. */
public final class ServiceTerms {
  private final Map<String, NavigableMap<Long, Service>> byService = new HashMap<>();
  private final IdentityHashMap<Service, CallJudge> judges = new IdentityHashMap<>();
  private final CallJudge withoutSlo = new CallJudge(Contract.EMPTY);

  /** {@code services} has only the highest version of each. */
  public ServiceTerms(List<Service> services) {
    services.forEach(
        each ->
            byService
                .computeIfAbsent(each.service(), unused -> new TreeMap<>())
                .put(each.validFrom(), each));
  }

  public @Nullable Service at(String service, long instant) {
    NavigableMap<Long, Service> own = byService.get(service);
    Map.Entry<Long, Service> last = own == null ? null : own.floorEntry(instant);
    return last == null ? null : last.getValue();
  }

  public CallJudge judgeAt(String service, long instant) {
    Service terms = at(service, instant);
    return terms == null
        ? withoutSlo
        : judges.computeIfAbsent(terms, each -> new CallJudge(each.criterion()));
  }

  /** A weight that is not declared is the assumed one. */
  public ServiceHour.Weights weightsAt(String service, long instant) {
    ServiceHour.Weights assumed = ServiceHour.Weights.ASSUMED;
    Service terms = at(service, instant);
    if (terms == null) {
      return assumed;
    }
    boolean whole =
        terms.inputWeight() != null && terms.cachedWeight() != null && terms.outputWeight() != null;
    return new ServiceHour.Weights(
        terms.calibrated()
            ? ServiceHour.Basis.CALIBRATED
            : whole ? ServiceHour.Basis.DECLARED : ServiceHour.Basis.ASSUMED,
        requireNonNullElse(terms.inputWeight(), assumed.input()),
        requireNonNullElse(terms.cachedWeight(), assumed.cached()),
        requireNonNullElse(terms.outputWeight(), assumed.output()));
  }
}
