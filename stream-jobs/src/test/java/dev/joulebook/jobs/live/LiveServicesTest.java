package dev.joulebook.jobs.live;

import static dev.joulebook.model.event.Boundary.GPU;
import static dev.joulebook.model.event.Boundary.WALL;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.joulebook.energy.service.TraceCalls;
import dev.joulebook.model.event.Span;
import dev.joulebook.model.live.LiveSnapshot;
import dev.joulebook.model.live.Signal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LiveServicesTest {
  private static final String SLO =
      "'type':'service','service':'s','valid_from':'2020-01-01T00:00:00Z',";

  private final LiveHarness job;
  private final LiveEvents terms = new LiveEvents();
  private final List<LiveSnapshot> snapshots = new ArrayList<>();
  private int second;

  LiveServicesTest() throws Exception {
    job = new LiveHarness();
  }

  @AfterEach
  void close() throws Exception {
    job.close();
  }

  /** In each window, what {@code fill} adds arrives. Returns the services after the last. */
  private List<LiveSnapshot.Service> windows(int count, Consumer<LiveEvents> fill)
      throws Exception {
    for (int i = 0; i < count; i++) {
      LiveEvents scene = new LiveEvents();
      fill.accept(scene);
      List<Signal> signals = new ArrayList<>(terms.asTermsAt(second));
      second += 5;
      signals.addAll(scene.arrivingAt(second));
      snapshots.addAll(job.advance(signals, LiveEvents.ms(second)));
    }
    return snapshots.isEmpty() ? List.of() : snapshots.get(snapshots.size() - 1).services();
  }

  /** A timely, a late and a failed call, which arrive 10 s after their end. */
  private void traffic(LiveEvents scene) {
    scene
        .call("s", "a" + second, second - 7, second - 6, "'output_tokens':50,'weight':2")
        .call("s", "b" + second, second - 9, second - 6, "'output_tokens':400")
        .call("s", "c" + second, second - 7, second - 6, "'output_tokens':7,'status':'error'");
  }

  private void power(LiveEvents scene) {
    scene
        .reading("h", "gpu0", GPU, second + 1, 300.0, null)
        .reading("h", "gpu1", GPU, second + 1, 100.0, null)
        .reading("h", "pdu", WALL, second + 1, 1000.0, null);
  }

  /** The tokens that were shown, once all have passed; each is in six rates of 30 s. */
  private double tokensCounted(
      Consumer<LiveEvents> first, int windowsBetween, Consumer<LiveEvents> last) throws Exception {
    windows(10, scene -> scene.call("s", "w" + second, second, second + 1, "'output_tokens':0"));
    windows(1, first);
    windows(windowsBetween, scene -> {});
    windows(1, last);
    windows(12, scene -> {});
    return Math.rint(
        5
            * snapshots.stream()
                .flatMap(each -> each.services().stream())
                .mapToDouble(service -> requireNonNull(service.outputTokensPerS()))
                .sum());
  }

  @Test
  void callsAreJudgedAndJoinedWithTheServicesShareOfPower() throws Exception {
    terms.add(SLO + "'slo_e2e_ms':2000").hold("h", "s", "'gpus':['0']");
    assertThat(
            windows(
                12,
                scene -> {
                  traffic(scene);
                  power(scene);
                }))
        .containsExactly(
            new LiveSnapshot.Service(
                "s",
                100.0,
                20.0,
                Map.of("gpu", 300.0, "wall", 600.0),
                Map.of("gpu", 3.0, "wall", 6.0)));
  }

  @Test
  void callsMeetThePowerOfTheTimeAtWhichTheyEnded() throws Exception {
    terms.hold("h", "s", "'accelerators':1");
    windows(1, scene -> scene.reading("h", "pdu", WALL, 1, 500.0, null));
    windows(2, scene -> scene.reading("h", "pdu", WALL, second + 1, 90.0, null));
    assertThat(
            windows(1, scene -> scene.call("s", "a", 0, 2, "'output_tokens':100"))
                .get(0)
                .joulesPerToken())
        .containsOnly(entry("wall", 25.0));
  }

  @Test
  void aGpuThatIsHeldByIndexIsFoundByItsUuid() throws Exception {
    terms.hold("h", "s", "'gpus':['1']");
    String reading =
        "'type':'power','host':'h','boundary':'gpu','meter':'GPU-00a%d','gpu_index':%1$d,'watts':%d,'sampled_at':%d";
    assertThat(
            windows(
                4,
                scene ->
                    scene
                        .add(reading.formatted(0, 300, LiveEvents.at(second)))
                        .add(reading.formatted(1, 100, LiveEvents.at(second)))))
        .containsExactly(new LiveSnapshot.Service("s", null, null, Map.of("gpu", 100.0), Map.of()));
  }

  @Test
  void withoutTermsThereAreOnlyTokens() throws Exception {
    assertThat(windows(12, this::traffic))
        .containsExactly(new LiveSnapshot.Service("s", 100.0, null, Map.of(), Map.of()));
  }

  @Test
  void aHostWithoutAMeterTakesThePowerAway() throws Exception {
    terms.hold("h", "s", "'gpus':['0']").hold("unmetered", "s", "'accelerators':1");
    LiveSnapshot.Service service =
        windows(
                12,
                scene -> {
                  traffic(scene);
                  power(scene);
                })
            .get(0);
    assertThat(service.watts()).isEmpty();
    assertThat(service.joulesPerToken()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"'slo_ttft_ms':500", "'require_verdict':true"})
  void aLimitThatCannotBeJudgedGivesNoGoodput(String limit) throws Exception {
    terms.add(SLO + limit);
    LiveSnapshot.Service service = windows(12, this::traffic).get(0);
    assertThat(service.outputTokensPerS()).isEqualTo(100);
    assertThat(service.usefulTokensPerS()).isNull();
  }

  @Test
  void callsWithoutTokenCountsGiveNoRate() throws Exception {
    assertThat(
            windows(
                    12,
                    scene -> {
                      traffic(scene);
                      scene.call("s", "d" + second, second, second + 1, "'input_tokens':5");
                    })
                .get(0)
                .outputTokensPerS())
        .isNull();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 8, 20})
  void aParentThatComesLaterIsNoCall(int windowsBetween) throws Exception {
    assertThat(
            tokensCounted(
                scene -> scene.span("s", "engine", "gateway", 45, 49, "'output_tokens':100"),
                windowsBetween,
                scene -> scene.span("s", "gateway", "", 44, 50, "'output_tokens':100")))
        .isEqualTo(100);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 8, 20})
  void aChildThatComesLaterDoesNotCountAgain(int windowsBetween) throws Exception {
    assertThat(
            tokensCounted(
                scene -> scene.span("s", "gateway", "", 44, 50, "'output_tokens':100"),
                windowsBetween,
                scene -> scene.span("s", "engine", "gateway", 45, 49, "'output_tokens':100")))
        .isEqualTo(100);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2, 3, 4, 20, 40})
  void aBatchThatIsSentAgainChangesNothing(int windowsBetween) throws Exception {
    Consumer<LiveEvents> batch =
        scene ->
            scene
                .span("s", "gateway", "", 44, 50, "'output_tokens':100")
                .span("s", "engine", "gateway", 45, 49, "'output_tokens':100")
                .call("s", "logged", 45, 49, "'output_tokens':11");
    assertThat(tokensCounted(batch, windowsBetween, batch)).isEqualTo(111);
  }

  @Test
  void anAgentsTotalIsNoCallThoughItEndsMinutesLater() throws Exception {
    assertThat(
            tokensCounted(
                scene -> scene.span("s", "engine", "step", 45, 49, "'output_tokens':100"),
                60,
                scene ->
                    scene
                        .span("s", "agent", "", 40, second, "'output_tokens':100")
                        .span("s", "step", "agent", 41, second - 1, "'model_call':false")))
        .isEqualTo(100);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
  void anyTreeInAnyBatchesHasTheTokensThatSettlingFinds(int seed) throws Exception {
    Random random = new Random(seed);
    List<LiveEvents> batches = List.of(new LiveEvents(), new LiveEvents());
    List<Span> spans = new ArrayList<>();
    for (int id = 0; id < 40; id++) {
      LiveEvents one =
          new LiveEvents()
              .span(
                  "s",
                  "n" + id,
                  id < 4 ? "" : "n" + random.nextInt(id),
                  30 + id / 10.0,
                  54 - id / 4.0,
                  random.nextInt(3) == 0
                      ? "'model_call':false"
                      : "'output_tokens':" + random.nextInt(1000));
      spans.add((Span) one.events.get(0));
      IntStream.rangeClosed(0, random.nextInt(2))
          .forEach(copy -> batches.get(random.nextInt(2)).events.addAll(one.events));
    }
    assertThat(
            tokensCounted(
                scene -> scene.events.addAll(batches.get(0).events),
                0,
                scene -> scene.events.addAll(batches.get(1).events)))
        .isEqualTo(
            TraceCalls.of(spans).stream()
                .mapToInt(call -> requireNonNull(call.outputTokens()))
                .sum());
  }

  @Test
  void aSlowExporterDoesNotLowerTheRate() throws Exception {
    assertThat(
            windows(
                    12,
                    scene ->
                        scene.span(
                            "s", "a" + second, "", second - 50, second - 45, "'output_tokens':500"))
                .get(0)
                .outputTokensPerS())
        .isEqualTo(100);
  }

  @Test
  void strayNamesAreLeftOutBeforeAServiceWithHardware() throws Exception {
    terms.hold("h", "s", "'gpus':['0']");
    List<LiveSnapshot.Service> shown =
        windows(
            4,
            scene -> {
              power(scene);
              for (int i = 0; i < 150; i++) {
                scene.call("a" + i, "x" + second, second, second + 1, "'output_tokens':5");
              }
            });
    assertThat(shown)
        .hasSize(LiveSnapshot.MOST_SERVICES)
        .extracting(LiveSnapshot.Service::service)
        .contains("s");
    assertThat(snapshots.get(snapshots.size() - 1).omitted()).isEqualTo(51);
  }

  @Test
  void allStateDrains() throws Exception {
    terms.add(SLO + "'slo_e2e_ms':2000").hold("h", "s", "'gpus':['0']");
    windows(
        3,
        scene -> {
          traffic(scene);
          power(scene);
          scene.span("s", "e" + second, "never", second, second + 1, "'output_tokens':1");
        });
    assertThat(job.stateEntriesAndTimers()).isPositive();
    List<LiveSnapshot> rest = job.advance(List.of(), LiveEvents.ms(4000));
    assertThat(rest.get(rest.size() - 1).services()).isEmpty();
    assertThat(job.stateEntriesAndTimers()).isZero();
  }
}
