package dev.joulebook.ingest.load;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.joulebook.ingest.workload.Arrivals;
import dev.joulebook.ingest.workload.Message;
import dev.joulebook.ingest.workload.Task;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Phase;
import dev.joulebook.model.event.Status;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DriverTest {
  private static final long SECOND = Times.SECOND;
  private static final Task PLAIN =
      new Task(null, List.of(new Task.Step(List.of(Message.user("q")), 1, true, 0)), null, 0);

  private final VirtualLoop loop = new VirtualLoop();
  private final List<Attempt> attempts = new ArrayList<>();
  private final Random random = new Random(1);
  private int finished;
  private long retryAfterNanos;

  private static Iterator<Task> endless(Task task) {
    return Stream.generate(() -> task).iterator();
  }

  /** Ends each request at the instant, and with the status, that the two functions give. */
  private Transport server(LongSupplier endsAt, Supplier<Status> status) {
    return (call, done) -> {
      long sent = loop.now();
      Consumer<Status> end =
          how ->
              done.accept(
                  new Reply(
                      sent,
                      null,
                      loop.now(),
                      how,
                      null,
                      200,
                      retryAfterNanos,
                      new Reply.Output(new Chunks(), 1, 0, false, "a", "a"),
                      Reply.Usage.NONE));
      Runnable callOff = loop.at(endsAt.getAsLong(), () -> end.accept(status.get()));
      return () -> {
        callOff.run();
        loop.at(0, () -> end.accept(Status.CANCELLED));
      };
    };
  }

  /** One request at a time, with exponential service at five a second. */
  private Transport exponentialServer() {
    AtomicLong free = new AtomicLong();
    return server(
        () ->
            free.updateAndGet(
                at -> Math.max(at, loop.now()) + Math.round(random.nextExponential() / 5 * 1e9)),
        () -> Status.OK);
  }

  private void drive(
      Transport server,
      int users,
      Iterator<Task> tasks,
      long duration,
      long most,
      long drain,
      int retries) {
    new Driver(
            loop,
            server,
            new Stage(Phase.MEASURE, users, tasks, duration, 0, most, drain, retries, false),
            attempts::add,
            () -> finished++)
        .start();
    loop.run();
    assertThat(finished).isEqualTo(1);
  }

  private double meanResponseS() {
    return attempts.stream()
        .mapToDouble(each -> Times.seconds(each.reply().endedAt() - each.reply().sentAt()))
        .average()
        .orElseThrow();
  }

  @ParameterizedTest
  @CsvSource({"0, 0 100 300", "150, 0 150 350", "2000, 0 2000 4000", "301000, 0"})
  void aRetryWaitsAsLongAsTheServerAsksUnlessThatIsOverFiveMinutes(long askedMs, String sentMs) {
    retryAfterNanos = askedMs * Times.MILLISECOND;
    drive(
        server(loop::now, () -> Status.ERROR),
        1,
        endless(PLAIN),
        Stage.UNLIMITED,
        1,
        Stage.UNLIMITED,
        2);
    assertThat(attempts)
        .extracting(each -> "" + each.reply().sentAt() / Times.MILLISECOND)
        .containsExactly(sentMs.split(" ", -1));
  }

  @Test
  void anOpenLoopAtEightyPercentLoadAgreesWithQueueingTheory() {
    drive(
        exponentialServer(),
        0,
        Arrivals.parse("poisson").schedule(endless(PLAIN), 4, new Random(2)),
        Stage.UNLIMITED,
        400_000,
        Stage.UNLIMITED,
        0);
    assertThat(meanResponseS()).isCloseTo(1 / (5.0 - 4), withinPercentage(4));
    assertThat(attempts.size() / Times.seconds(loop.now())).isCloseTo(4, withinPercentage(1));
    assertThat(attempts).allMatch(each -> each.reply().sentAt() == each.scheduledAt());
  }

  @ParameterizedTest
  @CsvSource({"200, 5", "400, 2.5"})
  void aClosedLoopSlowsItsOwnArrivalsInstead(int serviceMs, double perSecond) {
    AtomicLong free = new AtomicLong();
    Transport server =
        server(
            () ->
                free.updateAndGet(
                    at ->
                        Math.max(at, loop.now())
                            + Math.round(random.nextExponential() * serviceMs * 1e6)),
            () -> Status.OK);
    drive(server, 4, endless(PLAIN), 20_000 * SECOND, Stage.UNLIMITED, Stage.UNLIMITED, 0);
    assertThat(attempts.size() / Times.seconds(loop.now()))
        .isCloseTo(perSecond, withinPercentage(2));
    assertThat(meanResponseS()).isCloseTo(4 / perSecond, withinPercentage(2));
  }

  @Test
  void theScheduleNeverWaitsForTheServerAndTheDrainCancelsTheRest() {
    drive(
        server(() -> 9999 * SECOND, () -> Status.OK),
        0,
        Arrivals.parse("constant").schedule(endless(PLAIN), 40, random),
        10 * SECOND,
        Stage.UNLIMITED,
        5 * SECOND,
        3);
    assertThat(attempts)
        .hasSize(400)
        .allMatch(
            each ->
                each.reply().status() == Status.CANCELLED && each.reply().endedAt() <= 15 * SECOND);
  }

  @Test
  void aClientThatIsHeldUpKeepsItsScheduleAndShowsTheWait() {
    loop.at(SECOND / 2, () -> loop.block(2 * SECOND));
    drive(
        server(() -> loop.now() + 1, () -> Status.OK),
        0,
        Arrivals.parse("constant").schedule(endless(PLAIN), 1, random),
        Stage.UNLIMITED,
        4,
        Stage.UNLIMITED,
        0);
    assertThat(attempts)
        .extracting(each -> (each.reply().sentAt() - each.scheduledAt()) / Times.MILLISECOND)
        .containsExactly(0L, 1500L, 500L, 0L);
  }

  @Test
  void eachRetryIsAnAttemptAndLaterTurnsCarryTheHistory() {
    Iterator<Status> outcomes =
        List.of(Status.ERROR, Status.OK, Status.TIMEOUT, Status.EMPTY).iterator();
    Task.Step turn = new Task.Step(List.of(Message.user("q")), 1, true, 3 * SECOND);
    drive(
        server(() -> loop.now() + SECOND, outcomes::next),
        1,
        endless(new Task(null, List.of(turn, turn, turn), null, 0)),
        Stage.UNLIMITED,
        1,
        Stage.UNLIMITED,
        1);
    assertThat(attempts)
        .extracting(
            Attempt::step,
            Attempt::number,
            each -> each.call().messages().stream().map(Message::content).collect(joining()))
        .containsExactly(
            tuple(0, 1, "q"), tuple(0, 2, "q"), tuple(1, 1, "qaq"), tuple(1, 2, "qaq"));
    assertThat(attempts.get(2).reply().sentAt() - attempts.get(1).reply().endedAt())
        .isEqualTo(3 * SECOND);
    assertThat(attempts.stream().map(each -> each.call().id())).doesNotHaveDuplicates();
  }

  @Test
  void aServerThatRefusesAtOnceIsNotHammered() {
    drive(
        server(loop::now, () -> Status.ERROR),
        1,
        endless(PLAIN),
        SECOND,
        Stage.UNLIMITED,
        Stage.UNLIMITED,
        0);
    assertThat(attempts).hasSize(101);
  }

  private SteadyWindow steady(Transport server, int users, Iterator<Task> tasks, long drain) {
    Driver driver =
        new Driver(
            loop,
            server,
            new Stage(
                Phase.MEASURE,
                users,
                tasks,
                60 * SECOND,
                0,
                Stage.UNLIMITED,
                drain,
                0,
                false,
                4 * SECOND),
            attempts::add,
            () -> finished++);
    driver.start();
    loop.run();
    assertThat(finished).isEqualTo(1);
    return driver.window().orElseThrow();
  }

  private long inFlightAt(long instant) {
    return attempts.stream()
        .filter(each -> each.reply().sentAt() <= instant && each.reply().endedAt() > instant)
        .count();
  }

  @Test
  void aSteadyLoadIsWholeAtBothEdgesAndHasNoWavesThoughAnswersOutlastTheWarmUp() {
    Task task =
        new Task(null, List.of(new Task.Step(List.of(Message.user("q")), 200, true, 0)), null, 0);
    Transport tenTokensASecond =
        (call, done) ->
            server(() -> loop.now() + call.outputTokens() * SECOND / 10, () -> Status.OK)
                .send(call, done);

    SteadyWindow window = steady(tenTokensASecond, 40, endless(task), Stage.UNLIMITED);

    long start = window.opened().join();
    long end = window.end().orElseThrow();
    assertThat(end - start).isEqualTo(60 * SECOND);
    assertThat(List.of(inFlightAt(start), inFlightAt(end), inFlightAt(end + 10 * SECOND)))
        .containsOnly(40L);
    List<Attempt> measured =
        attempts.stream().filter(each -> each.phase() == Phase.MEASURE).toList();
    assertThat(measured)
        .allMatch(each -> each.call().outputTokens() == 200 && each.reply().endedAt() >= start);
    assertThat(
            measured.stream()
                .collect(
                    Collectors.groupingBy(
                        each -> each.reply().sentAt() / SECOND, Collectors.counting()))
                .values())
        .as("starts in any one second")
        .allMatch(count -> count <= 5);
  }

  @Test
  void aSteadyOpenLoadKeepsOneScheduleThroughItsWindow() {
    SteadyWindow window =
        steady(
            server(() -> loop.now() + 3 * SECOND, () -> Status.OK),
            0,
            Arrivals.parse("constant").schedule(endless(PLAIN), 10, random),
            Stage.UNLIMITED);

    assertThat(window.opened().join()).isEqualTo(4 * SECOND);
    assertThat(List.of(inFlightAt(4 * SECOND), inFlightAt(64 * SECOND), inFlightAt(66 * SECOND)))
        .containsOnly(30L);
    assertThat(loop.now()).isLessThan(71 * SECOND);
  }

  @ParameterizedTest
  @CsvSource({"-1, 300", "5, 129"})
  void aRequestThatHangsDelaysTheWindowOnlySoLongAndStillCounts(long drainS, long endS) {
    AtomicLong sent = new AtomicLong();
    Transport firstHangs =
        (call, done) -> {
          boolean hangs = sent.incrementAndGet() == 1;
          return server(
                  () -> loop.now() + (hangs ? 300 : 1) * SECOND,
                  () -> hangs ? Status.TIMEOUT : Status.OK)
              .send(call, done);
        };

    SteadyWindow window =
        steady(firstHangs, 2, endless(PLAIN), drainS < 0 ? Stage.UNLIMITED : drainS * SECOND);

    assertThat(window.opened().join()).isEqualTo(64 * SECOND);
    assertThat(window.end()).hasValue(endS * SECOND);
    assertThat(inFlightAt(endS * SECOND - 1)).isEqualTo(2);
  }
}
