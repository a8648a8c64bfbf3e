package dev.joulebook.server.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joulebook.ingest.api.ApiClient;
import dev.joulebook.ingest.api.ServerAddress;
import dev.joulebook.ingest.http.ServerTrust;
import dev.joulebook.model.BadInputException;
import dev.joulebook.server.remote.RemoteEngine;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.RowSink;
import dev.joulebook.warehouse.archive.StoredRuns;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QueryRoutesTest {
  private static ApiFixture server;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    server = new ApiFixture(folder, null, 1_000_000);
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  private static final String VALUES =
      """
      SELECT 1 AS n, 2.50 AS n, 0.1::DOUBLE AS d, 0.1::FLOAT AS f, 'nan'::DOUBLE AS nan, true AS b, NULL AS none, '"é' AS t,
        TIMESTAMPTZ '2026-03-02 10:00:00.5+00' AS at, [1.5, 'inf'::DOUBLE] AS list, {'k': 'v'} AS struct, 2::HUGEINT ** 0 AS one
      """;

  private static Database remote() {
    ServerAddress address = ServerAddress.of(server.api.url() + "/", null, ServerTrust.DEFAULT);
    return new Database(new RemoteEngine(new ApiClient(address, Duration.ZERO, note -> {})));
  }

  @Test
  void rowsAreObjectsOfJsonValues() throws Exception {
    assertThat(server.post("/sql", VALUES + ";").body().strip())
        .isEqualTo(
            "[{`n`:1,`n_1`:2.50,`d`:0.1,`f`:0.1,`nan`:`NaN`,`b`:true,`none`:null,`t`:`\\`é`,`at`:`2026-03-02T10:00:00.5Z`,`list`:[1.5,`Infinity`],`struct`:{`k`:`v`},`one`:1.0}]"
                .replace('`', '"'));
    assertThat(server.post("/sql", "FROM runs").body().strip()).isEqualTo("[]");
  }

  @Test
  void aCommandGetsTheValuesThatItsOwnDuckDbGives() {
    try (Database remote = remote()) {
      assertThat(remote.query(VALUES)).isEqualTo(server.read(local -> local.query(VALUES)));
      assertThat(remote.query("SELECT ?, ? + 1, -1, 3000000000", "a'b", 1L).rows())
          .containsExactly(List.of("a'b", 2L, -1, 3_000_000_000L));
    }
  }

  @Test
  void bothDoorsHaveTheGate() throws Exception {
    try (Database remote = remote()) {
      for (String query :
          List.of(
              "DROP VIEW runs",
              "FROM read_text('pom.xml')",
              "FROM 'pom.csv'",
              "COPY (SELECT 1) TO 'x.csv'",
              "SELECT 1; SELECT 2",
              "SET threads = 1")) {
        assertThat(server.post("/sql", query).status()).as(query).isIn(400, 403);
        assertThatThrownBy(() -> remote.ask(query, RowSink.of(row -> {})))
            .as(query)
            .isInstanceOf(BadInputException.class);
      }
      assertThat(remote.query("FROM runs").rows()).isEmpty();
    }
    assertThat(server.post("/sql", "FROM rns").body()).contains("did you mean runs?");
    assertThat(server.post("/sql", "FROM range(1001)").status()).isEqualTo(422);
  }

  @Test
  void aCommandsWorkingTableIsItsOwn() {
    try (Database one = remote();
        Database other = remote()) {
      one.query("CREATE OR REPLACE TEMP TABLE _work AS SELECT 1 AS n");
      one.query("INSERT INTO temp.main._work BY NAME SELECT 2 AS n");
      assertThat(one.query("FROM _work").rows()).hasSize(2);
      for (String query :
          List.of(
              "FROM _work",
              "INSERT INTO temp.main._snapshot BY NAME SELECT true AS unused",
              "CREATE OR REPLACE TEMP TABLE _t AS SELECT 1; DROP VIEW runs")) {
        assertThatThrownBy(() -> other.query(query))
            .as(query)
            .isInstanceOf(IllegalStateException.class);
      }
    }
  }

  @Test
  void aQueryThatFailsPartWayOrNeverEndsIsAnError() {
    try (Database remote = remote()) {
      assertThatThrownBy(
              () ->
                  remote.ask(
                      "SELECT if(range < 150000, range, error('late')) FROM range(200000)",
                      RowSink.of(row -> {})))
          .hasMessageContaining("late");
      assertThatThrownBy(
              () ->
                  remote.ask(
                      "SELECT max(hash(range)) FROM range(1000000000000000)",
                      RowSink.of(row -> {})))
          .hasMessageContaining("--sql-timeout");
      assertThat(remote.query("SELECT 1").rows()).hasSize(1);
    }
  }

  @Test
  void aCommandSeesOneSnapshotUntilItRefreshes() throws Exception {
    try (Database remote = remote()) {
      StoredRuns stored = new StoredRuns(remote);
      assertThat(stored.names()).isEmpty();
      server.post("/events", "{`type`:`run`,`run`:`later`}");
      server.awaitArchived();
      assertThat(stored.names()).isEmpty();
      remote.refresh();
      assertThat(stored.names()).containsExactly("later");
    }
  }
}
