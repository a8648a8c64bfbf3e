package dev.joulebook.dashboards.labels;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/**
 * One thing that is true of a run, in words.
 *
 * @param key a contract key or param; {@code config.tp} for one setting within a key
 * @param rank the lower, the sooner a label says it
 * @param brief takes the place of {@code words} wherever it still tells the values apart
 */
record Fact(String key, int rank, String words, String brief) {
  /** From this rank on, a fact is only said where nothing else tells two things apart. */
  static final int MINOR = 100;

  static final Comparator<Fact> IN_ORDER =
      Comparator.comparingInt(Fact::rank).thenComparing(Fact::key);

  Fact(String key, int rank, String words) {
    this(key, rank, words, words);
  }

  boolean matters() {
    return rank < MINOR;
  }

  Fact briefly() {
    return new Fact(key, rank, brief);
  }

  /** One of a tool's many settings, as opposed to a whole key. */
  boolean isDetail() {
    return key.matches("(?s)(config|workload|tags)\\..*");
  }

  /** The first few, and how many more there are. */
  static String some(Collection<Fact> facts, int most) {
    int more = facts.size() - most;
    return more <= 1
        ? join(facts, ", ")
        : join(facts.stream().sorted(IN_ORDER).limit(most).toList(), ", ")
            + " and "
            + more
            + " more settings";
  }

  /** As one phrase, in which a count of accelerators joins their kind. */
  static String join(Collection<Fact> facts, String between) {
    List<Fact> sorted = facts.stream().sorted(IN_ORDER).toList();
    boolean kind = sorted.stream().anyMatch(fact -> fact.key.equals("accelerator"));
    String count =
        sorted.stream()
            .filter(fact -> fact.key.equals("accelerators"))
            .map(fact -> fact.words.replaceFirst(" .*", " x "))
            .collect(joining());
    return sorted.stream()
        .filter(fact -> !(kind && fact.key.equals("accelerators")))
        .map(fact -> (fact.key.equals("accelerator") ? count : "") + fact.words)
        .collect(joining(between));
  }
}
