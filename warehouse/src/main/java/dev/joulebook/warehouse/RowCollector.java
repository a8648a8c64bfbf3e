package dev.joulebook.warehouse;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps a query's whole answer. */
public final class RowCollector implements RowSink {
  private final List<String> names = new ArrayList<>();
  private final List<List<@Nullable Object>> rows = new ArrayList<>();

  @Override
  public void start(List<String> columns) {
    names.addAll(columns);
  }

  @Override
  public void row(List<? extends @Nullable Object> values) {
    rows.add(new ArrayList<>(values));
  }

  @Override
  public void end() {}

  public Rows rows() {
    return new Rows(names, rows);
  }
}
