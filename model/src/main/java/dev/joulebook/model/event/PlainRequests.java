package dev.joulebook.model.event;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads request lines that need nothing of their file, such as its encoding or time zone, so that
 * other threads can take them. Every other line, and so every error, is left to the general reader.
 * One thread uses it.
 */
public final class PlainRequests {
  private static final JsonFactory UTF8_ONLY =
      Json.FACTORY.rebuild().disable(JsonFactory.Feature.CHARSET_DETECTION).build();

  private final Map<String, Object> values = new HashMap<>(64);
  private final Fields fields = new Fields(values, null);
  private int[] numbers = new int[64];

  /** Null unless those bytes are a valid request of known fields, integers and ASCII text. */
  public @Nullable Request read(byte[] bytes, int from, int to) {
    values.clear();
    try (JsonParser json = UTF8_ONLY.createParser(bytes, from, to - from)) {
      return readFields(json) && values.containsKey("type") ? EventReader.request(fields) : null;
    } catch (IOException | BadInputException leftToTheGeneralReader) {
      return null;
    }
  }

  private boolean readFields(JsonParser json) throws IOException {
    if (json.nextToken() != JsonToken.START_OBJECT) {
      return false;
    }
    for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
      Object value = EventReader.REQUEST_FIELDS.contains(name) ? plainValue(json) : null;
      if (value == null
          || (name.equals("type") && !value.equals("request"))
          || values.put(name, value) != null) {
        return false;
      }
    }
    return json.nextToken() == null;
  }

  private @Nullable Object plainValue(JsonParser json) throws IOException {
    return switch (json.nextToken()) {
      case VALUE_STRING -> Fields.isPlainName(json.getText()) ? json.getText() : null;
      case VALUE_NUMBER_INT -> json.getLongValue();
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
}
