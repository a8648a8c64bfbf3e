package dev.joulebook.server.api;

import static io.javalin.http.HandlerType.GET;
import static io.javalin.http.HandlerType.POST;
import static io.javalin.http.HandlerType.PUT;
import static java.util.Objects.requireNonNull;

import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.server.maintenance.MaintenanceTask;
import dev.joulebook.server.maintenance.MaintenanceTask.Outcome;
import dev.joulebook.server.runtime.ServerClock;
import io.javalin.http.Context;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/**
 * The routes of work that may take long. One that is not done within seconds answers 202, and is
 * then asked for by its id, so that no proxy gives up on it.
 */
final class OperationRoutes implements AutoCloseable {
  private static final int MOST_AT_ONCE = 64;
  private static final long WAIT_S = 10;

  /** For how long the outcome is kept for a client that has not come for it. */
  private static final long KEPT_NANOS = 600 * Times.SECOND;

  @FunctionalInterface
  private interface Wait {
    void run() throws IOException, InterruptedException;
  }

  private record Operation(Future<Outcome> outcome, long askedAt) {}

  private final Supplier<RunningPipeline> pipeline;
  private final ServerClock clock;
  private final Map<String, Operation> operations = new ConcurrentHashMap<>();
  private final ExecutorService workers =
      new ThreadPoolExecutor(0, MOST_AT_ONCE, 30, TimeUnit.SECONDS, new SynchronousQueue<>());

  OperationRoutes(Supplier<RunningPipeline> pipeline, ServerClock clock) {
    this.pipeline = pipeline;
    this.clock = clock;
  }

  List<Route> routes() {
    return List.of(
        Route.json(
            POST,
            "/archive",
            Role.WRITE,
            request -> awaiting(request, pipeline.get()::awaitArchived)),
        Route.json(POST, "/settle", Role.WRITE, this::settle),
        Route.json(POST, "/deletions", Role.ADMIN, this::delete),
        task("/recompute", MaintenanceTask.RECOMPUTE),
        task("/compact", MaintenanceTask.COMPACT),
        task("/doctor", MaintenanceTask.DOCTOR),
        Route.json(PUT, "/retention", Role.ADMIN, this::retain),
        Route.json(
            GET,
            "/operations/{id}",
            Role.WRITE,
            request -> state(request, request.pathParam("id"))));
  }

  @Override
  public void close() {
    workers.shutdownNow();
  }

  private Route task(String path, MaintenanceTask task) {
    return Route.json(
        POST,
        path,
        Role.ADMIN,
        request -> {
          RunningPipeline running = pipeline.get();
          Caller.of(request).audit(Words.label(task));
          return start(request, () -> running.perform(task));
        });
  }

  private Map<String, Object> settle(Context request) throws InterruptedException {
    RunningPipeline running = pipeline.get();
    Fields asked = RequestBody.fields(request);
    List<String> runs = Json.texts(asked.raw("runs"));
    Long before = asked.time("hours_before");
    return awaiting(
        request, () -> running.awaitSettled(runs, before == null ? null : Times.instant(before)));
  }

  private Map<String, Object> delete(Context request) throws InterruptedException {
    RunningPipeline running = pipeline.get();
    List<Event> events =
        RequestBody.text(request)
            .lines()
            .filter(line -> !line.isBlank())
            .map(EventReader::read)
            .toList();
    List<Deletion> deletions = Event.only(Deletion.class, events);
    if (events.isEmpty() || deletions.size() < events.size()) {
      throw new ApiException(400, "the body must be deletion events, one a line");
    }
    Caller.of(request)
        .audit(
            "the deletion of "
                + Words.some(
                    deletions.stream()
                        .map(each -> Words.label(each.scope()) + " " + Words.quote(each.subject()))
                        .toList()));
    return awaiting(request, () -> running.delete(deletions));
  }

  private Map<String, Object> retain(Context request) throws IOException {
    Fields asked = RequestBody.fields(request);
    int days = asked.required("keep_days", name -> asked.integer(name, 0, 99_999)).intValue();
    pipeline.get().keepDays(days);
    Caller.of(request)
        .audit(days == 0 ? "keeping all events" : "keeping events for " + Words.count(days, "day"));
    return Map.of();
  }

  private Map<String, Object> awaiting(Context request, Wait wait) throws InterruptedException {
    return start(
        request,
        () -> {
          wait.run();
          return Outcome.NOTHING;
        });
  }

  private Map<String, Object> start(Context request, Callable<Outcome> work)
      throws InterruptedException {
    operations
        .values()
        .removeIf(old -> old.outcome().isDone() && clock.nanoTime() - old.askedAt() > KEPT_NANOS);
    String id = UUID.randomUUID().toString();
    try {
      operations.put(id, new Operation(workers.submit(work), clock.nanoTime()));
    } catch (RejectedExecutionException full) {
      throw new ApiException(429, "the server is busy with " + MOST_AT_ONCE + " other commands");
    }
    return state(request, id);
  }

  private Map<String, Object> state(Context request, String id) throws InterruptedException {
    Operation operation =
        operations.computeIfPresent(
            id, (same, old) -> new Operation(old.outcome(), clock.nanoTime()));
    if (operation == null) {
      throw new ApiException(
          410,
          "serve restarted before this was done; run the same command again, which completes it");
    }
    try {
      Outcome outcome = operation.outcome().get(WAIT_S, TimeUnit.SECONDS);
      return new TreeMap<>(
          Map.of(
              "id", id, "finished", true, "done", outcome.done(), "problems", outcome.problems()));
    } catch (TimeoutException underWay) {
      request.status(202);
      return new TreeMap<>(Map.of("id", id, "finished", false));
    } catch (ExecutionException failure) {
      throw ApiException.of(requireNonNull(failure.getCause()));
    }
  }
}
