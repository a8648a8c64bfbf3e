package dev.joulebook.ingest.load;

import dev.joulebook.ingest.workload.Task;
import dev.joulebook.model.event.Phase;
import dev.joulebook.model.event.Status;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/**
 * The measured part of a load that runs on through it. It opens once the warm-up has passed and
 * each user's first task has ended. The load is needed until the tasks that were under way at its
 * close have ended too. Tasks are known by their number, from 1.
 */
public final class SteadyWindow {
  private final Loop loop;
  private final Stage stage;
  private final long firstTasks;
  private final CompletableFuture<Long> opened = new CompletableFuture<>();
  private final CompletableFuture<Long> closed = new CompletableFuture<>();
  private Runnable callOff = () -> {};
  private long begun;
  private long underWay;
  private long firstEnded;
  private boolean warm;
  private long lastInside;
  private long stragglers;
  private long longestAnswerNanos;
  private volatile long end;

  SteadyWindow(Loop loop, Stage stage) {
    this.loop = loop;
    this.stage = stage;
    firstTasks = Math.max(1, stage.users());
  }

  /** Completed on the loop's thread, with the instant. */
  public CompletableFuture<Long> opened() {
    return opened;
  }

  /** Completed on the loop's thread, once the duration has passed. */
  public CompletableFuture<Long> closed() {
    return closed;
  }

  /** Empty until it has closed, and final only once the stage has ended. */
  public OptionalLong end() {
    return closed.isDone() ? OptionalLong.of(end) : OptionalLong.empty();
  }

  void start() {
    callOff =
        loop.at(
            loop.now() + stage.warmupNanos(),
            () -> {
              warm = true;
              // A first task that hangs must not hold up the measurement for good.
              callOff = loop.at(loop.now() + stage.durationNanos(), this::open);
              openIfReady();
            });
  }

  void stop() {
    callOff.run();
    warm = false;
  }

  /** Users start evenly over the first half of the warm-up. */
  long startOffsetNanos(int user) {
    return Math.round(stage.warmupNanos() / 2.0 * user / firstTasks);
  }

  /**
   * Each user's first answer is cut to another length. Answers that last longer than the warm-up
   * would otherwise go on ending in waves.
   */
  Task begin(Task task) {
    underWay++;
    return ++begun < firstTasks ? task.withFirstAnswerCut(begun / (double) firstTasks) : task;
  }

  /** The phase of an attempt that ends now. */
  Phase phase() {
    return opened.isDone() ? Phase.MEASURE : Phase.WARMUP;
  }

  /**
   * A request that hangs past the close would be in no figure, so the window lasts until it is
   * given up. One that the drain cancels has hung if it took twice as long as any answer.
   */
  void answered(long task, Reply reply) {
    long nanos = reply.endedAt() - reply.sentAt();
    longestAnswerNanos = Math.max(longestAnswerNanos, reply.status() == Status.OK ? nanos : 0);
    boolean hung =
        reply.status() == Status.TIMEOUT
            || (reply.status() == Status.CANCELLED && nanos > 2 * longestAnswerNanos);
    if (hung && task <= lastInside) {
      end = Math.max(end, reply.endedAt());
    }
  }

  void ended(long task) {
    underWay--;
    firstEnded += task <= firstTasks ? 1 : 0;
    stragglers -= task <= lastInside ? 1 : 0;
    openIfReady();
  }

  boolean needsLoad() {
    return !closed.isDone() || stragglers > 0;
  }

  private void openIfReady() {
    if (warm && firstEnded == firstTasks && !opened.isDone()) {
      open();
    }
  }

  private void open() {
    callOff.run();
    long start = loop.now();
    end = start + stage.durationNanos();
    callOff =
        loop.at(
            end,
            () -> {
              lastInside = begun;
              stragglers = underWay;
              closed.complete(end);
            });
    opened.complete(start);
  }
}
