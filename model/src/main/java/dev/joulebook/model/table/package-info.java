/** The stored tables. Each schema is derived from a record, so it is defined once. */
@NullMarked
package dev.joulebook.model.table;

import org.jspecify.annotations.NullMarked;
