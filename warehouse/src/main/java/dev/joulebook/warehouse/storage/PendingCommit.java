package dev.joulebook.warehouse.storage;

import dev.joulebook.model.table.Table;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A commit that is decided, and whose files may still be on their way into the tables. Whoever
 * finds it in the catalog finishes it.
 *
 * @param staged the keys at which its files were written
 * @param offsets by topic id and partition, the offsets that the tables then cover
 */
record PendingCommit(
    List<String> staged, List<TableFile> replaces, Map<String, Map<Integer, Long>> offsets) {
  /** What a staged file becomes; empty for one that belongs to no table. */
  static Optional<TableFile> target(String stagedKey) {
    return TableFile.at(stagedKey.substring(stagedKey.indexOf("/" + Table.ROOT + "/") + 1));
  }
}
