package dev.joulebook.ingest.bench;

import dev.joulebook.ingest.importing.Progress;
import dev.joulebook.ingest.load.NettyLoop;
import dev.joulebook.ingest.meters.MeterSource;
import dev.joulebook.ingest.meters.ServerMetrics;
import dev.joulebook.ingest.openai.HttpTransport;
import dev.joulebook.ingest.sweep.Configuration;
import dev.joulebook.ingest.sweep.ManagedServer;
import dev.joulebook.ingest.sweep.Matrix;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.RunDeclaration;
import dev.joulebook.model.event.RunEnd;
import dev.joulebook.model.result.FlagCode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs an experiment's points, one after another, into a journal. */
public final class Session implements AutoCloseable {

  /** What a session needs of the world around it. */
  public interface Surroundings extends Progress {
    void note(String text);

    /** Hears every event as it is journalled, from any thread. It must not block. */
    void publish(Event event);

    /** How far this host's clock is ahead of the broker's, where that is known and matters. */
    @Nullable Long clockSkewMs();

    /** Whether a finished run's events meet the SLO. */
    boolean meetsSlo(String run, List<Event> events);
  }

  private final Experiment experiment;
  private final EarlierRuns earlier;
  private final NettyLoop loop = new NettyLoop();
  private final List<String> runs = new ArrayList<>();
  private final Map<String, Configuration> measured = new LinkedHashMap<>();
  private final Set<Configuration> failed = new LinkedHashSet<>();
  private final List<String> conclusions = new ArrayList<>();
  private HttpTransport transport;

  public Session(Experiment experiment) {
    this(experiment, EarlierRuns.NONE);
  }

  /** Leaves out the points that {@code earlier} has. */
  public Session(Experiment experiment, EarlierRuns earlier) {
    this.experiment = experiment;
    this.earlier = earlier;
    transport = new HttpTransport(loop, experiment.target);
  }

  /**
   * Throws if the endpoint cannot be used; else returns a line on how the probe went. Where the
   * experiment starts the server, there must be none yet.
   */
  public String probe() throws IOException, InterruptedException {
    Matrix matrix = experiment.matrix;
    if (matrix == null) {
      return Probe.check(loop, transport, experiment);
    }
    ManagedServer server = matrix.server(matrix.configurations().get(0));
    try {
      server.requireFree();
    } catch (ManagedServer.Failure taken) {
      throw new BadInputException(String.valueOf(taken.getMessage()));
    } finally {
      server.stop();
    }
    return "sweeping %s as %s"
        .formatted(Words.count(matrix.configurations().size(), "configuration"), experiment.name());
  }

  /**
   * Whether the endpoint is a real one on this machine, so that this machine's meters measure it.
   */
  public boolean isLocal() throws IOException {
    InetAddress server =
        (experiment.matrix == null ? transport.server() : experiment.target.address()).orElse(null);
    return server != null
        && !transport.hasSeenSimulation()
        && (server.isLoopbackAddress() || NetworkInterface.getByInetAddress(server) != null);
  }

  /** The runs begun so far. */
  public List<String> runs() {
    return runs;
  }

  /** The runs that were finished, now or earlier, each with its configuration. */
  public Map<String, Configuration> measured() {
    return measured;
  }

  /** The configurations whose server did not start, or did not last. */
  public Set<Configuration> failed() {
    return failed;
  }

  /** What each search found. */
  public List<String> conclusions() {
    return conclusions;
  }

  /** An interruption cancels what is in flight, journals it, and is then thrown. */
  public void run(
      List<MeterSource> sources, List<ServerMetrics> servers, Journal journal, Surroundings around)
      throws IOException, InterruptedException {
    Consumer<Event> events =
        event -> {
          journal.add(event);
          around.publish(event);
        };
    List<String> own = sources.stream().map(MeterSource::host).distinct().toList();
    try (BenchMeters meters = new BenchMeters(sources, servers, loop, events, around::note)) {
      around.step("Reading the meters", 0, 0);
      meters.awaitReadings(false);
      try {
        for (List<Point> points : experiment.blocks()) {
          new Block(points, own, meters, events, journal, around).run();
        }
      } finally {
        around.step("Reading the meters", 0, 0);
        meters.awaitReadings(!own.containsAll(experiment.hosts()));
      }
    } finally {
      journal.flush();
    }
  }

  @Override
  public void close() {
    loop.close();
  }

  /** The points that one start of the server serves. */
  private final class Block {
    private final Agenda agenda;
    private final Configuration configuration;
    private final String prefix;
    private final List<String> hosts;
    private final BenchMeters meters;
    private final Consumer<Event> events;
    private final Journal journal;
    private final Surroundings around;
    private @Nullable String lastRun;

