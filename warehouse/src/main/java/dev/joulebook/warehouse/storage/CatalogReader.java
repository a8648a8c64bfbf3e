package dev.joulebook.warehouse.storage;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Times;
import dev.joulebook.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** Reads a warehouse's newest catalog. It keeps the file lists, which never change. */
public final class CatalogReader {
  /** A catalog, and the storage's tag for it; that is null where there is none yet. */
  record Found(StoredCatalog stored, @Nullable String tag) {}

  private final Storage storage;
  private volatile FileIndex listed = FileIndex.EMPTY;

  public CatalogReader(Storage storage) {
    this.storage = storage;
  }

  public Catalog catalog() {
    try {
      return finished().stored().catalog();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  public String id() throws IOException {
    return finished().stored().id();
  }

  /** Refuses a copy that is not whole yet. */
  Found finished() throws IOException {
    Found found = read();
    if (found.stored().state() == StoredCatalog.State.UNFINISHED_COPY) {
      throw new BadInputException(
          storage.location() + " is an unfinished copy; run the same joulebook copy again");
    }
    return found;
  }

  Found read() throws IOException {
    long format;
    try {
      for (Optional<Storage.Version> last = Optional.empty(); ; ) {
        Optional<Storage.Version> head = storage.read(CatalogFile.NAME);
        // In this order, as it is written first.
        long pruned = prunedBefore();
        if (head.isEmpty()) {
          return new Found(CatalogFile.fresh(supersededApart(), pruned), null);
        }
        Fields fields = CatalogFile.fields(head.get().text());
        format = fields.required("format", fields::total);
        if (format > Catalog.FORMAT) {
          break;
        }
        Optional<FileIndex> index = index(CatalogFile.listKeys(fields));
        if (index.isPresent()) {
          return new Found(
              CatalogFile.parse(fields, index.get(), pruned, storage.location()), head.get().tag());
        }
        // A commit has replaced one of its lists meanwhile, or else that is lost.
        if (head.equals(last)) {
          throw damaged();
        }
        last = head;
      }
    } catch (BadInputException
        | CharacterCodingException
        | NumberFormatException
        | DateTimeParseException unreadable) {
      throw damaged();
    }
    throw new BadInputException(
        "%s has format %d, and this release reads up to %d; upgrade Joulebook"
            .formatted(storage.location(), format, Catalog.FORMAT));
  }

  private Optional<FileIndex> index(List<String> keys) throws IOException {
    FileIndex known = listed;
    if (known.listKeys().equals(keys)) {
      return Optional.of(known);
    }
    List<FileIndex.FileList> lists = new ArrayList<>();
    for (String key : keys) {
      int place = known.listKeys().indexOf(key);
      Optional<FileIndex.FileList> list =
          place >= 0
              ? Optional.of(known.lists().get(place))
              : storage
                  .readText(key)
                  .map(
                      text ->
                          new FileIndex.FileList(
                              key, CatalogFile.changes(CatalogFile.fields(text))));
      if (list.isEmpty()) {
        return Optional.empty();
      }
      lists.add(list.get());
    }
    known = FileIndex.of(lists);
    listed = known;
    return Optional.of(known);
  }

  private SortedMap<TableFile, Long> supersededApart() throws IOException {
    try {
      return CatalogFile.superseded(
          CatalogFile.fields(storage.readText(CatalogFile.SUPERSEDED).orElse("{}")));
    } catch (BadInputException | CharacterCodingException unreadable) {
      throw damaged(
          CatalogFile.SUPERSEDED,
          "delete it, run recompute, and delete again any run that returns");
    }
  }

  private long prunedBefore() throws IOException {
    try {
      return storage
          .readText(CatalogFile.PRUNED)
          .map(text -> Times.parse(text.strip(), null))
          .orElse(0L);
    } catch (BadInputException unreadable) {
      throw damaged(
          CatalogFile.PRUNED,
          "write into it the start of the oldest day under tables/power, as 2026-03-02T00:00:00Z");
    }
  }

  private IllegalStateException damaged() {
    return damaged(CatalogFile.NAME, "delete it and run recompute, which lists the files again");
  }

  private IllegalStateException damaged(String key, String remedy) {
    return new IllegalStateException(
        "%s/%s is damaged; %s".formatted(storage.location(), key, remedy));
  }
}
