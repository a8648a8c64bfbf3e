/** Gauges over a run's window, and the limits that they show. */
@NullMarked
package dev.joulebook.energy.gauge;

import org.jspecify.annotations.NullMarked;
