package dev.joulebook.warehouse.storage;

import dev.joulebook.warehouse.Warehouse;
import java.io.IOException;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;

/** How long a warehouse keeps raw events. It is stored there, so that serve and compact agree. */
public record Retention(Warehouse warehouse) {
  static final String FILE = "keep-days";

  /** The first UTC day whose events are kept; empty where all are. */
  public Optional<LocalDate> firstKept(LocalDate today) throws IOException {
    Optional<String> days = warehouse.storage().readText(FILE).map(String::strip);
    if (days.isPresent() && !days.get().matches("[1-9]\\d{0,4}")) {
      throw new IllegalStateException(
          warehouse.location() + "/" + FILE + " is damaged; set it again with compact --keep-days");
    }
    return days.map(text -> today.minusDays(Integer.parseInt(text)));
  }

  /** Zero keeps everything. */
  public void keep(int days) throws IOException {
    if (days == 0) {
      warehouse.storage().delete(List.of(FILE));
    } else {
      warehouse.storage().write(FILE, days + "\n");
    }
  }
}
