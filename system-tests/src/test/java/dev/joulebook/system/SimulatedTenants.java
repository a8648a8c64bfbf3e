package dev.joulebook.system;

import dev.joulebook.ingest.load.Loop;
import dev.joulebook.ingest.simulation.BatchingEngine;
import dev.joulebook.ingest.simulation.Engine;
import dev.joulebook.model.Times;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.Call;
import dev.joulebook.model.event.EventWriter;
import dev.joulebook.model.event.PowerSample;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.TreeMap;

/**
 * Three tenants on the simulator's engine, in virtual time, and the energy that each truly takes. A
 * step's energy above idle goes to the prompts that it prefills, and the rest equally to its batch.
 * The idle draw of a minute with calls is shared in the same proportions. Nothing here is linear in
 * the tokens: a step's power grows with the root of its batch.
 */
final class SimulatedTenants {
  static final String SERVICE = "chat";

  private static final long MINUTE = 60 * Times.SECOND;
  private static final int SPELL_MINUTES = 5;
  private static final double PROBE_TOKENS = 1000;

  private record Tenant(String name, int inputTokens, double cachedShare, int outputTokens) {}

  private static final List<Tenant> TENANTS =
      List.of(
          new Tenant("reader", 2000, 0, 80),
          new Tenant("writer", 200, 0, 400),
          new Tenant("agent", 2500, 0.85, 150));

  private record Due(long at, long order, Runnable work) {}

  private static final class VirtualLoop implements Loop {
    final PriorityQueue<Due> queue =
        new PriorityQueue<>(Comparator.comparingLong(Due::at).thenComparingLong(Due::order));
    long now = Events.START;
    long scheduled;

    @Override
    public long now() {
      return now;
    }

    @Override
    public Runnable at(long instant, Runnable work) {
      Due due = new Due(instant, scheduled++, work);
      queue.add(due);
      return () -> queue.remove(due);
    }

    void run(Runnable afterEach) {
      while (!queue.isEmpty()) {
        Due next = queue.remove();
        now = next.at;
        next.work.run();
        afterEach.run();
      }
    }
  }

  private final class Answering implements Engine.Listener {
    final Tenant tenant;
    final int input;
    final int cached;
    final int output;
    final long sentAt = loop.now;
    long firstTokenAt;
    int tokens;

    Answering(Tenant tenant, int input, int output) {
      this.tenant = tenant;
      this.input = input;
      this.output = output;
      cached = (int) (input * tenant.cachedShare);
    }

    @Override
    public boolean token() {
      batch.add(this);
      firstTokenAt = tokens++ == 0 ? loop.now : firstTokenAt;
      if (tokens == output) {
        events.add(
            EventWriter.line(
                Call.builder(SERVICE, "c" + events.size(), sentAt, loop.now)
                    .tenant(tenant.name)
                    .firstTokenAt(firstTokenAt)
                    .tokens(input, output)
                    .set("cached_tokens", cached)
                    .build()));
      }
      return tokens < output;
    }
  }

  final List<String> events = new ArrayList<>();
  final Map<String, Double> trueWh = new TreeMap<>();

  /** Of the host's one GPU, found by trying the engine, as {@link #prefillJoules} is. */
  final double idleWatts;

  /** For a token, above idle. */
  final double prefillJoules;

  private final VirtualLoop loop = new VirtualLoop();
  private final Engine engine = new BatchingEngine(loop, "birch");
  private final List<Answering> batch = new ArrayList<>();
  private final Map<String, Double> takenInMinute = new TreeMap<>();
  private double aboveIdleAtLastStep;
  private double joulesAtLastMinute;

  /** Each tenant's rate varies around {@code callsPerS}, and every fourth spell is quiet. */
  SimulatedTenants(long seed, int minutes, double callsPerS) {
    VirtualLoop resting = new VirtualLoop();
    Engine idle = new BatchingEngine(resting, "birch");
    resting.now += Times.SECOND;
    idleWatts = idle.joulesPerGpu();
    prefillJoules = (aboveIdleFor((int) PROBE_TOKENS) - aboveIdleFor(0)) / PROBE_TOKENS;
    Random random = new Random(seed);
    for (int minute = 0; minute <= minutes; minute++) {
      loop.at(Events.START + minute * MINUTE, this::endMinute);
      if (minute < minutes && minute % SPELL_MINUTES == 0 && minute / SPELL_MINUTES % 4 != 2) {
        for (Tenant tenant : TENANTS) {
          arrive(tenant, minute, callsPerS * (0.1 + 1.8 * random.nextDouble()), random);
        }
      }
    }
    loop.at(Events.START + (minutes + 1) * MINUTE, this::endMinute);
    loop.run(this::endStep);
  }

  private double aboveIdleFor(int inputTokens) {
    VirtualLoop alone = new VirtualLoop();
    Engine probed = new BatchingEngine(alone, "birch");
    probed.submit(inputTokens, () -> false);
    alone.run(() -> {});
    return probed.joulesPerGpu() - idleWatts * Times.seconds(alone.now - Events.START);
  }

  private void arrive(Tenant tenant, int minute, double callsPerS, Random random) {
    for (double second = random.nextExponential() / callsPerS;
        second < 60 * SPELL_MINUTES;
        second += random.nextExponential() / callsPerS) {
      int input = (int) (tenant.inputTokens * Math.exp(0.4 * random.nextGaussian()));
      int output = 2 + (int) (tenant.outputTokens * Math.exp(0.35 * random.nextGaussian()));
      loop.at(
          Events.at(60 * minute + second),
          () -> {
            Answering call = new Answering(tenant, input, output);
            engine.submit(input - call.cached, call);
          });
    }
  }

  private void endStep() {
    if (batch.isEmpty()) {
      return;
    }
    double aboveIdle = engine.joulesPerGpu() - idleWatts * Times.seconds(loop.now - Events.START);
    double left = aboveIdle - aboveIdleAtLastStep;
    aboveIdleAtLastStep = aboveIdle;
    for (Answering call : batch) {
      double prefill = call.tokens == 1 ? prefillJoules * (call.input - call.cached) : 0;
      takenInMinute.merge(call.tenant.name, prefill, Double::sum);
      left -= prefill;
    }
    for (Answering call : batch) {
      takenInMinute.merge(call.tenant.name, left / batch.size(), Double::sum);
    }
    batch.clear();
  }

  private void endMinute() {
    double joules = engine.joulesPerGpu();
    events.add(
        EventWriter.line(
            new PowerSample("h1", "gpu0", Boundary.GPU, loop.now, null, joules, null, 0)));
    double wh = (joules - joulesAtLastMinute) / 3600;
    double taken = takenInMinute.values().stream().mapToDouble(each -> each).sum();
    takenInMinute.forEach((tenant, own) -> trueWh.merge(tenant, wh * own / taken, Double::sum));
    takenInMinute.clear();
    joulesAtLastMinute = joules;
  }
}
