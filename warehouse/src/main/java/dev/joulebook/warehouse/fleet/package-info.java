/** The fleet's energy and cost statement. Its arithmetic is in {@code fleet.sql}. */
@NullMarked
package dev.joulebook.warehouse.fleet;

import org.jspecify.annotations.NullMarked;
