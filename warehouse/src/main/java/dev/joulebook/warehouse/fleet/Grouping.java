package dev.joulebook.warehouse.fleet;

/** What a statement has a row for. */
public enum Grouping {
  TEAM,
  MODEL,
  HOST,
  DAY
}
