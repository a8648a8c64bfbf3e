package dev.joulebook.cli.bench;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.cli.options.CommonOptions;
import dev.joulebook.cli.options.ContractOptions;
import dev.joulebook.cli.options.MeterOptions;
import dev.joulebook.cli.options.WriteOptions;
import dev.joulebook.cli.terminal.AnswerPage;
import dev.joulebook.cli.terminal.Format;
import dev.joulebook.cli.terminal.StatusLine;
import dev.joulebook.cli.terminal.UntilStopped;
import dev.joulebook.dashboards.answers.Answer;
import dev.joulebook.dashboards.answers.SweepAnswer;
import dev.joulebook.files.Disk;
import dev.joulebook.ingest.api.ApiClient;
import dev.joulebook.ingest.api.ApiDestination;
import dev.joulebook.ingest.api.ServerAddress;
import dev.joulebook.ingest.bench.Experiment;
import dev.joulebook.ingest.bench.Journal;
import dev.joulebook.ingest.bench.Point;
import dev.joulebook.ingest.bench.Session;
import dev.joulebook.ingest.config.ConfigReader;
import dev.joulebook.ingest.importing.Settings;
import dev.joulebook.ingest.importing.StagedImport;
import dev.joulebook.ingest.meters.MeterSource;
import dev.joulebook.ingest.meters.ServerMetrics;
import dev.joulebook.ingest.spool.Relay;
import dev.joulebook.ingest.sweep.Configuration;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.server.api.Reservations;
import dev.joulebook.server.cluster.Clusters;
import dev.joulebook.server.remote.LocalServe;
import dev.joulebook.server.remote.RemotePipeline;
import dev.joulebook.server.remote.Reservation;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Rows;
import dev.joulebook.warehouse.archive.StoredRuns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "bench",
    description = "Drive an OpenAI-compatible endpoint, meter it, and print the points.",
    abbreviateSynopsis = true,
    modelTransformer = ExperimentOptions.class)
public final class BenchCommand implements Callable<Integer> {
  private static final long RELAY_SPOOL_BYTES = 256L << 20;

  @Spec CommandSpec spec;

  @Parameters(
      arity = "0..1",
      paramLabel = "FILE",
      description = "The experiment in YAML; flags outrank it.")
  @Nullable Path file;

  @Option(
      names = "--dry-run",
      order = 40,
      description = "Print the plan and its length, and send nothing.")
  boolean dryRun;

  @Mixin ReplayOptions replay;
  @Mixin MeterOptions meters;
  @Mixin ContractOptions contract;
  @Mixin WriteOptions writing;

  @Override
  public Integer call() throws IOException, InterruptedException {
    ConfigReader reader = ExperimentOptions.read(spec, file);
    Settings given = contract.settings();
    Experiment experiment =
        replay.experiment(
            reader, writing.common, () -> reader.located(() -> new Experiment(reader, given)));
    meters.file = meters.file == null ? experiment.meters() : meters.file;
    meters.serverMetrics =
        meters.serverMetrics.isEmpty() ? experiment.serverMetrics() : meters.serverMetrics;
    meters.gauges.addAll(experiment.gauges());
    Clusters clusters = writing.clusters.clusters();
    try (StatusLine status = writing.common.status()) {
      if (dryRun) {
        printPlan(experiment, status);
        return 0;
      }
      return run(Resumption.of(reader, given, experiment, writing, status), clusters, status);
    }
  }

  private int run(Resumption plan, Clusters clusters, StatusLine status)
      throws IOException, InterruptedException {
    Experiment experiment = plan.experiment();
    // The probe comes first, so that a wrong address fails before anything slow has started.
    try (Session session = new Session(experiment, plan.earlier())) {
      status.step("Probing", 0, 0);
      status.note(session.probe());
      ServerAddress server = server(clusters).orElse(null);
      try (Reservation unused = server == null ? null : reserve(experiment, server, status)) {
        if (experiment.matrix().isEmpty()) {
          requireFreshNames(experiment);
        }
        boolean stopped =
            measure(session, sources(experiment, session.isLocal(), status), server, status);
        session.conclusions().forEach(status::note);
        if (experiment.matrix().isPresent()) {
          concludeSweep(experiment, session, stopped, status);
        }
        return stopped || session.measured().isEmpty() ? 1 : 0;
      }
    }
  }

  private void concludeSweep(
      Experiment experiment, Session session, boolean stopped, StatusLine status) {
    if (stopped || session.measured().isEmpty()) {
      status.note(
          stopped
              ? "to resume the sweep, run the same command again"
              : "no server started, so nothing was measured");
      return;
    }
    if (experiment.points().get(0).configuration().equals(Configuration.NONE)) {
      return;
    }
    Map<String, String> labels = new LinkedHashMap<>();
    session.measured().forEach((run, configuration) -> labels.put(run, configuration.label()));
    try (Database database = writing.common.open()) {
      Answer answer =
          SweepAnswer.of(
              database,
              experiment.name(),
              labels,
              session.failed().stream().map(Configuration::label).toList());
      if (writing.output.format.isForPeople()) {
        writing.common.out().println();
        new AnswerPage(writing.common.out(), spec.commandLine().getErr())
            .print(answer, writing.output.format, null);
      } else {
        answer.verdict().lines().forEach(status::note);
      }
    }
  }

