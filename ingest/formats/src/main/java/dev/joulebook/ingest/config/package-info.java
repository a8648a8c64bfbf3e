/** Reads YAML files into records, with errors that name the key and its line. */
@NullMarked
package dev.joulebook.ingest.config;

import org.jspecify.annotations.NullMarked;
