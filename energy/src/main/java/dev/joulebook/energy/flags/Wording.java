package dev.joulebook.energy.flags;

import java.util.List;

/** A named pattern, with a placeholder for each argument as {@link FlagMessage} describes. */
public sealed interface Wording permits FlagReason, Phrase {
  String PER_ROW =
      "if each row holds the energy of its own interval, import the log with --energy per-row";

  String name();

  String pattern();

  default FlagMessage of(Object... arguments) {
    return new FlagMessage(this, List.of(arguments));
  }
}
