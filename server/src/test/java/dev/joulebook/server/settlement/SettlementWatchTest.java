package dev.joulebook.server.settlement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joulebook.model.Times;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.Call;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.RunEnd;
import dev.joulebook.model.table.RunEventRow;
import dev.joulebook.server.cluster.Clusters;
import dev.joulebook.server.cluster.FlinkCluster;
import dev.joulebook.server.runtime.ServerClock;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.storage.TableFile;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * {@link RunWatch}, {@link FleetWatch} and {@link Controller} on a real Flink, by a clock that the
 * test moves.
 */
class SettlementWatchTest {
  private static final Instant START = Instant.parse("2026-03-02T10:00:00Z");
  private static final Duration SILENCE = Duration.ofSeconds(60);
  private static FlinkCluster flink;

  private Duration elapsed = Duration.ofSeconds(100);
  private final ServerClock clock =
      new ServerClock() {
        @Override
        public long nanoTime() {
          return elapsed.toNanos();
        }

        @Override
        public Instant now() {
          return START.plus(elapsed);
        }
      };
  private final Thread controlling = Thread.currentThread();

  /** Jobs that are submitted from the background wait for this, and then fail if it says so. */
  private CompletableFuture<Void> background = CompletableFuture.completedFuture(null);

  private WarehouseWriter writer;
  private Database database;
  private Controller controller;
  private FleetWatch fleet;
  private RunWatch runs;

  @BeforeAll
  static void startFlink(@TempDir Path folder) throws Exception {
    flink = FlinkCluster.of(new Clusters(null, null, 1), folder, 2);
  }

  @AfterAll
  static void stopFlink() {
    flink.close();
  }

  @BeforeEach
  void open(@TempDir Path folder) throws IOException {
    Warehouse warehouse = new Warehouse(folder);
    writer = WarehouseWriter.tryOpen(warehouse).orElseThrow();
    database = new Database(warehouse);
    controller = new Controller(writer, database, this::flink, 1);
    fleet = new FleetWatch(writer, controller, clock);
    runs = new RunWatch(writer, writer::adopt, database, controller, fleet, SILENCE, clock);
  }

  @AfterEach
  void close() throws IOException {
    runs.close();
    fleet.close();
    database.close();
    writer.close();
  }

  private FlinkCluster flink() {
    if (Thread.currentThread() != controlling) {
      background.join();
    }
    return flink;
  }

  private static long at(long second) {
    return Times.nanos(START.plusSeconds(second));
  }

  private void archive(String folder, List<? extends Record> rows) throws IOException {
    Path file =
        Files.createDirectories(writer.warehouse().tables().resolve(folder))
            .resolve("part-" + UUID.randomUUID() + ".parquet");
    database.query(
        "COPY (%s) TO %s (FORMAT parquet, COMPRESSION zstd)"
            .formatted(Sql.rows(rows.get(0).getClass(), rows), Sql.literal(file.toString())));
  }

  private void request(String id) throws IOException {
    archive("requests", List.of(Request.builder("r", id, at(0), at(100)).tokens(1, 1).build()));
  }

  private void readings(String host) throws IOException {
    archive(
        "power/2026-03-02",
        IntStream.rangeClosed(0, 10)
            .mapToObj(
                i -> new PowerSample(host, "pdu", Boundary.WALL, at(10L * i), 360.0, null, null, 0))
            .toList());
  }

  private String answer(String query) {
    database.use(writer.catalog());
    return database.query(query).rows().toString();
  }

  private String stateAfter(long seconds, boolean flowing) throws Exception {
    elapsed = elapsed.plusSeconds(seconds);
    runs.step(flowing);
    return answer(
        "SELECT state, revision, attempts FROM runs LEFT JOIN operating_points USING (run)");
  }

  @Test
  void silenceCountsFromTheLastRequestAndOnlyWhileEventsFlow() throws Exception {
    request("1");
    assertThat(stateAfter(0, true)).isEqualTo("[[running, null, null]]");
    request("2");
    assertThat(stateAfter(59, true)).isEqualTo("[[running, null, null]]");
    assertThat(stateAfter(600, false)).isEqualTo("[[running, null, null]]");
    assertThat(stateAfter(59, true)).isEqualTo("[[running, null, null]]");
    assertThat(stateAfter(1, true)).isEqualTo("[[incomplete, 1, 2]]");
    assertThat(runs.unfinished()).isZero();

    archive("run_events", List.of(RunEventRow.of(new RunEnd("r", 2, 0))));
    assertThat(stateAfter(0, true)).isEqualTo("[[complete, 2, 2]]");
    assertThat(writer.catalog().unsettled()).isEmpty();
  }

