package dev.joulebook.model.event;

import dev.joulebook.model.BadInputException;
import java.util.regex.Pattern;

/** Not data: the archive job passes over it. Publishers of formats 1 and 2 waited for it. */
public record Barrier(String token) implements Event {
  private static final Pattern TOKEN = Pattern.compile("[0-9a-z-]{1,80}");

  public Barrier {
    if (!TOKEN.matcher(token).matches()) {
      throw new BadInputException("token must be 1 to 80 lower-case letters, digits or hyphens");
    }
  }
}
