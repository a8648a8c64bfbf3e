package dev.joulebook.warehouse.storage;

import org.jspecify.annotations.Nullable;

/**
 * All that {@code warehouse.json} says.
 *
 * @param id tells warehouses apart; a copy has its source's until it is first written to
 */
record StoredCatalog(String id, State state, Catalog catalog, @Nullable PendingCommit pending) {
  enum State {
    ORIGINAL,
    COPY,
    UNFINISHED_COPY
  }

  StoredCatalog with(Catalog next) {
    return new StoredCatalog(id, state, next, pending);
  }
}
