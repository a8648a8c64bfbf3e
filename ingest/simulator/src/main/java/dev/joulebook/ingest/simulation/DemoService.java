package dev.joulebook.ingest.simulation;

import dev.joulebook.model.Times;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.Call;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.Hold;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Service;
import dev.joulebook.model.event.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;

/**
 * A week of a help desk that runs the benchmarked stack alder, and works office hours. Its calls
 * are sampled: a tenant has one a minute, which stands for the rest. Always the same events.
 */
final class DemoService {
  private static final String NAME = "simulated-helpdesk";
  private static final String TEAM = "simulated-support";
  private static final String HOST = "simulated-desk";
  private static final ServingStack STACK = ServingStack.named("alder");

  private static final long MINUTE = 60 * Times.SECOND;
  private static final long DAY = 24 * DemoMonth.HOUR;

  /** The Monday after the benchmark. */
  private static final long START = DemoMonth.START + 11 * DAY;

  private static final long END = START + 7 * DAY;
  private static final long IDLE_READING = 15 * MINUTE;
  private static final double OPENS_H = 9;
  private static final double OPEN_H = 8;

  /** The most calls in flight on each day. Wednesday's is more than the stack can serve in time. */
  private static final List<Integer> PEAK_USERS = List.of(60, 52, 120, 64, 44, 0, 0);

  private static final double FAILURE_RATE = 0.02;

  /** Its mean lengths, which together come near the benchmark's, and its share of the calls. */
  private record Tenant(
      String name, double share, int inputTokens, int cachedTokens, int outputTokens) {}

  private static final List<Tenant> TENANTS =
      List.of(
          new Tenant("simulated-shop", 0.5, 350, 0, 220),
          new Tenant("simulated-bank", 0.3, 900, 0, 110),
          new Tenant("simulated-travel", 0.2, 650, 400, 230));

  /** A tenant's typical call in one minute, and its part of the calls in flight. */
  private record Sample(Tenant tenant, double users, int input, int cached, int output) {
    double prefillTokensPerStep() {
      return users * (input - cached) / output;
    }
  }

  private final Random random;
  private final Consumer<Event> events;
  private double joules;
  private int tasks;

  DemoService(Random random, Consumer<Event> events) {
    this.random = random;
    this.events = events;
  }

  void play() {
    events.accept(DemoSite.host(HOST, START, END));
    events.accept(
        new Hold(
            HOST,
            TEAM + "/helpdesk",
            START,
            END,
            List.of(),
            (double) HostMeters.GPUS,
            null,
            null,
            Map.of(),
            TEAM,
            NAME,
            SimulatedServer.MODEL,
            0));
    events.accept(
        new Service(
            NAME,
            START,
            SimulatedServer.MODEL,
            TEAM,
            DemoFleet.SLO_TTFT_MS,
            DemoFleet.SLO_TPOT_MS,
            null,
            null,
            null,
            null,
            null,
            "simulated-" + STACK.name(),
            null,
            null,
            null,
            false,
            0));
    read(START);
    for (long now = START; now < END; ) {
      double users = users(now);
      long step = users > 0 ? MINUTE : IDLE_READING;
      double powerShare = users > 0 ? serve(now, users) : 0;
      joules +=
          HostMeters.wallWatts(HostMeters.GPUS * HostMeters.gpuWatts(powerShare))
              * Times.seconds(step);
      now += step;
      read(now);
    }
  }

  private double users(long now) {
    double sinceOpening = (now - START) % DAY / (double) DemoMonth.HOUR - OPENS_H;
    return sinceOpening < 0 || sinceOpening >= OPEN_H
        ? 0
        : PEAK_USERS.get((int) ((now - START) / DAY))
            * (0.15 + 0.85 * Math.sin(Math.PI * sinceOpening / OPEN_H));
  }

  /** A minute in a steady state. Returns the share of the GPUs' dynamic power that it draws. */
  private double serve(long minute, double users) {
    List<Sample> samples = new ArrayList<>();
    for (Tenant tenant : TENANTS) {
      int input = varied(tenant.inputTokens);
      int output = varied(tenant.outputTokens);
      double part = tenant.share * output / 190 * (0.7 + 0.6 * random.nextDouble());
      samples.add(
          new Sample(
              tenant,
              users * part,
              input,
              Math.min(input, tenant.cachedTokens == 0 ? 0 : varied(tenant.cachedTokens)),
              output));
    }
    ServingStack.Step step =
        STACK.step(
            Math.round(samples.stream().mapToDouble(Sample::prefillTokensPerStep).sum()),
            (int) Math.round(samples.stream().mapToDouble(Sample::users).sum()),
            random);
    samples.forEach(sample -> send(sample, minute, step.micros() * 1000L));
    return step.powerShare();
  }

  /** A call that fails breaks off half way, and is tried again. */
  private void send(Sample sample, long minute, long stepNanos) {
    String task = Integer.toString(++tasks);
    boolean fails = random.nextDouble() < FAILURE_RATE;
    List<Integer> lengths =
        fails ? List.of(sample.output / 2, sample.output) : List.of(sample.output);
    long steps = lengths.stream().mapToLong(tokens -> tokens + 1).sum();
    double weight = Math.max(1, Math.rint(sample.users * MINUTE / (steps * stepNanos)));
    long sentAt = minute + random.nextInt(10_000) * Times.MILLISECOND;
    for (int attempt = 1; attempt <= lengths.size(); attempt++) {
      int tokens = lengths.get(attempt - 1);
      boolean failed = attempt < lengths.size();
      long endedAt = sentAt + (tokens + 1) * stepNanos;
      events.accept(
          Call.builder(NAME, task + "." + attempt, sentAt, endedAt)
              .tenant(sample.tenant.name)
              .task(fails ? task : null)
              .firstTokenAt(sentAt + 2 * stepNanos)
              .tokens(sample.input, tokens)
              .outcome(failed ? Status.ERROR : Status.OK, failed ? "simulated engine error" : null)
              .set("attempt", attempt)
              .set("cached_tokens", sample.cached)
              .set("weight", weight)
              .build());
      sentAt = endedAt;
    }
  }

  private int varied(int mean) {
    return (int) Math.round(mean * (0.6 + 0.8 * random.nextDouble()));
  }

  private void read(long now) {
    events.accept(
        new PowerSample(HOST, "pdu", Boundary.WALL, now, null, Math.rint(joules), null, 0));
  }
}
