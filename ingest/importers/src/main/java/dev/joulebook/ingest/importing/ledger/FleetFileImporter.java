package dev.joulebook.ingest.importing.ledger;

import dev.joulebook.ingest.config.ConfigReader;
import dev.joulebook.ingest.importing.ImportOptions;
import dev.joulebook.ingest.importing.Importer;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.table.Quantities;
import dev.joulebook.ingest.text.Dates;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.TimeCells;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Json;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.FlatEvent;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The fleet's terms in YAML: lists under {@code hosts}, {@code owners} and so on, beside keys that
 * their entries share. One list or one entry may also stand alone. Any fault refuses the file.
 */
public final class FleetFileImporter implements Importer {
  private static final Pattern OWN_KEY =
      Pattern.compile(
          "(?i)(^|[-{,\\s\"'])(valid[_ -]from|assignments|tariffs)[\"']?\\s*:|[-{,\\s][\"']?match[\"']?\\s*:\\s*[\"']?[\\w./-]+ ?=");

  /** Other files have such a list too, as a run's contract does; but not with such entries. */
  private static final Pattern LIST =
      Pattern.compile("(?i)(^|[{,\\s\"'])(hosts|owners|holds)[\"']?\\s*:");

  private static final Pattern ENTRY =
      Pattern.compile("(?i)[-{,\\s\"'](host|match|holder|accelerator_hour_price)[\"']?\\s*:");
  private static final Pattern ITEM = Pattern.compile("^\\s*- +[{\\w\"' -]+:|\\[\\s*\\{|^\\s*\\{");

  /** Compose and Kubernetes have a key service too, but not beside these. */
  private static final Pattern SERVICE = Pattern.compile("(?i)(^|[-{,\\s\"'])service[\"']?\\s*:");

  private static final Pattern SERVICE_TERM =
      Pattern.compile(
          "(?i)(^|[-{,\\s\"'])(slo_\\w+|(input|cached|output)_weight|require_verdict|curve)[\"']?\\s*:");
  private static final Pattern SERVICES = Pattern.compile("(?i)^services\\s*:");
  private static final Pattern SERVICE_ITEM = Pattern.compile("(?i)^ {0,4}- +\\{? ?service\\s*:");

  private static final Pattern BARE_STAR = Pattern.compile(":\\s+\\*");

  @Override
  public String name() {
    return "fleet";
  }

  @Override
  public boolean concernsRuns() {
    return false;
  }

  @Override
  public boolean recognises(InputFile file, ImportOptions options) {
    return name().equals(options.format())
        || has(file, OWN_KEY)
        || (has(file, SERVICE) && has(file, SERVICE_TERM))
        || (has(file, SERVICES) && has(file, SERVICE_ITEM))
        || (has(file, LIST) && has(file, ENTRY) && has(file, ITEM));
  }

  private static boolean has(InputFile file, Pattern text) {
    return file.head().stream()
        .anyMatch(line -> line.text().length() < 4096 && text.matcher(line.text()).find());
  }

  @Override
  public void read(InputFile file, Intake intake) {
    try {
      events(parse(file), intake)
          .forEach(
              event ->
                  intake.within(
                      file,
                      () -> {
                        LedgerKind.accept(event, file, intake);
                        return event;
                      }));
    } catch (BadInputException bad) {
      throw new BadInputException(Code.BAD_CONTRACT, bad.reason());
    }
  }

  private static ConfigReader parse(InputFile file) {
    try {
      return ConfigReader.ofAnyShape(file);
    } catch (BadInputException broken) {
      throw has(file, BARE_STAR)
          ? new BadInputException(
              broken.reason() + ", and put quotes around a value that begins with *")
          : broken;
    }
  }

  private static List<FlatEvent> events(ConfigReader reader, Intake intake) {
    Map<String, @Nullable Object> shared = keys(reader.document());
    Map<LedgerKind, List<?>> lists = new EnumMap<>(LedgerKind.class);
    for (LedgerKind kind : LedgerKind.values()) {
      if (shared.containsKey(kind.plural())) {
        lists.put(kind, entries(shared.remove(kind.plural())));
      }
    }
    List<FlatEvent> events = new ArrayList<>();
    if (lists.isEmpty() && shared.values().stream().noneMatch(FleetFileImporter::isListOfEntries)) {
      List<?> entries = entries(reader.document());
      for (int i = 0; i < entries.size(); i++) {
        Map<String, @Nullable Object> entry = keys(entries.get(i));
        LedgerKind kind = kindOf(entry);
        events.add(
            at(
                reader,
                shared.isEmpty() ? List.of(i) : List.of(),
                kind,
                i,
                () -> event(kind, Map.of(), entry, intake)));
      }
      return events;
    }
    reader.located(() -> requireKnown(shared, lists.keySet()));
    lists.forEach(
        (kind, entries) -> {
          boolean listed = Json.elements(keys(reader.document()).get(kind.plural())).isPresent();
          for (int i = 0; i < entries.size(); i++) {
            Map<String, @Nullable Object> entry = keys(entries.get(i));
            events.add(
                at(
                    reader,
                    listed ? List.of(kind.plural(), i) : List.of(kind.plural()),
                    kind,
                    i,
                    () -> event(kind, shared, entry, intake)));
          }
        });
    return events;
  }

