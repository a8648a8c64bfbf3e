package dev.joulebook.ingest.bench;

import dev.joulebook.ingest.sweep.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * One run of an experiment. {@code durationS} is null where only a count or the trace's end stops
 * it.
 */
public record Point(
    double level, int repetition, @Nullable Double durationS, Configuration configuration) {}
