package dev.joulebook.model;

/** How the dates of a file that leaves it open are to be read. */
public enum DateOrder {
  DMY,
  MDY,
  YMD,
  /** A spreadsheet's count of days since 1900. */
  EXCEL
}
