package dev.joulebook.system;

import dev.joulebook.model.Times;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;

/** Not a test: every dashboard query through the SQL endpoint, on the {@link LargeWarehouse}. */
final class DashboardBenchmark {
  private DashboardBenchmark() {}

  public static void main(String[] arguments) throws Exception {
    try (ReadBenchmark serve = new ReadBenchmark(arguments[0], Path.of(arguments[1]), 300)) {
      String url =
          "jdbc:postgresql://127.0.0.1:"
              + serve.sqlPort
              + "/joulebook?user=joulebook&preferQueryMode=simple";
      BlockingQueue<Connection> idle = new ArrayBlockingQueue<>(ReadBenchmark.AT_ONCE);
      while (idle.remainingCapacity() > 0) {
        idle.add(DriverManager.getConnection(url));
      }
      long start = System.nanoTime();
      Map<String, ReadBenchmark.Read> queries = new LinkedHashMap<>();
      for (DashboardQueries.Query query : DashboardQueries.sql(idle.element())) {
        queries.put(queries.size() + 1 + " " + query.name(), random -> ask(idle, query.text()));
      }
      Measured.report(
          "the variables of all dashboards, first after a start: %.1f s",
          Times.seconds(System.nanoTime() - start));
      serve.atRest(queries);
      serve.amidResults(queries, 8);
      for (Connection endpoint : idle) {
        endpoint.close();
      }
    }
  }

  private static void ask(BlockingQueue<Connection> idle, String query) throws Exception {
    Connection endpoint = idle.take();
    try (Statement statement = endpoint.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      while (rows.next()) {
        rows.getObject(1);
      }
    } finally {
      idle.add(endpoint);
    }
  }
}
