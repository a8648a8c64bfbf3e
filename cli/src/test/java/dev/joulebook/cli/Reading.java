package dev.joulebook.cli;

import dev.joulebook.cli.pipeline.TestBroker;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** {@code serve --read-only} on a thread of this JVM, and its clients. */
final class Reading implements AutoCloseable {
  final int port = TestBroker.freePort();
  final int metricsPort = TestBroker.freePort();
  private final StringWriter log = new StringWriter();
  private final Thread thread;

  Reading(Product product, Object... options) throws Exception {
    Object[] words =
        Stream.concat(
                Stream.of(
                    "serve", "--read-only", "--sql-port", port, "--metrics-port", metricsPort),
                Arrays.stream(options))
            .toArray();
    thread =
        new Thread(
            () -> Main.run(new PrintWriter(log), new PrintWriter(log), product.arguments(words)));
    thread.start();
    Await.until(
        () -> {
          if (!thread.isAlive()) {
            throw new IllegalStateException("serve ended: " + log);
          }
          Await.get(metricsPort, "/health");
        });
  }

  /** By pgjdbc; in its default mode, unless the URL's settings say otherwise. */
  static Connection connect(int port, String settings) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://127.0.0.1:%d/joulebook?user=joulebook&%s".formatted(port, settings));
  }

  Connection connect(String settings) throws SQLException {
    return connect(port, settings);
  }

  /** The first column. */
  static List<String> ask(Connection connection, String query) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      return statement.execute(query) ? column(statement.getResultSet(), 1) : List.of();
    }
  }

  static List<String> column(ResultSet rows, int index) throws SQLException {
    List<String> values = new ArrayList<>();
    while (rows.next()) {
      values.add(rows.getString(index));
    }
    return values;
  }

  @Override
  public void close() {
    thread.interrupt();
    try {
      thread.join();
    } catch (InterruptedException interrupted) {
      throw new IllegalStateException(interrupted);
    }
  }
}