  private void largeRun(String run) throws IOException {
    Path file =
        Files.createDirectories(writer.warehouse().tables().resolve("requests"))
            .resolve("part-" + run + ".parquet");
    String one =
        Sql.rows(
            Request.class, List.of(Request.builder(run, "", at(0), at(100)).tokens(1, 1).build()));
    database.query(
        "COPY (SELECT one.* REPLACE (range::VARCHAR AS id) FROM (%s) AS one, range(%d)) TO %s (FORMAT parquet, COMPRESSION zstd)"
            .formatted(one, LargeRunLane.LARGE_ROWS, Sql.literal(file.toString())));
    archive("run_events", List.of(RunEventRow.of(new RunEnd(run, LargeRunLane.LARGE_ROWS, 0))));
  }

  @Test
  void aSmallRunIsSettledWhileLargeOnesAreUnderWayOrWaiting() throws Exception {
    String complete = "SELECT run FROM runs WHERE state = 'complete' ORDER BY run";
    background = new CompletableFuture<>();
    largeRun("first");
    runs.step(true);
    largeRun("second");
    request("1");
    archive("run_events", List.of(RunEventRow.of(new RunEnd("r", 1, 0))));
    runs.step(true);

    assertThat(answer(complete)).isEqualTo("[[r]]");
    assertThat(runs.hasWork()).isFalse();
    assertThat(runs.underWay()).containsExactlyInAnyOrder("first", "second");
    List<TableFile> waiting = List.copyOf(writer.catalog().unsettled());
    assertThat(runs.notice().clears(waiting, List.of("r"))).isTrue();
    assertThat(runs.notice().clears(waiting, List.of("first"))).isFalse();

    background.complete(null);
    runs.finishLargeRuns();
    assertThat(answer(complete)).isEqualTo("[[first], [r]]");
    assertThat(writer.catalog().unsettled()).hasSize(4);

    background = CompletableFuture.failedFuture(new IllegalStateException("Flink is away"));
    runs.step(true);
    assertThatThrownBy(runs::finishLargeRuns).hasRootCauseMessage("Flink is away");
    runs.step(true);
    assertThat(answer(complete)).isEqualTo("[[first], [r], [second]]");
    assertThat(writer.catalog().unsettled()).isEmpty();
    assertThat(runs.underWay()).isEmpty();
  }

  @Test
  void anOpenHourIsRefreshedOnlyNowAndThenAndAClosedOneAtOnce() throws Exception {
    String hosts = "SELECT host, round(energy_wh) FROM fleet_energy ORDER BY host";
    readings("a");
    runs.step(true);
    assertThat(hoursAfter(0, hosts)).isEqualTo("[]");
    assertThat(hoursAfter(30, hosts)).isEqualTo("[[a, 10.0]]");

    readings("b");
    runs.step(true);
    assertThat(hoursAfter(299, hosts)).isEqualTo("[[a, 10.0]]");
    assertThat(hoursAfter(7200, hosts)).isEqualTo("[[a, 10.0], [b, 10.0]]");

    readings("c");
    runs.step(true);
    assertThat(hoursAfter(0, hosts)).isEqualTo("[[a, 10.0], [b, 10.0], [c, 10.0]]");
    assertThat(writer.catalog().staleHours()).isEmpty();
  }

  @Test
  void workInTheBackgroundThatFailsIsAProblemUntilItSucceeds() throws Exception {
    try (TrafficWatch traffic = new TrafficWatch(writer, controller, clock)) {
      readings("a");
      archive("calls/2026-03-02", List.of(Call.builder("s", "1", at(0), at(1)).build()));
      runs.step(true);
      background = CompletableFuture.failedFuture(new IllegalStateException("Flink is away"));
      BooleanSupplier done = traffic.request();
      assertThatThrownBy(() -> hoursAfter(30, "SELECT 1")).hasRootCauseMessage("Flink is away");
      traffic.step();
      assertThatThrownBy(traffic::finish).hasRootCauseMessage("Flink is away");
      fleet.step();
      traffic.step();
      assertThat(List.of(fleet.problem(), traffic.problem()))
          .allMatch(problem -> problem.orElseThrow().contains("Flink is away"));
      assertThat(done.getAsBoolean()).isFalse();

      background = CompletableFuture.completedFuture(null);
      assertThat(hoursAfter(10, "SELECT host FROM fleet_energy")).isEqualTo("[[a]]");
      traffic.step();
      traffic.finish();
      assertThat(answer("SELECT attempts FROM service_points")).isEqualTo("[[1]]");
      assertThat(List.of(fleet.problem(), traffic.problem())).allMatch(Optional::isEmpty);
      assertThat(done.getAsBoolean()).isTrue();
    }
  }

  private String hoursAfter(long seconds, String query) throws Exception {
    elapsed = elapsed.plusSeconds(seconds);
    fleet.step();
    fleet.finish();
    return answer(query);
  }

  @Test
  void givingTheSameOrdersAgainWritesNothing() throws Exception {
    request("1");
    readings("run:r");
    writer.adopt();
    controller.settleStale();
    assertThat(answer("SELECT round(energy_wh) FROM run_energy")).isEqualTo("[[10.0]]");
    Set<TableFile> files = writer.catalog().files();

    controller.settleAll(run -> true);

    assertThat(writer.catalog().files()).isEqualTo(files);
  }
}
