/**
 * A warehouse is a plain folder: Parquet files, the list of them, and the DuckDB views over them.
 */
@NullMarked
package dev.joulebook.warehouse;

import org.jspecify.annotations.NullMarked;
