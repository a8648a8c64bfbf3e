package dev.joulebook.server.api;

import static io.javalin.http.HandlerType.DELETE;
import static io.javalin.http.HandlerType.POST;

import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.Times;
import dev.joulebook.model.table.Table;
import dev.joulebook.server.api.RowStream.Query;
import dev.joulebook.server.runtime.ServerClock;
import dev.joulebook.warehouse.query.QueryEngine;
import dev.joulebook.warehouse.session.QueryException;
import dev.joulebook.warehouse.session.ReadOnlyDatabase;
import dev.joulebook.warehouse.session.SnapshotSession;
import io.javalin.http.Context;
import java.io.IOException;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;

/**
 * The routes by which a command reads: several queries of one moment's files, with typed values.
 */
final class SnapshotRoutes implements AutoCloseable {
  private static final int MOST_OPEN = 128;

  /** Below the time for which replaced files are kept. */
  private static final long IDLE_NANOS = 300 * Times.SECOND;

  private static final class Snapshot {
    final SnapshotSession session;
    final String owner;
    long usedAt;
    int queries;

    Snapshot(SnapshotSession session, String owner, long usedAt) {
      this.session = session;
      this.owner = owner;
      this.usedAt = usedAt;
    }
  }

  private final ReadOnlyDatabase database;
  private final ServerClock clock;
  private final Map<String, Snapshot> open = new HashMap<>();

  SnapshotRoutes(ReadOnlyDatabase database, ServerClock clock) {
    this.database = database;
    this.clock = clock;
  }

  List<Route> routes() {
    return List.of(
        Route.json(POST, "/snapshots", Role.READ, request -> create(Caller.of(request))),
        Route.json(POST, "/snapshots/{id}/scans", Role.READ, this::scan),
        new Route(POST, "/snapshots/{id}/query", Role.READ, this::query),
        Route.json(DELETE, "/snapshots/{id}", Role.READ, this::delete));
  }

  @Override
  public synchronized void close() {
    open.values().forEach(snapshot -> snapshot.session.close());
    open.clear();
  }

  private synchronized Map<String, Object> create(Caller caller) {
    for (Iterator<Snapshot> all = open.values().iterator(); all.hasNext(); ) {
      Snapshot snapshot = all.next();
      if (snapshot.queries == 0 && clock.nanoTime() - snapshot.usedAt > IDLE_NANOS) {
        all.remove();
        snapshot.session.close();
      }
    }
    // So that one token cannot lock out all others.
    if (open.size() >= MOST_OPEN
        || open.values().stream().filter(each -> each.owner.equals(caller.name())).count()
            >= MOST_OPEN / 2) {
      throw new ApiException(429, "too many commands are reading from this server");
    }
    String id = UUID.randomUUID().toString();
    SnapshotSession session = database.snapshot();
    open.put(id, new Snapshot(session, caller.name(), clock.nanoTime()));
    return Map.of("id", id, "stale_hours", session.staleHours());
  }

  private Map<String, Object> scan(Context request) {
    Fields asked = RequestBody.fields(request);
    Table table = asked.required("table", name -> asked.choice(name, List.of(Table.values())));
    Function<QueryEngine, String> scan = scan(table, asked);
    Snapshot snapshot = enter(request.pathParam("id"));
    try {
      return Map.of("view", snapshot.session.view(scan));
    } finally {
      leave(snapshot);
    }
  }

  private static Function<QueryEngine, String> scan(Table table, Fields asked) {
    if (asked.raw("first_day") != null) {
      LocalDate first = day(asked, "first_day");
      LocalDate last = day(asked, "last_day");
      if (last.isBefore(first) || !table.isDaily()) {
        throw new ApiException(
            400,
            "first_day needs a table that is kept by day, and a last_day that is not before it");
      }
      return engine -> engine.scan(table, first, last);
    } else if (asked.raw("keys") != null) {
      List<String> keys = Json.texts(asked.raw("keys"));
      return engine -> engine.scanFor(table, keys);
    } else if (!Table.OF_RUNS.contains(table)) {
      throw new ApiException(
          400, "that table has no runs to list; give first_day and last_day, or keys");
    }
    return engine -> engine.runsIn(table);
  }

  /** Days since 1970, in the years of four digits. */
  private static LocalDate day(Fields asked, String key) {
    return LocalDate.ofEpochDay(
        asked.required(key, name -> asked.integer(name, -300_000, 2_900_000)));
  }

  private void query(Context request) throws IOException {
    Query query = RowStream.readQuery(RequestBody.bytes(request));
    Snapshot snapshot = enter(request.pathParam("id"));
    try (RowStream.Writer rows =
        new RowStream.Writer(request.contentType(RowStream.TYPE).outputStream())) {
      try {
        snapshot.session.run(query.sql(), query.parameters(), rows);
      } catch (QueryException failure) {
        rows.fail(String.valueOf(failure.getMessage()));
      }
    } finally {
      leave(snapshot);
    }
  }

  private synchronized Snapshot enter(String id) {
    Snapshot snapshot = open.get(id);
    if (snapshot == null) {
      throw new ApiException(
          404, "serve has restarted, or this command was idle for five minutes; run it again");
    }
    snapshot.queries++;
    return snapshot;
  }

  private synchronized void leave(Snapshot snapshot) {
    snapshot.queries--;
    snapshot.usedAt = clock.nanoTime();
  }

  private Map<String, Object> delete(Context request) {
    Snapshot snapshot;
    synchronized (this) {
      snapshot = open.remove(request.pathParam("id"));
    }
    if (snapshot != null) {
      snapshot.session.close();
    }
    return Map.of();
  }
}
