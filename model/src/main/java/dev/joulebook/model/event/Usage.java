package dev.joulebook.model.event;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Times;
import dev.joulebook.model.table.UnixNanos;
import org.jspecify.annotations.Nullable;

/**
 * Production traffic over a span, as counts.
 *
 * @param source the server that counted it, where several serve one team's model
 */
public record Usage(
    String team,
    String model,
    @UnixNanos long startedAt,
    @UnixNanos long endedAt,
    @Nullable Long requests,
    @Nullable Long successfulTasks,
    @Nullable Long outputTokens,
    @Nullable Long usefulTokens,
    @Nullable String source,
    int version)
    implements FlatEvent {
  private static final long LONGEST_NANOS = 366 * Times.DAY;

  public Usage {
    if (endedAt <= startedAt || endedAt - startedAt > LONGEST_NANOS) {
      throw new BadInputException("ended_at must be after started_at, by at most a year");
    }
  }

  static Usage read(Fields fields) {
    Usage usage = EventSchema.of(Usage.class).read(fields).toRecord(Usage.class);
    // A scraped interval is exempt: an answer is judged after its tokens were counted.
    if (usage.source == null
        && usage.usefulTokens != null
        && usage.outputTokens != null
        && usage.usefulTokens > usage.outputTokens) {
      throw new BadInputException("useful_tokens is above output_tokens, of which it is a part");
    }
    return usage;
  }
}
