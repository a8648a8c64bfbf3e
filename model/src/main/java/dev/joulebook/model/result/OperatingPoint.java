package dev.joulebook.model.result;

import dev.joulebook.model.table.UnixNanos;
import org.jspecify.annotations.Nullable;

/** What the system did over the window; docs/metrics.md defines each figure. */
public record OperatingPoint(
    @UnixNanos @Nullable Long windowStart,
    @UnixNanos @Nullable Long windowEnd,
    @Nullable Double durationS,
    @Nullable Long attempts,
    @Nullable Long okRequests,
    @Nullable Long goodRequests,
    @Nullable Long tasks,
    @Nullable Long successfulTasks,
    @Nullable Boolean meetsSlo,
    @Nullable Long inputTokens,
    @Nullable Long outputTokens,
    @Nullable Long usefulTokens,
    @Nullable Double outputTokensPerS,
    @Nullable Double usefulTokensPerS,
    @Nullable Double tokensPerSPerUser,
    @Nullable Double meanConcurrency,
    Latency ttft,
    Latency tpot,
    Latency itl,
    Latency e2e,
    Latency queue,
    Latency task) {}
