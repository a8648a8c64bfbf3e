package dev.joulebook.energy.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.joulebook.energy.flags.Flags;
import dev.joulebook.energy.workload.Declarations;
import dev.joulebook.energy.workload.Placement;
import dev.joulebook.energy.workload.Workload;
import dev.joulebook.model.Times;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.event.Call;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.Request;
import dev.joulebook.model.event.Service;
import dev.joulebook.model.event.Status;
import dev.joulebook.model.result.CallSums;
import dev.joulebook.model.result.Flag;
import dev.joulebook.model.result.HostHour;
import dev.joulebook.model.result.Latency;
import dev.joulebook.model.result.OperatingPoint;
import dev.joulebook.model.result.ServiceHour;
import dev.joulebook.model.table.CohortOrder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.junit.jupiter.api.Test;

/** From calls to an hour, without files. */
class ServiceSettlementTest {
  private static final long HOUR = 1_772_445_600L * Times.SECOND;
  private static final Service TERMS =
      (Service)
          EventReader.read(
              "{\"type\":\"service\",\"service\":\"s\",\"valid_from\":\"2026-01-01T00:00:00Z\",\"slo_ttft_ms\":700,\"slo_tpot_ms\":60}");

  private static Call.Builder call(String id, double sentS, double endedS) {
    return Call.builder("s", id, HOUR + Math.round(sentS * 1e9), HOUR + Math.round(endedS * 1e9))
        .tokens(100, 100)
        .firstTokenAt(HOUR + Math.round(sentS * 1e9));
  }

