package dev.joulebook.ingest.importing.power;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.joulebook.files.Disk;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.spool.Destination;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.EventWriter;
import dev.joulebook.model.event.PowerSample;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Publishes what a Prometheus server scrapes from GPU exporters, in order and with no hole: a page
 * that cannot be fetched whole, or delivered, is asked for again before any later one. The server
 * is the spool. Only the time up to which all was acknowledged is kept on disk.
 */
public final class PrometheusFollower implements AutoCloseable {
  private static final long PAGE_NANOS = 10 * 60 * Times.SECOND;
  private static final long SILENCE_NANOS = 5 * 60 * Times.SECOND;

  /**
   * A store that is fed by remote write may be behind, and a sender keeps about two hours. So the
   * time after the newest sample is asked for again until it is this old.
   */
  private static final long BACKLOG_NANOS = 3 * 3600 * Times.SECOND;

  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);
  private static final int BATCH_BYTES = 256 << 10;

  /**
   * What to follow.
   *
   * @param since nothing earlier is published; null to go on from the last time, or else from now
   * @param delay how old a sample must be for the server to be sure to have it
   * @param position the file that says how far it has come
   */
  public record Plan(
      PrometheusHistory server, @Nullable Long since, Duration delay, Path position) {}

  private final Plan plan;
  private final Supplier<Destination> destinations;
  private final Clock clock;
  private final Consumer<String> notes;
  private final long since;
  private final ByteArrayOutputStream batch = new ByteArrayOutputStream();
  private @Nullable Destination destination;

  /** Null at the start and after a failure, when it must first see who held the GPUs before. */
  private @Nullable HolderHistory holders;

  private long fetchedUntil;
  private long publishedUntil;
  private @Nullable String problem;
  private @Nullable Long gapSince;
  private long lastSampleAt;
  private boolean silenceNoted;
  private boolean holdersNoted;

  public PrometheusFollower(
      Plan plan, Supplier<Destination> destinations, Clock clock, Consumer<String> notes)
      throws IOException {
    this.plan = plan;
    this.destinations = destinations;
    this.clock = clock;
    this.notes = notes;
    since = requireNonNullElse(plan.since(), 0L);
    Files.createDirectories(Objects.requireNonNull(plan.position().toAbsolutePath().getParent()));
    storePosition(Math.max(since, storedPosition()));
    lastSampleAt = publishedUntil;
    notes.accept("following %s from %s".formatted(plan.server(), PageGaps.second(publishedUntil)));
  }

  /** The newest reading of each GPU in the last few minutes. */
  public static List<PowerSample> latest(PrometheusHistory server, long now) throws IOException {
    Map<List<Object>, PowerSample> latest = new LinkedHashMap<>();
    readings(
        server.page(now - PAGE_NANOS / 2, now),
        each -> latest.put(List.of(each.host(), each.meter(), each.boundary()), each));
    return List.copyOf(latest.values());
  }

  /** Follows until the thread is interrupted. */
  public void run() throws InterruptedException {
    Duration pause = plan.delay().compareTo(LONGEST_PAUSE) < 0 ? plan.delay() : LONGEST_PAUSE;
    while (true) {
      catchUp();
      Thread.sleep(pause.toMillis());
    }
  }

  /** Publishes all that the server has by now, or says why it cannot. */
  public void catchUp() throws InterruptedException {
    long head = head();
    try {
      if (holders == null) {
        fetchedUntil = leadIn();
      }
      for (long from = fetchedUntil; from < head; from += PAGE_NANOS) {
        follow(from, Math.min(head, from + PAGE_NANOS), head);
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
      }
      noteWhatIsMissing(head);
      if (gapSince != null) {
        notes.accept(
            "the gap from %s to %s is fetched and published"
                .formatted(PageGaps.second(gapSince), PageGaps.second(head)));
      }
      gapSince = null;
      problem = null;
    } catch (IOException | RuntimeException failure) {
      if (Thread.currentThread().isInterrupted()) {
        throw new InterruptedException();
      }
      report(failure);
    }
  }

  @Override
  public void close() {
    if (destination != null) {
      destination.close();
      destination = null;
    }
  }

  private void follow(long from, long to, long head) throws IOException {
    List<Series> page = plan.server().page(from, to);
    publish(page, from);
    LongSummaryStatistics times =
        page.stream()
            .flatMapToLong(series -> Arrays.stream(series.times()))
            .filter(time -> time > from && time <= to)
            .summaryStatistics();
    if (times.getCount() > 0) {
      if (times.getMin() - lastSampleAt > SILENCE_NANOS) {
        notes.accept(
            "%s has no GPU samples from %s to %s, so that time has no holders"
                .formatted(
                    plan.server(), PageGaps.second(lastSampleAt), PageGaps.second(times.getMin())));
      }
      silenceNoted = false;
      lastSampleAt = Math.max(lastSampleAt, times.getMax());
    }
    fetchedUntil =
        Math.max(Math.max(fetchedUntil, times.getMax()), Math.min(to, head - BACKLOG_NANOS));
    if (fetchedUntil > publishedUntil) {
      storePosition(fetchedUntil);
    }
  }

  private void publish(List<Series> page, long from) {
    HolderHistory history =
        holders != null
            ? holders
            : new HolderHistory(null, Boundary.GPU.label(), since, Long.MAX_VALUE, this::send);
    // What a failed delivery took from it is gone, so it counts only once that has worked.
    holders = null;
    try {
      history.read(page);
      history.publishHolds();
      // A metered GPU without its hold would be billed to nobody.
      flush();
      readings(
          page,
          reading -> {
            if (reading.sampledAt() >= since && reading.sampledAt() > from) {
              send(reading);
            }
          });
      flush();
    } catch (RuntimeException failure) {
      batch.reset();
      close();
      throw failure;
    }
    holders = history;
  }

  private void storePosition(long instant) throws IOException {
    Disk.replace(plan.position().toAbsolutePath(), Times.instant(instant) + "\n");
    publishedUntil = instant;
  }

  /** From a minute's start, so that its gauges come out as they did before. */
  private long leadIn() {
    long start = publishedUntil - PowerSample.REACH_NANOS;
    return start - Math.floorMod(start, 60 * Times.SECOND) - Times.MILLISECOND;
  }

  private static void readings(List<Series> page, Consumer<PowerSample> to) {
    List<Series> ofGpus =
        page.stream()
            .filter(series -> series.isOfGpuExporter() && !series.host().equals(Intake.UNNAMED))
            .toList();
    new SeriesReadings(null, null, null, note -> {}).each(ofGpus, to);
  }

  private void noteWhatIsMissing(long head) {
    if (head - lastSampleAt > SILENCE_NANOS) {
      if (!silenceNoted) {
        notes.accept(
            "%s has no GPU samples after %s; check that it scrapes the exporters, and --query"
                .formatted(plan.server(), PageGaps.second(lastSampleAt)));
      }
      silenceNoted = true;
    } else if (!holdersNoted && holders != null && holders.lacksHolders()) {
      holdersNoted = true;
      notes.accept(PrometheusImporter.NO_HOLDERS);
    }
  }

  private void send(Event event) {
    batch.writeBytes((EventWriter.line(event) + "\n").getBytes(UTF_8));
    if (batch.size() >= BATCH_BYTES) {
      flush();
    }
  }

  private void flush() {
    if (batch.size() > 0) {
      if (destination == null) {
        destination = destinations.get();
      }
      destination.deliverLines(batch.toByteArray());
      batch.reset();
    }
  }

  /** Says each cause once, however long it lasts. */
  private void report(Exception failure) {
    String cause =
        failure instanceof IOException
            ? "cannot write to %s or the temporary folder; free some space, or check their modes"
                .formatted(plan.position())
            : requireNonNullElse(failure.getMessage(), failure.toString());
    gapSince = requireNonNullElse(gapSince, publishedUntil);
    if (!cause.equals(problem)) {
      problem = cause;
      notes.accept(
          "%s; nothing after %s is published until that time can be fetched again"
              .formatted(cause, PageGaps.second(publishedUntil)));
    }
  }

  private long head() {
    return (clock.millis() - plan.delay().toMillis()) * Times.MILLISECOND;
  }

  private long storedPosition() throws IOException {
    String stored = Disk.readIfPresent(plan.position()).orElse(null);
    if (stored == null) {
      return plan.since() != null ? since : head();
    }
    try {
      return Times.parse(stored.strip(), null);
    } catch (BadInputException damaged) {
      throw new BadInputException(
          plan.position() + ": holds no time; delete it, and say where to go on with --since");
    }
  }
}
