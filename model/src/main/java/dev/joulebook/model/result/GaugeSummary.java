package dev.joulebook.model.result;

import java.util.List;

/**
 * One gauge over a run's window.
 *
 * @param mean over time, and then over the sources
 * @param min with {@code max}, of any one source
 * @param sources how many servers or GPUs gave it
 * @param coverage the share of the window between readings, for the source that has the least
 * @param slices those that hold a reading, in order
 */
public record GaugeSummary(
    String name,
    double mean,
    double min,
    double max,
    int sources,
    int readings,
    double coverage,
    List<GaugeSlice> slices) {}
