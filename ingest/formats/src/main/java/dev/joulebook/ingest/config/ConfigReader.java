package dev.joulebook.ingest.config;

import com.fasterxml.jackson.databind.BeanProperty;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Numbers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one reader of YAML files. It binds them to records, whose components are the keys in snake
 * case. A record's constructor checks what concerns several keys. An error names the key, its line
 * and, for an unknown key, the nearest known one.
 */
public final class ConfigReader {
  private final @Nullable InputFile file;
  private final @Nullable Object document;
  private final Map<String, @Nullable Object> flags = new LinkedHashMap<>();
  private final RecordBinder binder = new RecordBinder();

  /** The keys and list indexes that lead to what is being read; a fault leaves them in place. */
  private final List<Object> path = new ArrayList<>();

  private ConfigReader(@Nullable InputFile file, @Nullable Object document) {
    this.file = file;
    this.document = document;
    reading(String.class, Fields::name)
        .reading(Boolean.class, Fields::truth)
        .reading(Path.class, (given, key) -> resolve(given.required(key, given::name)))
        .reading(Values.class, (given, key) -> new Values(given.required(key, given::list)))
        .mapping(Tree.class, tree -> tree)
        .readingAnnotated(Double.class, ConfigReader::number)
        .readingAnnotated(Long.class, ConfigReader::count);
  }

  /** A file of {@code key: value} lines. */
  public static ConfigReader of(InputFile file) {
    ConfigReader reader = ofAnyShape(file);
    if (!(reader.document instanceof Map)) {
      throw new BadInputException(file + ": has no keys; write `key: value` lines");
    }
    return reader;
  }

  /** Keys from the command line alone. */
  public static ConfigReader of(Map<String, ?> values) {
    return new ConfigReader(null, values);
  }

  public static ConfigReader ofAnyShape(InputFile file) {
    return new ConfigReader(file, YamlFile.document(file));
  }

  /** Gives a key the value of a flag, which outranks the file. */
  public void override(String key, Object value) {
    flags.put(key, value);
  }

  /** Says how a key's value becomes this type. {@code reader} is not given a blank value. */
  public <T> ConfigReader reading(Class<T> type, BiFunction<Fields, String, @Nullable T> reader) {
    return readingAnnotated(type, (given, key) -> reader.apply(given, key.getName()));
  }

  /** Like {@link #reading}, for a reader that needs the annotations of the key's component. */
  public <T> ConfigReader readingAnnotated(
      Class<T> type, BiFunction<Fields, BeanProperty, @Nullable T> reader) {
    binder.add(type, reader);
    return this;
  }

  public <E extends Enum<E>> ConfigReader choosing(Class<E> type) {
    return reading(type, (given, key) -> given.choice(key, List.of(type.getEnumConstants())));
  }

  /** Says how a mapping whose keys are the user's to choose becomes this type. */
  public <T> ConfigReader mapping(Class<T> type, Function<Tree, T> reader) {
    return reading(
        type,
        (given, key) -> {
          Map<String, @Nullable Object> mapping =
              Tree.mapping(given.raw(key)).orElseThrow(() -> RecordBinder.notAMapping(key));
          try {
            return reader.apply(new Tree(mapping));
          } catch (BadInputException bad) {
            throw bad.at(key);
          }
        });
  }

  /** A mapping, a list, a text or nothing. */
  public @Nullable Object document() {
    return document;
  }

  /** The values by key, for keys that another tool or {@code ContractKey} declares. */
  public Tree tree() {
    Map<String, @Nullable Object> values = Tree.mapping(document).orElseGet(LinkedHashMap::new);
    values.putAll(flags);
    return new Tree(values);
  }

  /** A path in a file is relative to that file. */
  public Path resolve(String name) {
    return file == null ? Path.of(name) : file.path().toAbsolutePath().resolveSibling(name);
  }

  /** Refuses a key that the record lacks. */
  public <T extends Record> T bind(Class<T> type) {
    return binder.bind(tree().values(), type, path);
  }

  /** Binds the record's own keys, in a file whose top level several records share. */
  public <T extends Record> T bindPart(Class<T> type) {
    Map<String, @Nullable Object> own = tree().values();
    own.keySet().retainAll(Keys.of(type));
    return binder.bind(own, type, path);
  }

  /** Refuses a key at the top level that none of these records has. */
  public void requireKeysOf(Class<?>... parts) {
    List<String> known = Stream.of(parts).flatMap(part -> Keys.of(part).stream()).sorted().toList();
    for (String key : tree().values().keySet()) {
      if (!known.contains(key)) {
        path.add(key);
        throw Keys.unknown(key, known);
      }
    }
  }

  /** The checked values by key, as SQL macros take them. */
  public Map<String, Object> checked(Class<? extends Record> type) {
    return binder.toMap(located(() -> bind(type)));
  }

  /** What {@code maker} makes of each entry of a key's list; a fault names its entry. */
  public <T, R> List<R> each(String key, @Nullable List<T> entries, Function<T, R> maker) {
    List<R> made = new ArrayList<>();
    for (int i = 0; entries != null && i < entries.size(); i++) {
      T entry = entries.get(i);
      made.add(
          within(List.of(key, i), "entry " + (i + 1) + " of " + key, () -> maker.apply(entry)));
    }
    return made;
  }

  /**
   * Does work on the part that these keys and list indexes lead to, which a fault calls {@code
   * name}.
   */
  public <T> T within(List<Object> steps, String name, Supplier<T> work) {
    path.addAll(steps);
    try {
      T result = work.get();
      path.subList(path.size() - steps.size(), path.size()).clear();
      return result;
    } catch (BadInputException bad) {
      throw bad.at(name);
    }
  }

  /** Does work that binds or uses the values, and adds the file and the line to its fault. */
  public <T> T located(Supplier<T> work) {
    try {
      return work.get();
    } catch (BadInputException bad) {
      if (file == null) {
        throw bad;
      }
      Optional<Integer> line = YamlFile.lineOf(file, path, bad.reason(), flags.keySet());
      if (line.isEmpty() && !flags.isEmpty()) {
        throw bad;
      }
      throw new BadInputException(
              bad.code(), bad.reason() + line.map(" (line %d)"::formatted).orElse(""))
          .at(file);
    } finally {
      path.clear();
    }
  }

  private static Double number(Fields given, BeanProperty key) {
    Range range = key.getAnnotation(Range.class);
    double number = given.required(key.getName(), given::number);
    if (number < range.least() || number > range.most()) {
      throw given.wrong(
          key.getName(),
          "from " + Numbers.rounded(range.least()) + " to " + Numbers.rounded(range.most()));
    }
    return number;
  }

  private static @Nullable Long count(Fields given, BeanProperty key) {
    Range range = key.getAnnotation(Range.class);
    return given.integer(key.getName(), (long) range.least(), (long) range.most());
  }
}
