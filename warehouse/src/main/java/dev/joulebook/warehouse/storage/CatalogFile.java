package dev.joulebook.warehouse.storage;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.model.Fields;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.Json;
import dev.joulebook.model.Times;
import dev.joulebook.model.result.HourFailure;
import dev.joulebook.model.table.Table;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.pcollections.TreePMap;
import org.pcollections.TreePSet;

/** A catalog as JSON, in this format and the earlier ones. {@code catalog.sql} reads it too. */
public final class CatalogFile {
  public static final String NAME = "warehouse.json";

  /** Kept apart, because the catalog may be deleted and rebuilt from the files, and this cannot. */
  static final String PRUNED = "pruned-before";

  /**
   * Likewise. Without it, a rebuilt catalog would take in the files that wait to be deleted, and
   * with them the rows that were removed.
   */
  static final String SUPERSEDED = Table.ROOT + "/superseded.json";

  static final Pattern LIST_KEY = Pattern.compile(FileIndex.FOLDER + "/files-[0-9a-f-]{36}\\.json");
  private static final Pattern STAGED_KEY = Pattern.compile("(\\.?[\\w-][\\w.-]*/)+[\\w.-]+");

  private CatalogFile() {}

  static Fields fields(String json) {
    return new Fields(Json.readObject(json), null);
  }

  /** For a warehouse that is new, or has lost its catalog. */
  static StoredCatalog fresh(SortedMap<TableFile, Long> superseded, long pruned) {
    return new StoredCatalog(
        UUID.randomUUID().toString(),
        StoredCatalog.State.ORIGINAL,
        new Catalog(
            0,
            FileIndex.EMPTY,
            new TreeSet<>(),
            superseded,
            new TreeMap<>(),
            List.of(),
            List.of(),
            Pruning.before(pruned),
            Map.of()),
        null);
  }

  static List<String> listKeys(Fields head) {
    return keys(head, "file_lists", LIST_KEY);
  }

  /** {@code listed} is what the head's file lists hold. */
  static StoredCatalog parse(Fields head, FileIndex listed, long pruned, String location) {
    SortedMap<Long, Long> stale = new TreeMap<>();
    numbers(head, "stale_hours")
        .forEach((hour, since) -> stale.put(Long.parseLong(hour) * Times.SECOND, since));
    Catalog catalog =
        new Catalog(
            head.required("sequence", head::total),
            listed.changed(changes(head)),
            new TreeSet<>(files(head, "unsettled")),
            superseded(head),
            stale,
            setAsideHours(head),
            setAsideFiles(head),
            pruning(head, pruned),
            offsets(head));
    Fields pending = object(head.raw("pending"));
    return new StoredCatalog(
        // Formats 1 and 2 had none.
        requireNonNullElse(head.text("id"), new Fingerprint().add(location).hex()),
        requireNonNullElse(
            head.choice("state", List.of(StoredCatalog.State.values())),
            StoredCatalog.State.ORIGINAL),
        // Format 1 had no host-hours, so all are still to be settled.
        head.required("format", head::total) == 1
            ? catalog.settling(List.of(), catalog.meteredHours())
            : catalog,
        pending.names().isEmpty()
            ? null
            : new PendingCommit(
                keys(pending, "staged", STAGED_KEY), files(pending, "replaces"), offsets(pending)));
  }

  /** No two calls give the same text, so a conditional write never mistakes one for another. */
  static String json(StoredCatalog stored) {
    Catalog catalog = stored.catalog();
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("format", Catalog.FORMAT);
    fields.put("id", stored.id());
    fields.put("state", stored.state());
    fields.put("commit", UUID.randomUUID());
    fields.put("sequence", catalog.sequence());
    fields.put("offsets", catalog.offsets());
    fields.put("file_lists", catalog.index().listKeys());
    fields.putAll(fields(catalog.index().recent()));
    fields.put("unsettled", paths(catalog.unsettled()));
    fields.put("superseded", superseded(catalog));
    Map<String, Long> stale = new TreeMap<>();
    catalog
        .staleHours()
        .forEach((hour, since) -> stale.put(Long.toString(hour / Times.SECOND), since));
    fields.put("stale_hours", stale);
    fields.put(
        "set_aside_hours",
        catalog.setAsideHours().stream()
            .map(each -> Map.of("host", each.host(), "hour", each.hour(), "cause", each.cause()))
            .toList());
    fields.put(
        "set_aside_files", catalog.setAsideFiles().stream().map(CatalogFile::fields).toList());
    Pruning pruning = catalog.pruning();
    fields.put("pruned_before", pruning.before());
    fields.put("pruned_at_sequence", pruning.sequence());
    fields.put("spared_days", pruning.sparedDays());
    PendingCommit pending = stored.pending();
    if (pending != null) {
      fields.put(
          "pending",
          Map.of(
              "staged",
              pending.staged(),
              "replaces",
              paths(pending.replaces()),
              "offsets",
              pending.offsets()));
    }
    return Json.write(fields) + "\n";
  }

  static String json(FileIndex.Changes changes) {
    return Json.write(fields(changes)) + "\n";
  }

  private static Map<String, Object> fields(FileIndex.Changes changes) {
    List<Map<String, Object>> files = new ArrayList<>();
    changes.added().forEach((file, stats) -> files.add(fields(file, stats)));
    return Map.of("files", files, "removed", paths(changes.removed()));
  }

