package dev.joulebook.model;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;
import java.util.Optional;

/** Strict number reading: {@link Double#parseDouble} would also take "5d" and hexadecimal. */
public final class Numbers {
  private static final int LONGEST = 64;

  private Numbers() {}

  public static Optional<BigDecimal> decimal(String text) {
    if (text.length() > LONGEST) {
      return Optional.empty();
    }
    try {
      // An exponent such as 1e999999999 would make rescaling run for hours.
      return Optional.of(new BigDecimal(text)).filter(value -> Math.abs(value.scale()) < 400);
    } catch (NumberFormatException notANumber) {
      return Optional.empty();
    }
  }

  /** A number for people: four significant digits, grouped, and never in exponent form. */
  public static String rounded(double value) {
    if (!Double.isFinite(value)) {
      return Double.toString(value);
    }
    if (Math.abs(value) >= 1000) {
      return String.format(Locale.ROOT, "%,.0f", value);
    }
    return BigDecimal.valueOf(value).round(new MathContext(4)).stripTrailingZeros().toPlainString();
  }
}
