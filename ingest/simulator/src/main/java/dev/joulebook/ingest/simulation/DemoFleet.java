package dev.joulebook.ingest.simulation;

import dev.joulebook.model.Times;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.RunDeclaration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;

/**
 * Two serving stacks on like hosts, each swept over seven concurrencies, a month of a fleet, and a
 * week of a service. Always the same events.
 */
public final class DemoFleet {
  static final double SLO_TTFT_MS = 1000;
  static final double SLO_TPOT_MS = 65;

  private static final long SEED = 1;
  private static final long START = Times.nanos(Instant.parse("2026-01-05T09:00:00Z"));
  private static final long MINUTE = 60 * Times.SECOND;
  private static final long POINT = 600 * Times.SECOND;
  private static final long PAUSE = 60 * Times.SECOND;
  private static final List<Integer> CONCURRENCIES = List.of(1, 4, 8, 16, 32, 64, 128);

  private DemoFleet() {}

  public static void play(Consumer<Event> events) {
    Random random = new Random(SEED);
    for (ServingStack stack : ServingStack.ALL) {
      String host = "simulated-" + stack.name();
      HostMeters meters = new HostMeters(host, START - PAUSE, random, events);
      long now = START;
      for (int users : CONCURRENCIES) {
        String run = "%s-c%03d".formatted(host, users);
        events.accept(new RunDeclaration(run, contract(stack, host, users), 0, false));
        now =
            new BatchingServer(stack, run, random).serve(users, now, now + POINT, events, meters)
                + PAUSE;
      }
      meters.step(now, now, 0);
      // The ledger spreads energy over whole minutes.
      DemoSite.lend(host, START - PAUSE, now - now % MINUTE + MINUTE, events);
    }
    DemoSite.describe(events);
    new DemoMonth(random, events).play();
    new DemoService(random, events).play();
  }

  private static Contract contract(ServingStack stack, String host, int users) {
    return Contract.EMPTY
        .with(ContractKey.SIMULATED, true)
        .with(ContractKey.SOURCE, "demo")
        .with(ContractKey.SYSTEM, "simulated two-GPU host")
        .with(ContractKey.MODEL, SimulatedServer.MODEL)
        .with(ContractKey.PRECISION, "fp8")
        .with(ContractKey.ENGINE, stack.engine())
        .with(ContractKey.ACCELERATOR, "simulated GPU")
        .with(ContractKey.ACCELERATORS, HostMeters.GPUS)
        .with(ContractKey.HOSTS, List.of(host))
        .with(ContractKey.CURVE, host)
        .with(ContractKey.DATASET, "simulated chat")
        .with(ContractKey.LOAD, "closed")
        .with(ContractKey.CONCURRENCY, users)
        .with(ContractKey.SEED, SEED)
        .with(ContractKey.SLO_TTFT_MS, SLO_TTFT_MS)
        .with(ContractKey.SLO_TPOT_MS, SLO_TPOT_MS)
        .with(ContractKey.CURRENCY, "USD")
        .with(ContractKey.ACCELERATOR_HOUR_PRICE, 2.5)
        .with(ContractKey.KWH_PRICE, 0.12);
  }
}
