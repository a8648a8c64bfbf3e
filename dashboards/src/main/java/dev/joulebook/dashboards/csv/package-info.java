/** Tables as CSV that a spreadsheet opens safely. */
@NullMarked
package dev.joulebook.dashboards.csv;

import org.jspecify.annotations.NullMarked;
