package dev.joulebook.ingest.importing;

import static dev.joulebook.ingest.importing.FakePrometheus.watts;
import static dev.joulebook.ingest.importing.HoldersTest.GPU_A;
import static dev.joulebook.ingest.importing.HoldersTest.pod;
import static dev.joulebook.ingest.importing.HoldersTest.second;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.ingest.importing.FakePrometheus.Scraped;
import dev.joulebook.ingest.importing.power.PrometheusFollower;
import dev.joulebook.ingest.spool.Destination;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventReader;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.Hold;
import dev.joulebook.model.event.PowerSample;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PrometheusFollowerTest {
  @TempDir Path folder;
  private final List<Event> events = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();
  private FakePrometheus server;
  private long nowS;
  private int deliveriesLeft = Integer.MAX_VALUE;

  private final class Broker implements Destination {
    @Override
    public String name() {
      return "the broker";
    }

    @Override
    public void deliverLines(byte[] lines) {
      if (deliveriesLeft-- <= 0) {
        throw new IllegalStateException("the broker is away");
      }
      new String(lines, UTF_8).lines().map(EventReader::read).forEach(events::add);
    }

    @Override
    public OptionalLong clockSkewMs(Clock clock) {
      return OptionalLong.empty();
    }

    @Override
    public void close() {}
  }

  private final class SetClock extends Clock {
    @Override
    public ZoneId getZone() {
      return ZoneOffset.UTC;
    }

    @Override
    public Clock withZone(ZoneId zone) {
      return this;
    }

    @Override
    public Instant instant() {
      return Instant.ofEpochSecond(Specimens.TEN_S + nowS);
    }
  }

  @BeforeEach
  void start() throws IOException {
    server = new FakePrometheus();
    server.series.add(watts(GPU_A + pod("a"), -600, 1170));
    server.series.add(watts(GPU_A + pod("b"), 1200, 4200));
  }

  @AfterEach
  void stop() {
    server.close();
  }

  private PrometheusFollower follower(Long since) throws IOException {
    return new PrometheusFollower(
        new PrometheusFollower.Plan(
            server.history(), since, Duration.ofSeconds(60), folder.resolve("position")),
        Broker::new,
        new SetClock(),
        notes::add);
  }

  private void followUntil(PrometheusFollower follower, long... seconds)
      throws InterruptedException {
    for (long second : seconds) {
      nowS = second + 60;
      follower.catchUp();
    }
  }

  private Set<Long> readSeconds() {
    return new TreeSet<>(
        Event.only(PowerSample.class, events).stream()
            .map(each -> second(each.sampledAt()))
            .toList());
  }

  private Set<Long> heldSeconds(String holder) {
    Set<Long> seconds = new TreeSet<>();
    Event.only(Hold.class, events).stream()
        .filter(hold -> hold.holder().equals(holder))
        .forEach(
            hold ->
                LongStream.range(second(hold.validFrom()), second(hold.validTo()))
                    .forEach(seconds::add));
    return seconds;
  }

  private void assertWholeUntil(long last) {
    assertThat(readSeconds()).isEqualTo(every(30, 0, last + 1));
    assertThat(heldSeconds("ml/a")).isEqualTo(every(1, 0, Math.min(last, 1200)));
    assertThat(heldSeconds("ml/b")).isEqualTo(every(1, 1200, last));
  }

  private static Set<Long> every(long step, long from, long to) {
    return new TreeSet<>(LongStream.iterate(from, at -> at < to, at -> at + step).boxed().toList());
  }

  @Test
  void aHoldGrowsUnderOneIdentityAndEachReadingIsSentOnce() throws Exception {
    server.series.add(new Scraped("DCGM_FI_DEV_GPU_UTIL", GPU_A, 0, 4200, 50));
    followUntil(follower(Specimens.TEN), 100, 160, 1300, 3700);
    assertWholeUntil(3690);
    assertThat(Event.only(Hold.class, events))
        .extracting(hold -> second(hold.validFrom()))
        .containsOnly(0L, 1200L, 3600L);
    assertThat(Event.only(PowerSample.class, events)).doesNotHaveDuplicates();
    assertThat(Event.only(Gauge.class, events)).hasSize(61).doesNotHaveDuplicates();
  }

  @Test
  void aRestartGoesOnWhereItStopped() throws Exception {
    followUntil(follower(Specimens.TEN), 1190);
    nowS = 4000;
    followUntil(follower(null), 4200);
    assertThat(notes.get(1)).endsWith("from 2026-03-02T10:19:30Z");
    assertWholeUntil(4200);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aServerThatIsAwayOrPartialLeavesAGapThatIsNamedAndFetchedAgain(boolean away)
      throws Exception {
    PrometheusFollower follower = follower(Specimens.TEN);
    followUntil(follower, 600);
    server.away = away;
    server.partial = end -> !away && end <= 1200;
    followUntil(follower, 1000, 2400);
    assertWholeUntil(600);
    assertThat(notes)
        .filteredOn(note -> note.contains("nothing after 2026-03-02T10:10:00Z"))
        .hasSize(1);
    server.away = false;
    server.partial = end -> false;
    followUntil(follower, 3000);
    assertWholeUntil(3000);
    assertThat(notes)
        .last()
        .asString()
        .contains("gap from 2026-03-02T10:10:00Z to 2026-03-02T10:50:00Z");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3})
  void noReadingIsDeliveredBeforeItsHold(int deliveries) throws Exception {
    PrometheusFollower follower = follower(Specimens.TEN);
    followUntil(follower, 600);
    deliveriesLeft = deliveries;
    followUntil(follower, 3000);
    assertThat(readSeconds())
        .allMatch(at -> at == 0 || heldSeconds(at <= 1200 ? "ml/a" : "ml/b").contains(at - 1));
    deliveriesLeft = Integer.MAX_VALUE;
    followUntil(follower, 4200);
    assertWholeUntil(4200);
  }

  @Test
  void samplesThatReachTheStoreLateAreStillFetched() throws Exception {
    Scraped late = server.series.remove(1);
    PrometheusFollower follower = follower(Specimens.TEN);
    followUntil(follower, 1000, 4000);
    assertThat(notes).last().asString().contains("no GPU samples after 2026-03-02T10:19:30Z");
    server.series.add(late);
    followUntil(follower, 4200);
    assertWholeUntil(4200);
  }
}
