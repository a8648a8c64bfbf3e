package dev.joulebook.warehouse.decisions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.warehouse.query.MemoryWarehouse;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The steps of rules.sql and checking.sql. */
class CheckStepsTest {
  private static final MemoryWarehouse WAREHOUSE = new MemoryWarehouse();

  @AfterAll
  static void close() {
    WAREHOUSE.close();
  }

  @BeforeAll
  static void curve() {
    run("one", 1, "'config':'x','accuracy':0.8,'accuracy_target':0.7");
    run("eight", 8, "'config':'y','accuracy':0.6,'accuracy_target':0.7");
    run("top", 1032, "'tags':['offline=elected']");
  }

  private static void run(String run, int concurrency, String more) {
    WAREHOUSE.addTotals(
        run,
        "'curve':'c','load':'closed','dataset_size':400,'concurrency':" + concurrency + "," + more,
        "'duration_s':%d,'attempts':1000,'ok_requests':1000,'output_tokens':1000"
            .formatted(100 * concurrency));
  }

  @Test
  void regionsCutTheSpanAboveTheLowestInThreeOnALogScale() {
    assertThat(
            WAREHOUSE.lines(
                "SELECT least_concurrency, most_concurrency, points FROM curve_regions('c', 'endpoints-0.7')"))
        .containsExactly("1 | 32 | [1, 8]", "33 | 42 | []", "43 | 132 | []", "133 | 1032 | [1032]");
  }

  @Test
  void aScenarioPutsRulesInForceOnlyIfAllPointsHaveIt() {
    WAREHOUSE.given(
        "some_rules",
        "FROM (VALUES (1, 'agentic', NULL), (2, NULL, 'agentic'), (3, NULL, NULL)) AS given(number, only_scenario, except_scenario)");
    String points = "SELECT {scenario: unnest(%s)} AS terms, false AS dedicated";
    WAREHOUSE.given("agreeing", points.formatted("['Agentic', 'agentic']"));
    WAREHOUSE.given("differing", points.formatted("['agentic', NULL]"));
    String inForce = "SELECT number FROM _rules_in_force('some_rules', '%s') ORDER BY number";
    assertThat(WAREHOUSE.lines(inForce.formatted("agreeing"))).containsExactly("1", "3");
    assertThat(WAREHOUSE.lines(inForce.formatted("differing"))).containsExactly("2", "3");
  }

  @Test
  void anOfflineRunMustMatchTheMaximumInThroughputAndConcurrency() {
    WAREHOUSE.given("ordering", "SELECT 1 AS number, 'offline_ordering' AS kind, 0.9 AS \"least\"");
    WAREHOUSE.given(
        "offline_runs",
        """
        SELECT *, true AS dedicated, 64 AS maximum, 100 AS top_rate
        FROM (VALUES ('a', 90, 64), ('b', 89, 64), ('c', 99, 63)) AS given(label, rate, concurrency)
        """);
    assertThat(
            WAREHOUSE.lines(
                "SELECT holds, evidence.words FROM _offline_ordering_findings('ordering', 'offline_runs')"))
        .containsExactlyInAnyOrder(
            "true | 90 tokens/s at concurrency 64, against 100 at 64",
            "false | 89 tokens/s at concurrency 64, against 100 at 64",
            "false | 99 tokens/s at concurrency 63, against 100 at 64");
  }

  @Test
  void eachKindOfRuleGivesItsOutcomeAndEvidence() {
    String rules =
        """
        {name: 'mine', regions: {lowest_end: 32}, rules: [
          {rule: 'count', kind: 'points', least: 3},
          {rule: 'long', kind: 'range', key: 'duration_s', least: 600, severity: 'warn'},
          {rule: 'long above 1', kind: 'range', key: 'duration_s', least: 800, above_concurrency: 1},
          {rule: 'open', kind: 'range', key: 'duration_s', least: 600, only_load: 'open'},
          {rule: 'sending', kind: 'range', key: 'issue_span_s', least: 600},
          {rule: 'config', kind: 'one_of', key: 'config', values: ['X', 'y']},
          {rule: 'one config', kind: 'same', key: 'config'},
          {rule: 'passes', kind: 'dataset_passes', least: 1, whole: true, up_to_concurrency: 1},
          {rule: 'each', kind: 'accuracy', per: 'run'},
          {rule: 'mean', kind: 'accuracy', per: 'mean'},
          {rule: 'offline', kind: 'offline', least: 1, most: 1},
          {rule: 'by hand', kind: 'manual', why: 'ask them'}]}
        """;
    assertThat(WAREHOUSE.lines("FROM check_curve('c', " + rules + ")"))
        .containsExactly(
            "count | pass | 3: 1, 8, 1032 | VALUES_SEEN",
            "long | warn | concurrency 1: 100 | BROKEN_BY",
            "long above 1 | pass | duration_s is 800 to 103200 | VALUES_SPAN",
            "open | pass | it applies to no point | APPLIES_TO_NO_POINT",
            "sending | fail | concurrency 1: under 100 | BROKEN_BY",
            "config | undecided | config is unknown for 1 of 3 runs | KEY_UNKNOWN",
            "one config | fail | x; y; config is unknown for 1 of 3 runs | KEY_PARTLY_UNKNOWN",
            "passes | fail | concurrency 1: 1000 requests of 400 | BROKEN_BY",
            "each | fail | concurrency 8: 0.6 < 0.7 | BROKEN_BY",
            "mean | pass | 0.7 >= 0.7 over 1 of the regions | MEAN_ACCURACY",
            "offline | pass | concurrency 1032, elected | VALUES_SEEN",
            "by hand | undecided | ask them | UNDECIDABLE");
  }
}
