package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.joulebook.files.Disk;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.query.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Not a test: a month of 600 GPUs with ten-minute pods, a reading and a gauge a minute, and hourly
 * prices.
 */
final class LedgerBenchmark {
  private static final int HOSTS = 75;
  private static final int GPUS_PER_HOST = 8;

  /** Pods start at any second, and leave their GPU free for the last ten. */
  private static final Map<String, String> EVENTS =
      Map.of(
          "power",
          """
          SELECT 'power' AS type, host, 'gpu' || gpu AS meter, 'gpu' AS boundary, at_second(range * 60) AS sampled_at,
            100 + hash(host, gpu, range) % 600 AS watts
          FROM range(getvariable('days') * 1440 + 1), gpus ORDER BY range
          """,
          "gauges",
          """
          SELECT 'gauge' AS type, host, 'gpu' || gpu AS source, 'gpu_utilization' AS name, at_second(range * 60) AS sampled_at,
            hash(host, gpu, range) % 100 / 100 AS value
          FROM range(getvariable('days') * 1440), gpus ORDER BY range
          """,
          "holds",
          """
          SELECT 'hold' AS type, host, 'ml-' || hash(host, gpu, range) % 20 AS namespace,
            concat(namespace, '/', host, '-', gpu, '-', range) AS holder, ['gpu' || gpu] AS gpus,
            at_second(range * 600 + (hash(host, gpu) % 600)::BIGINT) AS valid_from, valid_from + 590000000000 AS valid_to
          FROM range(getvariable('days') * 144 - 1), gpus ORDER BY range
          """,
          "tariffs",
          """
          SELECT 'tariff' AS type, 'ams' AS site, at_second(range * 3600) AS valid_from, at_second(range * 3600 + 3600) AS valid_to,
            'EUR' AS currency, hash(range) % 30 / 100 AS kwh_price, 100 + hash(range) % 300 AS grid_g_co2e_per_kwh
          FROM range(getvariable('days') * 24)
          """,
          "hosts",
          """
          SELECT 'host' AS type, 'h*' AS host, at_second(0) AS valid_from, 'ams' AS site, 'EUR' AS currency,
            2 AS accelerator_hour_price, 900 AS other_watts, 1.3 AS pue
          """);

  public static void main(String[] arguments) throws Exception {
    int month = Integer.getInteger("days", 30);
    Measured tenth = settle(arguments[0], Path.of(arguments[1]), month / 10);
    Measured whole = settle(arguments[0], Path.of(arguments[1]), month);
    Measured.report(
        "ten times the holds and readings take %.1f times as long",
        whole.seconds() / tenth.seconds());
  }

  private static Measured settle(String launcher, Path work, int days) throws Exception {
    Path folder = Files.createDirectories(work.resolve("ledger-" + days));
    Warehouse warehouse = new Warehouse(folder.resolve("warehouse"));
    Path events = Files.createDirectories(folder.resolve("events"));
    try (Database database = new Database(warehouse)) {
      database.execute(
          """
          SET VARIABLE days = %d;
          CREATE MACRO at_second(second) AS epoch_ns(TIMESTAMP '2026-04-01') + second * 1000000000;
          CREATE TABLE gpus AS SELECT 'h' || one.range AS host, other.range AS gpu FROM range(%d) AS one, range(%d) AS other
          """
              .formatted(days, HOSTS, GPUS_PER_HOST));
      EVENTS.forEach(
          (name, query) ->
              database.execute(
                  "COPY (%s) TO %s (FORMAT json)"
                      .formatted(query, Sql.literal(events.resolve(name + ".jsonl").toString()))));
    }
    Measured load =
        Measured.run(folder, launcher, "import", events, "--warehouse", warehouse.location());
    Disk.deleteTree(events);
    List<Measured> statements = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      statements.add(
          Measured.run(
              folder,
              launcher,
              "fleet",
              "--month",
              "2026-04",
              "--warehouse",
              warehouse.location()));
    }
    try (Database database = new Database(warehouse)) {
      assertThat(
              (Double)
                  database
                      .query("SELECT sum(accelerator_hours) FROM fleet_bill")
                      .rows()
                      .get(0)
                      .get(0))
          .isCloseTo(24.0 * days * HOSTS * GPUS_PER_HOST, within(1e-3));
    }
    Measured.report(
        "%d days: imported and settled in %s; its statement in %s",
        days, load, Measured.median(statements));
    return load;
  }
}
