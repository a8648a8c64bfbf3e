/** The Flink jobs. Each is thin: decoding is in {@code model}, and arithmetic in {@code energy}. */
@NullMarked
package dev.joulebook.jobs;

import org.jspecify.annotations.NullMarked;
