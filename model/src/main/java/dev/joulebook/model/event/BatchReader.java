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
    /** Call it once for each event. */
    boolean hasNext() throws IOException;

    /** Takes the next event's bytes; what it returns then checks the values. */
    Supplier<Event> next() throws IOException;

    /** Those that it has passed, unchecked. */
    default List<EventColumns> columns() {
      return List.of();
    }
  }

  /** A message's good events: those that came one by one, and those that came in columns. */
  public record Contents(List<Event> single, List<EventColumns> columns) {
    public List<Event> events() {
      List<Event> events = new ArrayList<>(single);
      columns.forEach(each -> events.addAll(each.events()));
      return events;
    }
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
            })
        .events();
  }

  /**
   * A message's good events, the single ones as {@code admit} returns them; {@code bad} gets each
   * other's number, from 1, and its fault. Damaged bytes are thrown instead, as nothing then says
   * where an event starts.
   */
  public static Contents read(
      byte[] message, UnaryOperator<Event> admit, BiConsumer<Integer, BadInputException> bad) {
    Contents contents = new Contents(new ArrayList<>(), new ArrayList<>());
    Map<Integer, BadInputException> faults = new TreeMap<>();
    try {
      Decoder decoder =
          message[0] == LegacyBatch.FORMAT ? new LegacyBatch(message) : new AvroBatch(message);
      int number = 1;
      for (; decoder.hasNext(); number++) {
        Supplier<Event> event = decoder.next();
        try {
          contents.single.add(admit.apply(event.get()));
        } catch (BadInputException fault) {
          note(number, fault, faults);
        }
      }
      for (EventColumns sent : decoder.columns()) {
        contents.columns.add(goodRows(sent, number, faults));
        number += sent.size();
      }
    } catch (IOException | RuntimeException damaged) {
      throw new BadInputException(
          Code.MALFORMED,
          "a damaged binary batch; import it again, or send events as JSON, one a line");
    }
    faults.forEach(bad);
    return contents;
  }

  private static EventColumns goodRows(
      EventColumns sent, int firstNumber, Map<Integer, BadInputException> faults) {
    @Nullable BadInputException[] ofRows = ColumnRules.check(sent);
    ColumnRules.compute(sent);
    EventColumns good = new EventColumns(sent.type());
    int from = 0;
    for (int row = 0; row < ofRows.length; row++) {
      BadInputException fault = ofRows[row];
      if (fault != null) {
        note(firstNumber + row, fault, faults);
        good.addAll(new EventColumns.Slice(sent, from, row));
        from = row + 1;
      }
    }
    if (from == 0) {
      return sent;
    }
    good.addAll(new EventColumns.Slice(sent, from, sent.size()));
    return good;
  }

  private static void note(
      int number, BadInputException fault, Map<Integer, BadInputException> faults) {
    if (faults.size() < MOST_FAULTS) {
      faults.put(number, fault);
    }
  }
}
