package dev.joulebook.server.api;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.Words;
import io.javalin.http.Context;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;

/** Who made a request: a token's name, or the address where none is needed. */
record Caller(String name, Role role) {
  private static final Logger LOG = System.getLogger(Caller.class.getName());

  /** Logs what an admin does. */
  void audit(String what) {
    LOG.log(Level.INFO, name + " asked for " + what);
  }

  /** {@code what} completes "may not". */
  void require(Role needed, String what) {
    if (role.compareTo(needed) < 0) {
      throw new ApiException(
          403,
          "the token %s has the role %s, and may not %s; use one with the role %s"
              .formatted(name, Words.label(role), what, Words.label(needed)));
    }
  }

  static Caller of(Context request) {
    return requireNonNull(request.attribute(Caller.class.getName()));
  }

  void attachTo(Context request) {
    request.attribute(Caller.class.getName(), this);
  }
}
