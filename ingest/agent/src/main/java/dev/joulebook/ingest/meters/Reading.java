package dev.joulebook.ingest.meters;

import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.Readings;
import org.jspecify.annotations.Nullable;

/**
 * What a device said, in watts and joules.
 *
 * @param refreshS how often the device renews its values, where that is slower than it is read
 * @param gpuIndex the GPU's number on its host, where the meter is named otherwise
 */
public record Reading(
    String meter,
    Boundary boundary,
    @Nullable Double watts,
    @Nullable Double joules,
    @Nullable Double refreshS,
    @Nullable Integer gpuIndex) {
  /** Invalid values, such as a device's sentinel, are dropped here. */
  static Reading of(
      String meter, Boundary boundary, @Nullable Double watts, @Nullable Double joules) {
    return new Reading(meter, boundary, Readings.valid(watts), Readings.valid(joules), null, null);
  }

  Reading ofGpu(@Nullable Integer index) {
    return new Reading(meter, boundary, watts, joules, refreshS, index);
  }

  public boolean hasValue() {
    return watts != null || joules != null;
  }

  /** The meter is there, but said nothing. */
  Reading blank() {
    return new Reading(meter, boundary, null, null, null, gpuIndex);
  }
}
