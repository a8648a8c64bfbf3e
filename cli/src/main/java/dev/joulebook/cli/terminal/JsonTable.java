package dev.joulebook.cli.terminal;

import dev.joulebook.model.Json;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.RowSink;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One array of objects, an object a line. */
final class JsonTable implements RowSink {
  private final PrintWriter out;
  private final List<String> keys = new ArrayList<>();
  private boolean any;

  JsonTable(PrintWriter out) {
    this.out = out;
  }

  @Override
  public void start(List<String> columns) {
    keys.addAll(Words.distinct(columns));
    out.print('[');
  }

  @Override
  public void row(List<? extends @Nullable Object> values) {
    Map<String, @Nullable Object> object = new LinkedHashMap<>();
    for (int i = 0; i < keys.size(); i++) {
      object.put(keys.get(i), values.get(i));
    }
    out.print((any ? ",\n" : "\n") + Json.write(object));
    any = true;
  }

  @Override
  public void end() {
    out.println(any ? "\n]" : "]");
  }
}
