package dev.joulebook.ingest.bench;

import dev.joulebook.ingest.meters.ServerMetrics;

import dev.joulebook.ingest.importing.Progress;
import dev.joulebook.ingest.load.Attempt;
import dev.joulebook.ingest.load.Driver;
import dev.joulebook.ingest.load.NettyLoop;
import dev.joulebook.ingest.load.Stage;
import dev.joulebook.ingest.meters.MeterSource;
import dev.joulebook.ingest.openai.HttpTransport;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.Phase;
import dev.joulebook.model.event.RunDeclaration;
import dev.joulebook.model.result.FlagCode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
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
  private final NettyLoop loop = new NettyLoop();
  private final HttpTransport transport;
  private final List<String> runs = new ArrayList<>();
  private @Nullable String conclusion;

  public Session(Experiment experiment) {
    this.experiment = experiment;
    transport = new HttpTransport(loop, experiment.target);
  }

  /** Throws if the endpoint cannot be used; else returns a line on how the probe went. */
  public String probe() throws InterruptedException {
    return Probe.check(loop, transport, experiment);
  }

  /**
   * Whether the endpoint is a real one on this machine, so that this machine's meters measure it.
   */
  public boolean isLocal() throws IOException {
    InetAddress server = transport.server().orElse(null);
    return server != null
        && !transport.hasSeenSimulation()
        && (server.isLoopbackAddress() || NetworkInterface.getByInetAddress(server) != null);
  }

  /** The runs begun so far. */
  public List<String> runs() {
    return runs;
  }

  /** What a search found. */
  public Optional<String> conclusion() {
    return Optional.ofNullable(conclusion);
  }

  /** An interruption cancels what is in flight, journals it, and is then thrown. */
  public void run(List<MeterSource> sources, List<ServerMetrics> servers, Journal journal, Surroundings around)
      throws IOException, InterruptedException {
    Consumer<Event> events =
        event -> {
          journal.add(event);
          around.publish(event);
        };
    List<String> own = sources.stream().map(MeterSource::host).distinct().toList();
    boolean agents = !own.containsAll(experiment.hosts());
    try (BenchMeters meters = new BenchMeters(sources, servers, loop, events, around::note)) {
      around.step("Reading the meters", 0, 0);
      meters.awaitReadings(false);
      Contract found =
          idle(journal, around)
              .with(ContractKey.HOSTS, own)
              .withKnown(ContractKey.SIMULATED, transport.hasSeenSimulation() ? true : null);
      Contract known = found.only(found::has);
      Deque<Point> points = new ArrayDeque<>(experiment.points());
      LoadSearch search = new LoadSearch(experiment.load == LoadModel.CLOSED, experiment.ceiling);
      try {
        while (!points.isEmpty()) {
          Point point = points.remove();
          List<Event> kept = new ArrayList<>();
          Runnable stopWatching = meters.watchServers(experiment.runName(point));
          try {
            measure(point, known, experiment.findMax ? events.andThen(kept::add) : events, journal, around);
          } finally {
            stopWatching.run();
          }
          if (experiment.findMax) {
            boolean met = around.meetsSlo(experiment.runName(point), kept);
            search
                .after(point.level(), met)
                .ifPresent(level -> points.add(experiment.point(level, 1)));
            conclusion = search.conclusion(experiment::describe);
          }
        }
      } finally {
        around.step("Reading the meters", 0, 0);
        meters.awaitReadings(agents);
      }
    } finally {
      journal.flush();
    }
  }

  @Override
  public void close() {
    loop.close();
  }

  private Contract idle(Journal journal, Progress progress)
      throws IOException, InterruptedException {
    if (experiment.idleS == 0) {
      return Contract.EMPTY;
    }
    // The probe has just woken the GPUs.
    Thread.sleep(Math.round(Math.min(5, experiment.idleS / 4) * 1e3));
    long start = loop.now();
    long length = Math.round(experiment.idleS * 1e9);
    while (loop.now() < start + length) {
      progress.step("Idle", loop.now() - start, length);
      Thread.sleep(Measurement.BEAT.toMillis());
      journal.flush();
    }
    return Contract.EMPTY
        .with(ContractKey.IDLE_START, start)
        .with(ContractKey.IDLE_END, start + length);
  }

  private void measure(Point point, Contract found, Consumer<Event> events, Journal journal, Surroundings around)
      throws IOException, InterruptedException {
    String run = experiment.runName(point);
    runs.add(run);
    events.accept(new RunDeclaration(run, experiment.contract(point, found), 0, false));
    String label =
        "%d%s %s: ".formatted(
            runs.size(),
            experiment.findMax ? "" : "/" + experiment.points().size(),
            experiment.describe(point.level()).replaceFirst(",.*", ""));
    Recorder recorder = new Recorder(run, experiment.target, experiment.tokenizer);
    new Measurement(run, label, loop, transport, recorder, events, journal, around).run(experiment.stages(point));
  }
}
