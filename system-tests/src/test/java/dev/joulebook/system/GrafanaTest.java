package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.joulebook.files.Disk;
import dev.joulebook.warehouse.query.Views;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The shipped dashboards, as far as they can be checked without a Grafana. */
@Tag("system")
class GrafanaTest {
  private static final String SIMPLE = "preferQueryMode=simple";
  private static final List<String> NOTHING = Arrays.asList(null, "(all)");

  @Test
  void everyQueryGivesItsPanelWhatItDraws() throws Exception {
    try (Reading endpoint = new Reading(DemoWarehouse.product());
        Connection connection = endpoint.connect(SIMPLE)) {
      List<DashboardQueries.Query> queries = DashboardQueries.sql(connection);
      assertThat(queries).hasSizeGreaterThan(50);
      for (DashboardQueries.Query query : queries) {
        List<Map<String, Object>> rows = rows(connection, query);
        if (query.name().matches("history: Changes.*|run: Gauges.*")) {
          assertThat(rows).as(query.name()).isEmpty();
          continue;
        }
        assertThat(rows)
            .as(query.name())
            .anyMatch(row -> row.values().stream().anyMatch(Objects::nonNull));
        if (query.timeSeries()) {
          assertThat(rows.stream().map(row -> (Timestamp) row.get("time")).toList())
              .as(query.name())
              .doesNotContainNull()
              .isSorted();
        }
        if (query.panel() != null) {
          assertThat(namedFields(query.panel())).as(query.name()).isSubsetOf(rows.get(0).keySet());
        }
      }
    }
  }

  @Test
  void everyQueryRunsOnAnEmptyWarehouse(@TempDir Path folder) throws Exception {
    try (Reading endpoint = new Reading(new Product(folder));
        Connection connection = endpoint.connect(SIMPLE)) {
      for (DashboardQueries.Query query : DashboardQueries.sql(connection)) {
        assertThat(rows(connection, query))
            .as(query.name())
            .allMatch(row -> row.values().stream().allMatch(NOTHING::contains));
      }
    }
  }

  @Test
  void historyFindsTheVersionThatDoubledTheEnergy() throws Exception {
    try (Reading endpoint = new Reading(Sweeps.product());
        Connection connection = endpoint.connect(SIMPLE)) {
      DashboardQueries.Query changes =
          DashboardQueries.sql(connection).stream()
              .filter(query -> query.name().startsWith("history: Changes"))
              .findAny()
              .orElseThrow();
      assertThat(rows(connection, changes))
          .singleElement()
          .satisfies(
              row -> {
                assertThat(row)
                    .containsEntry("run", "nightly4")
                    .containsEntry("unit", "Wh at wall")
                    .containsEntry("changed in the contract", "engine: n 1.0 -> n 1.1");
                assertThat((Double) row.get("change")).isCloseTo(1, within(1e-9));
              });
    }
  }

  @Test
  void namesThatAreMarkupReachTheirPanels() throws Exception {
    try (Reading endpoint = new Reading(AwkwardWarehouse.product());
        Connection connection = endpoint.connect(SIMPLE)) {
      Map<String, List<Map<String, Object>>> answers = new HashMap<>();
      for (DashboardQueries.Query query : DashboardQueries.sql(connection)) {
        answers.put(query.name(), rows(connection, query));
      }
      assertThat(
              (Double)
                  answers
                      .get("run: Energy per success at ${boundary}")
                      .get(0)
                      .get("wh_per_successful_task"))
          .isCloseTo(2, within(1e-9));
      assertThat(answers.get("curves: TTFT ${percentile} against throughput"))
          .anyMatch(row -> row.get("curve").equals("SLO: TTFT 500 ms"));
    }
  }

  @Test
  void linksLeadSomewhereAndEnergyNamesItsBoundary() throws Exception {
    List<String> uids = new ArrayList<>();
    List<String> linked = new ArrayList<>();
    for (Path file : DashboardQueries.files()) {
      JsonNode dashboard = DashboardQueries.read(file);
      uids.add(dashboard.get("uid").asText());
      dashboard.findValuesAsText("url").stream()
          .filter(url -> !url.startsWith("/d/${__dashboard.uid}?"))
          .forEach(url -> linked.add(url.replaceFirst("/d/([\\w-]+).*", "$1")));
      assertThat(
              Pattern.compile("\\$\\{([a-z]\\w*)")
                  .matcher(dashboard.toString())
                  .results()
                  .map(name -> name.group(1)))
          .isSubsetOf(dashboard.at("/templating/list").findValuesAsText("name"));
      for (JsonNode panel : dashboard.get("panels")) {
        List<String> units = new ArrayList<>(panel.findValuesAsText("unit"));
        panel.findParents("id").stream()
            .filter(node -> node.get("id").asText().equals("unit"))
            .forEach(node -> units.add(node.get("value").asText()));
        if (units.stream().anyMatch(unit -> unit.matches(".*watt.*|joule|suffix:kg"))) {
          assertThat(panel.get("title").asText()).contains("boundary");
        }
      }
    }
    assertThat(uids).hasSize(6).doesNotHaveDuplicates().containsAll(linked);
  }

