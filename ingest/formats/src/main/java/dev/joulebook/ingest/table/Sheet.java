package dev.joulebook.ingest.table;

import dev.joulebook.ingest.text.Conventions;
import dev.joulebook.ingest.text.Dates;
import dev.joulebook.ingest.text.Delimiter;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.Line;
import dev.joulebook.ingest.text.Numerals;
import dev.joulebook.ingest.text.TimeCells;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table in a text file: title rows, then a header or none, then data. */
public final class Sheet {
  private static final Pattern WORD = Pattern.compile("\\p{L}{2}");

  private static final Pattern TOTAL = Pattern.compile("(?i)(grand )?totals?:?");
  private static final Set<Quantity> MEASURED =
      EnumSet.of(
          Quantity.POWER, Quantity.ENERGY, Quantity.MONEY, Quantity.MILLIS, Quantity.SECONDS);
  private static final int FEWEST_TO_TELL_BY = 8;

  private final InputFile file;
  private final Layout layout;
  private final Delimiter delimiter;
  private final Header header;
  private final long firstDataLine;
  private final int width;
  private final List<String> series;
  private List<String> notes = List.of();

  /** Takes a row's values by field name; it may throw {@link BadInputException}. */
  @FunctionalInterface
  public interface RowVisitor {
    void visit(Line line, Map<String, @Nullable Object> values);
  }

  private Sheet(
      InputFile file,
      Layout layout,
      Delimiter delimiter,
      Header header,
      long firstDataLine,
      int width,
      List<String> series) {
    this.series = series;
    this.file = file;
    this.layout = layout;
    this.delimiter = delimiter;
    this.header = header;
    this.firstDataLine = firstDataLine;
    this.width = width;
  }

  /** The file as a table of this layout, if one of its first lines is a header for it. */
  public static Optional<Sheet> byHeader(InputFile file, Layout layout) {
    return byHeader(file, layout, any -> true);
  }

  /** Like {@link #byHeader(InputFile, Layout)}, for a header that must also be {@code wanted}. */
  public static Optional<Sheet> byHeader(InputFile file, Layout layout, Predicate<Sheet> wanted) {
    for (Line line : file.isJson() ? List.<Line>of() : file.head()) {
      for (Delimiter delimiter : Delimiter.values()) {
        List<String> cells =
            line.text().length() > 1 << 16 ? List.of() : delimiter.splitLeniently(line.text());
        Header header = Header.read(cells, layout);
        // Some logs label every value, as in Time,10:00:00,Watts,300: such a line is no header.
        if (header.lacking(layout).isEmpty() && cells.stream().noneMatch(Dates::looksLikeTime)) {
          Sheet sheet =
              new Sheet(
                  file,
                  layout,
                  delimiter,
                  header,
                  line.number() + 1,
                  cells.size(),
                  layout.series());
          if (wanted.test(sheet)) {
            return Optional.of(sheet);
          }
        }
      }
    }
    return Optional.empty();
  }

  /** The cells of the line most like a header, in a table of no known kind; else none. */
  public static List<String> likelyHeader(InputFile file) {
    return file.head().stream()
        .filter(line -> line.text().length() <= 1 << 16)
        .flatMap(
            line -> Stream.of(Delimiter.values()).map(mark -> mark.splitLeniently(line.text())))
        .map(cells -> cells.stream().filter(cell -> !cell.isEmpty()).toList())
        .reduce((widest, next) -> next.size() > widest.size() ? next : widest)
        .filter(cells -> cells.size() > 1)
        .filter(
            cells ->
                cells.stream()
                    .noneMatch(cell -> cell.matches("[-\\d.,]+") || Dates.looksLikeTime(cell)))
        .orElse(List.of());
  }

  /** The file as a table with these columns or, where none are given, with those of its header. */
  public static Optional<Sheet> find(InputFile file, Layout layout, List<String> names) {
    return names.isEmpty() ? byHeader(file, layout) : byPosition(file, layout, names);
  }

  /** The file as a table with these columns, if rows near its top fit them. */
  private static Optional<Sheet> byPosition(InputFile file, Layout layout, List<String> names) {
    Header header = Header.given(names, layout);
    if (file.isJson()) {
      return Optional.empty();
    }
    for (Delimiter delimiter : Delimiter.values()) {
      List<Line> data =
          file.head().stream()
              .filter(line -> fits(delimiter.splitLeniently(line.text()), header))
              .toList();
      if (!data.isEmpty()) {
        // Lines of words above the data are titles or a header; any other line there is damaged
        // data.
        long first =
            file.head().stream()
                .filter(line -> line.equals(data.get(0)) || !isTitle(line, delimiter, header))
                .findFirst()
                .orElseThrow()
                .number();
        return Optional.of(
            new Sheet(
                file,
                layout,
                delimiter,
                header,
                first,
                usualWidth(data, delimiter),
                layout.series()));
      }
    }
    return Optional.empty();
  }

