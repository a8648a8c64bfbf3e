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
          List.of("", "", ""),
          List.of("search/a", "search/a", "lab/n"),
          List.of("search/a", "chat/b lab/m", "lab/n"),
          List.of("chat/c", "chat/b", ""),
          List.of("", "", ""));

  private static final int SCRAPES_A_STAGE = 12;

  private final AtomicInteger stage = new AtomicInteger();
  private final Map<String, AtomicInteger> scrapes =
      Map.of("/prometheus", new AtomicInteger(), "/agent", new AtomicInteger());

  @Test
  void historyFollowingAndScrapingAgree(@TempDir Path folder) throws Exception {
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
        for (int next = 0; next < STAGES.size(); next++) {
          stage.set(next);
          scrapes.values().forEach(count -> count.set(0));
          int wanted = next == 0 || next == STAGES.size() - 1 ? 3 : SCRAPES_A_STAGE;
          Await.until(() -> assertThat(scrapes.values()).allMatch(count -> count.get() > wanted));
        }
        ServeThread.stop(agent);
        product.run("import", "--prometheus", url, "--since", start, "--query", series("imported"));
        Await.until(() -> assertAgreement(product));
        ServeThread.stop(follower);
      }
    } finally {
      exporter.stop(0);
    }
  }

  private static void assertAgreement(Product product) {
    assertThat(
            product.sql(
                "SELECT DISTINCT host, list(DISTINCT gpu_index ORDER BY gpu_index)::TEXT FROM power_samples GROUP BY host"))
        .containsExactlyInAnyOrder(
            "scraped,\"[0, 1, 2]\"", "followed,\"[0, 1, 2]\"", "imported,\"[0, 1, 2]\"");
    Map<String, Double> imported = gpuSeconds(product, "imported");
    assertThat(imported).containsOnlyKeys("search", "chat", "lab");
    // Two scrapers see a change at most an interval apart, and a team's GPUs change four times.
    double slackS =
        4
            * product.number(
                "SELECT max(step) FROM (SELECT epoch(sampled_at - lag(sampled_at) OVER (PARTITION BY host, meter ORDER BY sampled_at)) AS step FROM power_samples)");
    assertClose(gpuSeconds(product, "followed"), imported, 1e-6);
    assertClose(gpuSeconds(product, "scraped"), imported, slackS);
  }

  private static void assertClose(
      Map<String, Double> actual, Map<String, Double> expected, double slack) {
    assertThat(actual).containsOnlyKeys(expected.keySet());
    expected.forEach(
        (team, value) -> assertThat(actual.get(team)).as(team).isCloseTo(value, within(slack)));
  }

  private static Map<String, Double> gpuSeconds(Product product, String host) {
    return product
        .sql(
            "SELECT namespace, sum(epoch(valid_to - valid_from) * coalesce(accelerators, len(gpus))) FROM holds WHERE host = '%s' GROUP BY ALL"
                .formatted(host))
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
            List<String> holders = STAGES.get(stage.get());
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
                + holder.replaceFirst("(.+)/(.+)", ",namespace='$1',pod='$2',container='main'");
        text.append("DCGM_FI_DEV_POWER_USAGE{%s} %d\n".formatted(labels, 300 + 100 * gpu));
        text.append(
            "DCGM_FI_PROF_GR_ENGINE_ACTIVE{%s} %s\n"
                .formatted(labels, holder.isEmpty() ? "0" : "0.8"));
      }
    }
    return text.toString();
  }
}
