package dev.joulebook.ingest.text;

import static java.util.stream.Collectors.joining;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.Json;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Lenient reading of an object whose keys are another tool's or the user's: absent and null are
 * alike.
 */
public record Tree(Map<String, @Nullable Object> values) {
  public static final Tree EMPTY = new Tree(Map.of());

  public static Tree parse(String json) {
    return new Tree(Json.readObject(json));
  }

  public static Tree read(InputFile file) {
    return new JsonFile(file).only();
  }

  /** The value's keys and values, if it is an object. */
  public static Optional<Map<String, @Nullable Object>> mapping(@Nullable Object node) {
    if (!(node instanceof Map<?, ?> map)) {
      return Optional.empty();
    }
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    map.forEach((key, value) -> fields.put(String.valueOf(key), value));
    return Optional.of(fields);
  }

  /** The object at a dotted path, or an empty one. */
  public Tree at(String path) {
    Tree tree = this;
    for (String name : path.split("\\.")) {
      tree = tree.child(name);
    }
    return tree;
  }

  /** The object under a key, or an empty one. */
  public Tree child(String name) {
    return Tree.mapping(values.get(name)).map(Tree::new).orElse(EMPTY);
  }

  /** Text that only adds to what is known, so that anything else is passed over. */
  public @Nullable String text(String name) {
    Object value = values.get(name);
    boolean plain = value instanceof String || value instanceof Number || value instanceof Boolean;
    String text = plain ? fields().text(name) : null;
    return text == null ? null : Words.shorten(text, 500);
  }

  /** Those of these fields that have a value, as {@code name=value} with spaces between. */
  public String settings(String... names) {
    return Arrays.stream(names)
        .filter(name -> !String.valueOf(text(name)).matches("(?i)null|n/a"))
        .map(name -> name + "=" + text(name))
        .collect(joining(" "));
  }

  /** The first of these figures that is there. */
  public @Nullable Double firstFigure(String... names) {
    return Arrays.stream(names).map(this::figure).filter(Objects::nonNull).findFirst().orElse(null);
  }

  /** The objects in a list. */
  public List<Tree> each(String name) {
    return Json.elements(values.get(name)).orElse(List.of()).stream()
        .flatMap(element -> Tree.mapping(element).stream())
        .map(Tree::new)
        .toList();
  }

  /** Every value as text, in the order of the keys. */
  public Map<String, String> texts() {
    Map<String, String> texts = new TreeMap<>();
    values.forEach((name, value) -> texts.put(name, String.valueOf(value)));
    return texts;
  }

  public Fields fields() {
    return new Fields(values, null);
  }

  /** A number that only adds to what is known, so that an odd one is passed over. */
  public @Nullable Double figure(String name) {
    return Numbers.decimal(String.valueOf(values.get(name)))
        .map(BigDecimal::doubleValue)
        .filter(Double::isFinite)
        .orElse(null);
  }

  /** The contract with the key set from a field, unless its value does not suit the key. */
  public Contract describe(Contract contract, ContractKey key, String name) {
    try {
      return contract.withKnown(key, fields().raw(name));
    } catch (BadInputException unsuitable) {
      return contract;
    }
  }

  /**
   * A short hash of the content, whatever the order of its keys and the spelling of its numbers.
   */
  public String digest() {
    Fingerprint hash = new Fingerprint();
    hash(values, hash);
    return hash.hex().substring(0, 10);
  }

  private static void hash(@Nullable Object value, Fingerprint hash) {
    Optional<Map<String, @Nullable Object>> object = Tree.mapping(value);
    Optional<List<?>> list = Json.elements(value);
    if (object.isPresent()) {
      new TreeMap<>(object.get()).forEach((key, inner) -> hash(inner, hash.add(key)));
    } else if (list.isPresent()) {
      list.get().forEach(element -> hash(element, hash));
    } else if (value instanceof double[] numbers) {
      Arrays.stream(numbers).forEach(number -> hash.add(Double.doubleToLongBits(number)));
    } else {
      Optional<BigDecimal> number = Numbers.decimal(String.valueOf(value));
      hash.add(number.isPresent() ? number.get().doubleValue() : value);
    }
  }
}
