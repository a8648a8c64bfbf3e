package dev.joulebook.ingest.text;

import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * What the user says of how a file writes times, numbers and units; null where the file must tell.
 */
public record Conventions(
    @Nullable ZoneId zone,
    @Nullable DecimalMark decimal,
    @Nullable DateOrder dates,
    @Nullable String unit) {}
