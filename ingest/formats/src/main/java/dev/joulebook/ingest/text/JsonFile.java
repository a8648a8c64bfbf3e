package dev.joulebook.ingest.text;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Json;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * Streams the objects of a JSON file of any size: one, several in a row, or a list of them. A
 * caller says which keys hold the bulk, so that it is never held as text.
 */
public final class JsonFile {
  private static final long CHARS_TO_TELL_BY = 4 << 20;

  private final InputFile file;
  private final Map<String, Part> parts = new HashMap<>();
  private long line = 1;

  @FunctionalInterface
  private interface Part {
    @Nullable Object read(JsonParser json) throws IOException;
  }

  public JsonFile(InputFile file) {
    this.file = file;
  }

  /** The keys of the first object, as far as the start of the file shows them. */
  static Set<String> firstKeys(InputFile file) {
    Set<String> keys = new HashSet<>();
    try (JsonParser json = Json.FACTORY.createParser(file.reader(CHARS_TO_TELL_BY))) {
      JsonToken first = json.nextToken();
      if ((first == JsonToken.START_ARRAY ? json.nextToken() : first) == JsonToken.START_OBJECT) {
        for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
          keys.add(key);
          json.nextToken();
          json.skipChildren();
        }
      }
    } catch (IOException broken) {
      // The keys so far still tell the format, whose importer will name the fault.
    }
    return keys;
  }

  /** Passes over these keys, at any depth. */
  public JsonFile without(String... keys) {
    return reading(
        json -> {
          json.skipChildren();
          return null;
        },
        keys);
  }

  /** Reads these keys' lists of numbers as {@code double[]}, with NaN for what is no number. */
  public JsonFile numbers(String... keys) {
    return reading(this::numbers, keys);
  }

  /**
   * Replaces each element of these keys' lists, as it is read, by what {@code fold} makes of it.
   */
  public JsonFile folding(Function<@Nullable Object, Object> fold, String... keys) {
    return reading(
        json ->
            json.isExpectedStartArrayToken()
                ? list(json, each -> fold.apply(value(each)))
                : value(json),
        keys);
  }

  /** Gives away each object of a key's list, with its line, as it is read, and keeps none. */
  public JsonFile streaming(String key, ObjLongConsumer<Tree> visitor) {
    return reading(
        json -> {
          if (!json.isExpectedStartArrayToken()) {
            return value(json);
          }
          while (json.nextToken() != JsonToken.END_ARRAY) {
            long start = json.currentTokenLocation().getLineNr();
            visitor.accept(Tree.mapping(value(json)).map(Tree::new).orElse(Tree.EMPTY), start);
          }
          return null;
        },
        key);
  }

  /** The line on which the object being visited begins. */
  public long line() {
    return line;
  }

  public void eachObject(Consumer<Tree> visitor) {
    try (JsonParser json = Json.FACTORY.createParser(file.reader(Long.MAX_VALUE))) {
      while (json.nextToken() != null) {
        if (json.isExpectedStartArrayToken()) {
          while (json.nextToken() != JsonToken.END_ARRAY) {
            visitor.accept(top(json));
          }
        } else {
          visitor.accept(top(json));
        }
      }
    } catch (StreamConstraintsException beyond) {
      throw new BadInputException(
          Code.TOO_LARGE,
          file
              + ": JSON nested over 64 deep, or with a text of over 20 MB; check that it is the right file");
    } catch (JsonProcessingException broken) {
      // Jackson's message quotes the input, which may hold a prompt.
      String where = broken.getLocation() == null ? "" : ":" + broken.getLocation().getLineNr();
      throw new BadInputException(
          Code.MALFORMED, file + where + ": broken or cut-off JSON; copy the file again, whole");
    } catch (IOException failure) {
      throw file.unreadable(failure);
    }
  }

  /** The file's one object. */
  public Tree only() {
    List<Tree> objects = new ArrayList<>();
    eachObject(
        object -> {
          if (!objects.isEmpty()) {
            throw notOne();
          }
          objects.add(object);
        });
    return objects.stream().findFirst().orElseThrow(this::notOne);
  }

  private BadInputException notOne() {
    return new BadInputException(
        Code.MALFORMED, file + ": not one whole JSON object; copy it again, or remove it");
  }

  private JsonFile reading(Part part, String... keys) {
    Arrays.stream(keys).forEach(key -> parts.put(key, part));
    return this;
  }

  private Tree top(JsonParser json) throws IOException {
    line = json.currentTokenLocation().getLineNr();
    if (!json.isExpectedStartObjectToken()) {
      throw new BadInputException(
          Code.MALFORMED, "%s:%d: a JSON value that is no object; remove it".formatted(file, line));
    }
    return new Tree(object(json));
  }

  private Map<String, @Nullable Object> object(JsonParser json) throws IOException {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
      json.nextToken();
      Part part = parts.get(key);
      Object value = part == null ? value(json) : part.read(json);
      Object earlier = values.put(key, value);
      if (earlier != null && !Objects.deepEquals(earlier, value)) {
        throw new BadInputException(
            Code.MALFORMED,
            "%s:%d: the key %s has two values; keep one"
                .formatted(file, json.currentLocation().getLineNr(), Words.quote(key)));
      }
    }
    return values;
  }

  /** As {@link Json} has them: fractions stay text, since a double would round a time. */
  private @Nullable Object value(JsonParser json) throws IOException {
    return switch (json.currentToken()) {
      case START_OBJECT -> object(json);
      case START_ARRAY -> list(json, this::value);
      case VALUE_NULL -> null;
      case VALUE_TRUE, VALUE_FALSE -> json.getBooleanValue();
      case VALUE_NUMBER_INT ->
          json.getNumberType() == JsonParser.NumberType.BIG_INTEGER
              ? json.getText()
              : (Object) json.getLongValue();
      default -> json.getText();
    };
  }

  private static List<@Nullable Object> list(JsonParser json, Part element) throws IOException {
    List<@Nullable Object> elements = new ArrayList<>();
    while (json.nextToken() != JsonToken.END_ARRAY) {
      elements.add(element.read(json));
    }
    return elements;
  }

  /** A list of lists comes as a list of {@code double[]}. */
  private @Nullable Object numbers(JsonParser json) throws IOException {
    if (!json.isExpectedStartArrayToken()) {
      return value(json);
    }
    DoubleStream.Builder numbers = DoubleStream.builder();
    List<@Nullable Object> lists = new ArrayList<>();
    while (json.nextToken() != JsonToken.END_ARRAY) {
      if (json.isExpectedStartArrayToken()) {
        lists.add(numbers(json));
      } else {
        numbers.add(number(json));
      }
    }
    return lists.isEmpty() ? numbers.build().toArray() : lists;
  }

  private static double number(JsonParser json) throws IOException {
    if (json.currentToken().isNumeric()) {
      return json.getDoubleValue();
    }
    json.skipChildren();
    return Numbers.decimal(json.getText()).map(BigDecimal::doubleValue).orElse(Double.NaN);
  }
}
