package dev.joulebook.energy.gauge;

import static java.util.stream.Collectors.averagingDouble;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.joulebook.energy.RunArchive;
import dev.joulebook.energy.common.Distinct;
import dev.joulebook.energy.common.Window;
import dev.joulebook.energy.meter.GpuOwnership;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.Times;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.result.GaugeSlice;
import dev.joulebook.model.result.GaugeSummary;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The gauges that are a run's own, over its window. */
public final class RunGauges {
  public static final RunGauges NONE = new RunGauges(new TreeMap<>(), new Window(0, 0));

  /** Names are the producer's to choose, and each is stored with every revision. */
  private static final int MOST_NAMES = 100;

  private static final int MOST_SLICES = 60;
  private static final long MINUTE = 60 * Times.SECOND;
  private static final Pattern PORT = Pattern.compile("^(?:\\w+://)?[^/]*:(\\d+)(?:/|$)");
  private static final Comparator<Gauge> BY_SERIES =
      Comparator.comparing(Gauge::name).thenComparing(Gauge::host).thenComparing(Gauge::source);

  private final SortedMap<String, List<GaugeSeries>> byName;
  private final Window window;

  private RunGauges(SortedMap<String, List<GaugeSeries>> byName, Window window) {
    this.byName = byName;
    this.window = window;
  }

  /** Adds to {@code digest} only the readings that count, so a run without any keeps its digest. */
  public static RunGauges read(
      String run,
      RunArchive archive,
      @Nullable Window window,
      Contract contract,
      Fingerprint digest) {
    if (window == null || window.nanos() == 0) {
      return NONE;
    }
    Set<String> hosts = new TreeSet<>(contract.list(ContractKey.HOSTS));
    hosts.add(Contract.privateHost(run));
    SortedMap<Gauge, Distinct<Long, Gauge>> found = new TreeMap<>(BY_SERIES);
    archive.gauges(
        hosts,
        window.start(),
        window.end(),
        gauge -> found.computeIfAbsent(gauge, first -> distinct()).add(gauge));
    SortedMap<String, List<GaugeSeries>> byName =
        found.values().stream()
            .map(series -> inside(window, List.copyOf(new TreeMap<>(series.winners()).values())))
            .filter(readings -> !readings.isEmpty())
            .map(GaugeSeries::new)
            .filter(series -> !Gauge.OF_GPUS.contains(series.name()) || isOwnGpu(series, contract))
            .collect(groupingBy(GaugeSeries::name, TreeMap::new, toList()));
    while (byName.size() > MOST_NAMES) {
      byName.remove(byName.lastKey());
    }
    byName.replaceAll((name, all) -> nearest(all, run, contract));
    for (List<GaugeSeries> all : byName.values()) {
      for (GaugeSeries series : all) {
        digest.add(series.name()).add(series.host()).add(series.source());
        series
            .readings()
            .forEach(gauge -> digest.add(gauge.sampledAt()).add((Object) gauge.value()));
      }
    }
    return new RunGauges(byName, window);
  }

  public List<GaugeSummary> summaries() {
    return byName.values().stream().map(this::summary).toList();
  }

  List<GaugeSeries> named(String name) {
    return byName.getOrDefault(name, List.of());
  }

  /** Another gauge of the same server or GPU. */
  Optional<GaugeSeries> beside(GaugeSeries series, String name) {
    return named(name).stream().filter(series::hasSourceOf).findFirst();
  }

  private GaugeSummary summary(List<GaugeSeries> all) {
    return new GaugeSummary(
        all.get(0).name(),
        all.stream().mapToDouble(GaugeSeries::mean).average().orElseThrow(),
        all.stream().mapToDouble(GaugeSeries::min).min().orElseThrow(),
        all.stream().mapToDouble(GaugeSeries::max).max().orElseThrow(),
        all.size(),
        all.stream().mapToInt(series -> series.readings().size()).sum(),
        all.stream().mapToLong(GaugeSeries::coveredNanos).min().orElseThrow()
            / (double) window.nanos(),
        slices(all));
  }

  /** At least as wide as the readings are apart, so that only an outage leaves one empty. */
  private List<GaugeSlice> slices(List<GaugeSeries> all) {
    long apart = all.stream().mapToLong(GaugeSeries::usualGapNanos).max().orElseThrow();
    long seconds = (Math.max(apart, window.nanos() / MOST_SLICES) - 1) / Times.SECOND + 1;
    long width = seconds * Times.SECOND;
    Function<Gauge, Long> offset =
        gauge -> Math.min(gauge.sampledAt() - window.start(), window.nanos() - 1) / width * width;
    return all.stream()
        .flatMap(
            series ->
                series.readings().stream()
                    .collect(groupingBy(offset, averagingDouble(Gauge::value)))
                    .entrySet()
                    .stream())
        .collect(groupingBy(Map.Entry::getKey, TreeMap::new, averagingDouble(Map.Entry::getValue)))
        .entrySet()
        .stream()
        .map(
            slice ->
                new GaugeSlice(
                    Times.seconds(slice.getKey()),
                    Times.seconds(Math.min(width, window.nanos() - slice.getKey())),
                    slice.getValue()))
        .toList();
  }

  /** Of equal versions the least value stands, as in the view {@code gauges}. */
  private static Distinct<Long, Gauge> distinct() {
    return new Distinct<>(
        Gauge::sampledAt,
        Comparator.comparingInt(Gauge::version),
        Comparator.comparingDouble(Gauge::value).reversed());
  }

  /**
   * The agent stores a minute's mean utilization at its start, and the last may outlast the run.
   */
  private static List<Gauge> inside(Window window, List<Gauge> readings) {
    boolean minuteMeans =
        readings.get(0).name().equals(Gauge.GPU_UTILIZATION)
            && readings.stream().allMatch(gauge -> gauge.sampledAt() % MINUTE == 0);
    return minuteMeans
        ? readings.stream().filter(gauge -> window.contains(gauge.sampledAt() + MINUTE)).toList()
        : readings;
  }

  private static boolean isOwnGpu(GaugeSeries series, Contract contract) {
    return GpuOwnership.claims(
        contract,
        name -> name.equals(series.source()) || name.equals(series.host() + "/" + series.source()));
  }

  /**
   * What came with the run takes the place of its hosts' gauges. And a host may run several
   * servers, of which the one on the endpoint's port is the run's.
   */
  private static List<GaugeSeries> nearest(List<GaugeSeries> all, String run, Contract contract) {
    List<GaugeSeries> own =
        all.stream().filter(series -> series.host().equals(Contract.privateHost(run))).toList();
    if (!own.isEmpty()) {
      return own;
    }
    Optional<String> port = port(String.valueOf(contract.text(ContractKey.ENDPOINT)));
    List<GaugeSeries> onPort =
        all.stream()
            .filter(series -> port.isPresent() && port.equals(port(series.source())))
            .toList();
    return onPort.isEmpty() ? all : onPort;
  }

  private static Optional<String> port(String address) {
    return PORT.matcher(address).results().findFirst().map(found -> found.group(1));
  }
}
