package dev.joulebook.ingest.holders;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A pod or a job.
 *
 * @param name {@code namespace/pod}, or a job's id as Slurm gives it
 * @param labels those that could say who owns it
 */
public record Holder(String name, @Nullable String namespace, Map<String, String> labels) {}
