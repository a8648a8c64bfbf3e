package dev.joulebook.cli.agent;

import static java.util.Objects.requireNonNull;

import dev.joulebook.cli.options.CommonOptions;
import dev.joulebook.cli.options.FormatOption;
import dev.joulebook.cli.options.KafkaOptions;
import dev.joulebook.cli.options.MeterOptions;
import dev.joulebook.cli.terminal.StatusLine;
import dev.joulebook.cli.terminal.UntilStopped;
import dev.joulebook.files.Disk;
import dev.joulebook.ingest.api.ApiDestination;
import dev.joulebook.ingest.api.ServerAddress;
import dev.joulebook.ingest.collect.Collector;
import dev.joulebook.ingest.importing.power.PrometheusFollower;
import dev.joulebook.ingest.importing.power.PrometheusHistory;
import dev.joulebook.ingest.meters.MeterCheck;
import dev.joulebook.ingest.meters.MeterSource;
import dev.joulebook.ingest.meters.Reading;
import dev.joulebook.ingest.meters.ServerMetrics;
import dev.joulebook.ingest.meters.UsageCounters;
import dev.joulebook.ingest.spool.Destination;
import dev.joulebook.ingest.spool.Relay;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Readings;
import dev.joulebook.server.cluster.KafkaAddress;
import dev.joulebook.server.cluster.ServeFolder;
import dev.joulebook.warehouse.Rows;
import dev.joulebook.warehouse.Warehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "collect",
    description =
        "Publish this host's power meters, and its servers' usage and gauges, until stopped.")
public final class CollectCommand implements Callable<Integer> {
  @Option(
      names = "--check",
      description = "Print one reading from each meter and exit; no broker is needed.")
  boolean check;

  @Mixin MeterOptions meters;
  @Mixin FollowOptions prometheus;

  @Option(names = "--duration", paramLabel = "SECONDS", description = "Stop after this long.")
  double durationS = 1e9;

  @Option(
      names = "--spool",
      paramLabel = "DIR",
      description =
          "Where samples wait to be sent (default: under $XDG_STATE_HOME or ~/.local/state).")
  @Nullable Path spool;

  @Option(
      names = "--spool-mb",
      paramLabel = "MB",
      description = "The spool's limit, beyond which the oldest samples go (default: 512).")
  int spoolMb = 512;

