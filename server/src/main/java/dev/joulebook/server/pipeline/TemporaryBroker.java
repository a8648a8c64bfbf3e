package dev.joulebook.server.pipeline;

import dev.joulebook.files.Disk;
import dev.joulebook.server.cluster.EmbeddedKafka;
import dev.joulebook.server.cluster.KafkaAddress;
import dev.joulebook.server.runtime.AsyncResource;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

/** A command's own broker, which runs only while it is needed. One thread uses it. */
final class TemporaryBroker implements Closeable {
  private final Path folder;
  private AsyncResource<EmbeddedKafka> broker;
  private CompletableFuture<?> stopping = CompletableFuture.completedFuture(null);

  TemporaryBroker(Path folder, boolean eager) {
    this.folder = folder;
    broker = next(eager);
  }

  KafkaAddress address() {
    stopping.join();
    return broker.get().address();
  }

  /** Stops it and frees its disk in the background. Another starts if one is asked for. */
  void discard() {
    AsyncResource<EmbeddedKafka> old = broker;
    broker = next(false);
    stopping =
        CompletableFuture.runAsync(
            () -> {
              try {
                old.close();
                Disk.deleteTree(folder);
              } catch (IOException failure) {
                throw new UncheckedIOException(failure);
              }
            },
            stop -> new Thread(stop, "stop Kafka").start());
  }

  @Override
  public void close() throws IOException {
    stopping.join();
    broker.close();
  }

  private AsyncResource<EmbeddedKafka> next(boolean eager) {
    return new AsyncResource<>("Kafka", eager, () -> EmbeddedKafka.temporary(folder));
  }
}
