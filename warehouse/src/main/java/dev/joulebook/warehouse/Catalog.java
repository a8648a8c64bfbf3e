package dev.joulebook.warehouse;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.table.Table;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The list of a warehouse's files, kept in {@code warehouse.json} and replaced atomically.
 *
 * @param sequence grows whenever files are adopted
 * @param unsettled the files whose effect on results may not have been computed yet
 * @param superseded files that a merged one has replaced, by Unix second; readers may still have
 *     them open
 */
public record Catalog(
    long sequence,
    SortedSet<TableFile> files,
    SortedSet<TableFile> unsettled,
    SortedMap<TableFile, Long> superseded) {
  static final String FILE = "warehouse.json";
  static final int FORMAT = 1;
  static final Catalog EMPTY = new Catalog(0, new TreeSet<>(), new TreeSet<>(), new TreeMap<>());

  static Catalog read(Path folder) {
    Path file = folder.resolve(FILE);
    if (!Files.exists(file)) {
      return EMPTY;
    }
    long format;
    try {
      Fields fields = new Fields(Json.readObject(Files.readString(file)), null);
      format = fields.required("format", fields::total);
      if (format <= FORMAT) {
        return new Catalog(
            fields.required("sequence", fields::total),
            files(fields, "files"),
            files(fields, "unsettled"),
            superseded(fields));
      }
    } catch (BadInputException | CharacterCodingException damaged) {
      throw new IllegalStateException(
          file + " is damaged; delete it and run recompute, which lists the files again");
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    throw new BadInputException(
        "%s has format %d, and this release reads up to %d; upgrade Joulebook"
            .formatted(folder, format, FORMAT));
  }

  public List<TableFile> files(Table table) {
    return in(table, files);
  }

  static List<TableFile> in(Table table, Collection<TableFile> files) {
    return files.stream().filter(file -> file.isIn(table)).toList();
  }

  Catalog adopting(Collection<TableFile> found) {
    List<TableFile> events =
        found.stream()
            .filter(file -> !file.isIn(Table.RESULTS) && !file.isIn(Table.REJECTS))
            .toList();
    return new Catalog(sequence + 1, union(files, found), union(unsettled, events), superseded);
  }

  /**
   * Results can be computed again, so deleted ones are forgotten; a lost event file stays an error.
   */
  Catalog withoutLostResults(Set<TableFile> onDisk) {
    SortedSet<TableFile> kept = new TreeSet<>(files);
    kept.removeIf(file -> file.isIn(Table.RESULTS) && !onDisk.contains(file));
    return new Catalog(sequence, kept, unsettled, superseded);
  }

  Catalog settling(Collection<TableFile> settled) {
    SortedSet<TableFile> rest = new TreeSet<>(unsettled);
    settled.forEach(rest::remove);
    return new Catalog(sequence, files, rest, superseded);
  }

  /** Whether results reflect this file. */
  public boolean hasSettled(TableFile file) {
    return superseded.containsKey(file) || (files.contains(file) && !unsettled.contains(file));
  }

  Catalog superseding(Collection<TableFile> old, Collection<TableFile> merged, long second) {
    SortedSet<TableFile> kept = union(files, merged);
    SortedMap<TableFile, Long> gone = new TreeMap<>(superseded);
    for (TableFile file : old) {
      kept.remove(file);
      gone.put(file, second);
    }
    return new Catalog(sequence, kept, unsettled, gone);
  }

  Catalog forgetting(Collection<TableFile> deleted) {
    SortedMap<TableFile, Long> rest = new TreeMap<>(superseded);
    deleted.forEach(rest::remove);
    return new Catalog(sequence, files, unsettled, rest);
  }

  String json() {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("format", FORMAT);
    fields.put("sequence", sequence);
    fields.put("files", files.stream().map(TableFile::path).toList());
    fields.put("unsettled", unsettled.stream().map(TableFile::path).toList());
    Map<String, Long> gone = new TreeMap<>();
    superseded.forEach((file, second) -> gone.put(file.path(), second));
    fields.put("superseded", gone);
    return Json.write(fields) + "\n";
  }

  private static SortedSet<TableFile> files(Fields fields, String name) {
    return fields.required(name, fields::list).stream()
        .map(path -> TableFile.at(path).orElseThrow(() -> fields.wrong(name, "table files")))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private static SortedMap<TableFile, Long> superseded(Fields fields) {
    SortedMap<TableFile, Long> gone = new TreeMap<>();
    if (fields.raw("superseded") instanceof Map<?, ?> seconds) {
      seconds.forEach(
          (path, second) ->
              TableFile.at(String.valueOf(path))
                  .ifPresent(file -> gone.put(file, second instanceof Long at ? at : 0L)));
    }
    return gone;
  }

  private static SortedSet<TableFile> union(Set<TableFile> held, Collection<TableFile> more) {
    SortedSet<TableFile> all = new TreeSet<>(held);
    all.addAll(more);
    return all;
  }
}
