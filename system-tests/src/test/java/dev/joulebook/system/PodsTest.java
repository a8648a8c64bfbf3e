package dev.joulebook.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.sun.net.httpserver.HttpServer;
import dev.joulebook.server.cluster.TestBroker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real {@code prometheus} and {@code collect} scrape one exporter, whose pods come and go. */
@Tag("system")
class PodsTest {
  /** For each stage, the holders of GPU 0, of GPU 1, and of the 3g slice of GPU 2. */
  private static final List<List<String>> STAGES =
      List.of(
          List.of("search/a", "search/a", "lab/n"),
          List.of("search/a", "chat/b lab/m", "lab/n"),
          List.of("chat/c", "chat/b", ""));

  private static final List<String> UNHELD = List.of("", "", "");

  private static final String GPU_SECONDS = "accelerator_hours * 3600";
  private static final String JOULES = "energy_wh * 3600";
  private static final int SCRAPES_A_STAGE = 12;

  private volatile List<String> stage = List.of();
  private final Map<String, AtomicInteger> scrapes =
      Map.of("/prometheus", new AtomicInteger(), "/agent", new AtomicInteger());

  @Test
  void theBillsFromHistoryFollowingAndScrapingAgree(@TempDir Path folder) throws Exception {
    Product product = new Product(folder);
    HttpServer exporter = exporter();
    int target = exporter.getAddress().getPort();
    int port = TestBroker.freePort();
    String url = "http://127.0.0.1:" + port;
    Instant start = Instant.now();
    try (Programs programs = new Programs(folder)) {
      programs.start(
          "prometheus",
          List.of(
              "prometheus",
              "--config.file=" + config(folder, target),
              "--storage.tsdb.path=" + folder.resolve("tsdb"),
              "--web.listen-address=127.0.0.1:" + port));
      try (Serving serve = new Serving(product)) {
        Path meters =
            Files.writeString(
                folder.resolve("meters.yaml"),
                "{host: scraped, meters: [{type: dcgm, interval_s: 0.25, url: 'http://127.0.0.1:%d/agent'}]}"
                    .formatted(target));
        Product client = product.through(serve.url());
        Thread agent = collect(client, "--meters", meters);
        Thread follower =
            collect(client, "--prometheus", url, "--delay", 2, "--query", series("followed"));
        // The exporter comes and goes for both at once, so that they meter the same time.
        play(List.of(), 1);
        play(UNHELD, 3);
        for (List<String> holders : STAGES) {
          play(holders, SCRAPES_A_STAGE);
        }
        Instant released = play(UNHELD, 3);
        stage = List.of();
        ServeThread.stop(agent);
        String caughtUp =
            "SELECT count(*) FROM power_samples WHERE host = 'followed' AND sampled_at > '%s'"
                .formatted(released);
        Await.until(
            () -> {
              assertThat(product.number(caughtUp)).isPositive();
              assertThat(product.number("SELECT count(DISTINCT holder) FROM holds")).isEqualTo(10);
            });
        ServeThread.stop(follower);
      }
      // Unlike serve, a command settles the current hour at once.
      String until =
          product
              .sql("SELECT epoch_ms(max(sampled_at)) FROM power_samples WHERE host = 'followed'")
              .get(0);
      product.run(
          "import",
          "--prometheus",
          url,
          "--since",
          start,
          "--until",
          until,
          "--query",
          series("imported"));
      assertAgreement(product);
    } finally {
      exporter.stop(0);
    }
  }

  /** Shows these holders until each scraper has asked that often, and returns when it began. */
  private Instant play(List<String> holders, int times) throws Exception {
    stage = holders;
    Instant began = Instant.now();
    scrapes.values().forEach(count -> count.set(0));
    Await.until(() -> assertThat(scrapes.values()).allMatch(count -> count.get() >= times));
    return began;
  }

