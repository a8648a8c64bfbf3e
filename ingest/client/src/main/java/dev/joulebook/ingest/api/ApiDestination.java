package dev.joulebook.ingest.api;

import dev.joulebook.ingest.http.HttpRequester;
import dev.joulebook.ingest.spool.Destination;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Times;
import java.time.Clock;
import java.time.Duration;
import java.util.OptionalLong;

/** Sends a relay's events to serve's HTTP API. */
public final class ApiDestination implements Destination {
  /** Enough for a rate limit to pass; the relay itself waits out anything longer. */
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private final ApiClient api;

  public ApiDestination(ServerAddress server) {
    api = new ApiClient(server, PATIENCE, note -> {});
    // Connects first, so that the trip which checks the clock is short.
    Fields unused = api.call("GET", "/status");
  }

  @Override
  public String name() {
    return "the server";
  }

  @Override
  public void deliverLines(byte[] lines) {
    if (lines.length > 0) {
      Fields unused =
          api.call("POST", "/events", new HttpRequester.Content(ApiClient.JSON_LINES, lines));
    }
  }

  @Override
  public OptionalLong clockSkewMs(Clock clock) {
    long before = clock.millis();
    Fields status = api.call("GET", "/status");
    long after = clock.millis();
    long stamped = status.required("time", status::time) / Times.MILLISECOND;
    return OptionalLong.of(stamped < before ? before - stamped : Math.min(0, after - stamped));
  }

  @Override
  public void close() {}
}
