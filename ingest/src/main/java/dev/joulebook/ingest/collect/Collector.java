package dev.joulebook.ingest.collect;

import dev.joulebook.ingest.meters.MeterSource;
import dev.joulebook.ingest.meters.UsageCounters;
import dev.joulebook.model.Times;
import java.io.Closeable;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The agent: reads each source on a thread of its own, and relays the samples. */
public final class Collector implements Closeable {
  private final Relay relay;
  private final List<Thread> pollers;

  /** Starts at once, and closes the relay with itself. */
  public Collector(
      List<MeterSource> sources,
      List<UsageCounters> servers,
      Relay relay,
      Clock clock,
      Consumer<String> notes) {
    this.relay = relay;
    pollers =
        Stream.concat(
                sources.stream()
                    .map(
                        source ->
                            new Poller(
                                    source,
                                    () -> Times.nanos(clock.instant()),
                                    relay::offer,
                                    relay::clockSkewMs,
                                    notes)
                                .start()),
                servers.stream()
                    .map(server -> UsagePoller.start(server, clock, relay::offer, notes)))
            .toList();
  }

  @Override
  public void close() throws IOException {
    pollers.forEach(Thread::interrupt);
    relay.close();
  }
}
