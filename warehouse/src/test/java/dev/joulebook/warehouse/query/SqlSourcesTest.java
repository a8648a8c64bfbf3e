package dev.joulebook.warehouse.query;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.storage.WarehouseWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqlSourcesTest {
  private static final int WIDEST = 120;

  /** The frozen bill of earlier formats is exempt from the width. */
  private static final String FROZEN = "It is frozen";

  private static List<String> sources() throws IOException {
    List<String> sources = new ArrayList<>();
    try (Stream<Path> files = Files.walk(Path.of("src/main/resources"))) {
      for (Path file : files.filter(each -> each.toString().endsWith(".sql")).toList()) {
        sources.add(Files.readString(file));
      }
    }
    assertThat(sources).isNotEmpty();
    return sources;
  }

  @Test
  void noLineIsWiderThan120Columns() throws IOException {
    assertThat(
            sources().stream()
                .filter(source -> !source.contains(FROZEN))
                .flatMap(String::lines)
                .filter(line -> line.length() > WIDEST))
        .isEmpty();
  }

  @Test
  void everyReasonIsGivenSomewhere() throws IOException {
    Pattern mention = Pattern.compile("\\$\\{(?:because|words) (\\w+)");
    Set<Reason> given =
        sources().stream()
            .flatMap(source -> mention.matcher(source).results())
            .map(found -> Reason.valueOf(found.group(1)))
            .collect(toSet());
    assertThat(given).containsExactlyInAnyOrder(Reason.values());
  }

  @Test
  void aReasonHasItsCodeAndWordsAndUsersTextStaysText() {
    try (MemoryWarehouse warehouse = new MemoryWarehouse()) {
      String query = "SELECT unnest(${because COSTS_PERCENT_MORE 12.4::DOUBLE, ?::VARCHAR})";
      assertThat(warehouse.lines(Reason.expand(query), "it's {} $1"))
          .containsExactly("COSTS_PERCENT_MORE | it costs 12% more than it's {} $1");
    }
  }

  // DuckDB keeps the names of windows from one statement of a script to the next.
  @Test
  void theWholeScriptRunsAsOneStatement(@TempDir Path folder) throws IOException, SQLException {
    WarehouseWriter.tryOpen(new Warehouse(folder)).orElseThrow().close();
    try (Connection stock = Database.connect(new Properties());
        Statement statement = stock.createStatement()) {
      statement.execute("SET file_search_path = " + Sql.literal(folder.toString()));
      statement.execute(Files.readString(folder.resolve(Views.FILE)));
      assertThat(statement.executeQuery("FROM curves").next()).isFalse();
    }
  }
}
