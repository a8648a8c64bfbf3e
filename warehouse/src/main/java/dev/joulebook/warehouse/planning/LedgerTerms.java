package dev.joulebook.warehouse.planning;

import static dev.joulebook.warehouse.archive.StoredTerms.read;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.joulebook.model.Glob;
import dev.joulebook.model.event.Assignment;
import dev.joulebook.model.event.Host;
import dev.joulebook.model.event.Owner;
import dev.joulebook.model.event.Tariff;
import dev.joulebook.model.table.HoursOrder;
import dev.joulebook.model.table.LedgerOrder;
import dev.joulebook.warehouse.Database;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The assignments, descriptions of hosts, owner rules and tariffs that are in force, for ledger
 * orders.
 */
final class LedgerTerms {
  private final List<Owner> owners;
  private final List<Tariff> tariffs;
  private final List<Host> patterns = new ArrayList<>();
  private final Map<String, List<Host>> exact = new HashMap<>();
  private final Map<String, List<Assignment>> assignments;
  private final Map<String, List<String>> assignedGpus = new HashMap<>();

  LedgerTerms(Database database) {
    owners = read(Owner.class, "owners", "match, valid_from", database);
    tariffs = read(Tariff.class, "tariffs", "site, valid_from, valid_to", database);
    for (Host host : read(Host.class, "hosts", "host, valid_from", database)) {
      (new Glob(host.host()).isPattern()
              ? patterns
              : exact.computeIfAbsent(host.host(), unused -> new ArrayList<>()))
          .add(host);
    }
    assignments =
        read(Assignment.class, "assignments", "host, valid_from, gpus", database).stream()
            .collect(groupingBy(Assignment::host));
    assignments.forEach(
        (host, own) ->
            assignedGpus.put(
                host,
                own.stream().flatMap(each -> each.gpus().stream()).distinct().sorted().toList()));
  }

  /** The hosts that are named in full, and so cost money whether or not they are seen. */
  Set<String> namedHosts() {
    return Stream.concat(exact.keySet().stream(), assignments.keySet().stream()).collect(toSet());
  }

  List<Owner> owners() {
    return owners;
  }

  List<Tariff> tariffs(long since, long until) {
    return tariffs.stream()
        .filter(tariff -> overlaps(tariff.validFrom(), tariff.validTo(), since, until))
        .toList();
  }

  LedgerOrder.Machine machine(String name, List<HoursOrder.Hour> hours, long since, long until) {
    return new LedgerOrder.Machine(
        name,
        hours,
        Stream.concat(
                exact.getOrDefault(name, List.of()).stream(),
                patterns.stream().filter(host -> new Glob(host.host()).matches(name)))
            .filter(host -> overlaps(host.validFrom(), host.validTo(), since, until))
            .toList(),
        assignments.getOrDefault(name, List.of()).stream()
            .filter(each -> overlaps(each.validFrom(), each.validTo(), since, until))
            .toList(),
        assignedGpus.getOrDefault(name, List.of()));
  }

  private static boolean overlaps(long from, @Nullable Long to, long since, long until) {
    return from < until && (to == null || to > since);
  }
}
