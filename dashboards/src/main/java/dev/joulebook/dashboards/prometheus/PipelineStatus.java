package dev.joulebook.dashboards.prometheus;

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
    long rejects,
    int files,
    int unsettledFiles,
    int unfinishedRuns) {}
