package dev.joulebook.dashboards.labels;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Tells things apart by their facts. A label takes the facts that it needs to be the only one of
 * its kind, and then the other differences that matter, while it stays short.
 */
final class Contrast<T> {
  private static final int SHORT = 44;

  /** One of the things, and the facts that its label has so far. */
  private final class Item {
    final Map<String, Fact> facts = new HashMap<>();
    final List<Fact> said = new ArrayList<>();
    String label = "";

    void say(Fact fact) {
      said.add(fact);
      label = Fact.join(said, between);
    }

    /** A name often holds the engine or the hardware already. */
    boolean says(Fact fact) {
      return said.contains(fact)
          || said.stream()
              .anyMatch(
                  name -> name.rank() == 0 && spaced(name.words()).contains(spaced(fact.words())));
    }
  }

  private final Map<T, Item> items = new LinkedHashMap<>();
  private final Map<String, Fact> shared;
  private final List<String> differing;
  private final String between;

  /** {@code between} parts the facts of a label. */
  Contrast(Map<T, Map<String, Fact>> things, String between) {
    this.between = between;
    shared = common(things.values());
    Map<String, List<Fact>> byKey =
        things.values().stream()
            .flatMap(facts -> facts.values().stream())
            .filter(fact -> !shared.containsKey(fact.key()))
            .distinct()
            .sorted(Fact.IN_ORDER)
            .collect(groupingBy(Fact::key, LinkedHashMap::new, toList()));
    differing = List.copyOf(byKey.keySet());
    Set<String> brief = new HashSet<>(differing);
    brief.removeIf(key -> !areDistinctInBrief(byKey.getOrDefault(key, List.of())));
    things.forEach(
        (thing, facts) -> {
          Item item = new Item();
          facts.forEach(
              (key, fact) -> item.facts.put(key, brief.contains(key) ? fact.briefly() : fact));
          item.facts.keySet().removeAll(shared.keySet());
          items.put(thing, item);
        });
    items.values().forEach(this::sayName);
    differing.forEach(this::sayWhereNeeded);
    // A setting that the others do not even have is no difference that a reader looks for.
    Predicate<Fact> telling =
        fact ->
            fact.matters()
                && (!fact.isDetail() || byKey.getOrDefault(fact.key(), List.of()).size() > 1);
    items.values().forEach(item -> sayWhatFits(item, telling));
    items.values().forEach(this::dropRedundantName);
    makeDistinct();
  }

  /** The facts that all of them have. */
  static Map<String, Fact> common(Collection<Map<String, Fact>> all) {
    Map<String, Fact> common = new HashMap<>(all.stream().findFirst().orElse(Map.of()));
    all.forEach(facts -> common.values().removeIf(fact -> !fact.equals(facts.get(fact.key()))));
    return common;
  }

  /** Empty for a thing that is alone. */
  String label(T thing) {
    return items.getOrDefault(thing, new Item()).label;
  }

  /** The differences that matter, and for which the label had no room. */
  List<Fact> rest(T thing) {
    Item item = items.getOrDefault(thing, new Item());
    return item.facts.values().stream().filter(fact -> fact.matters() && !item.says(fact)).toList();
  }

  Map<String, Fact> shared() {
    return shared;
  }

  private static boolean areDistinctInBrief(List<Fact> facts) {
    return facts.stream().map(Fact::brief).distinct().count()
        == facts.stream().map(Fact::words).distinct().count();
  }

  private void sayName(Item item) {
    item.facts.values().stream().filter(fact -> fact.rank() == 0).forEach(item::say);
  }

  private void sayWhereNeeded(String key) {
    for (List<Item> alike :
        items.values().stream().collect(groupingBy(item -> item.label)).values()) {
      boolean parts = alike.stream().map(item -> item.facts.get(key)).distinct().count() > 1;
      for (Item item : alike) {
        Fact fact = item.facts.get(key);
        if (fact != null
            && !item.said.contains(fact)
            && (parts || (item.label.isEmpty() && fact.rank() <= Fact.MINOR))) {
          item.say(fact);
        }
      }
    }
  }

  private void sayWhatFits(Item item, Predicate<Fact> telling) {
    for (Fact fact : item.facts.values().stream().sorted(Fact.IN_ORDER).toList()) {
      if (telling.test(fact) && !item.says(fact)) {
        List<Fact> more = new ArrayList<>(item.said);
        more.add(fact);
        if (Fact.join(more, between).length() > SHORT) {
          // Or a small matter would take the place of a larger one.
          return;
        }
        item.say(fact);
      }
    }
  }

  /** Beside "vLLM 0.11", the name vllm-0.11 says nothing. */
  private void dropRedundantName(Item item) {
    Fact name = item.facts.get(Setups.NAME);
    String others =
        Fact.join(item.said.stream().filter(fact -> !fact.equals(name)).toList(), between);
    if (name != null
        && !others.isEmpty()
        && Stream.of(spaced(name.words()).strip().split(" "))
            .allMatch(word -> spaced(others).contains(" " + word + " "))) {
      item.label = others;
    }
  }

  private void makeDistinct() {
    Set<String> taken = new HashSet<>();
    for (Item item : items.values()) {
      if (item.label.isEmpty() && items.size() > 1) {
        item.label =
            item.facts.values().stream()
                .min(Fact.IN_ORDER)
                .map(Fact::words)
                .or(
                    () ->
                        differing.stream()
                            .filter(key -> !key.startsWith("("))
                            .findFirst()
                            .map(
                                key ->
                                    key.replaceFirst("^(config|workload|tags)\\.", "")
                                        + " not set"))
                .orElse("unnamed");
      }
      String label = item.label;
      for (int copy = 2; !taken.add(item.label); copy++) {
        item.label = label + " #" + copy;
      }
    }
  }

  private static String spaced(String words) {
    return " " + words.toLowerCase(Locale.ROOT).replaceAll("[\\s_(),-]+", " ") + " ";
  }
}