  public boolean has(String field) {
    return header.sources().containsKey(field);
  }

  /** The header of a field's column, as the file spells it. */
  public Optional<String> headerOf(String field) {
    return Optional.ofNullable(header.sources().get(field)).map(s -> header.cells().get(s.index()));
  }

  /** The headers of the columns that no field has. */
  public List<String> unusedColumns() {
    return otherColumns().stream()
        .map(Column::header)
        .filter(cell -> !cell.isEmpty() && !cell.equalsIgnoreCase("type"))
        .toList();
  }

  /** The columns that no field has, with or without a header. */
  public List<Column> otherColumns() {
    return header.unused(width, layout);
  }

  public Optional<Column> columnOf(String field) {
    return Optional.ofNullable(header.sources().get(field))
        .map(
            source ->
                new Column(source.index(), header.cells().get(source.index()), source.unit()));
  }

  /** Every column that {@code --map} gives to a field. */
  public List<Column> mappedTo(String field) {
    return IntStream.range(0, header.cells().size())
        .mapToObj(i -> layout.mappedTo(field, i, header.cells().get(i)))
        .flatMap(Optional::stream)
        .toList();
  }

  /** Whether several columns have an equal claim to a field. */
  public boolean isContested(String field) {
    Header.Source source = header.sources().get(field);
    return source != null && source.twin() != null;
  }

  /** This table, with a column read as {@code field} in place of any that was. */
  public Sheet with(String field, Quantity quantity, Column column) {
    Map<String, Header.Source> sources = new LinkedHashMap<>(header.sources());
    sources.put(
        field,
        new Header.Source(new Layout.Field(field, quantity), column.index(), column.unit(), 1));
    return copy(sources, series);
  }

  public Sheet without(String field) {
    Map<String, Header.Source> sources = new LinkedHashMap<>(header.sources());
    sources.remove(field);
    return copy(sources, series);
  }

  /** This table, with these fields too among those of {@link Layout#loggedBy}. */
  public Sheet loggedBy(List<String> fields) {
    return copy(header.sources(), Stream.concat(series.stream(), fields.stream()).toList());
  }

  private Sheet copy(Map<String, Header.Source> sources, List<String> newSeries) {
    Header changed = new Header(header.cells(), sources);
    return new Sheet(file, layout, delimiter, changed, firstDataLine, width, newSeries);
  }

  /** What the user should know of the cells that {@link #eachRow} last read. */
  public List<String> notes() {
    return notes;
  }

  /** Blank rows and repeats of the header are passed over; a faulty row goes to {@code faults}. */
  public void eachRow(
      Conventions given, RowVisitor visitor, BiConsumer<Line, BadInputException> faults) {
    try {
      header.requireUnambiguous();
    } catch (BadInputException ambiguous) {
      throw ambiguous.at(file);
    }
    // Every row depends on the header, and on the units that may stand below it.
    file.head().stream()
        .filter(line -> line.number() >= firstDataLine - 1)
        .limit(2)
        .filter(line -> line.whole() && !line.decoded())
        .forEach(file::requireIntact);
    layout.markApplied(header.cells());
    Cells cells =
        new Cells(header, series, new Numerals(file, delimiter, given.decimal()), given.unit());
    TimeCells stamps =
        each ->
            eachDataRow(
                cells,
                (line, row) -> cells.eachStamp(row, line.number(), each),
                (line, fault) -> {});
    Dates dates = new Dates(stamps, given, !series.isEmpty());
    eachDataRow(
        cells, (line, row) -> visitor.visit(line, cells.values(row, line.number(), dates)), faults);
    notes = cells.notes().stream().map(note -> file + ": " + note).toList();
  }

  /** One column's cells in the rows at the top of the file. */
  public List<String> firstCells(String field) {
    return file.head().stream()
        .filter(line -> line.number() >= firstDataLine)
        .map(line -> delimiter.splitLeniently(line.text()))
        .filter(row -> !row.equals(header.cells()))
        .map(row -> Cells.cell(row, header.sources().get(field)))
        .toList();
  }

