package dev.joulebook.ingest.importing;

import dev.joulebook.ingest.importing.calls.CallMapping;
import dev.joulebook.ingest.table.ColumnMap;
import dev.joulebook.ingest.text.Conventions;
import dev.joulebook.ingest.text.DateOrder;
import dev.joulebook.ingest.text.DecimalMark;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How to read an import's files.
 *
 * @param format the importer to use, where it should not be detected
 * @param columns the columns of request tables without a header; empty to go by the header
 * @param tokenizer for logs that hold text and no token counts
 * @param unit of series and columns of power, energy, prices or carbon whose name does not give it
 * @param strict refuse a file for one bad line
 * @param energy null to take energy for a counter unless it plainly is none
 * @param site of tariffs that name none
 * @param calls how spans and gateways' logs become calls
 */
public record ImportOptions(
    @Nullable String format,
    List<String> columns,
    List<String> powerColumns,
    @Nullable ZoneId zone,
    @Nullable DecimalMark decimal,
    @Nullable DateOrder dates,
    @Nullable Tokenizer tokenizer,
    @Nullable String unit,
    boolean strict,
    ColumnMap map,
    @Nullable EnergyColumn energy,
    @Nullable String site,
    CallMapping calls) {
  public static final ImportOptions DEFAULT =
      new ImportOptions(null, List.of(), List.of(), null, null, false);

  public ImportOptions(
      @Nullable String format,
      List<String> columns,
      List<String> powerColumns,
      @Nullable ZoneId zone,
      @Nullable DecimalMark decimal,
      boolean strict) {
    this(format, columns, powerColumns, zone, decimal, null, null, null, strict);
  }

  public ImportOptions(
      @Nullable String format,
      List<String> columns,
      List<String> powerColumns,
      @Nullable ZoneId zone,
      @Nullable DecimalMark decimal,
      @Nullable DateOrder dates,
      @Nullable Tokenizer tokenizer,
      @Nullable String unit,
      boolean strict) {
    this(
        format,
        columns,
        powerColumns,
        zone,
        decimal,
        dates,
        tokenizer,
        unit,
        strict,
        ColumnMap.NONE,
        null);
  }

  public ImportOptions(
      @Nullable String format,
      List<String> columns,
      List<String> powerColumns,
      @Nullable ZoneId zone,
      @Nullable DecimalMark decimal,
      @Nullable DateOrder dates,
      @Nullable Tokenizer tokenizer,
      @Nullable String unit,
      boolean strict,
      ColumnMap map,
      @Nullable EnergyColumn energy) {
    this(
        format,
        columns,
        powerColumns,
        zone,
        decimal,
        dates,
        tokenizer,
        unit,
        strict,
        map,
        energy,
        null);
  }

  public ImportOptions(
      @Nullable String format,
      List<String> columns,
      List<String> powerColumns,
      @Nullable ZoneId zone,
      @Nullable DecimalMark decimal,
      @Nullable DateOrder dates,
      @Nullable Tokenizer tokenizer,
      @Nullable String unit,
      boolean strict,
      ColumnMap map,
      @Nullable EnergyColumn energy,
      @Nullable String site) {
    this(
        format,
        columns,
        powerColumns,
        zone,
        decimal,
        dates,
        tokenizer,
        unit,
        strict,
        map,
        energy,
        site,
        CallMapping.DEFAULT);
  }

  public Conventions conventions() {
    return new Conventions(zone, decimal, dates, unit);
  }
}
