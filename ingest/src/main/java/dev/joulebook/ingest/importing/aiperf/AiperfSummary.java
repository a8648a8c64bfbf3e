package dev.joulebook.ingest.importing.aiperf;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.ReportedFigure;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** AIPerf's summary: how the run was set up, and the tool's own figures. */
record AiperfSummary(Tree summary) {
  private static final String WINDOW =
      "AIPerf's window runs from the first send to the last successful answer, or is the configured duration; ours includes failures, and under open load starts when the first request was due.";
  private static final String OK_ONLY =
      "We leave out empty answers, and lines that could not be read.";

  Contract contract() {
    Tree config = summary.at("input_config");
    List<String> models =
        new ArrayList<>(
            requireNonNullElse(config.at("endpoint").fields().list("model_names"), List.of()));
    config.at("models").each("items").stream()
        .map(item -> item.fields().text("name"))
        .filter(Objects::nonNull)
        .forEach(models::add);
    Contract contract =
        Contract.EMPTY.withKnown(
            ContractKey.MODEL, models.isEmpty() ? null : String.join(", ", models));
    contract = config.at("input").describe(contract, ContractKey.SEED, "random_seed");
    contract = config.at("input").describe(contract, ContractKey.DATASET, "public_dataset");
    contract = config.at("endpoint").describe(contract, ContractKey.TIMEOUT_S, "timeout_seconds");
    List<Tree> phases =
        config.each("phases").stream()
            .filter(phase -> !"warmup".equals(phase.fields().text("name")))
            .toList();
    Tree load = phases.size() == 1 ? phases.get(0) : config.at("loadgen");
    contract = load.describe(contract, ContractKey.CONCURRENCY, "concurrency");
    contract =
        load.describe(
            contract, ContractKey.RATE_PER_S, phases.size() == 1 ? "rate" : "request_rate");
    if ("true".equals(config.at("input").fields().text("fixed_schedule"))
        || "fixed_schedule".equals(load.fields().text("type"))) {
      return contract.with(ContractKey.LOAD, "trace");
    }
    if (contract.has(ContractKey.RATE_PER_S)) {
      return contract.with(ContractKey.LOAD, "open");
    }
    return contract.has(ContractKey.CONCURRENCY)
        ? contract.with(ContractKey.LOAD, "closed")
        : contract;
  }

  List<ReportedFigure> reported(String run) {
    List<ReportedFigure> figures = new ArrayList<>();
    Figure add =
        (metric, statistic, name, explanation) -> {
          // The earliest versions nest their metrics.
          Tree metrics = summary.at("records").values().isEmpty() ? summary : summary.at("records");
          Double value = metrics.at(metric).figure(statistic);
          if (value != null) {
            figures.add(new ReportedFigure(run, name, value, explanation, 0));
          }
        };
    add.figure("request_count", "avg", "ok_requests", OK_ONLY);
    add.figure("benchmark_duration", "avg", "duration_s", WINDOW);
    add.figure("total_osl", "avg", "output_tokens", OK_ONLY);
    add.figure("output_token_throughput", "avg", "output_tokens_per_s", WINDOW);
    add.figure(
        "output_token_throughput_per_user",
        "avg",
        "tokens_per_s_per_user",
        "AIPerf averages each request's decode speed, which leaves out the wait for the first token; we divide throughput by concurrency.");
    add.figure(
        "good_request_count",
        "avg",
        "good_requests",
        "AIPerf applies its --goodput limits; set the same as slo keys to compare.");
    for (String statistic : List.of("avg", "p50", "p95", "p99")) {
      String suffix = "_" + statistic.replace("avg", "mean") + "_ms";
      add.figure("time_to_first_token", statistic, "ttft" + suffix, OK_ONLY);
      add.figure("request_latency", statistic, "e2e" + suffix, OK_ONLY);
      add.figure(
          "inter_token_latency",
          statistic,
          "tpot" + suffix,
          "AIPerf calls this inter-token latency. " + OK_ONLY);
      add.figure(
          "inter_chunk_latency",
          statistic,
          "itl" + suffix,
          "Ours comes from a histogram that is good to 0.1%.");
    }
    return figures;
  }

  @FunctionalInterface
  private interface Figure {
    void figure(String metric, String statistic, String name, String explanation);
  }
}
