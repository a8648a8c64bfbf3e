/** The caveats that settling raises, and their wording. */
@NullMarked
package dev.joulebook.energy.flags;

import org.jspecify.annotations.NullMarked;