  @Mixin KafkaOptions kafka;
  @Mixin FormatOption output;
  @Mixin CommonOptions common;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (spoolMb < 1 || !(durationS > 0 && durationS <= 1e9)) {
      throw new BadInputException("--spool-mb and --duration must be above 0");
    }
    try (StatusLine status = common.status()) {
      KafkaAddress named = kafka.address();
      List<UsageCounters> servers = new ArrayList<>();
      PrometheusHistory followed = prometheus.server().orElse(null);
      boolean onlyFollows = followed != null && !meters.areNamed();
      if (onlyFollows && meters.host != null) {
        throw new BadInputException("Prometheus's labels name the hosts; leave out --host");
      }
      List<MeterSource> sources = onlyFollows ? List.of() : sources(status, servers);
      List<ServerMetrics> gauged = meters.servers(sources);
      if (check) {
        return Math.max(
            check(sources, followed, status),
            Math.max(checkUsage(servers, status), checkGauges(gauged, status)));
      }
      ServerAddress server = common.server().orElse(null);
      if (server == null && named == null) {
        // An address that can never work is refused now, rather than retried as an outage.
        Warehouse unused = common.warehouse();
      }
      Path folder = spool != null ? spool : defaultSpool(server, named);
      PrometheusFollower.Plan plan = followed == null ? null : prometheus.plan(followed, folder);
      if (spool == null) {
        noteOtherSpools(folder, status);
      }
      Supplier<Destination> destination =
          () ->
              server != null
                  ? new ApiDestination(server)
                  : Destination.kafka(
                      (named != null ? named : find(new ServeFolder(common.warehouse()))).access());
      if (!onlyFollows) {
        status.note(
            "reading "
                + Words.some(
                    Stream.of(
                            sources.stream().map(MeterSource::label),
                            servers.stream().map(UsageCounters::label),
                            gauged.stream().map(ServerMetrics::label))
                        .flatMap(labels -> labels)
                        .toList())
                + (sources.isEmpty() ? "" : " for host " + sources.get(0).host()));
      }
      UntilStopped.run(
          () -> {
            Relay relay =
                new Relay(
                    destination, folder, (long) spoolMb << 20, Clock.systemUTC(), status::note);
            try (Collector unused =
                new Collector(sources, servers, relay, Clock.systemUTC(), status::note)
                    .reading(gauged, Clock.systemUTC(), status::note)) {
              if (plan == null) {
                Thread.sleep(Math.round(durationS * 1e3));
              } else {
                follow(new PrometheusFollower(plan, destination, Clock.systemUTC(), status::note));
              }
            }
          });
    }
    return 0;
  }

  /** A host without meters may still have a server whose gauges are wanted. */
  private List<MeterSource> sources(StatusLine status, List<UsageCounters> servers)
      throws InterruptedException {
    try {
      return meters.sources(status::note, servers::add);
    } catch (BadInputException none) {
      if (meters.areNamed() || meters.serverMetrics.isEmpty()) {
        throw none;
      }
      status.note(none.reason());
      return List.of();
    }
  }

  /** On a thread of its own, because a request that is under way cannot be interrupted. */
  private void follow(PrometheusFollower follower) throws InterruptedException {
    FutureTask<?> following =
        new FutureTask<>(
            () -> {
              try (follower) {
                follower.run();
              }
              return null;
            });
    Thread thread = new Thread(following, "prometheus");
    thread.setDaemon(true);
    thread.start();
    try {
      following.get(Math.round(durationS * 1e3), TimeUnit.MILLISECONDS);
    } catch (ExecutionException failure) {
      throw new IllegalStateException("stopped following Prometheus", failure.getCause());
    } catch (TimeoutException over) {
      // The duration has passed.
    } finally {
      thread.interrupt();
      thread.join(1000);
    }
  }

  private int check(
      List<MeterSource> sources, @Nullable PrometheusHistory followed, StatusLine status)
      throws IOException, InterruptedException {
    List<MeterCheck> checks = MeterCheck.all(sources);
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (MeterCheck each : checks) {
      for (Reading reading : each.readings()) {
        rows.add(
            Arrays.asList(
                each.source().host(),
                reading.meter(),
                reading.boundary().label(),
                reading.watts(),
                reading.joules(),
                each.source().label()));
      }
    }
    List<String> problems =
        new ArrayList<>(checks.stream().map(MeterCheck::problem).filter(Objects::nonNull).toList());
    if (followed != null) {
      List<PowerSample> latest = PrometheusFollower.latest(followed, Times.nanos(Instant.now()));
      for (PowerSample each : latest) {
        rows.add(
            Arrays.asList(
                each.host(),
                each.meter(),
                each.boundary().label(),
                Readings.valid(each.watts()),
                each.joulesTotal(),
                each.source()));
      }
      if (latest.isEmpty()) {
        problems.add(
            followed
                + " has no recent GPU samples; check that it scrapes the exporters, and --query");
      }
    }
    if (!rows.isEmpty()) {
      new Rows(List.of("host", "meter", "boundary", "watts", "joules_total", "source"), rows)
          .copyTo(output.format.to(common.out()));
      common.out().flush();
    }
    problems.forEach(status::note);
    return problems.isEmpty() ? 0 : 1;
  }

  private static int checkUsage(List<UsageCounters> servers, StatusLine status) {
    int exit = 0;
    for (UsageCounters server : servers) {
      String problem = server.read(Times.nanos(Instant.now())).problem();
      status.note(problem == null ? server.label() + " gives its usage counters" : problem);
      exit = problem == null ? exit : 1;
    }
    return exit;
  }

  private static int checkGauges(List<ServerMetrics> servers, StatusLine status) {
    for (ServerMetrics server : servers) {
      List<String> values =
          server.read(() -> Times.nanos(Instant.now()), status::note).stream()
              .map(gauge -> gauge.name() + " " + Numbers.rounded(gauge.value()))
              .toList();
      if (!values.isEmpty()) {
        status.note(server.label() + " gives " + String.join(", ", values));
      }
    }
    return servers.stream().anyMatch(server -> server.problem().isPresent()) ? 1 : 0;
  }

  private Path defaultSpool(@Nullable ServerAddress server, @Nullable KafkaAddress named) {
    String destination =
        server != null
            ? server.url()
            : named != null ? named.servers() + "/" + named.topic() : common.warehouse().location();
    return CommonOptions.stateFolder("spool", destination);
  }

  /**
   * After a change of --server, --kafka or --warehouse, what waited would otherwise be forgotten.
   */
  private static void noteOtherSpools(Path own, StatusLine status) throws IOException {
    for (Path other : Disk.list(requireNonNull(own.getParent()))) {
      if (!other.equals(own) && Relay.isAbandoned(other)) {
        status.note(
            "unsent samples for another destination wait in %s; to send them here, run collect once with that as --spool"
                .formatted(other));
      }
    }
  }

  private static KafkaAddress find(ServeFolder serve) {
    try {
      return serve
          .running()
          .orElseThrow(
              () ->
                  new IllegalStateException(
                      "no serve is running on %s; start it, or give --server or --kafka"
                          .formatted(serve.warehouse().location())));
    } catch (IOException failure) {
      throw new UncheckedIOException(
          "cannot look for serve in " + serve.warehouse().location(), failure);
    }
  }
}
