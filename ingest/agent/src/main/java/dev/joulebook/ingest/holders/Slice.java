package dev.joulebook.ingest.holders;

import java.util.Collection;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The part of a GPU that one series is about, which is most often all of it.
 *
 * @param gpu its meter's name
 * @param share its part of the GPU; null for an equal part with the GPU's other slices
 */
public record Slice(String gpu, String id, @Nullable Double share, @Nullable Holder holder) {
  /**
   * Empty for a partition whose GPU is not among the series {@code ofHost}.
   *
   * @param unnamed the meter of a GPU that no label names
   */
  public static Optional<Slice> of(
      GpuLabels series, Collection<GpuLabels> ofHost, HolderLabels holders, String unnamed) {
    return series
        .board(ofHost)
        .map(
            board ->
                new Slice(
                    board.meter().orElse(unnamed),
                    series.slice(),
                    series.share(),
                    holders.holder(series).orElse(null)));
  }
}
