package dev.joulebook.warehouse;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.Times;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** A catalog as stored, in this format and the earlier one. */
final class CatalogFile {
  static final String NAME = "warehouse.json";

  /** Kept apart, because the catalog may be deleted and rebuilt from the files, and this cannot. */
  static final String PRUNED = "pruned-before";

  private CatalogFile() {}

  static Catalog read(Path folder) {
    Path file = folder.resolve(NAME);
    long format;
    try {
      long pruned = prunedBefore(folder);
      if (!Files.exists(file)) {
        return Catalog.EMPTY.pruningBefore(pruned);
      }
      Fields fields = new Fields(Json.readObject(Files.readString(file)), null);
      format = fields.required("format", fields::total);
      if (format <= Catalog.FORMAT) {
        SortedMap<TableFile, Long> superseded = new TreeMap<>();
        numbers(fields, "superseded")
            .forEach(
                (path, second) ->
                    TableFile.at(path).ifPresent(gone -> superseded.put(gone, second)));
        SortedMap<Long, Long> stale = new TreeMap<>();
        numbers(fields, "stale_hours")
            .forEach((hour, since) -> stale.put(Times.parse(hour, null), since));
        Catalog catalog =
            new Catalog(
                fields.required("sequence", fields::total),
                files(fields, "files"),
                files(fields, "unsettled"),
                superseded,
                stale,
                pruned);
        // Format 1 had no host-hours, so all are still to be settled.
        return format == 1 ? catalog.settling(List.of(), catalog.meteredHours()) : catalog;
      }
    } catch (BadInputException | CharacterCodingException damaged) {
      throw new IllegalStateException(
          file + " is damaged; delete it and run recompute, which lists the files again");
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    throw new BadInputException(
        "%s has format %d, and this release reads up to %d; upgrade Joulebook"
            .formatted(folder, format, Catalog.FORMAT));
  }

  static String json(Catalog catalog) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("format", Catalog.FORMAT);
    fields.put("sequence", catalog.sequence());
    fields.put("files", catalog.files().stream().map(TableFile::path).toList());
    fields.put("unsettled", catalog.unsettled().stream().map(TableFile::path).toList());
    Map<String, Long> gone = new TreeMap<>();
    catalog.superseded().forEach((file, second) -> gone.put(file.path(), second));
    fields.put("superseded", gone);
    Map<String, Long> stale = new TreeMap<>();
    catalog
        .staleHours()
        .forEach((hour, since) -> stale.put(Long.toString(hour / Times.SECOND), since));
    fields.put("stale_hours", stale);
    return Json.write(fields) + "\n";
  }

  private static long prunedBefore(Path folder) throws IOException {
    try {
      return Disk.readIfPresent(folder.resolve(PRUNED))
          .map(text -> Times.parse(text.strip(), null))
          .orElse(0L);
    } catch (BadInputException damaged) {
      throw new IllegalStateException(
          folder.resolve(PRUNED)
              + " is damaged; write into it the start of the oldest day under tables/power, as 2026-03-02T00:00:00Z");
    }
  }

  private static SortedSet<TableFile> files(Fields fields, String name) {
    return fields.required(name, fields::list).stream()
        .map(path -> TableFile.at(path).orElseThrow(() -> fields.wrong(name, "table files")))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private static Map<String, Long> numbers(Fields fields, String name) {
    Map<String, Long> numbers = new HashMap<>();
    if (fields.raw(name) instanceof Map<?, ?> map) {
      map.forEach(
          (key, value) ->
              numbers.put(String.valueOf(key), value instanceof Long number ? number : 0L));
    }
    return numbers;
  }
}
