package dev.joulebook.model.rules;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

/**
 * The rule sets that come with Joulebook. {@code check} applies them, and {@code bench} plans by
 * them.
 */
public final class ShippedRules {
  public static final List<String> NAMES = List.of("endpoints-0.7", "endpoints-1.0");

  private ShippedRules() {}

  /** The definition of one of {@link #NAMES}. */
  public static String json(String name) {
    try (InputStream file =
        requireNonNull(ShippedRules.class.getResourceAsStream(name + ".json"))) {
      return new String(file.readAllBytes(), UTF_8);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
