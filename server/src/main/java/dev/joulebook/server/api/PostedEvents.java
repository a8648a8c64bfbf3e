package dev.joulebook.server.api;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.joulebook.ingest.api.ApiClient;
import dev.joulebook.ingest.importing.StagedImport;
import dev.joulebook.jobs.Messages;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Barrier;
import dev.joulebook.model.event.BatchReader;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.Reject;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The events of one request's body.
 *
 * @param messages for Kafka: the events, and a reject for each line that cannot be read
 * @param rejects of the first bad lines
 */
record PostedEvents(List<Event> events, List<byte[]> messages, int badLines, List<Reject> rejects) {
  /** Lines of JSON. The same body always gives the same rejects, so sending it again adds none. */
  static PostedEvents ofLines(byte[] body) throws IOException {
    String origin = "http:" + new Fingerprint().add(new String(body, ISO_8859_1)).hex();
    List<Event> events = new ArrayList<>();
    List<Event> faults = new ArrayList<>();
    // The time only dates deletions, which are refused.
    int badLines =
        Messages.decodeLines(body, origin, Times.END - Times.SECOND, events::add, faults::add);
    requirePublic(events);
    List<byte[]> messages = new ArrayList<>();
    try (StagedImport staged =
        StagedImport.verbatim(Stream.concat(faults.stream(), events.stream())::forEach)) {
      staged.context().eachMessage(messages::add);
      staged.load().eachMessage(messages::add);
    }
    return new PostedEvents(events, messages, badLines, Event.only(Reject.class, faults));
  }

  /** A command's binary batches, each after its length. They go to Kafka as they are. */
  static PostedEvents ofBatches(byte[] body) {
    List<byte[]> messages = new ArrayList<>();
    List<Event> events = new ArrayList<>();
    for (ByteBuffer rest = ByteBuffer.wrap(body); rest.hasRemaining(); ) {
      int length = rest.remaining() < Integer.BYTES ? 0 : rest.getInt();
      if (length <= 0 || length > rest.remaining()) {
        throw notBatches();
      }
      byte[] message = new byte[length];
      rest.get(message);
      if (!BatchReader.isBatch(message)) {
        throw notBatches();
      }
      events.addAll(BatchReader.read(message));
      messages.add(message);
    }
    requirePublic(events);
    return new PostedEvents(events, messages, 0, List.of());
  }

  private static void requirePublic(List<Event> events) {
    if (events.stream().anyMatch(event -> event instanceof Deletion || event instanceof Barrier)) {
      throw new ApiException(
          403,
          "deletion and barrier events cannot be posted; to remove a run, use joulebook delete");
    }
  }

  private static ApiException notBatches() {
    return new ApiException(
        400, "the body is not a command's batches; send JSON Lines as " + ApiClient.JSON_LINES);
  }
}
