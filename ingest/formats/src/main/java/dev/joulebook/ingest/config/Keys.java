package dev.joulebook.ingest.config;

import com.fasterxml.jackson.databind.PropertyNamingStrategies.SnakeCaseStrategy;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks of which keys go together. */
public final class Keys {
  private Keys() {}

  /** The value of a key that the keys beside it make necessary. */
  public static <T> T require(String key, @Nullable T value) {
    if (value == null) {
      throw missing(key);
    }
    return value;
  }

  /** Refuses a key that the keys beside it leave without effect, if it is given. */
  public static void refuse(String key, @Nullable Object value) {
    if (value != null) {
      throw new BadInputException(
          "the key %s is unknown here, as it has no effect beside the others; remove it"
              .formatted(Words.quote(key)));
    }
  }

  /** Refuses every key of the record that is given, but for these. */
  public static void refuseAllBut(Record config, String... keys) {
    for (RecordComponent component : config.getClass().getRecordComponents()) {
      if (!List.of(keys).contains(of(component))) {
        try {
          refuse(of(component), component.getAccessor().invoke(config));
        } catch (ReflectiveOperationException notPublic) {
          throw new IllegalArgumentException(notPublic);
        }
      }
    }
  }

  static List<String> of(Class<?> type) {
    return Stream.of(type.getRecordComponents()).map(Keys::of).toList();
  }

  private static String of(RecordComponent component) {
    return SnakeCaseStrategy.INSTANCE.translate(component.getName());
  }

  static BadInputException missing(Object key) {
    return new BadInputException(key + " is missing; it is required");
  }

  static BadInputException unknown(String key, List<String> known) {
    return new BadInputException(
        known.contains(key + "_env") && known.contains(key + "_file")
            ? "%1$s does not belong in this file; use %1$s_env or %1$s_file".formatted(key)
            : "the key %s is unknown; did you mean %s?"
                .formatted(Words.quote(key), Words.nearest(key, known)));
  }
}
