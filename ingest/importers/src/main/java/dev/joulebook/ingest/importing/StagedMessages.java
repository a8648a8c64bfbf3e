package dev.joulebook.ingest.importing;

import dev.joulebook.model.event.BatchReader;
import dev.joulebook.model.event.BatchWriter;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.FlatEvent;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.Hold;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Reject;
import dev.joulebook.model.event.RunFact;
import dev.joulebook.model.table.Table;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Kafka messages, held in a temporary file so that an import of any size can be checked first. */
public final class StagedMessages implements Closeable {
  private static final int MESSAGE_BYTES = 256 << 10;

  /** Where in the archive its events could be already. */
  static final class Contents {
    final Set<String> hosts = new HashSet<>();
    final Set<String> meters = new HashSet<>();

    /** Those of events that are stored as columns, with the events' type. */
    final Map<Table, String> tables = new EnumMap<>(Table.class);

    /** When its holds begin and its gauges were read. An archive has these by the million. */
    final Map<Table, LongSummaryStatistics> times = new EnumMap<>(Table.class);

    long earliestReading = Long.MAX_VALUE;
    long latestReading = Long.MIN_VALUE;
    boolean hasFacts;
  }

  private final BatchWriter message = new BatchWriter();
  private List<SpillFile.Place> places = new ArrayList<>();
  private final Map<String, Long> counts = new TreeMap<>();
  private Contents contents = new Contents();
  private SpillFile file = new SpillFile();

  StagedMessages() {}

  Contents contents() {
    return contents;
  }

  /**
   * How many readings, and events of each type that belongs to no run, it holds; by their name for
   * people.
   */
  public Map<String, Long> counts() {
    return Collections.unmodifiableMap(counts);
  }

  public boolean hasReadingBefore(long instant) {
    return contents.earliestReading < instant;
  }

  void add(Event event) {
    if (event instanceof PowerSample sample) {
      counts.merge("reading", 1L, Long::sum);
      contents.hosts.add(sample.host());
      contents.meters.add(sample.meter());
      contents.earliestReading = Math.min(contents.earliestReading, sample.sampledAt());
      contents.latestReading = Math.max(contents.latestReading, sample.sampledAt());
    } else if (event instanceof Reject) {
      contents.tables.put(Table.REJECTS, "reject");
    } else if (event instanceof RunFact) {
      contents.hasFacts = true;
    } else if (event instanceof FlatEvent flat) {
      counts.merge(flat.type().replace('_', ' ').replace("usage", "usage interval"), 1L, Long::sum);
      contents.tables.put(Table.of(flat.getClass()), flat.type());
      if (flat instanceof Hold hold) {
        noteTime(Table.HOLDS, hold.validFrom());
      } else if (flat instanceof Gauge gauge) {
        noteTime(Table.GAUGES, gauge.sampledAt());
      }
    }
    message.add(event);
    if (message.size() >= MESSAGE_BYTES) {
      places.add(file.put(ByteBuffer.wrap(message.message())));
      message.clear();
    }
  }

  private void noteTime(Table table, long instant) {
    contents.times.computeIfAbsent(table, unused -> new LongSummaryStatistics()).accept(instant);
  }

  /** Keeps the order of the others. */
  void removeIf(Predicate<Event> unwanted) {
    try (StagedMessages all = new StagedMessages()) {
      all.file = file;
      all.places = places;
      byte[] last = message.size() == 0 ? null : message.message();
      file = new SpillFile();
      places = new ArrayList<>();
      message.clear();
      counts.clear();
      contents = new Contents();
      Consumer<byte[]> sifting =
          bytes -> BatchReader.read(bytes).stream().filter(unwanted.negate()).forEach(this::add);
      all.eachMessage(sifting);
      Optional.ofNullable(last).ifPresent(sifting);
    } catch (IOException failure) {
      throw new UncheckedIOException("cannot read the temporary folder; set TMPDIR", failure);
    }
  }

  public long bytes() {
    return places.stream().mapToLong(SpillFile.Place::length).sum() + message.size();
  }

  public void eachMessage(Consumer<byte[]> visitor) throws IOException {
    places.forEach(place -> visitor.accept(file.bytes(place)));
    if (message.size() > 0) {
      visitor.accept(message.message());
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
