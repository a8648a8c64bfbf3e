package dev.joulebook.ingest.importing.vllm;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.joulebook.ingest.importing.audit.ToolFigures;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a result says of how its run was set up. */
final class Setup {
  /** People give these with the client's {@code --metadata}. */
  private static final List<ContractKey> METADATA =
      List.of(
          ContractKey.SYSTEM,
          ContractKey.PRECISION,
          ContractKey.ENGINE,
          ContractKey.CONFIG,
          ContractKey.POWER_CAP_WATTS,
          ContractKey.ACCELERATOR,
          ContractKey.ACCELERATORS,
          ContractKey.DATASET);

  private static final int FEWEST_TO_TELL_BY = 16;

  private Setup() {}

  static Contract of(Client client, Tree result) {
    Contract contract = server(result.at("server_info"));
    contract = result.describe(contract, ContractKey.MODEL, "model_id");
    contract = result.describe(contract, ContractKey.DATASET, "dataset_name");
    for (ContractKey key : METADATA) {
      contract = result.describe(contract, key, key.label());
    }
    // All that may tell two deployments apart, whose results would else pass for repetitions.
    contract = result.describe(contract, ContractKey.TAGS, "tag");
    contract = contract.withKnown(ContractKey.WORKLOAD, workload(client, result));
    contract = result.describe(contract, ContractKey.CONCURRENCY, "max_concurrency");
    contract = result.describe(contract, ContractKey.RATE_PER_S, "request_rate");
    String rate = String.valueOf(result.text("request_rate")).toLowerCase(Locale.ROOT);
    if (rate.equals("trace")) {
      return contract.with(ContractKey.LOAD, "trace");
    }
    // Under a ramp, the rate is written as infinite.
    if (result.text("ramp_up_strategy") != null) {
      return contract
          .with(ContractKey.LOAD, "open")
          .with(
              ContractKey.ARRIVALS,
              "%s ramp from %s/s to %s/s"
                  .formatted(
                      result.text("ramp_up_strategy"),
                      result.text("ramp_up_start_rps"),
                      result.text("ramp_up_end_rps")));
    }
    if (contract.has(ContractKey.RATE_PER_S)) {
      Double burstiness = result.figure("burstiness");
      return contract
          .with(ContractKey.LOAD, "open")
          .with(
              ContractKey.ARRIVALS,
              burstiness == null || burstiness == 1
                  ? "poisson"
                  : "gamma " + Numbers.rounded(burstiness));
    }
    return contract.withKnown(
        ContractKey.LOAD,
        contract.has(ContractKey.CONCURRENCY)
            ? "closed"
            : rate.startsWith("inf") ? "offline" : null);
  }

  /** Only these of SGLang's server settings are taken: others hold its API key. */
  private static Contract server(Tree info) {
    // A router of separate prefill and decode workers lists each one's settings.
    List<Tree> prefill = info.each("prefill");
    List<Tree> decode = info.each("decode");
    List<Tree> workers =
        decode.isEmpty()
            ? List.of(info)
            : Stream.concat(decode.stream(), prefill.stream()).toList();
    Contract contract = workers.get(0).describe(Contract.EMPTY, ContractKey.MODEL, "model_path");
    contract = workers.get(0).describe(contract, ContractKey.PRECISION, "quantization");
    String config =
        decode.isEmpty()
            ? parallelism(info)
            : "prefill " + pool(prefill) + "; decode " + pool(decode);
    String versions =
        workers.stream()
            .map(worker -> worker.text("version"))
            .filter(Objects::nonNull)
            .distinct()
            .sorted()
            .collect(joining(" + "));
    return contract
        .withKnown(ContractKey.CONFIG, config.isEmpty() ? null : Words.shorten(config, 500))
        .withKnown(
            ContractKey.ENGINE,
            versions.isEmpty() ? null : Words.shorten("SGLang " + versions, 500));
  }

  private static String pool(List<Tree> workers) {
    return workers.size()
        + " x "
        + workers.stream().map(Setup::parallelism).distinct().sorted().collect(joining(" or "));
  }

  private static String parallelism(Tree worker) {
    return worker.settings("tp_size", "pp_size", "dp_size", "ep_size");
  }

  /**
   * SGLang draws each length between this share of the stated one and all of it. By default the
   * share is 0.
   */
  private static String drawn(Client client, Tree result, String key) {
    Double most = result.figure(key);
    Double share = result.figure("random_range_ratio");
    return (client == Client.SGLANG && most != null && share != null && share < 1
            ? Math.max(1, (long) (most * share)) + " to "
            : "")
        + result.text(key);
  }

  /**
   * vLLM names no dataset. Answers of one fixed length show a synthetic one, and keep its sweeps
   * apart.
   */
  private static @Nullable String workload(Client client, Tree result) {
    if (String.valueOf(result.text("dataset_name")).startsWith("random")
        && result.figure("random_input_len") != null) {
      return "%s in, %s out"
          .formatted(
              drawn(client, result, "random_input_len"),
              drawn(client, result, "random_output_len"));
    }
    Double completed = result.figure("completed");
    Double input = ToolFigures.per(result.figure("total_input_tokens"), completed);
    Double output = ToolFigures.per(result.figure("total_output_tokens"), completed);
    if (result.text("dataset_name") != null
        || input == null
        || output == null
        || requireNonNull(completed) < FEWEST_TO_TELL_BY
        || output < 1
        || output != Math.rint(output)
        || !Double.isFinite(input)) {
      return null;
    }
    // Synthetic prompts come out a token longer or shorter from run to run.
    return "about %s in, %d out"
        .formatted(
            BigDecimal.valueOf(input).round(new MathContext(2)).toBigInteger(), Math.round(output));
  }
}
