package dev.joulebook.jobs.parquet;

import org.jspecify.annotations.Nullable;

/** Steps through one column of a row group, a row at a time. */
interface Cursor {
  @Nullable Object next();
}
