package dev.joulebook.model.event;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.SerializedString;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.table.Column;
import dev.joulebook.model.table.ColumnVector;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads lines of requests and calls into columns, if they need nothing of their file, such as its
 * encoding or time zone, so that other threads can take them. Every other line, and so every error,
 * is left to the general reader.
 */
public final class PlainAttempts {
  private static final JsonFactory UTF8_ONLY =
      Json.FACTORY.rebuild().disable(JsonFactory.Feature.CHARSET_DETECTION).build();

  /** The name of a field; that of the event's type has none. */
  private record Key(SerializedString name, @Nullable EventField field) {
    static final Key TYPE = new Key(new SerializedString("type"), null);
  }

  private static final Map<String, Key> OF_REQUESTS = keysOf(Request.class);
  private static final Map<String, Key> OF_CALLS = keysOf(Call.class);

  private final Feed feed = new Feed();
  private final OutputStream discarded = OutputStream.nullOutputStream();
  private int[] numbers = new int[64];

  /** Kept while each line is one whole object, as making a parser costs a fifth of using it. */
  private @Nullable JsonParser parser;

  private PlainAttempts() {}

  /**
   * For each line, the slice that holds it, which its neighbours may share. It is null unless the
   * line is a valid request or call of known fields and ASCII text. The rows have no fingerprints.
   *
   * @param ends where each line ends, and the next begins
   */
  public static List<EventColumns.@Nullable Slice> read(byte[] bytes, int[] ends) {
    PlainAttempts reader = new PlainAttempts();
    Rows likely = reader.new Rows(Request.class, OF_REQUESTS, ends.length);
    Rows other = reader.new Rows(Call.class, OF_CALLS, ends.length);
    for (int line = 0; line < ends.length; line++) {
      int from = line == 0 ? 0 : ends[line - 1];
      if (!likely.add(line, bytes, from, ends[line])
          && (likely.typeRead == null || other.isOfType(likely.typeRead))
          && other.add(line, bytes, from, ends[line])) {
        Rows last = other;
        other = likely;
        likely = last;
      }
    }
    EventColumns.@Nullable Slice[] slices = new EventColumns.Slice[ends.length];
    likely.giveGoodRows(slices);
    other.giveGoodRows(slices);
    return Arrays.asList(slices);
  }

  private static Map<String, Key> keysOf(Class<?> type) {
    Map<String, Key> keys = new HashMap<>(Map.of("type", Key.TYPE));
    for (EventField field : EventSchema.of(type).fields()) {
      keys.put(field.name(), new Key(new SerializedString(field.name()), field));
    }
    return keys;
  }

  /** The lines of one type. */
  private final class Rows {
    private final EventColumns columns;
    private final Map<String, Key> known;
    private final int[] lines;
    private int size;

    /** As the last line had them. Most have the same, and Jackson is quick to confirm a key. */
    private final Key[] keys;

    /** Of the last line, as far as it was read. */
    private int keysRead;

    private @Nullable String typeRead;

    Rows(Class<? extends Event> type, Map<String, Key> known, int mostLines) {
      this.known = known;
      columns = new EventColumns(type);
      lines = new int[mostLines];
      keys = Collections.nCopies(known.size() + 1, Key.TYPE).toArray(Key[]::new);
    }

    boolean isOfType(@Nullable String type) {
      return columns.schema().type().equals(type);
    }

    boolean add(int line, byte[] bytes, int from, int to) {
      keysRead = 0;
      typeRead = null;
      feed.set(bytes, from, to);
      try {
        JsonParser json = parser != null ? parser : UTF8_ONLY.createParser(feed);
        parser = null;
        if (readFields(json) && json.releaseBuffered(discarded) + feed.available() == 0) {
          parser = json;
          lines[size++] = line;
          return true;
        }
        json.close();
      } catch (IOException | BadInputException leftToTheGeneralReader) {
        // It names the fault.
      }
      for (int i = 0; i < keysRead; i++) {
        EventField field = keys[i].field;
        if (field != null) {
          columns.vector(field.position()).truncate(size);
        }
      }
      return false;
    }

