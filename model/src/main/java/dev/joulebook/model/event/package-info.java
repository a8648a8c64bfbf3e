/** The events that producers publish, and their one encoding: a flat JSON object a line. */
@NullMarked
package dev.joulebook.model.event;

import org.jspecify.annotations.NullMarked;
