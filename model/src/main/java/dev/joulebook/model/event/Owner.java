package dev.joulebook.model.event;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Glob;
import dev.joulebook.model.Words;
import dev.joulebook.model.table.Identity;
import dev.joulebook.model.table.UnixNanos;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Whose a namespace, account or label is, until the next rule with the same {@code match} begins.
 *
 * @param match {@code KEY=GLOB}; the key is {@code namespace}, {@code account}, {@code holder}, or
 *     else the name of a label
 */
public record Owner(
    @Identity String match,
    @Identity @UnixNanos long validFrom,
    @Nullable String team,
    @Nullable String service,
    @Nullable String costCenter,
    int version)
    implements FlatEvent, Serializable {
  public Owner {
    String[] parts = match.split("=", 2);
    if (parts.length < 2 || parts[0].isBlank() || parts[1].isBlank()) {
      throw new BadInputException(
          "match is %s; write a key and a value, such as namespace=ml-*"
              .formatted(Words.quote(match)));
    }
    match = parts[0].strip() + "=" + parts[1].strip();
  }

  public String key() {
    return match.substring(0, match.indexOf('='));
  }

  public Glob values() {
    return new Glob(match.substring(match.indexOf('=') + 1));
  }
}
