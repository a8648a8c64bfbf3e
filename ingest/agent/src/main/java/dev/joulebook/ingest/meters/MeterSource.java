package dev.joulebook.ingest.meters;

import dev.joulebook.ingest.gauges.GpuGauge;
import dev.joulebook.ingest.holders.GpuState;
import dev.joulebook.model.Words;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A device, the host that it measures, and how often to read it. Failing is one of its outcomes.
 */
public final class MeterSource implements AutoCloseable {
  /**
   * What one attempt gave. A meter that is known but silent is among the readings, without a value:
   * left out, the other meters of its boundary would pass for the whole.
   *
   * @param pause how long to leave the device alone before the next attempt
   */
  public record Outcome(List<Reading> readings, @Nullable String problem, Duration pause) {}

  private final String host;
  private final String label;
  private final Duration interval;
  private final Device device;
  private final Map<String, Reading> known = new LinkedHashMap<>();
  private boolean answered;

  MeterSource(String host, String label, Duration interval, Device device) {
    this.host = host;
    this.label = label;
    this.interval = interval;
    this.device = device;
    device.expected().forEach(meter -> known.put(key(meter), meter));
  }

  public String host() {
    return host;
  }

  /** The kind of device and its address; stored as the readings' {@code source}. */
  public String label() {
    return label;
  }

  public Duration interval() {
    return interval;
  }

  public Outcome read() throws InterruptedException {
    Map<String, Reading> readings = new LinkedHashMap<>(known);
    answered = false;
    try {
      for (Reading reading : device.read()) {
        readings.put(key(reading), reading);
        known.putIfAbsent(key(reading), reading.blank());
      }
    } catch (DeviceException failure) {
      return new Outcome(silent(), failure.getMessage(), failure.pause());
    } catch (RuntimeException | LinkageError odd) {
      // Whatever a device says, its thread must live on: a meter that vanishes is not missed.
      return new Outcome(
          silent(), "the device's answer is not in the expected form; check type", Duration.ZERO);
    }
    answered = true;
    List<String> mute =
        readings.values().stream().filter(each -> !each.hasValue()).map(Reading::meter).toList();
    String problem =
        mute.isEmpty() ? null : "no valid reading from " + Words.some(mute) + "; check the device";
    return new Outcome(List.copyOf(readings.values()), problem, Duration.ZERO);
  }

  /** The holders and utilization of its GPUs at the last {@link #read}; none if that failed. */
  public List<GpuState> gpus() {
    try {
      return answered ? device.gpus() : List.of();
    } catch (LinkageError oldDriver) {
      return List.of();
    }
  }

  /**
   * Its GPUs' clocks, temperatures and throttling at the last {@link #read}; none if that failed.
   */
  public List<GpuGauge> gauges() {
    return answered ? device.gauges() : List.of();
  }

  /** Every meter known so far, without values. */
  public List<Reading> silent() {
    return List.copyOf(known.values());
  }

  @Override
  public void close() {
    device.close();
  }

  private static String key(Reading reading) {
    return reading.boundary() + " " + reading.meter();
  }
}
