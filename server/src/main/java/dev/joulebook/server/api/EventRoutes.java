package dev.joulebook.server.api;

import static io.javalin.http.HandlerType.DELETE;
import static io.javalin.http.HandlerType.POST;
import static io.javalin.http.HandlerType.PUT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.api.ApiClient;
import dev.joulebook.model.Json;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.Reject;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.StatementLine;
import dev.joulebook.server.runtime.FailureMessages;
import dev.joulebook.server.runtime.ServerClock;
import io.javalin.http.Context;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes events in, and reserves names for the commands that send them. */
final class EventRoutes {
  /** Each holds its body and its events in memory. Small ones, as agents send, are not counted. */
  private static final int MOST_LARGE_BODIES = 3;

  private static final String FORM = "application/x-www-form-urlencoded";
  private static final int SMALL_BODY_BYTES = 256 << 10;
  private static final int MOST_LISTED_REJECTS = 1000;
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private final Supplier<RunningPipeline> pipeline;
  private final Reservations reservations;
  private final Semaphore largeBodies = new Semaphore(MOST_LARGE_BODIES, true);
  private @Nullable WriteCheck writeCheck;

  EventRoutes(Supplier<RunningPipeline> pipeline, ServerClock clock) {
    this.pipeline = pipeline;
    reservations = new Reservations(clock);
  }

  List<Route> routes() {
    return List.of(
        Route.json(POST, "/events", Role.WRITE, this::post),
        Route.json(POST, "/reservations", Role.WRITE, this::reserve),
        Route.json(
            PUT,
            "/reservations/{id}",
            Role.WRITE,
            request -> Map.of("held", !reservations.renew(request.pathParam("id")).isEmpty())),
        Route.json(
            DELETE,
            "/reservations/{id}",
            Role.WRITE,
            request -> {
              reservations.release(request.pathParam("id"));
              return Map.of();
            }));
  }

  private synchronized WriteCheck writeCheck() {
    if (writeCheck == null) {
      writeCheck = new WriteCheck(pipeline.get());
    }
    return writeCheck;
  }

  private Map<String, Object> reserve(Context request) throws IOException, InterruptedException {
    WriteCheck check = writeCheck();
    Set<String> names = Set.copyOf(Json.texts(RequestBody.fields(request).raw("names")));
    String id = reservations.take(Caller.of(request).name(), names, Duration.ZERO);
    try {
      check.awaitVisible(names);
    } catch (IllegalStateException trouble) {
      reservations.release(id);
      throw new ApiException(503, FailureMessages.describe(trouble));
    }
    if (reservations.renew(id).size() < names.size()) {
      throw new ApiException(503, "serve is behind with its archive");
    }
    return Map.of("id", id);
  }

  private Map<String, Object> post(Context request) throws IOException, InterruptedException {
    WriteCheck check = writeCheck();
    long length = request.req().getContentLengthLong();
    boolean large =
        length < 0 || length > SMALL_BODY_BYTES || request.header("Content-Encoding") != null;
    if (large && !largeBodies.tryAcquire(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)) {
      throw new ApiException(429, "the server is busy with other large requests");
    }
    try {
      byte[] body = RequestBody.bytes(request);
      PostedEvents posted =
          ApiClient.MESSAGES.equals(request.contentType())
              ? PostedEvents.ofBatches(body)
              : PostedEvents.ofLines(body);
      if (posted.events().isEmpty()
          && posted.badLines() == 1
          && FORM.equals(request.contentType())
          && new String(body, UTF_8).contains("}{")) {
        throw new ApiException(
            400,
            "the events are on one line; curl -d drops line breaks, so use --data-binary @FILE");
      }
      Caller caller = Caller.of(request);
      if (posted.events().stream().anyMatch(StatementLine.class::isInstance)) {
        caller.require(Role.ADMIN, "close a month");
        caller.audit("the closing of a month");
      }
      store(
          posted,
          caller,
          reservations.renew(requireNonNullElse(request.queryParam("reservation"), "")),
          check);
      return reply(posted);
    } finally {
      largeBodies.release(large ? 1 : 0);
    }
  }

  /** The holder of a reservation has checked its own names against the warehouse. */
  private void store(PostedEvents posted, Caller caller, Set<String> reserved, WriteCheck check)
      throws IOException, InterruptedException {
    Map<String, List<Event>> unchecked = new HashMap<>();
    Set<String> exclusive = new HashSet<>();
    for (Event event : posted.events()) {
      String name = WriteCheck.nameOf(event);
      if (name != null && !reserved.contains(name)) {
        unchecked.computeIfAbsent(name, unused -> new ArrayList<>()).add(event);
        // Several processes may send one run's requests at once.
        if (!(event instanceof Request)) {
          exclusive.add(name);
        }
      }
    }
    reservations.awaitFree(unchecked.keySet(), PATIENCE);
    String turn = reservations.take(caller.name(), exclusive, PATIENCE);
    try {
      if (!unchecked.isEmpty()) {
        check.check(unchecked);
      }
      try {
        pipeline.get().publish(posted.messages());
      } finally {
        check.remember(reserved, posted.events());
      }
    } catch (IllegalStateException trouble) {
      throw new ApiException(503, FailureMessages.describe(trouble));
    } finally {
      reservations.release(turn);
    }
  }

  private static Map<String, Object> reply(PostedEvents posted) {
    Map<String, Object> reply = new LinkedHashMap<>();
    reply.put("accepted", posted.events().size());
    reply.put("rejected_count", posted.badLines());
    reply.put("rejected", listed(posted.rejects()));
    return reply;
  }

  /** Rejects, as a reply lists them. */
  static List<?> listed(List<Reject> rejects) {
    return rejects.stream()
        .limit(MOST_LISTED_REJECTS)
        .map(
            each ->
                new TreeMap<>(
                    Map.of("line", each.line(), "code", each.code(), "reason", each.reason())))
        .toList();
  }
}
