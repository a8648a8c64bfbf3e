package dev.joulebook.ingest.holders;

import dev.joulebook.model.Times;
import dev.joulebook.model.event.Hold;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Turns the scrapes of one host's GPUs into holds. The time from one scrape to the next belongs to
 * those whom the first showed, unless it is a gap. Holds are cut at UTC hours, and only the hours
 * that can still grow are kept.
 */
public final class HoldTracker {
  private static final long HOUR_NANOS = 3600 * Times.SECOND;

  private static final class Gpu {
    final Map<Claim, Stretch> growing = new HashMap<>();
    List<Claim> claims = List.of();
    long seenAt;
    long gapLimitNanos;
  }

  private static final class Hour {
    final List<Stretch> stretches = new ArrayList<>();
    Set<Hold> published = Set.of();
  }

  private final String host;
  private final long since;
  private final long until;
  private final Consumer<? super Hold> holds;
  private final Map<String, Gpu> gpus = new HashMap<>();
  private final NavigableMap<Long, Hour> hours = new TreeMap<>();

  /** Holds are cut to the time from {@code since} to {@code until}. */
  public HoldTracker(String host, long since, long until, Consumer<? super Hold> holds) {
    this.host = host;
    this.since = since;
    this.until = until;
    this.holds = holds;
  }

  /** A time before the GPU's last, as after a clock was set back, starts afresh. */
  public void see(String name, long at, List<Claim> claims, long gapLimitNanos) {
    Gpu gpu = gpus.computeIfAbsent(name, unused -> new Gpu());
    gpu.gapLimitNanos = gapLimitNanos;
    if (at - gpu.seenAt <= gapLimitNanos) {
      extend(name, gpu, Math.min(at, until));
    }
    if (!claims.equals(gpu.claims)) {
      gpu.claims = claims;
      gpu.growing.keySet().retainAll(claims);
    }
    gpu.seenAt = at;
  }

  private void extend(String name, Gpu gpu, long end) {
    for (long from = Math.max(gpu.seenAt, since); from < end && !gpu.claims.isEmpty(); ) {
      long hour = from - Math.floorMod(from, HOUR_NANOS);
      long to = Math.min(end, hour + HOUR_NANOS);
      for (Claim claim : gpu.claims) {
        Stretch stretch = gpu.growing.get(claim);
        if (stretch == null || stretch.to != from || from == hour || !hours.containsKey(hour)) {
          stretch = new Stretch(name, claim, from);
          gpu.growing.put(claim, stretch);
          hours.computeIfAbsent(hour, unused -> new Hour()).stretches.add(stretch);
        }
        stretch.to = to;
      }
      from = to;
    }
  }

  /** Publishes and forgets the hours to which no scrape after {@code now} can add. */
  public void publishFinished(long now) {
    gpus.values().removeIf(gpu -> now - gpu.seenAt > gpu.gapLimitNanos);
    long settled = gpus.values().stream().mapToLong(gpu -> gpu.seenAt).min().orElse(Long.MAX_VALUE);
    Map<Long, Hour> finished = hours.headMap(settled - HOUR_NANOS, true);
    finished.values().forEach(this::publish);
    finished.clear();
  }

  /** Publishes each hold that is new, or has grown since it was last published. */
  public void publishAll() {
    hours.values().forEach(this::publish);
  }

  public boolean isEmpty() {
    return gpus.isEmpty() && hours.isEmpty();
  }

  private void publish(Hour hour) {
    List<Hold> all = Stretch.asHolds(host, hour.stretches);
    all.stream().filter(hold -> !hour.published.contains(hold)).forEach(holds);
    hour.published = Set.copyOf(all);
  }
}
