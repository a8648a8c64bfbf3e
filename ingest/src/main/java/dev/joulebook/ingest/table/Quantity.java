package dev.joulebook.ingest.table;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Words;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** What a column holds, and so how its cells are spelt and which units it may have. */
public enum Quantity {
  TEXT,
  COUNT,
  TIME,
  TRUTH,
  STATUS,
  POWER,
  ENERGY;

  private static final Map<String, String> WATTS =
      Map.of("w", "1", "watt", "1", "watts", "1", "kw", "1e3", "mw", "1e-3", "uw", "1e-6");
  private static final Map<String, String> JOULES =
      Map.of(
          "j", "1", "joules", "1", "kj", "1e3", "mj", "1e-3", "uj", "1e-6", "wh", "3600", "kwh",
          "3.6e6", "mwh", "3.6");
  private static final Set<String> TIME_UNITS =
      Set.of("s", "sec", "ms", "us", "ns", "utc", "unix", "epoch");

  /** Whether the last word of a header such as {@code power_kw} is a unit of this quantity. */
  public boolean hasUnit(String word) {
    return switch (this) {
      case POWER -> WATTS.containsKey(word);
      case ENERGY -> JOULES.containsKey(word);
      case TIME -> TIME_UNITS.contains(word);
      default -> false;
    };
  }

  /** Watts or joules per unit. */
  public BigDecimal factor(String unit) {
    String key = unit.replace('\u00B5', 'u').replace('\u03BC', 'u').toLowerCase(Locale.ROOT);
    String factor = (this == POWER ? WATTS : JOULES).get(key);
    // A capital M is mega, or milli in a header that shouts.
    if (factor == null || unit.startsWith("M")) {
      throw new BadInputException(
          Code.AMBIGUOUS,
          "the unit %s is not a clear one; use %s"
              .formatted(
                  Words.quote(unit), this == POWER ? "W, kW or mW" : "J, kJ, mJ, Wh or kWh"));
    }
    return new BigDecimal(factor);
  }
}
