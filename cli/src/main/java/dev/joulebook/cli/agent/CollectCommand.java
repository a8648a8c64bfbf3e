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
import dev.joulebook.ingest.meters.MeterCheck;
import dev.joulebook.ingest.meters.MeterSource;
import dev.joulebook.ingest.meters.Reading;
import dev.joulebook.ingest.meters.UsageCounters;
import dev.joulebook.ingest.spool.Destination;
import dev.joulebook.ingest.spool.Relay;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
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
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "collect",
    description = "Publish this host's power meters, and its servers' usage, until stopped.")
public final class CollectCommand implements Callable<Integer> {
  @Option(
      names = "--check",
      description = "Print one reading from each meter and exit; no broker is needed.")
  boolean check;

  @Mixin MeterOptions meters;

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
      List<MeterSource> sources = meters.sources(status::note, servers::add);
      if (check) {
        return Math.max(check(sources, status), checkUsage(servers, status));
      }
      ServerAddress server = common.server().orElse(null);
      if (server == null && named == null) {
        // An address that can never work is refused now, rather than retried as an outage.
        Warehouse unused = common.warehouse();
      }
      Path folder = spool != null ? spool : defaultSpool(server, named);
      if (spool == null) {
        noteOtherSpools(folder, status);
      }
      Supplier<Destination> destination =
          () ->
              server != null
                  ? new ApiDestination(server)
                  : Destination.kafka(
                      (named != null ? named : find(new ServeFolder(common.warehouse()))).access());
      status.note(
          "reading "
              + Words.some(
                  Stream.concat(
                          sources.stream().map(MeterSource::label),
                          servers.stream().map(UsageCounters::label))
                      .toList())
              + (sources.isEmpty() ? "" : " for host " + sources.get(0).host()));
      UntilStopped.run(
          () -> {
            Relay relay =
                new Relay(
                    destination, folder, (long) spoolMb << 20, Clock.systemUTC(), status::note);
            try (Collector unused =
                new Collector(sources, servers, relay, Clock.systemUTC(), status::note)) {
              Thread.sleep(Math.round(durationS * 1e3));
            }
          });
    }
    return 0;
  }

  private int check(List<MeterSource> sources, StatusLine status) throws InterruptedException {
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
    if (!rows.isEmpty()) {
      new Rows(List.of("host", "meter", "boundary", "watts", "joules_total", "source"), rows)
          .copyTo(output.format.to(common.out()));
      common.out().flush();
    }
    List<String> problems =
        checks.stream().map(MeterCheck::problem).filter(Objects::nonNull).toList();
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
