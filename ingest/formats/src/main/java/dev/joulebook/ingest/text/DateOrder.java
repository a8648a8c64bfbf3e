package dev.joulebook.ingest.text;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Words;
import dev.joulebook.model.WrittenTime;
import java.time.format.DateTimeFormatter;
import java.util.EnumSet;
import java.util.Set;

/** How the dates of a file that leaves it open are to be read. */
public enum DateOrder {
  DMY,
  MDY,
  YMD,
  /** A spreadsheet's count of days since 1900. */
  EXCEL;

  /** The orders in which a date of numbers alone makes sense; none for any other spelling. */
  static Set<DateOrder> possibleFor(String text) {
    Set<DateTimeFormatter> possible = WrittenTime.possibleDays(text).keySet();
    Set<DateOrder> orders = EnumSet.of(DMY, MDY, YMD);
    orders.removeIf(order -> !possible.contains(order.spelling()));
    return orders;
  }

  WrittenTime read(String text) {
    return this == EXCEL
        ? WrittenTime.read(text)
        : WrittenTime.read(text, Set.of(spelling()))
            .orElseThrow(
                () ->
                    new BadInputException(
                        Code.AMBIGUOUS,
                        "%s is no date in the order %s; check --dates"
                            .formatted(Words.quote(text), Words.label(this))));
  }

  private DateTimeFormatter spelling() {
    return this == DMY
        ? WrittenTime.DAY_FIRST
        : this == MDY ? WrittenTime.MONTH_FIRST : WrittenTime.YEAR_FIRST;
  }
}
