package dev.joulebook.ingest.holders;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * A holder's place on one GPU.
 *
 * @param fraction 1 for the whole GPU, also where several holders take turns on it
 */
public record Claim(Holder holder, double fraction) {
  /** The claims that one scrape of one GPU shows. Each metric repeats the slices. */
  public static List<Claim> on(Collection<Slice> slices) {
    Map<String, Set<String>> holdersBySlice = new TreeMap<>();
    Map<String, Double> shares = new HashMap<>();
    Map<String, Holder> holders = new TreeMap<>();
    for (Slice slice : slices) {
      Set<String> names = holdersBySlice.computeIfAbsent(slice.id(), unused -> new TreeSet<>());
      if (slice.share() != null) {
        shares.put(slice.id(), slice.share());
      }
      if (slice.holder() != null) {
        names.add(slice.holder().name());
        holders.putIfAbsent(slice.holder().name(), slice.holder());
      }
    }
    boolean whole = holdersBySlice.size() == 1 && shares.isEmpty();
    Map<String, Double> fractions = new TreeMap<>();
    holdersBySlice.forEach(
        (id, names) -> {
          double share = requireNonNullElse(shares.get(id), 1.0 / holdersBySlice.size());
          names.forEach(
              name -> fractions.merge(name, whole ? 1 : share / names.size(), Double::sum));
        });
    return fractions.entrySet().stream()
        .map(
            each ->
                new Claim(
                    requireNonNull(holders.get(each.getKey())),
                    // Seven sevenths may add up to a little less.
                    each.getValue() > 1 - 1e-9 ? 1 : each.getValue()))
        .toList();
  }
}
