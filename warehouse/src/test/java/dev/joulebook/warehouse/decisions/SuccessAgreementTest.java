package dev.joulebook.warehouse.decisions;

import static dev.joulebook.warehouse.query.MemoryWarehouse.START;
import static dev.joulebook.warehouse.query.MemoryWarehouse.event;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventWriter;
import dev.joulebook.model.event.Phase;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.Status;
import dev.joulebook.model.event.Verdict;
import dev.joulebook.model.result.OperatingPoint;
import dev.joulebook.model.result.RunResult;
import dev.joulebook.warehouse.query.MemoryWarehouse;
import dev.joulebook.warehouse.query.Sql;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterContainer;
import org.jspecify.annotations.Nullable;

/**
 * Success is defined twice: in Java for settling, and in SQL for judging stored runs again. Judging
 * a run again by some limits must give what settling it under those limits gives.
 */
class SuccessAgreementTest {
  private static final long TICK = Times.MILLISECOND;
  private static final int RUNS_PER_TRY = 60;
  private static final MemoryWarehouse WAREHOUSE = new MemoryWarehouse();

  @AfterContainer
  static void close() {
    WAREHOUSE.close();
  }

  // A query costs far more than a run, so each try judges many. A failure prints the one run.
  @Property(seed = "14", tries = 16, shrinking = ShrinkingMode.OFF)
  void judgingAgainGivesWhatSettlingWould(@ForAll long seed) {
    Random random = new Random(seed);
    Map<String, Double> slo = limits(random);
    Map<String, List<Event>> stored = new LinkedHashMap<>();
    Map<String, List<Event>> underSlo = new LinkedHashMap<>();
    for (int i = 0; i < RUNS_PER_TRY; i++) {
      String run = "r" + i;
      String contract = contract(random);
      List<Event> work = work(run, random);
      stored.put(run, declared(run, contract, limits(random), work));
      underSlo.put(run, declared(run, contract, slo, work));
    }
    WAREHOUSE.clear();
    WAREHOUSE.addRuns(stored);

    List<Fields> judged =
        WAREHOUSE
            .query(
                """
                SELECT run, good_requests, successful_tasks, useful_tokens, meets_slo, total_cost,
                  judged.code = 'REQUESTS_LACKING' AS lacking
                FROM _judged('_run_figures', %s::JSON, 'system')
                """
                    .formatted(Sql.literal(Json.write(slo))))
            .named();

    assertThat(judged).hasSize(RUNS_PER_TRY);
    for (Fields again : judged) {
      String run = again.required("run", again::text);
      requireSame(again, requireNonNull(underSlo.get(run)), run);
    }
  }

  @Property(seed = "18", tries = 6, shrinking = ShrinkingMode.OFF)
  void theRequestsThatMissNothingAreTheGoodOnes(@ForAll long seed) {
    Random random = new Random(seed);
    Map<String, List<Event>> stored = new LinkedHashMap<>();
    for (int i = 0; i < RUNS_PER_TRY; i++) {
      stored.put(
          "r" + i, declared("r" + i, contract(random), limits(random), work("r" + i, random)));
    }
    WAREHOUSE.clear();
    WAREHOUSE.addRuns(stored);
    WAREHOUSE.given("asked", "FROM _under_limits((SELECT list(run) FROM runs), NULL)");

    assertThat(
            WAREHOUSE.lines(
                """
                SELECT run, count(*) FILTER (counts), count(*) FILTER (counts AND requests.missed IS NULL)
                FROM _explained_requests('asked') JOIN requests USING (run, id) GROUP BY run ORDER BY run"""))
        .isEqualTo(
            WAREHOUSE.lines(
                "SELECT run, attempts, good_requests FROM operating_points ORDER BY run"));
  }

  private static void requireSame(Fields again, List<Event> events, String run) {
    RunResult settled = MemoryWarehouse.settle(run, events);
    OperatingPoint point = requireNonNull(settled.point());
    String story = events.stream().map(EventWriter::line).collect(joining("\n", "\n", "\n"));
    assertThat(
            Arrays.<@Nullable Object>asList(
                again.total("good_requests"),
                again.total("successful_tasks"),
                again.total("useful_tokens"),
                again.truth("meets_slo"),
                again.number("total_cost")))
        .as("good, successes, useful tokens, meets_slo and cost of %s", story)
        .containsExactly(
            point.goodRequests(),
            point.successfulTasks(),
            point.usefulTokens(),
            point.meetsSlo(),
            requireNonNull(settled.cost()).totalCost());
    if (Objects.equals(point.goodRequests(), point.okRequests())) {
      assertThat(again.truth("lacking")).as("no limit was missed in %s", story).isFalse();
    }
  }

