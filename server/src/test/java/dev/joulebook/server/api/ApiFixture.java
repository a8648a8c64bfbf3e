package dev.joulebook.server.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.event.BatchReader;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.RunFact;
import dev.joulebook.model.table.RunEventRow;
import dev.joulebook.model.table.Table;
import dev.joulebook.server.maintenance.MaintenanceTask;
import dev.joulebook.server.runtime.ServerClock;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.maintenance.QueryFileWriter;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.session.QueryLimits;
import dev.joulebook.warehouse.session.ReadOnlyDatabase;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/** The API on loopback, over a real DuckDB and a pipeline that only keeps what is published. */
final class ApiFixture implements AutoCloseable, RunningPipeline {
  record Reply(int status, String body, HttpResponse<String> raw) {
    Fields json() {
      return new Fields(Json.readObject(body), null);
    }
  }

  final HttpApi api;
  final List<Event> published = new CopyOnWriteArrayList<>();
  final List<List<Event>> messages = new CopyOnWriteArrayList<>();

  /** How many events had been published at each wait for the archive. */
  final List<Integer> archiveWaits = new CopyOnWriteArrayList<>();

  volatile Duration elapsed = Duration.ZERO;
  volatile RuntimeException kafkaFailure;

  private final Warehouse warehouse;
  private final ReadOnlyDatabase database;
  private final HttpClient http =
      HttpClient.newBuilder()
          .proxy(HttpClient.Builder.NO_PROXY)
          .version(HttpClient.Version.HTTP_1_1)
          .build();
  private int archived;

  ApiFixture(Path folder, TokenFile tokens, int rate) throws IOException {
    warehouse = new Warehouse(folder.resolve("warehouse"));
    database =
        new ReadOnlyDatabase(warehouse, new QueryLimits(Duration.ofSeconds(3), 256, 1000, 8));
    ServerClock clock =
        new ServerClock() {
          @Override
          public long nanoTime() {
            return elapsed.toNanos();
          }

          @Override
          public Instant now() {
            return Instant.parse("2026-03-02T10:00:00Z").plus(elapsed);
          }
        };
    api =
        new HttpApi(
            new ApiSettings(InetAddress.getLoopbackAddress(), 0, tokens, null, rate),
            database,
            new WebPages(
                Map.of("/page", request -> request.result("for " + Caller.of(request).name())),
                Map.of("/style", request -> request.result("for anyone")),
                (request, status, reason) -> request.status(status).result("page: " + reason)),
            false,
            clock);
    AutoCloseable unused = api.attach(this);
  }

  Reply post(String route, String body, String... headers) throws Exception {
    return send("POST", route, body.replace('`', '"').getBytes(UTF_8), headers);
  }

  Reply send(String method, String route, byte[] body, String... headers) throws Exception {
    return exchange(
        method, (route.startsWith(Route.OTLP_PREFIX) ? "" : HttpApi.PREFIX) + route, body, headers);
  }

  /** To a path outside the API. */
  Reply browse(String method, String path, String body, String... headers) throws Exception {
    return exchange(method, path, body.getBytes(UTF_8), headers);
  }

  private Reply exchange(String method, String path, byte[] body, String... headers)
      throws Exception {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(api.url() + path))
            .method(method, HttpRequest.BodyPublishers.ofByteArray(body));
    HttpResponse<String> reply =
        http.send(
            (headers.length == 0 ? request : request.headers(headers)).build(),
            HttpResponse.BodyHandlers.ofString());
    return new Reply(reply.statusCode(), reply.body(), reply);
  }

  /** The status line for a head that an HTTP client would not send. */
  String statusOf(String head) throws IOException {
    try (Socket socket =
        new Socket(InetAddress.getLoopbackAddress(), URI.create(api.url()).getPort())) {
      socket.getOutputStream().write((head + "\r\n\r\n").getBytes(UTF_8));
      return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
    }
  }

  @Override
  public void publish(List<byte[]> messages) {
    if (kafkaFailure != null) {
      throw kafkaFailure;
    }
    for (byte[] message : messages) {
      List<Event> events = BatchReader.read(message);
      this.messages.add(events);
      published.addAll(events);
    }
  }

  /** Of runs' facts, which are all that these tests compare. */
  @Override
  public synchronized void awaitArchived() throws IOException, InterruptedException {
    List<Event> all = List.copyOf(published);
    List<RunEventRow> rows =
        Event.only(RunFact.class, all.subList(archived, all.size())).stream()
            .map(RunEventRow::of)
            .toList();
    archived = all.size();
    archiveWaits.add(archived);
    if (!rows.isEmpty()) {
      try (WarehouseWriter writer = WarehouseWriter.tryOpen(warehouse).orElseThrow();
          Database own = new Database(warehouse)) {
        writer.commit(
            scratch ->
                new QueryFileWriter(own, scratch)
                    .write(Table.RUN_EVENTS, Sql.rows(RunEventRow.class, rows), 2048));
      }
    }
  }

  @Override
  public void awaitSettled(List<String> runs, Instant hoursBefore) {}

  @Override
  public void delete(List<Deletion> deletions) {
    published.addAll(deletions);
  }

  @Override
  public MaintenanceTask.Outcome perform(MaintenanceTask task) {
    return new MaintenanceTask.Outcome(List.of(task.name()), List.of());
  }

  @Override
  public void keepDays(int days) {}

  @Override
  public <T> T read(Function<Database, T> queries) {
    try (Database own = new Database(warehouse)) {
      return queries.apply(own);
    }
  }

  @Override
  public long prunedBefore() {
    return 0;
  }

  @Override
  public String problem() {
    return null;
  }

  @Override
  public void close() {
    api.close();
    database.close();
  }
}
