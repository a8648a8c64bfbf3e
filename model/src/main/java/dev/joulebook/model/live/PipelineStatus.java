package dev.joulebook.model.live;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How the pipeline is doing. A figure that cannot be read just now is null.
 *
 * @param problem why it is not ready; null when it is
 * @param lagMessages published, and not yet in a checkpoint of the archive job
 */
public record PipelineStatus(
    @Nullable String problem,
    @Nullable Long lagMessages,
    @Nullable Double checkpointAgeS,
    @Nullable Number rejects,
    @Nullable Number files,
    @Nullable Number unsettledFiles,
    @Nullable Number unfinishedRuns,
    Losses losses) {
  /**
   * What the figures lack, though the pipeline works.
   *
   * @param warnings a line for each, with its cause and remedy
   */
  public record Losses(
      @Nullable Long setAsideRuns,
      @Nullable Long setAsideHostHours,
      @Nullable Long setAsideTrafficFiles,
      @Nullable Long expiredMessages,
      List<String> warnings) {
    public static final Losses UNKNOWN = new Losses(null, null, null, null, List.of());
  }
}
