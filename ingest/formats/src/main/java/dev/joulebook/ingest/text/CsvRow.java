package dev.joulebook.ingest.text;

import dev.joulebook.model.BadInputException;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.csv.CSVRecord;

/**
 * One row of a table.
 *
 * @param line its text, which spans lines where a quoted cell does, and its first line's number
 * @param cells stripped of padding; none where a quote is not closed
 */
public record CsvRow(Line line, List<String> cells) {
  /** The cells, unless the row is too long, or could not be decoded or split. */
  public List<String> requireCells() {
    line.requireIntact();
    if (cells.isEmpty()) {
      throw unclosedQuote();
    }
    return cells;
  }

  static List<String> cellsOf(CSVRecord record) {
    List<String> cells = Arrays.asList(record.values());
    cells.replaceAll(cell -> cell.replace('\u00A0', ' ').replace('\u202F', ' ').strip());
    return cells;
  }

  static BadInputException unclosedQuote() {
    return new BadInputException(
        BadInputException.Code.MALFORMED, "a quote is not closed; double any quote inside a cell");
  }
}
