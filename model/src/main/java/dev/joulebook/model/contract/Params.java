package dev.joulebook.model.contract;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The value of the contract key {@code params}: text by name, in the order of the names. An empty
 * text clears its name when one contract is laid over another.
 */
public final class Params {
  /** Leads a param's name where it stands among contract keys, as in {@code params.batch}. */
  public static final String PREFIX = "params.";

  /**
   * Beside the contract's keys, these name something else in a point's setup, where a param of such
   * a name keeps its prefix.
   */
  private static final List<String> TAKEN = List.of("run", "side");

  private static final int MOST = 200;
  private static final int LONGEST_VALUE = 4096;
  private static final Pattern NAME = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_.-]{0,99}");

  private Params() {}

  /** A contract with one param, which an empty value clears. */
  public static Contract one(String name, String value) {
    return Contract.EMPTY.with(ContractKey.PARAMS, Map.of(name, value));
  }

  /** The contract key of this name if there is one, and else a param. */
  public static String keyFor(String name) {
    return name.startsWith(PREFIX) || name.equals("run") || ContractKey.find(name).isPresent()
        ? name
        : PREFIX + name;
  }

  /** The names that a param cannot go by without its prefix. */
  public static List<String> takenNames() {
    return Stream.concat(
            TAKEN.stream(), Arrays.stream(ContractKey.values()).map(ContractKey::label))
        .toList();
  }

  /** From an object of plain values, or from text such as {@code a=1,b=2}. */
  static @Nullable SortedMap<String, String> read(Fields fields, String key) {
    Map<?, ?> given = fields.raw(key) instanceof Map<?, ?> object ? object : fields.map(key);
    if (given == null) {
      return null;
    }
    if (given.size() > MOST) {
      throw new BadInputException("%s has over %d entries; keep fewer".formatted(key, MOST));
    }
    SortedMap<String, String> params = new TreeMap<>();
    given.forEach(
        (typed, value) -> {
          String name = String.valueOf(typed).strip();
          if (!NAME.matcher(name).matches() || name.startsWith(PREFIX)) {
            throw new BadInputException(
                "a param is named %s; begin with a letter, and use at most 100 letters, digits, _, - and ."
                    .formatted(Words.quote(name)));
          }
          Fields one = new Fields(Collections.singletonMap(name, value), null);
          String text = requireNonNullElse(one.text(name), "");
          if (text.length() > LONGEST_VALUE || text.indexOf('\0') >= 0) {
            throw one.wrong(name, "text of at most " + LONGEST_VALUE + " characters");
          }
          params.put(name, text);
        });
    return Collections.unmodifiableSortedMap(params);
  }
}
