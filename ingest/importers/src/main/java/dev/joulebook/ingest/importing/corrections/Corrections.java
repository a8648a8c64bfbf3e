package dev.joulebook.ingest.importing.corrections;

import static java.util.stream.Collectors.toUnmodifiableSet;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Assignment;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.EventSchema;
import dev.joulebook.model.event.EventWriter;
import dev.joulebook.model.event.FlatEvent;
import dev.joulebook.model.event.Host;
import dev.joulebook.model.event.Owner;
import dev.joulebook.model.event.Service;
import dev.joulebook.model.event.Tariff;
import dev.joulebook.model.table.ArchiveIndex;
import dev.joulebook.model.table.Table;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Checks host rates, owner rules, services, assignments and tariffs against each other and the
 * stored ones, so that a change is never stored without effect and without a word.
 */
public final class Corrections {
  /** What may happen to stored terms. */
  public enum Mode {
    /** Only a higher version changes one. */
    ADD,
    /** Those that the events differ from are corrected. */
    REPLACE,
    /** As well, the host rates, owner rules and services that the events lack are withdrawn. */
    PRUNE
  }

  /**
   * What a check has decided.
   *
   * @param events to store in place of the given ones
   * @param notes what the user should know
   */
  public record Outcome(List<FlatEvent> events, List<String> notes) {}

  private static final List<Class<? extends FlatEvent>> BY_IDENTITY =
      List.of(Host.class, Owner.class, Assignment.class, Service.class);

  private final Mode mode;
  private final List<FlatEvent> events = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();
  private final List<String> replaced = new ArrayList<>();
  private final List<String> outranked = new ArrayList<>();

  private Corrections(Mode mode) {
    this.mode = mode;
  }

  /** Whether {@link #check} has a say on the event. */
  public static boolean covers(Event event) {
    return event instanceof Tariff || BY_IDENTITY.contains(event.getClass());
  }

  /** Throws a {@link BadInputException} for a contradiction. Events of other types pass. */
  public static Outcome check(List<FlatEvent> given, ArchiveIndex archive, Mode mode) {
    Corrections all = new Corrections(mode);
    given.stream().filter(event -> !covers(event)).forEach(all.events::add);
    for (Class<? extends FlatEvent> type : BY_IDENTITY) {
      List<FlatEvent> own = given.stream().filter(type::isInstance).toList();
      if (!own.isEmpty()) {
        all.check(byIdentity(own), byIdentity(stored(archive, type)));
      }
    }
    if (!all.replaced.isEmpty()) {
      all.notes.add("replaces the stored " + Words.some(all.replaced));
    }
    if (!all.outranked.isEmpty()) {
      all.notes.add(
          "no effect from the %s, as a correction is stored; to go back, import with --replace"
              .formatted(Words.some(all.outranked)));
    }
    List<Tariff> tariffs = Event.only(Tariff.class, given);
    if (!tariffs.isEmpty()) {
      all.events.addAll(
          TariffCorrections.check(
              tariffs, stored(archive, Tariff.class), mode != Mode.ADD, all.notes));
    }
    return new Outcome(all.events, all.notes);
  }

  /**
   * For events that are stored as they are: it also refuses those that would need others to take
   * effect.
   */
  public static void requireAsGiven(List<FlatEvent> given, ArchiveIndex archive) {
    Set<Rate> rates =
        Event.only(Tariff.class, given).stream()
            .flatMap(tariff -> Rate.of(tariff).stream())
            .collect(toUnmodifiableSet());
    for (Tariff needed : Event.only(Tariff.class, check(given, archive, Mode.ADD).events())) {
      if (!rates.containsAll(Rate.of(needed))) {
        throw new BadInputException(
            "a shorter tariff of site %s at %s would outrank this correction; send it in the spans of the stored series, or use joulebook import"
                .formatted(needed.site(), Times.instant(needed.validFrom())));
      }
    }
  }

  private void check(
      Map<List<Object>, List<FlatEvent>> given, Map<List<Object>, List<FlatEvent>> stored) {
    List<FlatEvent> standing = new ArrayList<>();
    given.forEach(
        (identity, own) -> {
          FlatEvent best = highest(own);
          for (FlatEvent other : own) {
            if (Versions.of(other) < Versions.of(best)) {
              events.add(other);
            } else if (!other.equals(best)) {
              throw new BadInputException(
                  "two entries for the %s begin together and differ in %s; keep one, or give the other version %d"
                      .formatted(
                          describe(best),
                          Words.some(Versions.differences(best, other)),
                          Versions.of(best) + 1));
            }
          }
          standing.add(best);
          events.add(against(best, stored.getOrDefault(identity, List.of())));
        });
    if (mode != Mode.ADD) {
      stored.keySet().removeAll(given.keySet());
      leaveOut(stored.values().stream().map(Corrections::highest).toList(), standing);
    }
  }

