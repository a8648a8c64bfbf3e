package dev.joulebook.ingest.importing.tariffs;

import dev.joulebook.ingest.importing.ImportOptions;
import dev.joulebook.ingest.importing.Importer;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.table.ColumnMap;
import dev.joulebook.ingest.table.Layout;
import dev.joulebook.ingest.table.Quantity;
import dev.joulebook.ingest.table.Sheet;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A table of a site's electricity prices or carbon intensities over time. */
public final class TariffImporter implements Importer {
  /**
   * Electricity Maps' column for what is burnt, which is what Scope 2 counts. A subscript 2 is no
   * digit.
   */
  private static final String DIRECT =
      "carbon_intensity_gco2eq_kwh_direct carbon_intensity_gcoeq_kwh_direct";

  /** Times are text here, as a cell may hold two. */
  static final Layout LAYOUT =
      new Layout(null)
          .field("site", Quantity.TEXT, "")
          .field(
              "valid_from",
              Quantity.TEXT,
              "from start start_time start_date period_start interval_start datetime datetime_utc timestamp point_time mtu time")
          .field(
              "valid_to", Quantity.TEXT, "to until end end_time end_date period_end interval_end")
          .field("day", Quantity.TEXT, "date")
          .field("kwh_price", Quantity.NUMBER, "price_per_kwh day_ahead_price spot_price price")
          .field("currency", Quantity.TEXT, "")
          .field(
              "grid_g_co2e_per_kwh",
              Quantity.NUMBER,
              "g_co2e_per_kwh " + DIRECT + " carbon_intensity")
          .field("market_g_co2e_per_kwh", Quantity.NUMBER, "")
          .field("version", Quantity.COUNT, "")
          .require("valid_from", "valid_to", "day")
          .require("kwh_price", "grid_g_co2e_per_kwh", "market_g_co2e_per_kwh");

  private static final Pattern OF_ANOTHER_TABLE =
      Pattern.compile("(?i)host|holder|team|.*tokens|.*watts|power.*|joules.*");
  private static final Pattern FIGURE = Pattern.compile("(?i)price|co2|carbon");

  @Override
  public String name() {
    return "tariffs";
  }

  @Override
  public boolean concernsRuns() {
    return false;
  }

  @Override
  public Optional<Layout> layout() {
    return Optional.of(LAYOUT);
  }

  @Override
  public boolean recognises(InputFile file, ImportOptions options) {
    return (!options.map().all().isEmpty()
            || file.head().stream().anyMatch(line -> FIGURE.matcher(line.text()).find()))
        && Sheet.byHeader(file, LAYOUT.mapped(options.map()))
            .filter(sheet -> name().equals(options.format()) || isPlainlyOne(sheet, options))
            .isPresent();
  }

  /** Tables of requests, readings and assignments may have a time and a price too. */
  private static boolean isPlainlyOne(Sheet sheet, ImportOptions options) {
    boolean mapped =
        Stream.of(TariffFigure.values())
            .anyMatch(figure -> !sheet.mappedTo(figure.field()).isEmpty());
    return sheet.unusedColumns().stream().noneMatch(OF_ANOTHER_TABLE.asMatchPredicate())
        && (options.site() != null
            || sheet.has("site")
            || mapped
            || isElectricityMaps(sheet)
            || sheet.unusedColumns().isEmpty());
  }

  private static boolean isElectricityMaps(Sheet sheet) {
    return sheet
        .headerOf("grid_g_co2e_per_kwh")
        .filter(header -> Layout.squeeze(header).endsWith("eqkwhdirect"))
        .isPresent();
  }

  @Override
  public void read(InputFile file, Intake intake) {
    Sheet sheet = Sheet.byHeader(file, LAYOUT.mapped(intake.options().map())).orElseThrow();
    if (intake.options().site() == null && !sheet.has("site")) {
      throw new BadInputException(
          Code.BAD_CONTRACT,
          file
              + ": prices or carbon over time, but of no site; give --site NAME, with the site that your hosts name");
    }
    new TariffTable(file, intake).read(sheet);
    if (isElectricityMaps(sheet)) {
      sheet.unusedColumns().stream()
          .filter(header -> Layout.squeeze(header).matches(".*kwh(lifecycle|lca)"))
          .forEach(
              header ->
                  intake.note(
                      "%s: took the direct intensity, as Scope 2 does; for the life cycle's, give %s"
                          .formatted(file, ColumnMap.option("grid_g_co2e_per_kwh", header))));
    } else {
      intake.noteIgnored(file, "column", sheet.unusedColumns());
    }
  }
}
