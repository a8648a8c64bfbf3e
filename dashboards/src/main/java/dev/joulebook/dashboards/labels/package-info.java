/** Names for curves, points and runs, by what sets each apart from the others that are shown. */
@NullMarked
package dev.joulebook.dashboards.labels;

import org.jspecify.annotations.NullMarked;
