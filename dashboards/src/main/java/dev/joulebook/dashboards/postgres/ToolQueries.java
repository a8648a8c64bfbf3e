package dev.joulebook.dashboards.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The queries with which Grafana, psql and JDBC tools ask what there is. They lean on parts of
 * PostgreSQL that DuckDB lacks, so they are known by their text and answered by others.
 */
final class ToolQueries {
  private static final int LONGEST = 8000;
  private static final Pattern HOLE = Pattern.compile("\\{\\{(.+?)\\|\\|(.*?)}}");

  /** A query is recognised when it has all the marks. */
  private record Substitute(List<String> marks, String answer) {}

  private static final List<Substitute> ALL = read();

  private ToolQueries() {}

  /** The query to run in this one's place; most are their own. */
  static String translate(String query) {
    if (query.length() > LONGEST) {
      return query;
    }
    String flat = query.replaceAll("\\s+", " ").replace("OPERATOR(pg_catalog.~~)", "LIKE");
    String lower = flat.toLowerCase(Locale.ROOT);
    for (Substitute substitute : ALL) {
      if (substitute.marks().stream()
          .allMatch(
              mark ->
                  mark.startsWith("^") ? lower.equals(mark.substring(1)) : lower.contains(mark))) {
        return HOLE.matcher(substitute.answer())
            .replaceAll(
                hole -> {
                  Matcher found =
                      Pattern.compile(hole.group(1), Pattern.CASE_INSENSITIVE).matcher(flat);
                  return Matcher.quoteReplacement(found.find() ? found.group(1) : hole.group(2));
                });
      }
    }
    return query;
  }

  private static List<Substitute> read() {
    try (InputStream file =
        requireNonNull(ToolQueries.class.getResourceAsStream("tool-queries.sql"))) {
      return Arrays.stream(new String(file.readAllBytes(), UTF_8).split("\n\n"))
          .map(
              block ->
                  new Substitute(
                      block
                          .lines()
                          .filter(line -> line.startsWith("--? "))
                          .map(line -> line.substring(4))
                          .toList(),
                      block.lines().filter(line -> !line.startsWith("--")).collect(joining("\n"))))
          .filter(substitute -> !substitute.marks().isEmpty())
          .toList();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
