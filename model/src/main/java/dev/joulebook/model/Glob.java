package dev.joulebook.model;

import java.util.Comparator;

/** A name in which each {@code *} matches any text. */
public record Glob(String text) {
  /** A plain name comes first, and then those with more other characters. */
  public static final Comparator<Glob> MOST_SPECIFIC_FIRST =
      Comparator.comparing(Glob::isPattern)
          .thenComparing(glob -> -glob.text.replace("*", "").length())
          .thenComparing(Glob::text);

  public boolean isPattern() {
    return text.contains("*");
  }

  /** Not by a regular expression, which many stars would make take exponential time. */
  public boolean matches(String name) {
    String[] parts = text.split("\\*", -1);
    if (parts.length == 1 || !name.startsWith(parts[0])) {
      return name.equals(text);
    }
    int at = parts[0].length();
    for (int i = 1; i < parts.length - 1; i++) {
      int found = name.indexOf(parts[i], at);
      if (found < 0) {
        return false;
      }
      at = found + parts[i].length();
    }
    return name.substring(at).endsWith(parts[parts.length - 1]);
  }
}
