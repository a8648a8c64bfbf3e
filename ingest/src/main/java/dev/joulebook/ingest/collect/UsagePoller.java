package dev.joulebook.ingest.collect;

import dev.joulebook.ingest.meters.UsageCounters;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Event;
import java.time.Clock;
import java.util.Objects;
import java.util.function.Consumer;

/** Reads one server's counters on a thread of its own. */
final class UsagePoller {
  private UsagePoller() {}

  /** Interrupt the thread to stop it. */
  static Thread start(
      UsageCounters counters, Clock clock, Consumer<Event> events, Consumer<String> notes) {
    Thread thread =
        new Thread(
            () -> {
              String problem = null;
              try {
                while (true) {
                  UsageCounters.Outcome outcome = counters.read(Times.nanos(clock.instant()));
                  outcome.usage().forEach(events);
                  if (!Objects.equals(outcome.problem(), problem)) {
                    problem = outcome.problem();
                    notes.accept(
                        problem == null ? counters.label() + " is answering again" : problem);
                  }
                  Thread.sleep(counters.interval().toMillis());
                }
              } catch (InterruptedException stopped) {
                Thread.currentThread().interrupt();
              }
            },
            counters.label());
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}
