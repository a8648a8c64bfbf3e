/** Records to and from Parquet files, with zstd and with no Hadoop runtime. */
@NullMarked
package dev.joulebook.jobs.parquet;

import org.jspecify.annotations.NullMarked;
