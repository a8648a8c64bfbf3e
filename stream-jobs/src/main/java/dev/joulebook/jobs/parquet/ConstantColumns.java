package dev.joulebook.jobs.parquet;

import java.util.Optional;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;

/**
 * Tells from its statistics that a column is the same in every row of a group, as most are, and so
 * needs no stepping through.
 */
final class ConstantColumns {
  private ConstantColumns() {}

  static boolean isNullThroughout(ColumnChunkMetaData chunk) {
    Statistics<?> statistics = chunk.getStatistics();
    return statistics != null
        && statistics.isNumNullsSet()
        && statistics.getNumNulls() == chunk.getValueCount();
  }

  static boolean isNullThroughout(String column, BlockMetaData group) {
    return group.getColumns().stream()
        .filter(chunk -> chunk.getPath().toArray()[0].equals(column))
        .allMatch(ConstantColumns::isNullThroughout);
  }

  /** The value, as stored. Never of doubles, whose statistics leave out NaN. */
  static Optional<Object> in(ColumnChunkMetaData chunk) {
    Statistics<?> statistics = chunk.getStatistics();
    return statistics != null
            && statistics.isNumNullsSet()
            && statistics.getNumNulls() == 0
            && statistics.hasNonNullValue()
            && !(statistics.genericGetMin() instanceof Double)
            && statistics.genericGetMin().equals(statistics.genericGetMax())
        ? Optional.of(statistics.genericGetMin())
        : Optional.empty();
  }
}
