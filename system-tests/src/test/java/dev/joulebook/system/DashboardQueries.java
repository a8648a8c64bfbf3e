package dev.joulebook.system;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.joulebook.files.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The queries of the shipped dashboards, as Grafana sends them when a dashboard is opened. */
final class DashboardQueries {
  static final Path FOLDER =
      Path.of(System.getProperty("joulebook.root"), "deploy/grafana/dashboards");

  private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+):sqlstring}");
  private static final Map<String, String> ALL_TIME =
      Map.of("from", "2000-01-01T00:00:00Z", "to", "2100-01-01T00:00:00.123Z");

  /**
   * @param name its dashboard, and its panel or variable
   * @param panel null for a variable or an annotation
   */
  record Query(String name, String text, boolean timeSeries, JsonNode panel) {}

  private DashboardQueries() {}

  static List<Path> files() throws IOException {
    return Disk.list(FOLDER);
  }

  static JsonNode read(Path file) throws IOException {
    return new ObjectMapper().readTree(file.toFile());
  }

  /**
   * Every SQL query, over all time. Variables take their defaults: all options, or else the first.
   *
   * @param endpoint gives the options
   */
  static List<Query> sql(Connection endpoint) throws IOException, SQLException {
    return sql(endpoint, Map.of());
  }

  /** The same, where an address gives {@code from}, {@code to} or the values of some variables. */
  static List<Query> sql(Connection endpoint, Map<String, String> address)
      throws IOException, SQLException {
    List<Query> queries = new ArrayList<>();
    for (Path file : files()) {
      JsonNode dashboard = read(file);
      String prefix = file.getFileName().toString().replace(".json", ": ");
      Map<String, List<String>> values = new HashMap<>();
      ALL_TIME.forEach((end, time) -> values.put(end, List.of(address.getOrDefault(end, time))));
      for (JsonNode variable : dashboard.at("/templating/list")) {
        String name = variable.get("name").asText();
        if (isSql(variable)) {
          String text = expand(variable.get("query").asText(), values);
          queries.add(new Query(prefix + "$" + name, text, false, null));
          List<String> options = Reading.ask(endpoint, text);
          values.put(
              name,
              variable.path("multi").asBoolean()
                  ? options
                  : List.of(options.isEmpty() ? "" : options.get(0)));
        } else {
          values.put(name, List.of(variable.at("/current/value").asText()));
        }
        if (address.containsKey(name)) {
          values.put(name, List.of(address.get(name)));
        }
      }
      for (JsonNode annotation : dashboard.at("/annotations/list")) {
        queries.add(
            new Query(
                prefix + annotation.get("name").asText(),
                expand(annotation.at("/target/rawSql").asText(), values),
                false,
                null));
      }
      for (JsonNode panel : dashboard.get("panels")) {
        for (JsonNode target : isSql(panel) ? panel.get("targets") : List.<JsonNode>of()) {
          boolean timeSeries = target.get("format").asText().equals("time_series");
          queries.add(
              new Query(
                  prefix + panel.get("title").asText(),
                  expand(target.get("rawSql").asText(), values),
                  timeSeries,
                  panel));
        }
      }
    }
    return queries;
  }

  /** Every PromQL expression, with its variables filled in. A variable's query gives its metric. */
  static List<String> promQl() throws IOException {
    List<String> expressions = new ArrayList<>();
    for (Path file : files()) {
      JsonNode dashboard = read(file);
      expressions.addAll(dashboard.findValuesAsText("expr"));
      dashboard.findValuesAsText("query").stream()
          .filter(query -> query.startsWith("label_values("))
          .forEach(
              query ->
                  expressions.add(
                      query.replaceFirst("label_values\\((.*), (\\w+)\\)", "count by ($2) ($1)")));
    }
    return expressions.stream()
        .map(
            text ->
                text.replace("$__rate_interval", "1m")
                    .replace("$run", ".+")
                    .replace("$boundary", "wall"))
        .toList();
  }

  private static boolean isSql(JsonNode owner) {
    return owner.at("/datasource/type").asText().equals("grafana-postgresql-datasource");
  }

  private static String expand(String sql, Map<String, List<String>> values) {
    String macros =
        sql.replaceAll(
                "\\$__timeFilter\\(([^)]*)\\)", "$1 BETWEEN \\$__timeFrom() AND \\$__timeTo()")
            .replace("$__timeFrom()", "${from:sqlstring}")
            .replace("$__timeTo()", "${to:sqlstring}");
    assertThat(VARIABLE.matcher(macros).replaceAll(""))
        .as("unquoted variables and unknown macros")
        .doesNotContain("$", "[[");
    return VARIABLE
        .matcher(macros)
        .replaceAll(
            name ->
                Matcher.quoteReplacement(
                    values.get(name.group(1)).stream()
                        .map(value -> "'" + value.replace("'", "''") + "'")
                        .collect(joining(","))));
  }
}
