package dev.joulebook.server.remote;

import dev.joulebook.ingest.api.ApiClient;
import dev.joulebook.ingest.http.HttpRequester;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.table.Table;
import dev.joulebook.server.api.RowStream;
import dev.joulebook.warehouse.RowSink;
import dev.joulebook.warehouse.query.QueryEngine;
import dev.joulebook.warehouse.query.Views;
import java.io.IOException;
import java.io.InputStream;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Has a command's queries run by a server, all on one snapshot until it is refreshed. */
public final class RemoteEngine implements QueryEngine {
  private record Snapshot(String route, SortedSet<Long> staleHours) {}

  private final ApiClient api;
  private @Nullable Snapshot snapshot;

  public RemoteEngine(ApiClient api) {
    this.api = api;
  }

  @Override
  public void refresh() {
    close();
  }

  /** The server makes them. */
  @Override
  public void createViews(String query) {}

  @Override
  public void run(String query, List<Object> parameters, RowSink sink) throws SQLException {
    try (InputStream rows =
        api.open(
            "POST",
            snapshot().route() + "/query",
            new HttpRequester.Content(RowStream.TYPE, RowStream.query(query, parameters)))) {
      RowStream.read(rows, sink);
    } catch (IOException failure) {
      throw api.lost(failure);
    }
  }

  @Override
  public String scan(Table table) {
    return "(FROM " + Views.name(table) + ")";
  }

  @Override
  public String scan(Table table, LocalDate first, LocalDate last) {
    return view(
        Map.of("table", table, "first_day", first.toEpochDay(), "last_day", last.toEpochDay()));
  }

  @Override
  public String scanFor(Table table, Collection<String> keys) {
    return view(Map.of("table", table, "keys", keys));
  }

  @Override
  public String runsIn(Table table) {
    return view(Map.of("table", table));
  }

  @Override
  public SortedSet<Long> staleHours() {
    return snapshot().staleHours();
  }

  @Override
  public void close() {
    Snapshot open = snapshot;
    snapshot = null;
    if (open != null) {
      api.tell("DELETE", open.route());
    }
  }

  /** The server's catalog knows which files such a scan needs. */
  private String view(Map<String, Object> scan) {
    return "(FROM " + api.call("POST", snapshot().route() + "/scans", scan).text("view") + ")";
  }

  private Snapshot snapshot() {
    if (snapshot == null) {
      Fields created = api.call("POST", "/snapshots", Map.of());
      snapshot =
          new Snapshot(
              "/snapshots/" + created.text("id"),
              Json.texts(created.raw("stale_hours")).stream()
                  .map(Long::valueOf)
                  .collect(Collectors.toCollection(TreeSet::new)));
    }
    return snapshot;
  }
}
