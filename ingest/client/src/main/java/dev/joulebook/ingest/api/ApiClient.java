package dev.joulebook.ingest.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.http.HttpRequester;
import dev.joulebook.ingest.http.HttpRequester.Content;
import dev.joulebook.ingest.text.ProxySettings;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.Times;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Calls serve's HTTP API, for one thread. A refusal of the request is thrown as bad input, and any
 * other failure as an {@link IllegalStateException}.
 */
public final class ApiClient {
  public static final String JSON_LINES = "application/x-ndjson";

  /** Kafka messages of events, each after its length in four bytes. */
  public static final String MESSAGES = "application/vnd.joulebook.messages";

  private static final Duration CONNECTING = Duration.ofSeconds(10);

  /** Longer than serve waits for Kafka. */
  private static final Duration ANSWERING = Duration.ofMinutes(3);

  private static final int LONGEST_ERROR = 16 << 10;

  private final ServerAddress server;
  private final Duration patience;
  private final Consumer<String> notes;
  private final HttpRequester http;
  private boolean hasAnswered;

  /** It goes on trying for as long as {@code patience} while the server asks it to wait. */
  public ApiClient(ServerAddress server, Duration patience, Consumer<String> notes) {
    this.server = server;
    this.patience = patience;
    this.notes = notes;
    String token = server.token();
    http =
        new HttpRequester(
            token == null ? Map.of() : Map.of("Authorization", HttpRequester.bearer(token)),
            null,
            server.trust(),
            new ProxySettings(System.getenv()),
            CONNECTING,
            ANSWERING);
  }

  public ServerAddress server() {
    return server;
  }

  /** Calls a route under {@code /api/v1} that has no request body. */
  public Fields call(String method, String route) {
    return call(method, route, (Content) null);
  }

  public Fields call(String method, String route, Map<String, ? extends @Nullable Object> json) {
    return call(method, route, new Content("application/json", Json.write(json).getBytes(UTF_8)));
  }

  public Fields call(String method, String route, @Nullable Content content) {
    try (InputStream reply = open(method, route, content)) {
      String text = new String(reply.readAllBytes(), UTF_8);
      return parse(text).orElseThrow(() -> notOurs("gives no JSON"));
    } catch (IOException failure) {
      throw lost(failure);
    }
  }

  /** For a call whose failure does no harm, such as giving back what would expire by itself. */
  public void tell(String method, String route) {
    try {
      HttpRequester.body(http.send(method, uri(route), null)).close();
    } catch (IOException away) {
      // The next call that matters reports it.
    }
  }

  /** The body of the reply, once the server has accepted the request. */
  public InputStream open(String method, String route, @Nullable Content content) {
    long start = System.nanoTime();
    String said = null;
    try {
      while (true) {
        HttpURLConnection reply = http.send(method, uri(route), content);
        int status = reply.getResponseCode();
        if (status < 300) {
          hasAnswered = true;
          return HttpRequester.body(reply);
        }
        String error = error(reply);
        if (status != 429 && status != 503) {
          throw status < 500 && status != 410
              ? new BadInputException(error)
              : new IllegalStateException(error);
        }
        long waited = System.nanoTime() - start;
        if (waited >= patience.toNanos()) {
          throw new IllegalStateException(error);
        }
        if (!error.equals(said) && (status == 503 || waited > 3 * Times.SECOND)) {
          notes.accept(error + " (waiting)");
          said = error;
        }
        Thread.sleep(1000L * Math.max(1, Math.min(60, reply.getHeaderFieldInt("Retry-After", 1))));
      }
    } catch (IOException failure) {
      throw lost(failure);
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("stopped while waiting for " + server, stopped);
    }
  }

  /** For a connection that failed, also one whose reply had begun. */
  public IllegalStateException lost(IOException failure) {
    String why;
    if (failure instanceof HttpRequester.Failure) {
      why = String.valueOf(failure.getMessage());
    } else if (hasAnswered) {
      why =
          "stopped before this was done; once it is back, run the same command again, which completes it";
    } else if (failure instanceof SSLException) {
      why =
          String.valueOf(failure.getMessage()).matches("(?s).*(plaintext|Unrecognized SSL).*")
              ? "does not speak TLS; write http:// in its address"
              : "shows a certificate that is not trusted for this address; give its authority with --server-ca FILE, and use a name that it lists";
    } else if (failure instanceof UnknownHostException) {
      why = "cannot be found by that name; check the address";
    } else {
      why = "does not answer; check that it runs, its port, and whether it needs https://";
    }
    return new IllegalStateException("serve at " + server + " " + why);
  }

  private URI uri(String route) {
    return URI.create(server.url() + "/api/v1" + route);
  }

  private String error(HttpURLConnection reply) throws IOException {
    int status = reply.getResponseCode();
    try (InputStream body = HttpRequester.body(reply)) {
      String ours =
          parse(new String(body.readNBytes(LONGEST_ERROR), UTF_8))
              .map(fields -> fields.raw("error") instanceof String text ? text : null)
              .orElse(null);
      // A proxy in front of it says these while serve is away.
      if (ours == null && status != 429 && status < 502) {
        throw notOurs("answers HTTP " + status);
      }
      return requireNonNullElse(
          ours, "serve at %s is not available (HTTP %d)".formatted(server, status));
    }
  }

  private BadInputException notOurs(String what) {
    return new BadInputException(
        "%s %s, so it is not the HTTP API of serve; give the address that serve prints, whose port is 8464 by default"
            .formatted(server, what));
  }

  private static Optional<Fields> parse(String text) {
    try {
      return Optional.of(new Fields(Json.readObject(text), null));
    } catch (BadInputException notJson) {
      return Optional.empty();
    }
  }
}
