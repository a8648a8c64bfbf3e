package dev.joulebook.ingest.importing.vllm;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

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
import java.util.stream.Stream;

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
    // Across nodes, output is per decoding GPU; on one node, per GPU of the tensor-parallel group.
    Double decoding = row.figure("num_decode_gpu");
    Double all =
        decoding == null
            ? row.figure("tp")
            : Double.valueOf(decoding + requireNonNullElse(row.figure("num_prefill_gpu"), 0.0));
    Double each = decoding != null && decoding > 0 ? decoding : all;
    boolean otherSplits =
        decoding == null
            && Stream.of("pp", "pcp_size")
                .map(row::figure)
                .anyMatch(size -> size != null && size > 1);
    Double perGpu = row.figure("output_tput_per_gpu");
    if (otherSplits
        || each == null
        || all == null
        || each < 1
        || all > 1e6
        || perGpu == null
        || perGpu < 0) {
      throw new BadInputException(
          "tput_per_gpu counts input too, and the output rate or the number of GPUs is not given; import the client's own result instead");
    }
    String config =
        Stream.of("tp", "ep", "dp_attention", "spec_decoding", "num_prefill_gpu", "num_decode_gpu")
            .filter(key -> row.text(key) != null)
            .map(key -> key + "=" + row.text(key))
            .collect(joining(" "));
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
