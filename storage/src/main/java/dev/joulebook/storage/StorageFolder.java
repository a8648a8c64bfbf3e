package dev.joulebook.storage;

import java.io.Serializable;

/** A folder of keys, in a form that can be sent to Flink's tasks. It holds no credentials. */
public record StorageFolder(String location, String key) implements Serializable {
  public Storage storage() {
    return Storage.at(location);
  }
}
