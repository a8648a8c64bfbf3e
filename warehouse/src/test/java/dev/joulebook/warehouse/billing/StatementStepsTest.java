package dev.joulebook.warehouse.billing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.model.event.Assignment;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.Usage;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.query.MemoryWarehouse;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** The steps of fleet.sql, billing.sql and statements.sql. */
class StatementStepsTest {
  private static final MemoryWarehouse WAREHOUSE = new MemoryWarehouse();

  @AfterAll
  static void close() {
    WAREHOUSE.close();
  }

  @Test
  void thePartsOfACountAddUpExactly() {
    assertThat(
            WAREHOUSE.lines(
                "SELECT _prorated(10, 0, 3, n, n + 1) FROM range(3) AS thirds(n) ORDER BY n"))
        .containsExactly("3", "3", "4");
  }

  @Test
  void ratiosLeaveOutTheDaysThatAreUnmatchedOrUnmetered() {
    WAREHOUSE.given(
        "month_lines",
        """
        FROM fleet_lines('2026-01-01', '2026-01-02') UNION ALL BY NAME (
        WITH days(day, matched_by, metered, wh) AS (
          VALUES (1, 'model', true, 1000), (2, NULL, true, 3000), (3, 'model', false, 5000))
        SELECT * REPLACE (DATE '2026-01-01' + day AS day), 'chat' AS team, 'm' AS model, 'USD' AS currency, 'wall' AS energy_boundary, false AS simulated,
          energy_wh / 1000 AS energy_cost, energy_cost + accelerator_cost AS total_cost, 0 AS co2e_kg,
          0 AS accelerator_hours, 0 AS host_hours, 0 AS metered_hours, 0 AS requests
        FROM (
          SELECT day, matched_by, metered, 'h' AS host, wh AS energy_wh, 9 AS accelerator_cost FROM days
          UNION ALL BY NAME
          SELECT day, matched_by, metered, 2000000 AS output_tokens, if(day = 2, NULL, 1000000) AS useful_tokens FROM days))
        """);
    assertThat(
            WAREHOUSE.lines(
                """
                SELECT name, energy_kwh, total_cost, output_tokens, useful_tokens,
                  wh_per_million_output_tokens, cost_per_million_useful_tokens
                FROM _fleet_summary('month_lines', 'team')
                """))
        .containsExactly("chat | 9.0 | 36.0 | 6000000 | null | 500.0 | 10.0");
  }

  @Test
  void aRowThatDiffersFromAnotherOfItsIdentityIsListedUnlessAHigherVersionReplacesIt() {
    String held =
        "'type':'assignment','host':'%s','team':'%s','valid_from':'2026-01-01T00:00:00Z','version':%d";
    String used =
        "'type':'usage','team':'t','model':'m','started_at':'2026-01-01T00:00:00Z','ended_at':'2026-01-02T00:00:00Z','requests':%d";
    try (MemoryWarehouse warehouse = new MemoryWarehouse()) {
      List<Event> events =
          Stream.of(
                  held.formatted("h", "a", 0),
                  held.formatted("h", "a", 0),
                  held.formatted("h", "b", 0),
                  held.formatted("mended", "a", 0),
                  held.formatted("mended", "b", 1),
                  used.formatted(1),
                  used.formatted(1),
                  used.formatted(2))
              .map(MemoryWarehouse::event)
              .toList();
      warehouse.add(Table.ASSIGNMENTS, Event.only(Assignment.class, events));
      warehouse.add(Table.USAGE, Event.only(Usage.class, events));

      assertThat(warehouse.lines("SELECT host, team, other_team FROM assignment_conflicts"))
          .containsExactly("h | b | a");
      assertThat(warehouse.lines("SELECT host, team FROM assignments ORDER BY host"))
          .containsExactly("h | a", "mended | b");
      assertThat(warehouse.lines("SELECT requests FROM usage_conflicts")).containsExactly("2");
    }
  }

  @Test
  void anAssignmentLastsUntilTheNextAndALaterOverlapIsLeftOut() {
    String held =
        "'type':'assignment','host':'h','accelerators':2,'team':'%s','valid_from':'2026-01-%sT00:00:00Z'%s";
    WAREHOUSE.add(
        Table.ASSIGNMENTS,
        Event.only(
            Assignment.class,
            List.of(
                MemoryWarehouse.event(held.formatted("first", "01", "")),
                MemoryWarehouse.event(held.formatted("second", "10", "")),
                MemoryWarehouse.event(held.formatted("clash", "20", ",'gpus':['0','1']")))));
    assertThat(WAREHOUSE.lines("SELECT team, day(valid_to) FROM assignments ORDER BY valid_from"))
        .containsExactly("first | 10", "second | null");
    assertThat(WAREHOUSE.lines("SELECT team, other_team FROM assignment_conflicts"))
        .containsExactly("clash | second");
  }
}
