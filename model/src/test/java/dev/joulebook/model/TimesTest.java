package dev.joulebook.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimesTest {
  private static final long TEN = 1_772_445_600L * Times.SECOND;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1772445600",
        "1772445600000",
        "1772445600000000",
        "1772445600000000000",
        "1772445600.0",
        "1.7724456e9",
        "2026-03-02T10:00:00Z",
        "2026-03-02 11:00:00+01:00",
        "2026-03-02T05:00-0500",
        "2026-03-02 10:00:00 UTC",
        "2026/03/02 11:00:00.000",
        "02.03.2026 11:00:00",
        "2026-03-02 11:00:00 AM",
        "2 Mar 2026 11:00:00",
        "02-Mar-26 11:00",
        "March 2nd, 2026 at 11:00 a.m.",
        "2. März 2026 11:00",
        "Mon, 02 Mar 2026 10:00:00 GMT",
        "Mon Mar  2 11:00:00 CET 2026",
        "02/Mar/2026:05:00:00 -0500",
        "2026-03-02T11:00:00+01:00[Europe/Berlin]",
        "Monday, 2nd Marc 2026 11:00:00,0000000001",
        "02Mrz2026:11:00:00",
        "20260302T100000Z",
        "20260302-110000",
        "20260302110000",
        "2026-03-02 15:30:00 GMT+5:30"
      })
  void readsEverySpellingOfOneInstant(String text) {
    assertThat(Times.parse(text, ZoneId.of("Europe/Berlin"))).isEqualTo(TEN);
  }

  @Test
  void keepsAllNineDecimals() {
    assertThat(Times.parse("1772445600.036534245", null)).isEqualTo(TEN + 36_534_245);
  }

  @ParameterizedTest
  @CsvSource({
    "2026-03-02 10:00:00, , --tz",
    "2026-10-25 02:30:00, Europe/Berlin, daylight-saving",
    "03/04/2026 10:00, UTC, day-first",
    "1.77245E+09, , spreadsheet",
    "12.5, , not a Unix time",
    "2026-03-02 10:00:00 CST, UTC, UTC offset",
    "2026-03-02, UTC, not a time",
    "2 Mau 2026 10:00Z, , not a time",
    "46083.4, , not a Unix time",
    "1e999999999, , not a time",
    "2 Mar 10:00:00, UTC, not a time",
    "2026-03-02 24:00Z, , not a time",
    "2026-02-30 10:00Z, , not a time"
  })
  void refusesWhatItWouldHaveToGuess(String text, String zone, String remedy) {
    assertThatThrownBy(() -> Times.parse(text, zone == null ? null : ZoneId.of(zone)))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(remedy);
  }
}
