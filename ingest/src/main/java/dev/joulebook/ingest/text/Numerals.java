package dev.joulebook.ingest.text;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Words;
import java.util.EnumSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Respells a table's numbers plainly, whatever their decimal mark and grouping. */
public final class Numerals {
  private static final Pattern EITHER = Pattern.compile("[-+]?[1-9]\\d{0,2}[.,]\\d{3}");
  private static final Pattern WITH_COMMA =
      Pattern.compile("[-+]?(\\d*,\\d+([eE][-+]?\\d+)?|[1-9]\\d{0,2}([. ']\\d{3})+(,\\d+)?)");
  private static final Pattern WITH_POINT =
      Pattern.compile(
          "[-+]?(\\d*\\.\\d+([eE][-+]?\\d+)?|[1-9]\\d{0,2}([, '\u2019]\\d{3})+(\\.\\d+)?)");

  private final InputFile file;
  private final Delimiter delimiter;
  private @Nullable Set<DecimalMark> marks;

  public Numerals(InputFile file, Delimiter delimiter, @Nullable DecimalMark given) {
    this.file = file;
    this.delimiter = delimiter;
    marks = given == null ? null : EnumSet.of(given);
  }

  /** A cell that is no number comes back as it is. {@code whole} says that it must be a count. */
  public String plain(String cell, boolean whole) {
    String text = cell.replace('\u2212', '-');
    if (text.length() > 64 || isPlain(text)) {
      return text;
    }
    DecimalMark mark = EITHER.matcher(text).matches() ? decide(text, whole) : markOf(text);
    if (mark == null) {
      return text;
    }
    return mark == DecimalMark.COMMA
        ? text.replaceAll("[. ']", "").replace(',', '.')
        : text.replaceAll("[, '\u2019]", "");
  }

  private boolean isPlain(String text) {
    for (int i = 0; i < text.length(); i++) {
      char next = text.charAt(i);
      if ((next < '0' || next > '9') && !(next == '.' && delimiter == Delimiter.COMMA)) {
        return false;
      }
    }
    return true;
  }

  private static @Nullable DecimalMark markOf(String text) {
    if (WITH_POINT.matcher(text).matches()) {
      return DecimalMark.POINT;
    }
    return WITH_COMMA.matcher(text).matches() ? DecimalMark.COMMA : null;
  }

  /** 1,234 and 1.234 are each a fraction or a thousand: the file's other numbers tell which. */
  private DecimalMark decide(String text, boolean whole) {
    boolean comma = text.contains(",");
    if (whole && !text.endsWith("000")) {
      return comma ? DecimalMark.POINT : DecimalMark.COMMA;
    }
    if (marks == null) {
      marks = survey();
    }
    if (marks.size() == 1) {
      return marks.iterator().next();
    }
    if (marks.isEmpty() && !comma && delimiter != Delimiter.SEMICOLON) {
      return DecimalMark.POINT;
    }
    throw new BadInputException(
        Code.AMBIGUOUS,
        Words.quote(text)
            + " may be a fraction or thousands; say which with --decimal point or --decimal comma");
  }

  private Set<DecimalMark> survey() {
    Set<DecimalMark> seen = EnumSet.noneOf(DecimalMark.class);
    delimiter.eachRow(
        file,
        row -> {
          for (String cell : delimiter.splitLeniently(row.text())) {
            String number = cell.length() > 64 ? "" : cell.replaceFirst(" ?[A-Za-z%]+$", "");
            DecimalMark mark = markOf(number);
            boolean telling = !EITHER.matcher(number).matches() && number.matches(".*[.,].*");
            if (mark != null && telling) {
              seen.add(mark);
            }
          }
        });
    return seen;
  }
}
