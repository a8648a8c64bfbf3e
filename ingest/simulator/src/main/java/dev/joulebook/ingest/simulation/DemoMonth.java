package dev.joulebook.ingest.simulation;

import dev.joulebook.model.Times;
import dev.joulebook.model.event.Assignment;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.Hold;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Usage;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A month of production on three simulated hosts, held by three teams. Always the same events. */
final class DemoMonth {
  static final long START = Times.nanos(Instant.parse("2026-01-01T00:00:00Z"));
  static final long HOUR = 3600 * Times.SECOND;
  private static final long DAY = 24 * HOUR;
  static final long END = START + 31 * DAY;
  private static final long STEP = HOUR / 4;
  private static final long HANDOVER = START + 19 * DAY;
  private static final long NOTEBOOK_CLOSED = HANDOVER + 4 * DAY;
  private static final String POD_HOST = "simulated-prod-2";
  private static final String SEARCH = "simulated-search";
  static final String CHAT = "simulated-chat";
  static final String RESEARCH = "simulated-research";
  private static final String SMALL_MODEL = "simulated-8b";
  private static final String LARGE_MODEL = SimulatedServer.MODEL;
  private static final double TOKENS_PER_GPU_SECOND = 900;

  /** Replaces those of a demo of format 2, which had prices of electricity of their own. */
  private static final int ASSIGNMENT_VERSION = 1;

  private final Random random;
  private final Consumer<Event> events;

  DemoMonth(Random random, Consumer<Event> events) {
    this.random = random;
    this.events = events;
  }

  /**
   * One host changes its price, and one loses its meter for two days. The third runs pods: one of
   * its GPUs trains now and then, is left to a forgotten notebook, and in the end to nobody.
   */
  void play() {
    assign("simulated-prod-1", List.of(), START, HANDOVER, SEARCH, SMALL_MODEL, 2.5);
    assign("simulated-prod-1", List.of(), HANDOVER, END, SEARCH, SMALL_MODEL, 2.2);
    assign(POD_HOST, List.of("gpu0"), START, END, CHAT, LARGE_MODEL, 2.5);
    assign(POD_HOST, List.of("gpu1"), START, HANDOVER, RESEARCH, null, 1.8);
    assign("simulated-prod-3", List.of(), START, END, CHAT, LARGE_MODEL, 2.5);
    pods();
    double searchTokens = 0;
    double chatTokens = 0;
    for (long now = START; now <= END; now += STEP) {
      double search = load(now, 0.55);
      double chat = load(now, 0.75);
      read("simulated-prod-1", now, search, search, false);
      double research = isTraining(now) ? 0.9 : 0;
      read(POD_HOST, now, chat, research, true);
      if (now < END) {
        utilization("gpu0", now, chat);
      }
      if (now < NOTEBOOK_CLOSED) {
        utilization("gpu1", now, research);
      }
      if (now <= START + 11 * DAY || now >= START + 13 * DAY) {
        read("simulated-prod-3", now, chat, chat, false);
      }
      if (now > START && (now - START) % (6 * HOUR) == 0) {
        long useful = Math.round(searchTokens * (0.93 + 0.05 * random.nextDouble()));
        events.accept(
            new Usage(
                SEARCH,
                SMALL_MODEL,
                now - 6 * HOUR,
                now,
                Math.round(searchTokens / 200),
                useful / 200,
                Math.round(searchTokens),
                useful,
                null,
                0));
        events.accept(
            new Usage(
                CHAT,
                LARGE_MODEL,
                now - 6 * HOUR,
                now,
                Math.round(chatTokens / 350),
                null,
                Math.round(chatTokens),
                null,
                null,
                0));
        searchTokens = 0;
        chatTokens = 0;
      }
      searchTokens += 2 * search * TOKENS_PER_GPU_SECOND * Times.seconds(STEP);
      chatTokens += 3 * chat * TOKENS_PER_GPU_SECOND / 2 * Times.seconds(STEP);
    }
  }

  private void pods() {
    for (long day = START; day < END; day += DAY) {
      pod(DemoSite.CHAT_NAMESPACE, "server", "gpu0", day, day + DAY, LARGE_MODEL);
      if (isTraining(day)) {
        pod(DemoSite.LAB_NAMESPACE + "training", "job", "gpu1", day, day + DAY, null);
      }
    }
    pod(DemoSite.LAB_NAMESPACE + "notebooks", "notebook", "gpu1", HANDOVER, NOTEBOOK_CLOSED, null);
  }

  private static boolean isTraining(long now) {
    return now < HANDOVER && (now - START) / DAY % 3 == 0;
  }

  private void pod(
      String namespace, String name, String gpu, long from, long to, @Nullable String model) {
    events.accept(
        new Hold(
            POD_HOST,
            "%s/%s-%d".formatted(namespace, name, Times.utcDay(from).getDayOfMonth()),
            from,
            to,
            List.of(gpu),
            null,
            namespace,
            null,
            Map.of(),
            null,
            null,
            model,
            0));
  }

  /** For one step, with as few readings as cover it. */
  private void utilization(String gpu, long from, double share) {
    for (long now = from; now < from + STEP; now += Gauge.REACH_NANOS) {
      events.accept(
          new Gauge(POD_HOST, gpu, Gauge.GPU_UTILIZATION, now, Math.rint(share * 100) / 100, 0));
    }
  }

  /** Busy by day and quiet at night, and more so at weekends. */
  private double load(long now, double peak) {
    double daily =
        0.6 - 0.4 * Math.cos(2 * Math.PI * (Math.floorMod(now - 3 * HOUR, DAY) / (double) DAY));
    boolean weekend = Times.utcDay(now).getDayOfWeek().getValue() >= 6;
    return peak * daily * (weekend ? 0.6 : 1) * (0.95 + 0.1 * random.nextDouble());
  }

  private void read(String host, long now, double first, double second, boolean eachGpu) {
    double[] watts = {
      Math.rint(HostMeters.gpuWatts(first)), Math.rint(HostMeters.gpuWatts(second))
    };
    for (int gpu = 0; eachGpu && gpu < watts.length; gpu++) {
      events.accept(
          new PowerSample(host, "gpu" + gpu, Boundary.GPU, now, watts[gpu], null, null, 0));
    }
    events.accept(
        new PowerSample(
            host,
            "pdu",
            Boundary.WALL,
            now,
            Math.rint(HostMeters.wallWatts(watts[0] + watts[1])),
            null,
            null,
            0));
  }

  private void assign(
      String host,
      List<String> gpus,
      long from,
      long to,
      String team,
      @Nullable String model,
      double price) {
    events.accept(
        new Assignment(
            host,
            gpus,
            from,
            to,
            team,
            model,
            gpus.isEmpty() ? HostMeters.GPUS : gpus.size(),
            "USD",
            price,
            null,
            null,
            null,
            ASSIGNMENT_VERSION));
  }
}
