package dev.joulebook.warehouse.decisions;

import static dev.joulebook.warehouse.query.MemoryWarehouse.event;

import dev.joulebook.model.event.Event;
import dev.joulebook.warehouse.query.MemoryWarehouse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs that are known by their totals, to be stored at once. Each is named CURVE-NUMBER. */
final class Measurements {
  static final long DAY_S = 86_400;

  private final Map<String, List<Event>> runs = new HashMap<>();
  private final Map<String, Integer> counts = new HashMap<>();

  /** Contract and totals are JSON fields in single quotes, each with a comma before it. */
  void add(String curve, long atS, String contract, double tokensPerS, String totals) {
    String run = curve + "-" + (counts.merge(curve, 1, Integer::sum) - 1);
    runs.put(
        run,
        List.of(
            event(
                "'type':'run','run':'%s','curve':'%s','ran_at':%d%s"
                    .formatted(run, curve, MemoryWarehouse.START + atS * 1_000_000_000, contract)),
            event(
                "'type':'totals','run':'%s','duration_s':%s,'attempts':1000,'ok_requests':1000,'output_tokens':100000%s"
                    .formatted(run, 100_000 / tokensPerS, totals))));
  }

  /** Repetitions of one closed load. */
  void repeat(String curve, int concurrency, double... tokensPerS) {
    for (double each : tokensPerS) {
      add(curve, 0, closed(concurrency), each, "");
    }
  }

  static String closed(int concurrency) {
    return ",'load':'closed','concurrency':" + concurrency;
  }

  void storeIn(MemoryWarehouse warehouse) {
    warehouse.addRuns(runs);
  }
}
