package dev.joulebook.model.event;

import org.jspecify.annotations.Nullable;

/** The columns of a stored request that pooling its chunk gaps needs. */
public record RequestGaps(String run, String id, int @Nullable [] chunkGapsUs, long fingerprint) {
  public static RequestGaps of(Request request) {
    return new RequestGaps(
        request.run(), request.id(), request.chunkGapsUs(), request.fingerprint());
  }
}
