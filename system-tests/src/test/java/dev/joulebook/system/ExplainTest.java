package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** From gauges and requests to the words of {@code curve} and {@code show}. */
class ExplainTest {
  private static final long START_S = 1_772_445_600;

  /** Twenty answers in 20 s, of which the first few are empty. */
  private static List<String> point(int users, int tokens, int empty) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "{'type':'run','run':'c%d','curve':'c','hosts':['h'],'load':'closed','concurrency':%<d,'slo_ttft_ms':100}"
            .formatted(users));
    for (int i = 0; i < 20; i++) {
      long sent = START_S + users * 100L + i;
      lines.add(
          "{'type':'request','run':'c%d','id':'q%d','sent_at':%d,'first_token_at':%<d.%s,'ended_at':%d,'output_tokens':%d,'status':'%s'}"
              .formatted(
                  users,
                  i,
                  sent,
                  users > 4 ? "5" : "05",
                  sent + 1,
                  tokens,
                  i < empty ? "empty" : "ok"));
    }
    return lines;
  }

  private static List<String> gauge(String host, String name, double value) {
    return IntStream.rangeClosed(0, 20)
        .mapToObj(
            t ->
                "{'type':'gauge','host':'%s','source':'s','name':'%s','sampled_at':%d,'value':%s}"
                    .formatted(host, name, START_S + 800 + t, value))
        .toList();
  }

  @SafeVarargs
  private static Path write(Product product, String name, List<String>... parts)
      throws IOException {
    List<String> lines = new ArrayList<>();
    for (List<String> part : parts) {
      part.forEach(line -> lines.add(line.replace('\'', '"')));
    }
    return product.write(name, lines);
  }

  @Test
  @Tag("system")
  void lateGaugesExplainTheKneeAndGoWithTheirRun(@TempDir Path folder) throws IOException {
    Product product = new Product(folder);
    product.run(
        "import",
        write(product, "runs.jsonl", point(1, 100, 3), point(4, 400, 0), point(8, 410, 0)));
    assertThat(product.run("curve", "c").out().replaceAll("\\s+", " "))
        .contains(
            "concurrency 1 3 of 20 were empty answers",
            "concurrency 8 20 of 20 had TTFT over 100 ms",
            "Past the knee at concurrency 4, requests wait longer to start");

    product.run(
        "import",
        write(
            product,
            "gauges.jsonl",
            gauge("h", "requests_waiting", 4),
            gauge("run:c8", "requests_running", 4)));

    assertThat(product.sql("SELECT run, revision FROM runs ORDER BY run"))
        .containsExactly("c1,1", "c4,1", "c8,2");
    assertThat(product.run("curve", "c").out().replaceAll("\\s+", " "))
        .contains(
            "limited by how many requests the server runs at once (at most 4 run, 4.0 requests wait)");
    assertThat(product.run("show", "c8").out())
        .contains("requests_waiting", "Slowest requests", "SERVER_QUEUEING");

    Path exported =
        Files.writeString(folder.resolve("c8.jsonl"), product.run("export", "c8").out());
    Product other = new Product(folder.resolve("other"));
    other.run("import", exported, "--run", "copy");
    String gauges = "SELECT * EXCLUDE (run) FROM run_gauges ORDER BY name";
    assertThat(other.sql(gauges)).hasSize(2).isEqualTo(product.sql(gauges));

    product.run("delete", "c8");
    assertThat(product.sql("SELECT DISTINCT host FROM gauges")).containsExactly("h");
  }
}
