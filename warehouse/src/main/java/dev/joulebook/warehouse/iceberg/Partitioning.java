package dev.joulebook.warehouse.iceberg;

import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;

/** Chooses a table's partitions by its columns, so that a new view needs no entry here. */
final class Partitioning {
  /** A view with such a time has a row for each event or interval, and so grows every day. */
  private static final Set<String> ROW_TIMES =
      Set.of("sent_at", "sampled_at", "started_at", "bucket_start", "hour", "minute");

  private Partitioning() {}

  static PartitionSpec spec(String view, Schema schema) {
    // Its started_at is only a key of the contract.
    if (view.equals("runs")) {
      return PartitionSpec.unpartitioned();
    }
    // In other views, valid_from dates a rule, of which there are few.
    if (view.equals("holds")) {
      return PartitionSpec.builderFor(schema).day("valid_from").build();
    }
    return schema.columns().stream()
        .filter(column -> ROW_TIMES.contains(column.name()))
        .filter(column -> column.type().typeId() == Type.TypeID.TIMESTAMP)
        .findFirst()
        .map(column -> PartitionSpec.builderFor(schema).day(column.name()).build())
        .orElseGet(PartitionSpec::unpartitioned);
  }

  /** The column whose UTC day is the partition. */
  static Optional<String> timeColumn(PartitionSpec spec) {
    return spec.fields().stream()
        .findFirst()
        .map(field -> spec.schema().findColumnName(field.sourceId()));
  }
}
