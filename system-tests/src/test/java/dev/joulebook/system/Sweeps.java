package dev.joulebook.system;

import static dev.joulebook.system.Events.at;
import static dev.joulebook.system.Events.json;

import dev.joulebook.cli.terminal.Format;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Rows;
import dev.joulebook.warehouse.Warehouse;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One warehouse of small curves whose answers can be worked out on paper, imported once for all who
 * read it.
 */
final class Sweeps {
  static final String LIMITS =
      "'slo_ttft_ms':400,'slo_tpot_ms':20,'slo_e2e_ms':2500,'slo_task_ms':9000,'slo_attainment':0.53";
  private static final String STACK =
      "'system':'s','model':'m','dataset':'d','accelerator':'G1','load':'closed'";
  private static final String PRICED =
      ",'accelerators':1,'currency':'USD','accelerator_hour_price':3.6";

  private static Product product;
  private static Database database;

  private final List<String> events = new ArrayList<>();
  private double now;
  private int runs;

  private Sweeps() {}

  static synchronized Product product() throws IOException {
    if (product == null) {
      Path folder = Product.sharedFolder("sweeps");
      Product fresh = new Product(folder);
      Sweeps sweeps = new Sweeps();
      sweeps.curves();
      sweeps.ruled();
      sweeps.events.addAll(EndpointsCurves.events());
      sweeps.rivals();
      sweeps.published();
      sweeps.nightly();
      IntStream.range(0, 24).forEach(sweeps::messy);
      fresh.run("import", fresh.write("sweeps.jsonl", sweeps.events));
      database = new Database(new Warehouse(fresh.warehouse));
      product = fresh;
    }
    return product;
  }

  /**
   * The rows as CSV lines. One connection binds each macro once, where a command would do so each
   * time.
   */
  static synchronized List<String> sql(String query) throws IOException {
    product();
    return lines(database.query(query));
  }

  static List<String> lines(Rows rows) {
    StringWriter text = new StringWriter();
    rows.copyTo(Format.CSV.to(new PrintWriter(text)));
    return text.toString().lines().skip(1).toList();
  }

  private void curves() {
    for (double rate : new double[] {100, 120, 110}) {
      point(
          "repeated",
          "'engine':'r','concurrency':1,'config':'a','seed':" + (int) rate + PRICED,
          rate,
          "wall",
          360);
    }
    point("repeated", "'engine':'r','concurrency':1,'config':'b'" + PRICED, 105, "wall", 360);
    point("once", "'engine':'r','concurrency':1,'config':'c'" + PRICED, 100, "wall", 360);
    point("two currencies", "'engine':'r','concurrency':1" + PRICED, 100, "wall", 360);
    point(
        "two currencies",
        "'engine':'r','concurrency':1" + PRICED.replace("USD", "EUR"),
        100,
        "gpu",
        200);
    int[][] bend = {{1, 100}, {2, 200}, {4, 380}, {8, 400}, {16, 390}};
    for (int[] load : bend) {
      point(
          "bend",
          "'engine':'b','concurrency':" + load[0] + PRICED,
          load[1],
          "gpu",
          100 + 50 * load[0]);
    }
    point("crowded", "'concurrency':1" + PRICED, 100, "wall", 500);
    now -= 2000;
    point("crowding", "'concurrency':1" + PRICED, 100, null, 0);
    point("bend again", "'engine':'b','concurrency':8" + PRICED, 390, "gpu", 500);
    point(null, "'engine':'default 1','precision':'fp8','concurrency':1", 100, null, 0);
    point(null, "'engine':'default 1','precision':'fp8','concurrency':2", 150, null, 0);
    point(null, "'engine':'default 2','precision':'fp8','concurrency':1", 100, null, 0);
    point("eight", "'engine':'old','accelerators':8,'concurrency':64", 8000, "wall", 4000);
    point("eight faster", "'engine':'new','accelerators':8,'concurrency':64", 12_500, "wall", 4000);
    totals("totals", 1, 1000, "'ttft_p95_ms':90,'ttft_p99_ms':100");
    totals("totals", 2, 1000, "'ttft_p95_ms':90");
    totals("totals", 4, 1000, "'ttft_p95_ms':90,'ttft_p99_ms':101");
    totals("totals", 8, 995, "'ttft_p99_ms':100");
    // A tool that saves no workload: at concurrency 2, one run's answers are four times the
    // other's.
    totals("lengths", 1, 1000, "'ttft_p99_ms':50");
    totals("lengths", 2, 1000, "'ttft_p99_ms':50");
    events.addAll(
        events.subList(events.size() - 2, events.size()).stream()
            .map(event -> event.replace("lengths2", "longer").replace(":100000,", ":400000,"))
            .toList());
    // A queue that grows: arrivals at 2/s, and service at 1/s.
    events.add(
        json(
            "'type':'run','run':'overload','curve':'overload','load':'open','rate_per_s':2,'accelerators':1"));
    for (int i = 0; i < 400; i++) {
      events.add(Events.request("overload", i, i / 2.0, i + 1, "'scheduled_at':" + at(i / 2.0)));
    }
    // Two of a hundred answers grow slow, and the median stays.
    for (int users = 1; users <= 2; users++) {
      events.add(
          json(
              "'type':'run','run':'tail%d','curve':'tail','load':'closed','concurrency':%d"
                  .formatted(users, users)));
      for (int i = 0; i < 100; i++) {
        events.add(
            Events.request("tail" + users, i, i, i + (users == 2 && i % 50 == 7 ? 3 : 1), ""));
      }
    }
  }

