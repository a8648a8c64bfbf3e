package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.joulebook.server.api.Role;
import dev.joulebook.server.api.TokenFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each page's main job, in Chromium. The screenshots stay in {@code target/pages}. */
@Tag("system")
class BrowserTest {
  private static final List<Object> READ_ONLY = List.of("--read-only");

  private static void drive(String jobs, ServeThread serve, String token) throws Exception {
    Path shots =
        Files.createDirectories(
            Path.of(System.getProperty("joulebook.root"), "system-tests/target/pages"));
    assertThat(NodeScript.faults("drive-pages.js", List.of(jobs, serve.url(), shots, token)))
        .isEmpty();
  }

  @Test
  void theDemoBehindAToken(@TempDir Path folder) throws Exception {
    Path tokens = folder.resolve("tokens");
    String token = TokenFile.add(tokens, "reader", Role.READ);
    try (ServeThread serve =
        new ServeThread(DemoWarehouse.product(), READ_ONLY, "--tokens", tokens)) {
      drive("demo", serve, token);
    }
  }

  @Test
  void aWarehouseThatFillsWhileItIsWatched(@TempDir Path folder) throws Exception {
    Product product = new Product(folder);
    try (Serving serve = new Serving(product, "--silence", 100_000)) {
      drive("empty", serve, "");
      List<String> events = new ArrayList<>(Events.wall(-5, 105, second -> 500));
      for (int night = 1; night <= 12; night++) {
        String run = "night-" + night;
        double start = -86_400.0 * (13 - night);
        events.add(
            Events.run(
                run,
                "'curve':'nightly','load':'closed','concurrency':1,'engine':'vLLM 0.%d'"
                    .formatted(night < 8 ? 10 : 11)));
        double seconds = (night < 8 ? 10 : 12) + night % 3 / 100.0;
        for (int i = 0; i < 10; i++) {
          events.add(Events.request(run, i, start + i * seconds, start + (i + 1) * seconds, ""));
        }
      }
      Stream.concat(
              Events.steady("NAME", 0, "'model':'NAME','curve':'NAME','accelerator':'NAME'")
                  .stream(),
              IntStream.range(0, 100)
                  .mapToObj(
                      second ->
                          Events.json(
                              "'type':'gauge','host':'h1','source':'s','name':'requests_waiting','sampled_at':%d,'value':%d"
                                  .formatted(Events.at(second), second % 7))))
          .forEach(event -> events.add(event.replace("NAME", AwkwardWarehouse.NAME)));
      events.addAll(Events.wall(195, 305, second -> 400));
      product.run("import", product.write("events.jsonl", events));
      serve.publish(Events.steady("going", 200, ""));
      Await.until(
          () ->
              assertThat(product.sql("SELECT count(*) FROM run_progress('going') WHERE ended > 0"))
                  .containsExactly("10"));
      Await.until(
          () ->
              assertThat(product.sql("SELECT state FROM runs WHERE run = 'going'"))
                  .containsExactly("running"));
      drive("live", serve, "");
    }
  }
}
