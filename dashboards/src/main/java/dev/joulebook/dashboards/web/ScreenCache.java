package dev.joulebook.dashboards.web;

import dev.joulebook.dashboards.report.Address;
import dev.joulebook.warehouse.session.PageSession;
import dev.joulebook.warehouse.session.ReadOnlyDatabase;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Makes screens a few at a time, and keeps the latest. One whose files have changed is made again;
 * if that takes long, the reader gets the old one meanwhile, marked as such.
 */
final class ScreenCache implements AutoCloseable {
  private static final int MOST_KEPT = 256;
  private static final int AT_ONCE = 4;
  private static final int MOST_WAITING = 64;
  private static final Duration PATIENCE = Duration.ofMillis(350);

  /** Hardware that is held goes on costing while no file changes. */
  private static final Duration CLOCK_STEP = Duration.ofMinutes(1);

  /** An older screen is not shown even meanwhile. */
  private static final Duration OLDEST = Duration.ofDays(1);

  record Made(Screen screen, Instant at, PageSession.Inputs inputs) {}

  record Found(Made made, boolean outdated) {}

  private final ReadOnlyDatabase database;
  private final InstantSource clock;
  private final Map<Address, Made> kept = new LinkedHashMap<>(MOST_KEPT, 1, true);
  private final Map<Address, Future<Made>> underWay = new HashMap<>();

  // DuckDB binds on the calling thread, and recurses as deep as a query nests.
  private final ThreadPoolExecutor makers =
      new ThreadPoolExecutor(
          AT_ONCE,
          AT_ONCE,
          1,
          TimeUnit.MINUTES,
          new ArrayBlockingQueue<>(MOST_WAITING),
          work -> new Thread(null, work, "page", 16 << 20));

  ScreenCache(ReadOnlyDatabase database, InstantSource clock) {
    this.database = database;
    this.clock = clock;
    makers.allowCoreThreadTimeOut(true);
  }

  /** With {@code current}, it waits for a screen that has every file that was committed by now. */
  Found find(Address address, boolean current, Function<PageSession, Screen> maker)
      throws InterruptedException {
    Made last;
    synchronized (this) {
      last = kept.get(address);
    }
    if (last != null && isYounger(last, CLOCK_STEP) && !last.inputs().haveChanged()) {
      return new Found(last, false);
    }
    Future<Made> joined;
    Future<Made> next;
    synchronized (this) {
      joined = underWay.get(address);
      next = joined != null ? joined : start(address, maker);
    }
    if (last != null && !current && isYounger(last, OLDEST) && !endsSoon(next)) {
      return new Found(last, true);
    }
    Made made = result(next);
    if (joined != null && made.inputs().haveChanged()) {
      // That one began before this request, and so may lack what its sender has just imported.
      synchronized (this) {
        next = underWay.containsKey(address) ? underWay.get(address) : start(address, maker);
      }
      made = result(next);
    }
    return new Found(made, false);
  }

  /** For what is never kept. */
  <T> T once(Function<PageSession, T> work) throws InterruptedException {
    return result(makers.submit(() -> inSession(work)));
  }

  @Override
  public void close() {
    makers.shutdownNow().forEach(waiting -> ((Future<?>) waiting).cancel(false));
  }

  private Future<Made> start(Address address, Function<PageSession, Screen> maker) {
    Future<Made> next =
        makers.submit(
            () -> {
              Made made = null;
              try {
                Instant now = clock.instant();
                made = inSession(session -> new Made(maker.apply(session), now, session.inputs()));
                return made;
              } finally {
                finish(address, made);
              }
            });
    underWay.put(address, next);
    return next;
  }

  private synchronized void finish(Address address, @Nullable Made made) {
    underWay.remove(address);
    kept.remove(address);
    if (made != null) {
      kept.put(address, made);
    }
    if (kept.size() > MOST_KEPT) {
      kept.remove(kept.keySet().iterator().next());
    }
  }

  private <T> T inSession(Function<PageSession, T> work) {
    try (PageSession session = database.page()) {
      return session.limited(() -> work.apply(session));
    }
  }

  private boolean isYounger(Made made, Duration age) {
    return made.at().plus(age).isAfter(clock.instant());
  }

  private static boolean endsSoon(Future<Made> next) throws InterruptedException {
    try {
      next.get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
      return true;
    } catch (TimeoutException slow) {
      return false;
    } catch (ExecutionException failed) {
      return true;
    }
  }

  private static <T> T result(Future<T> work) throws InterruptedException {
    try {
      return work.get();
    } catch (ExecutionException failed) {
      throw failed.getCause() instanceof RuntimeException cause
          ? cause
          : new IllegalStateException(failed.getCause());
    }
  }
}
