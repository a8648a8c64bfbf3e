package dev.joulebook.ingest.importing.power;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.holders.ActivityMetric;
import dev.joulebook.ingest.holders.Claim;
import dev.joulebook.ingest.holders.GpuLabels;
import dev.joulebook.ingest.holders.HoldTracker;
import dev.joulebook.ingest.holders.HolderLabels;
import dev.joulebook.ingest.holders.ScrapeGaps;
import dev.joulebook.ingest.holders.Slice;
import dev.joulebook.ingest.holders.Utilization;
import dev.joulebook.ingest.holders.UtilizationMinutes;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.model.event.Event;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes holds and gauges of utilization from Prometheus's replies, one after another. It keeps no
 * more than the hours that the next reply could add to.
 */
final class HolderHistory {
  /** Two jobs may scrape one exporter, each at its own times and with its own labels. */
  private record Target(String host, String job) {}

  private record Part(Series series, Slice slice, @Nullable ActivityMetric utilization) {}

  private record Host(
      HoldTracker holds, UtilizationMinutes utilization, Map<String, ScrapeGaps> gaps) {}

  private final @Nullable String givenHost;
  private final String unnamedMeter;
  private final long since;
  private final long until;
  private final Consumer<Event> events;
  private final Map<String, HolderLabels> labelsByJob = new HashMap<>();
  private final Map<Target, Host> hosts = new LinkedHashMap<>();
  private boolean sawGpus;
  private boolean sawHolders;

  /** Scrapes outside {@code since} and {@code until} only tell who held the GPUs at those edges. */
  HolderHistory(
      @Nullable String givenHost,
      String unnamedMeter,
      long since,
      long until,
      Consumer<Event> events) {
    this.givenHost = givenHost;
    this.unnamedMeter = unnamedMeter;
    this.since = since;
    this.until = until;
    this.events = events;
  }

  void read(List<Series> reply) {
    Map<Target, List<Series>> byTarget = new LinkedHashMap<>();
    long newest = Long.MIN_VALUE;
    for (Series series : reply) {
      String host = requireNonNullElse(givenHost, series.host());
      if (series.isOfGpuExporter() && series.times().length > 0 && !host.equals(Intake.UNNAMED)) {
        Target target = new Target(host, series.label("job").orElse(""));
        byTarget.computeIfAbsent(target, unused -> new ArrayList<>()).add(series);
        newest = Math.max(newest, series.times()[series.times().length - 1]);
      }
    }
    // One host's series may show what another's are.
    byTarget.forEach((target, own) -> labels(target).learn(gpuLabels(own)));
    byTarget.forEach(this::readTarget);
    if (!byTarget.isEmpty()) {
      sawGpus = true;
      for (Host host : hosts.values()) {
        host.holds().publishFinished(newest);
        host.utilization().publishEndedBy(newest);
      }
      hosts.values().removeIf(host -> host.holds().isEmpty() && host.utilization().isEmpty());
    }
  }

  /** Publishes the holds that may still grow. */
  void publishHolds() {
    hosts.values().forEach(host -> host.holds().publishAll());
  }

  void finish() {
    publishHolds();
    hosts.values().forEach(host -> host.utilization().publishEndedBy(Long.MAX_VALUE));
  }

  /** Whether there were GPUs, and none was ever held. */
  boolean lacksHolders() {
    return sawGpus && !sawHolders;
  }

  private void readTarget(Target target, List<Series> own) {
    Host host = hosts.computeIfAbsent(target, this::newHost);
    List<GpuLabels> all = gpuLabels(own);
    Map<String, List<Part>> byGpu = new LinkedHashMap<>();
    for (Series series : own) {
      ActivityMetric utilization =
          series.activity().filter(metric -> metric.measures(series.gpu())).orElse(null);
      Slice.of(series.gpu(), all, labels(target), unnamedMeter)
          .ifPresent(
              slice ->
                  byGpu
                      .computeIfAbsent(slice.gpu(), unused -> new ArrayList<>())
                      .add(new Part(series, slice, utilization)));
    }
    byGpu.forEach(
        (gpu, parts) -> {
          readHolds(host, gpu, parts);
          readUtilization(host, gpu, parts);
        });
  }

  /** At the times of the GPU's readings, so that its holds tile its metered time. */
  private void readHolds(Host host, String gpu, List<Part> parts) {
    List<Part> metered = parts.stream().filter(part -> part.series().activity().isEmpty()).toList();
    long[] times = times(metered.isEmpty() ? parts : metered);
    long gapLimit = host.gaps().computeIfAbsent(gpu, unused -> new ScrapeGaps()).limitNanos(times);
    List<Slice> before = List.of();
    List<Claim> claims = List.of();
    for (long at : times) {
      List<Slice> slices = new ArrayList<>();
      for (Part part : parts) {
        if (part.series().indexOf(at) >= 0) {
          slices.add(part.slice());
        }
      }
      if (!slices.equals(before)) {
        before = slices;
        claims = Claim.on(slices);
        sawHolders |= !claims.isEmpty();
      }
      host.holds().see(gpu, at, claims, gapLimit);
    }
  }

  private static void readUtilization(Host host, String gpu, List<Part> parts) {
    List<Part> measuring = parts.stream().filter(part -> part.utilization() != null).toList();
    for (long at : times(measuring)) {
      Utilization utilization = new Utilization();
      for (Part part : measuring) {
        int index = part.series().indexOf(at);
        if (index >= 0 && part.utilization() != null) {
          utilization.add(part.utilization(), part.series().values()[index]);
        }
      }
      Double value = utilization.value();
      if (value != null) {
        host.utilization().add(gpu, at, value);
      }
    }
  }

  private Host newHost(Target target) {
    String name = target.host();
    return new Host(
        new HoldTracker(name, since, until, events),
        new UtilizationMinutes(
            name,
            gauge -> {
              if (gauge.sampledAt() + UtilizationMinutes.MINUTE_NANOS > since
                  && gauge.sampledAt() < until) {
                events.accept(gauge);
              }
            }),
        new HashMap<>());
  }

  private HolderLabels labels(Target target) {
    return labelsByJob.computeIfAbsent(target.job(), unused -> HolderLabels.ofPrometheus());
  }

  private static List<GpuLabels> gpuLabels(List<Series> series) {
    return series.stream().map(Series::gpu).toList();
  }

  /** Ascending, and each once. */
  private static long[] times(List<Part> parts) {
    long[] times =
        parts.stream().flatMapToLong(part -> Arrays.stream(part.series().times())).toArray();
    Arrays.sort(times);
    int count = 0;
    for (long time : times) {
      if (count == 0 || times[count - 1] != time) {
        times[count++] = time;
      }
    }
    return Arrays.copyOf(times, count);
  }
}
