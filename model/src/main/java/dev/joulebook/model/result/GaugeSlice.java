package dev.joulebook.model.result;

/**
 * One gauge in one slice of a run's window.
 *
 * @param value the mean of each source's readings there, and then over the sources that have any
 */
public record GaugeSlice(double offsetS, double bucketS, double value) {}
