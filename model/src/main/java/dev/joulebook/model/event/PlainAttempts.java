package dev.joulebook.model.event;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.SerializedString;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads lines of requests and calls that need nothing of their file, such as its encoding or time
 * zone, so that other threads can take them. Every other line, and so every error, is left to the
 * general reader. One thread uses it.
 */
public final class PlainAttempts {
  private static final JsonFactory UTF8_ONLY =
      Json.FACTORY.rebuild().disable(JsonFactory.Feature.CHARSET_DETECTION).build();

  private static final EventSchema REQUEST = EventSchema.of(Request.class);
  private static final EventSchema CALL = EventSchema.of(Call.class);

  /** A field's name, and its position in each type; negative where that has no such field. */
  private record Key(SerializedString name, int inRequest, int inCall) {}

  private static final Map<String, Key> KEYS =
      Stream.concat(REQUEST.names().stream(), CALL.names().stream())
          .distinct()
          .collect(
              Collectors.toMap(
                  name -> name,
                  name ->
                      new Key(
                          new SerializedString(name),
                          REQUEST.positionOf(name),
                          CALL.positionOf(name))));

  private final Feed feed = new Feed();
  private final OutputStream discarded = OutputStream.nullOutputStream();
  private int[] numbers = new int[64];

  /** As the last line had them. Most lines have the same, and Jackson is quick to confirm a key. */
  private final Key[] keys = Collections.nCopies(KEYS.size(), KEYS.get("type")).toArray(Key[]::new);

  private final @Nullable Object[] values = new Object[keys.length];

  /** Kept while each line is one whole object, as making a parser costs a fifth of using it. */
  private @Nullable JsonParser parser;

  /**
   * Null unless those bytes are a valid request or call of known fields, integers and ASCII text.
   */
  public @Nullable Event read(byte[] bytes, int from, int to) {
    feed.set(bytes, from, to);
    try {
      JsonParser json = parser != null ? parser : UTF8_ONLY.createParser(feed);
      parser = null;
      int fields = readFields(json);
      if (fields == 0 || json.releaseBuffered(discarded) + feed.available() > 0) {
        json.close();
        return null;
      }
      parser = json;
      return event(fields);
    } catch (IOException | BadInputException leftToTheGeneralReader) {
      return null;
    }
  }

  /** Returns how many keys and values it has filled in, or 0 to leave the line. */
  private int readFields(JsonParser json) throws IOException {
    if (json.nextToken() != JsonToken.START_OBJECT) {
      return 0;
    }
    for (int i = 0; i < keys.length; i++) {
      if (!json.nextFieldName(keys[i].name)) {
        if (json.currentToken() == JsonToken.END_OBJECT) {
          return i;
        }
        Key other = KEYS.get(json.currentName());
        if (other == null) {
          return 0;
        }
        keys[i] = other;
      }
      values[i] = plainValue(json);
      if (values[i] == null) {
        return 0;
      }
    }
    return 0;
  }

  private @Nullable Event event(int fields) {
    int typeAt = 0;
    while (typeAt < fields && !keys[typeAt].name.getValue().equals("type")) {
      typeAt++;
    }
    Object type = typeAt < fields ? values[typeAt] : null;
    boolean isRequest = REQUEST.type().equals(type);
    if (!isRequest && !CALL.type().equals(type)) {
      return null;
    }
    @Nullable Object[] sent = (isRequest ? REQUEST : CALL).newRow();
    for (int i = 0; i < fields; i++) {
      int position = isRequest ? keys[i].inRequest : keys[i].inCall;
      if (position >= 0 && sent[position] == null) {
        sent[position] = values[i];
      } else if (i != typeAt) {
        return null;
      }
    }
    return isRequest ? Request.read(sent) : Call.complete(CALL.read(sent));
  }

  private @Nullable Object plainValue(JsonParser json) throws IOException {
    return switch (json.nextToken()) {
      case VALUE_STRING -> Fields.isPlainName(json.getText()) ? json.getText() : null;
      case VALUE_NUMBER_INT -> integer(json.getLongValue());
      case VALUE_TRUE, VALUE_FALSE -> json.getBooleanValue();
      case VALUE_NULL -> ""; // Fields reads a blank as absent.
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

  private static Object integer(long number) {
    return number == (int) number ? (Object) (int) number : (Object) number;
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
