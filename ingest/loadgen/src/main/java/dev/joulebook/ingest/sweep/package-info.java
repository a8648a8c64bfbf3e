/** A matrix of server settings, and the server that is started for each of them. */
@NullMarked
package dev.joulebook.ingest.sweep;

import org.jspecify.annotations.NullMarked;
