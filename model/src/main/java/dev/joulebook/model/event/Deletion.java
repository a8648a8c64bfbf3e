package dev.joulebook.model.event;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.table.UnixNanos;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes back events that were published up to an instant. Later ones count, so a name can be used
 * again. It is kept for good, so that reading the topic again does not bring them back.
 *
 * @param subject a run, or for {@link Scope#READINGS} a host
 * @param meter with the next three, which readings; null in the other scopes
 * @param deletedAt by the broker's clock; null until the archive job has stamped it
 * @param applied true in the row that says that the archive no longer holds those events
 */
public record Deletion(
    Scope scope,
    String subject,
    @Nullable String meter,
    @Nullable Boundary boundary,
    @UnixNanos @Nullable Long since,
    @UnixNanos @Nullable Long until,
    @UnixNanos @Nullable Long deletedAt,
    boolean applied)
    implements FlatEvent, Serializable {
  /** What is taken back. */
  public enum Scope {
    /** All that names a run, and the readings and gauges that were its alone. */
    RUN,
    /** What an importer made of a run's file. Amendments, verdicts and readings stay. */
    IMPORT,
    /** One meter's readings in a span, edges included. */
    READINGS
  }

  public static Deletion of(Scope scope, String run) {
    return new Deletion(scope, run, null, null, null, null, null, false);
  }

  public static Deletion ofReadings(
      String host, String meter, Boundary boundary, long since, long until) {
    return new Deletion(Scope.READINGS, host, meter, boundary, since, until, null, false);
  }

  /** The subjects of those that have this scope. */
  public static List<String> subjects(Collection<Deletion> deletions, Scope scope) {
    return deletions.stream().filter(each -> each.scope == scope).map(Deletion::subject).toList();
  }

  static Deletion read(Fields fields) {
    Scope scope = fields.required("scope", name -> fields.choice(name, List.of(Scope.values())));
    String subject = fields.required("subject", fields::name);
    Deletion deletion =
        scope == Scope.READINGS
            ? ofReadings(
                subject,
                fields.required("meter", fields::name),
                Boundary.named(fields.required("boundary", fields::name)),
                fields.required("since", fields::time),
                fields.required("until", fields::time))
            : of(scope, subject);
    if (scope == Scope.READINGS
        && requireNonNull(deletion.until) < requireNonNull(deletion.since)) {
      throw new BadInputException("until is before since; correct one of them");
    }
    Long deletedAt = fields.time("deleted_at");
    return deletedAt == null ? deletion : deletion.at(deletedAt);
  }

  /** This deletion as of an instant, unless it has an earlier one. */
  public Deletion at(long instant) {
    long earlier = Math.min(instant, requireNonNullElse(deletedAt, instant));
    return new Deletion(scope, subject, meter, boundary, since, until, earlier, false);
  }

  public Deletion asApplied() {
    return new Deletion(scope, subject, meter, boundary, since, until, deletedAt, true);
  }

  /** Whether it takes back all that another does. Both must have their time. */
  public boolean includes(Deletion other) {
    return requireNonNull(deletedAt) >= requireNonNull(other.deletedAt)
        && (at(0).equals(other.at(0))
            || (scope == Scope.RUN
                && other.scope == Scope.IMPORT
                && subject.equals(other.subject)));
  }

  /** The run or host by which its deletions are found; null for an event that none can cover. */
  public static @Nullable String subjectOf(Event event) {
    if (event instanceof Request request) {
      return request.run();
    } else if (event instanceof RunFact fact) {
      return fact.run();
    } else if (event instanceof Reject reject) {
      return reject.run();
    } else if (event instanceof Gauge gauge) {
      return gauge.host();
    }
    return event instanceof PowerSample sample ? sample.host() : null;
  }

  /** Whether it takes back this event, if that was published in time. */
  public boolean covers(Event event) {
    if (event instanceof PowerSample sample) {
      return scope == Scope.READINGS
          ? sample.host().equals(subject)
              && sample.meter().equals(meter)
              && sample.boundary() == boundary
              && sample.sampledAt() >= requireNonNull(since)
              && sample.sampledAt() <= requireNonNull(until)
          : scope == Scope.RUN && sample.host().equals(Contract.privateHost(subject));
    }
    if (event instanceof Gauge gauge) {
      return scope == Scope.RUN && gauge.host().equals(Contract.privateHost(subject));
    }
    return subject.equals(subjectOf(event))
        && (scope == Scope.RUN || (scope == Scope.IMPORT && isImported(event)));
  }

  private static boolean isImported(Event event) {
    return event instanceof RunDeclaration declaration
        ? declaration.version() == 0 && !declaration.override()
        : !(event instanceof Verdict || event instanceof Reject || event instanceof Frozen);
  }
}
