package dev.joulebook.model.event;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Fields;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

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

    /** Returns the next event's JSON line, or else puts its fields in the map and returns null. */
    @Nullable String next(Map<String, @Nullable Object> fields) throws IOException;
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
    Map<String, @Nullable Object> values = new HashMap<>(64);
    Fields fields = new Fields(values, null);
    try {
      Decoder decoder =
          message[0] == LegacyBatch.FORMAT ? new LegacyBatch(message) : new AvroBatch(message);
      for (int number = 1; decoder.hasNext(); number++) {
        values.clear();
        String line = decoder.next(values);
        try {
          events.add(admit.apply(line == null ? EventReader.read(fields) : EventReader.read(line)));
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
