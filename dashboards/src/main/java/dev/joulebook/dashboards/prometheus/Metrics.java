package dev.joulebook.dashboards.prometheus;

import dev.joulebook.model.Words;
import dev.joulebook.model.live.LatencyCounts;
import dev.joulebook.model.live.LiveSnapshot;
import dev.joulebook.model.live.PipelineStatus;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Renders each scrape from the latest state, so a run's series end when it leaves the live job. */
record Metrics(Supplier<PipelineStatus> pipeline, Supplier<Optional<LiveSnapshot>> live)
    implements MultiCollector {
  private static final String PREFIX = "joulebook_";

  @Override
  public MetricSnapshots collect() {
    MetricSnapshots.Builder all = MetricSnapshots.builder();
    PipelineStatus status = pipeline.get();
    single(all, "ready", "1 while the pipeline is working.", status.problem() == null ? 1 : 0);
    single(all, "archive_lag_messages", "Kafka messages not yet archived.", status.lagMessages());
    single(
        all,
        "checkpoint_age_seconds",
        "Time since the archive job's last checkpoint.",
        status.checkpointAgeS());
    single(all, "warehouse_files", "Parquet files in the warehouse.", status.files());
    single(
        all,
        "unsettled_files",
        "Archived files whose effect on results is pending.",
        status.unsettledFiles());
    single(
        all,
        "unfinished_runs",
        "Runs that are neither complete nor silent.",
        status.unfinishedRuns());
    PipelineStatus.Losses losses = status.losses();
    Map<String, Long> setAside = new HashMap<>();
    setAside.compute("run", (kind, none) -> losses.setAsideRuns());
    setAside.compute("host_hour", (kind, none) -> losses.setAsideHostHours());
    setAside.compute("traffic_file", (kind, none) -> losses.setAsideTrafficFiles());
    gauges(
        all,
        "set_aside",
        "Runs, host-hours and files of production traffic that could not be settled.",
        labelled(Labels.EMPTY, "kind", setAside));
    single(
        all,
        "expired_messages",
        "Kafka messages that were deleted before they were archived.",
        losses.expiredMessages());
    counters(
        all,
        "rejects",
        "Lines that could not be read, in the whole warehouse.",
        status.rejects() == null ? Map.of() : Map.of(Labels.EMPTY, status.rejects()));
    live.get().ifPresent(snapshot -> power(all, snapshot));
    live.get().ifPresent(snapshot -> load(all, snapshot.runs()));
    live.get().ifPresent(snapshot -> services(all, snapshot.services()));
    return all.build();
  }

  private static void power(MetricSnapshots.Builder all, LiveSnapshot snapshot) {
    gauges(
        all,
        "live_power_watts",
        "Power of all hosts that are wholly metered at a boundary.",
        labelled(Labels.EMPTY, "boundary", snapshot.watts()));
    Map<Labels, Double> hosts = new HashMap<>();
    snapshot
        .hosts()
        .forEach(
            host -> hosts.putAll(labelled(labels("host", host.host()), "boundary", host.watts())));
    gauges(all, "live_host_power_watts", "Power of one host.", hosts);
    gauges(
        all,
        "meters",
        "Meters heard of in the last hour.",
        labelled(
            Labels.EMPTY,
            "state",
            Map.of("reporting", snapshot.reportingMeters(), "silent", snapshot.silentMeters())));
    Map<Labels, Double> silent = new HashMap<>();
    snapshot
        .silent()
        .forEach(
            each ->
                silent.put(
                    labels("host", each.host(), "meter", each.meter(), "boundary", each.boundary()),
                    each.seconds()));
    gauges(all, "meter_silent_seconds", "Time since a silent meter's last valid reading.", silent);
    single(
        all,
        "live_omitted_series",
        "Runs, services, hosts and silent meters left out to bound the labels.",
        snapshot.omitted());
  }

  private static void load(MetricSnapshots.Builder all, List<LiveSnapshot.Run> runs) {
    Map<Labels, Double> rates = new HashMap<>();
    runs.forEach(run -> rates.put(labels("run", run.run()), run.outputTokensPerS()));
    gauges(
        all,
        "live_output_tokens_per_second",
        "Output tokens of ok requests, over the last 30 s.",
        rates);
    counters(
        all,
        "live_requests",
        "Measured requests; every status but ok is a failure.",
        byRun(runs, "status", LiveSnapshot.Run::requestsByStatus));
    gauges(
        all,
        "live_run_power_watts",
        "Power of a run's meters.",
        byRun(runs, "boundary", LiveSnapshot.Run::watts));
    gauges(
        all,
        "live_joules_per_token",
        "Energy per output token, over the last 30 s.",
        byRun(runs, "boundary", LiveSnapshot.Run::joulesPerToken));
    histograms(all, "live_ttft_seconds", "Time to first token.", runs, LiveSnapshot.Run::ttft);
    histograms(all, "live_tpot_seconds", "Time per output token.", runs, LiveSnapshot.Run::tpot);
    histograms(
        all, "live_e2e_seconds", "Time from send to last token.", runs, LiveSnapshot.Run::e2e);
  }

  private static void services(MetricSnapshots.Builder all, List<LiveSnapshot.Service> services) {
    Map<Labels, Double> output = new HashMap<>();
    Map<Labels, Double> useful = new HashMap<>();
    Map<Labels, Double> watts = new HashMap<>();
    Map<Labels, Double> joules = new HashMap<>();
    for (LiveSnapshot.Service service : services) {
      Labels name = labels("service", service.service());
      output.compute(name, (key, none) -> service.outputTokensPerS());
      useful.compute(name, (key, none) -> service.usefulTokensPerS());
      watts.putAll(labelled(name, "boundary", service.watts()));
      joules.putAll(labelled(name, "boundary", service.joulesPerToken()));
    }
    gauges(
        all,
        "live_service_output_tokens_per_second",
        "Output tokens of a service's ok calls, over 30 s.",
        output);
    gauges(
        all,
        "live_service_useful_tokens_per_second",
        "Goodput: output tokens of the calls that met the SLO, over 30 s.",
        useful);
    gauges(all, "live_service_power_watts", "A service's share of its hosts' power.", watts);
    gauges(
        all,
        "live_service_joules_per_token",
        "A service's energy per output token, over 30 s.",
        joules);
  }

  static Labels labels(String... namesAndValues) {
    return Labels.of(Arrays.stream(namesAndValues).map(Words::visible).toArray(String[]::new));
  }

  private static <N> Map<Labels, N> byRun(
      List<LiveSnapshot.Run> runs,
      String label,
      Function<LiveSnapshot.Run, Map<String, N>> values) {
    Map<Labels, N> series = new HashMap<>();
    runs.forEach(
        run -> series.putAll(labelled(labels("run", run.run()), label, values.apply(run))));
    return series;
  }

  private static <N> Map<Labels, N> labelled(Labels common, String label, Map<String, N> values) {
    Map<Labels, N> series = new HashMap<>();
    values.forEach((value, number) -> series.put(common.add(label, value), number));
    return series;
  }

  static void single(
      MetricSnapshots.Builder all, String name, String help, @Nullable Number value) {
    gauges(all, name, help, value == null ? Map.of() : Map.of(Labels.EMPTY, value));
  }

  static void gauges(
      MetricSnapshots.Builder all, String name, String help, Map<Labels, ? extends Number> series) {
    GaugeSnapshot.Builder gauge = GaugeSnapshot.builder().name(PREFIX + name).help(help);
    series.forEach(
        (labels, value) ->
            gauge.dataPoint(
                new GaugeSnapshot.GaugeDataPointSnapshot(value.doubleValue(), labels, null)));
    all.metricSnapshot(gauge.build());
  }

  private static void counters(
      MetricSnapshots.Builder all, String name, String help, Map<Labels, ? extends Number> series) {
    CounterSnapshot.Builder counter = CounterSnapshot.builder().name(PREFIX + name).help(help);
    series.forEach(
        (labels, value) ->
            counter.dataPoint(
                CounterSnapshot.CounterDataPointSnapshot.builder()
                    .labels(labels)
                    .value(value.doubleValue())
                    .build()));
    all.metricSnapshot(counter.build());
  }

  private static void histograms(
      MetricSnapshots.Builder all,
      String name,
      String help,
      List<LiveSnapshot.Run> runs,
      Function<LiveSnapshot.Run, LatencyCounts> latency) {
    HistogramSnapshot.Builder histogram =
        HistogramSnapshot.builder().name(PREFIX + name).help(help);
    Map<Labels, LatencyCounts> series = new HashMap<>();
    runs.forEach(run -> series.put(labels("run", run.run()), latency.apply(run)));
    for (Map.Entry<Labels, LatencyCounts> run : series.entrySet()) {
      LatencyCounts counts = run.getValue();
      histogram.dataPoint(
          HistogramSnapshot.HistogramDataPointSnapshot.builder()
              .labels(run.getKey())
              .classicHistogramBuckets(
                  ClassicHistogramBuckets.of(
                      LatencyCounts.BOUNDS_S, Arrays.stream(counts.counts()).boxed().toList()))
              .sum(counts.sumS())
              .build());
    }
    all.metricSnapshot(histogram.build());
  }
}
