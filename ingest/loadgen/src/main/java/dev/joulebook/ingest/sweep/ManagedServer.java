package dev.joulebook.ingest.sweep;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.joulebook.ingest.openai.HealthCheck;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The server of one configuration. Its start command either stays in the foreground, or ends with
 * status 0 and leaves a server for the stop command.
 */
public final class ManagedServer {
  private static final long POLL_MS = 100;
  private static final int TAIL_BYTES = 4096;
  private static final int TAIL_LINES = 3;
  private static final int LONGEST_LINE = 200;

  /** The server cannot be used. The message says why, as a clause. */
  public static final class Failure extends Exception {
    private static final long serialVersionUID = 1L;

    Failure(String message) {
      super(message);
    }
  }

  private final ServerConfig config;
  private final Map<String, String> values;
  private final Path folder;
  private final HealthCheck health;
  private final Path log;
  private final Thread onExit = new Thread(this::stopAtExit, "stop the server");
  private volatile @Nullable Process process;
  private boolean keepLog;

  /** The commands run in {@code folder}. Call {@link #stop}, whatever happens. */
  public ManagedServer(
      ServerConfig config, Map<String, String> values, Path folder, HealthCheck health)
      throws IOException {
    this.config = config;
    this.values = values;
    this.folder = folder;
    this.health = health;
    log = Files.createTempFile("joulebook-server-", ".log");
  }

  /** Makes sure that no other server answers, whose figures would be stored under our settings. */
  public void requireFree() throws Failure, InterruptedException {
    if (health.passes() && !(runStopCommand() && awaitDown())) {
      throw new Failure(
          "another server already answers at %s; stop it, or use another port".formatted(health));
    }
  }

  /** Returns once it is ready. */
  public void start() throws Failure, InterruptedException {
    requireFree();
    Process started = launch(config.start());
    process = started;
    Runtime.getRuntime().addShutdownHook(onExit);
    long deadline = System.nanoTime() + config.readyPatience().toNanos();
    while (true) {
      boolean ready = health.passes();
      if (!started.isAlive() && started.exitValue() != 0) {
        throw failure("its start command ended with status " + started.exitValue());
      }
      if (!started.isAlive() && config.stop() == null) {
        throw failure(
            "its start command ended at once; keep it in the foreground, or give a stop command");
      }
      if (ready) {
        return;
      }
      if (System.nanoTime() - deadline > 0) {
        throw failure(
            "%s did not answer within ready_timeout (%s s)"
                .formatted(health, Numbers.rounded(config.readyPatience().toMillis() / 1e3)));
      }
      Thread.sleep(POLL_MS);
    }
  }

  /** For after each point. */
  public void requireRunning() throws Failure {
    Process started = requireNonNull(process);
    if (!started.isAlive() && !health.passes() && !health.passes()) {
      throw failure(
          started.exitValue() == 0
              ? "it stopped answering"
              : "it ended with status " + started.exitValue());
    }
  }

  /** A failure with the end of the commands' output, all of which is then kept. */
  public Failure failure(String cause) {
    keepLog = true;
    String tail = tail();
    return new Failure(tail.isEmpty() ? cause : cause + "; its output ends: " + tail);
  }

  /** Where the commands' output is, if a failure has kept it. */
  public Optional<Path> keptLog() {
    return Optional.of(log).filter(unused -> keepLog);
  }

  /** Returns once the server and its children have ended, so that the next finds the GPUs free. */
  public void stop() throws IOException, InterruptedException {
    if (process != null) {
      try {
        end();
        awaitDown();
      } finally {
        Runtime.getRuntime().removeShutdownHook(onExit);
      }
    }
    if (!keepLog) {
      Files.deleteIfExists(log);
    }
  }

  private void end() throws InterruptedException {
    List<ProcessHandle> family = family(requireNonNull(process));
    try {
      runStopCommand();
      family.forEach(ProcessHandle::destroy);
      await(() -> family.stream().noneMatch(ManagedServer::isRunning));
    } finally {
      family.forEach(ProcessHandle::destroyForcibly);
    }
    await(() -> family.stream().noneMatch(ManagedServer::isRunning));
  }

  private void stopAtExit() {
    try {
      end();
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
  }

  /** Returns whether there is one. Its status says little, as the server may be gone already. */
  private boolean runStopCommand() throws InterruptedException {
    if (config.stop() == null) {
      return false;
    }
    try {
      Process stop = launch(config.stop());
      if (!stop.waitFor(config.stopPatience().toMillis(), TimeUnit.MILLISECONDS)) {
        family(stop).forEach(ProcessHandle::destroyForcibly);
      }
      return true;
    } catch (Failure cannotRun) {
      return false;
    }
  }

  private Process launch(CommandTemplate command) throws Failure {
    List<String> arguments = command.arguments(values);
    ProcessBuilder builder =
        new ProcessBuilder(arguments)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(log.toFile()));
    builder.environment().putAll(config.environment(values));
    try {
      Process started = builder.start();
      started.getOutputStream().close();
      return started;
    } catch (IOException cannotRun) {
      throw new Failure(
          "the program %s cannot be run; check that it exists and is executable"
              .formatted(Words.quote(arguments.get(0))));
    }
  }

  private boolean awaitDown() throws InterruptedException {
    return await(() -> !health.passes());
  }

  private boolean await(BooleanSupplier condition) throws InterruptedException {
    long deadline = System.nanoTime() + config.stopPatience().toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        return false;
      }
      Thread.sleep(POLL_MS);
    }
    return true;
  }

  private static List<ProcessHandle> family(Process leader) {
    return Stream.concat(
            Stream.of(leader.toHandle()), leader.isAlive() ? leader.descendants() : Stream.empty())
        .toList();
  }

  /**
   * In a container, nothing may ever collect an orphan that has ended. Such a one has no command.
   */
  private static boolean isRunning(ProcessHandle handle) {
    return handle.isAlive() && handle.info().command().isPresent();
  }

  private String tail() {
    try (RandomAccessFile file = new RandomAccessFile(log.toFile(), "r")) {
      byte[] bytes = new byte[(int) Math.min(file.length(), TAIL_BYTES)];
      file.seek(file.length() - bytes.length);
      file.readFully(bytes);
      List<String> lines =
          new String(bytes, UTF_8)
              .replaceAll("\\e\\[[\\d;]*[A-Za-z]", "")
              .lines()
              .filter(line -> !line.isBlank())
              .toList();
      return lines.stream()
          .skip(Math.max(0, lines.size() - TAIL_LINES))
          .map(line -> Words.safe(Words.shorten(line.strip(), LONGEST_LINE)))
          .collect(joining(" / "));
    } catch (IOException unreadable) {
      return "";
    }
  }
}
