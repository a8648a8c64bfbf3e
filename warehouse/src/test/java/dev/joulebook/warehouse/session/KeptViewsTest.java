package dev.joulebook.warehouse.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.maintenance.QueryFileWriter;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class KeptViewsTest {
  private static final int RUNS = 6;

  private static List<String> ask(QuerySession session, String query) {
    try (QueryResult answer = session.ask(query)) {
      return answer.next();
    }
  }

  @Test
  @Timeout(180)
  void viewsAreComputedAheadWhileEachQuerySeesOneMoment(@TempDir Path folder) throws Exception {
    Warehouse warehouse = new Warehouse(folder);
    ExecutorService threads = Executors.newSingleThreadExecutor();
    try (WarehouseWriter writer = WarehouseWriter.tryOpen(warehouse).orElseThrow();
        Database files = new Database(warehouse);
        ReadOnlyDatabase shared =
            new ReadOnlyDatabase(warehouse, new QueryLimits(Duration.ofMinutes(2), 500, 10, 1));
        QuerySession idle = shared.session();
        QuerySession busy = shared.session()) {
      assertThat(ask(idle, "SELECT count(*) FROM _run_spans")).containsExactly("0");
      Future<?> reading =
          threads.submit(
              () -> {
                for (String seen = ""; !seen.equals("" + RUNS); ) {
                  List<String> counts =
                      ask(
                          busy,
                          "SELECT (SELECT count(*) FROM _results), (SELECT count(*) FROM runs), (SELECT count(*) FROM _headlines)");
                  seen = counts.get(0);
                  assertThat(counts).containsOnly(seen);
                }
              });
      for (int run = 1; run <= RUNS; run++) {
        Path scratch = writer.scratch();
        new QueryFileWriter(files, scratch)
            .write(
                Table.RESULTS,
                "%s UNION ALL BY NAME SELECT 'r%d' AS run, 1 AS revision, 'complete' AS state, '{}' AS contract"
                    .formatted(Sql.scan(Table.RESULTS, List.of(), false), run),
                2048);
        writer.commit(scratch);
        // Nobody reads that view meanwhile, and naming its table computes nothing.
        while (!ask(idle, "SELECT count(*) FROM _kept__run_spans").equals(List.of("" + run))) {
          Thread.sleep(50);
        }
      }
      reading.get();
    } finally {
      threads.shutdownNow();
    }
  }

  /** Lines of twelve daily runs, whose throughput doubles with a new engine on the seventh day. */
  private static final String RESULTS =
      """
      SELECT 'r' || i AS run, %1$d AS revision, 'complete' AS state,
        json_object('system', 's' || %2$s, 'model', 'm', 'engine', 'e ' || i %% 12 // 6, 'load', 'closed', 'concurrency', 4,
          'ran_at', 1772445600000000000 + i %% 12 * 86400000000000)::VARCHAR AS contract,
        if(%3$s, {duration_s: 60, attempts: 9, ok_requests: 9, output_tokens_per_s: 100 * (1 + i %% 12 // 6) + %2$s},
          NULL) AS point
      FROM range(%4$s) AS numbers(i)""";

  @Test
  void viewsThatArePatchedEqualThoseComputedWhole(@TempDir Path folder) throws Exception {
    Warehouse warehouse = new Warehouse(folder);
    try (WarehouseWriter writer = WarehouseWriter.tryOpen(warehouse).orElseThrow();
        Database files = new Database(warehouse);
        ReadOnlyDatabase shared =
            new ReadOnlyDatabase(warehouse, new QueryLimits(Duration.ofMinutes(2), 500, 10, 1));
        QuerySession session = shared.session()) {
      List<String> steps =
          List.of(
              RESULTS.formatted(1, "i // 12", true, "480"),
              // A new line, runs that move to another, and a line that loses its figures.
              RESULTS.formatted(1, "i // 12", true, "480, 492"),
              RESULTS.formatted(2, "40", true, "6, 12"),
              RESULTS.formatted(2, "i // 12", false, "12, 24"));
      List<String> changes = new ArrayList<>();
      for (String step : steps) {
        Path scratch = writer.scratch();
        new QueryFileWriter(files, scratch)
            .write(
                Table.RESULTS,
                Sql.scan(Table.RESULTS, List.of(), false) + " UNION ALL BY NAME " + step,
                2048);
        writer.commit(scratch);
        files.refresh();
        for (String view :
            List.of("runs", "_run_figures", "curves", "_curve_points", "change_points")) {
          String digest =
              "SELECT md5(string_agg(one::VARCHAR ORDER BY one::VARCHAR)) FROM " + view + " AS one";
          assertThat(ask(session, digest)).as(view).isEqualTo(files.query(digest).rows().get(0));
        }
        changes.addAll(ask(session, "SELECT count(*) FROM change_points"));
      }
      assertThat(changes).containsExactly("40", "41", "40", "39");
      assertThat(ask(session, "SELECT count(*) FROM _next__run_figures")).containsExactly("0");
    }
  }
}
