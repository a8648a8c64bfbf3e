package dev.joulebook.server.api;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.Times;
import dev.joulebook.server.runtime.ServerClock;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Runs before every route: who calls, whether a web page does, how often, and in what role. */
final class AccessControl implements Handler {
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)(localhost|127(\\.\\d{1,3}){3}|\\[(::|(0:){7})1])(:\\d+)?");
  private static final Pattern BEARER = Pattern.compile("(?i)Bearer +(\\S+) *");

  private final ApiSettings settings;
  private final @Nullable SignIn signIn;
  private final ServerClock clock;

  /** The requests of each client in the present second. */
  private final Map<String, Integer> counts = new HashMap<>();

  private long second;

  AccessControl(ApiSettings settings, @Nullable SignIn signIn, ServerClock clock) {
    this.signIn = signIn;
    this.settings = settings;
    this.clock = clock;
  }

  @Override
  public void handle(Context request) {
    refuseWebPages(request);
    if (request.routeRoles().isEmpty()) {
      count(" " + request.ip());
      return;
    }
    TokenFile tokens = settings.tokens();
    Matcher bearer = BEARER.matcher(requireNonNullElse(request.header("Authorization"), ""));
    Caller caller =
        tokens == null
            ? new Caller(request.ip(), Role.ADMIN)
            : bearer.matches() ? tokens.find(bearer.group(1)).orElse(null) : signedIn(request);
    count((caller == null ? "" : caller.name()) + " " + request.ip());
    if (caller == null) {
      throw new ApiException(
          401,
          bearer.matches()
              ? "the server does not know this token; ask its operator for one"
              : "the server needs a token; set JOULEBOOK_TOKEN, or send the header Authorization: Bearer TOKEN");
    }
    caller.attachTo(request);
    request.routeRoles().forEach(role -> caller.require((Role) role, "call " + request.path()));
  }

  private @Nullable Caller signedIn(Context request) {
    return signIn == null || Route.isForPrograms(request.path())
        ? null
        : signIn.caller(request).orElse(null);
  }

  /**
   * A browser names the page in Origin. A page whose own name was pointed at loopback shows only in
   * Host; with tokens it gets nowhere, and a proxy in front may use any name.
   */
  private void refuseWebPages(Context request) {
    String host = requireNonNullElse(request.host(), "");
    if (settings.tokens() == null && !LOOPBACK.matcher(host).matches()) {
      throw new ApiException(
          403,
          "without --tokens the server answers only to localhost or 127.0.0.1; use that address, or start it with --tokens FILE");
    }
    String origin = request.header("Origin");
    // An image or a frame names no origin. Only a link that someone follows may come from
    // elsewhere.
    boolean embedded =
        String.valueOf(request.header("Sec-Fetch-Site")).endsWith("-site")
            && !"document".equals(request.header("Sec-Fetch-Dest"));
    if (embedded
        || (origin != null && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(host))) {
      throw new ApiException(
          403, "the server takes no requests from other sites' web pages; call it from a program");
    }
  }

  private synchronized void count(String client) {
    long now = Math.floorDiv(clock.nanoTime(), Times.SECOND);
    if (now != second) {
      second = now;
      counts.clear();
    }
    if (counts.merge(client, 1, Integer::sum) > settings.requestsPerSecond()) {
      throw new ApiException(
          429,
          "over %d requests a second; send fewer and larger ones, or raise --http-rate"
              .formatted(settings.requestsPerSecond()));
    }
  }
}
