package dev.joulebook.ingest.text;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/**
 * Feeds a file to Commons CSV a line at a time. So each row knows its lines, and a stray quote
 * costs one line: parsing starts again at the next.
 */
final class CsvReader extends Reader {
  /** A quoted cell may span lines; past this many, its opening quote is taken for a fault. */
  private static final int MOST_LINES_IN_A_ROW = 1000;

  private final InputFile.Lines lines;
  private final CSVFormat format;
  private final Deque<Line> rowLines = new ArrayDeque<>();
  private final Deque<Line> unread = new ArrayDeque<>();
  private String text = "";
  private int position;

  CsvReader(InputFile.Lines lines, CSVFormat format) {
    this.lines = lines;
    this.format = format;
  }

  void eachRow(Consumer<CsvRow> visitor) {
    Iterator<CSVRecord> records = restart();
    while (true) {
      CsvRow row;
      try {
        if (!records.hasNext()) {
          return;
        }
        row = new CsvRow(joinedLines(), CsvRow.cellsOf(records.next()));
      } catch (UncheckedIOException failure) {
        if (!(failure.getCause() instanceof CSVException)) {
          throw failure;
        }
        row = new CsvRow(rowLines.removeFirst(), List.of());
        rowLines.descendingIterator().forEachRemaining(unread::addFirst);
        records = restart();
      }
      rowLines.clear();
      visitor.accept(row);
    }
  }

  @Override
  public int read(char[] into, int offset, int length) {
    if (position == text.length()) {
      Line line = rowLines.size() > MOST_LINES_IN_A_ROW ? null : nextLine();
      if (line == null) {
        return -1;
      }
      rowLines.add(line);
      text = line.text() + "\n";
      position = 0;
    }
    int count = Math.min(length, text.length() - position);
    text.getChars(position, position + count, into, offset);
    position += count;
    return count;
  }

  /** The lines are the caller's to close. */
  @Override
  public void close() {}

  private @Nullable Line nextLine() {
    return unread.isEmpty() ? lines.next() : unread.removeFirst();
  }

  private Iterator<CSVRecord> restart() {
    position = text.length();
    try {
      return format.parse(this).iterator();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private Line joinedLines() {
    return rowLines.size() == 1
        ? rowLines.getFirst()
        : new Line(
            rowLines.getFirst().number(),
            rowLines.stream().map(Line::text).collect(joining("\n")),
            rowLines.getLast().ended(),
            rowLines.stream().allMatch(Line::whole),
            rowLines.stream().allMatch(Line::decoded));
  }
}
