/** Exports the public views as Iceberg tables. */
@NullMarked
package dev.joulebook.warehouse.iceberg;

import org.jspecify.annotations.NullMarked;
