/** Plans the settling of production traffic: traces, then cohorts of calls, then service-hours. */
@NullMarked
package dev.joulebook.warehouse.traffic;

import org.jspecify.annotations.NullMarked;
