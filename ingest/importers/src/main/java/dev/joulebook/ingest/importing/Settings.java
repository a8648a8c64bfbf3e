package dev.joulebook.ingest.importing;

import dev.joulebook.ingest.config.ConfigReader;
import dev.joulebook.ingest.table.Quantities;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.Params;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the user says of the runs being imported; it overrides what their files say.
 *
 * @param run the name for the one run
 */
public record Settings(@Nullable String run, Contract contract) {
  public static final Settings NONE = new Settings(null, Contract.EMPTY);

  private static final Set<String> SECTIONS =
      Set.of("system", "protocol", "success", "prices", "provenance");

  /** Reads contract keys, and {@code run}. */
  public static Settings read(Map<String, @Nullable Object> values, @Nullable ZoneId zone) {
    Fields fields = new Fields(Quantities.plain(values), zone);
    Contract contract = Contract.read(fields, Set.of("run"));
    contract.requireConsistent();
    return new Settings(fields.name("run"), contract);
  }

  /** Reads {@code key=value} arguments; an empty value clears the key. */
  public static Settings parse(List<String> assignments, @Nullable ZoneId zone) {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    for (String assignment : assignments) {
      String[] parts = assignment.split("=", 2);
      if (parts.length < 2) {
        throw new BadInputException(
            "--set " + Words.quote(assignment) + " has no value; write key=value");
      }
      values.put(parts[0].strip(), parts[1]);
    }
    try {
      return read(values, zone);
    } catch (BadInputException bad) {
      throw bad.at("--set");
    }
  }

  /** Reads the {@code key=value} arguments of {@code --param}. */
  public static Settings ofParams(List<String> assignments) {
    Contract params = Contract.EMPTY;
    for (String assignment : assignments) {
      String[] parts = assignment.split("=", 2);
      if (parts.length < 2) {
        throw new BadInputException(
            "--param " + Words.quote(assignment) + " has no value; write key=value");
      }
      try {
        params = params.overlaidBy(Params.one(parts[0], parts[1]));
      } catch (BadInputException bad) {
        throw bad.at("--param");
      }
    }
    return new Settings(null, params);
  }

  /** Reads keys that may be grouped under the contract's five headings. */
  public static Settings grouped(Map<String, @Nullable Object> document, @Nullable ZoneId zone) {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    document.forEach(
        (key, value) ->
            Tree.mapping(value)
                .filter(section -> SECTIONS.contains(key))
                .orElse(Collections.singletonMap(key, value))
                .forEach(
                    (name, own) -> {
                      if (values.containsKey(name) && !Objects.equals(values.get(name), own)) {
                        throw new BadInputException(
                            "the key %s has two values; keep one".formatted(Words.quote(name)));
                      }
                      values.put(name, own);
                    }));
    return read(values, zone);
  }

  public static Settings load(Path file, @Nullable ZoneId zone) {
    ConfigReader reader = ConfigReader.of(new InputFile(file));
    return reader.located(() -> grouped(reader.tree().values(), zone));
  }

  public Settings overlaidBy(Settings other) {
    return new Settings(other.run == null ? run : other.run, contract.overlaidBy(other.contract));
  }
}
