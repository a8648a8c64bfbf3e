/** The pages that serve shows: the reports, with links and controls around them. */
@NullMarked
package dev.joulebook.dashboards.web;

import org.jspecify.annotations.NullMarked;