    private boolean readFields(JsonParser json) throws IOException {
      if (json.nextToken() != JsonToken.START_OBJECT) {
        return false;
      }
      for (int i = 0; i < keys.length; i++) {
        if (!json.nextFieldName(keys[i].name)) {
          if (json.currentToken() == JsonToken.END_OBJECT) {
            return typeRead != null;
          }
          Key other = known.get(json.currentName());
          if (other == null) {
            return false;
          }
          keys[i] = other;
        }
        keysRead++;
        EventField field = keys[i].field;
        if (field == null) {
          boolean repeated = typeRead != null;
          typeRead = json.nextTextValue();
          if (repeated || !isOfType(typeRead)) {
            return false;
          }
        } else if (!readValue(json, field, columns.vector(field.position()))) {
          return false;
        }
      }
      return false;
    }

    private boolean readValue(JsonParser json, EventField field, ColumnVector vector)
        throws IOException {
      if (vector.size() > size) {
        return false;
      } else if (vector.size() < size) {
        vector.repeat(null, size - vector.size());
      } else if (size == 2 && !vector.isUniform()) {
        vector.reserve(lines.length - size);
      }
      JsonToken token = json.nextToken();
      Column.Kind kind = vector.kind();
      if (token == JsonToken.VALUE_STRING && kind == Column.Kind.TEXT) {
        String text = json.getText();
        vector.add(text);
        return Fields.isPlainName(text);
      } else if (token == JsonToken.VALUE_NUMBER_INT && kind == Column.Kind.TIME) {
        vector.addNumber(json.getLongValue());
      } else if (token == JsonToken.VALUE_NUMBER_INT && kind == Column.Kind.INT) {
        vector.addNumber(json.getIntValue());
      } else if (token == JsonToken.VALUE_NULL) {
        vector.add(null);
      } else {
        Object value = otherValue(json);
        vector.add(value == null ? null : field.readValue(value));
        return value != null;
      }
      return true;
    }

    void giveGoodRows(EventColumns.@Nullable Slice[] slices) {
      columns.endAt(size);
      @Nullable BadInputException[] faults = ColumnRules.check(columns);
      for (int from = 0, to; from < size; from = to) {
        to = from + 1;
        if (faults[from] == null) {
          while (to < size && faults[to] == null && lines[to] == lines[to - 1] + 1) {
            to++;
          }
          Arrays.fill(
              slices, lines[from], lines[to - 1] + 1, new EventColumns.Slice(columns, from, to));
        }
      }
    }
  }

  /** Null unless it is plain. */
  private @Nullable Object otherValue(JsonParser json) throws IOException {
    return switch (json.currentToken()) {
      case VALUE_STRING -> Fields.isPlainName(json.getText()) ? json.getText() : null;
      case VALUE_NUMBER_INT -> json.getLongValue();
      case VALUE_TRUE, VALUE_FALSE -> json.getBooleanValue();
      case START_ARRAY -> integers(json);
      default -> null;
    };
  }

  private int @Nullable [] integers(JsonParser json) throws IOException {
    int size = 0;
    while (json.nextToken() == JsonToken.VALUE_NUMBER_INT) {
      if (size == numbers.length) {
        numbers = Arrays.copyOf(numbers, 2 * size);
      }
      numbers[size++] = json.getIntValue();
    }
    return json.currentToken() == JsonToken.END_ARRAY ? Arrays.copyOf(numbers, size) : null;
  }

  /** Gives the parser one line at a time, so that a cut-off object cannot run into the next. */
  private static final class Feed extends ByteArrayInputStream {
    Feed() {
      super(new byte[0]);
    }

    void set(byte[] bytes, int from, int to) {
      buf = bytes;
      pos = from;
      count = to;
    }
  }
}
