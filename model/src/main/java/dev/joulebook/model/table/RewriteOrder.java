package dev.joulebook.model.table;

import java.io.Serializable;
import java.time.LocalDate;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Tells the compact job to write some files of a table again, as one. Several files are sorted, and
 * lose the rows that are exact repeats; one file alone keeps its order.
 *
 * @param firstDay of the new file's folder, in a table that has dated folders
 * @param lastDay the last that its rows may reach
 */
public record RewriteOrder(
    Table table, List<Input> inputs, @Nullable LocalDate firstDay, @Nullable LocalDate lastDay)
    implements Serializable {
  /**
   * {@code dropped} has the positions of the rows to leave out, as Iceberg's position deletes do.
   */
  public record Input(String file, BitSet dropped) implements Serializable {}

  /** A new path below the tables' root. */
  public String newPath() {
    return "%s/part-%s%s.parquet"
        .formatted(
            firstDay == null ? table.folder() : table.folder(firstDay),
            Objects.equals(firstDay, lastDay) ? "" : "to" + lastDay + "-",
            UUID.randomUUID());
  }
}
