package dev.joulebook.cli.query;

import dev.joulebook.cli.terminal.Format;

/** The formats of every table, and the one that only a statement has. */
enum StatementFormat {
  TABLE(Format.TABLE),
  CSV(Format.CSV),
  JSON(Format.JSON),
  MARKDOWN(Format.MARKDOWN),
  FOCUS(Format.CSV);

  private final Format table;

  StatementFormat(Format table) {
    this.table = table;
  }

  /** How its rows are written. */
  Format table() {
    return table;
  }
}
