package dev.joulebook.server.api;

import static io.javalin.http.HandlerType.POST;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import dev.joulebook.model.Json;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.session.QueryResult;
import dev.joulebook.warehouse.session.QuerySession;
import dev.joulebook.warehouse.session.ReadOnlyDatabase;
import dev.joulebook.warehouse.session.SqlType;
import io.javalin.http.Context;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** Answers one query with an array of objects, behind the gate and limits of the SQL endpoint. */
final class SqlRoute {
  private static final int MOST_AT_ONCE = 16;

  private final ReadOnlyDatabase database;
  private final Semaphore seats = new Semaphore(MOST_AT_ONCE);

  SqlRoute(ReadOnlyDatabase database) {
    this.database = database;
  }

  List<Route> routes() {
    return List.of(new Route(POST, "/sql", Role.READ, this::answer));
  }

  private void answer(Context request) throws IOException {
    if (!seats.tryAcquire()) {
      throw new ApiException(429, MOST_AT_ONCE + " queries are running; try again");
    }
    try (QuerySession session = database.session();
        QueryResult result = session.ask(query(request));
        JsonGenerator json =
            Json.FACTORY.createGenerator(request.contentType("application/json").outputStream())) {
      // A reply that fails part-way must not look whole.
      json.disable(JsonGenerator.Feature.AUTO_CLOSE_JSON_CONTENT)
          .disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET);
      List<QueryResult.Field> fields = result.fields();
      List<String> keys = Words.distinct(fields.stream().map(QueryResult.Field::name).toList());
      json.writeStartArray();
      for (List<@Nullable String> row = result.next(); row != null; row = result.next()) {
        json.writeStartObject();
        for (int i = 0; i < keys.size(); i++) {
          json.writeFieldName(keys.get(i));
          write(json, fields.get(i).type(), row.get(i));
        }
        json.writeEndObject();
      }
      json.writeEndArray();
      json.writeRaw('\n');
    } finally {
      seats.release();
    }
  }

  private static String query(Context request) {
    String query = RequestBody.text(request).strip();
    if (query.isEmpty() || query.startsWith("{")) {
      throw new ApiException(400, "the body must be the query itself, such as SELECT * FROM runs");
    }
    return query.endsWith(";") ? query.substring(0, query.length() - 1) : query;
  }

  /** From PostgreSQL's spelling. */
  private static void write(JsonGenerator json, SqlType type, @Nullable String text)
      throws IOException {
    if (text == null) {
      json.writeNull();
      return;
    }
    boolean finite = !text.endsWith("NaN") && !text.endsWith("nfinity");
    switch (finite ? type : SqlType.TEXT) {
      case BOOLEAN -> json.writeBoolean(text.equals("t"));
      case SMALLINT, INTEGER, BIGINT, NUMERIC, REAL, DOUBLE -> json.writeNumber(text);
      case JSON -> {
        // DuckDB leaves a NaN in a list bare, which is not JSON.
        try (JsonParser nested = Json.FACTORY.createParser(text)) {
          nested.nextToken();
          json.copyCurrentStructure(nested);
        } catch (StreamConstraintsException deep) {
          throw new ApiException(
              422, "a value is nested too deeply, or too long, for JSON; cast it to VARCHAR");
        }
      }
      case TIMESTAMP, TIMESTAMPTZ ->
          json.writeString(text.replace(' ', 'T').replace("+00", "") + "Z");
      default -> json.writeString(text);
    }
  }
}
