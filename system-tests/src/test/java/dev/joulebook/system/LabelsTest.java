package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Summaries of one model on two accelerators, in curves that are named after their endpoints. */
@Tag("system")
class LabelsTest {
  @TempDir static Path folder;
  private static Product product;

  @BeforeAll
  static void importSummaries() throws IOException {
    product = new Product(folder);
    List<String> events = new ArrayList<>();
    for (int users : List.of(1, 8)) {
      events.addAll(run("gpu-small-" + users, users, 100, "NVIDIA A100", "10.1.2.3:8000", "64"));
      events.addAll(run("gpu-large-" + users, users, 120, "NVIDIA A100", "10.1.2.3:8000", "128"));
      events.addAll(run("tpu-" + users, users, 150, "TPU v6e", "tpu.corp.example", "64"));
    }
    product.run("import", product.write("events.jsonl", events));
  }

  private static List<String> run(
      String name, int users, int perUser, String accelerator, String host, String batch) {
    return List.of(
        Events.json(
            ("'type':'run','run':'%s','model':'google/gemma','load':'closed','concurrency':%d,"
                    + "'accelerator':'%s','endpoint':'http://%s/v1','tags':['via=%4$s'],"
                    + "'curve':'http://%4$s/v1 / google/gemma / closed','params':{'batch':'%s'}")
                .formatted(name, users, accelerator, host, batch)),
        Events.json(
            ("'type':'totals','run':'%s','duration_s':100,'attempts':100,'ok_requests':100,"
                    + "'output_tokens':%d,'ttft_p50_ms':50,'ttft_p99_ms':90")
                .formatted(name, 100 * users * perUser)));
  }

  private static String report(Object... selection) throws IOException {
    Path file = folder.resolve("report.html");
    product.run(Stream.concat(Stream.of("report", "--out", file), Stream.of(selection)).toArray());
    return Files.readString(file).replaceAll("(?s)<script>.*?</script>", "").replace('\u00a0', ' ');
  }

  @Test
  void theTerminalSaysWhatDiffersAndTakesALabelForAName() throws IOException {
    assertThat(product.run("curve", "--where", "model=*gemma").out())
        .startsWith("A100 against TPU v6e")
        .contains("In common: google/gemma, closed loop.", "concurrency 8, batch 128")
        .doesNotContain("http");
    assertThat(product.run("compare", "a100", "v6e").out()).startsWith("B (TPU v6e");
    assertThat(product.run("curve", "--format", "csv").out())
        .contains("simulated,label", "http://10.1.2.3:8000/v1 / google/gemma / closed,4,4,");
  }

  @Test
  void reportsHoldNoAddress() throws IOException {
    for (String page :
        List.of(report(), report("--compare", "a100", "v6e"), report("--run", "gpu-small-1"))) {
      assertThat(page)
          .contains("Time to first token")
          .doesNotContain("10.1.2.3", "corp.example", "://");
    }
  }

  @Test
  void eachConfigurationHasItsColourInTheLatencyChart() throws IOException {
    String chart =
        Stream.of(
                report("--run", "gpu-small-1", "gpu-small-8", "--run", "gpu-large-1")
                    .split("<figure"))
            .filter(figure -> figure.contains("<h3>Time to first token, p99"))
            .findFirst()
            .orElseThrow()
            .replace("&quot;", "'");
    assertThat(chart).contains("'name':'batch 64'", "'name':'batch 128'", "'slot':0", "'slot':1");
  }

  @Test
  void runsAreFilteredSortedAndLimited() throws IOException {
    assertThat(
            product
                .run(
                    "runs",
                    "--where",
                    "accelerator=*a100",
                    "--where",
                    "state=complete",
                    "--sort",
                    "-batch,load:desc",
                    "--limit",
                    3)
                .out())
        .containsPattern("(?s)gpu-large-8 .*concurrency 8 +batch 128.*gpu-large-1 .*gpu-small-8 ")
        .contains("In common: NVIDIA A100. The first 3 of 4 runs.")
        .doesNotContain("gpu-small-1", "tpu-");
    assertThat(product.attempt("runs", "--sort", "bach").err()).contains("did you mean batch?");
    assertThat(product.attempt("runs", "--limit", 0).err()).contains("at least 1");
  }
}
