package dev.joulebook.energy.fleet;

import static java.util.Objects.requireNonNull;

import dev.joulebook.energy.PowerArchive;
import dev.joulebook.energy.common.Ratios;
import dev.joulebook.energy.common.Window;
import dev.joulebook.energy.flags.Flags;
import dev.joulebook.energy.meter.Integral;
import dev.joulebook.energy.meter.Meter;
import dev.joulebook.energy.meter.Metering;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.result.HostHour;
import dev.joulebook.model.table.HoursOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Computes a host's hour from its readings, by the same meter arithmetic as a run's window. */
public final class HourSettlement {
  private static final int MINUTES = 60;
  private static final long MINUTE = 60 * Times.SECOND;

  private final Window window;
  private final List<HourMeter> meters;
  private final List<Window> runs;
  private final List<HourMeter> gpus;
  private final List<Integer> gpuIndexes;
  private final boolean inGap;
  private final Fingerprint digest = new Fingerprint().add(HostHour.ALGORITHM);

  private HourSettlement(HoursOrder.Host host, long start, PowerArchive archive) {
    window = new Window(start, start + HostHour.NANOS);
    List<HoursOrder.Gap> gaps =
        host.gaps().stream().filter(gap -> window.overlap(gap.start(), gap.end()) > 0).toList();
    inGap = !gaps.isEmpty();
    meters =
        HourMeter.all(
            Metering.readHour(archive, host.name(), window, digest).meters(), gaps, window);
    gaps.forEach(gap -> digest.add(gap.toString()));
    gpus = at(Boundary.GPU);
    gpuIndexes = gpuIndexes(host.name(), archive);
    if (gpuIndexes.stream().anyMatch(index -> index >= 0)) {
      gpuIndexes.forEach(digest::add);
    }
    runs = union(host.runs());
    runs.forEach(run -> digest.add(run.start()).add(run.end()));
  }

  /** Gives the next revision of each hour of the order, unless its last one still stands. */
  public static void settle(HoursOrder order, PowerArchive archive, Consumer<HostHour> results) {
    LongSummaryStatistics starts =
        order.hosts().stream()
            .flatMap(host -> host.hours().stream())
            .mapToLong(HoursOrder.Hour::start)
            .summaryStatistics();
    Map<String, List<PowerSample>> byHost = new HashMap<>();
    order.hosts().forEach(host -> byHost.put(host.name(), new ArrayList<>()));
    archive.power(
        byHost.keySet(),
        starts.getMin() - PowerSample.REACH_NANOS,
        starts.getMax() + HostHour.NANOS + PowerSample.REACH_NANOS,
        sample -> requireNonNull(byHost.get(sample.host())).add(sample));
    for (HoursOrder.Host host : order.hosts()) {
      PowerArchive own = inMemory(requireNonNull(byHost.remove(host.name())));
      for (HoursOrder.Hour hour : host.hours()) {
        HourSettlement settlement = new HourSettlement(host, hour.start(), own);
        if (hour.lastRevision() == 0 || settlement.digest.value() != hour.lastDigest()) {
          Arrays.stream(Boundary.values())
              .filter(boundary -> !settlement.at(boundary).isEmpty())
              .map(
                  boundary ->
                      settlement.result(
                          host.name(), boundary, hour.lastRevision() + 1, order.sequence()))
              .filter(
                  result ->
                      result.energyWh() != null
                          || !result.flags().isEmpty()
                          || hour.lastRevision() > 0)
              .forEach(results);
        }
      }
    }
  }

  private static PowerArchive inMemory(List<PowerSample> samples) {
    Map<Long, List<PowerSample>> byHour =
        samples.stream()
            .collect(Collectors.groupingBy(sample -> sample.sampledAt() / HostHour.NANOS));
    return (hosts, since, until, visitor) -> {
      for (long hour = since / HostHour.NANOS; hour <= until / HostHour.NANOS; hour++) {
        for (PowerSample sample : byHour.getOrDefault(hour, List.of())) {
          if (sample.sampledAt() >= since && sample.sampledAt() <= until) {
            visitor.accept(sample);
          }
        }
      }
    };
  }

  private List<Integer> gpuIndexes(String host, PowerArchive archive) {
    Map<String, Integer> indexes = new HashMap<>();
    if (!gpus.isEmpty()) {
      archive.power(
          Set.of(host),
          window.start(),
          window.end(),
          sample -> {
            if (sample.gpuIndex() != null) {
              indexes.merge(sample.meter(), sample.gpuIndex(), Math::max);
            }
          });
    }
    return gpus.stream().map(gpu -> indexes.getOrDefault(gpu.name(), -1)).toList();
  }

  private List<HourMeter> at(Boundary boundary) {
    return meters.stream().filter(meter -> meter.boundary() == boundary).toList();
  }

