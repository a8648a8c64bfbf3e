package dev.joulebook.server.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joulebook.ingest.importing.Progress;
import dev.joulebook.ingest.importing.StagedImport;
import dev.joulebook.ingest.importing.StagedMessages;
import dev.joulebook.ingest.kafka.Publisher;
import dev.joulebook.model.event.Deletion;
import dev.joulebook.model.event.EventWriter;
import java.io.IOException;
import java.util.List;

/**
 * Publishes a staged import, in its two parts. Each returns once the broker has acknowledged it.
 */
final class Delivery {
  /** Neighbouring events then share a row group, so a run or a minute lies in few. */
  private static final long LONGEST_STRETCH_BYTES = 8 << 20;

  private static final int LEAST_STRETCHES = 16;

  private final StagedImport staged;
  private final Publisher publisher;
  private final Progress progress;
  private final long totalBytes;
  private long sentBytes;
  private long stretchEnd;

  Delivery(StagedImport staged, Publisher publisher, Progress progress) {
    this.staged = staged;
    this.publisher = publisher;
    this.progress = progress;
    totalBytes = staged.context().bytes() + staged.load().bytes();
  }

  void publishContext() throws IOException {
    publish(staged.context());
  }

  void publishLoad() throws IOException {
    publish(staged.load());
  }

  static void publish(List<Deletion> deletions, Publisher publisher) {
    deletions.forEach(deletion -> publisher.send(EventWriter.line(deletion).getBytes(UTF_8)));
    publisher.flush();
  }

  private void publish(StagedMessages spool) throws IOException {
    long stretchBytes = Math.min(LONGEST_STRETCH_BYTES, spool.bytes() / LEAST_STRETCHES);
    spool.eachMessage(
        message -> {
          if (sentBytes < stretchEnd) {
            publisher.sendBeside(message);
          } else {
            publisher.send(message);
            stretchEnd = sentBytes + stretchBytes;
          }
          sentBytes += message.length;
          progress.step("Publishing", sentBytes, totalBytes);
        });
    publisher.flush();
  }
}
