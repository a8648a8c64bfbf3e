package dev.joulebook.server.api;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.server.runtime.ServerClock;
import io.javalin.http.Context;
import io.javalin.http.Cookie;
import io.javalin.http.HttpStatus;
import io.javalin.http.SameSite;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * Lets a browser trade a token for a cookie. The cookie opens only the pages, whatever the token's
 * role, and lasts until the token is revoked, serve stops, or a week has passed.
 */
final class SignIn {
  static final String IN = "/sign-in";
  static final String OUT = "/sign-out";
  private static final Duration LIFE = Duration.ofDays(7);
  private static final int MOST_SESSIONS_OF_A_TOKEN = 1000;

  /** A path of this server. A browser takes // and /\ for the start of another host. */
  private static final Pattern OWN_PATH = Pattern.compile("/(?![/\\\\])\\p{Graph}*");

  private record Session(String token, Instant ends) {}

  private final TokenFile tokens;
  private final ServerClock clock;
  private final Map<String, Session> sessions = new LinkedHashMap<>();

  SignIn(TokenFile tokens, ServerClock clock) {
    this.tokens = tokens;
    this.clock = clock;
  }

  synchronized Optional<Caller> caller(Context request) {
    return Optional.ofNullable(sessions.get(request.cookie(cookieName(request))))
        .filter(session -> session.ends().isAfter(clock.now()))
        .flatMap(session -> tokens.find(session.token()))
        .map(caller -> new Caller(caller.name(), Role.READ));
  }

  void enter(Context request) {
    String token = requireNonNullElse(request.formParam("token"), "").strip();
    if (tokens.find(token).isEmpty()) {
      throw new ApiException(401, "the server does not know this token; ask its operator for one");
    }
    String next = requireNonNullElse(request.formParam("next"), "");
    setCookie(request, begin(token), LIFE);
    request.redirect(OWN_PATH.matcher(next).matches() ? next : "/", HttpStatus.SEE_OTHER);
  }

  synchronized void leave(Context request) {
    sessions.remove(request.cookie(cookieName(request)));
    setCookie(request, "", Duration.ZERO);
    request.redirect("/", HttpStatus.SEE_OTHER);
  }

  private synchronized String begin(String token) {
    sessions.values().removeIf(session -> !session.ends().isAfter(clock.now()));
    List<String> own =
        sessions.entrySet().stream()
            .filter(each -> each.getValue().token().equals(token))
            .map(Map.Entry::getKey)
            .toList();
    if (own.size() >= MOST_SESSIONS_OF_A_TOKEN) {
      sessions.remove(own.get(0));
    }
    String id = UUID.randomUUID().toString();
    sessions.put(id, new Session(token, clock.now().plus(LIFE)));
    return id;
  }

  /** Lax, so that a link in a chat opens its page. Behind a proxy, only the origin tells of TLS. */
  private static void setCookie(Context request, String value, Duration life) {
    Cookie cookie = new Cookie(cookieName(request), value, "/", (int) life.toSeconds());
    cookie.setHttpOnly(true);
    cookie.setSameSite(SameSite.LAX);
    cookie.setSecure(
        request.req().isSecure() || String.valueOf(request.header("Origin")).startsWith("https:"));
    request.cookie(cookie);
  }

  /** A browser does not keep the ports of one host apart. */
  private static String cookieName(Context request) {
    return "joulebook-" + request.req().getLocalPort();
  }
}
