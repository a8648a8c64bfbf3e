/**
 * The answers of curve, check, compare and plan: rows from the warehouse's macros, put into words.
 */
@NullMarked
package dev.joulebook.dashboards.answers;

import org.jspecify.annotations.NullMarked;
