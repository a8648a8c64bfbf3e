package dev.joulebook.ingest.importing;

import dev.joulebook.ingest.text.DecimalMark;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How to read an import's files.
 *
 * @param format the importer to use, where it should not be detected
 * @param columns the columns of request tables without a header; empty to go by the header
 * @param strict refuse a file for one bad line
 */
public record ImportOptions(
    @Nullable String format,
    List<String> columns,
    List<String> powerColumns,
    @Nullable ZoneId zone,
    @Nullable DecimalMark decimal,
    boolean strict) {
  public static final ImportOptions DEFAULT =
      new ImportOptions(null, List.of(), List.of(), null, null, false);
}
