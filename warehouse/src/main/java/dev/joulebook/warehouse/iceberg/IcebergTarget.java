package dev.joulebook.warehouse.iceberg;

import dev.joulebook.storage.Storage;
import java.time.Duration;
import java.util.Map;

/**
 * Where the tables go. It names none of Iceberg's classes, so holding one loads none.
 *
 * @param storage holds a folder for each table
 * @param catalog the properties of Iceberg's REST client, with {@code uri}; empty for no catalog
 * @param namespace in that catalog, with dots between its levels
 * @param keep how long a snapshot stays readable once a newer one has replaced it
 */
public record IcebergTarget(
    Storage storage, Map<String, String> catalog, String namespace, Duration keep) {
  /** The properties may hold a secret. */
  @Override
  public String toString() {
    return storage.location();
  }
}
