package dev.joulebook.ingest.text;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Lenient reading of another tool's JSON: absent and null are alike. */
public record Tree(Map<String, @Nullable Object> values) {
  public static Tree parse(String json) {
    return new Tree(Json.readObject(json));
  }

  public static Tree read(InputFile file) {
    String text = file.text();
    try {
      return parse(text);
    } catch (BadInputException broken) {
      throw new BadInputException(
          file + ": not one whole JSON object; copy it again, or remove it");
    }
  }

  /** The object at a dotted path, or an empty one. */
  public Tree at(String path) {
    Tree tree = this;
    for (String name : path.split("\\.")) {
      tree = new Tree(YamlFile.mapping(tree.values.get(name)).orElse(Map.of()));
    }
    return tree;
  }

  /** The objects in a list. */
  public List<Tree> each(String name) {
    return Json.elements(values.get(name)).orElse(List.of()).stream()
        .flatMap(element -> YamlFile.mapping(element).stream())
        .map(Tree::new)
        .toList();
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
}
