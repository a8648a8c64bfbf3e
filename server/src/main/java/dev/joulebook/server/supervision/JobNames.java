package dev.joulebook.server.supervision;

import dev.joulebook.model.Fingerprint;
import dev.joulebook.storage.FolderStorage;
import dev.joulebook.warehouse.Warehouse;
import java.io.IOException;

/** Names the jobs of one warehouse and topic, so that a later serve finds and replaces them. */
public record JobNames(String identity) {
  public static JobNames of(Warehouse warehouse, String topicId) throws IOException {
    String place =
        warehouse.storage() instanceof FolderStorage folder
            ? folder.root().toRealPath().toString()
            : warehouse.location();
    return new JobNames(new Fingerprint().add(place).add(topicId).hex());
  }

  /** Also the consumer group under which the job shows its lag. */
  public String archive() {
    return "joulebook-archive-" + identity;
  }

  public String live() {
    return "joulebook-live-" + identity;
  }
}
