package dev.joulebook.energy;

import static java.util.stream.Collectors.joining;

import dev.joulebook.model.result.Flag;
import dev.joulebook.model.result.FlagCode;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** Collects a run's caveats: one flag a code, whatever the order in which they are raised. */
final class Flags {
  private static final int MOST_MESSAGES = 3;

  private final SortedMap<String, SortedSet<String>> messages = new TreeMap<>();

  void raise(FlagCode code, String message) {
    raise(code.name(), message);
  }

  void raise(String code, String message) {
    messages.computeIfAbsent(code, unused -> new TreeSet<>()).add(message);
  }

  List<Flag> list() {
    return messages.entrySet().stream()
        .map(flag -> new Flag(flag.getKey(), join(flag.getValue())))
        .toList();
  }

  private static String join(SortedSet<String> all) {
    String first = all.stream().limit(MOST_MESSAGES).collect(joining(" "));
    int more = all.size() - MOST_MESSAGES;
    return more > 0 ? first + " (And " + more + " more like these.)" : first;
  }
}
