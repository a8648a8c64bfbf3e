package dev.joulebook.model.table;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.RequestLedger;
import dev.joulebook.model.event.RunFact;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;

/** What an import must know of the archive before it adds to it. */
public interface ArchiveIndex {
  /** Every run with a contract, a request or totals; a verdict or a flag alone makes no run. */
  SortedSet<String> names();

  /** The contract events, ends, totals and flags of these runs. */
  Map<String, List<RunFact>> facts(Collection<String> runs);

  /** The runs among these that have any request. */
  Set<String> withRequests(Collection<String> runs);

  RequestLedger ledger(String run);

  /** The readings of one host's boundary in a span, edges included. */
  List<PowerSample> readings(String host, Boundary boundary, long since, long until);

  /** The name, if there is such a run; else an error that names the nearest. */
  default String require(String run) {
    SortedSet<String> names = names();
    if (names.contains(run)) {
      return run;
    }
    String remedy =
        names.isEmpty()
            ? "this warehouse is empty, so check --warehouse"
            : "did you mean %s? `joulebook runs` lists them".formatted(Words.nearest(run, names));
    throw new BadInputException("there is no run " + Words.quote(run) + "; " + remedy);
  }
}
