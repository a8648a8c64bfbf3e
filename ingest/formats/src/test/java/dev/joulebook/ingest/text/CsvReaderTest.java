package dev.joulebook.ingest.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CsvReaderTest {
  @TempDir Path folder;

  private List<CsvRow> rows(Delimiter delimiter, byte[] bytes) throws IOException {
    List<CsvRow> rows = new ArrayList<>();
    delimiter.eachRow(new InputFile(Files.write(folder.resolve("t.csv"), bytes)), rows::add);
    return rows;
  }

  private List<CsvRow> rows(String text) throws IOException {
    return rows(Delimiter.COMMA, text.replace('\'', '"').getBytes(UTF_8));
  }

  private static List<String> numbered(List<CsvRow> rows) {
    return rows.stream().map(row -> row.line().number() + " " + row.cells()).toList();
  }

  @Test
  void aRowHasTheNumberOfItsFirstLine() throws IOException {
    List<CsvRow> rows = rows("a,b\r\n\r\n1, 'x,\r\ny' \r\n2,19' rack\r3,");
    assertThat(numbered(rows))
        .containsExactly("1 [a, b]", "3 [1, x,\ny]", "5 [2, 19\" rack]", "6 [3, ]");
    assertThat(rows).extracting(row -> row.line().ended()).containsExactly(true, true, true, false);
  }

  @Test
  void aStrayQuoteCostsOneLine() throws IOException {
    List<CsvRow> rows = rows("1,'a\n2,b\n3,'c'\n4,'d'e\n5,'f\n6,g\n");
    assertThat(numbered(rows))
        .containsExactly("1 []", "2 [2, b]", "3 [3, c]", "4 []", "5 []", "6 [6, g]");
    assertThatThrownBy(rows.get(0)::requireCells).hasMessageContaining("a quote is not closed");
  }

  @Test
  void aQuotedCellSpansAtMostAThousandLineBreaks() throws IOException {
    assertThat(rows("'a\n" + "b\n".repeat(999) + "c'\n")).hasSize(1);
    assertThat(rows("'a\n" + "b\n".repeat(1000) + "c'\n")).hasSize(1002);
  }

  @Test
  void aLineOverTheLimitCostsOnlyItself() throws IOException {
    List<CsvRow> rows = rows("1," + "x".repeat(RawLine.LONGEST) + "\n2,b\n");
    assertThatThrownBy(rows.get(0)::requireCells).hasMessageContaining("over 16 MiB");
    assertThat(rows.get(1).requireCells()).containsExactly("2", "b");
  }

  @Test
  void tabsAroundEmptyCellsAreNoPadding() throws IOException {
    assertThat(rows(Delimiter.TAB, "\t a\t\t\"b\"\t\n".getBytes(UTF_8)).get(0).cells())
        .containsExactly("", "a", "", "b", "");
  }
}
