package dev.joulebook.model;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Small helpers for names and messages. */
public final class Words {
  private static final int QUOTE_LIMIT = 60;

  private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

  private static final Pattern UNSAFE = Pattern.compile("[\\p{Cc}\\u202A-\\u202E\\u2066-\\u2069]");

  private Words() {}

  /** The public spelling of an enum constant. */
  public static String label(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  /** A user's value, short enough for a one-line message. */
  public static String quote(Object value) {
    return "'" + shorten(value.toString(), QUOTE_LIMIT).replaceAll("\\p{Cntrl}", " ") + "'";
  }

  /**
   * Users' text stays text: it cannot move the cursor, recolour the screen or turn a line around.
   */
  public static String safe(String text) {
    return UNSAFE.matcher(text).replaceAll(" ");
  }

  /** Text with a visible sign, such as ␛, for each control character. */
  public static String visible(String text) {
    return CONTROL
        .matcher(text)
        .replaceAll(
            found -> {
              char control = found.group().charAt(0);
              // Unicode has pictures for the first 32, in their order.
              return String.valueOf(control < ' ' ? (char) ('␀' + control) : '\uFFFD');
            });
  }

  public static String shorten(String text, int limit) {
    if (text.length() <= limit) {
      return text;
    }
    int end = Character.isHighSurrogate(text.charAt(limit - 4)) ? limit - 4 : limit - 3;
    return text.substring(0, end) + "...";
  }

  /** Keeps both ends, since a message has its cause at one and its remedy at the other. */
  public static String shortenInside(String text, int limit) {
    if (text.length() <= limit) {
      return text;
    }
    int tail = text.length() - limit / 2;
    return shorten(text, limit / 2)
        + text.substring(Character.isLowSurrogate(text.charAt(tail)) ? tail + 1 : tail);
  }

  public static String count(long number, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
  }

  /** The first few names, and how many more there are. */
  public static String some(Collection<String> names) {
    String first = names.stream().limit(8).collect(joining(", "));
    return names.size() <= 8 ? first : first + " and " + (names.size() - 8) + " more";
  }

  /** The candidate most like {@code word}, or {@code word} itself if there is none. */
  public static String nearest(String word, Collection<String> candidates) {
    String typed = shorten(word, QUOTE_LIMIT).toLowerCase(Locale.ROOT);
    return candidates.stream()
        .min(Comparator.comparingDouble(candidate -> unlikeness(typed, candidate)))
        .orElse(word);
  }

  private static double unlikeness(String typed, String candidate) {
    double edits =
        distance(typed, candidate) / (double) Math.max(typed.length(), candidate.length());
    return typed.length() > 2 && candidate.contains(typed) ? edits / 2 : edits;
  }

  private static int distance(String left, String right) {
    int[] row = IntStream.rangeClosed(0, right.length()).toArray();
    for (int i = 1; i <= left.length(); i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j <= right.length(); j++) {
        int replace = diagonal + (left.charAt(i - 1) == right.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[right.length()];
  }

  /** The names, with a number after any repeat: a join may give two columns one name. */
  public static List<String> distinct(List<String> names) {
    List<String> distinct = new ArrayList<>();
    for (String name : names) {
      String free = name;
      for (int copy = 1; distinct.contains(free); copy++) {
        free = name + "_" + copy;
      }
      distinct.add(free);
    }
    return distinct;
  }
}
