package dev.joulebook.ingest.importing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.joulebook.ingest.Fixtures;
import dev.joulebook.ingest.table.ColumnMap;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Reject;
import dev.joulebook.model.event.Tariff;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TariffsTest {
  static final String PRICES =
      """
      site,start,Price (EUR/MWh),Carbon intensity (lb/MWh)
      ams,2026-03-02T00:00Z,85.3,1000
      ams,2026-03-02T01:00Z,-5,
      ams,2026-03-02T03:00Z,0,500
      """;

  private static final long START = Times.parse("2026-03-02T00:00:00Z", null);
  private static final long HOUR = 3600 * Times.SECOND;

  private Imports imports;

  @BeforeEach
  void open(@TempDir Path folder) {
    imports = new Imports(folder);
  }

  private List<Tariff> load(String table, String unit, String... map) {
    imports.options =
        new ImportOptions(
            null,
            List.of(),
            List.of(),
            ZoneId.of("Europe/Berlin"),
            null,
            null,
            null,
            unit,
            false,
            ColumnMap.parse(List.of(map)),
            null,
            "ams");
    return imports.load("series.csv", table).all(Tariff.class);
  }

  private static String hourly(IntStream hours) {
    return hours
        .mapToObj(hour -> Times.instant(START + hour * HOUR) + "," + hour)
        .collect(joining("\n", "time,carbon_intensity\n", "\n"));
  }

  private static List<String> hours(List<Tariff> tariffs) {
    return tariffs.stream()
        .map(each -> (each.validFrom() - START) / HOUR + "-" + (each.validTo() - START) / HOUR)
        .toList();
  }

  @Test
  void aRowLastsUntilTheNextAndTheLastAsLongAsTheOneBefore() {
    assertThat(load(PRICES, null))
        .containsExactly(
            new Tariff("ams", START, START + HOUR, 0.0853, "EUR", 453.59237, null, 0),
            new Tariff("ams", START + HOUR, START + 3 * HOUR, -0.005, "EUR", null, null, 0),
            new Tariff("ams", START + 3 * HOUR, START + 5 * HOUR, 0.0, "EUR", 226.796185, null, 0));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      cost              | 120    | EUR/MWh | EUR
      Preis [€/MWh]     | 120,0  |         | EUR
      price_usd_per_mwh | 120    |         | USD
      Preis (ct/kWh)    | 12     |         | EUR
      cents/kWh         | 12     | USD     | USD
      Unit rate (p/kWh) | 12     |         | GBP
      Pris (öre/kWh)    | 12     | SEK     | SEK
      Price Eur/K Wh    | 0.12   |         | EUR
      kwh_price         | $0.12  |         | USD
      LMP ($/MWh)       | 120    | CAD/MWh | CAD
      """)
  void aPriceIsConvertedToWholeUnitsAKwh(String header, String cell, String unit, String currency) {
    assertThat(
            load(
                "from;to;%s\n2026-03-01;2026-04-01;%s\n".formatted(header, cell),
                unit,
                "kwh_price=" + header))
        .extracting(Tariff::kwhPrice, Tariff::currency)
        .containsExactly(tuple(0.12, currency));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      price                     |         | has no unit
      price                     | EUR     | has no unit
      kwh_price                 |         | has no currency
      price (cents/kWh)         |         | has no currency
      price (EUR/MWh)           | EUR/kWh | different units
      price (EUR/MWh)           | USD/MWh | both EUR and USD
      carbon_intensity (kg)     |         | not a mass per energy
      carbon_intensity          | MWh     | not a mass per energy
      carbon_intensity          | ton/MWh | metric or short
      """)
  void anUnclearUnitIsRefused(String header, String unit, String remedy) {
    assertThatThrownBy(() -> load("from,to,%s\n2026-03-01,2026-04-01,5\n".formatted(header), unit))
        .hasMessageContaining(remedy);
  }

  @Test
  void electricityMapsGivesItsDirectIntensityInUtc() {
    String table =
        """
        Datetime (UTC),Country,Zone id,Carbon intensity gCO₂eq/kWh (direct),Carbon intensity gCO₂eq/kWh (Life cycle)
        2026-03-02 00:00:00,Netherlands,NL,210.5,280
        2026-03-02 01:00:00,Netherlands,NL,200,270
        """;
    assertThatThrownBy(() -> imports.load("nl.csv", table)).hasMessageContaining("--site");
    assertThat(load(table, null))
        .extracting(Tariff::validFrom, Tariff::gridGCo2ePerKwh)
        .containsExactly(tuple(START, 210.5), tuple(START + HOUR, 200.0));
    imports.events.clear();
    assertThat(load(table, null, "grid_g_co2e_per_kwh=Carbon intensity gCO₂eq/kWh (Life cycle)"))
        .extracting(Tariff::gridGCo2ePerKwh)
        .containsExactly(280.0, 270.0);
  }

  @Test
  void aShortHoleIsBridgedAndALongOneLeftOpen() {
    assertThat(hours(load(hourly(IntStream.of(0, 1, 2, 3, 6, 7, 8, 9, 100)), null)))
        .containsSubsequence("3-6", "9-10", "100-101");
    assertThat(imports.notes).asString().contains("stands for it", "host's own figure applies");
  }

  @Test
  void noRowStandsForOneThatCannotBeRead() {
    String table =
        hourly(IntStream.range(0, 6))
            .replace("Z,1\n", "Z,oops\n")
            .replace("2026-03-02T04:00:00Z", "soon");
    assertThat(hours(load(table, null))).containsExactly("0-1", "2-3", "3-4", "5-6");
    assertThat(imports.all(Reject.class)).extracting(Reject::line).containsExactly(3L, 6L);
  }

  @Test
  void rowsThatGiveOnlyTheirEndReachBack() {
    assertThat(hours(load(hourly(IntStream.of(1, 2, 3)), null, "valid_to=time")))
        .containsExactly("0-1", "1-2", "2-3");
  }

  @Test
  void theLastOfMonthlyRowsLastsItsMonth() {
    assertThat(load("date,kwh_price\n2026-02-01,0.2\n2026-03-01,0.3\n", "EUR").get(1).validTo())
        .isEqualTo(Times.parse("2026-04-01T00:00:00+02:00", null));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "25.10.2026 01:00/25.10.2026 02:00/25.10.2026 02:00/25.10.2026 03:00",
        "25.10.2026 01:00 - 25.10.2026 02:00/25.10.2026 02:00 - 25.10.2026 03:00/25.10.2026 02:00 - 25.10.2026 03:00/25.10.2026 03:00 - 25.10.2026 04:00",
        "29.03.2026 00:00 - 29.03.2026 01:00/29.03.2026 01:00 - 29.03.2026 02:00/29.03.2026 03:00 - 29.03.2026 04:00/29.03.2026 04:00 - 29.03.2026 05:00"
      })
  void localHoursFollowEachOtherThroughAClockChange(String times) {
    String[] rows = times.split("/");
    List<Tariff> tariffs =
        load(
            IntStream.range(0, 4)
                .mapToObj(i -> rows[i] + "," + i)
                .collect(joining("\n", "MTU (CET/CEST),Day-ahead Price [EUR/MWh]\n", "\n")),
            null);
    long first = tariffs.get(0).validFrom();
    assertThat(tariffs)
        .extracting(
            each -> (each.validFrom() - first) / HOUR, each -> each.validTo() - each.validFrom())
        .containsExactly(tuple(0L, HOUR), tuple(1L, HOUR), tuple(2L, HOUR), tuple(3L, HOUR));
  }

  @Test
  void seriesThatDisagreeAreRefusedAndOtherFiguresAreNot() {
    assertThatThrownBy(() -> load(PRICES + "ams,2026-03-02T01:00Z,7,\n", null))
        .hasMessageContaining("is given as both");
    load(PRICES, null);
    assertThatThrownBy(() -> load("from,to,kwh_price\n2026-03-01,2026-04-01,0.2\n", "EUR"))
        .hasMessageContainingAll("stored series has 0.0853 EUR", "--replace");
    assertThat(load("from,to,market_g_co2e_per_kwh\n2026-03-01,2026-04-01,0\n", null)).hasSize(4);
    assertThat(load(PRICES, null)).hasSize(4);
  }

  @Test
  void afterAnyCorrectionsTheLedgerTakesTheNewestValueOfEachHour() {
    Random random = new Random(1);
    double[] expected = new double[24];
    for (int round = 0; round < 40; round++) {
      int from = round == 0 ? 0 : random.nextInt(23);
      int to = round == 0 ? 24 : from + 1 + random.nextInt(24 - from);
      int value = random.nextInt(4);
      Arrays.fill(expected, from, to, value);
      imports.replace = true;
      String table =
          "from,to,carbon_intensity\n%d,%d,%d\n"
              .formatted(START + from * HOUR, START + to * HOUR, value);
      List<Tariff> stored = load(table, null);
      assertThat(
              IntStream.range(0, 24)
                  .mapToDouble(hour -> inForce(stored, START + hour * HOUR))
                  .toArray())
          .isEqualTo(expected);
      imports.replace = false;
      assertThat(load(table, null)).isEqualTo(stored);
    }
  }

  private static double inForce(List<Tariff> tariffs, long instant) {
    return tariffs.stream()
        .filter(each -> each.validFrom() <= instant && instant < each.validTo())
        .min(
            Comparator.<Tariff>comparingLong(each -> each.validTo() - each.validFrom())
                .thenComparingLong(each -> -each.validFrom())
                .thenComparing(Tariff::version, Comparator.reverseOrder()))
        .orElseThrow()
        .gridGCo2ePerKwh();
  }

  @Test
  void aRealSeries() {
    imports.options =
        new ImportOptions(
            null,
            List.of(),
            List.of(),
            null,
            null,
            null,
            null,
            null,
            false,
            ColumnMap.parse(List.of("valid_from=time", "grid_g_co2e_per_kwh=intensity")),
            null,
            "uk");
    List<Tariff> tariffs =
        imports.load(Fixtures.real("production/grid/uk-half-hourly.csv")).all(Tariff.class);
    assertThat(tariffs).hasSize(96).allMatch(each -> each.validTo() - each.validFrom() == HOUR / 2);
    assertThat(tariffs.stream().mapToDouble(Tariff::gridGCo2ePerKwh).average()).hasValue(21.1875);
  }
}