  private void ruled() {
    for (String curve : List.of("good", "few", "short", "mixed", "unchecked", "inaccurate")) {
      for (int users : new int[] {1, 6, 36, 64, 128, 192, 256}) {
        boolean last = users == 256;
        if (!(users == 128 && curve.equals("few"))) {
          String accuracy =
              last && curve.equals("unchecked")
                  ? ""
                  : ",'accuracy_target':0.79,'accuracy':"
                      + (last && curve.equals("inaccurate") ? 0.78 : 0.79);
          point(
              curve,
              "'engine':'%s','config':'%s','concurrency':%d%s"
                  .formatted(
                      last && curve.equals("mixed") ? "e 2" : "e 1",
                      last ? "b" : "a",
                      users,
                      accuracy),
              1000.0 / (last && curve.equals("short") ? 599 : 600),
              null,
              0);
        }
      }
    }
    Stream.of(100, 8192)
        .forEach(
            most ->
                point(
                    "up to " + most,
                    "'concurrency':32,'max_supported_concurrency':" + most,
                    100,
                    null,
                    0));
    point("up to 100", "'concurrency':111", 100, null, 0);
    point("up to 100", "'concurrency':112", 100, null, 0);
  }

  private void rivals() {
    for (double noise : new double[] {0.98, 1, 1.02}) {
      for (int users : new int[] {1, 8}) {
        String load = ",'concurrency':" + users + PRICED;
        point("v1", "'engine':'v 1.1'" + load, 100 * users * noise, "wall", 500);
        point("v1 again", "'engine':'v 1.10'" + load, 103 * users * noise, "wall", 515);
        point("v2", "'engine':'v 2'" + load, (users == 1 ? 80 : 1600) * noise, "wall", 500);
      }
    }
    point("v2", "'engine':'v 2','concurrency':64" + PRICED, 5000, "wall", 500);
    point(
        "elsewhere",
        "'engine':'v 3','concurrency':8,'slo_ttft_ms':900"
            + PRICED.replace("USD", "EUR").replace(":1,", ":2,"),
        1600,
        "module",
        300);
    for (int stallMs : new int[] {200, 50}) {
      String curve = "stall " + stallMs;
      point(curve, "'concurrency':2,'cache_state':'cold'", 100, null, 0);
      point(curve, "'concurrency':2,'cache_state':'warm'", 100 * 400.0 / stallMs, null, 0);
      events.add(
          json(
              "'type':'run','run':'%s','curve':'%s','load':'closed','concurrency':4"
                  .formatted(curve, curve)));
      for (int i = 0; i < 3; i++) {
        // The long prompt waits from 0.5 to 0.6 s. The neighbour's longest gap comes later, and is
        // no stall.
        events.add(Events.request(curve, 2 * i, 10 * i + 0.5, 10 * i + 1, "'input_tokens':4000"));
        events.add(
            Events.request(
                curve,
                2 * i + 1,
                10 * i,
                10 * i + 3,
                "'input_tokens':10,'chunk_gaps_us':[390000,%d,300000,900000]"
                    .formatted(stallMs == 50 ? 120_000 : 200_000)));
      }
    }
  }

  /** The newest runs of all. From the fifth night on, a new version draws twice the power. */
  private void nightly() {
    for (int night = 0; night < 7; night++) {
      int start = (30 + night) * 86_400;
      int watts = night < 4 ? 360 : 720;
      events.addAll(Events.wall(start - 5, start + 105, second -> watts));
      events.addAll(
          Events.steady(
              "nightly" + night,
              start,
              "'curve':'nightly','model':'nightly','load':'closed','concurrency':4,'engine':'n 1.%d'"
                  .formatted(night / 4)));
    }
  }

