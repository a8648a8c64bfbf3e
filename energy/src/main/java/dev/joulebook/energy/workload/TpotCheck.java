package dev.joulebook.energy.workload;

import static dev.joulebook.model.event.ChunkGaps.CONTROL_TOKENS;
import static dev.joulebook.model.event.ChunkGaps.farExceeds;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.energy.flags.FlagReason;
import dev.joulebook.energy.flags.Flags;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.ChunkGaps;
import dev.joulebook.model.event.Request;

/**
 * Holds each answer's TPOT against its own chunk gaps. It keeps only counts and extremes, so it
 * needs no memory per request, and their order changes nothing.
 */
public final class TpotCheck {
  /** The tag by which a user says that the server packs tokens, as speculative decoding does. */
  private static final String PACKED_TAG = "multi-token-chunks";

  private final boolean packed;
  private long answers;
  private long buffered;
  private long tooLow;
  private long tooHigh;
  private double mostTokensPerGap;

  public TpotCheck(Contract contract) {
    // The load generator has seen the text, and itself flags tokens that it does not hold.
    packed =
        "bench".equals(contract.text(ContractKey.SOURCE))
            || contract.list(ContractKey.TAGS).contains(PACKED_TAG);
  }

  /** Takes an ok request of the window, with at least one gap. */
  public void add(Request request, int[] gapsUs) {
    Long first = request.firstTokenAt();
    Integer tokens = request.outputTokens();
    if (first == null || tokens == null) {
      return;
    }
    answers++;
    long span = request.endedAt() - first;
    if (ChunkGaps.isBuffered(gapsUs.length, span, first - request.sentAt())) {
      buffered++;
      return;
    }
    long sumUs = 0;
    for (int gap : gapsUs) {
      sumUs += gap;
    }
    // How many mean gaps the span holds; less than a microsecond a gap is rounding.
    double gaps = span / 1e3 < gapsUs.length ? gapsUs.length : span / 1e3 / sumUs * gapsUs.length;
    double later = (double) tokens - request.firstChunkTokens();
    if (farExceeds(gaps, tokens)) {
      tooHigh++;
    } else if (farExceeds(later, gaps) && !isPacked(request, tokens, later / gaps, gapsUs.length)) {
      tooLow++;
      mostTokensPerGap = Math.max(mostTokensPerGap, later / Math.max(1, gaps));
    }
  }

  public void flag(Flags flags) {
    if (ChunkGaps.matters(tooLow, answers)) {
      flags.raise(FlagReason.TPOT_TOO_LOW, tooLow, answers, mostTokensPerGap, PACKED_TAG);
    }
    if (ChunkGaps.matters(tooHigh, answers)) {
      flags.raise(FlagReason.TPOT_TOO_HIGH, tooHigh, answers);
    }
    if (ChunkGaps.matters(buffered, answers)) {
      flags.raise(FlagReason.ANSWERS_BUFFERED, buffered, answers);
    }
  }

  private boolean isPacked(Request request, int tokens, double tokensPerGap, int gaps) {
    // A chunk for each token but the reasoning: that was hidden, whatever else is said.
    int reasoning = requireNonNullElse(request.reasoningTokens(), 0);
    long unstreamed = (long) tokens - reasoning - gaps - 1;
    if (unstreamed >= 0 && unstreamed < CONTROL_TOKENS) {
      return false;
    }
    // A first chunk about as full as the others shows that the producer counted by chunk.
    int first = request.firstChunkTokens();
    first -= first > reasoning ? reasoning : 0;
    return packed || (first > 1 && tokensPerGap <= 2.0 * first && first <= 2 * tokensPerGap);
  }
}