  private static FlatEvent at(
      ConfigReader reader,
      List<Object> place,
      LedgerKind kind,
      int index,
      Supplier<FlatEvent> work) {
    // The reader would take "host 2" for a fault of the key host.
    String name =
        kind == LedgerKind.ASSIGNMENT
            ? "assignment " + (index + 1)
            : "entry %d of %s".formatted(index + 1, kind.plural());
    return reader.located(() -> reader.within(place, name, work));
  }

  private static boolean isListOfEntries(@Nullable Object node) {
    return Json.elements(node).orElse(List.of()).stream().anyMatch(Map.class::isInstance);
  }

  private static List<?> entries(@Nullable Object node) {
    return node == null ? List.of() : Json.elements(node).orElse(List.of(node));
  }

  private static Map<String, @Nullable Object> requireKnown(
      Map<String, @Nullable Object> shared, Set<LedgerKind> listed) {
    List<String> lists = Stream.of(LedgerKind.values()).map(LedgerKind::plural).toList();
    List<String> fields = listed.stream().flatMap(kind -> kind.fields().stream()).sorted().toList();
    shared.forEach(
        (key, value) -> {
          if (isListOfEntries(value) || !fields.contains(key)) {
            throw new BadInputException(
                "unknown key %s; did you mean %s?"
                    .formatted(
                        Words.quote(key),
                        Words.nearest(
                            key, isListOfEntries(value) || value == null ? lists : fields)));
          }
        });
    return shared;
  }

  private static LedgerKind kindOf(Map<String, @Nullable Object> entry) {
    if (entry.containsKey("service")
        && Stream.of("type", "host", "match", "holder", "site").noneMatch(entry::containsKey)) {
      return LedgerKind.SERVICE;
    }
    return LedgerKind.ofType(String.valueOf(entry.get("type")))
        .orElse(
            entry.containsKey("match")
                ? LedgerKind.OWNER
                : entry.containsKey("holder")
                    ? LedgerKind.HOLD
                    : !entry.containsKey("host") && entry.containsKey("site")
                        ? LedgerKind.TARIFF
                        : entry.containsKey("site")
                                || String.valueOf(entry.get("host")).contains("*")
                            ? LedgerKind.HOST
                            : LedgerKind.ASSIGNMENT);
  }

  private static FlatEvent event(
      LedgerKind kind,
      Map<String, @Nullable Object> shared,
      Map<String, @Nullable Object> entry,
      Intake intake) {
    if (entry.isEmpty()) {
      String first =
          kind == LedgerKind.OWNER
              ? "match: namespace=NAME"
              : kind == LedgerKind.TARIFF
                  ? "site: NAME"
                  : kind == LedgerKind.SERVICE ? "service: NAME" : "host: NAME";
      throw new BadInputException("write it as `- %s`, with its other keys below".formatted(first));
    }
    Map<String, @Nullable Object> values = new LinkedHashMap<>(shared);
    values.keySet().retainAll(kind.fields());
    values.putAll(entry);
    for (String key : List.of("valid_from", "valid_to")) {
      if (values.get(key) instanceof String text && !text.isBlank()) {
        try {
          values.put(
              key,
              new Dates(none -> {}, intake.options().conventions(), false)
                  .read(new TimeCells.Stamp(0, 0, "", text.strip()), true));
        } catch (BadInputException bad) {
          throw new BadInputException(key + " " + bad.reason());
        }
      }
    }
    return kind.read(Quantities.plain(values), intake);
  }

  private static Map<String, @Nullable Object> keys(@Nullable Object node) {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    Tree.mapping(node)
        .orElse(Map.of())
        .forEach(
            (key, value) ->
                values.put(key.strip().toLowerCase(Locale.ROOT).replaceAll("[ -]", "_"), value));
    return values;
  }
}