  @Test
  void aCopyNeedsOnlyDocumentedSqlAndKeepsItsDataSourceAndItsOwnLinks() throws Exception {
    StringBuilder manual = new StringBuilder();
    for (Path page : Disk.list(Path.of(System.getProperty("joulebook.root"), "docs"))) {
      manual.append(page.toString().endsWith(".md") ? Files.readString(page) : "");
    }
    Set<String> used = new TreeSet<>();
    for (Path file : DashboardQueries.files()) {
      JsonNode dashboard = DashboardQueries.read(file);
      JsonNode source = dashboard.at("/templating/list/0");
      String variable = source.get("name").asText();
      assertThat(source.get("type").asText()).isEqualTo("datasource");
      assertThat(dashboard.findValues("datasource"))
          .extracting(each -> each.get("uid").asText())
          .containsOnly("${" + variable + "}");
      assertThat(dashboard.findValuesAsText("url"))
          .allMatch(url -> url.contains("${" + variable + ":queryparam}"))
          .noneMatch(url -> url.contains(dashboard.get("uid").asText()));
      Stream.of("rawSql", "query")
          .flatMap(key -> dashboard.findValuesAsText(key).stream())
          .flatMap(sql -> Arrays.stream(sql.replaceAll("\\$__\\w+", "").split("\\W+")))
          .filter(word -> word.startsWith("_") || Views.reachedBy(word).contains(word))
          .forEach(used::add);
    }
    assertThat(used)
        .contains("runs", "fleet_days")
        .noneMatch(name -> name.startsWith("_"))
        .allMatch(name -> Pattern.compile("(?m)^\\|[^|]*`" + name + "[`(]").matcher(manual).find());
  }

  @Test
  void theDashboardsFitGrafanasSchemaAndAMistakeDoesNot(@TempDir Path folder) throws Exception {
    String live = Files.readString(DashboardQueries.FOLDER.resolve("live.json"));
    Path spoilt =
        Files.writeString(
            folder.resolve("spoilt.json"),
            live.replaceFirst("\"drawStyle\": \"line\"", "\"drawStyle\": \"lines\""));
    List<Path> files = new ArrayList<>(DashboardQueries.files());
    files.add(spoilt);
    assertThat(NodeScript.faults("check-dashboards.js", files))
        .hasLineCount(1)
        .startsWith(spoilt.toString());
  }

  /** The columns that a panel's settings and links speak of. */
  private static List<String> namedFields(JsonNode panel) {
    List<String> names = new ArrayList<>(panel.findValuesAsText("xField"));
    panel.findValues("matcher").stream()
        .filter(matcher -> matcher.get("id").asText().equals("byName"))
        .forEach(matcher -> names.add(matcher.get("options").asText()));
    panel.at("/transformations/0/options/fields").forEach(field -> names.add(field.asText()));
    Pattern.compile("__data\\.fields\\.(\\w+)")
        .matcher(panel.toString())
        .results()
        .forEach(field -> names.add(field.group(1)));
    return names;
  }

  static List<Map<String, Object>> rows(Connection connection, DashboardQueries.Query query) {
    try (Statement statement = connection.createStatement();
        ResultSet results = statement.executeQuery(query.text())) {
      ResultSetMetaData meta = results.getMetaData();
      List<Map<String, Object>> rows = new ArrayList<>();
      while (results.next()) {
        Map<String, Object> row = new LinkedHashMap<>();
        for (int i = 1; i <= meta.getColumnCount(); i++) {
          // In a time series, any other text would become a label.
          assertThat(
                  query.timeSeries()
                      && meta.getColumnType(i) == Types.VARCHAR
                      && !meta.getColumnLabel(i).equals("metric"))
              .isFalse();
          row.put(meta.getColumnLabel(i), results.getObject(i));
        }
        rows.add(row);
      }
      return rows;
    } catch (SQLException failure) {
      throw new AssertionError(query.name() + ": " + failure.getMessage(), failure);
    }
  }
}
