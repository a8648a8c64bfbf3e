package dev.joulebook.model.table;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.RequestLedger;
import dev.joulebook.model.event.RunFact;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.function.Consumer;

/** What an import must know of the archive before it adds to it. */
public interface ArchiveIndex {
  /** Every run with a contract, a request or totals; a verdict or a flag alone makes no run. */
  SortedSet<String> names();

  /** The runs among these that have any request. */
  Set<String> withRequests(Collection<String> runs);

  RequestLedger ledger(String run);

  /** The readings of one host's boundary in a span, edges included. */
  List<PowerSample> readings(String host, Boundary boundary, long since, long until);

  /** The meters that have such readings. */
  Set<String> meters(String host, Boundary boundary, long since, long until);

  /** Visits the readings of these hosts' meters in a span, edges included. */
  void eachReading(
      Set<String> hosts, Set<String> meters, long since, long until, Consumer<PowerSample> visitor);

  /** Visits every event of these runs but their requests. */
  void eachFact(Collection<String> runs, Consumer<RunFact> visitor);

  /** Visits every event of a table whose columns are the fields of this type of event. */
  void eachEvent(Table table, String type, Consumer<Event> visitor);

  /** Visits the holds that begin, or the gauges read, on these hosts in a span, edges included. */
  void eachEvent(Table table, Set<String> hosts, long since, long until, Consumer<Event> visitor);

  /**
   * Visits at most {@code most} of these services' verdicts, or of their calls or spans that end in
   * a span of time, edges included.
   */
  void eachOfServices(
      Table table,
      Set<String> services,
      long since,
      long until,
      long most,
      Consumer<Event> visitor);

  /** The runs among these that an earlier release settled, or that are set aside. */
  Set<String> outdated(Collection<String> runs);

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
