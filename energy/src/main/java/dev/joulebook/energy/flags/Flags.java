package dev.joulebook.energy.flags;

import static java.util.stream.Collectors.joining;

import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.result.Flag;
import dev.joulebook.model.result.FlagCode;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;

/** Collects a run's caveats: one flag a code, whatever the order in which they are raised. */
public final class Flags {
  private static final int MOST_MESSAGES = 3;

  private final Function<Wording, String> patterns;

  /** By code, each message under its fingerprint. */
  private final SortedMap<String, SortedMap<Long, FlagMessage>> raised = new TreeMap<>();

  public Flags() {
    this(Wording::pattern);
  }

  /** With other wordings than the shipped ones. */
  public Flags(Function<Wording, String> patterns) {
    this.patterns = patterns;
  }

  public void raise(FlagReason reason, Object... arguments) {
    add(reason.code().name(), reason.of(arguments));
  }

  /** A flag that a producer or a frozen result has already worded. Its text is an input. */
  public void passOn(String code, String text) {
    add(code, Phrase.VERBATIM.of(text));
  }

  public boolean has(FlagCode code) {
    return raised.containsKey(code.name());
  }

  /** Adds the codes and arguments, and none of the wording. */
  public void addTo(Fingerprint digest) {
    raised.forEach(
        (code, messages) -> messages.keySet().forEach(message -> digest.add(code).add(message)));
  }

  /** The flags in words, as they are stored. */
  public List<Flag> list() {
    return raised.entrySet().stream()
        .map(flag -> new Flag(flag.getKey(), join(flag.getValue().values())))
        .toList();
  }

  private void add(String code, FlagMessage message) {
    raised.computeIfAbsent(code, unused -> new TreeMap<>()).put(message.fingerprint(), message);
  }

  private String join(Collection<FlagMessage> messages) {
    List<String> all =
        messages.stream().map(each -> each.text(patterns)).distinct().sorted().toList();
    String first = all.stream().limit(MOST_MESSAGES).collect(joining(" "));
    int more = all.size() - MOST_MESSAGES;
    return more > 0 ? first + " (And " + more + " more like these.)" : first;
  }
}
