package dev.joulebook.ingest.importing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Reject;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.Status;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TablesTest {
  private static final long TEN = 1_772_445_600L * Times.SECOND;
  private static final String CLEAN =
      "sampled_at,meter,watts\n1772445600,Büro,1234.5\n1772445601,Büro,1250\n";

  private Imports imports;

  @BeforeEach
  void open(@TempDir Path folder) {
    imports = new Imports(folder);
    imports.options =
        new ImportOptions(null, List.of(), List.of(), ZoneId.of("Europe/Berlin"), null, false);
  }

  private void assertClean(Path log) {
    assertThat(imports.power("h", log).events)
        .containsExactly(
            new PowerSample("h", "Büro", Boundary.WALL, TEN, 1234.5, null, null, 0),
            new PowerSample("h", "Büro", Boundary.WALL, TEN + Times.SECOND, 1250.0, null, null, 0));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        CLEAN,
        "\uFEFFRack 4\r\n\r\nTimestamp;Meter;Power (kW)\r\n2026-03-02 11:00:00;Büro;1,2345\r\n02.03.2026 11:00:01;Büro;1,250\r\n;;\r\n",
        "Sampled At\tMETER\tWatts\r1772445600000\tBüro\t1,234.5\r1772445601000\tBüro\t1,250",
        "timestamp, index, power.draw [W], power.limit [W]\n2026/03/02 11:00:00.000, Büro, 1234.5 W, 700 W\n"
            + "timestamp, index, power.draw [W], power.limit [W]\n2026/03/02 11:00:01.000, Büro, 1250 W, 700 W\n",
        "Date;Time;Meter;Power\n;;;kW\n2026-03-02;11:00:00;Büro;1.2345\n2026-03-02;11:00:01;Büro;1.250\n",
        "'time','note','meter','power_mw'\n'1772445600','two\nlines, quoted','Büro','1234500'\n1772445601,19' rack,Büro,1250000\n"
      })
  void everySpellingGivesTheCleanFilesReadings(String text) {
    assertClean(imports.write("log.csv", text));
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16", "x-UTF-16LE-BOM", "windows-1252"})
  void soDoesEveryEncodingGzipped(String charset) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream gzip = new GZIPOutputStream(bytes)) {
      gzip.write(CLEAN.getBytes(charset));
    }
    assertClean(imports.write("log", bytes.toByteArray()));
  }

  @Test
  void utf16WithoutAByteOrderMarkIsRefused() {
    Path log = imports.write("log.csv", CLEAN.getBytes(StandardCharsets.UTF_16LE));
    assertThatThrownBy(() -> imports.power("h", log))
        .hasMessageContainingAll("UTF-16 without a byte-order mark", "save it as UTF-8");
  }

  @ParameterizedTest
  @CsvSource({"'time;power;x\u00a0y/;kW;', 1", "'time;power;x/;kW;a\u00a0b', 2"})
  void aHeaderOrRowOfUnitsThatCannotBeDecodedRefusesTheFile(String top, int line) {
    String text = top.replace('/', '\n') + "\n1772445600;2;\n1772445601;2;\n";
    // The mark of UTF-8, before bytes that are not.
    Path log =
        imports.write(
            "log.csv", ("\u00ef\u00bb\u00bf" + text).getBytes(StandardCharsets.ISO_8859_1));
    assertThatThrownBy(() -> imports.power("h", log))
        .hasMessageContainingAll("log.csv:" + line, "not UTF-8", "CSV UTF-8");
    assertThat(imports.events).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "sampled_at;watts/1772445600;1.250|--decimal",
        "sampled_at,power (hp)/1772445600,2|unit",
        "sampled_at,power (MW)/1772445600,2|unit",
        "sampled_at,energy/1772445600,2|names no unit",
        "sampled_at,Power (W),Power (kW)/1772445600,2,3|several columns",
        "1772445600,300|--power-columns",
        "sampled_at,watts|no data rows",
        "sampled_at,watts/5,300|not a Unix time",
        "` `|empty"
      })
  void whatIsUnclearIsRefusedInOneLine(String lines, String remedy) {
    assertThatThrownBy(() -> imports.power("h", imports.write("log.csv", lines.replace('/', '\n'))))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("log.csv", remedy)
        .hasMessageNotContaining("\n");
    assertThat(imports.events).isEmpty();
  }

  @Test
  void badRowsAreRejectedOneByOne() {
    imports.power(
        "h",
        imports.write(
            "log.csv",
            "sampled_at,watts,note\n1772445600,1,\n1772445601,many,\n1772445602,'2,\n1772445603,3,5,a\n1772445604,[N/A],\n1772445605,4,\n1772445606,5"));
    assertThat(imports.all(PowerSample.class))
        .extracting(PowerSample::watts)
        .containsExactly(1.0, Double.NaN, 4.0);
    assertThat(imports.all(Reject.class)).extracting(Reject::line).containsExactly(3L, 4L, 5L, 8L);
    assertThat(imports.notes).anyMatch(note -> note.contains("rejected 4 lines"));
  }

  @Test
  void givenColumnsSkipTitlesAndNumberRequestsByLine() {
    imports.options =
        new ImportOptions(
            null,
            List.of("_", "sent_at", "ended_at", "output_tokens"),
            List.of(),
            null,
            null,
            false);
    imports.load(
        imports.write(
            "load.csv",
            "worker,from,to,n,spare\n7,1772445600.000000001,1772445601,200,x\n8,1772445601,1772445602,100,y\n"));
    assertThat(imports.all(Request.class))
        .extracting(Request::id, Request::sentAt, Request::outputTokens)
        .containsExactly(tuple("2", TEN + 1, 200), tuple("3", TEN + Times.SECOND, 100));
  }

  @Test
  void aCountIsJudgedByItsOwnColumnNotByTheTimesBesideIt() {
    imports.load(
        imports.write(
            "load.csv",
            "sent_at;ended_at;output_tokens\n1772445600.5;1772445601;15.000\n1772445600.5;1772445601;80\n"));
    assertThat(imports.all(Request.class))
        .extracting(Request::outputTokens)
        .containsExactly(15_000, 80);
    assertThatThrownBy(
            () ->
                imports.load(
                    imports.write(
                        "alone.csv",
                        "sent_at;ended_at;output_tokens\n1772445600.5;1772445601;15.000\n")))
        .hasMessageContaining("--decimal");
  }

  @Test
  void failuresInOtherWordsStayFailures() {
    imports.load(
        imports.write(
            "load.csv",
            "start,end,status\n"
                + Stream.of("200", "503", "FAILED", "Timeout", "success")
                    .map(status -> "1772445600,1772445601," + status + "\n")
                    .collect(joining())));
    assertThat(imports.all(Request.class))
        .extracting(Request::status)
        .containsExactly(Status.OK, Status.ERROR, Status.ERROR, Status.TIMEOUT, Status.OK);
  }

  @Test
  void aCutArchiveAndABinaryFileAreRefused() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream gzip = new GZIPOutputStream(bytes)) {
      gzip.write(CLEAN.getBytes(UTF_8));
    }
    assertThatThrownBy(
            () ->
                imports.power("h", imports.write("cut.gz", Arrays.copyOf(bytes.toByteArray(), 40))))
        .hasMessageContaining("cut off");
    assertThatThrownBy(
            () ->
                imports.load(
                    imports.write("book.xlsx", "PK\3\4\0\0".getBytes(StandardCharsets.ISO_8859_1))))
        .hasMessageContaining("not a text file");
  }
}
