package dev.joulebook.warehouse.session;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.warehouse.query.Sql;
import java.io.IOException;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Lets only queries through, judged on DuckDB's own parse tree. DuckDB's lock-down would still
 * allow {@code COPY TO} and {@code DROP VIEW}, and table functions that write logs or run SQL of
 * their own.
 */
final class QueryGate {
  private static final Pattern HARMLESS_TABLE_FUNCTIONS =
      Pattern.compile(
          "range|generate_series|unnest|json_each|json_tree|histogram(_values)?|pg_timezone_names"
              + "|pragma_(table_info|version)"
              + "|duckdb_(columns|constraints|databases|functions|keywords|schemas|tables|types|views)");

  /** The second binds the SQL that it is given, which this gate would not see. */
  private static final Set<String> HARMFUL_FUNCTIONS = Set.of("write_log", "json_serialize_plan");

  private QueryGate() {}

  /**
   * @param tree what {@code json_serialize_sql} made of the text
   * @param macros the warehouse's own
   */
  static void check(String tree, Set<String> macros) {
    if (tree.startsWith("{\"error\":true")) {
      throw refusal(new Fields(Json.readObject(tree), null));
    }
    // Not Json's parser, whose limit on nesting an ordinary query exceeds.
    try (JsonParser json = new JsonFactory().createParser(tree)) {
      int statements = 0;
      boolean tableFunction = false;
      for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
        if (token != JsonToken.FIELD_NAME) {
          continue;
        }
        String field = json.currentName();
        if (field.equals("node") && json.getParsingContext().getNestingDepth() == 3) {
          statements++;
        } else if (field.equals("function")) {
          tableFunction = true;
        } else if (field.equals("function_name")) {
          checkFunction(json.nextTextValue().toLowerCase(Locale.ROOT), tableFunction, macros);
          tableFunction = false;
        }
      }
      if (statements != 1) {
        throw new QueryException(QueryException.Kind.SYNTAX, "give one statement at a time");
      }
    } catch (IOException tooDeep) {
      throw new QueryException(
          QueryException.Kind.TOO_LARGE, "the query is nested too deeply; simplify it");
    }
  }

  private static void checkFunction(String name, boolean table, Set<String> macros) {
    if (table
        ? !HARMLESS_TABLE_FUNCTIONS.matcher(name).matches() && !macros.contains(name)
        : HARMFUL_FUNCTIONS.contains(name)) {
      throw new QueryException(
          QueryException.Kind.FORBIDDEN,
          "%s() is not available here: this endpoint reads only the warehouse's views; use joulebook sql"
              .formatted(name));
    }
  }

  private static QueryException refusal(Fields error) {
    return "parser".equals(error.text("error_type"))
        ? new QueryException(
            QueryException.Kind.SYNTAX, String.valueOf(error.text("error_message")))
        : new QueryException(
            QueryException.Kind.NOT_READ_ONLY,
            "this endpoint is read-only: it runs SELECT, FROM, WITH, VALUES, DESCRIBE, SHOW and SUMMARIZE");
  }

  /** The query that gives the tree to {@link #check}. */
  static String parsing(String query) {
    return "SELECT json_serialize_sql(%s)::VARCHAR".formatted(Sql.literal(query));
  }
}
