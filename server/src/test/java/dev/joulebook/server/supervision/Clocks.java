package dev.joulebook.server.supervision;

import dev.joulebook.server.runtime.ServerClock;
import java.time.Instant;
import java.util.function.LongSupplier;

/** Clocks that a test moves. */
final class Clocks {
  private Clocks() {}

  static ServerClock reading(LongSupplier nanos) {
    return new ServerClock() {
      @Override
      public long nanoTime() {
        return nanos.getAsLong();
      }

      @Override
      public Instant now() {
        return Instant.EPOCH.plusNanos(nanos.getAsLong());
      }
    };
  }
}
