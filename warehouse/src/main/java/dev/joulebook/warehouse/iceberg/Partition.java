package dev.joulebook.warehouse.iceberg;

import dev.joulebook.warehouse.storage.TableFile;
import java.util.Set;

/**
 * The rows of a view that go into one data file.
 *
 * @param name a UTC day, {@link #NO_DAY}, or {@code all}
 * @param condition chooses the rows
 * @param files the view over only these has all of the rows, in their newest versions
 * @param inputs a digest that changes whenever the rows may have
 */
record Partition(String name, String condition, Set<TableFile> files, String inputs) {
  /** For the rows whose time is NULL. */
  static final String NO_DAY = "null";
}
