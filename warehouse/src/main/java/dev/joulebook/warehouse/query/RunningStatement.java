package dev.joulebook.warehouse.query;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** The statement that a connection is executing, which another thread may cancel. */
public final class RunningStatement {
  private final Connection connection;
  private volatile @Nullable Statement running;

  public RunningStatement(Connection connection) {
    this.connection = connection;
  }

  /** The caller closes the statement, once it has read any rows. */
  public Statement execute(String sql) throws SQLException {
    Statement statement = connection.createStatement();
    running = statement;
    try {
      statement.execute(sql);
      return statement;
    } catch (SQLException failure) {
      statement.close();
      throw failure;
    }
  }

  /** For a statement that the caller executes itself. */
  void watch(Statement statement) {
    running = statement;
  }

  /** From now on a cancellation is not for this connection's work. */
  public void forget() {
    running = null;
  }

  /**
   * Call it again and again, because DuckDB forgets a cancellation when the next statement starts.
   */
  public void cancel() {
    Statement statement = running;
    try {
      if (statement != null) {
        statement.cancel();
      }
    } catch (SQLException finishedMeanwhile) {
      // So there is nothing to stop.
    }
  }
}
