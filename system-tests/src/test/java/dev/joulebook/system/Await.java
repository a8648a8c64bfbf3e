package dev.joulebook.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLConnection;
import java.time.Duration;

/**
 * Waits for what another thread or process will do. The limit only ends a hang; it measures
 * nothing.
 */
final class Await {
  static final Duration LIMIT = Duration.ofMinutes(3);

  @FunctionalInterface
  interface Check {
    void run() throws Exception;
  }

  private Await() {}

  static void until(Check check) throws Exception {
    until(LIMIT, check);
  }

  static void until(Duration limit, Check check) throws Exception {
    long deadline = System.nanoTime() + limit.toNanos();
    while (true) {
      try {
        check.run();
        return;
      } catch (AssertionError | IOException notYet) {
        if (System.nanoTime() - deadline > 0) {
          throw notYet;
        }
        Thread.sleep(250);
      }
    }
  }

  /** The body of a 200 reply from loopback. */
  static String get(int port, String path) throws IOException {
    URLConnection connection =
        URI.create("http://127.0.0.1:" + port + path).toURL().openConnection();
    connection.setReadTimeout((int) LIMIT.toMillis());
    try (InputStream body = connection.getInputStream()) {
      return new String(body.readAllBytes(), UTF_8);
    }
  }
}
