package dev.joulebook.server.remote;

import dev.joulebook.ingest.api.ApiClient;
import dev.joulebook.ingest.api.ServerAddress;
import dev.joulebook.model.BadInputException;
import dev.joulebook.server.cluster.KafkaAddress;
import dev.joulebook.server.cluster.ServeFolder;
import dev.joulebook.warehouse.Warehouse;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds the serve that holds a warehouse, for a command that was given the warehouse. */
public final class LocalServe {
  /** On S3, a serve that was killed seems to run until its lease is over. */
  private static final Duration PATIENCE = Duration.ofSeconds(45);

  private LocalServe() {}

  /** Empty if none runs. {@code named} is the Kafka cluster that the user gave, if any. */
  public static Optional<ServerAddress> find(
      Warehouse warehouse,
      @Nullable KafkaAddress named,
      Function<String, ServerAddress> credentials)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    while (true) {
      try {
        return look(new ServeFolder(warehouse), named, credentials);
      } catch (IllegalStateException unreachable) {
        if (System.nanoTime() - start > PATIENCE.toNanos()) {
          throw unreachable;
        }
        Thread.sleep(1000);
      }
    }
  }

  private static Optional<ServerAddress> look(
      ServeFolder serve, @Nullable KafkaAddress named, Function<String, ServerAddress> credentials)
      throws IOException {
    KafkaAddress served = serve.running().orElse(null);
    if (served == null) {
      return Optional.empty();
    }
    if (named != null
        && !(named.servers().equals(served.servers()) && named.topic().equals(served.topic()))) {
      throw new BadInputException(
          "serve on this warehouse reads %s at %s; leave out --kafka and --topic"
              .formatted(served.topic(), served.servers()));
    }
    ServeFolder.Endpoint endpoint =
        serve
            .endpoint()
            .orElseThrow(
                () ->
                    new BadInputException(
                        "the serve on this warehouse is of an earlier release; restart it with this one"));
    ServerAddress address = credentials.apply(endpoint.url());
    String problem = "another serve answers at " + address;
    try {
      // The address may be the loopback of another machine, and here that of another warehouse.
      if (endpoint
          .instance()
          .equals(
              new ApiClient(address, RemotePipeline.PATIENCE, note -> {})
                  .call("GET", "/status")
                  .text("instance"))) {
        return Optional.of(address);
      }
    } catch (IllegalStateException unreachable) {
      problem = String.valueOf(unreachable.getMessage());
    }
    throw new IllegalStateException(
        "serve holds this warehouse, but %s. If it runs on another host, start it with --http-listen and --tokens, and give this command --server URL"
            .formatted(problem));
  }
}
