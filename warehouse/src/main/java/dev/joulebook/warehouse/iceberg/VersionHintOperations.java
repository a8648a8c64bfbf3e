package dev.joulebook.warehouse.iceberg;

import dev.joulebook.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.jspecify.annotations.Nullable;

/**
 * Commits a table as Iceberg's file-system tables are: {@code vN.metadata.json}, and then {@code
 * version-hint.text}. The caller holds the location's lock. Both writes are conditional, so an
 * exporter that has lost its lease on S3 undoes nothing.
 */
final class VersionHintOperations implements TableOperations {
  private final Storage storage;
  private final StorageFileIo io;
  private final String name;
  private @Nullable TableMetadata current;
  private @Nullable String hintTag;
  private int version;

  VersionHintOperations(Storage storage, String name) {
    this.storage = storage;
    this.name = name;
    io = new StorageFileIo(storage);
  }

  static String hintKey(String name) {
    return name + "/metadata/version-hint.text";
  }

  static String versionKey(String name, int version) {
    return name + "/metadata/v" + version + ".metadata.json";
  }

  @Override
  public @Nullable TableMetadata current() {
    return current;
  }

  @Override
  public @Nullable TableMetadata refresh() {
    try {
      Optional<Storage.Version> hint = storage.read(hintKey(name));
      hintTag = hint.map(Storage.Version::tag).orElse(null);
      String text = hint.map(found -> found.text().strip()).orElse("0");
      if (!text.matches("\\d{1,9}")) {
        throw damaged(hintKey(name));
      }
      int newest = Integer.parseInt(text);
      // An export that was killed between its two writes is finished here.
      while (storage.exists(versionKey(name, newest + 1))) {
        point(++newest);
      }
      if (newest != version) {
        read(newest);
      }
      return current;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  @Override
  public void commit(@Nullable TableMetadata base, TableMetadata next) {
    if (!Objects.equals(base, refresh())) {
      throw overtaken();
    }
    boolean written;
    try {
      String json = TableMetadataParser.toJson(next);
      written = storage.replace(versionKey(name, version + 1), null, json).isPresent();
      if (written) {
        point(version + 1);
        read(version + 1);
      }
    } catch (IOException | RuntimeException failure) {
      // For this one alone, Iceberg keeps the files that the commit may refer to.
      throw new CommitStateUnknownException(failure);
    }
    if (!written) {
      throw overtaken();
    }
    CatalogUtil.deleteRemovedMetadataFiles(io, base, next);
  }

  private void point(int at) throws IOException {
    hintTag =
        storage.replace(hintKey(name), hintTag, Integer.toString(at)).orElseThrow(this::overtaken);
  }

  private void read(int at) throws IOException {
    String key = versionKey(name, at);
    String json = storage.readText(key).orElseThrow(() -> damaged(key));
    try {
      current = TableMetadataParser.fromJson(io.location(key), json);
    } catch (UncheckedIOException | IllegalArgumentException unreadable) {
      throw damaged(key);
    }
    version = at;
  }

  private CommitFailedException overtaken() {
    return new CommitFailedException("another export has changed %s meanwhile", name);
  }

  private IllegalStateException damaged(String key) {
    return new IllegalStateException(
        "%s is damaged or missing; delete %s, and the next export writes it again"
            .formatted(io.location(key), io.location(name)));
  }

  @Override
  public FileIO io() {
    return io;
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return io.location(name + "/metadata/" + fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return LocationProviders.locationsFor(io.location(name), Map.of());
  }
}
