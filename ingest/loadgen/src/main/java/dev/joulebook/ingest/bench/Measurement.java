package dev.joulebook.ingest.bench;

import dev.joulebook.ingest.load.Attempt;
import dev.joulebook.ingest.load.Driver;
import dev.joulebook.ingest.load.NettyLoop;
import dev.joulebook.ingest.load.Stage;
import dev.joulebook.ingest.load.SteadyWindow;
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
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Drives one run's stages on the loop, and turns their attempts into events on this thread. */
record Measurement(
    String run,
    String label,
    NettyLoop loop,
    HttpTransport transport,
    Recorder recorder,
    Consumer<Event> events,
    Journal journal,
    Session.Surroundings around) {
  static final Duration BEAT = Duration.ofMillis(100);

  /** An interruption cancels what is in flight, journals it, and is then thrown. */
  void run(List<Stage> stages) throws IOException, InterruptedException {
    boolean whole = false;
    long resentBefore = transport.resent();
    try {
      for (Stage stage : stages) {
        new Drive(stage).run();
      }
      whole = true;
      if (transport.resent() > resentBefore) {
        around.note(
            "%ssent %s again, as a reused connection closed before any reply"
                .formatted(label, Words.count(transport.resent() - resentBefore, "request")));
      }
    } finally {
      Long skewMs = around.clockSkewMs();
      if (skewMs != null) {
        events.accept(
            FlagCode.CLOCK_SKEW.on(
                run,
                "The load generator's clock was %d ms from the broker's, so its requests may be shifted against other hosts' readings; synchronise the clocks."
                    .formatted(Math.abs(skewMs))));
      }
      recorder.conclusion(whole).forEach(events);
    }
  }

  /** One stage, from its start until its last task has ended. */
  private final class Drive {
    private final Stage stage;
    private final Queue<Attempt> ended = new ConcurrentLinkedQueue<>();
    private final CompletableFuture<Long> done = new CompletableFuture<>();
    private final Driver driver;
    private final CompletableFuture<Long> opened;
    private final CompletableFuture<Long> closed;
    private boolean startDeclared;

    Drive(Stage stage) {
      this.stage = stage;
      driver = new Driver(loop, transport, stage, ended::add, () -> done.complete(loop.now()));
      opened = driver.window().map(SteadyWindow::opened).orElseGet(CompletableFuture::new);
      closed = driver.window().map(SteadyWindow::closed).orElse(done);
    }

    void run() throws IOException, InterruptedException {
      LongSupplier cpu = ClientLoadMonitor.realCpu();
      // Both ends are completed on the loop's thread, which is the one to be watched.
      CompletableFuture<Optional<String>> clientBound =
          opened.thenCompose(
              start -> {
                ClientLoadMonitor monitor = new ClientLoadMonitor(loop, cpu);
                return closed.applyToEither(done, end -> monitor.stop());
              });
      loop.at(
          0,
          () -> {
            if (driver.window().isEmpty()) {
              opened.complete(loop.now());
            }
            driver.start();
          });
      try {
        while (!loop.await(done, BEAT)) {
          take();
          journal.flush();
          showProgress();
        }
        if (stage.phase() == Phase.MEASURE && opened.isDone()) {
          clientBound
              .join()
              .ifPresent(message -> events.accept(FlagCode.CLIENT_BOUND.on(run, message)));
        }
      } catch (InterruptedException | IOException stopped) {
        loop.at(0, driver::cancel);
        loop.await(done, Duration.ofSeconds(5));
        throw stopped;
      } finally {
        take();
        driver
            .window()
            .ifPresent(
                window -> window.end().ifPresent(end -> declare(ContractKey.WINDOW_END, end)));
      }
    }

    /** The window's start goes before any measured request, so that a crash cannot lose it. */
    private void take() {
      int waiting = ended.size();
      if (!startDeclared && driver.window().isPresent() && opened.isDone()) {
        startDeclared = true;
        declare(ContractKey.WINDOW_START, opened.join());
      }
      for (int left = waiting; left > 0; left--) {
        events.accept(recorder.record(ended.remove()));
      }
    }

    private void declare(ContractKey edge, long instant) {
      events.accept(new RunDeclaration(run, Contract.EMPTY.with(edge, instant), 0, false));
    }

    private void showProgress() {
      long elapsed = opened.isDone() ? loop.now() - opened.join() : 0;
      boolean warming = stage.phase() == Phase.WARMUP || !opened.isDone();
      boolean counted = stage.mostTasks() != Stage.UNLIMITED;
      long total = counted ? stage.mostTasks() : stage.durationNanos();
      around.step(
          label + (warming ? "warming up" : recorder.tally(Times.seconds(elapsed))),
          counted ? recorder.measured() : elapsed,
          total == Stage.UNLIMITED ? 0 : total);
    }
  }
}
