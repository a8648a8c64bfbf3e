package dev.joulebook.warehouse.iceberg;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SessionCatalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTSessionCatalog;
import org.apache.iceberg.rest.RESTUtil;

/** Tables in a namespace of a REST catalog, which decides between commits that race. */
final class RestTableCatalog implements TableCatalog {
  private final RESTSessionCatalog client;
  private final Catalog tables;
  private final Namespace namespace;
  private final StorageFileIo io;

  RestTableCatalog(IcebergTarget target) throws IOException {
    StorageFileIo files = new StorageFileIo(target.storage());
    io = files;
    namespace = Namespace.of(target.namespace().split("\\.", -1));
    client =
        new RESTSessionCatalog(
            config ->
                HTTPClient.builder(config)
                    .uri(config.get(CatalogProperties.URI))
                    .withHeaders(RESTUtil.configHeaders(config))
                    .build(),
            (session, config) -> files);
    Map<String, String> properties = new HashMap<>(target.catalog());
    properties.putIfAbsent("rest-metrics-reporting-enabled", "false");
    properties.putIfAbsent("rest.client.connection-timeout-ms", "10000");
    properties.putIfAbsent("rest.client.socket-timeout-ms", "60000");
    SessionCatalog.SessionContext session = SessionCatalog.SessionContext.createEmpty();
    try {
      client.initialize("joulebook", properties);
      if (!client.namespaceExists(session, namespace)) {
        client.createNamespace(session, namespace, new HashMap<>());
      }
    } catch (AlreadyExistsException madeMeanwhile) {
      // By another export.
    } catch (RuntimeException failure) {
      client.close();
      throw unusable(target, failure);
    }
    tables = client.asCatalog(session);
  }

  static IllegalStateException unusable(IcebergTarget target, RuntimeException cause) {
    return new IllegalStateException(
        "cannot use the Iceberg catalog at %s (check its address, --iceberg-catalog-config, and that it allows tables in %s)"
            .formatted(target.catalog().get(CatalogProperties.URI), target),
        cause);
  }

  @Override
  public Optional<Table> find(String name) {
    try {
      return Optional.of(tables.loadTable(TableIdentifier.of(namespace, name)));
    } catch (NoSuchTableException absent) {
      return Optional.empty();
    }
  }

  @Override
  public Table create(
      String name, Schema schema, PartitionSpec spec, Map<String, String> properties) {
    return tables.createTable(
        TableIdentifier.of(namespace, name), schema, spec, io.location(name), properties);
  }

  @Override
  public void close() throws IOException {
    client.close();
  }
}
