package dev.joulebook.jobs.parquet;

import dev.joulebook.model.table.Column;
import dev.joulebook.model.table.FieldIds;
import java.util.List;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;

/** The Parquet form of a record's columns. */
final class ParquetSchema {
  private ParquetSchema() {}

  static MessageType of(List<Column> columns) {
    return new MessageType("row", types("", columns));
  }

  private static Type[] types(String prefix, List<Column> columns) {
    return columns.stream().map(each -> type(prefix + each.name(), each)).toArray(Type[]::new);
  }

  private static Type type(String path, Column column) {
    Type[] children = types(path + ".", column.children());
    Types.Builder<?, ? extends Type> type =
        switch (column.kind()) {
          case TEXT ->
              Types.optional(PrimitiveTypeName.BINARY).as(LogicalTypeAnnotation.stringType());
          case BOOLEAN -> Types.optional(PrimitiveTypeName.BOOLEAN);
          case INT -> Types.optional(PrimitiveTypeName.INT32);
          case LONG -> Types.optional(PrimitiveTypeName.INT64);
          case DOUBLE -> Types.optional(PrimitiveTypeName.DOUBLE);
          // The values are UTC, but marked as such DuckDB would cut them to microseconds.
          case TIME ->
              Types.optional(PrimitiveTypeName.INT64)
                  .as(
                      LogicalTypeAnnotation.timestampType(
                          false, LogicalTypeAnnotation.TimeUnit.NANOS));
          case BYTES -> Types.optional(PrimitiveTypeName.BINARY);
          case STRUCT -> Types.optionalGroup().addFields(children);
          case LIST -> Types.optionalList().element(children[0]);
          case MAP -> Types.optionalMap().key(required(children[0])).value(children[1]);
        };
    return type.named(column.name()).withId(FieldIds.of(path));
  }

  private static Type required(Type text) {
    return Types.required(PrimitiveTypeName.BINARY)
        .as(text.getLogicalTypeAnnotation())
        .id(text.getId().intValue())
        .named(text.getName());
  }
}
