package dev.joulebook.model.event;

import dev.joulebook.model.event.FieldRules.FreeText;
import org.jspecify.annotations.Nullable;

/**
 * A line that could not be read. Its text is not kept, because it may hold a prompt.
 *
 * @param id the same for the same line of the same file, wherever that file is imported from
 */
public record Reject(
    String id,
    @FreeText(longest = EventReader.LONGEST_PROSE) String origin,
    long line,
    String code,
    @FreeText(longest = EventReader.LONGEST_PROSE) String reason,
    @Nullable String run)
    implements Event {}
