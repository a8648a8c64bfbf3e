package dev.joulebook.ingest.openai;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.http.HttpRequester;
import dev.joulebook.ingest.http.ServerTrust;
import dev.joulebook.ingest.text.ProxySettings;
import dev.joulebook.ingest.text.WebAddress;
import dev.joulebook.model.BadInputException;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Asks whether the endpoint's server is up. */
public final class HealthCheck {
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  /** vLLM, SGLang, llama.cpp and TensorRT-LLM all have it. */
  private static final String USUAL_PATH = "/health";

  private final URI uri;
  private final boolean named;
  private final HttpRequester client;

  /** {@code address} is a URL, a path on the endpoint's server, or null for the usual path. */
  public HealthCheck(Target target, @Nullable String address) {
    named = address != null;
    String given = requireNonNullElse(address, USUAL_PATH);
    String origin = target.uri().getScheme() + "://" + target.uri().getRawAuthority();
    try {
      uri = WebAddress.parse(given.startsWith("/") ? origin + given : given, "header");
    } catch (BadInputException bad) {
      throw new BadInputException("ready must be a URL without a login, or a path such as /health");
    }
    Path authority = target.authority();
    client =
        new HttpRequester(
            // The API key goes to no other server.
            origin.equals(uri.getScheme() + "://" + uri.getRawAuthority())
                ? target.headers()
                : Map.of(),
            null,
            authority == null ? ServerTrust.DEFAULT : ServerTrust.authority("ca_file", authority),
            new ProxySettings(System.getenv()),
            PATIENCE,
            PATIENCE);
  }

  /** A server that lacks the usual path is up once it says so. */
  public boolean passes() {
    try {
      HttpURLConnection connection = client.get(uri);
      int status = connection.getResponseCode();
      connection.disconnect();
      return status / 100 == 2 || (!named && (status / 100 == 4 || status == 501));
    } catch (IOException down) {
      return false;
    }
  }

  /** Without its query, which may hold a secret. */
  @Override
  public String toString() {
    return uri.getScheme() + "://" + uri.getRawAuthority() + uri.getRawPath();
  }
}
