/** The command line. */
@NullMarked
package dev.joulebook.cli;

import org.jspecify.annotations.NullMarked;
