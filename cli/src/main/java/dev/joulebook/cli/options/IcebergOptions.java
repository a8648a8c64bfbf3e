package dev.joulebook.cli.options;

import dev.joulebook.model.BadInputException;
import dev.joulebook.server.maintenance.IcebergSync;
import dev.joulebook.storage.Storage;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.iceberg.IcebergTarget;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Where export and serve write Iceberg tables. */
public final class IcebergOptions {
  @Spec(Spec.Target.MIXEE)
  CommandSpec spec;

  @Option(
      names = "--iceberg",
      paramLabel = "LOCATION",
      description =
          "A folder, or s3://BUCKET/PREFIX, to which the views are written as Iceberg tables.")
  @Nullable String location;

  @Option(
      names = "--iceberg-catalog",
      paramLabel = "URL",
      description = "Register and commit the tables in this REST catalog.")
  @Nullable String catalog;

  @Option(
      names = "--iceberg-catalog-config",
      paramLabel = "FILE",
      description = "Properties for Iceberg's REST client, such as warehouse and credential.")
  @Nullable Path config;

  @Option(
      names = "--iceberg-namespace",
      paramLabel = "NAME",
      description = "The tables' namespace in the catalog (default: joulebook).")
  String namespace = "joulebook";

  @Option(
      names = "--iceberg-keep",
      paramLabel = "MINUTES",
      description = "How long a replaced snapshot stays readable (default: 60).")
  int keepMinutes = 60;

  /** The same, with what only serve takes. */
  public static final class Continuous {
    @Mixin IcebergOptions tables;

    @Option(
        names = "--iceberg-every",
        paramLabel = "SECONDS",
        description = "The pause between exports to Iceberg (default: 60).")
    int pauseS = 60;

    /** Exports in the background until it is closed, if that was asked for. */
    public Closeable start(Warehouse warehouse) throws IOException {
      if (pauseS < 1) {
        throw new BadInputException("--iceberg-every must be at least 1 second");
      }
      Optional<IcebergTarget> target = tables.target();
      if (target.isEmpty()) {
        return () -> {};
      }
      return new IcebergSync(warehouse, target.get(), Duration.ofSeconds(pauseS));
    }
  }

  public Optional<IcebergTarget> target() throws IOException {
    for (OptionSpec given : spec.commandLine().getParseResult().matchedOptions()) {
      String name = given.longestName();
      if (location == null && name.startsWith("--iceberg-")) {
        throw new BadInputException(name + " needs --iceberg LOCATION");
      }
      if (catalog == null && name.matches("--iceberg-(catalog-config|namespace)")) {
        throw new BadInputException(name + " needs --iceberg-catalog URL");
      }
    }
    if (location == null) {
      return Optional.empty();
    }
    if (keepMinutes < 0) {
      throw new BadInputException("--iceberg-keep must be 0 or more minutes");
    }
    if (!namespace.matches("[\\w-]+(\\.[\\w-]+)*")) {
      throw new BadInputException(
          "--iceberg-namespace takes letters, digits, _ and -, with dots between its levels");
    }
    return Optional.of(
        new IcebergTarget(
            storage(location), properties(), namespace, Duration.ofMinutes(keepMinutes)));
  }

  /**
   * Storage's own refusals would speak of a warehouse. None repeats a URL, which may hold a key.
   */
  private static Storage storage(String location) {
    if (location.matches("(?is)\\s*s3:.*")) {
      if (!location.matches("(?is)\\s*s3://[\\w.-]{2,}(/.*)?")) {
        throw new BadInputException(
            "write --iceberg as s3://BUCKET/PREFIX; the endpoint and the keys go into AWS_ENDPOINT_URL, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
      }
    } else if (location.isBlank() || location.matches("(?s)\\s*[A-Za-z][A-Za-z0-9+.-]+:/.*")) {
      throw new BadInputException(
          "--iceberg takes a folder's path, or s3://BUCKET/PREFIX; a REST catalog's address goes in --iceberg-catalog");
    } else {
      for (Path path = Path.of(location); path != null; path = path.getParent()) {
        if (Files.exists(path) && !Files.isDirectory(path)) {
          throw new BadInputException(path + " is a file; give --iceberg a folder");
        }
      }
    }
    return Storage.at(location);
  }

  private Map<String, String> properties() throws IOException {
    if (catalog == null) {
      return Map.of();
    }
    if (!catalog.matches("https?://[^\\s@?]+")) {
      // Not repeated, as it may hold a password.
      throw new BadInputException(
          "write --iceberg-catalog as https://HOST:PORT/PATH; a login goes in --iceberg-catalog-config");
    }
    Map<String, String> properties = new HashMap<>();
    if (config != null) {
      if (!Files.isRegularFile(config)) {
        throw new BadInputException("--iceberg-catalog-config " + config + " is not a file");
      }
      Properties read = new Properties();
      try (BufferedReader text = Files.newBufferedReader(config)) {
        read.load(text);
      }
      read.stringPropertyNames().forEach(key -> properties.put(key, read.getProperty(key).strip()));
    }
    properties.put("uri", catalog);
    return properties;
  }
}
