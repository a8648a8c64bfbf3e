package dev.joulebook.ingest.importing.tariffs;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toUnmodifiableSet;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Words;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Currency;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a header, a cell or {@code --unit} says of a rate's unit. Each may say only a part.
 *
 * @param kwh the energy that the rate is for
 * @param scale what one of the amount is, in whole units of the currency or in grams
 * @param currencies the codes and signs that it names
 * @param implied the currency that its cents belong to, unless another is named
 */
record RateUnit(
    @Nullable BigDecimal kwh,
    @Nullable BigDecimal scale,
    List<String> currencies,
    @Nullable String implied) {
  static final RateUnit NONE = new RateUnit(null, null, List.of(), null);

  private static final BigDecimal CENT = new BigDecimal("0.01");
  private static final Pattern ENERGY =
      Pattern.compile(
          "(?i)(?!g[ _])([kmg])(?:ilo|ega|iga)?[ _]?w(?:att)?[ _-]?h(?:ours?)?(?![a-z])");
  private static final Pattern WORD = Pattern.compile("[A-Z]{0,2}\\p{Sc}|\\p{L}+");
  private static final Pattern CENTS =
      Pattern.compile(
          "c|ct|cts|cents?|euro?cents?|eurct|\u00a2|p|pence|\u00f6re|\u00f8re|ore|rp|rappen");
  private static final Pattern MASS =
      Pattern.compile(
          "(?<![a-z])(kg|kilograms?|mg|g|grams?|lbs?|pounds?|t|tonnes?|(?:short |metric )?tons?|mt)(?=co|[^a-z]|$)");

  /** Codes that are also English words count only in capitals. */
  private static final Pattern COMMON_CODE =
      Pattern.compile(
          "eur|usd|gbp|chf|sek|nok|dkk|pln|czk|huf|cad|aud|nzd|jpy|cny|inr|krw|brl|sgd");

  private static final Set<String> CODES =
      Currency.getAvailableCurrencies().stream()
          .map(Currency::getCurrencyCode)
          .filter(code -> !code.equals("ALL"))
          .collect(toUnmodifiableSet());

  static RateUnit of(@Nullable String text, TariffFigure figure) {
    if (text == null || text.isBlank()) {
      return NONE;
    }
    BigDecimal kwh =
        ENERGY
            .matcher(text)
            .results()
            .reduce((earlier, later) -> later)
            .map(RateUnit::kwh)
            .orElse(null);
    String rest = ENERGY.matcher(text).replaceAll(" ");
    return figure == TariffFigure.KWH_PRICE ? price(kwh, rest) : carbon(kwh, rest);
  }

  /** Nobody prices a milliwatt-hour, so the case of the M does not matter. */
  private static BigDecimal kwh(MatchResult energy) {
    return BigDecimal.ONE.scaleByPowerOfTen(
        3 * "kmg".indexOf(energy.group(1).toLowerCase(Locale.ROOT)));
  }

  private static RateUnit price(@Nullable BigDecimal kwh, String text) {
    List<String> currencies = new ArrayList<>();
    boolean cents = false;
    String implied = null;
    for (String word : WORD.matcher(text).results().map(MatchResult::group).toList()) {
      String lower = word.toLowerCase(Locale.ROOT);
      if (CENTS.matcher(lower).matches() || word.equals("GBp")) {
        cents = true;
        implied = lower.matches("ct|eur.*") ? "EUR" : lower.matches("p|pence|gbp") ? "GBP" : null;
      } else if (lower.matches("euros?")) {
        currencies.add("EUR");
      } else if (word.matches(".*\\p{Sc}")) {
        currencies.add(word);
      } else if (CODES.contains(word) || COMMON_CODE.matcher(lower).matches()) {
        currencies.add(word.toUpperCase(Locale.ROOT));
      }
    }
    // A currency alone, as in --unit SEK beside a header in öre, does not say that it is whole
    // units.
    BigDecimal scale = cents ? CENT : kwh != null && !currencies.isEmpty() ? BigDecimal.ONE : null;
    return new RateUnit(kwh, scale, currencies, implied);
  }

  private static RateUnit carbon(@Nullable BigDecimal kwh, String text) {
    String mass =
        MASS.matcher(text.toLowerCase(Locale.ROOT))
            .results()
            .reduce((earlier, later) -> later)
            .map(MatchResult::group)
            .orElse(null);
    return new RateUnit(kwh, mass == null ? null : new BigDecimal(grams(mass)), List.of(), null);
  }

  private static String grams(String mass) {
    return switch (mass.replaceFirst("s$", "")) {
      case "mg" -> "0.001";
      case "g", "gram" -> "1";
      case "kg", "kilogram" -> "1000";
      case "lb", "pound" -> "453.59237";
      case "t", "tonne", "metric ton" -> "1000000";
      case "short ton" -> "907184.74";
      default ->
          throw new BadInputException(
              Code.AMBIGUOUS,
              "%s may be metric or short tons; write the unit as t/MWh or short ton/MWh"
                  .formatted(Words.quote(mass)));
    };
  }

  /** This, with what only the other says. */
  RateUnit orElse(RateUnit other) {
    return new RateUnit(
        kwh == null ? other.kwh : kwh,
        scale == null ? other.scale : scale,
        currencies.isEmpty() ? other.currencies : currencies,
        implied == null ? other.implied : implied);
  }

  /** What both say, which must not contradict each other. */
  RateUnit and(RateUnit other, Supplier<String> contradiction) {
    if (differ(kwh, other.kwh) || differ(scale, other.scale)) {
      throw new BadInputException(Code.AMBIGUOUS, contradiction.get());
    }
    RateUnit both = orElse(other);
    return new RateUnit(
        both.kwh,
        both.scale,
        Stream.concat(currencies.stream(), other.currencies.stream()).toList(),
        both.implied);
  }

  private static boolean differ(@Nullable BigDecimal one, @Nullable BigDecimal other) {
    return one != null && other != null && one.compareTo(other) != 0;
  }

  /** In decimals, so that 85.3 a MWh is the same number as 0.0853 a kWh. */
  double perKwh(BigDecimal amount) {
    return amount
        .multiply(requireNonNullElse(scale, BigDecimal.ONE))
        .divide(requireNonNullElse(kwh, BigDecimal.ONE), MathContext.DECIMAL128)
        .doubleValue();
  }
}
