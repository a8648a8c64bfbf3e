package dev.joulebook.ingest.holders;

import dev.joulebook.model.event.Hold;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * A time within one hour for which a claim on one GPU stayed the same. It grows with each scrape.
 */
final class Stretch {
  private static final long MICROSECOND = 1000;

  final String gpu;
  final Claim claim;
  final long from;
  long to;

  Stretch(String gpu, Claim claim, long from) {
    this.gpu = gpu;
    this.claim = claim;
    this.from = from;
    to = from;
  }

  /** A hold for each holder and each time in which its GPUs stayed the same. */
  static List<Hold> asHolds(String host, Collection<Stretch> stretches) {
    List<Hold> holds = new ArrayList<>();
    for (List<Stretch> own :
        stretches.stream()
            .collect(
                Collectors.groupingBy(
                    each -> each.claim.holder().name(), TreeMap::new, Collectors.toList()))
            .values()) {
      long[] edges =
          own.stream()
              .flatMapToLong(each -> LongStream.of(each.from, each.to))
              .sorted()
              .distinct()
              .toArray();
      for (int i = 1; i < edges.length; i++) {
        addHolds(host, own, edges[i - 1], edges[i], holds);
      }
    }
    return holds;
  }

  /**
   * A hold has one fraction for all its GPUs, and its start is its identity. So a holder's slices
   * of another size begin a microsecond later.
   */
  private static void addHolds(
      String host, List<Stretch> ofHolder, long from, long to, List<Hold> holds) {
    List<Stretch> current =
        ofHolder.stream().filter(each -> each.from <= from && each.to >= to).toList();
    Map<Double, SortedSet<String>> gpusByFraction = new TreeMap<>(Comparator.reverseOrder());
    current.forEach(
        each ->
            gpusByFraction
                .computeIfAbsent(each.claim.fraction(), unused -> new TreeSet<>())
                .add(each.gpu));
    long start = from;
    for (Map.Entry<Double, SortedSet<String>> size : gpusByFraction.entrySet()) {
      Holder holder = current.get(0).claim.holder();
      if (start < to) {
        holds.add(
            new Hold(
                host,
                holder.name(),
                start,
                to,
                List.copyOf(size.getValue()),
                size.getKey() < 1 ? size.getKey() * size.getValue().size() : null,
                holder.namespace(),
                null,
                holder.labels(),
                null,
                null,
                null,
                0));
      }
      start += MICROSECOND;
    }
  }
}
