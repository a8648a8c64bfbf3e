/** What settling a run yields. A figure that was not measured is null, and a flag says why. */
@NullMarked
package dev.joulebook.model.result;

import org.jspecify.annotations.NullMarked;
