/** The contract of a run: its system, protocol, success criterion, prices and provenance. */
@NullMarked
package dev.joulebook.model.contract;

import org.jspecify.annotations.NullMarked;
