package dev.joulebook.dashboards.report;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.Numbers;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Figures as a report's reader wants them: three digits and a unit. What is unknown is a dash,
 * never 0.
 */
public final class Amounts {
  public static final String UNKNOWN = "–";

  private static final MathContext THREE_DIGITS = new MathContext(3);
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("d MMM uuuu, HH:mm 'UTC'", Locale.ENGLISH)
          .withZone(ZoneOffset.UTC);

  private Amounts() {}

  public static String plain(@Nullable Double value) {
    if (value == null) {
      return UNKNOWN;
    }
    return Math.abs(value) >= 99.95 ? whole(value) : threeDigits(value).toPlainString();
  }

  /** To four digits, without the zeros that a measurement would have. */
  public static String exact(@Nullable Double value) {
    return value == null ? UNKNOWN : Numbers.rounded(value);
  }

  /** A value that someone chose, with every digit. */
  public static String setting(Number value) {
    BigDecimal number = new BigDecimal(value.toString()).stripTrailingZeros();
    return String.format(Locale.ROOT, "%,." + Math.max(0, number.scale()) + "f", number);
  }

  public static String whole(@Nullable Number value) {
    return value == null
        ? UNKNOWN
        : String.format(Locale.ROOT, "%,d", Math.round(value.doubleValue()));
  }

  static String with(@Nullable Double value, String unit) {
    return value == null ? UNKNOWN : plain(value) + "\u00a0" + unit;
  }

  /** In words from a million on. */
  static String many(@Nullable Double count) {
    if (count == null || Math.abs(count) < 999_500) {
      return whole(count);
    }
    return Math.abs(count) < 999.5e6
        ? with(count / 1e6, "million")
        : Math.abs(count) < 999.5e9 ? with(count / 1e9, "billion") : with(count / 1e12, "trillion");
  }

  public static String energy(@Nullable Double wh) {
    if (wh == null || Math.abs(wh) < 1000) {
      return with(wh, "Wh");
    }
    return Math.abs(wh) < 1e7 ? with(wh / 1e3, "kWh") : with(wh / 1e6, "MWh");
  }

  public static String millis(@Nullable Double ms) {
    return ms == null || ms < 999.5 ? with(ms, "ms") : with(ms / 1000, "s");
  }

  /** Never rounded to all or nothing: one failure in ten thousand still shows. */
  public static String percent(@Nullable Double share) {
    if (share == null) {
      return UNKNOWN;
    }
    if (share > 0.999 && share < 1 - 1e-9) {
      return ">99.9%";
    }
    return share > 1e-9 && share < 0.001
        ? "<0.1%"
        : String.format(Locale.ROOT, "%,.1f%%", 100 * share).replace(".0%", "%");
  }

  /** To the cent; a smaller amount to three digits, and from a hundred on in whole units. */
  public static String money(@Nullable Double amount, @Nullable String currency) {
    if (amount == null || Math.abs(amount) < 99.995) {
      return amount == null || amount == 0 || Math.abs(amount) >= 0.9995
          ? cents(amount, currency)
          : priced(amount, threeDigits(Math.abs(amount)).toPlainString(), currency);
    }
    return priced(amount, whole(Math.abs(amount)), currency);
  }

  /** As in a bill. */
  public static String cents(@Nullable Double amount, @Nullable String currency) {
    return amount == null
        ? UNKNOWN
        : priced(amount, String.format(Locale.ROOT, "%,.2f", Math.abs(amount)), currency);
  }

  static String range(String low, String high) {
    return low.equals(UNKNOWN) || high.equals(UNKNOWN) ? UNKNOWN : low + " to " + high;
  }

  public static String time(Instant instant) {
    return TIME.format(instant);
  }

  public static String time(@Nullable String iso) {
    return iso == null ? UNKNOWN : time(Instant.parse(iso));
  }

  /** In UTC, on one line. */
  public static String day(@Nullable String iso) {
    return time(iso).replaceFirst(",.*", "").replace(' ', '\u00a0');
  }

  public static @Nullable Double ratio(@Nullable Double part, @Nullable Double whole) {
    return part == null || whole == null || whole == 0 ? null : part / whole;
  }

  static @Nullable Double times(@Nullable Double value, double factor) {
    return value == null ? null : value * factor;
  }

  /** Where an energy figure was taken, in words that need no glossary. */
  public static String boundary(@Nullable String name) {
    return switch (requireNonNullElse(name, "")) {
      case "gpu" -> "at the GPUs";
      case "cpu" -> "at the CPUs";
      case "module" -> "at the module";
      case "node_dc" -> "at the node's DC supply";
      case "wall" -> "at the wall";
      case "wall_allocated" -> "at the wall (an allocation)";
      case "facility" -> "at the facility (wall × PUE)";
      case "facility_allocated" -> "at the facility (an allocation)";
      case "" -> "(not metered)";
      default -> "at " + name;
    };
  }

  public static String sentence(String words) {
    return words.isEmpty()
        ? words
        : words.substring(0, 1).toUpperCase(Locale.ROOT) + words.substring(1);
  }

  private static BigDecimal threeDigits(double value) {
    BigDecimal rounded = BigDecimal.valueOf(value).round(THREE_DIGITS);
    return value == 0
        ? BigDecimal.ZERO
        : rounded.setScale(rounded.scale() + 3 - rounded.precision(), RoundingMode.UNNECESSARY);
  }

  private static String priced(double amount, String digits, @Nullable String currency) {
    String sign = amount < 0 && digits.matches(".*[1-9].*") ? "−" : "";
    return sign
        + switch (requireNonNullElse(currency, "")) {
          case "USD" -> "$" + digits;
          case "EUR" -> "€" + digits;
          case "GBP" -> "£" + digits;
          case "" -> digits;
          default -> digits + "\u00a0" + currency;
        };
  }
}
