package dev.joulebook.ingest.sweep;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A program and its arguments, in which {@code {name}} stands for a value. No shell reads it. */
public record CommandTemplate(List<String> words) {
  private static final Pattern PLACEHOLDER =
      Pattern.compile("(?<![${])\\{([\\p{L}_][\\p{L}\\p{N}_.-]*)}");
  private static final Pattern SHELL =
      Pattern.compile("(.*/)?((ba|da|a|k|z|c|tc|fi)?sh|su|runuser)");
  private static final Pattern SCRIPT_FLAG = Pattern.compile("-[a-z]*c[a-z]*|--command");
  private static final Pattern TAKES_A_WORD = Pattern.compile("-[a-z]*o|su|runuser");
  private static final Pattern NO_SHELL_SYNTAX = Pattern.compile("[\\w.,:/=+@%-]+");

  /** Reads a key of the experiment's file. */
  public static CommandTemplate read(Fields given, String key) {
    if (!(given.raw(key) instanceof List<?> list) || list.isEmpty()) {
      throw new BadInputException(
          key
              + " must list a program and its arguments, such as [vllm, serve, MODEL, --max-num-seqs, '{batch}']; no shell splits it");
    }
    return new CommandTemplate(list.stream().map(each -> word(key, each)).toList());
  }

  static String word(String key, @Nullable Object node) {
    // Without quotes, YAML takes {name} for a mapping.
    if (node instanceof Map<?, ?> map
        && map.size() == 1
        && map.values().iterator().next() == null) {
      return "{" + map.keySet().iterator().next() + "}";
    }
    if (!(node instanceof String text) || text.indexOf('\0') >= 0) {
      throw new BadInputException(key + " has an entry that is not text; put it in quotes");
    }
    return text;
  }

  /** Each value stays inside its own argument, whatever it holds. */
  List<String> arguments(Map<String, String> values) {
    for (int i = 0; i < words.size(); i++) {
      for (MatchResult place : PLACEHOLDER.matcher(words.get(i)).results().toList()) {
        refuseAsShellText(i, place.group(1), value(place.group(1), values));
      }
    }
    return words.stream().map(word -> fill(word, values)).toList();
  }

  static String fill(String text, Map<String, String> values) {
    return PLACEHOLDER
        .matcher(text)
        .replaceAll(place -> Matcher.quoteReplacement(value(place.group(1), values)));
  }

  private static String value(String name, Map<String, String> values) {
    String value = values.get(name);
    if (value == null) {
      throw new BadInputException(
          "{%s} is neither in the matrix nor a param; %s"
              .formatted(
                  name,
                  values.isEmpty()
                      ? "add it to one"
                      : "did you mean {" + Words.nearest(name, values.keySet()) + "}?"));
    }
    return value;
  }

  private void refuseAsShellText(int position, String name, String value) {
    if (isScript(position)) {
      throw new BadInputException(
          "{%s} is inside a shell's script, where its value would be run; write \"$%s\" there"
              .formatted(name, ServerConfig.variable(name)));
    }
    // ssh joins its arguments into one line for the other host's shell.
    if (words.subList(0, position).stream().anyMatch(word -> word.matches("(.*/)?ssh"))
        && !NO_SHELL_SYNTAX.matcher(value).matches()) {
      throw new BadInputException(
          "%s is %s, which ssh would give to a shell; use only letters, digits and .,:/=+@%%-_"
              .formatted(name, Words.quote(value)));
    }
  }

  /**
   * Whether this is the first operand of a shell that has the option -c. Later ones are its $0, $1.
   */
  private boolean isScript(int position) {
    boolean flagged = false;
    for (int i = position - 1; i >= 0; i--) {
      String word = words.get(i);
      if (SHELL.matcher(word).matches()) {
        return flagged;
      }
      boolean ofAnOption = flagged && i > 0 && TAKES_A_WORD.matcher(words.get(i - 1)).matches();
      if (!word.startsWith("-") && !ofAnOption) {
        return false;
      }
      flagged |= SCRIPT_FLAG.matcher(word).matches();
    }
    return false;
  }
}
