/** OpenTelemetry's spans, in requests and in files. */
@NullMarked
package dev.joulebook.ingest.importing.otlp;

import org.jspecify.annotations.NullMarked;
