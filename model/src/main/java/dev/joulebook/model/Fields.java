package dev.joulebook.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.joulebook.model.BadInputException.Code;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Typed reading of named values, whether they came from JSON, CSV, YAML or a flag. An absent, null
 * or blank value reads as null; a value of the wrong kind throws {@link BadInputException}.
 */
public final class Fields {
  /** In characters, of which an emoji is one. */
  public static final int LONGEST_NAME = 512;

  /** Leads a run's name where that stands for a host, and does not count toward the limit. */
  public static final String PRIVATE_HOST_PREFIX = "run:";

  private final Map<String, ? extends @Nullable Object> values;
  private final @Nullable ZoneId zone;

  /** {@code zone} is for times that name none. */
  public Fields(Map<String, ? extends @Nullable Object> values, @Nullable ZoneId zone) {
    this.values = values;
    this.zone = zone;
  }

  public Set<String> names() {
    return values.keySet();
  }

  public @Nullable Object raw(String name) {
    Object value = values.get(name);
    return value instanceof String text && text.isBlank() ? null : value;
  }

  /** Reads a field that must be there: {@code fields.required("id", fields::name)}. */
  public <T> T required(String name, Getter<T> getter) {
    T value = getter.get(name);
    if (value == null) {
      throw missing(name);
    }
    return value;
  }

  public static BadInputException missing(String name) {
    return new BadInputException(Code.MISSING_FIELD, name + " is missing; it is required");
  }

  /** One of the typed getters. */
  @FunctionalInterface
  public interface Getter<T> {
    @Nullable T get(String name);
  }

  /** Free text; a structured value comes as its JSON. */
  public @Nullable String text(String name) {
    Object value = raw(name);
    return value == null ? null : textOf(value);
  }

  private static String textOf(Object value) {
    return normalized(isScalar(value) ? value.toString().strip() : Json.write(value));
  }

