package dev.joulebook.warehouse.session;

import dev.joulebook.model.Numbers;
import dev.joulebook.warehouse.Database;
import java.sql.SQLException;

/** Why a client's query was refused or failed, in one line. */
public final class QueryException extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final String OVER_LIMIT = "Invalid Input Error: the answer has ";

  /** Each with its standard SQLSTATE. */
  public enum Kind {
    SYNTAX("42601"),
    UNKNOWN_NAME("42P01"),
    INVALID("42000"),
    BAD_VALUE("22000"),
    NOT_READ_ONLY("25006"),
    FORBIDDEN("42501"),
    UNSUPPORTED("0A000"),
    STOPPED("57014"),
    OUT_OF_MEMORY("53200"),
    TOO_LARGE("54000"),
    PROTOCOL("08P01"),
    BAD_LOGIN("28P01"),
    TOO_MANY_CLIENTS("53300"),
    FAULT("XX000");

    private final String sqlState;

    Kind(String sqlState) {
      this.sqlState = sqlState;
    }
  }

  private final Kind kind;

  public QueryException(Kind kind, String message) {
    super(message, null, false, false);
    this.kind = kind;
  }

  public String sqlState() {
    return kind.sqlState;
  }

  public Kind kind() {
    return kind;
  }

  static QueryException overdue(QueryLimits limits) {
    return new QueryException(
        Kind.STOPPED,
        "the query ran longer than %s s; narrow it, or raise --sql-timeout"
            .formatted(Numbers.rounded(limits.time().toMillis() / 1e3)));
  }

  static QueryException explaining(SQLException failure, QueryLimits limits) {
    String message = Database.advice(failure);
    if (message.startsWith(OVER_LIMIT)) {
      return new QueryException(Kind.TOO_LARGE, message.substring(message.indexOf(": ") + 2));
    }
    return switch (Database.message(failure).replaceFirst(" Error: .*", "")) {
      case "Out of Memory" ->
          new QueryException(
              Kind.OUT_OF_MEMORY,
              "queries need more than %d MB of memory; narrow this one, or raise --sql-memory"
                  .formatted(limits.memoryMb()));
      case "Permission" ->
          new QueryException(
              Kind.FORBIDDEN, "this endpoint reads only the warehouse's views; use joulebook sql");
      case "Parser" -> new QueryException(Kind.SYNTAX, message);
      case "Catalog" -> new QueryException(Kind.UNKNOWN_NAME, message);
      case "Conversion", "Invalid Input", "Out of Range" ->
          new QueryException(Kind.BAD_VALUE, message);
      case "IO", "INTERNAL", "FATAL" -> new QueryException(Kind.FAULT, message);
      default -> new QueryException(Kind.INVALID, message);
    };
  }
}
