/** The fleet's statement. Its arithmetic is in {@code billing.sql} and {@code statements.sql}. */
@NullMarked
package dev.joulebook.warehouse.fleet;

import org.jspecify.annotations.NullMarked;
