package dev.joulebook.ingest.importing.calls;

import dev.joulebook.ingest.importing.calls.Vocabulary.Term;
import org.jspecify.annotations.Nullable;

/** A call's tokens. The input includes the cached ones, and the output those of reasoning. */
public record TokenCounts(
    @Nullable Integer input,
    @Nullable Integer output,
    @Nullable Integer cached,
    @Nullable Integer reasoning) {
  private static final TokenCounts UNKNOWN = new TokenCounts(null, null, null, null);

  /** Where a source has them. */
  public record Terms(Term input, Term output, Term cached, Term cacheWrites, Term reasoning) {
    public TokenCounts read(Attributes values) {
      Integer in = values.count(input);
      Integer out = values.count(output);
      Integer read = values.count(cached);
      Integer thought = values.count(reasoning);
      long cache = (long) orZero(read) + orZero(values.count(cacheWrites));
      // No call has no tokens at all: sources write zeros for counts that they were not told.
      if (orZero(in) == 0 && orZero(out) == 0 && cache == 0) {
        return UNKNOWN;
      }
      return new TokenCounts(whole(in, cache), whole(out, orZero(thought)), read, thought);
    }
  }

  public boolean isKnown() {
    return input != null || output != null;
  }

  /** A part that exceeds its whole shows that the source counts the two apart. */
  private static @Nullable Integer whole(@Nullable Integer given, long part) {
    if (given == null || part <= given) {
      return given;
    }
    return (int) Math.min(Integer.MAX_VALUE, given + part);
  }

  private static int orZero(@Nullable Integer count) {
    return count == null ? 0 : count;
  }
}