  private static void assertAgreement(Product product) {
    assertThat(
            product.sql(
                "SELECT DISTINCT host, list(DISTINCT gpu_index ORDER BY gpu_index)::TEXT FROM power_samples GROUP BY host"))
        .containsExactlyInAnyOrder(
            "scraped,\"[0, 1, 2]\"", "followed,\"[0, 1, 2]\"", "imported,\"[0, 1, 2]\"");
    Map<String, Double> seconds = billed(product, "imported", GPU_SECONDS);
    Map<String, Double> joules = billed(product, "imported", JOULES);
    assertThat(seconds).containsOnlyKeys("search", "chat", "lab");
    assertThat(joules.values()).allMatch(each -> each > 0);
    assertClose(billed(product, "followed", GPU_SECONDS), seconds, 1e-6);
    assertClose(billed(product, "followed", JOULES), joules, 1e-3);
    // Two scrapers see a change at most an interval apart, and a team's GPUs change four times.
    double slackS =
        4
            * product.number(
                "SELECT max(step) FROM (SELECT epoch(sampled_at - lag(sampled_at) OVER (PARTITION BY host, meter ORDER BY sampled_at)) AS step FROM power_samples)");
    assertClose(billed(product, "scraped", GPU_SECONDS), seconds, slackS);
    assertClose(billed(product, "scraped", JOULES), joules, slackS * 500);
  }

  private static void assertClose(
      Map<String, Double> actual, Map<String, Double> expected, double slack) {
    assertThat(actual).containsOnlyKeys(expected.keySet());
    expected.forEach(
        (team, value) -> assertThat(actual.get(team)).as(team).isCloseTo(value, within(slack)));
  }

  /** By team. A host's namespaces begin with its name. */
  private static Map<String, Double> billed(Product product, String host, String amount) {
    return product
        .sql(
            "SELECT split_part(team, '-', 2), sum(%s) FROM fleet_bill WHERE team LIKE '%s-%%' GROUP BY ALL"
                .formatted(amount, host))
        .stream()
        .map(row -> row.split(",", -1))
        .collect(Collectors.toMap(row -> row[0], row -> Double.parseDouble(row[1])));
  }

  private static String series(String host) {
    return "{Hostname=\"%s\",__name__=~\"DCGM.*\"}".formatted(host);
  }

  private static Thread collect(Product product, Object... options) throws IOException {
    Path spool = Files.createTempDirectory(product.folder, "spool");
    Object[] words =
        Stream.concat(Stream.of("collect", "--spool", spool), Arrays.stream(options)).toArray();
    Thread thread = new Thread(() -> product.run(words));
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  /** The target has the labels that Kubernetes would give it: those of the exporter's own pod. */
  private static Path config(Path folder, int target) throws IOException {
    return Files.writeString(
        folder.resolve("prometheus.yml"),
        """
        scrape_configs:
          - job_name: gpus
            scrape_interval: 250ms
            metrics_path: /prometheus
            static_configs:
              - targets: ['127.0.0.1:%d']
                labels: {pod: dcgm-exporter-x7k2p, namespace: monitoring, container: exporter}
        """
            .formatted(target));
  }

  /** Each way of reading it gets a host of its own, so that one warehouse holds all three. */
  private HttpServer exporter() throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            String path = exchange.getRequestURI().getPath();
            List<String> holders = stage;
            scrapes.get(path).incrementAndGet();
            String text =
                path.equals("/agent")
                    ? scrape("scraped", holders)
                    : scrape("imported", holders) + scrape("followed", holders);
            exchange.getResponseHeaders().add("Content-Type", "text/plain; version=0.0.4");
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(text.replace('\'', '"').getBytes(UTF_8));
          }
        });
    server.start();
    return server;
  }

  private static String scrape(String host, List<String> holders) {
    StringBuilder text = new StringBuilder();
    for (int gpu = 0; gpu < holders.size(); gpu++) {
      for (String holder : holders.get(gpu).split(" ", -1)) {
        String labels =
            "gpu='%d',UUID='GPU-%s-%1$d',Hostname='%2$s'".formatted(gpu, host)
                + (gpu == 2 ? ",GPU_I_ID='1',GPU_I_PROFILE='3g.40gb'" : "")
                + holder.replaceFirst(
                    "(.+)/(.+)", ",namespace='" + host + "-$1',pod='$2',container='main'");
        text.append("DCGM_FI_DEV_POWER_USAGE{%s} %d\n".formatted(labels, 300 + 100 * gpu));
        text.append(
            "DCGM_FI_PROF_GR_ENGINE_ACTIVE{%s} %s\n"
                .formatted(labels, holder.isEmpty() ? "0" : "0.8"));
      }
    }
    return text.toString();
  }
}
