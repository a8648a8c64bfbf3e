package dev.joulebook.system;

import java.nio.file.Files;
import java.nio.file.Path;

/**
 * 10,000 runs in 500 curves, and a month of 1,000 hosts and 40 services. It needs {@code duckdb}.
 */
final class LargeWarehouse {
  /**
   * A reading of each wall meter every ten minutes: dashboards read hours, however many readings
   * made them.
   */
  private static final String EVENTS =
      """
      CREATE MACRO into_march(s) AS 1772323200 + s;
      COPY (SELECT 'power' AS type, 'h' || h AS host, 'pdu' AS meter, 'wall' AS boundary, into_march(t * 600) AS sampled_at, 3000 + hash(h, t) % 4000 AS watts
        FROM range(31 * 144 + 1) AS times(t), range(1000) AS hosts(h) ORDER BY t) TO 'events/power.jsonl' (FORMAT json);
      COPY (SELECT 'assignment' AS type, 'h' || h AS host, into_march(0) AS valid_from, into_march(31 * 86400) AS valid_to, 'team ' || h % 20 AS team, 'model ' || h % 40 AS model,
          'service ' || h % 40 AS service, 8 AS accelerators, 'USD' AS currency, 2.5 AS accelerator_hour_price, 0.12 AS kwh_price, 380 AS grid_g_co2e_per_kwh
        FROM range(950) AS hosts(h)) TO 'events/assignments.jsonl' (FORMAT json);
      COPY (SELECT 'usage' AS type, 'team ' || m % 20 AS team, 'model ' || m AS model, into_march(t * 3600) AS started_at, into_march(t * 3600 + 3600) AS ended_at, 500000000 AS output_tokens
        FROM range(31 * 24) AS times(t), range(40) AS models(m)) TO 'events/usage.jsonl' (FORMAT json);
      COPY (SELECT 'call' AS type, 'service ' || s AS service, t::VARCHAR AS id, 'tenant ' || t % 7 AS tenant, into_march(t * 3600) AS sent_at, sent_at + 9 AS ended_at, 300 AS output_tokens
        FROM range(31 * 24) AS times(t), range(40) AS services(s)) TO 'events/calls.jsonl' (FORMAT json);
      COPY (SELECT 'run' AS type, 'r' || r AS run, ['h' || r % 1000] AS hosts, 8 AS accelerators, 'system ' || r // 10 % 5 AS system, 'model ' || r // 50 % 10 AS model,
          'engine ' || r // 500 % 10 AS engine, 'chat' AS dataset, 'GPU ' || r // 10 % 5 AS accelerator, 'closed' AS load, 1 << (r % 10) AS concurrency, 'USD' AS currency, 2.5 AS accelerator_hour_price
        FROM range(10000) AS runs(r)) TO 'events/runs.jsonl' (FORMAT json);
      COPY (SELECT 'request' AS type, 'r' || r AS run, i::VARCHAR AS id, into_march(r * 260 + i * 90) AS sent_at, sent_at + 1 AS first_token_at, sent_at + 90 AS ended_at,
          (200 + hash(r, i) % 300) * (1 + r % 10) AS output_tokens
        FROM range(10000) AS runs(r), range(20) AS requests(i) ORDER BY r) TO 'events/requests.jsonl' (FORMAT json)
      """;

  private LargeWarehouse() {}

  /** Makes it in the folder, unless an earlier benchmark has. */
  static Path in(Path folder, String launcher) throws Exception {
    Path warehouse = folder.resolve("years");
    if (!Files.exists(warehouse)) {
      Files.createDirectories(folder.resolve("events"));
      Measured.run(folder, "duckdb", "-c", EVENTS);
      Measured.report(
          "import of 10,000 runs and 744,000 host-hours: %s",
          Measured.run(folder, launcher, "import", "events", "--warehouse", warehouse));
    }
    return warehouse;
  }

  static String curve(int system, int model, int engine) {
    return "system %d / model %d / engine %d / chat / closed".formatted(system, model, engine);
  }
}
