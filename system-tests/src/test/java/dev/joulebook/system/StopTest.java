package dev.joulebook.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.jobs.SettleJob;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One Ctrl-C ends serve, whatever it is doing. */
@Tag("system")
class StopTest {
  @TempDir Path folder;

  /** Flink clears an interruption that comes while it builds a job. */
  @Test
  void serveStopsWhileItBuildsAJobAndSettlesTheRunsAtItsNextStart() throws Exception {
    Product product = new Product(folder);
    int runs = 0;
    try (Serving serve = new Serving(product)) {
      Thread controller =
          Thread.getAllStackTraces().keySet().stream()
              .filter(thread -> thread.getName().equals("serve"))
              .findAny()
              .orElseThrow();
      boolean seen;
      do {
        serve.publish(List.of(new String(Events.finished("r" + runs++, 0), UTF_8)));
        seen = isSeenBuildingAJob(controller);
      } while (!seen && runs < 100);
      assertThat(seen).as("serve was caught building a job").isTrue();
    }
    try (Serving unused = new Serving(product)) {
      List<String> all = List.of(Integer.toString(runs));
      Await.until(
          () ->
              assertThat(product.sql("SELECT count(*) FROM runs WHERE state = 'complete'"))
                  .isEqualTo(all));
    }
  }

  @Test
  void serveStopsQuietlyWhileItsBrokerStarts() throws Exception {
    Product product = new Product(folder);
    AtomicReference<Product.Outcome> outcome = new AtomicReference<>();
    Thread serve =
        new Thread(
            () ->
                outcome.set(
                    product.attempt(
                        "serve", "--kafka-port", 0, "--metrics-port", 0, "--sql-port", 0)));
    serve.start();
    while (serve.isAlive()
        && !Files.exists(product.warehouse.resolve(".serve/kafka/meta.properties"))) {
      Thread.sleep(1);
    }
    ServeThread.stop(serve);
    assertThat(outcome.get().status()).as(outcome.get().err()).isZero();
    assertThat(outcome.get().err()).doesNotContain("fail", "trying again");
  }

  private static boolean isSeenBuildingAJob(Thread thread) throws InterruptedException {
    for (int looks = 0; looks < 2000; looks++) {
      if (Arrays.stream(thread.getStackTrace())
          .anyMatch(frame -> frame.getClassName().equals(SettleJob.class.getName()))) {
        return true;
      }
      Thread.sleep(1);
    }
    return false;
  }
}
