/** The live job's keyed operators. The arithmetic is in {@code energy.live}. */
@NullMarked
package dev.joulebook.jobs.live;

import org.jspecify.annotations.NullMarked;
