package dev.joulebook.cli.terminal;

import dev.joulebook.dashboards.csv.CsvTable;
import dev.joulebook.warehouse.RowSink;
import java.io.PrintWriter;

/** How a table is printed. Only {@code TABLE} and {@code MARKDOWN} round numbers. */
public enum Format {
  TABLE,
  CSV,
  JSON,
  MARKDOWN;

  public RowSink to(PrintWriter out) {
    return switch (this) {
      case TABLE -> new AlignedTable(out, false, "");
      case MARKDOWN -> new AlignedTable(out, true, "");
      case CSV -> CsvTable.to(out);
      case JSON -> new JsonTable(out);
    };
  }

  public boolean isForPeople() {
    return this == TABLE || this == MARKDOWN;
  }
}
