package dev.joulebook.ingest.importing.tariffs;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.table.Column;
import dev.joulebook.ingest.table.Quantity;
import dev.joulebook.ingest.table.Sheet;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.Line;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Tariff;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one table of tariffs. It holds the rows, since each may need the next for its end. */
final class TariffTable {
  /** Over nine years of five-minute prices. */
  private static final int MOST_ROWS = 1_000_000;

  /** A row without figures, or with a fault in them, still ends the one before. */
  private record Row(long line, @Nullable Long from, @Nullable Long to, Figures figures) {
    long edge() {
      return from == null ? requireNonNull(to) : from;
    }
  }

  private record Figures(int version, Map<TariffFigure, FigureColumn.Value> values) {
    static final Figures NONE = new Figures(0, Map.of());
  }

  private final InputFile file;
  private final Intake intake;
  private final List<FigureColumn> columns = new ArrayList<>();
  private final List<RowTimes.Written> written = new ArrayList<>();
  private final List<Figures> figures = new ArrayList<>();

  /** Those whose time is unknown. */
  private final NavigableSet<Long> lostLines = new TreeSet<>();

  TariffTable(InputFile file, Intake intake) {
    this.file = file;
    this.intake = intake;
  }

  void read(Sheet found) {
    Sheet sheet = intake.within(file, () -> withoutUnits(found));
    sheet.eachRow(
        intake.options().conventions(),
        (line, values) -> take(line, intake.fields(values)),
        this::lose);
    String header =
        sheet
            .headerOf("valid_from")
            .or(() -> sheet.headerOf("day"))
            .or(() -> sheet.headerOf("valid_to"))
            .orElseThrow();
    RowTimes times = new RowTimes(written, header, intake.options().conventions());
    Map<String, List<Row>> bySite = new LinkedHashMap<>();
    for (int i = 0; i < written.size(); i++) {
      RowTimes.Written row = written.get(i);
      try {
        Long from = times.from(row);
        if (from == null && (sheet.has("valid_from") || sheet.has("day"))) {
          throw Fields.missing("valid_from");
        }
        bySite
            .computeIfAbsent(row.site(), unused -> new ArrayList<>())
            .add(new Row(row.line(), from, times.to(row, from), figures.get(i)));
      } catch (BadInputException fault) {
        // Some files have an empty row for the hour that a clock change skips.
        if (!figures.get(i).values().isEmpty()) {
          lose(new Line(row.line()), fault);
        }
      }
    }
    columns.forEach(
        column -> column.example().ifPresent(example -> intake.note(file + ": " + example)));
    sheet.notes().forEach(intake::note);
    bySite.forEach((site, rows) -> accept(site, rows, times.zone()));
  }

  /** A sheet refuses a number in kg or lb, which a {@link FigureColumn} converts. */
  private Sheet withoutUnits(Sheet found) {
    Sheet sheet = found;
    for (TariffFigure figure : TariffFigure.values()) {
      Column column = found.columnOf(figure.field()).orElse(null);
      if (column != null && !found.isContested(figure.field())) {
        columns.add(new FigureColumn(figure, column, intake.options()));
        sheet =
            sheet.with(
                figure.field(), Quantity.NUMBER, new Column(column.index(), column.header(), null));
      }
    }
    return sheet;
  }

  private void take(Line line, Fields row) {
    if (written.size() == MOST_ROWS) {
      throw new BadInputException(
          Code.BAD_CONTRACT,
          "a series of over %s; split the file".formatted(Words.count(MOST_ROWS, "row")));
    }
    boolean untimed =
        Stream.of("valid_from", "valid_to", "day")
            .noneMatch(name -> String.valueOf(row.text(name)).matches(".*\\d.*"));
    if (written.isEmpty()
        && untimed
        && columns.stream().filter(column -> column.takeUnit(row)).count() > 0) {
      return;
    }
    written.add(RowTimes.written(line.number(), intake.site(row.name("site")), row));
    try {
      Map<TariffFigure, FigureColumn.Value> values = new EnumMap<>(TariffFigure.class);
      columns.forEach(
          column ->
              Optional.ofNullable(column.read(row))
                  .ifPresent(value -> values.put(column.figure(), value)));
      figures.add(new Figures(requireNonNullElse(row.count("version", 0), 0), values));
    } catch (BadInputException fault) {
      if (fault.code() == Code.BAD_CONTRACT
          || fault.code() == Code.AMBIGUOUS
          || intake.options().strict()) {
        throw fault;
      }
      figures.add(Figures.NONE);
      intake.reject(file, line, fault);
    }
  }

