package dev.joulebook.jobs;

import dev.joulebook.model.Times;
import dev.joulebook.model.table.Table;
import java.io.Serializable;
import java.time.LocalDate;

/**
 * Names a table's folder for an instant. Most rows go where the one before went. One thread uses
 * it.
 */
final class DatedFolders implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Table table;
  private final boolean monthly;
  private long day = Long.MIN_VALUE;
  private String folder = "";

  private DatedFolders(Table table, boolean monthly) {
    this.table = table;
    this.monthly = monthly;
  }

  static DatedFolders daily(Table table) {
    return new DatedFolders(table, false);
  }

  static DatedFolders monthly(Table table) {
    return new DatedFolders(table, true);
  }

  String at(long instant) {
    if (Math.floorDiv(instant, Times.DAY) != day) {
      day = Math.floorDiv(instant, Times.DAY);
      LocalDate own = Times.utcDay(instant);
      folder = table.folder(monthly ? own.withDayOfMonth(1) : own);
    }
    return folder;
  }
}