  private static Map<String, Object> fields(TableFile file, FileStats stats) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("path", file.path());
    fields.put("bytes", stats.bytes());
    if (stats.isKnown()) {
      fields.put("rows", stats.rows());
    }
    if (stats.firstKey() != null && stats.lastKey() != null) {
      fields.put("first_key", stats.firstKey());
      fields.put("last_key", stats.lastKey());
    }
    if (stats.latest() != Long.MAX_VALUE) {
      fields.put("earliest", stats.earliest());
      fields.put("latest", stats.latest());
    }
    return fields;
  }

  static FileIndex.Changes changes(Fields fields) {
    SortedMap<TableFile, FileStats> added = new TreeMap<>();
    for (Object element :
        Json.elements(fields.raw("files")).orElseThrow(() -> fields.wrong("files", "a list"))) {
      // Formats 1 and 2 have only the path.
      Fields entry = object(element instanceof String ? Map.of("path", element) : element);
      added.put(
          file(entry, entry.raw("path")),
          new FileStats(
              number(entry, "bytes", 0),
              number(entry, "rows", -1),
              entry.raw("first_key") instanceof String key ? key : null,
              entry.raw("last_key") instanceof String key ? key : null,
              number(entry, "earliest", Long.MIN_VALUE),
              number(entry, "latest", Long.MAX_VALUE)));
    }
    return new FileIndex.Changes(
        TreePMap.fromSortedMap(added), TreePSet.from(files(fields, "removed")));
  }

  static String supersededJson(Catalog catalog) {
    return Json.write(Map.of("superseded", superseded(catalog))) + "\n";
  }

  private static Map<String, Long> superseded(Catalog catalog) {
    Map<String, Long> gone = new LinkedHashMap<>();
    catalog.superseded().forEach((file, second) -> gone.put(file.path(), second));
    return gone;
  }

  static SortedMap<TableFile, Long> superseded(Fields fields) {
    SortedMap<TableFile, Long> superseded = new TreeMap<>();
    numbers(fields, "superseded")
        .forEach(
            (path, second) -> TableFile.at(path).ifPresent(gone -> superseded.put(gone, second)));
    return superseded;
  }

  private static Map<String, Map<Integer, Long>> offsets(Fields fields) {
    Fields topics = object(fields.raw("offsets"));
    Map<String, Map<Integer, Long>> offsets = new TreeMap<>();
    for (String topic : topics.names()) {
      Map<Integer, Long> partitions = new TreeMap<>();
      numbers(topics, topic)
          .forEach((partition, at) -> partitions.put(Integer.valueOf(partition), at));
      offsets.put(topic, partitions);
    }
    return offsets;
  }

  private static List<HourFailure> setAsideHours(Fields catalog) {
    return elements(catalog, "set_aside_hours").stream()
        .map(CatalogFile::object)
        .map(
            each ->
                new HourFailure(
                    String.valueOf(each.raw("host")),
                    number(each, "hour", 0),
                    String.valueOf(each.raw("cause"))))
        .toList();
  }

  private static Map<String, Object> fields(SetAsideFile file) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("path", file.path());
    if (file.firstService() != null && file.lastService() != null) {
      fields.put("first_service", file.firstService());
      fields.put("last_service", file.lastService());
    }
    fields.put("earliest", file.earliest());
    fields.put("latest", file.latest());
    fields.put("file_rows", file.fileRows());
    fields.put("lost", file.lost());
    fields.put("cause", file.cause());
    return fields;
  }

  private static List<SetAsideFile> setAsideFiles(Fields catalog) {
    return elements(catalog, "set_aside_files").stream()
        .map(CatalogFile::object)
        .map(
            each ->
                new SetAsideFile(
                    file(each, each.raw("path")).path(),
                    each.raw("first_service") instanceof String name ? name : null,
                    each.raw("last_service") instanceof String name ? name : null,
                    number(each, "earliest", 0),
                    number(each, "latest", 0),
                    number(each, "file_rows", -1),
                    Boolean.TRUE.equals(each.raw("lost")),
                    String.valueOf(each.raw("cause"))))
        .toList();
  }

  private static Pruning pruning(Fields fields, long before) {
    // They differ for an earlier format, and after a crash between the writing of the two files.
    if (!Objects.equals(fields.total("pruned_before"), before)) {
      return Pruning.before(before);
    }
    return new Pruning(
        before,
        fields.required("pruned_at_sequence", fields::total),
        fields.required("spared_days", fields::list).stream()
            .map(LocalDate::parse)
            .collect(Collectors.toCollection(TreeSet::new)));
  }

  private static List<String> paths(Collection<TableFile> files) {
    return files.stream().map(TableFile::path).toList();
  }

  private static List<TableFile> files(Fields fields, String name) {
    return elements(fields, name).stream().map(path -> file(fields, path)).toList();
  }

  private static TableFile file(Fields fields, @Nullable Object path) {
    return TableFile.at(String.valueOf(path))
        .orElseThrow(() -> fields.wrong("files", "table files"));
  }

  /** Checked, so that no catalog leads outside its warehouse. */
  private static List<String> keys(Fields fields, String name, Pattern form) {
    List<String> keys = elements(fields, name).stream().map(String::valueOf).toList();
    if (!keys.stream().allMatch(form.asMatchPredicate())) {
      throw fields.wrong(name, "keys inside the warehouse");
    }
    return keys;
  }

  private static List<?> elements(Fields fields, String name) {
    return Json.elements(fields.raw(name)).orElse(List.of());
  }

  @SuppressWarnings("unchecked") // The keys of a JSON object are text.
  private static Fields object(@Nullable Object value) {
    return new Fields(value instanceof Map<?, ?> map ? (Map<String, ?>) map : Map.of(), null);
  }

  private static long number(Fields fields, String name, long absent) {
    return fields.raw(name) instanceof Long number ? number : absent;
  }

  private static Map<String, Long> numbers(Fields fields, String name) {
    Fields object = object(fields.raw(name));
    return object.names().stream()
        .collect(Collectors.toMap(key -> key, key -> number(object, key, 0)));
  }
}