  /** Overlapping runs are merged, so that a joule is in runs once however many there are. */
  private List<Window> union(List<HoursOrder.Span> spans) {
    return Window.union(
        spans.stream()
            .filter(span -> window.overlap(span.start(), span.end()) > 0)
            .map(span -> window.cut(span.start(), span.end())));
  }

  /** Rounded outwards, so that no energy lies outside them. */
  private List<Integer> millisInHour(Stream<Window> spans) {
    return Window.union(
            spans.map(
                span ->
                    new Window(
                        (span.start() - window.start()) / Times.MILLISECOND,
                        (span.end() - window.start() + Times.MILLISECOND - 1) / Times.MILLISECOND)))
        .stream()
        .flatMap(span -> Stream.of((int) span.start(), (int) span.end()))
        .toList();
  }

  private HostHour result(String host, Boundary boundary, int revision, long sequence) {
    List<HourMeter> figures = at(boundary);
    double[] minuteWh = new double[MINUTES];
    int[] coveredMs = new int[MINUTES];
    double[] gpuMinuteWh = new double[gpus.size() * MINUTES];
    for (int minute = 0; minute < MINUTES; minute++) {
      long from = window.start() + minute * MINUTE;
      long least = MINUTE;
      for (HourMeter figure : figures) {
        Integral.Covered covered = figure.between(from, from + MINUTE);
        minuteWh[minute] += covered.joules() / Ratios.JOULES_PER_WH;
        least = Math.min(least, covered.nanos());
      }
      coveredMs[minute] = (int) Math.round(least / (double) Times.MILLISECOND);
      double[] shares = gpuShares(boundary, from, minuteWh[minute], least);
      for (int gpu = 0; gpu < shares.length; gpu++) {
        gpuMinuteWh[gpu * MINUTES + minute] = shares[gpu];
      }
    }
    double energyWh = Arrays.stream(minuteWh).sum();
    double inRunJoules = 0;
    for (Window run : runs) {
      inRunJoules +=
          figures.stream()
              .mapToDouble(figure -> figure.between(run.start(), run.end()).joules())
              .sum();
    }
    Flags flags = new Flags();
    figures.stream()
        .map(HourMeter::own)
        .filter(Objects::nonNull)
        .forEach(meter -> meter.flagImplausible(flags));
    long coarseNanos =
        figures.stream()
            .mapToLong(figure -> figure.bridged(window.start(), window.end()).nanos())
            .max()
            .orElse(0);
    return new HostHour(
        host,
        window.start(),
        boundary.label(),
        revision,
        sequence,
        digest.value(),
        meters.stream().anyMatch(meter -> meter.name().startsWith(PowerSample.SIMULATED_GPU)),
        figures.size(),
        gpus.size(),
        figures.stream()
                .anyMatch(figure -> figure.between(window.start(), window.end()).nanos() > 0)
            ? energyWh
            : null,
        Math.min(energyWh, inRunJoules / Ratios.JOULES_PER_WH),
        Arrays.stream(coveredMs).sum() / (HostHour.NANOS / 1e6),
        Arrays.stream(minuteWh).boxed().toList(),
        coveredMs,
        gpus.stream().map(HourMeter::name).toList(),
        IntStream.range(0, gpus.size())
            .mapToObj(gpu -> Arrays.stream(gpuMinuteWh, gpu * MINUTES, (gpu + 1) * MINUTES).sum())
            .toList(),
        Arrays.stream(gpuMinuteWh).boxed().toList(),
        flags.list(),
        gpuIndexes,
        inGap ? Times.seconds(coarseNanos) : null,
        millisInHour(figures.stream().flatMap(figure -> figure.coveredSpans(window))),
        millisInHour(
            figures.stream()
                .map(HourMeter::own)
                .filter(Objects::nonNull)
                .flatMap(Meter::observedSpans)));
  }

  /**
   * Splits a minute as wall_allocated does: each GPU's own energy, and an equal part of the rest.
   * It is done by the minute so that every longer span is a plain sum, whatever its edges.
   */
  private double[] gpuShares(Boundary boundary, long from, double totalWh, long coveredNanos) {
    double[] shares = new double[gpus.size()];
    boolean known = boundary != Boundary.CPU;
    for (int i = 0; i < shares.length; i++) {
      Integral.Covered own = gpus.get(i).between(from, from + MINUTE);
      shares[i] = own.joules() / Ratios.JOULES_PER_WH;
      known &= own.nanos() > 0;
      if (boundary != Boundary.GPU && own.nanos() > 0) {
        shares[i] *= coveredNanos / (double) own.nanos();
      }
    }
    if (boundary == Boundary.GPU) {
      return shares;
    }
    if (!known) {
      // An unmetered GPU would pass for an idle one.
      Arrays.fill(shares, 0);
    }
    double inGpus = Arrays.stream(shares).sum();
    Arrays.setAll(
        shares,
        i ->
            inGpus > totalWh
                ? shares[i] * totalWh / inGpus
                : shares[i] + (totalWh - inGpus) / shares.length);
    return shares;
  }
}