  private static List<Call> varied(Random random, int count, int tenants) {
    List<Call> calls = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      double sent = 3000 * random.nextDouble();
      calls.add(
          call("c" + i, sent, sent + 1 + 90 * random.nextDouble())
              .firstTokenAt(HOUR + Math.round((sent + random.nextDouble()) * 1e9))
              .tokens(random.nextInt(999), 1 + random.nextInt(2000))
              .tenant("t" + random.nextInt(tenants))
              .task("k" + i / 2)
              .set("attempt", 1 + i % 2)
              .outcome(random.nextInt(7) == 0 ? Status.ERROR : Status.OK, null)
              .build());
    }
    return calls;
  }

  /** The tasks are dealt out to so many adders, as to Flink's tasks. */
  private static ServiceHour settle(List<Call> calls, int adders) {
    Set<Long> minutes =
        calls.stream().map(call -> CallSums.minuteOf(call.endedAt())).collect(Collectors.toSet());
    CohortOrder order =
        new CohortOrder(1, 1, Map.of("s", minutes), List.of(TERMS), List.of(), List.of());
    Map<Long, Cohort> cohorts = new HashMap<>();
    Consumer<CallSums> merge =
        part -> cohorts.computeIfAbsent(part.cohort(), start -> new Cohort("s", start)).add(part);
    List<CohortParts> parts = Stream.generate(() -> new CohortParts(order)).limit(adders).toList();
    calls.stream()
        .collect(Collectors.groupingBy(Call::taskOrId))
        .forEach(
            (task, own) -> parts.get(Math.floorMod(task.hashCode(), adders)).add(own, null, merge));
    parts.forEach(part -> part.flush(merge));
    return hourOf(cohorts.values().stream().flatMap(cohort -> cohort.rows(1, 1).stream()).toList());
  }

  private static ServiceHour hourOf(List<CallSums> rows) {
    HourCalculation hour = new HourCalculation("s", HOUR);
    rows.stream()
        .filter(row -> row.minute() >= HOUR && row.minute() < HOUR + HostHour.NANOS)
        .forEach(hour::add);
    return hour.result(new ServiceTerms(List.of(TERMS)), List.of(), 1, 1);
  }

  @Property(tries = 20, seed = "17")
  void aRunsRequestsSentAsCallsGiveItsLatenciesAndSuccessesInAnyOrder(@ForAll long seed) {
    Random random = new Random(seed);
    List<Call> calls = varied(random, 200, 5);
    List<Request> requests = calls.stream().map(Call::asRequest).toList();
    Contract contract = TERMS.criterion();
    OperatingPoint run =
        Workload.ofRequests(
                requests,
                null,
                Latency.UNKNOWN,
                new Declarations(contract, null, null, new TreeMap<>(), List.of()),
                Placement.of(contract, requests, null),
                new Flags())
            .point();
    ServiceHour hour = settle(calls, 1);
    assertThat(hour.point())
        .usingRecursiveComparison()
        .withEqualsForType((Double one, Double other) -> Math.abs(one - other) < 1e-5, Double.class)
        .comparingOnlyFields(
            "attempts",
            "okRequests",
            "goodRequests",
            "tasks",
            "successfulTasks",
            "inputTokens",
            "outputTokens",
            "usefulTokens",
            "ttft",
            "tpot",
            "e2e",
            "task")
        .isEqualTo(run);
    assertThat(hour.inFlight().outputTokens())
        .isCloseTo(calls.stream().mapToInt(Call::outputTokens).sum(), within(1e-3));
    Collections.shuffle(calls, random);
    assertThat(settle(calls, 3)).isEqualTo(hour);
  }

  @Property(tries = 10, seed = "18")
  void slicesGiveTheRowsThatMergedPartsDo(@ForAll long seed) {
    List<Call> calls = varied(new Random(seed), 300, 5);
    // The last of them have no call.
    Set<Long> minutes =
        LongStream.range(0, 60)
            .mapToObj(i -> HOUR + i * CallSums.MINUTE_NANOS)
            .collect(Collectors.toSet());
    CohortOrder order =
        new CohortOrder(2, 3, Map.of("s", minutes), List.of(TERMS), List.of(), List.of());
    Map<Long, Cohort> merged = new TreeMap<>();
    Consumer<CallSums> merge =
        part -> merged.computeIfAbsent(part.cohort(), start -> new Cohort("s", start)).add(part);
    CohortParts parts = new CohortParts(order);
    calls.forEach(call -> parts.add(List.of(call), null, merge));
    parts.flush(merge);
    parts.addEmpty(merge);

    List<CallSums> sliced = new ArrayList<>();
    long edge = HOUR + 20 * CallSums.MINUTE_NANOS;
    for (CohortOrder.Slice slice :
        List.of(
            new CohortOrder.Slice(Long.MIN_VALUE, edge, Map.of()),
            new CohortOrder.Slice(edge, Long.MAX_VALUE, Map.of()))) {
      SliceCohorts own = new SliceCohorts(order, slice);
      calls.forEach(call -> own.add(call, null));
      own.finish(sliced::add);
    }

    List<CallSums> rows =
        merged.values().stream().flatMap(cohort -> cohort.rows(2, 3).stream()).toList();
    assertThat(sliced).usingRecursiveComparison().ignoringFields("packed").isEqualTo(rows);
    assertThat(hourOf(sliced)).isEqualTo(hourOf(rows));
  }

  @Property(tries = 200, seed = "20")
  void sumsAndLatenciesAreStoredWithoutLoss(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    double[] amounts = {0, 1, 7, 0.25, 1234.567891, 1 / 3.0, 3e9 + 0.5, 1e18, 1e-9, -2.5};
    int among = 1 + random.nextInt(amounts.length);
    Sums sums = new Sums();
    LatencyTallies tallies = LatencyTallies.exactUpTo(1 + random.nextInt(12));
    for (Sum sum : Sum.values()) {
      double amount = amounts[random.nextInt(among)];
      sums.add(sum, amount);
      tallies.e2e().add(amount, 1);
      tallies.task().add(seed % 2 == 0 ? amount : 5, 1);
      tallies.ttft().add(amount, random.nextInt(9) == 0 ? 2.5 : 1);
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Encoder out = EncoderFactory.get().directBinaryEncoder(bytes, null);
    sums.write(out);
    tallies.write(out);
    Decoder in = DecoderFactory.get().binaryDecoder(bytes.toByteArray(), null);
    assertThat(Sums.read(in)).usingRecursiveComparison().isEqualTo(sums);
    assertThat(LatencyTallies.read(in).histograms()).isEqualTo(tallies.histograms());
  }

  @Property(tries = 100, seed = "19")
  void aTallyHasEachValueOnceWithAllItsWeight(@ForAll long seed) {
    Random random = new Random(seed);
    int mostExact = 1 + random.nextInt(80);
    LatencyTally tally = new LatencyTally(mostExact);
    LatencyTally merged = new LatencyTally(mostExact);
    TreeMap<Double, Double> weights = new TreeMap<>();
    for (int left = random.nextInt(400); left > 0; left--) {
      double ms = random.nextInt(60) * 1.7;
      double weight = random.nextBoolean() ? 1 : 1 + random.nextInt(40) / 4.0;
      tally.add(ms, weight);
      LatencyTally one = new LatencyTally(mostExact);
      one.add(ms, weight);
      merged.add(one);
      weights.merge(ms, weight, Double::sum);
    }

    CallSums.Histogram histogram = tally.histogram();
    assertThat(histogram.rounded()).isEqualTo(weights.size() > mostExact);
    assertThat(histogram.counts()).containsExactlyElementsOf(weights.values());
    assertThat(histogram.valuesMs())
        .zipSatisfy(
            weights.keySet(),
            (kept, given) ->
                assertThat(kept).isCloseTo(given, within(histogram.rounded() ? given / 1000 : 0)));
    assertThat(merged.histogram()).isEqualTo(histogram);
  }

  @Test
  void aCrowdedMinuteIsRoundedTheSameHoweverItWasSplit() {
    List<Call> calls =
        IntStream.rangeClosed(1, 20_001)
            .mapToObj(i -> call("c" + i, 0, i / 1000.0).tenant("t" + i % 1500).build())
            .toList();
    ServiceHour hour = settle(calls, 1);
    assertThat(hour.point().e2e().p50Ms()).isCloseTo(10_001, withinPercentage(0.1));
    assertThat(hour.point().e2e().meanMs()).isEqualTo(10_001);
    assertThat(hour.tenants()).hasSize(ServiceHour.MOST_TENANTS + 1);
    assertThat(hour.tenants().stream().mapToDouble(ServiceHour.TenantShare::calls).sum())
        .isEqualTo(20_001);
    assertThat(hour.flags()).extracting(Flag::code).containsExactly("MANY_TENANTS");
    assertThat(settle(calls, 4)).isEqualTo(hour);
  }

  @Test
  void inputCountsUntilTheFirstTokenAndOutputFromThereOn() {
    ServiceHour hour =
        settle(
            List.of(
                call("c", 50, 150)
                    .firstTokenAt(HOUR + 70 * Times.SECOND)
                    .tokens(100, 800)
                    .set("cached_tokens", 40)
                    .build()),
            1);
    assertThat(hour.minutes().subList(0, 4))
        .extracting(
            minute ->
                List.of(
                    minute.uncachedTokens(),
                    minute.cachedTokens(),
                    minute.outputTokens(),
                    minute.calls()))
        .containsExactly(
            List.of(30.0, 20.0, 0.0, 0.0),
            List.of(30.0, 20.0, 500.0, 0.0),
            List.of(0.0, 0.0, 300.0, 1.0),
            List.of(0.0, 0.0, 0.0, 0.0));
  }

  @Test
  void aTaskOfOverAnHourIsCutAndEachPieceIsJudgedOnItsOwnSteps() {
    List<Call> calls =
        IntStream.range(0, 3)
            .mapToObj(
                i ->
                    call("c" + i, 2500 * i - 2000, 2500 * i - 1999)
                        .task("long")
                        .set("step", i)
                        .set("steps", 3)
                        .build())
            .toList();
    ServiceHour hour = settle(calls, 1);
    assertThat(
            List.of(
                hour.point().tasks(), hour.point().successfulTasks(), hour.point().usefulTokens()))
        .containsExactly(1L, 1L, 200L);
    assertThat(hour.flags()).extracting(Flag::code).containsExactly("LONG_TASKS");
  }

  @Test
  void withoutStepNumbersTheCallAfterAFailureIsItsRetry() {
    List<Call> calls =
        IntStream.range(0, 3)
            .mapToObj(
                i ->
                    call("c" + i, 10 * i, 10 * i + 1)
                        .task("chat")
                        .set("infer_steps", true)
                        .outcome(i == 1 ? Status.ERROR : Status.OK, null)
                        .build())
            .toList();
    assertThat(settle(calls, 1).point().usefulTokens()).isEqualTo(200);
    assertThat(settle(calls.subList(0, 2), 1).point().successfulTasks()).isZero();
  }

  @Property(tries = 300, seed = "17")
  void everyCallOfATaskIsInOnePieceWhicheverNearCallsAreRead(@ForAll long seed) {
    Random random = new Random(seed);
    List<Call> task =
        IntStream.range(0, 2 + random.nextInt(5))
            .mapToObj(
                i -> {
                  double ended = random.nextInt(12 * 3600);
                  return call("c" + i, ended - 5, ended).task("k").build();
                })
            .toList();
    List<TaskPiece> pieces = TaskPiece.of(task);
    assertThat(pieces.stream().flatMap(piece -> piece.calls().stream()))
        .containsExactlyInAnyOrderElementsOf(task);
    for (TaskPiece piece : pieces) {
      assertThat(
              TaskPiece.of(
                  task.stream()
                      .filter(
                          call ->
                              Math.abs(call.endedAt() - piece.last().endedAt())
                                  <= CohortOrder.TASK_REACH_NANOS)
                      .toList()))
          .contains(piece);
    }
  }
}
