package dev.joulebook.ingest.table;

import dev.joulebook.model.Numbers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A kind of table: its fields, and the headers that stand for each, best first. */
public final class Layout {
  /** Not a field of any event: the day that goes with a time of day in another column. */
  public static final String DATE = "date";

  record Field(String name, Quantity quantity) {}

  /** A field that a header may mean, and how far down the field's list that header stands. */
  record Meaning(Field field, int rank) {}

  private final @Nullable String flag;
  private final List<Field> fields = new ArrayList<>();
  private final Map<String, List<Meaning>> byHeader = new HashMap<>();
  private final List<List<String>> required = new ArrayList<>();
  private List<String> series = List.of();
  private ColumnMap map = ColumnMap.NONE;

  /** {@code flag} is the option, if any, that names the columns of a file without a header. */
  public Layout(@Nullable String flag) {
    this.flag = flag;
  }

  /** Adds a field, with the other headers that mean it, separated by spaces. */
  public Layout field(String name, Quantity quantity, String aliases) {
    Field field = new Field(name, quantity);
    fields.add(field);
    List<String> headers =
        Arrays.stream((name + " " + aliases).split(" ")).map(Layout::squeeze).distinct().toList();
    for (int rank = 0; rank < headers.size(); rank++) {
      byHeader
          .computeIfAbsent(headers.get(rank), unused -> new ArrayList<>())
          .add(new Meaning(field, rank));
    }
    return this;
  }

  /** A table must have at least one of these fields. */
  public Layout require(String... any) {
    required.add(List.of(any));
    return this;
  }

  /** Says that rows which share these fields follow each other in time, as a meter's do. */
  public Layout loggedBy(String... names) {
    series = List.of(names);
    return this;
  }

  /** A copy in which the user's mappings outrank the headers. */
  public Layout mapped(ColumnMap given) {
    Layout copy = new Layout(flag);
    copy.fields.addAll(fields);
    copy.byHeader.putAll(byHeader);
    copy.required.addAll(required);
    copy.series = series;
    copy.map = given;
    return copy;
  }

  /** Whether the mapping's field is one of this table's. */
  public boolean has(ColumnMap.Mapping mapping) {
    return !Header.mapped(mapping, 0, mapping.column(), this).isEmpty();
  }

  /** The column that a header is, if {@code --map} gives it to this field. */
  public Optional<Column> mappedTo(String field, int index, String header) {
    return map.of(header).stream()
        .flatMap(mapping -> Header.mapped(mapping, index, header, this).stream())
        .filter(source -> source.field().name().equals(field))
        .findFirst()
        .map(source -> new Column(index, header, source.unit()));
  }

  /** The required fields that a table with this header has no column for. */
  public List<String> lacking(List<String> header) {
    return Header.read(header, this).lacking(this);
  }

  /** How many fields a table with this header has a column for. */
  public int found(List<String> header) {
    return Header.read(header, this).sources().size();
  }

  /** Records that a table with this header has been read, and so used its mappings. */
  public void markApplied(Collection<String> header) {
    map.all().stream()
        .filter(mapping -> header.stream().anyMatch(mapping::names))
        .filter(mapping -> mapping.field().equals(ColumnMap.SKIP) || has(mapping))
        .forEach(map::markApplied);
  }

  ColumnMap map() {
    return map;
  }

  public List<String> names() {
    return fields.stream().map(Field::name).toList();
  }

  @Nullable String flag() {
    return flag;
  }

  List<Field> fields() {
    return fields;
  }

  List<Meaning> meanings(String header) {
    return byHeader.getOrDefault(squeeze(header), List.of());
  }

  List<List<String>> required() {
    return required;
  }

  List<String> series() {
    return series;
  }

  /** A header without case, spaces or punctuation. */
  public static String squeeze(String header) {
    StringBuilder kept = new StringBuilder();
    header
        .toLowerCase(Locale.ROOT)
        .codePoints()
        .filter(Character::isLetterOrDigit)
        .forEach(kept::appendCodePoint);
    return kept.toString();
  }

  /** A record's values under the names of the fields that its keys mean. */
  public Map<String, @Nullable Object> named(Map<String, @Nullable Object> record) {
    Map<String, @Nullable Object> values = new HashMap<>();
    Header header = Header.read(List.copyOf(record.keySet()), this);
    markApplied(record.keySet());
    header
        .sources()
        .forEach(
            (name, source) ->
                values.put(
                    name, inOwnUnit(record.get(header.cells().get(source.index())), source)));
    return values;
  }

  /** A key such as latency_s may stand for a field in milliseconds. */
  private static @Nullable Object inOwnUnit(@Nullable Object value, Header.Source source) {
    String unit = source.unit();
    if (value == null || unit == null || source.field().quantity() != Quantity.MILLIS) {
      return value;
    }
    return Numbers.decimal(value.toString())
        .<Object>map(number -> number.multiply(Quantity.MILLIS.factor(unit)).toString())
        .orElse(value);
  }

  /** Whether records with these keys have all that the table requires. */
  public boolean fits(Collection<String> keys) {
    return Header.read(List.copyOf(keys), this).lacking(this).isEmpty();
  }
}
