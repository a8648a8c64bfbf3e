package dev.joulebook.ingest.holders;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one look at a GPU shows, beside its power.
 *
 * @param gpu its meter's name
 * @param utilization from 0 to 1
 */
public record GpuState(String gpu, List<Claim> claims, @Nullable Double utilization) {}
