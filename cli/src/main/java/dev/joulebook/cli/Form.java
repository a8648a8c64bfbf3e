package dev.joulebook.cli;

import dev.joulebook.ingest.text.Entry;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.YamlFile;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Copies one mapping of a user's file into checked, typed values, and refuses the keys that nobody
 * asked for.
 */
final class Form {
  private static final double LARGEST = 1e12;
  private static final Pattern GROUPED =
      Pattern.compile(
          "[1-9]\\d{0,2}(([ _']\\d{3})+(\\.\\d+)?|(,\\d{3}){2,}(\\.\\d+)?|,\\d{3}\\.\\d+)");
  private static final Pattern DECIMAL_COMMA = Pattern.compile("0,\\d+|\\d+,(\\d{1,2}|\\d{4,})");
  private static final Pattern EITHER = Pattern.compile("[1-9]\\d{0,2},\\d{3}");

  private final Entry entry;
  private final Map<String, Object> values = new LinkedHashMap<>();

  private Form(Entry entry) {
    this.entry = entry;
  }

  static Map<String, Object> read(Path file, Consumer<Form> reader) {
    Map<String, @Nullable Object> document = YamlFile.read(new InputFile(file));
    try {
      return fill(document, reader);
    } catch (BadInputException bad) {
      throw bad.at(file);
    }
  }

  private static Map<String, Object> fill(
      Map<String, @Nullable Object> mapping, Consumer<Form> reader) {
    Form form = new Form(new Entry(mapping, Path.of("")));
    reader.accept(form);
    form.entry.requireNoOtherKeys();
    return form.values;
  }

  boolean has(String key) {
    return entry.has(key);
  }

  /** Whether a key that was read has this value. */
  boolean is(String key, Object value) {
    return value.equals(values.get(key));
  }

  /** The value of a number that was read, or NaN. */
  double valueOf(String key) {
    return values.get(key) instanceof Number number ? number.doubleValue() : Double.NaN;
  }

  Form require(String... keys) {
    for (String key : keys) {
      if (!has(key)) {
        throw new BadInputException(key + " is missing; it is required");
      }
    }
    return this;
  }

  /** The one of these keys that is given. */
  String oneOf(String... keys) {
    List<String> given = Arrays.stream(keys).filter(this::has).toList();
    if (given.size() != 1) {
      throw new BadInputException("give exactly one of " + String.join(", ", keys));
    }
    return given.get(0);
  }

  /** Reads text, which {@code check} may refuse or respell. */
  Form read(String key, Function<String, Object> check) {
    String text = entry.text(key);
    if (text != null) {
      values.put(key, check.apply(text));
    }
    return this;
  }

  Form texts(String... keys) {
    Arrays.stream(keys).forEach(key -> read(key, text -> text));
    return this;
  }

  Form choice(String key, String... choices) {
    return read(
        key,
        text ->
            Arrays.stream(choices)
                .filter(text::equalsIgnoreCase)
                .findAny()
                .orElseThrow(() -> wrong(key, text, "one of " + String.join(", ", choices))));
  }

  Form truth(String key) {
    values.put(key, entry.truth(key, false));
    return this;
  }

  Form list(String key) {
    values.put(key, entry.list(key, List.of()));
    return this;
  }

  Form number(String key, double least, double most) {
    return read(key, text -> within(key, text, decimal(key, text), least, most));
  }

  Form amounts(String... keys) {
    Arrays.stream(keys).forEach(key -> number(key, 0, LARGEST));
    return this;
  }

  Form positives(String... keys) {
    Arrays.stream(keys).forEach(key -> number(key, 1e-6, LARGEST));
    return this;
  }

  Form count(String key, int least) {
    return read(
        key,
        text -> {
          double number = within(key, text, decimal(key, text), least, 1e7);
          if (number != Math.rint(number)) {
            throw wrong(key, text, "a whole number");
          }
          return (long) number;
        });
  }

  /** A share, as 25% or 0.25. A bare number from 1 up could be either, and is refused. */
  Form share(String key, double least, double most) {
    return read(
        key,
        text -> {
          double share = fraction(key, text);
          if (!text.endsWith("%") && share >= 1) {
            throw wrong(
                key, text, "written with a percent sign, as in 25%, or as a fraction below 1");
          }
          if (share < least || share > most) {
            throw wrong(
                key,
                text,
                "from "
                    + Numbers.rounded(100 * least)
                    + "% to "
                    + Numbers.rounded(100 * most)
                    + "%");
          }
          return share;
        });
  }

  Form section(String key, Consumer<Form> reader) {
    Map<String, @Nullable Object> mapping = entry.mapping(key);
    return nested(key, () -> fill(mapping, reader));
  }

  /** A mapping whose keys are the user's to choose. */
  Form mapping(String key, Function<Fields, Object> reader) {
    Fields mapping = new Fields(entry.mapping(key), null);
    return nested(key, () -> reader.apply(mapping));
  }

  /** Reads a list of mappings, and returns them. */
  List<Form> each(String key, Consumer<Form> reader) {
    List<Form> forms = new ArrayList<>();
    entry.eachEntry(
        key,
        item -> {
          Form form = new Form(item);
          reader.accept(form);
          forms.add(form);
        });
    if (has(key)) {
      if (forms.isEmpty()) {
        throw new BadInputException(key + " is empty; list at least one");
      }
      values.put(key, forms.stream().map(form -> form.values).toList());
    }
    return forms;
  }

  /** A number, or one with a percent sign as its fraction. */
  static double fraction(String key, String text) {
    return text.endsWith("%")
        ? BigDecimal.valueOf(decimal(key, text.substring(0, text.length() - 1).strip()))
            .movePointLeft(2)
            .doubleValue()
        : decimal(key, text);
  }

  static double decimal(String key, String text) {
    if (EITHER.matcher(text).matches()) {
      throw wrong(key, text, "written without the comma, which may mark thousands or a fraction");
    }
    String plain =
        GROUPED.matcher(text).matches()
            ? text.replaceAll("[ _',]", "")
            : DECIMAL_COMMA.matcher(text).matches() ? text.replace(',', '.') : text;
    return Numbers.decimal(plain)
        .map(BigDecimal::doubleValue)
        .filter(Double::isFinite)
        .orElseThrow(() -> wrong(key, text, "a plain number, without a unit or a currency sign"));
  }

  private Form nested(String key, Supplier<Object> reader) {
    try {
      if (has(key)) {
        values.put(key, reader.get());
      }
      return this;
    } catch (BadInputException bad) {
      throw bad.at(key);
    }
  }

  private static double within(String key, String text, double number, double least, double most) {
    if (number < least || number > most) {
      throw wrong(key, text, "from " + Numbers.rounded(least) + " to " + Numbers.rounded(most));
    }
    return number;
  }

  private static BadInputException wrong(String key, String text, String expected) {
    return new BadInputException(
        "%s is %s; it must be %s".formatted(key, Words.quote(text), expected));
  }
}