  private FlatEvent against(FlatEvent event, List<FlatEvent> stored) {
    int version = Versions.of(event);
    int top = stored.stream().mapToInt(Versions::of).max().orElse(-1);
    if (version > top) {
      return event;
    }
    // Through Kafka, several may have the highest version.
    FlatEvent rival =
        stored.stream()
            .filter(
                each -> Versions.of(each) == top && !Versions.differences(event, each).isEmpty())
            .findFirst()
            .orElse(null);
    if (rival == null) {
      return highest(stored);
    }
    if (mode != Mode.ADD) {
      replaced.add(
          "%s (%s)"
              .formatted(describe(event), String.join(", ", Versions.differences(event, rival))));
      return Versions.with(event, top + 1);
    }
    if (!stored.contains(event) && stored.stream().anyMatch(each -> Versions.of(each) == version)) {
      throw new BadInputException(
          "the %s and the stored one begin together and differ in %s; to correct the stored one, import with --replace, or give the other version %d"
              .formatted(describe(event), Words.some(Versions.differences(event, rival)), top + 1));
    }
    outranked.add(describe(event));
    return event;
  }

  /**
   * An entry that was deleted from the file cannot be told from one of another file, so it stays
   * unless asked.
   */
  private void leaveOut(List<FlatEvent> absent, List<FlatEvent> given) {
    List<String> names = new ArrayList<>();
    for (FlatEvent event : absent) {
      FlatEvent withdrawn = withdrawn(event, given);
      if (!Versions.differences(event, withdrawn).isEmpty()) {
        names.add(describe(event));
        if (mode == Mode.PRUNE) {
          events.add(Versions.with(withdrawn, Versions.of(event) + 1));
        }
      }
    }
    if (!names.isEmpty()) {
      notes.add(
          mode == Mode.PRUNE
              ? "withdraws the stored " + Words.some(names)
              : "stored, not in this import, and still in force: the %s; --prune withdraws what an import lacks"
                  .formatted(Words.some(names)));
    }
  }

  private static FlatEvent withdrawn(FlatEvent event, List<FlatEvent> given) {
    if (event instanceof Host host) {
      return Objects.equals(host.validTo(), host.validFrom())
          ? host
          : new Host(
              host.host(),
              host.validFrom(),
              host.validFrom(),
              null,
              null,
              null,
              null,
              null,
              null,
              null,
              null,
              null,
              null,
              null,
              0);
    } else if (event instanceof Owner rule) {
      // A rule has no end, and ends the one before it; so it is made to say what that one says.
      return Event.only(Owner.class, given).stream()
          .filter(each -> each.match().equals(rule.match()) && each.validFrom() < rule.validFrom())
          .max(Comparator.comparingLong(Owner::validFrom))
          .map(
              before ->
                  new Owner(
                      rule.match(),
                      rule.validFrom(),
                      before.team(),
                      before.service(),
                      before.costCenter(),
                      0))
          .orElse(new Owner(rule.match(), rule.validFrom(), null, null, null, 0));
    } else if (event instanceof Service terms) {
      Map<String, @Nullable Object> values =
          Event.only(Service.class, given).stream()
              .filter(
                  each ->
                      each.service().equals(terms.service())
                          && each.validFrom() < terms.validFrom())
              .max(Comparator.comparingLong(Service::validFrom))
              .map(before -> Json.readObject(EventWriter.line(before)))
              .orElseGet(LinkedHashMap::new);
      values.putAll(
          Map.of("type", "service", "service", terms.service(), "valid_from", terms.validFrom()));
      return (FlatEvent) EventReader.read(new Fields(values, null));
    }
    return event;
  }

  private static FlatEvent highest(List<FlatEvent> versions) {
    return Collections.max(versions, Comparator.comparingInt(Versions::of));
  }

  private static <T extends FlatEvent> List<T> stored(ArchiveIndex archive, Class<T> type) {
    List<T> stored = new ArrayList<>();
    archive.eachEvent(
        Table.of(type), EventSchema.typeOf(type), event -> stored.add(type.cast(event)));
    return stored;
  }

  private static Map<List<Object>, List<FlatEvent>> byIdentity(List<? extends FlatEvent> events) {
    Map<List<Object>, List<FlatEvent>> groups = new LinkedHashMap<>();
    events.forEach(
        event -> groups.computeIfAbsent(identity(event), unused -> new ArrayList<>()).add(event));
    return groups;
  }

  private static List<Object> identity(FlatEvent event) {
    if (event instanceof Host host) {
      return List.of(host.host(), host.validFrom());
    } else if (event instanceof Owner rule) {
      return List.of(rule.match(), rule.validFrom());
    } else if (event instanceof Service terms) {
      return List.of(terms.service(), terms.validFrom());
    }
    Assignment assignment = (Assignment) event;
    return List.of(assignment.host(), assignment.gpus(), assignment.validFrom());
  }

  private static String describe(FlatEvent event) {
    if (event instanceof Host host) {
      return "host rate of " + host.host() + since(host.validFrom());
    } else if (event instanceof Owner rule) {
      return "owner rule " + rule.match() + since(rule.validFrom());
    } else if (event instanceof Service terms) {
      return "service " + terms.service() + since(terms.validFrom());
    }
    Assignment held = (Assignment) event;
    return "assignment of "
        + held.host()
        + (held.gpus().isEmpty() ? "" : " (" + Words.some(held.gpus()) + ")")
        + since(held.validFrom());
  }

  private static String since(long validFrom) {
    return validFrom == Times.BEGINNING ? "" : " from " + Times.instant(validFrom);
  }
}
