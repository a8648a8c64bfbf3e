package dev.joulebook.ingest.text;

import static java.util.stream.Collectors.joining;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;

/** What separates a table's cells. */
public enum Delimiter {
  TAB('\t'),
  SEMICOLON(';'),
  COMMA(','),
  BAR('|');

  /** A quoted cell may span lines; past this many, its opening quote is taken for a fault. */
  private static final int MOST_LINES_IN_A_ROW = 1000;

  private final char mark;

  Delimiter(char mark) {
    this.mark = mark;
  }

  /** The row's cells, stripped of padding. */
  public List<String> split(String row) {
    List<String> cells = new ArrayList<>();
    if (row.indexOf('"') < 0) {
      int start = 0;
      for (int end = row.indexOf(mark); end >= 0; end = row.indexOf(mark, start)) {
        cells.add(clean(row.substring(start, end)));
        start = end + 1;
      }
      cells.add(clean(row.substring(start)));
      return cells;
    }
    CSVFormat format =
        CSVFormat.DEFAULT.builder().setDelimiter(mark).setIgnoreSurroundingSpaces(true).get();
    try (CSVParser parser = CSVParser.parse(row, format)) {
      parser.iterator().next().forEach(cell -> cells.add(clean(cell)));
      return cells;
    } catch (IOException | UncheckedIOException broken) {
      throw new BadInputException(
          Code.MALFORMED, "a quote is not closed; double any quote inside a cell");
    }
  }

  /** Like {@link #split}, but a row that cannot be split has no cells. */
  public List<String> splitLeniently(String row) {
    try {
      return split(row);
    } catch (BadInputException broken) {
      return List.of();
    }
  }

  /** Visits rows: lines, joined where a quoted cell spans several. A stray quote costs one line. */
  public void eachRow(InputFile file, Consumer<Line> visitor) {
    Deque<Line> open = new ArrayDeque<>();
    file.eachLine(line -> take(line, open, visitor));
    while (!open.isEmpty()) {
      giveUp(open, visitor);
    }
  }

  private void take(Line line, Deque<Line> open, Consumer<Line> visitor) {
    if (open.isEmpty() && !endsInQuotes(line.text(), false)) {
      visitor.accept(line);
      return;
    }
    boolean closes = !open.isEmpty() && !endsInQuotes(line.text(), true);
    open.add(line);
    if (closes) {
      String row = open.stream().map(Line::text).collect(joining("\n"));
      if (splitLeniently(row).isEmpty()) {
        giveUp(open, visitor);
      } else {
        visitor.accept(new Line(open.getFirst().number(), row, line.ended(), line.whole()));
        open.clear();
      }
    } else if (open.size() > MOST_LINES_IN_A_ROW) {
      giveUp(open, visitor);
    }
  }

  private void giveUp(Deque<Line> open, Consumer<Line> visitor) {
    visitor.accept(open.removeFirst());
    List<Line> rest = List.copyOf(open);
    open.clear();
    rest.forEach(line -> take(line, open, visitor));
  }

  /** A quote opens a cell only at the cell's start; elsewhere it is text, as in 19" rack. */
  private boolean endsInQuotes(String text, boolean quotedAtStart) {
    if (text.indexOf('"') < 0) {
      return quotedAtStart;
    }
    boolean quoted = quotedAtStart;
    boolean mayOpen = true;
    for (int i = 0; i < text.length(); i++) {
      char next = text.charAt(i);
      if (next == '"' && (quoted || mayOpen)) {
        quoted = !quoted;
        mayOpen = true;
      } else if (!quoted && next != ' ') {
        mayOpen = next == mark;
      }
    }
    return quoted;
  }

  private static String clean(String cell) {
    return cell.replace('\u00A0', ' ').replace('\u202F', ' ').strip();
  }
}
