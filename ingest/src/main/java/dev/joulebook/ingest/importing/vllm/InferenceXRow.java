package dev.joulebook.ingest.importing.vllm;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.importing.audit.Statistic;
import dev.joulebook.ingest.importing.audit.ToolFigures;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.contract.Contract;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Event;
import dev.joulebook.model.event.RunDeclaration;
import java.util.ArrayList;
import java.util.List;

/** A result as InferenceX publishes it: rates per GPU, latencies in seconds, and no counts. */
record InferenceXRow(Tree row, String run) {
  List<Event> events() {
    Contract contract = Contract.EMPTY.with(ContractKey.LOAD, "closed");
    contract = row.describe(contract, ContractKey.CONCURRENCY, "conc");
    contract = row.describe(contract, ContractKey.MODEL, "model");
    contract = row.describe(contract, ContractKey.PRECISION, "precision");
    contract = row.describe(contract, ContractKey.ACCELERATOR, "hw");
    contract =
        row.describe(
            contract, ContractKey.ENGINE, row.text("image") == null ? "framework" : "image");
    if (row.figure("isl") != null && row.figure("osl") != null) {
      contract =
          contract.with(
              ContractKey.WORKLOAD, "%s in, %s out".formatted(row.text("isl"), row.text("osl")));
    }
    // Across nodes, output is per decoding GPU; on one node, per GPU of all its parallel groups.
    Double decoding = row.figure("num_decode_gpu");
    Double all =
        decoding == null
            ? ToolFigures.times(
                row.figure("tp"),
                requireNonNullElse(row.figure("pp"), 1.0)
                    * requireNonNullElse(row.figure("pcp_size"), 1.0))
            : Double.valueOf(decoding + requireNonNullElse(row.figure("num_prefill_gpu"), 0.0));
    Double each = decoding != null && decoding > 0 ? decoding : all;

    Double perGpu = row.figure("output_tput_per_gpu");
    if (each == null || all == null || each < 1 || all > 1e6 || perGpu == null || perGpu < 0) {
      throw new BadInputException(
          "tput_per_gpu counts input too, and the output rate or the number of GPUs is not given; import the client's own result instead");
    }
    String config =
        row.settings(
            "tp",
            "pp",
            "pcp_size",
            "dcp_size",
            "ep",
            "dp_attention",
            "spec_decoding",
            "num_prefill_gpu",
            "prefill_hw",
            "prefill_num_workers",
            "prefill_tp",
            "prefill_ep",
            "prefill_dp_attention",
            "num_decode_gpu",
            "decode_hw",
            "decode_num_workers",
            "decode_tp",
            "decode_ep",
            "decode_dp_attention");
    ToolFigures figures =
        new ToolFigures(run)
            .add(
                "output_tokens_per_s",
                perGpu * each,
                null,
                "It is output_tput_per_gpu times the GPUs; tput_per_gpu counts input too.")
            .add(
                "tokens_per_s_per_user",
                row.figure("median_intvty"),
                null,
                "InferenceX gives 1000 / median TPOT; we divide throughput by concurrency.");
    for (String latency : List.of("ttft", "tpot", "itl", "e2e")) {
      String suffix = "_" + latency.replace("e2e", "e2el");
      figures.latency(
          latency,
          statistic ->
              ToolFigures.times(
                  row.figure(
                      (statistic == Statistic.MEAN
                              ? "mean"
                              : statistic == Statistic.P50 ? "median" : "p" + statistic.percent())
                          + suffix),
                  1e3),
          null,
          "");
    }
    List<Event> events = new ArrayList<>(figures.events(0));
    events.add(figures.totals());
    events.add(
        new RunDeclaration(
            run,
            contract
                .with(ContractKey.ACCELERATORS, Math.round(all))
                .with(ContractKey.CONFIG, config),
            0,
            false));
    return events;
  }
}
