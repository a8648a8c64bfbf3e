package dev.joulebook.model.event;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads request lines that need nothing of their file, such as its encoding or time zone, so that
 * other threads can take them. Every other line, and so every error, is left to the general reader.
 * One thread uses it.
 */
public final class PlainRequests {
  private static final JsonFactory UTF8_ONLY =
      Json.FACTORY.rebuild().disable(JsonFactory.Feature.CHARSET_DETECTION).build();

  private static final EventSchema SCHEMA = EventSchema.of(Request.class);

  private final Feed feed = new Feed();
  private final OutputStream discarded = OutputStream.nullOutputStream();
  private int[] numbers = new int[64];

  /** Kept while each line is one whole object, as making a parser costs a fifth of using it. */
  private @Nullable JsonParser parser;

  /** Null unless those bytes are a valid request of known fields, integers and ASCII text. */
  public @Nullable Request read(byte[] bytes, int from, int to) {
    feed.set(bytes, from, to);
    try {
      JsonParser json = parser != null ? parser : UTF8_ONLY.createParser(feed);
      parser = null;
      @Nullable Object[] sent = readFields(json);
      if (sent == null || json.releaseBuffered(discarded) + feed.available() > 0) {
        json.close();
        return null;
      }
      parser = json;
      return Request.read(sent);
    } catch (IOException | BadInputException leftToTheGeneralReader) {
      return null;
    }
  }

  private @Nullable Object @Nullable [] readFields(JsonParser json) throws IOException {
    if (json.nextToken() != JsonToken.START_OBJECT) {
      return null;
    }
    @Nullable Object[] sent = SCHEMA.newRow();
    boolean typed = false;
    for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
      int position = SCHEMA.positionOf(name);
      if (position >= 0 && sent[position] == null) {
        sent[position] = plainValue(json);
        if (sent[position] == null) {
          return null;
        }
      } else if (name.equals("type") && SCHEMA.type().equals(json.nextTextValue())) {
        typed = true;
      } else {
        return null;
      }
    }
    return typed ? sent : null;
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
