package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.cli.Main;
import dev.joulebook.server.cluster.TestBroker;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** {@code serve} on a thread of this JVM, from when it is healthy until it is closed. */
class ServeThread implements AutoCloseable {
  final int metricsPort = TestBroker.freePort();
  final int httpPort = TestBroker.freePort();
  final StringWriter log = new StringWriter();
  private final Thread thread;

  ServeThread(Product product, List<Object> mode, Object... options) throws Exception {
    Object[] words =
        Stream.of(
                List.<Object>of("serve", "--metrics-port", metricsPort, "--http-port", httpPort),
                mode,
                Arrays.asList(options))
            .flatMap(List::stream)
            .toArray();
    thread =
        new Thread(
            () -> Main.run(new PrintWriter(log), new PrintWriter(log), product.arguments(words)));
    thread.start();
    Await.until(
        () -> {
          if (!thread.isAlive()) {
            throw new IllegalStateException("serve ended: " + log);
          }
          Await.get(metricsPort, "/health");
        });
  }

  String url() {
    return "http://127.0.0.1:" + httpPort;
  }

  /** Asks once, as Ctrl-C does. The limit only ends a hang. */
  static void stop(Thread command) {
    command.interrupt();
    try {
      command.join(Await.LIMIT.toMillis());
    } catch (InterruptedException interrupted) {
      throw new IllegalStateException(interrupted);
    }
    assertThat(command.isAlive())
        .as(() -> "still running, at " + Arrays.toString(command.getStackTrace()))
        .isFalse();
  }

  @Override
  public void close() {
    stop(thread);
  }
}