  private void lose(Line line, BadInputException fault) {
    lostLines.add(line.number());
    intake.reject(file, line, fault);
  }

  private void accept(String site, List<Row> rows, ZoneId zone) {
    Map<Long, Long> others =
        rows.stream().anyMatch(row -> row.from() == null || row.to() == null)
            ? otherEdges(rows, zone)
            : Map.of();
    LongSummaryStatistics reach = new LongSummaryStatistics();
    long empty = 0;
    for (Row row : rows) {
      Map<TariffFigure, FigureColumn.Value> values = row.figures().values();
      empty += values.size() < columns.size() ? 1 : 0;
      long from = row.from() == null ? requireNonNull(others.get(row.edge())) : row.from();
      long to = row.to() == null ? requireNonNull(others.get(row.edge())) : row.to();
      FigureColumn.Value price = values.get(TariffFigure.KWH_PRICE);
      try {
        if (!values.isEmpty()) {
          intake.accept(
              new Tariff(
                  site,
                  from,
                  to,
                  perKwh(price),
                  price == null ? null : price.currency(),
                  perKwh(values.get(TariffFigure.GRID_G_CO2E_PER_KWH)),
                  perKwh(values.get(TariffFigure.MARKET_G_CO2E_PER_KWH)),
                  row.figures().version()));
          reach.accept(from);
          reach.accept(to);
        }
      } catch (BadInputException fault) {
        intake.reject(file, new Line(row.line()), fault);
      }
    }
    if (reach.getCount() > 0) {
      intake.note(
          "%s: covers site %s from %s to %s%s"
              .formatted(
                  file,
                  site,
                  Times.instant(reach.getMin()),
                  Times.instant(reach.getMax()),
                  empty == 0
                      ? ""
                      : "; for %s without a figure, the host's own applies"
                          .formatted(Words.count(empty, "row"))));
    }
  }

  private static @Nullable Double perKwh(FigureColumn.@Nullable Value value) {
    return value == null ? null : (Double) value.perKwh();
  }

  private Map<Long, Long> otherEdges(List<Row> rows, ZoneId zone) {
    NavigableMap<Long, Long> lineAt =
        new TreeMap<>(
            rows.get(0).from() == null
                ? Comparator.<Long>reverseOrder()
                : Comparator.<Long>naturalOrder());
    rows.forEach(row -> lineAt.put(row.edge(), row.line()));
    if (lineAt.size() == 1) {
      throw new BadInputException(
          Code.BAD_CONTRACT,
          "%s:%d: no other row tells how long this one lasts; give it valid_from and valid_to"
              .formatted(file, rows.get(0).line()));
    }
    long[] edges = lineAt.keySet().stream().mapToLong(Long::longValue).toArray();
    long[] lines = lineAt.values().stream().mapToLong(Long::longValue).toArray();
    Steps steps = new Steps(edges, zone);
    long[] others =
        steps.otherEdges(
            i ->
                !lostLines
                    .subSet(Math.min(lines[i], lines[i + 1]), Math.max(lines[i], lines[i + 1]))
                    .isEmpty());
    noteHoles(steps, true, "the row next to each stands for it");
    noteHoles(steps, false, "the host's own figure applies there");
    return IntStream.range(0, edges.length).boxed().collect(toMap(i -> edges[i], i -> others[i]));
  }

  private void noteHoles(Steps steps, boolean bridged, String result) {
    List<Steps.Hole> holes =
        steps.holes().stream().filter(hole -> hole.bridged() == bridged).toList();
    if (!holes.isEmpty()) {
      Steps.Hole longest =
          Collections.max(holes, Comparator.comparingLong(hole -> hole.to() - hole.from()));
      intake.note(
          "%s: the series has %s, the longest from %s to %s; %s"
              .formatted(
                  file,
                  Words.count(holes.size(), "hole"),
                  Times.instant(longest.from()),
                  Times.instant(longest.to()),
                  result));
    }
  }
}
