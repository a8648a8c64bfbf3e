package dev.joulebook.warehouse.query;

import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Spells out a point's figures, which curves.sql lists once, before and after {@code _spreads}. */
final class SpreadColumns {
  private static final Pattern FIGURES = Pattern.compile("\\$\\{figures ([^}]+)}");

  /** In the order in which {@code _spreads} gives them. */
  private static final List<String> SUFFIXES = List.of("mean", "min", "max", "ci95");

  private SpreadColumns() {}

  static String expand(String sql) {
    Matcher listed = FIGURES.matcher(sql);
    if (!listed.find()) {
      throw new IllegalStateException("no SQL lists the figures");
    }
    StringJoiner amounts = new StringJoiner(", ", "[", "]::DOUBLE[]");
    StringJoiner divisors = new StringJoiner(", ", "[", "]::DOUBLE[]");
    StringJoiner columns = new StringJoiner(",\n  ");
    int place = 0;
    for (String figure : listed.group(1).strip().split("\\s+", -1)) {
      String[] parts = figure.split("[=/]", -1);
      boolean ratio = parts.length > 1;
      amounts.add(ratio ? parts[1] : figure);
      divisors.add(ratio ? parts[2] : "1");
      for (String suffix : SUFFIXES) {
        columns.add("spreads[%d] AS %s_%s".formatted(++place, parts[0], suffix));
      }
    }
    return sql.replace(listed.group(), "{amounts: %s,\n    per: %s}".formatted(amounts, divisors))
        .replace("${spread_columns}", columns.toString());
  }
}
