package dev.joulebook.warehouse.billing;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Assignment;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.FlatEvent;
import dev.joulebook.model.event.Usage;
import dev.joulebook.warehouse.Database;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Refuses assignments and usage that would have an hour or a token counted twice. */
public final class Overlaps {
  private static final long OPEN = Long.MAX_VALUE;

  /**
   * An assignment or usage, as far as overlaps go.
   *
   * @param owner those of different owners never overlap
   * @param parts its GPUs; empty for all
   */
  private record Claimed(
      FlatEvent event,
      String owner,
      List<String> parts,
      long from,
      long to,
      int version,
      boolean stored) {
    List<Object> identity() {
      return List.of(parts, from);
    }
  }

  private Overlaps() {}

  /**
   * Checks new events against each other and the stored ones, and returns what the user should
   * know.
   */
  public static List<String> check(List<FlatEvent> events, Database database) {
    Map<String, List<Claimed>> byOwner = new TreeMap<>();
    events.stream()
        .filter(event -> event instanceof Assignment || event instanceof Usage)
        .map(event -> claim(event, false))
        .forEach(
            each -> byOwner.computeIfAbsent(each.owner(), owner -> new ArrayList<>()).add(each));
    for (FlatEvent event : stored(events, database)) {
      Claimed held = claim(event, true);
      byOwner.getOrDefault(held.owner(), new ArrayList<>()).add(held);
    }
    List<String> notes = new ArrayList<>();
    byOwner.values().forEach(claims -> sweep(winners(claims), notes));
    return notes.size() <= 3
        ? notes
        : List.of(notes.get(0) + " (and " + (notes.size() - 1) + " more like it)");
  }

  private static List<FlatEvent> stored(List<FlatEvent> events, Database database) {
    List<Fields> rows = new ArrayList<>();
    if (!Event.only(Assignment.class, events).isEmpty()) {
      rows.addAll(
          database.query("SELECT DISTINCT 'assignment' AS type, * FROM _assignments").named());
    }
    List<Usage> usage = Event.only(Usage.class, events);
    if (!usage.isEmpty()) {
      rows.addAll(
          database
              .query(
                  """
          SELECT DISTINCT 'usage' AS type, * FROM _usage
          SEMI JOIN (SELECT team, model, started_at FROM _usage WHERE epoch_ns(ended_at) > ? AND epoch_ns(started_at) < ?) USING (team, model, started_at)
          WHERE coalesce(source, '') IN (SELECT unnest(from_json(?, '["VARCHAR"]')))
          """,
                  usage.stream().mapToLong(Usage::startedAt).min().orElseThrow(),
                  usage.stream().mapToLong(Usage::endedAt).max().orElseThrow(),
                  Json.write(
                      usage.stream()
                          .map(each -> requireNonNullElse(each.source(), ""))
                          .distinct()
                          .toList()))
              .named());
    }
    return rows.stream().map(row -> (FlatEvent) EventReader.read(row)).toList();
  }

  private static Claimed claim(FlatEvent event, boolean stored) {
    if (event instanceof Assignment held) {
      return new Claimed(
          held,
          held.host(),
          held.gpus(),
          held.validFrom(),
          requireNonNullElse(held.validTo(), OPEN),
          held.version(),
          stored);
    }
    Usage usage = (Usage) event;
    return new Claimed(
        usage,
        Json.write(Arrays.asList(usage.team(), usage.model(), usage.source())),
        List.of(),
        usage.startedAt(),
        usage.endedAt(),
        usage.version(),
        stored);
  }

  private static List<Claimed> winners(List<Claimed> claims) {
    Map<List<Object>, Claimed> winners = new HashMap<>();
    claims.sort(
        Comparator.comparingInt(Claimed::version).thenComparing(Claimed::stored).reversed());
    for (Claimed claim : claims) {
      Claimed held = winners.putIfAbsent(claim.identity(), claim);
      if (held != null
          && !claim.stored()
          && held.version() == claim.version()
          && !held.event().equals(claim.event())) {
        throw new BadInputException(
            "%s and %s begin together and differ; to replace one, give the other version %d"
                .formatted(describe(held), describe(claim), held.version() + 1));
      }
    }
    return winners.values().stream()
        .filter(claim -> claim.from() < claim.to())
        .sorted(
            Comparator.comparingLong(Claimed::from)
                .thenComparing(claim -> claim.parts().toString()))
        .toList();
  }

  private static void sweep(List<Claimed> inOrder, List<String> notes) {
    List<Claimed> current = new ArrayList<>();
    for (Claimed next : inOrder) {
      current.removeIf(held -> held.to() <= next.from());
      for (Claimed held : List.copyOf(current)) {
        boolean fresh = !held.stored() || !next.stored();
        if (held.to() == OPEN && held.parts().equals(next.parts())) {
          current.remove(held);
          if (fresh) {
            notes.add(
                describe(held)
                    + " has no valid_to, so it ends where "
                    + describe(next)
                    + " begins");
          }
        } else if (fresh
            && (held.parts().isEmpty()
                || next.parts().isEmpty()
                || !Collections.disjoint(held.parts(), next.parts()))) {
          throw new BadInputException(
              "%s overlaps %s; end the first where the second begins (a stored one changes with a higher version)"
                  .formatted(describe(held), describe(next)));
        }
      }
      current.add(next);
    }
  }

  private static String describe(Claimed claim) {
    String what =
        claim.event() instanceof Usage usage
            ? "usage of %s by %s".formatted(usage.model(), usage.team())
            : "assignment of %s%s to %s"
                .formatted(
                    claim.owner(),
                    claim.parts().isEmpty() ? "" : " (" + Words.some(claim.parts()) + ")",
                    requireNonNullElse(((Assignment) claim.event()).team(), "nobody"));
    return "the %s%s from %s%s"
        .formatted(
            claim.stored() ? "stored " : "",
            what,
            Times.instant(claim.from()),
            claim.to() == OPEN ? "" : " to " + Times.instant(claim.to()));
  }
}
