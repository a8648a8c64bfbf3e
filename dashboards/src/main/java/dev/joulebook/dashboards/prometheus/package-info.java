/** Live figures and the pipeline's own health, for Prometheus. */
@NullMarked
package dev.joulebook.dashboards.prometheus;

import org.jspecify.annotations.NullMarked;
