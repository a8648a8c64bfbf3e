package dev.joulebook.ingest.importing.vllm;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.joulebook.ingest.importing.audit.ToolFigures;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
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

  static Contract of(Tree result) {
    Contract contract = server(result.at("server_info"));
    contract = result.describe(contract, ContractKey.MODEL, "model_id");
    contract = result.describe(contract, ContractKey.DATASET, "dataset_name");
    for (ContractKey key : METADATA) {
      contract = result.describe(contract, key, key.label());
    }
    contract = contract.withKnown(ContractKey.WORKLOAD, workload(result));
    contract = result.describe(contract, ContractKey.CONCURRENCY, "max_concurrency");
    contract = result.describe(contract, ContractKey.RATE_PER_S, "request_rate");
    String rate = String.valueOf(result.text("request_rate")).toLowerCase(Locale.ROOT);
    if (rate.equals("trace")) {
      return contract.with(ContractKey.LOAD, "trace");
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
  private static Contract server(Tree server) {
    Contract contract = server.describe(Contract.EMPTY, ContractKey.MODEL, "model_path");
    contract = server.describe(contract, ContractKey.PRECISION, "quantization");
    String config =
        Stream.of("tp_size", "pp_size", "dp_size", "ep_size")
            .filter(key -> server.figure(key) != null)
            .map(key -> key + "=" + server.text(key))
            .collect(joining(" "));
    String version = server.text("version");
    return contract
        .withKnown(ContractKey.CONFIG, config.isEmpty() ? null : config)
        .withKnown(ContractKey.ENGINE, version == null ? null : "SGLang " + version);
  }

  /**
   * vLLM names no dataset. Answers of one fixed length show a synthetic one, and keep its sweeps
   * apart.
   */
  private static @Nullable String workload(Tree result) {
    if (String.valueOf(result.text("dataset_name")).startsWith("random")
        && result.figure("random_input_len") != null) {
      return "%s in, %s out"
          .formatted(result.text("random_input_len"), result.text("random_output_len"));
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
