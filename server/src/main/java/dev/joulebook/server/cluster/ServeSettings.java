package dev.joulebook.server.cluster;

import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How serve is to run.
 *
 * @param listen the address of the embedded broker
 * @param advertise the name by which other hosts reach the embedded broker
 * @param kafkaPort null for the port of the last start
 * @param silence how long an unfinished run may be quiet before it is published as incomplete
 * @param liveParallelism of the live job, which takes as many slots
 * @param savepoint of format 1 or 2, from which the archive job resumes if the catalog has no
 *     offsets yet
 * @param otlpTopic where an OpenTelemetry Collector publishes spans, on the same cluster
 */
public record ServeSettings(
    Clusters clusters,
    InetAddress listen,
    @Nullable String advertise,
    @Nullable Integer kafkaPort,
    InetAddress metricsListen,
    int metricsPort,
    Duration silence,
    int liveParallelism,
    @Nullable Path savepoint,
    @Nullable String otlpTopic) {}
