/** The SQL endpoint: PostgreSQL's wire protocol over the warehouse's views. */
@NullMarked
package dev.joulebook.dashboards.postgres;

import org.jspecify.annotations.NullMarked;
