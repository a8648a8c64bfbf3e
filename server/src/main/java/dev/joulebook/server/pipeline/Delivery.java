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
  private final StagedImport staged;
  private final Publisher publisher;
  private final Progress progress;
  private final long totalBytes;
  private long sentBytes;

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
    spool.eachMessage(
        message -> {
          publisher.send(message);
          sentBytes += message.length;
          progress.step("Publishing", sentBytes, totalBytes);
        });
    publisher.flush();
  }
}