  /** Limits are whole ticks, as are most latencies, so that many latencies equal their limit. */
  private static Map<String, Double> limits(Random random) {
    Map<String, Double> limits = new LinkedHashMap<>();
    sometimes(random, 2, () -> limits.put("ttft_ms", oneOf(random, 1.0, 2.0, 3.000001)));
    sometimes(random, 2, () -> limits.put("tpot_ms", oneOf(random, 0.5, 1.0, 2.0)));
    sometimes(random, 3, () -> limits.put("e2e_ms", oneOf(random, 3.0, 4.999999, 6.0)));
    sometimes(random, 3, () -> limits.put("task_ms", oneOf(random, 4.0, 8.0, 12.0)));
    sometimes(random, 3, () -> limits.put("tokens_per_s_per_user", oneOf(random, 250.0, 500.0)));
    sometimes(random, 2, () -> limits.put("attainment", oneOf(random, 0.25, 0.5, 1.0)));
    return limits;
  }

  private static String contract(Random random) {
    long since = START + TICK * random.nextInt(8);
    long until = since + TICK * (1 + random.nextInt(16));
    return "'fixed_cost':8,'failed_task_cost':0.5"
        + oneOf(
            random,
            "",
            ",'load':'closed'",
            ",'load':'closed','concurrency':2",
            ",'load':'open'",
            ",'load':'trace'")
        + oneOf(random, "", "", ",'require_verdict':true")
        + oneOf(random, "", "", "", ",'request_clock':'none'", ",'request_clock':'relative'")
        + oneOf(random, "", "", ",'window_start':" + since)
        + oneOf(random, "", "", ",'window_end':" + until)
        + oneOf(random, "", "", ",'skip_first_s':0.003");
  }

  private static List<Event> declared(
      String run, String contract, Map<String, Double> limits, List<Event> work) {
    List<Event> events = new ArrayList<>(work);
    String slo =
        limits.entrySet().stream()
            .map(limit -> ",'slo_%s':%s".formatted(limit.getKey(), limit.getValue()))
            .collect(joining());
    events.add(0, event("'type':'run','run':'%s',%s%s".formatted(run, contract, slo)));
    return events;
  }

  /** A few requests that often share a task, some of them corrected later, and some verdicts. */
  private static List<Event> work(String run, Random random) {
    List<Event> events = new ArrayList<>();
    int count = 1 + random.nextInt(7);
    boolean tasks = random.nextBoolean();
    for (int i = 0; i < count; i++) {
      String id = "q" + i;
      events.add(request(run, id, tasks, random).build());
      sometimes(
          random,
          8,
          () -> events.add(request(run, id, tasks, random).version(random.nextInt(2)).build()));
    }
    for (int i = random.nextInt(4); i > 0; i--) {
      events.add(
          new Verdict(
              run, oneOf(random, "a", "b", "q0", "q1"), random.nextInt(3) > 0, random.nextInt(2)));
    }
    return events;
  }

  private static Request.Builder request(String run, String id, boolean tasks, Random random) {
    long sent = START + TICK * random.nextInt(10);
    long first = sent + latency(random);
    Request.Builder request =
        Request.builder(run, id, sent, first + latency(random))
            .firstTokenAt(random.nextInt(6) == 0 ? null : first)
            .scheduledAt(
                random.nextInt(6) == 0 ? null : sent - TICK * oneOf(random, 0, 0, 0, 1, 2, -1))
            .tokens(5, random.nextInt(8) == 0 ? null : random.nextInt(6))
            .firstChunkTokens(oneOf(random, 1, 1, 2))
            .attempt(oneOf(random, 1, 1, 2, 3));
    sometimes(random, 6, () -> request.phase(Phase.WARMUP));
    sometimes(random, 6, () -> request.outcome(oneOf(random, Status.values()), null));
    sometimes(random, 3, () -> request.passed(random.nextInt(3) > 0));
    if (tasks && random.nextInt(5) > 0) {
      int step = oneOf(random, 0, 0, 0, 1, 1, 2);
      Integer steps = random.nextInt(4) == 0 ? step + 1 + random.nextInt(2) : null;
      request.task(oneOf(random, "a", "a", "b", "q0"), step, steps);
    }
    return request;
  }

  /** Up to three ticks, and at times a nanosecond more or less. */
  private static long latency(Random random) {
    return Math.max(0, TICK * random.nextInt(4) + oneOf(random, 0, 0, 0, 1, -1));
  }

  private static void sometimes(Random random, int oneIn, Runnable action) {
    if (random.nextInt(oneIn) == 0) {
      action.run();
    }
  }

  @SafeVarargs
  private static <T> T oneOf(Random random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
