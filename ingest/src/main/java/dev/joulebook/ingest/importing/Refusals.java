package dev.joulebook.ingest.importing;

import dev.joulebook.ingest.importing.power.NvidiaSmi;
import dev.joulebook.ingest.text.InputFile;
import java.util.Optional;
import java.util.stream.Stream;

/** Why a file that no importer claims is of no use, as nearly as its start tells. */
final class Refusals {
  private static final String COLLECT =
      "a snapshot with no time axis; log it over time with: joulebook collect ";

  private Refusals() {}

  static String reason(InputFile file, boolean power, ImportOptions options) {
    return known(file).orElseGet(() -> unknown(file, power, options));
  }

  private static Optional<String> known(InputFile file) {
    String first = file.head().get(0).text();
    if (file.mentions("<nvidia_smi_log", "NVSMI LOG", "| NVIDIA-SMI ")
        || (first.contains("power.draw") && !first.contains("timestamp"))) {
      return Optional.of(
          "nvidia-smi's output, but a snapshot or without timestamps, so it has no time axis; log power with: "
              + NvidiaSmi.COMMAND);
    }
    if (file.head().stream().anyMatch(line -> line.text().startsWith("DCGM_FI_"))) {
      return Optional.of(
          "one scrape of dcgm-exporter, "
              + COLLECT
              + "--dcgm URL, or fetch its history with import --prometheus");
    }
    if (first.startsWith("# HELP ") || first.startsWith("# TYPE ")) {
      return Optional.of("one scrape of a Prometheus exporter, " + COLLECT + "--meters FILE");
    }
    if (file.hasKeys("@odata.type") || file.hasKeys("@odata.id")) {
      return Optional.of("one reply of a Redfish device, " + COLLECT + "--meters FILE");
    }
    if (file.isJson() && file.mentions("\"apower\"", "\"meters\"", "\"StatusSNS\"")) {
      return Optional.of("one reply of a smart plug, " + COLLECT + "--meters FILE");
    }
    if (first.contains("ContextTokens")
        || file.hasKeys("timestamp", "input_length", "output_length")) {
      return Optional.of("a trace of arrivals, with no outcomes; replay it with bench");
    }
    if (file.mentions(":::MLLOG")) {
      return Optional.of(
          file.mentions("interconnect_power_est")
              ? "an estimate of the network's power, and only measurements count as energy; import the node logs"
              : "a training run's log, with no requests and no power readings; import the node logs");
    }
    if (file.hasKeys("load_summary", "successes")) {
      return Optional.of(
          "inference-perf's copy of the server's own metrics, and no run; import the lifecycle reports");
    }
    if (file.name()
            .matches("config\\.yaml|report\\.txt|sample_idx_map\\.json|final_snapshot\\.json")
        && Stream.of(
                "events.jsonl", "../events.jsonl", "result_summary.json", "../result_summary.json")
            .anyMatch(name -> file.sibling(name).isPresent())) {
      return Optional.of(
          "describes an Endpoints run, or repeats its summary; import the run's folder");
    }
    if (file.name().matches("(client|server)\\.json")
        && file.path().toAbsolutePath().toString().matches(".*/power/[^/]+")) {
      return Optional.of(
          "the record of an MLPerf meter's session, with no readings; import the run's folder");
    }
    if (first.startsWith("data: ") || first.startsWith("HTTP/")) {
      return Optional.of("one reply of a server, with no times; measure the server with bench");
    }
    if (file.hasKeys("system_name")
        || file.hasKeys("system_desc_id")
        || file.name().equals("point.yaml")) {
      return Optional.of(
          "describes an MLPerf system or point, and holds no result; import the folder that has both");
    }
    return Optional.empty();
  }

  private static String unknown(InputFile file, boolean power, ImportOptions options) {
    if (options.format() != null && !power && !options.format().endsWith("csv")) {
      return "not in the format %s; leave out --from to have it detected"
          .formatted(options.format());
    }
    if (file.isJson() || file.head().get(0).text().stripLeading().startsWith("[")) {
      return power
          ? "JSON, but no power log of a known format; see docs/importing.md"
          : "JSON, but neither Joulebook events (objects with a type) nor the results of a known tool; see docs/importing.md";
    }
    if (!(power ? options.powerColumns() : options.columns()).isEmpty()) {
      return "no row has times where %s puts them; check the order of the names, and give power logs with --power"
          .formatted(power ? "--power-columns" : "--columns");
    }
    if (NvidiaSmi.isRow(file.head().get(0))) {
      return "nvidia-smi's CSV without a header, and its units do not show which column is the power drawn; give its --query-gpu list as --power-columns";
    }
    if (power) {
      return "no header with sampled_at and watts or joules_total; name the columns with --power-columns";
    }
    return "not %s; a table needs a header with sent_at and ended_at, or sampled_at and watts, or else --columns or --power-columns"
        .formatted(
            options.format() == null ? "a known format" : "in the format " + options.format());
  }
}
