package dev.joulebook.model.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TableTest {
  /**
   * Files of every release must stay readable, so a line may be added to that list but never
   * changed.
   */
  @Test
  void schemasKeepEveryReleasedColumn() throws IOException {
    List<String> now = new ArrayList<>();
    for (Table table : Table.values()) {
      describe(table.folder(), table.columns(), now);
    }
    try (InputStream released = TableTest.class.getResourceAsStream("/columns.txt")) {
      assertThat(now)
          .containsExactlyInAnyOrderElementsOf(
              new String(released.readAllBytes(), UTF_8).lines().toList());
    }
  }

  private static void describe(String prefix, List<Column> columns, List<String> lines) {
    for (Column column : columns) {
      lines.add(prefix + "." + column.name() + " " + column.kind());
      describe(prefix + "." + column.name(), column.children(), lines);
    }
  }
}
