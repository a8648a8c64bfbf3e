package dev.joulebook.warehouse.iceberg;

import dev.joulebook.storage.Storage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;

/** Lets Iceberg keep its manifests, which are small, in a {@link Storage}. */
final class StorageFileIo implements FileIO {
  private static final long serialVersionUID = 1L;

  private final transient Storage storage;

  StorageFileIo(Storage storage) {
    this.storage = storage;
  }

  String location(String key) {
    return storage.location() + "/" + key;
  }

  /** A path in a table's metadata must not lead a read or a deletion elsewhere. */
  private String key(String location) {
    if (!location.startsWith(location("")) || location.contains("/../")) {
      throw new IllegalStateException(location + " is outside " + storage.location());
    }
    return location.substring(location("").length());
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }

  @Override
  public InputFile newInputFile(String location) {
    try {
      Path copy = Files.createTempFile("joulebook-", ".iceberg");
      try {
        if (!storage.download(key(location), copy)) {
          throw new NotFoundException("%s is missing", location);
        }
        return new InMemoryInputFile(location, Files.readAllBytes(copy));
      } finally {
        Files.deleteIfExists(copy);
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new OutputFile() {
      /** Iceberg's names are unique. */
      @Override
      public PositionOutputStream create() {
        return createOrOverwrite();
      }

      @Override
      public PositionOutputStream createOrOverwrite() {
        return new Upload(key(location));
      }

      @Override
      public String location() {
        return location;
      }

      @Override
      public InputFile toInputFile() {
        return newInputFile(location);
      }
    };
  }

  @Override
  public void deleteFile(String location) {
    try {
      storage.delete(List.of(key(location)));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  boolean exists(String location) throws IOException {
    return storage.exists(key(location));
  }

  Path draft(String key) throws IOException {
    return storage.draft(key);
  }

  /** Stores a draft, and keeps it out of the cache that a warehouse's files need. */
  void put(String key, Path draft) throws IOException {
    storage.put(Map.of(key, draft));
    storage.evict(key);
  }

  private final class Upload extends PositionOutputStream {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final String key;
    private boolean closed;

    Upload(String key) {
      this.key = key;
    }

    @Override
    public long getPos() {
      return bytes.size();
    }

    @Override
    public void write(int value) {
      bytes.write(value);
    }

    @Override
    public void write(byte[] values, int offset, int length) {
      bytes.write(values, offset, length);
    }

    @Override
    public void close() throws IOException {
      if (!closed) {
        closed = true;
        put(key, Files.write(draft(key), bytes.toByteArray()));
      }
    }
  }
}
