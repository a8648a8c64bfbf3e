package dev.joulebook.jobs.parquet;

import static java.util.Objects.requireNonNull;

import dev.joulebook.model.Words;
import dev.joulebook.model.table.Column;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.conf.ParquetConfiguration;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/** Writes any record whose components are {@link Column}s. */
final class RecordWriteSupport extends WriteSupport<Record> {
  private final List<Column> columns;
  private @Nullable RecordConsumer consumer;

  RecordWriteSupport(Class<?> row) {
    columns = Column.of(row);
  }

  @Override
  public WriteContext init(ParquetConfiguration unused) {
    return context();
  }

  @Override
  @SuppressWarnings("deprecation") // Abstract, so it must be there.
  public WriteContext init(Configuration unused) {
    return context();
  }

  @Override
  public void prepareForWrite(RecordConsumer consumer) {
    this.consumer = consumer;
  }

  @Override
  public void write(Record row) {
    RecordConsumer out = requireNonNull(consumer);
    out.startMessage();
    fields(out, columns, row);
    out.endMessage();
  }

  private WriteContext context() {
    return new WriteContext(schema(columns), Map.of());
  }

  static MessageType schema(List<Column> columns) {
    return new MessageType("row", types(columns));
  }

  private static List<Type> types(List<Column> columns) {
    return columns.stream().map(RecordWriteSupport::type).toList();
  }

  private static Type type(Column column) {
    String name = column.name();
    return switch (column.kind()) {
      case TEXT ->
          Types.optional(PrimitiveTypeName.BINARY)
              .as(LogicalTypeAnnotation.stringType())
              .named(name);
      case BOOLEAN -> Types.optional(PrimitiveTypeName.BOOLEAN).named(name);
      case INT -> Types.optional(PrimitiveTypeName.INT32).named(name);
      case LONG -> Types.optional(PrimitiveTypeName.INT64).named(name);
      case DOUBLE -> Types.optional(PrimitiveTypeName.DOUBLE).named(name);
      // The values are UTC, but marked as such DuckDB would cut them to microseconds.
      case TIME ->
          Types.optional(PrimitiveTypeName.INT64)
              .as(LogicalTypeAnnotation.timestampType(false, LogicalTypeAnnotation.TimeUnit.NANOS))
              .named(name);
      case STRUCT ->
          Types.optionalGroup()
              .addFields(types(column.children()).toArray(Type[]::new))
              .named(name);
      case LIST -> Types.optionalList().element(type(column.children().get(0))).named(name);
    };
  }

  private static void fields(RecordConsumer out, List<Column> columns, Object record) {
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      Object value = column.valueIn(record);
      if (value != null) {
        out.startField(column.name(), i);
        value(out, column, value);
        out.endField(column.name(), i);
      }
    }
  }

  private static void value(RecordConsumer out, Column column, Object value) {
    switch (column.kind()) {
      case TEXT ->
          out.addBinary(
              Binary.fromString(value instanceof Enum<?> e ? Words.label(e) : (String) value));
      case BOOLEAN -> out.addBoolean((Boolean) value);
      case INT -> out.addInteger((Integer) value);
      case LONG, TIME -> out.addLong((Long) value);
      case DOUBLE -> out.addDouble((Double) value);
      case STRUCT -> {
        out.startGroup();
        fields(out, column.children(), value);
        out.endGroup();
      }
      case LIST -> list(out, column.children().get(0), value);
    }
  }

  private static void list(RecordConsumer out, Column element, Object list) {
    int size = list instanceof int[] numbers ? numbers.length : ((List<?>) list).size();
    out.startGroup();
    if (size > 0) {
      out.startField("list", 0);
      for (int i = 0; i < size; i++) {
        out.startGroup();
        out.startField(element.name(), 0);
        if (list instanceof int[] numbers) {
          out.addInteger(numbers[i]);
        } else {
          value(out, element, ((List<?>) list).get(i));
        }
        out.endField(element.name(), 0);
        out.endGroup();
      }
      out.endField("list", 0);
    }
    out.endGroup();
  }
}
