package dev.joulebook.ingest.importing.aiperf;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.importing.audit.Statistic;
import dev.joulebook.ingest.importing.audit.ToolFigures;
import dev.joulebook.ingest.table.Quantity;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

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
    String input = config.at("input.prompt.input_tokens").text("mean");
    String output = config.at("input.prompt.output_tokens").text("mean");
    if (input != null
        && !contract.has(ContractKey.DATASET)
        && config.at("input").text("file") == null) {
      contract =
          contract.with(
              ContractKey.WORKLOAD, input + " in" + (output == null ? "" : ", " + output + " out"));
    }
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

  /**
   * The tool's figures beside what the requests give by its rules; {@code own} is null without
   * them.
   */
  ToolFigures figures(String run, @Nullable OwnRules own) {
    boolean detailed = own != null;
    OwnRules rules = requireNonNullElse(own, new OwnRules());
    String window = detailed ? WINDOW : "";
    String okOnly = detailed ? OK_ONLY : "";
    Double ok = average("request_count");
    Double seconds = average("benchmark_duration");
    Double rate = average("output_token_throughput");
    Double tokens = average("total_osl");
    // A timed run divides by its configured duration, which the requests do not show.
    boolean overItsDuration =
        rate != null
            && seconds != null
            && tokens != null
            && Math.abs(rate * seconds - tokens) < 0.5;
    return new ToolFigures(run)
        .add(
            "attempts",
            ok == null ? null : ok + requireNonNullElse(average("error_request_count"), 0.0),
            null,
            "")
        .add("ok_requests", ok, detailed ? rules.count : null, okOnly)
        .add("duration_s", seconds, overItsDuration ? rules.seconds() : null, window)
        .add("input_tokens", average("total_isl"), null, okOnly)
        .add("output_tokens", tokens, detailed ? rules.tokens : null, okOnly)
        .add(
            "output_tokens_per_s",
            rate,
            overItsDuration ? ToolFigures.per(rules.tokens, rules.seconds()) : null,
            window)
        .add(
            "tokens_per_s_per_user",
            average("output_token_throughput_per_user"),
            ToolFigures.per(rules.decodeSpeeds.getSum(), rules.decodeSpeeds.getCount()),
            "AIPerf averages each request's decode speed, which leaves out the wait for the first token; we divide throughput by concurrency.")
        .add(
            "good_requests",
            average("good_request_count"),
            null,
            "AIPerf applies its --goodput limits; set the same as slo keys to compare.")
        .latency("ttft", statistics("time_to_first_token"), rules.ttftMs, okOnly)
        .latency("e2e", statistics("request_latency"), rules.e2eMs, okOnly)
        .latency(
            "tpot",
            statistics("inter_token_latency"),
            rules.tpotMs,
            detailed ? "AIPerf calls this inter-token latency. " + OK_ONLY : "")
        .latency(
            "itl",
            statistics("inter_chunk_latency"),
            null,
            detailed ? "Ours comes from a histogram that is good to 0.1%." : "");
  }

  private @Nullable Double average(String name) {
    return metric(name).figure("avg");
  }

  private ToolFigures.Statistics statistics(String name) {
    Tree metric = metric(name);
    String unit = requireNonNullElse(metric.text("unit"), "ms").toLowerCase(Locale.ROOT);
    BigDecimal millisPerUnit = Quantity.MILLIS.hasUnit(unit) ? Quantity.MILLIS.factor(unit) : null;
    return statistic ->
        ToolFigures.times(
            metric.figure(statistic == Statistic.MEAN ? "avg" : statistic.label()), millisPerUnit);
  }

  /** The earliest versions nest their metrics. */
  private Tree metric(String name) {
    return (summary.at("records").values().isEmpty() ? summary : summary.at("records")).child(name);
  }
}
