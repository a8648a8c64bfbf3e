package dev.joulebook.warehouse.iceberg;

import java.io.Closeable;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;

/** Where tables are found and committed. Each is named after its view. */
interface TableCatalog extends Closeable {
  Optional<Table> find(String name);

  Table create(String name, Schema schema, PartitionSpec spec, Map<String, String> properties);
}
