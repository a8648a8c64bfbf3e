package dev.joulebook.warehouse;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes a query's answer a row at a time, in the values that {@link Rows} describes. */
public interface RowSink {
  void start(List<String> columns);

  void row(List<? extends @Nullable Object> values);

  void end();
}
