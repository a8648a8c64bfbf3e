package dev.joulebook.server.supervision;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.partitioningBy;

import dev.joulebook.energy.ledger.ServicePart;
import dev.joulebook.model.Glob;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Assignment;
import dev.joulebook.model.event.Hold;
import dev.joulebook.model.event.Host;
import dev.joulebook.model.event.Service;
import dev.joulebook.model.live.LiveTerms;
import dev.joulebook.warehouse.archive.StoredTerms;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Picks from the stored terms what the live job needs at an instant. */
final class TermsInForce {
  /** Holds say what was seen, and come once a minute, so the latest always ended a while ago. */
  static final long HOLD_GRACE_NANOS = 180 * Times.SECOND;

  /** Holds that ended this close together were cut off by the same report. */
  private static final long SAME_REPORT_NANOS = 5 * Times.SECOND;

  private TermsInForce() {}

  /** Every service that is declared, and every host on which one has hardware. */
  static List<LiveTerms> at(long now, StoredTerms stored) {
    Map<String, Service> services = new TreeMap<>();
    stored.services().stream()
        .filter(each -> each.validFrom() <= now)
        .forEach(each -> services.put(each.service(), each));
    List<LiveTerms> terms = new ArrayList<>();
    services.values().forEach(service -> terms.add(new LiveTerms(service, null)));

    Map<String, List<Hold>> holds =
        stored.holds().stream()
            .filter(hold -> hold.validFrom() <= now && hold.validTo() > now - HOLD_GRACE_NANOS)
            .map(
                ServicePart.naming(
                    stored.owners().stream().filter(rule -> rule.validFrom() <= now).toList()))
            .collect(groupingBy(Hold::host));
    Map<String, List<Assignment>> assignments =
        stored.assignments().stream()
            .filter(each -> covers(each.validFrom(), each.validTo(), now))
            .collect(groupingBy(Assignment::host));
    Map<Boolean, List<Host>> byPattern =
        stored.hosts().stream()
            .filter(each -> covers(each.validFrom(), each.validTo(), now))
            .collect(partitioningBy(each -> new Glob(each.host()).isPattern()));
    Map<String, List<Host>> exact =
        requireNonNull(byPattern.get(false)).stream().collect(groupingBy(Host::host));
    Set<String> hosts = new TreeSet<>(holds.keySet());
    hosts.addAll(assignments.keySet());
    for (String host : hosts) {
      List<Hold> held = present(holds.getOrDefault(host, List.of()), now);
      List<Assignment> assigned = assignments.getOrDefault(host, List.of());
      if (held.stream().anyMatch(each -> each.service() != null)
          || assigned.stream().anyMatch(each -> each.service() != null)) {
        Integer accelerators =
            accelerators(host, exact.getOrDefault(host, requireNonNull(byPattern.get(true))));
        terms.add(new LiveTerms(null, new LiveTerms.Machine(host, accelerators, held, assigned)));
      }
    }
    return terms;
  }

  /**
   * Those in force, and those that were there at the host's last report unless one has followed
   * them.
   */
  private static List<Hold> present(List<Hold> holds, long now) {
    long lastEnd =
        holds.stream().mapToLong(Hold::validTo).filter(end -> end <= now).max().orElse(now);
    long lastStart = holds.stream().mapToLong(Hold::validFrom).max().orElse(now);
    return holds.stream()
        .filter(
            hold ->
                hold.validTo() > now
                    || (hold.validTo() > lastStart
                        && lastEnd - hold.validTo() <= SAME_REPORT_NANOS))
        .toList();
  }

  private static @Nullable Integer accelerators(String host, List<Host> descriptions) {
    return descriptions.stream()
        .filter(each -> new Glob(each.host()).matches(host))
        .min(
            Comparator.comparing((Host each) -> new Glob(each.host()), Glob.MOST_SPECIFIC_FIRST)
                .thenComparingLong(each -> -each.validFrom()))
        .map(Host::accelerators)
        .orElse(null);
  }

  private static boolean covers(long from, @Nullable Long to, long instant) {
    return from <= instant && (to == null || to > instant);
  }
}
