package dev.joulebook.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.event.BatchReader;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventColumns;
import dev.joulebook.model.event.EventLimits;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.Reject;
import dev.joulebook.model.result.FlagCode;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decodes Kafka messages. Whatever a message holds, this returns: bad lines become rejects. */
public final class Messages {
  private static final Pattern RUN =
      Pattern.compile("\"run\"\\s*:\\s*\"([^\"\\\\\\p{Cntrl}]{1,512})\"");
  // More than this is not JSON Lines at all, and would bury the rejects that matter.
  private static final int MOST_REJECTS = BatchReader.MOST_FAULTS;

  private Messages() {}

  static void decode(KafkaMessage message, Consumer<Event> events) {
    decode(message, events, columns -> columns.events().forEach(events));
  }

  /** The same, and leaves in columns the events that came so. */
  static void decode(KafkaMessage message, Consumer<Event> events, Consumer<EventColumns> columns) {
    byte[] bytes = message.value();
    if (bytes == null || bytes.length == 0) {
      reject(
          message.origin(),
          1,
          Code.MALFORMED,
          "the message is empty; send one event a line",
          "",
          events);
      return;
    }
    if (bytes.length > EventReader.LONGEST_MESSAGE) {
      String reason = "the message is over 8 MiB; send its events in several messages";
      reject(
          message.origin(), 1, Code.TOO_LARGE, reason, new String(bytes, 0, 4096, UTF_8), events);
      return;
    }
    if (BatchReader.isBatch(bytes)) {
      batch(message, bytes, events, columns);
    } else {
      int unused = decodeLines(bytes, message.origin(), message.publishedAt(), events, events);
    }
  }

  /**
   * Decodes JSON Lines, and returns how many were bad.
   *
   * @param origin where rejects say that the lines came from
   * @param faults takes the rejects, and the flags for the runs that they name
   */
  public static int decodeLines(
      byte[] bytes,
      String origin,
      long publishedAt,
      Consumer<Event> events,
      Consumer<Event> faults) {
    int number = 0;
    int rejects = 0;
    for (int start = 0, end = 0; start < bytes.length; start = ++end) {
      while (end < bytes.length && bytes[end] != '\n') {
        end++;
      }
      number++;
      String line = new String(bytes, start, end - start, UTF_8);
      if (line.isBlank()) {
        continue;
      }
      Event event;
      try {
        requireUtf8(line, ByteBuffer.wrap(bytes, start, end - start));
        event = admitted(EventReader.read(line), publishedAt);
      } catch (RuntimeException fault) {
        BadInputException bad = explain(fault);
        if (++rejects <= MOST_REJECTS) {
          String last = rejects == MOST_REJECTS ? " (later bad lines here are not listed)" : "";
          reject(origin, number, bad.code(), bad.reason() + last, line, faults);
        }
        continue;
      }
      events.accept(event);
    }
    return rejects;
  }

  private static void batch(
      KafkaMessage message, byte[] bytes, Consumer<Event> events, Consumer<EventColumns> columns) {
    BiConsumer<Integer, BadInputException> rejecting =
        (number, bad) -> reject(message.origin(), number, bad.code(), bad.reason(), "", events);
    BatchReader.Contents all;
    try {
      all = BatchReader.read(bytes, event -> admitted(event, message.publishedAt()), rejecting);
    } catch (RuntimeException fault) {
      rejecting.accept(1, explain(fault));
      return;
    }
    all.single().forEach(events);
    all.columns().forEach(columns);
  }

  private static Event admitted(Event event, long publishedAt) {
    Event stamped = event instanceof Deletion deletion ? deletion.at(publishedAt) : event;
    EventLimits.check(stamped);
    return stamped;
  }

  private static BadInputException explain(RuntimeException fault) {
    return fault instanceof BadInputException known
        ? known
        : new BadInputException(Code.MALFORMED, "not an event; see docs/events.md");
  }

  private static void requireUtf8(String decoded, ByteBuffer bytes) {
    try {
      if (decoded.indexOf('\uFFFD') >= 0) {
        UTF_8.newDecoder().decode(bytes);
      }
    } catch (CharacterCodingException notText) {
      throw new BadInputException(Code.MALFORMED, "not UTF-8 text; send events as JSON in UTF-8");
    }
  }

  private static void reject(
      String origin, int line, Code code, String reason, String text, Consumer<Event> events) {
    String run = runNamedIn(text);
    String id = new Fingerprint().add(origin).add(line).add(text).hex();
    events.accept(new Reject(id, origin, line, code.name(), reason, run));
    if (run != null) {
      events.accept(
          FlagCode.REJECTED_ROWS.on(
              run,
              "Events of this run could not be read; see the rejects view, and publish them again."));
    }
  }

  private static @Nullable String runNamedIn(String line) {
    Matcher named = RUN.matcher(line);
    try {
      return named.find() ? Fields.nameOf("run", named.group(1)) : null;
    } catch (BadInputException noName) {
      return null;
    }
  }
}
