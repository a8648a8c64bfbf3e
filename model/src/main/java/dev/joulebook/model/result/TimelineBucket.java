package dev.joulebook.model.result;

import dev.joulebook.model.table.UnixNanos;
import org.jspecify.annotations.Nullable;

/**
 * One slice of a run's window.
 *
 * @param inFlight the mean number of requests in flight
 * @param ended the requests that ended in the slice; failures and latencies are theirs
 */
public record TimelineBucket(
    @UnixNanos @Nullable Long bucketStart,
    double offsetS,
    double bucketS,
    @Nullable Double inFlight,
    @Nullable Double outputTokensPerS,
    @Nullable Long ended,
    @Nullable Long failures,
    @Nullable Double ttftP50Ms,
    @Nullable Double ttftP95Ms,
    @Nullable Double e2eP50Ms,
    @Nullable Double e2eP95Ms,
    @Nullable Double gpuWatts,
    @Nullable Double cpuWatts,
    @Nullable Double moduleWatts,
    @Nullable Double nodeDcWatts,
    @Nullable Double wallWatts) {}
