package dev.joulebook.ingest.meters;

import dev.joulebook.ingest.gauges.GpuGauge;
import dev.joulebook.ingest.holders.GpuState;
import dev.joulebook.model.Times;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A Prometheus endpoint. It also notices when the exporter renews its values slower than it is
 * read.
 */
final class Exporter implements Device {
  private static final int REMEMBERED_CHANGES = 5;
  private static final double LEAST_WORTH_SAYING_S = 3;

  /** Which of an exporter's metrics mean what. */
  interface Mapping {
    boolean wants(String metric);

    List<Reading> readings(List<Scrape.Sample> samples) throws DeviceException;

    default List<GpuState> gpus(List<Scrape.Sample> samples) {
      return List.of();
    }

    /** What the user should look for when nothing matches. */
    String lookedFor();
  }

  private final Endpoint endpoint;
  private final Mapping mapping;
  private final double intervalS;
  private final LongSupplier nanoClock;
  private final Deque<Double> changeGapsS = new ArrayDeque<>();
  private final ScrapedGauges gauges = new ScrapedGauges();
  private List<Reading> last = List.of();
  private List<Scrape.Sample> samples = List.of();
  private @Nullable Long changedAt;

  Exporter(Endpoint endpoint, Mapping mapping, Duration interval, LongSupplier nanoClock) {
    this.endpoint = endpoint;
    this.mapping = mapping;
    intervalS = Times.seconds(interval.toNanos());
    this.nanoClock = nanoClock;
  }

  @Override
  public List<Reading> read() throws DeviceException {
    String reply = endpoint.get(endpoint.uri().getPath().length() > 1 ? "" : "/metrics");
    samples = Scrape.parse(reply, mapping::wants);
    List<Reading> readings = mapping.readings(samples);
    if (readings.isEmpty()) {
      throw endpoint.fault(
          "exports no " + mapping.lookedFor() + "; check url and the exporter's list of metrics");
    }
    Double refreshS = refreshS(readings);
    return readings.stream()
        .map(
            each ->
                new Reading(
                    each.meter(),
                    each.boundary(),
                    each.watts(),
                    each.joules(),
                    refreshS,
                    each.gpuIndex()))
        .toList();
  }

  @Override
  public List<GpuState> gpus() {
    return mapping.gpus(samples);
  }

  @Override
  public List<GpuGauge> gauges() {
    return gauges.in(samples, nanoClock.getAsLong());
  }

  private @Nullable Double refreshS(List<Reading> readings) {
    long now = nanoClock.getAsLong();
    if (!last.isEmpty() && !readings.equals(last)) {
      if (changedAt != null) {
        changeGapsS.add(Times.seconds(now - changedAt));
      }
      if (changeGapsS.size() > REMEMBERED_CHANGES) {
        changeGapsS.removeFirst();
      }
      changedAt = now;
    }
    last = readings;
    // The least gap: a steady value, or an outage, only ever lengthens one.
    double gap = changeGapsS.stream().mapToDouble(Double::doubleValue).min().orElse(0);
    return gap >= LEAST_WORTH_SAYING_S && gap > 2 * intervalS ? Math.rint(gap) : null;
  }
}
