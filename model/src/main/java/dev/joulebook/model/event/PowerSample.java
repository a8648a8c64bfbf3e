package dev.joulebook.model.event;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.FieldRules.AtLeast;
import dev.joulebook.model.event.FieldRules.Sensor;
import dev.joulebook.model.table.UnixNanos;
import org.jspecify.annotations.Nullable;

/**
 * One reading of a meter. It is kept as read; settling drops invalid values.
 *
 * @param source the exporter or slice it came through, where one device is seen through several
 * @param clockSkewMs how far the producer's clock was ahead of the broker's, where that was much
 * @param refreshS how often the exporter renews its values, where that is slower than it was read
 * @param gpuIndex the GPU's number on its host, where the meter is named by a UUID
 */
public record PowerSample(
    String host,
    String meter,
    Boundary boundary,
    @UnixNanos long sampledAt,
    @Sensor @Nullable Double watts,
    @Sensor @Nullable Double joulesTotal,
    @Nullable String source,
    int version,
    @AtLeast(-Long.MAX_VALUE) @Nullable Long clockSkewMs,
    @Nullable Double refreshS,
    @Nullable Integer gpuIndex)
    implements Event {
  /** No stretch between two readings is bridged beyond this, so none farther off affects a run. */
  public static final long REACH_NANOS = 15 * 60 * Times.SECOND;

  /**
   * How the names of the simulated server's GPUs begin; a run that is measured by one is flagged.
   */
  public static final String SIMULATED_GPU = "GPU-simulated-";

  public PowerSample {
    if (watts == null && joulesTotal == null) {
      throw new BadInputException(
          BadInputException.Code.MISSING_FIELD,
          "watts and joules_total are both missing; give one");
    }
  }

  public PowerSample(
      String host,
      String meter,
      Boundary boundary,
      long sampledAt,
      @Nullable Double watts,
      @Nullable Double joulesTotal,
      @Nullable String source,
      int version) {
    this(host, meter, boundary, sampledAt, watts, joulesTotal, source, version, null, null);
  }

  public PowerSample(
      String host,
      String meter,
      Boundary boundary,
      long sampledAt,
      @Nullable Double watts,
      @Nullable Double joulesTotal,
      @Nullable String source,
      int version,
      @Nullable Long clockSkewMs,
      @Nullable Double refreshS) {
    this(
        host,
        meter,
        boundary,
        sampledAt,
        watts,
        joulesTotal,
        source,
        version,
        clockSkewMs,
        refreshS,
        null);
  }

  public PowerSample ofGpu(@Nullable Integer index) {
    return new PowerSample(
        host,
        meter,
        boundary,
        sampledAt,
        watts,
        joulesTotal,
        source,
        version,
        clockSkewMs,
        refreshS,
        index);
  }

  public PowerSample renamed(String newHost, String newMeter) {
    return new PowerSample(
        newHost,
        newMeter,
        boundary,
        sampledAt,
        watts,
        joulesTotal,
        source,
        version,
        clockSkewMs,
        refreshS,
        gpuIndex);
  }

  public PowerSample through(String newSource) {
    return new PowerSample(
        host,
        meter,
        boundary,
        sampledAt,
        watts,
        joulesTotal,
        newSource,
        version,
        clockSkewMs,
        refreshS,
        gpuIndex);
  }
}
