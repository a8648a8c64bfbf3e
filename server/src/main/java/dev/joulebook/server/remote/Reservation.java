package dev.joulebook.server.remote;

import dev.joulebook.ingest.api.ApiClient;
import dev.joulebook.ingest.api.ServerAddress;
import dev.joulebook.model.Fields;
import dev.joulebook.server.api.Reservations;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Names that this command holds on a server, and renews until it is closed. */
public final class Reservation implements AutoCloseable {
  private final ServerAddress server;
  private final String id;
  private final ScheduledExecutorService renewer = Executors.newSingleThreadScheduledExecutor();

  /** Waits for another holder for as long as the client's patience. */
  public Reservation(ApiClient api, Collection<String> names) {
    server = api.server();
    Fields taken = api.call("POST", "/reservations", Map.of("names", names));
    id = taken.required("id", taken::text);
    ApiClient own = client();
    long period = Reservations.TERM.toSeconds() / 4;
    Future<?> unused =
        renewer.scheduleAtFixedRate(
            () -> own.tell("PUT", "/reservations/" + id), period, period, TimeUnit.SECONDS);
  }

  String id() {
    return id;
  }

  @Override
  public void close() {
    renewer.shutdownNow();
    client().tell("DELETE", "/reservations/" + id);
  }

  private ApiClient client() {
    return new ApiClient(server, Duration.ZERO, note -> {});
  }
}
