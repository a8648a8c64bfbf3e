package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** A team's folders of old results from several tools, as one history. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("system")
class RealHistoryTest {
  private Product product;
  private String notes;

  @BeforeAll
  void importAll(@TempDir Path folder) throws IOException {
    product = new Product(folder);
    Path tokenizer =
        product.write(
            "tokenizer.json",
            List.of(
                Events.json(
                    "'version':'1.0','added_tokens':[],'model':{'type':'BPE','unk_token':'?','vocab':{'?':0},'merges':[]}")));
    notes =
        product
            .run(
                "import",
                Product.realData("llm-server"),
                Product.realData("load"),
                Product.realData("mlperf"),
                Product.realData("power"),
                "--tz",
                "UTC",
                "--tokenizer",
                tokenizer)
            .err();
  }

  private List<String> of(String origin, String columns, String view) {
    return product.sql(
        "SELECT %s FROM %s WHERE run IN (SELECT run FROM runs WHERE imported_from LIKE '%%%s%%')"
            .formatted(columns, view, origin));
  }

  private String figure(String origin, String name) {
    return of(
            origin,
            "round(reported, 1), round(recomputed, 1), explanation",
            "(FROM reported_figures WHERE name = '" + name + "')")
        .get(0);
  }

  @Test
  void eachToolsFiguresComeOutOfItsRecordsByItsOwnRules() {
    assertThat(
            product.sql(
                "SELECT run FROM run_flags WHERE code IN ('NOT_REPRODUCED', 'REJECTED_ROWS', 'CONFLICTING_EVENTS')"))
        .isEmpty();
    assertThat(
            product.sql(
                "SELECT DISTINCT source FROM runs JOIN reported_figures USING (run) WHERE explanation LIKE '%its records give its figure.' ORDER BY ALL"))
        .containsExactly("aiperf", "endpoints", "guidellm", "inferencex", "vllm");
  }

  @Test
  void theAuditSaysWhereAToolMisled() {
    assertThat(figure("h100-rate16", "ok_requests"))
        .startsWith("1000.0,621.0")
        .contains("379 answers with no output");
    assertThat(figure("mi300x-983", "ok_requests")).startsWith("17.0,0.0");
    assertThat(figure("a-server-stopped", "ok_requests"))
        .startsWith("90.0,84.0")
        .contains("broke off");
    assertThat(figure("guidellm", "tpot_mean_ms")).contains("TPOT includes TTFT");
    assertThat(figure("stage_6", "ttft_p95_ms")).contains("by 25.4 s at the median");
    assertThat(figure("completions-c4", "output_tokens")).contains("missed the server's count");
  }

  @Test
  void ourFiguresFollowOneDefinition() {
    assertThat(
            of(
                "h100-rate16",
                "round(output_tokens_per_s, 3), round(ttft_p95_ms, 3), queue_p50_ms IS NULL",
                "operating_points"))
        .containsExactly("1198.888,9520.965,true");
    assertThat(of("a-c16", "output_tokens, round(ttft_p95_ms, 3)", "operating_points"))
        .containsExactly("12162,159.249");
    assertThat(
            of("B70/gpt-oss-120b/Server", "output_tokens_per_s, ttft_p99_ms", "operating_points"))
        .containsExactly("951.67,2385.719447");
    assertThat(of("vllm-summary-a100", "count(*), count(DISTINCT curve)", "operating_points"))
        .containsExactly("7,2");
  }

  @Test
  void publishedTablesAndNodeLogsAreThere() {
    assertThat(
            product.sql(
                "SELECT round, count(*), round(max(result_per_accelerator) FILTER (model = 'deepseek-r1' AND scenario = 'Server'), 1) FROM published_results GROUP BY ALL ORDER BY ALL"))
        .containsExactly("v5.1,17,2907.3", "v6.0,520,8063.8", "v6.1,492,16426.9");
    assertThat(
            product.sql(
                "SELECT boundary, count(DISTINCT host), count(*) FROM power_samples WHERE host LIKE 'node%' GROUP BY ALL ORDER BY ALL"))
        .containsExactly("node_dc,8,1272", "wall,8,1272");
  }

  @Test
  void whatWasSkippedIsListedWithItsReason() {
    assertThat(notes)
        .containsPattern("h100-dmon.txt.*no time axis")
        .containsPattern("AzureLLM.*a trace of arrivals")
        .containsPattern("sw_0.txt.*an estimate")
        .contains("missing identity keys: system");
  }

  @Test
  void manyRunsAreAmendedAtOnceAndExportToTheSameResults() throws IOException {
    product.run(
        "amend",
        "--where",
        "source=aiperf",
        "--where",
        "concurrency > 1",
        "--set",
        "team=search",
        "--set",
        "slo_ttft_ms=70");
    assertThat(
            product.sql(
                "SELECT concurrency, revision FROM runs WHERE team = 'search' ORDER BY ALL"))
        .containsExactly("4,2", "8,2");
    assertThat(product.attempt("amend", "--where", "source=none", "--set", "team=x").err())
        .contains("no run meets");
    assertThat(product.attempt("amend", "--where", "sorce = 'x'", "--set", "team=x").status())
        .isEqualTo(2);

    String chosen =
        "run IN (SELECT run FROM runs WHERE imported_from SIMILAR TO '.*(/c8/|mi300x|all-chunks|stage_6|dell-l4).*')";
    Path file = product.folder.resolve("runs.jsonl.gz");
    product.run(
        Stream.concat(
                Stream.of("export", "--out", file),
                product.sql("SELECT run FROM runs WHERE " + chosen).stream())
            .toArray());
    Product copy = new Product(product.folder.resolve("copy"));
    copy.run("import", file);
    for (String view :
        List.of(
            "operating_points",
            "run_energy",
            "run_flags",
            "reported_figures",
            "(SELECT * EXCLUDE (revision) FROM runs)")) {
      assertThat(copy.sql("FROM " + view + " ORDER BY ALL"))
          .isNotEmpty()
          .isEqualTo(product.sql("FROM " + view + " WHERE " + chosen + " ORDER BY ALL"));
    }
  }
}
