package dev.joulebook.server.cluster;

import dev.joulebook.files.Disk;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.storage.Storage;
import dev.joulebook.warehouse.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The files through which serve keeps its state and other commands find it. They are no part of the
 * warehouse's format. The announcement and the locks are in the warehouse's storage, and the rest
 * is on serve's machine.
 */
public record ServeFolder(Warehouse warehouse) {
  private static final String FOLDER = ".serve";
  private static final String ANNOUNCEMENT = FOLDER + "/serving.json";
  private static final String SERVING_LOCK = FOLDER + "/serving.lock";

  /** The HTTP API of one start of serve. */
  public record Endpoint(String url, String instance) {}

  public Path root() {
    return warehouse.folder().resolve(FOLDER);
  }

  /**
   * The lock that serve holds for as long as its announcement is true. A command that only asks
   * whether it is held has it for an instant, and a killed serve's may take a while to run out.
   */
  public Storage.Lock claim() throws IOException, InterruptedException {
    Optional<Storage.Lock> claim = warehouse.storage().tryLock(SERVING_LOCK);
    for (; claim.isEmpty(); claim = warehouse.storage().tryLock(SERVING_LOCK)) {
      Thread.sleep(warehouse.storage().pollInterval().toMillis());
    }
    return claim.get();
  }

  /**
   * When the archive job of format 1 or 2 last took a checkpoint. A serve that resumes from it
   * commits the unfinished files that it names.
   */
  public Optional<Instant> lastCheckpoint() throws IOException {
    Instant last = null;
    for (Path identity : Disk.list(checkpoints())) {
      for (Path submission : Disk.list(identity)) {
        for (Path job : Disk.list(submission)) {
          Instant changed = Files.getLastModifiedTime(job).toInstant();
          if (Disk.list(job).stream()
                  .anyMatch(checkpoint -> Files.exists(checkpoint.resolve("_metadata")))
              && (last == null || changed.isAfter(last))) {
            last = changed;
          }
        }
      }
    }
    return Optional.ofNullable(last);
  }

  public Path checkpoints() {
    return root().resolve("checkpoints");
  }

  public void announce(KafkaAddress kafka, Endpoint api) throws IOException {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    fields.put("servers", kafka.servers());
    fields.put("topic", kafka.topic());
    fields.put(
        "config", kafka.config() == null ? null : kafka.config().toAbsolutePath().toString());
    fields.put("url", api.url());
    fields.put("instance", api.instance());
    warehouse.storage().write(ANNOUNCEMENT, Json.write(fields) + "\n");
  }

  /** Where the serve that is running on this warehouse takes events, if one is. */
  public Optional<KafkaAddress> running() throws IOException {
    if (!warehouse.storage().isLocked(SERVING_LOCK)) {
      return Optional.empty();
    }
    return announced();
  }

  /** Where the last serve that got ready on this warehouse took events. */
  public Optional<KafkaAddress> announced() throws IOException {
    Optional<String> announcement = warehouse.storage().readText(ANNOUNCEMENT);
    if (announcement.isEmpty()) {
      return Optional.empty();
    }
    Fields fields = new Fields(Json.readObject(announcement.get()), null);
    String config = fields.text("config");
    return Optional.of(
        new KafkaAddress(
            fields.required("servers", fields::text),
            fields.required("topic", fields::text),
            config == null ? null : Path.of(config)));
  }

  /** The HTTP API of the last serve that got ready; empty for one of a release that had none. */
  public Optional<Endpoint> endpoint() throws IOException {
    Fields fields =
        new Fields(Json.readObject(warehouse.storage().readText(ANNOUNCEMENT).orElse("{}")), null);
    return Optional.ofNullable(fields.text("url"))
        .map(url -> new Endpoint(url, fields.required("instance", fields::text)));
  }
}
