package dev.joulebook.server;

import dev.joulebook.model.BadInputException;
import dev.joulebook.server.cluster.ServeFolder;
import dev.joulebook.server.pipeline.Pipeline;
import dev.joulebook.server.runtime.FailureMessages;
import dev.joulebook.server.runtime.ServerClock;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Optional;
import java.util.function.Supplier;

/** What serve waits for as it starts, and when it gives up. */
final class Startup {
  private static final Logger LOG = System.getLogger(Startup.class.getName());
  private static final long LOOK_MS = 250;
  private static final long RETRY_MS = 2000;

  private Startup() {}

  /**
   * An address that has never answered is likely mistyped; one that has is a broker to wait for.
   */
  static <T> T reach(boolean known, Supplier<T> call) throws InterruptedException {
    for (int tries = 0; ; tries++) {
      try {
        return call.get();
      } catch (IllegalStateException away) {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        if (!known) {
          throw away;
        }
        if (tries == 0) {
          LOG.log(Level.WARNING, FailureMessages.describe(away) + " (trying again)");
        }
        Thread.sleep(RETRY_MS);
      }
    }
  }

  static WarehouseWriter takeWarehouse(ServeFolder serve, ServerClock clock)
      throws IOException, InterruptedException {
    // Until then, the other serve may be one that was killed.
    long expiredAt = clock.nanoTime() + serve.warehouse().storage().lockExpiry().toNanos();
    for (int tries = 0; ; tries++) {
      Optional<WarehouseWriter> writer = WarehouseWriter.tryOpen(serve.warehouse());
      if (writer.isPresent()) {
        return writer.get();
      }
      if (clock.nanoTime() - expiredAt >= 0 && serve.running().isPresent()) {
        throw new BadInputException(
            "serve is already running on %s; stop it first, or use another --warehouse"
                .formatted(serve.warehouse().location()));
      }
      if (tries == 0) {
        LOG.log(Level.INFO, Pipeline.waiting(serve.warehouse()));
      }
      Thread.sleep(LOOK_MS);
    }
  }
}
