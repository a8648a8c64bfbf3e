/** The client of serve's HTTP API. */
@NullMarked
package dev.joulebook.ingest.api;

import org.jspecify.annotations.NullMarked;
