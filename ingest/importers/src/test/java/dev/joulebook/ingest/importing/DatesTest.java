package dev.joulebook.ingest.importing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.joulebook.ingest.text.DateOrder;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.PowerSample;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Times that one cell leaves open, in a log of Berlin's local time. */
class DatesTest {
  private Imports imports;

  @BeforeEach
  void open(@TempDir Path folder) {
    imports = new Imports(folder).in("Europe/Berlin");
  }

  private List<String> read(String times) {
    Path log =
        imports.write(
            "log.csv",
            Arrays.stream(times.split(" \\+ ")).collect(joining(";5\n", "time;watts\n", ";5\n")));
    return imports.power("h1", log).all(PowerSample.class).stream()
        .map(each -> Times.instant(each.sampledAt()).toString().replaceAll("^2026-|(:00)?Z", ""))
        .toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      03/04/2026 10:00:00 + 13/04/2026 10:00:00 | 04-03T08:00 04-13T08:00
      03/04/2026 10:00:00 + 03/14/2026 10:00:00 | 03-04T09:00 03-14T09:00
      3/4/26 11:59:59 PM + 3/5/26 12:00:00 AM | 03-04T22:59:59 03-04T23:00
      03/04/2026 23:59:59 + 04/04/2026 00:00:00 | 04-03T21:59:59 04-03T22:00
      46083.458333333 + 46083.458344907 | 03-02T10:00 03-02T10:00:01
      46083,5 + 46083,5104166667 | 03-02T11:00 03-02T11:15
      2 Mar 2026 23:59:59 + 3 Mar 2026 | 03-02T22:59:59 03-02T23:00
      2026-03-02 11:00 + 2026-03-02 11:01 | 03-02T10:00 03-02T10:01
      2026-10-25 02:59:58 + 2026-10-25 02:59:59 + 2026-10-25 02:00:00 | 10-25T00:59:58 10-25T00:59:59 10-25T01:00
      2026-10-25 01:59:59 + 2026-10-25 02:00:00 | 10-24T23:59:59 10-25T00:00
      2026-10-25 02:59:59 + 2026-10-25 03:00:00 | 10-25T01:59:59 10-25T02:00
      2026-10-25 01:00:00 + 2026-10-25 02:00:00 + 2026-10-25 02:00:00 + 2026-10-25 03:00:00 | 10-24T23:00 10-25T00:00 10-25T01:00 10-25T02:00
      2026-10-25 03:10:00 + 2026-10-25 02:50:00 + 2026-10-25 02:10:00 + 2026-10-25 02:50:00 + 2026-10-25 02:40:00 | 10-25T02:10 10-25T01:50 10-25T01:10 10-25T00:50 10-25T00:40
      """)
  void theOtherRowsDecide(String times, String utc) {
    assertThat(read(times)).containsExactly(utc.split(" "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      03/04/2026 10:00:00 + 03/04/2026 10:00:01 | --dates dmy
      01/03/2026 00:00:00 + 01/04/2026 00:00:00 | --dates dmy
      03/04/2026 10:00:00 + 13/04/2026 10:00:00 + 04/14/2026 10:00:00 | --dates dmy
      25/03/26 10:00:00 + 25/03/26 10:00:01 | or ymd
      46083.1 + 46084.1 + 46085.1 | --dates excel
      46083.458 + 46083.458 | rounded
      2026-03-02 11:00 + 2026-03-02 11:00 + 2026-03-02 11:00 | lost its seconds
      2026-10-25 02:10:00 + 2026-10-25 02:20:00 | daylight-saving
      2026-10-25 01:59:00 + 2026-10-25 02:00:00 + 2026-10-25 02:00:00 + 2026-10-25 02:59:00 + 2026-10-25 02:59:00 + 2026-10-25 03:00:00 | daylight-saving
      2026-03-29 02:30:00 | daylight-saving
      """)
  void whatTheyDoNotDecideIsRefused(String times, String remedy) {
    assertThatThrownBy(() -> read(times))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(remedy);
  }

  @Test
  void theUserDecides() {
    imports.options =
        new ImportOptions(
            null, List.of(), List.of(), ZoneOffset.UTC, null, DateOrder.MDY, null, null, false);
    assertThat(read("03/04/2026 10:00:00")).containsExactly("03-04T10:00");
    assertThatThrownBy(() -> read("13/04/2026 10:00:00"))
        .hasMessageContaining("no date in the order mdy");
  }

  @Test
  void eachMeterPassesThroughTheRepeatedHourByItself() {
    String rows =
        Stream.of("a", "b")
            .map(
                "%1$s,2026-10-25 02:59:00,5\n%1$s,2026-10-25 02:00:00,5\n%1$s,2026-10-25 02:01:00,5\n"
                    ::formatted)
            .collect(joining("", "meter,time,watts\n", ""));
    assertThat(imports.power("h1", imports.write("log.csv", rows)).all(PowerSample.class))
        .extracting(each -> Times.instant(each.sampledAt()).toString())
        .containsExactly(
            "2026-10-25T00:59:00Z",
            "2026-10-25T01:00:00Z",
            "2026-10-25T01:01:00Z",
            "2026-10-25T00:59:00Z",
            "2026-10-25T01:00:00Z",
            "2026-10-25T01:01:00Z");
  }

  @Test
  void secondsSinceBootAreNotTakenForDays() {
    assertThatThrownBy(
            () ->
                imports.load(
                    "r.csv",
                    "sent_at,ended_at\n46083.012345678,46085.112345678\n46083.022345678,46085.122345678\n"))
        .hasMessageContaining("not a Unix time");
  }
}
