package dev.joulebook.ingest.config;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.cfg.EnumFeature;
import com.fasterxml.jackson.databind.deser.ContextualDeserializer;
import com.fasterxml.jackson.databind.exc.InvalidNullException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.exc.ValueInstantiationException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Jackson's binding of a document to records, with its failures put in the user's words. */
final class RecordBinder {
  private static final ObjectMapper UNTYPED = new ObjectMapper();

  private final SimpleModule values = new SimpleModule();

  <T> void add(Class<T> type, BiFunction<Fields, BeanProperty, @Nullable T> reader) {
    values.addDeserializer(type, new Value<>(reader));
  }

  /** Adds to {@code fault} the keys and list indexes that lead to a fault. */
  <T> T bind(Map<String, @Nullable Object> document, Class<T> type, List<Object> fault) {
    try {
      return mapper().readValue(Json.write(document), type);
    } catch (JsonMappingException failure) {
      List<Object> path =
          failure.getPath().stream()
              .<Object>map(
                  step -> step.getFieldName() == null ? step.getIndex() : step.getFieldName())
              .toList();
      fault.addAll(path);
      throw explained(failure, path);
    } catch (IOException | UncheckedIOException endless) {
      throw new BadInputException("an alias is inside its own anchor; write the value out");
    }
  }

  Map<String, Object> toMap(Record config) {
    return UNTYPED.convertValue(mapper().valueToTree(config), new TypeReference<>() {});
  }

  private ObjectMapper mapper() {
    return JsonMapper.builder()
        .addModule(values)
        .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
        .enable(DeserializationFeature.ACCEPT_EMPTY_STRING_AS_NULL_OBJECT)
        .enable(EnumFeature.WRITE_ENUMS_TO_LOWERCASE)
        .defaultPropertyInclusion(JsonInclude.Value.ALL_NON_NULL)
        .withConfigOverride(
            List.class, list -> list.setSetterInfo(JsonSetter.Value.forContentNulls(Nulls.FAIL)))
        .build();
  }

  private static BadInputException explained(JsonMappingException failure, List<Object> path) {
    Object last = path.isEmpty() ? "" : path.get(path.size() - 1);
    BadInputException bad = reason(failure, last);
    // A reason about one key names that key itself.
    boolean named = last instanceof String && !(failure instanceof ValueInstantiationException);
    for (int i = path.size() - (named ? 2 : 1); i >= 0; i--) {
      Object step = path.get(i);
      bad = bad.at(step instanceof Integer n ? "entry " + (n + 1) + " of " + path.get(--i) : step);
    }
    return bad;
  }

  private static BadInputException reason(JsonMappingException failure, Object last) {
    if (failure.getCause() instanceof BadInputException bad) {
      return bad;
    }
    if (failure instanceof UnrecognizedPropertyException unknown) {
      return Keys.unknown(
          unknown.getPropertyName(),
          unknown.getKnownPropertyIds().stream().map(String::valueOf).sorted().toList());
    }
    if (!(failure instanceof MismatchedInputException mismatch)) {
      throw failure.getCause() instanceof RuntimeException other
          ? other
          : new IllegalStateException(failure);
    }
    if (last instanceof Integer) {
      return new BadInputException("write it as `- key: value`");
    }
    if (failure instanceof InvalidNullException) {
      return Keys.missing(last);
    }
    Class<?> wanted = mismatch.getTargetType();
    return wanted != null && List.class.isAssignableFrom(wanted)
        ? new BadInputException(last + " must be a list; write each entry as `- key: value`")
        : notAMapping(last);
  }

  static BadInputException notAMapping(Object key) {
    return new BadInputException(key + " must be a mapping such as {name: value}");
  }

  /** Reads one key's value by the rules of {@link Fields}, as every other input is read. */
  private static final class Value<T> extends JsonDeserializer<T>
      implements ContextualDeserializer {
    private final BiFunction<Fields, BeanProperty, @Nullable T> reader;
    private @Nullable BeanProperty key;

    Value(BiFunction<Fields, BeanProperty, @Nullable T> reader) {
      this.reader = reader;
    }

    @Override
    public JsonDeserializer<T> createContextual(DeserializationContext context, BeanProperty key) {
      Value<T> forKey = new Value<>(reader);
      forKey.key = key;
      return forKey;
    }

    @Override
    public @Nullable T deserialize(JsonParser json, DeserializationContext context)
        throws IOException {
      String name = requireNonNull(key).getName();
      Object value = UNTYPED.readValue(json, Object.class);
      Fields given = new Fields(Collections.singletonMap(name, value), null);
      return given.raw(name) == null ? null : reader.apply(given, key);
    }
  }
}
