package dev.joulebook.ingest.importing;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.event.BatchReader;
import dev.joulebook.model.event.BatchWriter;
import dev.joulebook.model.event.Call;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventColumns;
import dev.joulebook.model.event.EventSchema;
import dev.joulebook.model.event.FlatEvent;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.Hold;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Reject;
import dev.joulebook.model.event.RunFact;
import dev.joulebook.model.event.ServiceVerdict;
import dev.joulebook.model.event.Span;
import dev.joulebook.model.table.ColumnVector;
import dev.joulebook.model.table.Table;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Kafka messages, held in a temporary file so that an import of any size can be checked first. */
public final class StagedMessages implements Closeable {
  /** A message ends with the event, or the slice of them, that makes it about this long. */
  public static final int MESSAGE_BYTES = 256 << 10;

  /** Where in the archive its events could be already. */
  static final class Contents {
    final Set<String> hosts = new HashSet<>();
    final Set<String> meters = new HashSet<>();

    /** Those of events that are stored as columns. */
    final Map<Table, Reach> tables = new EnumMap<>(Table.class);

    long readings;
    long earliestReading = Long.MAX_VALUE;
    long latestReading = Long.MIN_VALUE;
    boolean hasFacts;
    boolean hasCalls;
  }

  /**
   * How many events a table gets and, if it has a folder for each day, of which hosts and times.
   */
  static final class Reach {
    /** For production traffic, these are services. */
    final Set<String> hosts = new HashSet<>();

    long count;
    long earliest = Long.MAX_VALUE;
    long latest = Long.MIN_VALUE;

    private void add(String host, long instant) {
      hosts.add(host);
      earliest = Math.min(earliest, instant);
      latest = Math.max(latest, instant);
    }
  }

  private record Spilled(SpillFile.Place place, int events) {}

  private static final ClassValue<Table> TABLES =
      new ClassValue<>() {
        @Override
        protected Table computeValue(Class<?> record) {
          return Table.of(record);
        }
      };

  private final BatchWriter message = new BatchWriter();
  private int eventsInMessage;
  private List<Spilled> spilled = new ArrayList<>();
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
    Map<String, Long> counts = new TreeMap<>();
    if (contents.readings > 0) {
      counts.put("reading", contents.readings);
    }
    contents.tables.forEach((table, reach) -> counts.put(noun(table), reach.count));
    counts.remove(noun(Table.REJECTS));
    return counts;
  }

  private static String noun(Table table) {
    return switch (table) {
      case USAGE -> "usage interval";
      case HOSTS -> "host rate";
      case OWNERS -> "owner rule";
      case SERVICE_VERDICTS -> "verdict";
      case GAUGES -> "gauge value";
      default -> EventSchema.typeOf(table.row()).replace('_', ' ');
    };
  }

  boolean hasCalls() {
    return contents.hasCalls;
  }

  public boolean hasReadingBefore(long instant) {
    return contents.earliestReading < instant;
  }

  void add(Event event) {
    if (event instanceof PowerSample sample) {
      contents.readings++;
      contents.hosts.add(sample.host());
      contents.meters.add(sample.meter());
      contents.earliestReading = Math.min(contents.earliestReading, sample.sampledAt());
      contents.latestReading = Math.max(contents.latestReading, sample.sampledAt());
    } else if (event instanceof RunFact) {
      contents.hasFacts = true;
    } else if (event instanceof Reject || event instanceof FlatEvent) {
      Reach reach =
          contents.tables.computeIfAbsent(TABLES.get(event.getClass()), unused -> new Reach());
      reach.count++;
      if (event instanceof Gauge gauge) {
        reach.add(gauge.host(), gauge.sampledAt());
      } else if (event instanceof Hold hold) {
        reach.add(hold.host(), hold.validFrom());
      } else if (event instanceof Call call) {
        reach.add(call.service(), call.endedAt());
        contents.hasCalls = true;
      } else if (event instanceof Span span) {
        reach.add(span.service(), span.endedAt());
        contents.hasCalls |= span.modelCall();
      } else if (event instanceof ServiceVerdict verdict) {
        reach.hosts.add(verdict.service());
      }
    }
    message.add(event);
    count(1);
  }

  void add(EventColumns.Slice rows) {
    if (rows.columns().type() == Call.class) {
      Reach reach = contents.tables.computeIfAbsent(Table.CALLS, unused -> new Reach());
      ColumnVector services = rows.columns().vector("service");
      ColumnVector endedAt = rows.columns().vector("ended_at");
      for (int row = rows.from(); row < rows.to(); row++) {
        reach.add((String) requireNonNull(services.get(row)), endedAt.number(row));
      }
      reach.count += rows.size();
      contents.hasCalls = true;
    }
    message.add(rows);
    count(rows.size());
  }

  private void count(int events) {
    eventsInMessage += events;
    if (message.size() >= MESSAGE_BYTES) {
      spill();
    }
  }

  private void spill() {
    if (eventsInMessage > 0) {
      spilled.add(new Spilled(file.put(ByteBuffer.wrap(message.message())), eventsInMessage));
      message.clear();
      eventsInMessage = 0;
    }
  }

  public void eachEvent(Consumer<Event> visitor) {
    eachMessage(bytes -> BatchReader.read(bytes).forEach(visitor));
  }

  /** Keeps the order of the others. */
  void removeIf(Predicate<Event> unwanted) {
    rewrite(new BitSet(), event -> unwanted.test(event) ? null : event);
  }

  /** Positions are counted from 0, in the order of {@link #eachEvent}. */
  void remove(BitSet positions) {
    if (!positions.isEmpty()) {
      rewrite(positions, event -> event);
    }
  }

  void replaceAll(Function<Event, @Nullable Event> change) {
    rewrite(new BitSet(), change);
  }

  private void rewrite(BitSet removed, Function<Event, @Nullable Event> change) {
    spill();
    List<Spilled> messages = spilled;
    try (SpillFile old = file) {
      file = new SpillFile();
      spilled = new ArrayList<>();
      contents = new Contents();
      int first = 0;
      for (Spilled each : messages) {
        BitSet gone = removed.get(first, first + each.events());
        first += each.events();
        List<Event> events =
            gone.cardinality() == each.events()
                ? List.of()
                : BatchReader.read(old.bytes(each.place()));
        for (int i = gone.nextClearBit(0); i < events.size(); i = gone.nextClearBit(i + 1)) {
          Optional.ofNullable(change.apply(events.get(i))).ifPresent(this::add);
        }
      }
    } catch (IOException failure) {
      throw new UncheckedIOException("cannot read the temporary folder; set TMPDIR", failure);
    }
  }

  public long bytes() {
    return spilled.stream().mapToLong(each -> each.place().length()).sum() + message.size();
  }

  public void eachMessage(Consumer<byte[]> visitor) {
    spilled.forEach(each -> visitor.accept(file.bytes(each.place())));
    if (message.size() > 0) {
      visitor.accept(message.message());
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