  /** The one that was named, or else the one that holds the warehouse. */
  private Optional<ServerAddress> server(Clusters clusters)
      throws IOException, InterruptedException {
    CommonOptions common = writing.common;
    return common.server().isPresent()
        ? common.server()
        : LocalServe.find(common.warehouse(), clusters.kafka(), common.remote::at);
  }

  /** So that a second runner of the same name learns of it now, and not after measuring. */
  private static Reservation reserve(
      Experiment experiment, ServerAddress server, StatusLine status) {
    return new Reservation(
        new ApiClient(server, Reservations.TERM.plusSeconds(5), status::note),
        List.of("the experiment " + experiment.name()));
  }

  /** Returns whether it was stopped. */
  private boolean measure(
      Session session, List<MeterSource> sources, @Nullable ServerAddress server, StatusLine status)
      throws IOException, InterruptedException {
    List<ServerMetrics> servers = meters.servers(sources);
    boolean stopped;
    try (Journal journal = Journal.create(writing.common.journals())) {
      Path spool = Files.createTempDirectory("joulebook-");
      Relay relay =
          server == null
              ? null
              : new Relay(
                  () -> new ApiDestination(server),
                  spool,
                  RELAY_SPOOL_BYTES,
                  Clock.systemUTC(),
                  note -> {});
      try (relay) {
        stopped =
            UntilStopped.run(
                () -> session.run(sources, servers, journal, new BenchSurroundings(status, relay)));
      } finally {
        Disk.deleteTree(spool);
      }
      if (stopped) {
        status.note("stopped; keeping what was measured");
      }
      store(session, journal, relay != null && relay.hasSentAll(), status);
    }
    return stopped;
  }

  private void store(Session session, Journal journal, boolean relayed, StatusLine status)
      throws IOException, InterruptedException {
    try {
      writing.report(
          status,
          pipeline -> {
            // With serve running, the results may all be there already.
            try (StagedImport staged =
                relayed && pipeline instanceof RemotePipeline
                    ? StagedImport.verbatim(none -> {})
                    : journal.stage()) {
              pipeline.deliver(staged);
            }
            journal.discard();
            return session.runs();
          });
    } catch (IOException | RuntimeException failure) {
      if (Files.exists(journal.file())) {
        status.note(
            "the measurement is kept in %s; to store it, run recompute in place of bench, or any command that writes"
                .formatted(journal.file()));
      }
      throw failure;
    }
  }

  /** This machine's own meters say nothing about an endpoint elsewhere, so they are not assumed. */
  private List<MeterSource> sources(Experiment experiment, boolean local, StatusLine status)
      throws InterruptedException {
    if (meters.areNamed()) {
      meters.host =
          meters.host == null && experiment.hosts().size() == 1
              ? experiment.hosts().get(0)
              : meters.host;
      return meters.sources(status::note);
    }
    if (!experiment.hosts().isEmpty()) {
      return List.of();
    }
    String why = "the endpoint's meters are not known";
    try {
      if (local) {
        return meters.sources(status::note);
      }
    } catch (BadInputException none) {
      why = none.reason().replaceFirst(";.*", "");
    }
    status.note(
        why
            + "; for energy, give --dcgm URL or --meters FILE, or --set hosts=NAME where collect runs");
    return List.of();
  }

  private void requireFreshNames(Experiment experiment) {
    if (writing.common.server().isPresent() || writing.common.warehouse().exists()) {
      try (Database database = writing.common.open()) {
        for (String run : new StoredRuns(database).names()) {
          if (experiment.mayName(run)) {
            throw new BadInputException(
                "the warehouse already has a run " + Words.quote(run) + "; choose another --run");
          }
        }
      }
    }
  }

  private void printPlan(Experiment experiment, StatusLine status) {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    double seconds = experiment.overheadSeconds();
    boolean known = !experiment.isSearch();
    for (Point point : experiment.points()) {
      Double planned = experiment.plannedSeconds(point);
      rows.add(
          Arrays.asList(
              experiment.runName(point),
              experiment.describe(point.level()),
              point.repetition(),
              planned));
      seconds += requireNonNullElse(planned, 0.0);
      known &= planned != null;
    }
    new Rows(List.of("run", "load", "repetition", "duration_s"), rows)
        .copyTo(writing.output.format.to(writing.common.out()));
    String length =
        Duration.ofSeconds(Math.round(seconds))
            .toString()
            .substring(2)
            .toLowerCase(Locale.ROOT)
            .replaceAll("(\\D)", "$1 ")
            .strip();
    List<String> lines =
        List.of(
            experiment.summary(),
            "%s%s with warm-up, %s"
                .formatted(
                    known ? "" : "at least ",
                    length,
                    experiment.isSearch()
                        ? "and as many more points as the search takes"
                        : "and the time that the last answers of each point take"));
    Stream.concat(
            experiment.matrix().stream()
                .flatMap(
                    matrix ->
                        matrix.configurations().stream()
                            .map(each -> "starts: " + matrix.startCommand(each))),
            lines.stream())
        .forEach(
            writing.output.format == Format.TABLE
                ? line -> writing.common.out().println(Words.safe(line))
                : status::note);
  }
}
