package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.dashboards.report.Address;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;

/**
 * Not a test: each kind of web page, at addresses drawn at random from the {@link LargeWarehouse}.
 */
final class PageBenchmark {
  private static final Address MONTH = Address.of("/fleet").with("month", "2026-03");

  private PageBenchmark() {}

  private static Map<String, Function<Random, Address>> kinds() {
    Map<String, Function<Random, Address>> kinds = new LinkedHashMap<>();
    kinds.put("home", random -> Address.of("/"));
    kinds.put(
        "runs, searched", random -> Address.of("/runs").with("q", "r" + random.nextInt(1000)));
    kinds.put(
        "runs, sorted and paged",
        random ->
            Address.of("/runs")
                .with("sort", "-output_tokens_per_s")
                .with("page", 1 + random.nextInt(200)));
    kinds.put(
        "a run, with a span's requests",
        random -> Address.run("r" + random.nextInt(10_000)).with("from_s", 10).with("to_s", 300));
    kinds.put(
        "the list of curves", random -> Address.of("/curves").with("page", 1 + random.nextInt(10)));
    kinds.put(
        "two curves, at another SLO and price",
        random ->
            Address.of("/curves")
                .withAll("curve", twoCurves(random))
                .with("ttft_ms", 900 + random.nextInt(1000))
                .with("price.GPU 0", 1 + random.nextInt(9)));
    kinds.put(
        "a comparison",
        random -> {
          List<String> sides = twoCurves(random);
          return Address.of("/compare").with("a", sides.get(0)).with("b", sides.get(1));
        });
    kinds.put("a curve's history", random -> Address.history(twoCurves(random).get(1)));
    kinds.put("the list of services", random -> Address.of("/services"));
    kinds.put("a service", random -> Address.service("service " + random.nextInt(40)));
    kinds.put("the fleet's month", random -> MONTH);
    kinds.put("a team", random -> MONTH.with("team", "team " + random.nextInt(20)));
    kinds.put("a host", random -> MONTH.with("host", "h" + random.nextInt(1000)));
    kinds.put(
        "SQL",
        random -> Address.sql("FROM operating_points LIMIT 100 OFFSET " + random.nextInt(9000)));
    return kinds;
  }

  private static List<String> twoCurves(Random random) {
    int model = random.nextInt(10);
    int engine = random.nextInt(10);
    return List.of(
        LargeWarehouse.curve(0, model, engine),
        LargeWarehouse.curve(1 + random.nextInt(4), model, engine));
  }

  public static void main(String[] arguments) throws Exception {
    try (ReadBenchmark serve = new ReadBenchmark(arguments[0], Path.of(arguments[1]), 500)) {
      Pages pages = new Pages("http://127.0.0.1:" + serve.httpPort);
      Map<String, ReadBenchmark.Read> reads = new LinkedHashMap<>();
      kinds()
          .forEach(
              (kind, address) ->
                  reads.put(
                      kind,
                      random ->
                          assertThat(pages.get(address.apply(random)).statusCode())
                              .as(kind)
                              .isEqualTo(200)));
      serve.atRest(reads);
      serve.amidResults(reads, 1);
    }
  }
}
