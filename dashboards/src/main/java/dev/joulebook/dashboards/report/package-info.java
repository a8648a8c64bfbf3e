/**
 * The report: one HTML file that needs nothing else. It shows the warehouse's figures, and computes
 * none.
 */
@NullMarked
package dev.joulebook.dashboards.report;

import org.jspecify.annotations.NullMarked;
