package dev.joulebook.server.calls;

import dev.joulebook.ingest.importing.calls.CallSink;
import dev.joulebook.ingest.importing.calls.Tally;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.event.BatchWriter;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.Reject;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The events that are made of some spans or log entries, as messages for our topic. */
public final class CallBatch implements CallSink {
  private static final int MESSAGE_BYTES = 256 << 10;

  /** Of one origin. More would bury the rejects that matter; all are counted. */
  private static final int MOST_REJECTS = 1000;

  private final BatchWriter message = new BatchWriter();
  private final List<byte[]> full = new ArrayList<>();
  private final long[] counts = new long[Tally.values().length];
  private final List<Reject> rejects = new ArrayList<>();
  private Supplier<String> source = () -> "";
  private @Nullable String origin;
  private long line;

  /**
   * Says where the next records come from. It is asked only for a reject, and must be repeatable.
   */
  public void from(Supplier<String> place) {
    source = place;
    origin = null;
    line = 1;
    rejects.clear();
  }

  /** Lets go of the input, which the place that {@link #from} was given may hold. */
  public void end() {
    source = () -> "";
  }

  @Override
  public void accept(Event event) {
    message.add(event);
    if (message.size() >= MESSAGE_BYTES) {
      full.add(message.message());
      message.clear();
    }
  }

  @Override
  @SuppressWarnings("EnumOrdinal") // This is done for every span.
  public void count(Tally tally) {
    counts[tally.ordinal()]++;
  }

  @Override
  public void reject(BadInputException fault) {
    count(Tally.REJECTED);
    if (rejects.size() < MOST_REJECTS) {
      origin = origin == null ? source.get() : origin;
      String id = new Fingerprint().add(origin).add(rejects.size()).hex();
      Reject reject = new Reject(id, origin, line, fault.code().name(), fault.reason(), null);
      rejects.add(reject);
      accept(reject);
    }
  }

  @Override
  public void atLine(long number) {
    line = number;
  }

  @SuppressWarnings("EnumOrdinal")
  public long total(Tally tally) {
    return counts[tally.ordinal()];
  }

  /** The first of those since {@link #from}. */
  public List<Reject> rejects() {
    return List.copyOf(rejects);
  }

  List<byte[]> messages() {
    return message.size() == 0
        ? full
        : Stream.concat(full.stream(), Stream.of(message.message())).toList();
  }
}
