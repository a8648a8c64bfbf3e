package dev.joulebook.model.event;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * Reads what {@link BatchWriter} wrote, in this release or an earlier one. Anyone may publish, so
 * {@link EventReader} checks each event's fields as it does those of JSON.
 */
public final class BatchReader {
  /** Of one message. More would bury the rejects that matter, and fill the memory. */
  public static final int MOST_FAULTS = 10_000;

  /** Splits a message into events, and judges no value. Damaged bytes make it throw. */
  interface Decoder {
    boolean hasNext() throws IOException;

    /** Takes the next event's bytes; what it returns then checks the values. */
    Supplier<Event> next() throws IOException;
  }

  private BatchReader() {}

  public static boolean isBatch(byte[] message) {
    return message.length > 0
        && (message[0] == BatchWriter.FORMAT || message[0] == LegacyBatch.FORMAT);
  }

  /** All of a message's events, or the fault of the first bad one. */
  public static List<Event> read(byte[] message) {
    return read(
        message,
        event -> event,
        (number, fault) -> {
          throw fault;
        });
  }

  /**
   * A message's good events, as {@code admit} returns them; {@code bad} gets each other's number,
   * from 1, and its fault. Damaged bytes are thrown instead, as nothing then says where an event
   * starts.
   */
  public static List<Event> read(
      byte[] message, UnaryOperator<Event> admit, BiConsumer<Integer, BadInputException> bad) {
    List<Event> events = new ArrayList<>();
    Map<Integer, BadInputException> faults = new TreeMap<>();
    try {
      Decoder decoder =
          message[0] == LegacyBatch.FORMAT ? new LegacyBatch(message) : new AvroBatch(message);
      for (int number = 1; decoder.hasNext(); number++) {
        Supplier<Event> event = decoder.next();
        try {
          events.add(admit.apply(event.get()));
        } catch (BadInputException fault) {
          if (faults.size() < MOST_FAULTS) {
            faults.put(number, fault);
          }
        }
      }
    } catch (IOException | RuntimeException damaged) {
      throw new BadInputException(
          Code.MALFORMED,
          "a damaged binary batch; import it again, or send events as JSON, one a line");
    }
    faults.forEach(bad);
    return events;
  }
}
