package dev.joulebook.warehouse.storage;

import dev.joulebook.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Replaces {@code warehouse.json}, each time on the condition that nobody else has. A write that
 * failed may still have arrived, so it is never given up: it is repeated before the next.
 */
final class CatalogWriter {
  private record Write(StoredCatalog stored, String json) {}

  private final Storage storage;
  private volatile StoredCatalog stored;
  private @Nullable String tag;
  private @Nullable Write unconfirmed;

  /** The caller holds the warehouse's lock. */
  CatalogWriter(Storage storage, CatalogReader.Found found) {
    this.storage = storage;
    stored = found.stored();
    tag = found.tag();
  }

  /** The last that is known to be written. */
  StoredCatalog stored() {
    return stored;
  }

  boolean isInDoubt() {
    return unconfirmed != null;
  }

  /** Writes what the change makes of the newest catalog. */
  void change(UnaryOperator<StoredCatalog> change) throws IOException {
    confirm();
    StoredCatalog next = change.apply(stored);
    FileIndex index = next.catalog().index().packed();
    for (FileIndex.FileList list : index.lists()) {
      if (!stored.catalog().index().listKeys().contains(list.key())) {
        storage.write(list.key(), CatalogFile.json(list.changes()));
      }
    }
    if (!next.catalog().superseded().equals(stored.catalog().superseded())) {
      storage.write(CatalogFile.SUPERSEDED, CatalogFile.supersededJson(next.catalog()));
    }
    next = next.with(next.catalog().indexed(index));
    unconfirmed = new Write(next, CatalogFile.json(next));
    confirm();
  }

  void confirm() throws IOException {
    Write write = unconfirmed;
    if (write == null) {
      return;
    }
    tag =
        storage
            .replace(CatalogFile.NAME, tag, write.json)
            .orElseThrow(() -> new LockLostException(storage.location()));
    List<String> retired = new ArrayList<>(stored.catalog().index().listKeys());
    stored = write.stored;
    unconfirmed = null;
    retired.removeAll(stored.catalog().index().listKeys());
    storage.delete(retired);
  }
}
