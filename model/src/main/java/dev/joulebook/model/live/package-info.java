/** What the live job tells of runs in progress. It is provisional, and never stored. */
@NullMarked
package dev.joulebook.model.live;

import org.jspecify.annotations.NullMarked;
