package dev.joulebook.warehouse.iceberg;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.JsonUtil;

/**
 * What a table was last made from. It is a property of the table, so it is committed with the data.
 *
 * @param snapshot the one that it describes; 0 for none
 * @param inputs a digest of the view's SQL and of all its files
 * @param partitions by each partition's name, a digest of what its rows rest on
 * @param fileDays by the digest of a warehouse file's path, the epoch days that it bears on, for
 *     files whose times the warehouse's catalog does not have
 */
record ExportState(
    long snapshot, String inputs, Map<String, String> partitions, Map<String, Set<Long>> fileDays) {
  static final String PROPERTY = "joulebook.export-state";
  static final ExportState NONE = new ExportState(0, "", Map.of(), Map.of());

  /** {@link #NONE} if another program has changed the table or rolled it back. */
  static ExportState of(Table table) {
    String json = table.properties().get(PROPERTY);
    try {
      ExportState state =
          json == null ? NONE : JsonUtil.mapper().readValue(json, ExportState.class);
      return state.snapshot == snapshotId(table) ? state : NONE;
    } catch (JsonProcessingException unreadable) {
      return NONE;
    }
  }

  static long snapshotId(Table table) {
    return table.currentSnapshot() == null ? 0 : table.currentSnapshot().snapshotId();
  }

  String json() throws JsonProcessingException {
    return JsonUtil.mapper().writeValueAsString(this);
  }
}
