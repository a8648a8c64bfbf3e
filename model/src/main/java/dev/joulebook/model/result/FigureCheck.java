package dev.joulebook.model.result;

import org.jspecify.annotations.Nullable;

/** Another tool's figure beside ours. */
public record FigureCheck(
    String name, double reported, @Nullable Double recomputed, String explanation) {}
