package dev.joulebook.ingest.sweep;

import static java.util.stream.Collectors.joining;

import dev.joulebook.ingest.importing.Settings;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.Params;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One cell of a matrix.
 *
 * @param values in the order of the matrix
 * @param contract the same as params, but for the names of contract keys
 */
public record Configuration(Map<String, String> values, Contract contract) {
  public static final Configuration NONE = new Configuration(Map.of(), Contract.EMPTY);

  private static final int MOST = 1000;
  private static final int LONGEST_IN_NAMES = 60;

  /** Every combination, with the last key changing fastest. */
  public static List<Configuration> allOf(Tree matrix) {
    List<Configuration> all = List.of(NONE);
    for (Map.Entry<String, @Nullable Object> axis : matrix.values().entrySet()) {
      List<String> values = valuesOf(axis.getKey(), axis.getValue());
      if ((long) all.size() * values.size() > MOST) {
        throw new BadInputException(
            "matrix has over %d combinations; list fewer values".formatted(MOST));
      }
      all =
          all.stream()
              .flatMap(cell -> values.stream().map(value -> cell.with(axis.getKey(), value)))
              .toList();
    }
    return all;
  }

  /**
   * Its part of a run's name, with a hyphen before it. A hash stands for what a name cannot hold.
   */
  public String inNames() {
    String whole =
        values.entrySet().stream()
            .map(each -> "-" + each.getKey() + "_" + each.getValue())
            .collect(joining());
    String plain = whole.replaceAll("[^\\w.-]", "");
    return plain.equals(whole) && plain.length() <= LONGEST_IN_NAMES
        ? plain
        : plain.substring(0, Math.min(plain.length(), LONGEST_IN_NAMES))
            + "-"
            + new Fingerprint().add(whole).hex().substring(0, 8);
  }

  /** Empty for {@link #NONE}. */
  public String label() {
    return values.entrySet().stream()
        .map(each -> each.getKey() + "=" + each.getValue())
        .collect(joining(", "));
  }

  private Configuration with(String name, String value) {
    Map<String, String> more = new LinkedHashMap<>(values);
    more.put(name, value);
    String key = name.equals("run") ? Params.PREFIX + name : Params.keyFor(name);
    return new Configuration(
        more, contract.overlaidBy(Settings.read(Map.of(key, value), null).contract()));
  }

  private static List<String> valuesOf(String name, @Nullable Object given) {
    List<?> listed = given instanceof List<?> list ? list : Collections.singletonList(given);
    List<String> values = new ArrayList<>();
    for (Object value : listed) {
      if (value instanceof String text
          && !text.isBlank()
          && !values.contains(text.strip())
          && listed.size() <= MOST) {
        values.add(text.strip());
      }
    }
    if (values.isEmpty() || values.size() < listed.size()) {
      throw new BadInputException(
          "matrix: %s must list up to %d different, plain values, such as [1, 4]; quote any that has braces"
              .formatted(name, MOST));
    }
    return values;
  }
}
