package dev.joulebook.model;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.joulebook.model.BadInputException.Code;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * JSON objects as maps. Integers come as {@code Long}, other numbers as their text (a double would
 * round a time with nine decimals), and a list of small integers as {@code int[]}.
 */
public final class Json {
  public static final JsonFactory FACTORY =
      new JsonFactoryBuilder()
          // Python writes NaN and Infinity bare.
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(64).build())
          .build();

  private Json() {}

  public static Map<String, @Nullable Object> readObject(String text) {
    try (JsonParser parser = FACTORY.createParser(text)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw new BadInputException(Code.MALFORMED, "not a JSON object; write one object a line");
      }
      Map<String, @Nullable Object> fields = object(parser);
      if (parser.nextToken() != null) {
        throw new BadInputException(Code.MALFORMED, "two JSON values; write one object a line");
      }
      return fields;
    } catch (JsonProcessingException broken) {
      // Jackson's message quotes the input, which may hold a prompt.
      String where =
          broken.getLocation() == null ? "" : " at column " + broken.getLocation().getColumnNr();
      throw new BadInputException(
          Code.MALFORMED, "broken or cut-off JSON" + where + "; write one whole object a line");
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
  }

  public static String write(@Nullable Object value) {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = FACTORY.createGenerator(text)) {
      write(json, value);
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    return text.toString();
  }

  public static void write(JsonGenerator json, @Nullable Object value) throws IOException {
    if (value instanceof Map<?, ?> map) {
      json.writeStartObject();
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        json.writeFieldName(String.valueOf(entry.getKey()));
        write(json, entry.getValue());
      }
      json.writeEndObject();
    } else if (value instanceof Collection<?> list) {
      json.writeStartArray();
      for (Object element : list) {
        write(json, element);
      }
      json.writeEndArray();
    } else if (value instanceof int[] numbers) {
      json.writeArray(numbers, 0, numbers.length);
    } else if (value instanceof Enum<?> constant) {
      json.writeString(Words.label(constant));
    } else if (value == null || value instanceof Number || value instanceof Boolean) {
      json.writeObject(value);
    } else {
      json.writeString(value.toString());
    }
  }

  /** The elements of a value that is a list in either of its forms. */
  public static Optional<List<?>> elements(@Nullable Object value) {
    if (value instanceof int[] numbers) {
      return Optional.of(Arrays.stream(numbers).asLongStream().boxed().toList());
    }
    return value instanceof List<?> list ? Optional.of(list) : Optional.empty();
  }

  /** The elements of a list as texts, exactly as they are; none for any other value. */
  public static List<String> texts(@Nullable Object value) {
    return elements(value).orElse(List.of()).stream().map(String::valueOf).toList();
  }

  private static Map<String, @Nullable Object> object(JsonParser parser) throws IOException {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>(32);
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      parser.nextToken();
      Object value = value(parser);
      Object earlier = fields.put(name, value);
      if (earlier != null && !Objects.deepEquals(earlier, value)) {
        throw new BadInputException(
            Code.MALFORMED, "the key " + Words.quote(name) + " has two values; keep one");
      }
    }
    return fields;
  }

  private static @Nullable Object value(JsonParser parser) throws IOException {
    return switch (parser.currentToken()) {
      case START_OBJECT -> object(parser);
      case START_ARRAY -> array(parser);
      case VALUE_NULL -> null;
      case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
      case VALUE_NUMBER_INT ->
          parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER
              ? parser.getText()
              : (Object) parser.getLongValue();
      default -> parser.getText();
    };
  }

  private static Object array(JsonParser parser) throws IOException {
    int[] numbers = new int[64];
    int size = 0;
    while (parser.nextToken() == JsonToken.VALUE_NUMBER_INT
        && parser.getNumberType() == JsonParser.NumberType.INT) {
      if (size == numbers.length) {
        numbers = Arrays.copyOf(numbers, size * 2);
      }
      numbers[size++] = parser.getIntValue();
    }
    if (parser.currentToken() == JsonToken.END_ARRAY) {
      return Arrays.copyOf(numbers, size);
    }
    List<@Nullable Object> list = new ArrayList<>();
    Arrays.stream(numbers, 0, size).forEach(number -> list.add((long) number));
    for (; parser.currentToken() != JsonToken.END_ARRAY; parser.nextToken()) {
      list.add(value(parser));
    }
    return list;
  }
}
