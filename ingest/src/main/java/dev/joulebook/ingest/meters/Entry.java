package dev.joulebook.ingest.meters;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.text.YamlFile;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Boundary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** One entry of a meters file. It remembers the keys that were asked for, to refuse any other. */
final class Entry {
  private final Fields fields;
  private final Path folder;
  private final Set<String> asked = new TreeSet<>();

  /** Paths are relative to {@code folder}. */
  Entry(Map<String, ? extends @Nullable Object> values, Path folder) {
    fields = new Fields(values, null);
    this.folder = folder;
  }

  @Nullable String text(String key) {
    asked.add(key);
    return fields.name(key);
  }

  String required(String key) {
    return fields.required(key, this::text);
  }

  @Nullable Path path(String key) {
    String text = text(key);
    return text == null ? null : folder.resolve(text);
  }

  @Nullable Integer index(String key) {
    asked.add(key);
    return fields.count(key, 0);
  }

  Duration seconds(String key, double fallback) {
    asked.add(key);
    double seconds = requireNonNullElse(fields.number(key), fallback);
    if (seconds < 0.01 || seconds > 900) {
      throw fields.wrong(key, "from 0.01 to 900 seconds");
    }
    return Duration.ofNanos(Math.round(seconds * 1e9));
  }

  Boundary boundary(Boundary fallback) {
    String given = text("boundary");
    return given == null ? fallback : Boundary.named(given);
  }

  Map<String, String> pairs(String key) {
    asked.add(key);
    Map<String, String> pairs = new TreeMap<>();
    if (fields.raw(key) != null) {
      YamlFile.mapping(fields.raw(key))
          .orElseThrow(() -> fields.wrong(key, "a mapping such as {outlet: 3}"))
          .forEach((name, value) -> pairs.put(name, String.valueOf(value)));
    }
    return pairs;
  }

  /**
   * A secret, from the variable that {@code KEY_env} names or the file that {@code KEY_file} does.
   */
  @Nullable String secret(String key) {
    if (fields.names().contains(key)) {
      throw new BadInputException(
          "%1$s does not belong in this file; use %1$s_env or %1$s_file".formatted(key));
    }
    String variable = text(key + "_env");
    Path file = path(key + "_file");
    // Neither name is quoted back: someone may have put the secret itself there.
    if (variable != null) {
      String value = System.getenv(variable);
      if (value == null) {
        throw new BadInputException(
            "the variable that %s_env names is not set; set it".formatted(key));
      }
      return value;
    }
    try {
      return file == null ? null : Files.readString(file).replaceFirst("[\r\n]+$", "");
    } catch (IOException unreadable) {
      throw new BadInputException(
          "the file that %s_file names cannot be read; check its path and mode".formatted(key));
    }
  }

  void requireNoOtherKeys() {
    for (String key : fields.names()) {
      if (!asked.contains(key)) {
        throw new BadInputException(
            "unknown key %s; did you mean %s?"
                .formatted(Words.quote(key), Words.nearest(key, asked)));
      }
    }
  }
}
