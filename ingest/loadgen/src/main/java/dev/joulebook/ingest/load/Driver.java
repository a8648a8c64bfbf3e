package dev.joulebook.ingest.load;

import dev.joulebook.ingest.workload.Message;
import dev.joulebook.ingest.workload.Task;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Phase;
import dev.joulebook.model.event.Status;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs one {@link Stage}. All its methods belong on the loop's thread. */
public final class Driver {
  /** A closed loop would otherwise spin against a server that refuses at once. */
  private static final long LEAST_TIME_PER_FAILURE = 10 * Times.MILLISECOND;

  private static final int USERS_AT_ONCE = 16;

  private final Loop loop;
  private final Transport transport;
  private final Stage stage;
  private final Consumer<Attempt> attempts;
  private final Runnable done;
  private final Set<Flow> flows = new LinkedHashSet<>();
  private final @Nullable SteadyWindow window;
  private Runnable callOffTimer = () -> {};
  private @Nullable Runnable callOffDrain;
  private long start;
  private long started;
  private boolean stopped;
  private boolean cancelled;
  private boolean finished;

  public Driver(
      Loop loop, Transport transport, Stage stage, Consumer<Attempt> attempts, Runnable done) {
    this.loop = loop;
    this.transport = transport;
    this.stage = stage;
    this.attempts = attempts;
    this.done = done;
    window = stage.warmupNanos() > 0 ? new SteadyWindow(loop, stage) : null;
  }

  /** The stage's window, if it has a warm-up of its own. Any thread may ask. */
  public Optional<SteadyWindow> window() {
    return Optional.ofNullable(window);
  }

  public void start() {
    if (window != null) {
      window.start();
      CompletableFuture<Void> unused = window.closed().thenRun(this::startDrain);
    }
    if (stage.users() == 0) {
      // The first task is made before the clock starts, so that making it is not counted as
      // waiting.
      boolean any = stage.tasks().hasNext();
      start = loop.now();
      if (any) {
        scheduleNext();
        return;
      }
    }
    start = loop.now();
    admit(0);
  }

  /**
   * A few at a time: while the loop opens thousands of connections, it cannot time the first
   * answers.
   */
  private void admit(int first) {
    int user = first;
    while (user < Math.min(stage.users(), first + USERS_AT_ONCE)
        && dueAt(user) <= loop.now()
        && !stopped) {
      startNext(start);
      user++;
    }
    int next = user;
    if (next < stage.users() && !stopped) {
      callOffTimer =
          loop.at(Math.max(dueAt(next), loop.now() + Times.MILLISECOND), () -> admit(next));
    } else if (flows.isEmpty()) {
      stop();
    }
  }

  private long dueAt(int user) {
    return start + (window == null ? 0 : window.startOffsetNanos(user));
  }

  /** Starts nothing more, and records what is in flight as cancelled. */
  public void cancel() {
    cancelled = true;
    stop();
    List.copyOf(flows).forEach(flow -> flow.callOff.run());
  }

  private boolean mayStart(long offset) {
    return !stopped && started < stage.mostTasks() && isInTime(offset) && stage.tasks().hasNext();
  }

  private boolean isInTime(long offset) {
    return window != null
        ? window.needsLoad()
        : offset < stage.durationNanos() || started < stage.leastTasks();
  }

  /** Judged by when the last answer ended, so that the window is never short of the duration. */
  private void startNext(long lastEnd) {
    if (mayStart(lastEnd - start)) {
      new Flow(stage.tasks().next()).send(null);
    } else {
      stop();
    }
  }

  private void scheduleNext() {
    Task task = mayStart(0) ? stage.tasks().next() : null;
    if (task == null || !isInTime(task.dueNanos())) {
      stop();
      return;
    }
    long due = start + task.dueNanos();
    callOffTimer =
        loop.at(
            due,
            () -> {
              new Flow(task).send(due);
              scheduleNext();
            });
  }

  private void stop() {
    if (!stopped) {
      stopped = true;
      callOffTimer.run();
      window().ifPresent(SteadyWindow::stop);
      startDrain();
    }
    if (flows.isEmpty() && !finished) {
      finished = true;
      Optional.ofNullable(callOffDrain).ifPresent(Runnable::run);
      done.run();
    }
  }

  private void startDrain() {
    if (callOffDrain == null && stage.drainNanos() != Stage.UNLIMITED) {
      callOffDrain = loop.at(loop.now() + stage.drainNanos(), this::cancel);
    }
  }

  /** One task on its way through its steps and retries. */
  private final class Flow {
    private final Task task;
    private final long serial = ++started;
    private final String id;
    private final List<Message> history = new ArrayList<>();
    private Runnable callOff = () -> {};
    private int step;
    private int number = 1;

    Flow(Task task) {
      this.task = window == null ? task : window.begin(task);
      id = (stage.phase() == Phase.WARMUP ? "w" : "") + serial;
      flows.add(this);
    }

    void send(@Nullable Long scheduledAt) {
      Task.Step next = task.steps().get(step);
      List<Message> messages =
          next.withHistory() && step > 0
              ? Stream.concat(history.stream(), next.messages().stream()).toList()
              : next.messages();
      boolean alone = task.steps().size() == 1;
      String requestId = alone && number == 1 ? id : id + "." + step + "." + number;
      Transport.Call call =
          new Transport.Call(
              requestId,
              messages,
              next.outputTokens(),
              stage.keepText() || !alone || task.check() != null);
      callOff =
          transport.send(
              call,
              reply -> {
                Phase phase = window == null ? stage.phase() : window.phase();
                attempts.accept(
                    new Attempt(call, id, task, step, number, phase, scheduledAt, reply));
                if (window != null) {
                  window.answered(serial, reply);
                }
                proceed(reply, next);
              });
    }

    private void proceed(Reply reply, Task.Step sent) {
      boolean ok = reply.status() == Status.OK;
      if (cancelled || (ok && step + 1 == task.steps().size())) {
        end(reply.endedAt());
      } else if (ok) {
        history.addAll(sent.messages());
        history.add(new Message("assistant", reply.output().answer()));
        number = 1;
        sendAfter(task.steps().get(++step).pauseNanos());
      } else {
        Backoff.pauseNanos(reply, number++, stage.retries())
            .ifPresentOrElse(
                this::sendAfter,
                () -> after(reply.sentAt() + LEAST_TIME_PER_FAILURE, () -> end(reply.endedAt())));
      }
    }

    private void sendAfter(long pause) {
      long due = loop.now() + pause;
      after(due, () -> send(stage.users() == 0 ? Long.valueOf(due) : null));
    }

    private void after(long instant, Runnable work) {
      Runnable timer = loop.at(instant, work);
      callOff =
          () -> {
            timer.run();
            end(loop.now());
          };
    }

    private void end(long lastEnd) {
      flows.remove(this);
      if (window != null) {
        window.ended(serial);
      }
      if (stopped) {
        stop();
      } else if (stage.users() > 0) {
        startNext(lastEnd);
      }
    }
  }
}