  private void published() {
    String row =
        "'type':'published_result','id':'%1$s%2$s%3$s','round':'v9','submitter':'Lab','model':'%1$s','scenario':'%2$s','division':'%3$s',"
            + "'availability':'preview','accelerator':'G2','accelerators':%4$d,'result':%5$d,'units':'%6$s'";
    events.add(json(row.formatted("m", "Offline", "closed", 8, 32_000, "Tokens/s")));
    events.add(json(row.formatted("m", "Server", "closed", 8, 16_000, "Tokens/s")));
    events.add(json(row.formatted("m", "Server", "open", 8, 64_000, "Tokens/s")));
    events.add(json(row.formatted("pictures", "Server", "closed", 4, 40, "Queries/s")));
  }

  /**
   * Ten answers of 100 tokens, back to back, each with a fifth of its time before the first token.
   */
  private void point(
      String curve, String contract, double tokensPerS, String boundary, double watts) {
    String run = "run" + ++runs;
    double each = 100 / tokensPerS;
    events.add(
        json(
            "'type':'run','run':'%s','hosts':['h1'],%s%s,%s"
                .formatted(run, curve == null ? "" : "'curve':'" + curve + "',", STACK, contract)));
    for (int i = 0; i < 10; i++) {
      events.add(
          json(
              "'type':'request','run':'%s','id':'%d','sent_at':%d,'first_token_at':%d,'ended_at':%d,'input_tokens':400,'output_tokens':100"
                  .formatted(
                      run,
                      i,
                      at(now + i * each),
                      at(now + (i + 0.2) * each),
                      at(now + (i + 1) * each))));
    }
    for (int i = -1; boundary != null && i <= 21; i++) {
      events.add(
          json(
              "'type':'power','host':'h1','meter':'meter','boundary':'%s','sampled_at':%d,'watts':%s"
                  .formatted(boundary, at(now + i * each / 2), watts)));
    }
    now += 2000;
  }

  private void totals(String curve, int users, int ok, String latencies) {
    String run = curve + users;
    events.add(
        json(
            "'type':'run','run':'%s','curve':'%s','model':'m','load':'closed','concurrency':%d"
                .formatted(run, curve, users)));
    events.add(
        json(
            "'type':'totals','run':'%s','duration_s':100,'attempts':1000,'ok_requests':%d,'input_tokens':1500000,'output_tokens':100000,%s"
                .formatted(run, ok, latencies)));
  }

  /** The same awkward requests twice: once under limits, and once without. */
  private void messy(int seed) {
    for (String curve : List.of("bound", "free")) {
      Random random = new Random(seed);
      String run = curve + seed;
      events.add(
          json(
              "'type':'run','run':'%s','curve':'%s','config':'%d','load':'%s','require_verdict':%s,'currency':'USD','failed_task_cost':2,'fixed_cost':5%s%s"
                  .formatted(
                      run,
                      curve,
                      seed,
                      seed % 2 == 0 ? "open" : "closed",
                      seed % 3 == 0,
                      seed % 4 < 2
                          ? ""
                          : ",'window_start':%d,'window_end':%d".formatted(at(20), at(80)),
                      curve.equals("bound") ? "," + LIMITS : "")));
      for (int i = 0; i < 150; i++) {
        int task = random.nextInt(60);
        double sent = task * 1.5 + random.nextInt(100) / 10.0;
        // Times in tenths of a second land on the limits themselves.
        double first = sent + random.nextInt(6) / 10.0;
        events.add(
            json(
                ("'type':'request','run':'%s','id':'%d','task':'t%d','step':%d,'attempt':%d,'phase':'%s','status':'%s','sent_at':%d,'ended_at':%d,"
                            + "'output_tokens':%d,'first_chunk_tokens':%d")
                        .formatted(
                            run,
                            i,
                            task,
                            random.nextInt(4) / 3,
                            1 + random.nextInt(3),
                            random.nextInt(8) == 0 ? "warmup" : "measure",
                            random.nextInt(8) == 0 ? "error" : "ok",
                            at(sent),
                            at(first + random.nextInt(25) / 10.0),
                            random.nextInt(9) == 0 ? 1 : 101 + random.nextInt(2) * 50,
                            1 + random.nextInt(8) / 7)
                    + (random.nextInt(20) == 0 ? "" : ",'first_token_at':" + at(first))
                    + (random.nextInt(20) == 0
                        ? ""
                        : ",'scheduled_at':" + at(sent - random.nextInt(2) / 10.0))
                    + (random.nextInt(20) == 0 ? ",'steps':2" : "")
                    + (random.nextInt(3) == 0 ? ",'passed':" + (random.nextInt(5) > 0) : "")));
      }
      for (int i = 0; i < 30; i++) {
        events.add(
            json(
                "'type':'verdict','run':'%s','task':'t%d','passed':%s,'version':%d"
                    .formatted(run, random.nextInt(60), random.nextInt(3) > 0, random.nextInt(2))));
      }
    }
  }
}
