package dev.joulebook.ingest.load;

import dev.joulebook.model.event.Status;
import org.jspecify.annotations.Nullable;

/**
 * How one attempt went.
 *
 * @param endedAt the last token, or the failure
 * @param httpStatus 0 where no response came
 */
public record Reply(
    long sentAt,
    @Nullable Long firstTokenAt,
    long endedAt,
    Status status,
    @Nullable String error,
    int httpStatus,
    Output output,
    Usage usage) {

  /**
   * What came, in chunks that held output.
   *
   * @param answer what the user would read; empty unless it was asked for
   * @param generated the same with reasoning and tool calls, in order
   */
  public record Output(
      int chunks, int[] gapsUs, int chars, int firstChunkChars, String answer, String generated) {}

  /** The server's own counts. {@code firstChunk} is known only where it counts as it goes. */
  public record Usage(
      @Nullable Integer input,
      @Nullable Integer output,
      @Nullable Integer cached,
      @Nullable Integer reasoning,
      @Nullable Integer firstChunk) {
    public static final Usage NONE = new Usage(null, null, null, null, null);
  }
}
