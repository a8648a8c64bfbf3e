package dev.joulebook.dashboards.web;

import dev.joulebook.dashboards.report.Address;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.warehouse.billing.Period;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads the values of an address. */
record Parameters(Address here) {
  /** From 0 to a thousand million. */
  @Nullable Double amount(String name) {
    String typed = here.get(name);
    return typed == null
        ? null
        : Numbers.decimal(typed.strip())
            .map(BigDecimal::doubleValue)
            .filter(value -> value >= 0 && value <= 1e9)
            .orElseThrow(
                () ->
                    new BadInputException(
                        "%s is %s; it must be a number from 0 on, such as 2.5"
                            .formatted(name, Words.quote(typed))));
  }

  @Nullable Boundary boundary() {
    String typed = here.get("boundary");
    return typed == null ? null : Boundary.named(typed);
  }

  ZoneId zone(Supplier<ZoneId> usual) {
    String typed = here.get("tz");
    try {
      return typed == null ? usual.get() : ZoneId.of(typed);
    } catch (DateTimeException unknown) {
      throw new BadInputException(
          "tz is %s, which is no time zone; name one such as Europe/Berlin"
              .formatted(Words.quote(String.valueOf(typed))));
    }
  }

  /** That of {@code from} and {@code to}, else of {@code month}; empty if none is given. */
  Optional<Period> period(ZoneId zone) {
    String from = here.get("from");
    if (from == null && here.get("to") != null) {
      throw new BadInputException("the period has an end and no start; give both");
    }
    try {
      return Period.typed(here.get("month"), from, here.get("to"), zone);
    } catch (BadInputException bad) {
      throw new BadInputException(
          bad.reason().replace("--from", "the start").replace("--to", "the end"));
    }
  }
}
