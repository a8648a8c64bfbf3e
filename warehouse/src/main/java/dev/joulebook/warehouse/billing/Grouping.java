package dev.joulebook.warehouse.billing;

/** What a statement has a row for. */
public enum Grouping {
  TEAM,
  MODEL,
  HOST,
  DAY,
  NAMESPACE,
  HOLDER,
  SERVICE,
  SITE,
  COST_CENTER,
  TENANT
}
