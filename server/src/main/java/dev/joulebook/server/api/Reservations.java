package dev.joulebook.server.api;

import dev.joulebook.server.runtime.ServerClock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * The names that clients hold while they write, so that what one checked against the warehouse
 * stays true until its events are in. A reservation ends by itself unless it is renewed.
 */
public final class Reservations {
  public static final Duration TERM = Duration.ofSeconds(30);

  /** The fleet's terms, usage, statements, and the names of shared hosts' meters. */
  public static final String FLEET = "the fleet's records";

  private static final long LOOK_MS = 200;

  private record Reservation(String holder, Set<String> names, long renewedAt) {}

  private final ServerClock clock;
  private final Map<String, Reservation> byId = new HashMap<>();

  Reservations(ServerClock clock) {
    this.clock = clock;
  }

  public static String ofRun(String run) {
    return "run " + run;
  }

  /** Returns the id. Where others hold one of the names for longer than {@code patience}, 429. */
  synchronized String take(String holder, Set<String> names, Duration patience)
      throws InterruptedException {
    awaitFree(names, patience);
    String id = UUID.randomUUID().toString();
    byId.put(id, new Reservation(holder, names, clock.nanoTime()));
    return id;
  }

  synchronized void awaitFree(Set<String> names, Duration patience) throws InterruptedException {
    long start = System.nanoTime();
    for (Optional<String> rival = rival(names); rival.isPresent(); rival = rival(names)) {
      if (System.nanoTime() - start >= patience.toNanos()) {
        throw new ApiException(429, rival.get());
      }
      wait(LOOK_MS);
    }
  }

  /** Renews it, and returns its names; none if it has ended. */
  synchronized Set<String> renew(String id) {
    expire();
    Reservation held =
        byId.computeIfPresent(
            id, (same, old) -> new Reservation(old.holder(), old.names(), clock.nanoTime()));
    return held == null ? Set.of() : held.names();
  }

  synchronized void release(String id) {
    byId.remove(id);
    notifyAll();
  }

  private Optional<String> rival(Set<String> names) {
    expire();
    return byId.values().stream()
        .flatMap(
            held ->
                names.stream()
                    .filter(held.names()::contains)
                    .map(
                        name -> "another client (%s) is writing %s".formatted(held.holder(), name)))
        .findFirst();
  }

  private void expire() {
    byId.values().removeIf(held -> clock.nanoTime() - held.renewedAt() > TERM.toNanos());
  }
}
