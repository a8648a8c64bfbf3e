package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.server.cluster.TestBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A benchmark's serve. It heals from most faults, so one that it logs fails the benchmark. */
final class MeasuredServe implements AutoCloseable {
  final int metricsPort = TestBroker.freePort();
  final int sqlPort = TestBroker.freePort();
  final int httpPort = TestBroker.freePort();
  final Process process;
  private final Path log;

  /** Returns once it is healthy. */
  MeasuredServe(String launcher, Path warehouse) throws Exception {
    log = warehouse.resolveSibling(warehouse.getFileName() + ".log");
    process =
        new ProcessBuilder(
                launcher,
                "serve",
                "--warehouse=" + warehouse,
                "--kafka-port=0",
                "--metrics-port=" + metricsPort,
                "--sql-port=" + sqlPort,
                "--http-port=" + httpPort)
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      Await.until(() -> Await.get(metricsPort, "/health"));
    } catch (Exception | AssertionError never) {
      process.destroy();
      throw new IllegalStateException(Files.readString(log), never);
    }
  }

  @Override
  public void close() throws IOException {
    process.destroy();
    process.onExit().join();
    assertThat(Files.readAllLines(log))
        .filteredOn(line -> line.matches("\\S+ (ERROR|WARNING) .*"))
        .isEmpty();
  }
}
