package dev.joulebook.server.api;

import dev.joulebook.model.Words;
import dev.joulebook.model.contract.ContractHistory;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.RequestLedger;
import dev.joulebook.model.event.RunDeclaration;
import dev.joulebook.model.event.RunEnd;
import dev.joulebook.model.event.RunFact;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Tells whether events that come under a run's name are of another run than the one held. */
record RunConflicts(String run, List<RunFact> held, List<Event> incoming) {
  /** Only events of equal version can contradict each other: a higher one corrects. */
  Optional<String> ofFacts() {
    for (RunFact fact : Event.only(RunFact.class, incoming)) {
      for (RunFact other : held.contains(fact) ? List.<RunFact>of() : held) {
        if (other.version() == fact.version() && other.getClass() == fact.getClass()) {
          Optional<String> difference = difference(other, fact);
          if (difference.isPresent()) {
            return difference.map(this::taken);
          }
        }
      }
    }
    return Optional.empty();
  }

  /** Whether requests come for a run that is whole, or with a second start or end of it. */
  boolean mayBeAnotherRun(boolean complete) {
    return incoming.stream().anyMatch(Request.class::isInstance)
        && (complete
            || (RunEnd.among(held).isPresent()
                && incoming.stream().anyMatch(RunFact.class::isInstance)));
  }

  Optional<String> ofRequests(RequestLedger stored) {
    RequestLedger requests = new RequestLedger();
    Event.only(Request.class, incoming).forEach(requests::add);
    long all = stored.size() + requests.countAbsentFrom(stored);
    long declared =
        RunEnd.among(Stream.concat(held.stream(), incoming.stream()).toList())
            .map(RunEnd::requests)
            .orElse(0L);
    return requests.countContradictedBy(stored) > 0 || all > Math.max(declared, stored.size())
        ? Optional.of(taken("other requests"))
        : Optional.empty();
  }

  private static Optional<String> difference(RunFact held, RunFact incoming) {
    if (held instanceof RunDeclaration first && incoming instanceof RunDeclaration second) {
      return new ContractHistory(List.of(first, second))
          .conflicts().stream()
              .findFirst()
              .map(
                  key ->
                      "%s %s"
                          .formatted(
                              key.label(),
                              Words.quote(String.valueOf(first.contract().value(key)))));
    }
    return Optional.of(
        held instanceof RunEnd end ? Words.count(end.requests(), "request") : "other totals");
  }

  private String taken(String what) {
    return "the warehouse already has a run %s, with %s; give this one another name, or a higher version if it corrects that one"
        .formatted(Words.quote(run), what);
  }
}
