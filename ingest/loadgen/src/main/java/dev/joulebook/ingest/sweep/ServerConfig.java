package dev.joulebook.ingest.sweep;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.config.Range;
import dev.joulebook.ingest.config.Required;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The key {@code server} of an experiment.
 *
 * @param ready a URL, or a path on the endpoint's server, that answers 200 once it can be used
 */
public record ServerConfig(
    @Required CommandTemplate start,
    @Nullable CommandTemplate stop,
    @Nullable Tree env,
    @Nullable String ready,
    @Range(least = 0.1, most = 86_400) @Nullable Double readyTimeout,
    @Range(least = 0.1, most = 86_400) @Nullable Double stopTimeout) {
  private static final String VARIABLE_PREFIX = "JOULEBOOK_PARAM_";

  /** Refuses what could not be run with these values. */
  public void check(Map<String, String> values) {
    start.arguments(values);
    if (stop != null) {
      stop.arguments(values);
    }
    environment(values);
  }

  /** What both commands get beside this process's own variables. */
  Map<String, String> environment(Map<String, String> values) {
    Map<String, String> variables = new LinkedHashMap<>();
    values.forEach((name, value) -> variables.put(variable(name), value));
    requireNonNullElse(env, Tree.EMPTY)
        .values()
        .forEach(
            (name, value) -> {
              if (!name.matches("[A-Za-z_]\\w*")) {
                throw new BadInputException(
                    "env has %s, which is no variable's name".formatted(Words.quote(name)));
              }
              variables.put(name, CommandTemplate.fill(CommandTemplate.word(name, value), values));
            });
    return variables;
  }

  static String variable(String name) {
    return VARIABLE_PREFIX + name.toUpperCase(Locale.ROOT).replaceAll("\\W", "_");
  }

  Duration readyPatience() {
    return Duration.ofMillis(Math.round(requireNonNullElse(readyTimeout, 900.0) * 1e3));
  }

  Duration stopPatience() {
    return Duration.ofMillis(Math.round(requireNonNullElse(stopTimeout, 60.0) * 1e3));
  }
}
