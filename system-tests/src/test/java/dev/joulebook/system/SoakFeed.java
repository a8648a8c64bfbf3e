package dev.joulebook.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joulebook.ingest.kafka.KafkaAccess;
import dev.joulebook.ingest.kafka.Publisher;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Publishes the soak's events all the time, and sends again what Kafka did not acknowledge. */
final class SoakFeed {
  private static final long PAUSE_MS = 3000;

  private final KafkaAccess kafka;
  private final Random random;
  private final Thread thread = new Thread(this::run, "soak feed");
  private final List<String> acknowledged = new ArrayList<>();
  private YearMonth month;
  private YearMonth closed;
  private int slice;
  private volatile boolean stopping;

  SoakFeed(KafkaAccess kafka, YearMonth first, long seed) {
    this.kafka = kafka;
    month = first;
    random = new Random(seed);
    thread.setDaemon(true);
    thread.start();
  }

  /** A run of which Kafka has every event. */
  synchronized String newestRun() throws InterruptedException {
    while (slice == 0) {
      wait();
    }
    return SoakEvents.runOf(month, slice - 1);
  }

  /** Goes on to the next month, and returns what was published since the last call. */
  synchronized List<String> endMonth() {
    List<String> events = List.copyOf(acknowledged);
    acknowledged.clear();
    month = month.plusMonths(1);
    closed = null;
    slice = 0;
    return events;
  }

  /** From now on, it also gets late calls. */
  synchronized void noteClosed(YearMonth earlier) {
    closed = earlier;
  }

  List<String> stop() throws InterruptedException {
    stopping = true;
    thread.join();
    return endMonth();
  }

  private void run() {
    try {
      while (!stopping) {
        publishSlice();
        Thread.sleep(PAUSE_MS);
      }
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void publishSlice() throws InterruptedException {
    if (slice == SoakEvents.SLICES_IN_A_MONTH) {
      return;
    }
    List<String> events = new ArrayList<>(slice == 0 ? SoakEvents.terms(month) : List.of());
    events.addAll(SoakEvents.slice(month, slice, random));
    if (closed != null) {
      events.add(SoakEvents.lateCall(closed, slice));
    }
    // Apart, so that a run or a trace may lie on both sides of a checkpoint.
    send(events.subList(0, events.size() / 2));
    Thread.sleep(random.nextInt(700));
    send(events.subList(events.size() / 2, events.size()));
    acknowledged.addAll(events);
    slice++;
    notifyAll();
  }

  private void send(List<String> events) throws InterruptedException {
    while (true) {
      try (Publisher publisher = new Publisher(kafka)) {
        publisher.send(String.join("\n", events).getBytes(UTF_8));
        publisher.flush();
        return;
      } catch (RuntimeException away) {
        Thread.sleep(PAUSE_MS);
      }
    }
  }
}