  private static String normalized(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) > 0x7f) {
        // One spelling per name: composed accents, and no half surrogate, which UTF-8 would not
        // keep.
        return Normalizer.normalize(new String(text.getBytes(UTF_8), UTF_8), Normalizer.Form.NFC);
      }
    }
    return text;
  }

  /** An option's value as a name. */
  public static @Nullable String nameOf(String option, @Nullable String value) {
    return new Fields(Collections.singletonMap(option, value), null).name(option);
  }

  /** Whether text is printable ASCII that {@link #name} would give back unchanged. */
  public static boolean isPlainName(String text) {
    for (int i = 0; i < text.length(); i++) {
      char next = text.charAt(i);
      if (next < ' ' || next > '~') {
        return false;
      }
    }
    return !text.isEmpty()
        && text.length() <= LONGEST_NAME
        && text.charAt(0) != ' '
        && text.charAt(text.length() - 1) != ' ';
  }

  /** Text that identifies something. */
  public @Nullable String name(String name) {
    Object value = raw(name);
    if (value == null) {
      return null;
    }
    String text = textOf(value);
    int start = text.startsWith(PRIVATE_HOST_PREFIX) ? PRIVATE_HOST_PREFIX.length() : 0;
    if (!isScalar(value)
        || text.codePointCount(start, text.length()) > LONGEST_NAME
        || text.indexOf('\0') >= 0) {
      throw wrong(name, "plain text of at most " + LONGEST_NAME + " characters");
    }
    return text;
  }

  public @Nullable Long integer(String name, long least, long most) {
    Object value = raw(name);
    if (value == null) {
      return null;
    }
    try {
      long number =
          value instanceof Long || value instanceof Integer
              ? ((Number) value).longValue()
              : decimal(name, value).longValueExact();
      if (number < least) {
        throw wrong(name, "at least " + least);
      }
      if (number > most) {
        throw wrong(name, "at most " + most);
      }
      return number;
    } catch (ArithmeticException notWhole) {
      throw wrong(name, "a whole number");
    }
  }

  public @Nullable Integer count(String name, int least) {
    Long number = integer(name, least, Integer.MAX_VALUE);
    return number == null ? null : number.intValue();
  }

  public @Nullable Long total(String name) {
    return integer(name, 0, Long.MAX_VALUE);
  }

  /** A finite number. */
  public @Nullable Double number(String name) {
    Double number = reading(name);
    if (number != null && !Double.isFinite(number)) {
      throw wrong(name, "a finite number");
    }
    return number;
  }

  /** A sensor's number, which may be NaN or infinite. */
  public @Nullable Double reading(String name) {
    Object value = raw(name);
    if (value == null) {
      return null;
    }
    if (value instanceof Number number) {
      return number.doubleValue() + 0.0; // Adding zero turns -0.0 into 0.0.
    }
    return switch (value.toString().strip().toLowerCase(Locale.ROOT)) {
      case "nan" -> Double.NaN;
      case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
      case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
      default -> decimal(name, value).doubleValue();
    };
  }

  public @Nullable Boolean truth(String name) {
    Object value = raw(name);
    if (value == null) {
      return null;
    }
    return switch (value.toString().strip().toLowerCase(Locale.ROOT)) {
      case "true", "yes", "1" -> true;
      case "false", "no", "0" -> false;
      default -> throw wrong(name, "true or false");
    };
  }

  public @Nullable Long time(String name) {
    Object value = raw(name);
    if (value == null) {
      return null;
    }
    try {
      return value instanceof Long || value instanceof Integer
          ? Times.fromUnix(((Number) value).longValue())
          : Times.parse(value.toString().strip(), zone);
    } catch (BadInputException bad) {
      throw new BadInputException(bad.code(), name + " " + bad.reason());
    }
  }

  public <E extends Enum<?>> @Nullable E choice(String name, List<E> choices) {
    String text = text(name);
    if (text == null) {
      return null;
    }
    for (E choice : choices) {
      if (choice.name().equalsIgnoreCase(text)) {
        return choice;
      }
    }
    throw wrong(name, "one of " + choices.stream().map(Words::label).collect(joining(", ")));
  }

  /** A list, or its spelling in one cell or flag: {@code a,b}, {@code a;b} or {@code [a, b]}. */
  public @Nullable List<String> list(String name) {
    Object value = raw(name);
    if (value == null) {
      return null;
    }
    if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(e -> normalized(e.getKey() + "=" + e.getValue()))
          .sorted()
          .toList();
    }
    Optional<List<?>> elements = Json.elements(value);
    if (elements.isPresent()) {
      if (!elements.get().stream().allMatch(element -> element != null && isScalar(element))) {
        throw wrong(name, "a list of plain values");
      }
      return elements.get().stream()
          .map(element -> normalized(element.toString().strip()))
          .toList();
    }
    return Arrays.stream(value.toString().replaceAll("[\\[\\]\"]", "").split("[,;|]"))
        .map(element -> normalized(element.strip()))
        .filter(element -> !element.isEmpty())
        .toList();
  }

  /**
   * Durations, rounded to whole microseconds, from a {@link #list} that spaces may separate too.
   */
  public int @Nullable [] microseconds(String name) {
    if (raw(name) instanceof int[] numbers) {
      return numbers;
    }
    List<String> texts = list(name);
    if (texts == null) {
      return null;
    }
    return texts.stream()
        .flatMap(text -> Arrays.stream(text.split(" +")))
        .mapToInt(
            text ->
                Numbers.decimal(text)
                    .map(number -> Math.round(number.doubleValue()))
                    .filter(number -> number == number.intValue())
                    .orElseThrow(() -> wrong(name, "a list of microseconds"))
                    .intValue())
        .toArray();
  }

  /** Text by text, sorted: an object of plain values, or a {@link #list} of {@code key=value}. */
  public @Nullable Map<String, String> map(String name) {
    Object value = raw(name);
    if (value == null) {
      return null;
    }
    SortedMap<String, String> entries = new TreeMap<>();
    BiConsumer<@Nullable Object, @Nullable Object> put =
        (key, plain) -> {
          if (key == null
              || plain == null
              || !isScalar(plain)
              || entries.put(textOf(key), textOf(plain)) != null) {
            throw wrong(name, "pairs such as team=search, with each key once");
          }
        };
    if (value instanceof Map<?, ?> object) {
      object.forEach(put);
    } else {
      for (String pair : requireNonNull(list(name))) {
        String[] sides = pair.split("=", 2);
        put.accept(sides[0], sides.length == 2 ? sides[1] : null);
      }
    }
    return Collections.unmodifiableSortedMap(entries);
  }

  public BadInputException wrong(String name, String expected) {
    return new BadInputException(
        "%s is %s; it must be %s"
            .formatted(name, Words.quote(String.valueOf(text(name))), expected));
  }

  private BigDecimal decimal(String name, Object value) {
    return Numbers.decimal(value.toString().strip()).orElseThrow(() -> wrong(name, "a number"));
  }

  private static boolean isScalar(Object value) {
    // Text is asked for first, because a test for an interface that fails is slow.
    return value instanceof String
        || !(value instanceof Map || value instanceof List || value instanceof int[]);
  }
}
