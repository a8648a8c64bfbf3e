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
}
