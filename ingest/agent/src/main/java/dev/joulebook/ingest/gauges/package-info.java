/** Turns what servers and GPUs say of their own state into our gauges. */
@NullMarked
package dev.joulebook.ingest.gauges;

import org.jspecify.annotations.NullMarked;
