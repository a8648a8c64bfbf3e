package dev.joulebook.server.api;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.SequenceWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.dataformat.cbor.CBORGenerator;
import com.fasterxml.jackson.dataformat.cbor.databind.CBORMapper;
import dev.joulebook.warehouse.RowSink;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A command's query and its rows on the wire. They are CBOR, which unlike JSON tells a decimal from
 * a double, so a command prints the same as on the warehouse itself. The reply is a sequence: the
 * columns, an array for each row, and a last item that says that it is whole or why it is not.
 */
public final class RowStream {
  public static final String TYPE = "application/cbor";

  /** Whole numbers keep their width, by which a count is told from an index. */
  private static final CBORMapper CBOR =
      CBORMapper.builder().disable(CBORGenerator.Feature.WRITE_MINIMAL_INTS).build();

  record Query(String sql, List<Object> parameters) {}

  /** The server's end. */
  static final class Writer implements RowSink, Closeable {
    private final SequenceWriter items;

    Writer(OutputStream out) throws IOException {
      items =
          CBOR.writer()
              .without(SerializationFeature.FLUSH_AFTER_WRITE_VALUE)
              .without(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
              .writeValues(out);
    }

    @Override
    public void start(List<String> columns) {
      write(Map.of("columns", columns));
    }

    @Override
    public void row(List<? extends @Nullable Object> values) {
      write(values);
    }

    @Override
    public void end() {
      write(Map.of("end", true));
    }

    void fail(String error) {
      write(Map.of("error", error));
    }

    @Override
    public void close() throws IOException {
      items.close();
    }

    private void write(Object item) {
      try {
        items.write(item);
      } catch (IOException failure) {
        throw new UncheckedIOException("the client left", failure);
      }
    }
  }

  private RowStream() {}

  public static byte[] query(String sql, List<Object> parameters) throws IOException {
    return CBOR.writeValueAsBytes(Map.of("sql", sql, "parameters", parameters));
  }

  /** Throws an SQLException for the query's own failure, and an IOException for a cut reply. */
  public static void read(InputStream reply, RowSink sink) throws IOException, SQLException {
    try (MappingIterator<Object> items =
        CBOR.readerFor(Object.class).readValues(CBOR.createParser(reply))) {
      while (items.hasNextValue()) {
        Object item = items.nextValue();
        if (item instanceof List<?> row) {
          sink.row(row);
        } else if (item instanceof Map<?, ?> mark
            && mark.get("columns") instanceof List<?> columns) {
          sink.start(columns.stream().map(String::valueOf).toList());
        } else if (item instanceof Map<?, ?> mark && mark.get("error") instanceof String error) {
          throw new SQLException(error);
        } else {
          sink.end();
          return;
        }
      }
    }
    throw new EOFException();
  }

  static Query readQuery(byte[] body) {
    try {
      if (CBOR.readValue(body, Object.class) instanceof Map<?, ?> query
          && query.get("sql") instanceof String sql
          && query.get("parameters") instanceof List<?> parameters) {
        return new Query(sql, new ArrayList<>(parameters));
      }
    } catch (IOException notCbor) {
      // Refused below.
    }
    throw new ApiException(
        400, "the body must be a CBOR map of sql and parameters; for plain SQL, use /api/v1/sql");
  }
}
