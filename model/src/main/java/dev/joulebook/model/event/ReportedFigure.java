package dev.joulebook.model.event;

import org.jspecify.annotations.Nullable;

/**
 * A figure as another tool reported it.
 *
 * @param name our column's name where we compute the same thing; {@code boundary.column} for energy
 * @param explanation how the tool's definition differs from ours
 */
public record ReportedFigure(
    String run, String name, double reported, @Nullable String explanation, int version)
    implements RunFact {}
