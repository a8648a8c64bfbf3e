package dev.joulebook.cli;

import dev.joulebook.dashboards.terminal.Format;
import dev.joulebook.dashboards.terminal.SpreadsheetSafe;
import dev.joulebook.model.BadInputException;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.RowSink;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "sql",
    description = "Query the views with DuckDB's SQL; docs/tables.md lists them.")
final class SqlCommand implements Runnable {
  @Parameters(paramLabel = "QUERY")
  String query = "";

  @Mixin FormatOption output;
  @Mixin Common common;

  @Override
  public void run() {
    if (query.isBlank()) {
      throw new BadInputException("the query is empty; try \"SELECT * FROM runs\"");
    }
    try (Database database = common.database()) {
      RowSink table = output.format.to(common.out());
      database.ask(query, output.format == Format.CSV ? new SpreadsheetSafe(table) : table);
    }
  }
}