  private void eachDataRow(
      Cells cells,
      BiConsumer<Line, List<String>> visitor,
      BiConsumer<Line, BadInputException> faults) {
    Set<String> furniture =
        file.head().stream()
            .filter(line -> line.number() < firstDataLine)
            .map(Line::text)
            .collect(Collectors.toSet());
    delimiter.eachRow(
        file,
        csv -> {
          Line line = csv.line();
          try {
            if (!furniture.contains(line.text()) && !line.isRemark()) {
              List<String> row = csv.requireCells();
              if (!row.stream().allMatch(String::isEmpty)
                  && !cells.takeUnits(row)
                  && !isTotal(row)
                  && !isSecondHeader(line, row)) {
                requireWidth(row, line);
                visitor.accept(line, row);
              }
            }
          } catch (BadInputException fault) {
            faults.accept(line, fault);
          }
        });
  }

  /** A spreadsheet's last row, which adds up the others. */
  private static boolean isTotal(List<String> row) {
    String first = row.get(0);
    return first.length() <= 12
        && first.length() >= 5
        && Character.isLetter(first.charAt(0))
        && TOTAL.matcher(first).matches()
        && row.stream()
            .noneMatch(cell -> cell.matches("(?i)true|false|.*\\d[-:/]\\d.*|\\d{10,}.*"));
  }

  /** Units or explanations under the header, where they could scale none of the values. */
  private boolean isSecondHeader(Line line, List<String> row) {
    return line.number() == firstDataLine
        && line.text().chars().noneMatch(Character::isDigit)
        && header.sources().values().stream()
            .anyMatch(source -> source.field().quantity() == Quantity.TIME)
        && header.sources().values().stream()
            .noneMatch(
                source ->
                    MEASURED.contains(source.field().quantity())
                        && !Cells.cell(row, source).isEmpty());
  }

  private void requireWidth(List<String> cells, Line line) {
    // Spreadsheets drop empty cells at the end of a row, but a logger that was killed cuts a
    // number.
    boolean cutOff =
        !line.ended()
            && cells.size() <= header.width()
            && (cells.size() < width || endsShort(cells));
    if (cutOff) {
      throw new BadInputException(
          Code.MALFORMED, "the last line is cut off; complete it or delete it");
    }
    if (cells.stream().skip(width).anyMatch(cell -> !cell.isEmpty())) {
      throw new BadInputException(
          Code.MALFORMED,
          "the row has %d cells, not %d; quote any cell that holds the delimiter"
              .formatted(cells.size(), width));
    }
  }

  /** Whether the last cell lacks the decimals or the unit that it has in every other row. */
  private boolean endsShort(List<String> row) {
    List<String> others =
        file.head().stream()
            .filter(line -> line.ended() && line.number() >= firstDataLine)
            .map(line -> delimiter.splitLeniently(line.text()))
            .filter(cells -> cells.size() == row.size())
            .map(cells -> cells.get(row.size() - 1))
            .toList();
    String last = row.get(row.size() - 1);
    if (others.size() < FEWEST_TO_TELL_BY || !last.matches("\\d[\\d.,]*")) {
      return false;
    }
    // Whole numbers have no such mark, unless all are the same.
    boolean constant =
        others.stream().allMatch(others.get(0)::equals)
            && others.get(0).startsWith(last)
            && !others.get(0).equals(last);
    Set<String> endings = others.stream().map(Sheet::ending).collect(Collectors.toSet());
    return constant
        || (endings.size() == 1 && endings.iterator().next().length() > ending(last).length());
  }

  /** What follows the whole part of a number, with every digit as 0. */
  private static String ending(String cell) {
    return cell.replaceFirst("^\\d+", "").replaceAll("\\d", "0");
  }

  private static boolean fits(List<String> cells, Header header) {
    return cells.size() >= header.width() && times(cells, header).anyMatch(Dates::looksLikeTime);
  }

  private static Stream<String> times(List<String> cells, Header header) {
    return header.sources().values().stream()
        .filter(source -> source.field().quantity() == Quantity.TIME)
        .map(source -> Cells.cell(cells, source));
  }

  private static boolean isTitle(Line line, Delimiter delimiter, Header header) {
    return WORD.matcher(line.text()).find() && !fits(delimiter.splitLeniently(line.text()), header);
  }

  private static int usualWidth(List<Line> data, Delimiter delimiter) {
    Map<Integer, Long> counts =
        data.stream()
            .collect(
                Collectors.groupingBy(
                    line -> delimiter.split(line.text()).size(), Collectors.counting()));
    return Collections.max(counts.entrySet(), Map.Entry.comparingByValue()).getKey();
  }
}
