package dev.joulebook.ingest.importing.corrections;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toList;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Tariff;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;

/**
 * Checks one figure of one site against what is stored of it.
 *
 * <p>The ledger takes each span's highest version, and then the shortest span that covers an
 * instant. No tariff can be withdrawn, so a correction that is longer than what it corrects is also
 * stored in pieces as short as that.
 */
final class TariffCorrections {
  private static final Comparator<Rate> SHORTEST =
      Comparator.<Rate>comparingLong(rate -> rate.span().length())
          .thenComparingLong(rate -> -rate.span().from());

  /** A stretch of time, and the rate that the ledger takes for it. */
  private record InForce(Rate.Span span, Rate rate) {}

  private final boolean replace;
  private final Map<Rate.Span, List<Rate>> known = new HashMap<>();
  private final NavigableMap<Long, InForce> timeline = new TreeMap<>();
  private long replaced;
  private long outranked;

  private TariffCorrections(List<Rate> stored, boolean replace) {
    this.replace = replace;
    stored.forEach(this::know);
  }

  /** The tariffs to store in place of the given ones. */
  static List<Tariff> check(
      List<Tariff> given, List<Tariff> stored, boolean replace, List<String> notes) {
    Map<Rate.Series, List<Rate>> held = bySeries(stored);
    Map<Rate, List<Rate>> outcomes = new HashMap<>();
    bySeries(given)
        .forEach(
            (series, rates) -> {
              TariffCorrections one =
                  new TariffCorrections(held.getOrDefault(series, List.of()), replace);
              rates.stream()
                  .distinct()
                  .collect(groupingBy(Rate::version, TreeMap::new, toList()))
                  .values()
                  .forEach(sameVersion -> one.add(sameVersion, outcomes));
              one.note(series, notes);
            });
    Set<Tariff> tariffs = new LinkedHashSet<>();
    for (Tariff tariff : given) {
      List<Rate> rates = Rate.of(tariff);
      List<Rate> outcome =
          rates.stream().flatMap(rate -> requireNonNull(outcomes.get(rate)).stream()).toList();
      tariffs.addAll(
          outcome.equals(rates) ? List.of(tariff) : outcome.stream().map(Rate::toTariff).toList());
    }
    return List.copyOf(tariffs);
  }

  private static Map<Rate.Series, List<Rate>> bySeries(List<Tariff> tariffs) {
    return tariffs.stream()
        .flatMap(tariff -> Rate.of(tariff).stream())
        .collect(groupingBy(Rate::series, LinkedHashMap::new, toList()));
  }

  private void add(List<Rate> rates, Map<Rate, List<Rate>> outcomes) {
    requireAgreement(rates);
    layOut();
    rates.forEach(rate -> outcomes.put(rate, place(rate)));
    rates.forEach(rate -> requireNonNull(outcomes.get(rate)).forEach(this::know));
  }

  private static void requireAgreement(List<Rate> rates) {
    Rate furthest = null;
    for (Rate rate :
        rates.stream().sorted(Comparator.comparingLong(each -> each.span().from())).toList()) {
      if (furthest != null && furthest.span().to() > rate.span().from() && !furthest.agrees(rate)) {
        throw new BadInputException(
            "%s is given as both %s and %s; keep one, give each place its own site, or make a standing rate the host's"
                .formatted(name(rate.series()), furthest.describe(), rate.describe()));
      }
      furthest = furthest == null || rate.span().to() > furthest.span().to() ? rate : furthest;
    }
  }

  /** What to store for a rate: nothing if it is known. */
  private List<Rate> place(Rate rate) {
    List<Rate> same = known.getOrDefault(rate.span(), List.of());
    List<InForce> rivals =
        timeline
            .subMap(
                requireNonNullElse(timeline.floorKey(rate.span().from()), rate.span().from()),
                rate.span().to())
            .values()
            .stream()
            .filter(each -> each.span().to() > rate.span().from() && !each.rate().agrees(rate))
            .toList();
    if (rivals.isEmpty()) {
      return same.isEmpty() || rate.version() > standing(same).version()
          ? List.of(rate)
          : List.of();
    }
    if (!replace && rivals.stream().anyMatch(rival -> rival.rate().version() >= rate.version())) {
      return yieldTo(rivals, rate, same);
    }
    replaced++;
    Map<Rate.Span, Rate> correction = new LinkedHashMap<>();
    correction.put(rate.span(), winning(rate, rate.span()));
    for (InForce rival : rivals) {
      if (rival.rate().span().length() <= rate.span().length()) {
        Rate.Span piece =
            new Rate.Span(
                Math.max(rival.span().from(), rate.span().from()),
                Math.min(rival.span().to(), rate.span().to()));
        correction.put(piece, winning(rate, piece));
      }
    }
    return List.copyOf(correction.values());
  }

  /** A file from before a correction may come again; anything else that disagrees is refused. */
  private List<Rate> yieldTo(List<InForce> rivals, Rate rate, List<Rate> same) {
    boolean older =
        !same.isEmpty()
            && standing(same).version() > rate.version()
            && same.stream().noneMatch(each -> each.version() == rate.version());
    if (!older && !same.contains(rate)) {
      Rate rival = standing(rivals.stream().map(InForce::rate).toList());
      throw new BadInputException(
          "%s is %s, but the stored series has %s; to correct that, import with --replace, or give the new one version %d"
              .formatted(
                  name(rate.series()), rate.describe(), rival.describe(), rival.version() + 1));
    }
    outranked++;
    return List.of();
  }

  private Rate winning(Rate rate, Rate.Span span) {
    List<Rate> same = known.get(span);
    return rate.over(
        span, Math.max(rate.version(), same == null ? 0 : standing(same).version() + 1));
  }

  private void know(Rate rate) {
    known.computeIfAbsent(rate.span(), unused -> new ArrayList<>()).add(rate);
  }

  /** As the view {@code tariffs} chooses. */
  private static Rate standing(List<Rate> versions) {
    return Collections.max(
        versions, Comparator.comparingInt(Rate::version).thenComparingDouble(Rate::value));
  }

  private void layOut() {
    timeline.clear();
    Deque<Rate> coming =
        known.values().stream()
            .map(TariffCorrections::standing)
            .sorted(Comparator.comparingLong(rate -> rate.span().from()))
            .collect(toCollection(ArrayDeque::new));
    long[] edges =
        known.keySet().stream()
            .flatMapToLong(span -> LongStream.of(span.from(), span.to()))
            .sorted()
            .distinct()
            .toArray();
    PriorityQueue<Rate> begun = new PriorityQueue<>(SHORTEST);
    for (int i = 0; i + 1 < edges.length; i++) {
      while (!coming.isEmpty() && coming.getFirst().span().from() == edges[i]) {
        begun.add(coming.removeFirst());
      }
      while (!begun.isEmpty() && begun.element().span().to() <= edges[i]) {
        begun.remove();
      }
      if (!begun.isEmpty()) {
        timeline.put(edges[i], new InForce(new Rate.Span(edges[i], edges[i + 1]), begun.element()));
      }
    }
  }

  private void note(Rate.Series series, List<String> notes) {
    if (replaced > 0) {
      notes.add("replaces %s in %s".formatted(name(series), Words.count(replaced, "span")));
    }
    if (outranked > 0) {
      notes.add(
          "no effect from %s in %s, as a correction is stored; to go back, import with --replace"
              .formatted(name(series), Words.count(outranked, "span")));
    }
  }

  private static String name(Rate.Series series) {
    return "the %s of site %s".formatted(series.figure().field(), series.site());
  }
}
