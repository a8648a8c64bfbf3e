package dev.joulebook.ingest.importing.calls;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The names that a reader takes from a record. Whatever is not listed here is never held, which is
 * how prompts and identities stay out. Once its terms are made, any thread may use it.
 */
public final class Vocabulary {
  /** The names of one thing, best first. */
  public record Term(List<String> names, int[] positions) {}

  private final Map<String, Integer> positions = new HashMap<>();
  private final Set<String> prefixes = new HashSet<>();

  public Term term(String... names) {
    return term(List.of(names));
  }

  /** The user's names, or the source's own if the user gives none. */
  public Term termOr(List<String> mapped, String... defaults) {
    return mapped.isEmpty() ? term(defaults) : term(mapped);
  }

  public Term term(List<String> names) {
    for (String name : names) {
      positions.putIfAbsent(name, positions.size());
      for (int dot = name.indexOf('.'); dot > 0; dot = name.indexOf('.', dot + 1)) {
        prefixes.add(name.substring(0, dot));
      }
    }
    return new Term(names, names.stream().mapToInt(this::positionOf).toArray());
  }

  /** Negative for a name that is not wanted. */
  public int positionOf(String name) {
    return positions.getOrDefault(name, -1);
  }

  /** Whether a wanted name goes on from this one, after a dot. */
  public boolean isPrefix(String name) {
    return prefixes.contains(name);
  }

  /** The wanted names without a dot, and the first parts of the others. */
  public List<String> roots() {
    return positions.keySet().stream()
        .map(name -> name.split("\\.")[0])
        .distinct()
        .sorted()
        .toList();
  }

  public Attributes newRecord() {
    return new Attributes(positions.size());
  }
}
