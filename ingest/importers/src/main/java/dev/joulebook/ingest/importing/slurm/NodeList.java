package dev.joulebook.ingest.importing.slurm;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Expands Slurm's lists of nodes, such as {@code a1,ng[01-03,07]}. */
final class NodeList {
  /** Several times the nodes of the largest cluster. */
  static final int MOST_NODES = 65_536;

  private static final Pattern PART = Pattern.compile("([\\w.-]++)|\\[([^\\[\\]]++)]");
  private static final Pattern RANGE = Pattern.compile("(\\d{1,18})(?:-(\\d{1,18}))?");

  private NodeList() {}

  static Set<String> expand(String list) {
    Set<String> nodes = new LinkedHashSet<>();
    Matcher part = PART.matcher(list);
    long listed = 0;
    for (int at = 0; at <= list.length(); at++) {
      List<String> names = List.of("");
      do {
        if (!part.region(at, list.length()).lookingAt()) {
          throw unreadable(list);
        }
        at = part.end();
        List<String> endings =
            part.group(1) != null ? List.of(part.group(1)) : numbers(part.group(2), list);
        if (names.get(0).length() + endings.get(0).length() > Fields.LONGEST_NAME) {
          throw unreadable(list);
        }
        requireFew(listed + (long) names.size() * endings.size(), list);
        names = names.stream().flatMap(name -> endings.stream().map(name::concat)).toList();
      } while (at < list.length() && list.charAt(at) != ',');
      listed += names.size();
      nodes.addAll(names);
    }
    return nodes;
  }

  private static List<String> numbers(String ranges, String list) {
    List<String> numbers = new ArrayList<>();
    for (String text : ranges.split(",", -1)) {
      Matcher range = RANGE.matcher(text);
      if (!range.matches()) {
        throw unreadable(list);
      }
      long first = Long.parseLong(range.group(1));
      long last = range.group(2) == null ? first : Long.parseLong(range.group(2));
      if (last < first) {
        throw unreadable(list);
      }
      requireFew(numbers.size() + last - first + 1, list);
      for (long number = first; number <= last; number++) {
        String digits = Long.toString(number);
        numbers.add("0".repeat(Math.max(0, range.group(1).length() - digits.length())) + digits);
      }
    }
    return numbers;
  }

  private static void requireFew(long nodes, String list) {
    if (nodes > MOST_NODES) {
      throw new BadInputException(
          Code.TOO_LARGE,
          "the node list %s has over %s; check its ranges"
              .formatted(Words.quote(list), Words.count(MOST_NODES, "node")));
    }
  }

  private static BadInputException unreadable(String list) {
    return new BadInputException(
        "%s is not a node list such as gpu[01-04,07]; export the jobs again with sacct -P"
            .formatted(Words.quote(list)));
  }
}
