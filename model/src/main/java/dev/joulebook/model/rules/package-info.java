/** Rule sets for curves, which are data files. */
@NullMarked
package dev.joulebook.model.rules;

import org.jspecify.annotations.NullMarked;