    Block(
        List<Point> points,
        List<String> hosts,
        BenchMeters meters,
        Consumer<Event> events,
        Journal journal,
        Surroundings around) {
      agenda = new Agenda(experiment, points, earlier);
      configuration = points.get(0).configuration();
      prefix = configuration.label().isEmpty() ? "" : configuration.label() + ": ";
      this.hosts = hosts;
      this.meters = meters;
      this.events = events;
      this.journal = journal;
      this.around = around;
    }

    void run() throws IOException, InterruptedException {
      agenda.passedOver().forEach(run -> measured.put(run.name(), configuration));
      try {
        if (experiment.matrix == null) {
          Contract found = survey();
          while (agenda.next().isPresent()) {
            measureNext(found);
          }
        } else if (agenda.next().isPresent()) {
          runOn(experiment.matrix.server(configuration));
        }
      } finally {
        agenda.conclusion().ifPresent(conclusion -> conclusions.add(prefix + conclusion));
      }
    }

    private void runOn(ManagedServer server) throws IOException, InterruptedException {
      try {
        around.step(prefix + "starting the server", 0, 0);
        server.start();
        // No connection to the last server may be taken for one to this.
        transport = new HttpTransport(loop, experiment.target);
        try {
          around.note(prefix + Probe.check(loop, transport, experiment));
        } catch (BadInputException | IllegalStateException unusable) {
          throw server.failure(String.valueOf(unusable.getMessage()));
        }
        Contract found = survey();
        while (agenda.next().isPresent()) {
          measureNext(found);
          server.requireRunning();
        }
      } catch (ManagedServer.Failure failure) {
        String cause = experiment.target.withoutSecrets(String.valueOf(failure.getMessage()));
        recordFailure(cause);
        around.note(
            prefix
                + "the server failed: "
                + cause
                + server.keptLog().map(log -> " (all of it is in " + log + ")").orElse(""));
      } finally {
        journal.flush();
        around.step(prefix + "stopping the server", 0, 0);
        server.stop();
      }
    }

    /** On the run that it ended in, or else on an empty run of the first point. */
    private void recordFailure(String cause) {
      failed.add(configuration);
      if (lastRun != null) {
        events.accept(
            FlagCode.SERVER_FAILED.on(lastRun, "The server did not outlast this run: " + cause));
        return;
      }
      String run = declareNext(Contract.EMPTY);
      events.accept(
          FlagCode.SERVER_FAILED.on(
              run, "The server did not start, so nothing was measured: " + cause));
      events.accept(new RunEnd(run, 0, 0));
    }

    /** What running has shown: the meters' hosts, the idle period, a simulated server. */
    private Contract survey() throws IOException, InterruptedException {
      Contract found =
          idle()
              .with(ContractKey.HOSTS, hosts)
              .withKnown(ContractKey.SIMULATED, transport.hasSeenSimulation() ? true : null);
      return found.only(found::has);
    }

    private Contract idle() throws IOException, InterruptedException {
      if (experiment.idleS == 0) {
        return Contract.EMPTY;
      }
      // The probe has just woken the GPUs.
      Thread.sleep(Math.round(Math.min(5, experiment.idleS / 4) * 1e3));
      long start = loop.now();
      long length = Math.round(experiment.idleS * 1e9);
      while (loop.now() < start + length) {
        around.step("Idle", loop.now() - start, length);
        Thread.sleep(Measurement.BEAT.toMillis());
        journal.flush();
      }
      return Contract.EMPTY
          .with(ContractKey.IDLE_START, start)
          .with(ContractKey.IDLE_END, start + length);
    }

    private String declareNext(Contract found) {
      Point point = agenda.next().orElseThrow();
      String run = earlier.freeName(experiment.runName(point));
      runs.add(run);
      events.accept(new RunDeclaration(run, experiment.contract(point, found), 0, false));
      return run;
    }

    private void measureNext(Contract found) throws IOException, InterruptedException {
      Point point = agenda.next().orElseThrow();
      String run = declareNext(found);
      lastRun = run;
      String label =
          "%s%d%s %s: "
              .formatted(
                  prefix,
                  measured.size() + 1,
                  experiment.findMax ? "" : "/" + experiment.points().size(),
                  experiment.describe(point.level()).replaceFirst(",.*", ""));
      List<Event> kept =
          new ArrayList<>(
              List.of(new RunDeclaration(run, experiment.contract(point, found), 0, false)));
      Recorder recorder = new Recorder(run, experiment.target, experiment.tokenizer);
      Runnable stopWatching = meters.watchServers(run);
      try {
        new Measurement(
                run,
                label,
                loop,
                transport,
                recorder,
                experiment.findMax ? events.andThen(kept::add) : events,
                journal,
                around)
            .run(experiment.stages(point));
      } finally {
        stopWatching.run();
      }
      measured.put(run, configuration);
      agenda.done(() -> around.meetsSlo(run, kept));
    }
  }
}
