/**
 * All per-run arithmetic, as plain functions of a run's events. {@link
 * dev.joulebook.energy.Settlement} is the way in.
 */
@NullMarked
package dev.joulebook.energy;

import org.jspecify.annotations.NullMarked;
