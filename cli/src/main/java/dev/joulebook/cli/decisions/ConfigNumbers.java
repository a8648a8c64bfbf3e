package dev.joulebook.cli.decisions;

import com.fasterxml.jackson.databind.BeanProperty;
import dev.joulebook.ingest.config.ConfigReader;
import dev.joulebook.ingest.config.Range;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.Numerals;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.math.BigDecimal;
import java.nio.file.Path;

/** Numbers as people type them in a plan or a rule set, and the limits that they must keep. */
final class ConfigNumbers {
  /** The lower limit of a number that must not be zero. */
  static final double POSITIVE = 1e-6;

  private static final double LARGEST_COUNT = 1e7;

  /** A share, as 25% or 0.25. A bare number from 1 up could be either, and is refused. */
  @Retention(RetentionPolicy.RUNTIME)
  @interface Share {
    double least() default 0;

    double most() default 1;
  }

  private ConfigNumbers() {}

  /** A reader whose numbers each have a {@link Range} or are a {@link Share}. */
  static ConfigReader reader(Path file) {
    return ConfigReader.of(new InputFile(file))
        .readingAnnotated(Double.class, ConfigNumbers::number)
        .readingAnnotated(
            Long.class,
            (given, key) -> count(key.getName(), text(given, key), key.getAnnotation(Range.class)));
  }

  private static String text(Fields given, BeanProperty key) {
    return given.required(key.getName(), given::name);
  }

  private static Double number(Fields given, BeanProperty key) {
    Range range = key.getAnnotation(Range.class);
    return range == null
        ? share(key.getName(), text(given, key), key.getAnnotation(Share.class))
        : number(key.getName(), text(given, key), range.least(), range.most());
  }

  private static double number(String key, String text, double least, double most) {
    double number = decimal(key, text);
    if (number < least || number > most) {
      throw wrong(key, text, "from " + Numbers.rounded(least) + " to " + Numbers.rounded(most));
    }
    return number;
  }

  private static long count(String key, String text, Range range) {
    double number = number(key, text, range.least(), Math.min(range.most(), LARGEST_COUNT));
    if (number != Math.rint(number)) {
      throw wrong(key, text, "a whole number");
    }
    return (long) number;
  }

  private static double share(String key, String text, Share limits) {
    double share = fraction(key, text);
    if (!text.endsWith("%") && share >= 1) {
      throw wrong(key, text, "written with a percent sign, as in 25%, or as a fraction below 1");
    }
    if (share < limits.least() || share > limits.most()) {
      throw wrong(
          key,
          text,
          "from %s%% to %s%%"
              .formatted(
                  Numbers.rounded(100 * limits.least()), Numbers.rounded(100 * limits.most())));
    }
    return share;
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
    String plain;
    try {
      plain = Numerals.alone(text.replace('_', ' '), false);
    } catch (BadInputException ambiguous) {
      throw wrong(key, text, "written without the comma, which may mark thousands or a fraction");
    }
    return Numbers.decimal(plain)
        .map(BigDecimal::doubleValue)
        .filter(Double::isFinite)
        .orElseThrow(() -> wrong(key, text, "a plain number, without a unit or a currency sign"));
  }

  private static BadInputException wrong(String key, String text, String expected) {
    return new BadInputException(
        "%s is %s; it must be %s".formatted(key, Words.quote(text), expected));
  }
}
