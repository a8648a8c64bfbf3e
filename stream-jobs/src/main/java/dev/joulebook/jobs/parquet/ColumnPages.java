package dev.joulebook.jobs.parquet;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Writes one column of a row group, a row at a time. */
interface ColumnPages {
  void add(@Nullable Object value) throws IOException;

  /** About how much it holds. */
  long bytes();

  void finish() throws IOException;
}
