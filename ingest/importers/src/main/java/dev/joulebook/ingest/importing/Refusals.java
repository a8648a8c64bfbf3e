package dev.joulebook.ingest.importing;

import static java.util.stream.Collectors.joining;

import dev.joulebook.ingest.importing.calls.CallTableImporter;
import dev.joulebook.ingest.importing.power.AmdSmi;
import dev.joulebook.ingest.importing.power.NvidiaSmi;
import dev.joulebook.ingest.table.ColumnMap;
import dev.joulebook.ingest.table.Layout;
import dev.joulebook.ingest.table.Sheet;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.Words;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/** Why a file that no importer claims is of no use, as nearly as its start tells. */
final class Refusals {
  private static final String COLLECT =
      "a snapshot with no time axis; log it over time with: joulebook collect ";

  private Refusals() {}

  static String reason(
      InputFile file, boolean power, ImportOptions options, List<Importer> allowed) {
    return known(file).orElseGet(() -> unknown(file, power, options, allowed));
  }

  private static Optional<String> known(InputFile file) {
    String first = file.head().get(0).text();
    if (file.mentions("<nvidia_smi_log", "NVSMI LOG", "| NVIDIA-SMI ")
        || (first.contains("power.draw") && !first.contains("timestamp"))) {
      return Optional.of(
          "nvidia-smi's output, but a snapshot or without timestamps, so it has no time axis; log power with: "
              + NvidiaSmi.COMMAND);
    }
    if (AmdSmi.isUnreadableOutput(file)) {
      return Optional.of(
          "amd-smi's output, but without timestamps, or neither CSV nor plain JSON; log power with: "
              + AmdSmi.COMMAND);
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
    if (file.mentions("\"jobs\"") && file.mentions("\"allocation_nodes\"")) {
      return Optional.of(
          "sacct's JSON with other text before it; keep only what sacct --json prints");
    }
    if (file.mentions(":::MLLOG")) {
      return Optional.of(
          file.mentions("interconnect_power_est")
              ? "an estimate of the network's power, and only measurements count as energy; import the node logs"
              : "a training run's log, with no requests and no power readings; import the node logs");
    }
    if (file.head().get(0).isRemark() && file.mentions("\"resourceSpans\"", "\"call_type\"")) {
      return Optional.of("JSON after a comment or a Markdown fence; keep only the JSON");
    }
    if (file.hasKeys("resourceMetrics") || file.hasKeys("resourceLogs")) {
      return Optional.of(
          "OpenTelemetry's metrics or logs, and calls come from spans; export the traces");
    }
    if (file.hasKeys("data") && file.mentions("\"traceID\"")) {
      return Optional.of("Jaeger's own JSON; fetch the traces as OTLP, from its /api/v3/traces");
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

  private static String unknown(
      InputFile file, boolean power, ImportOptions options, List<Importer> allowed) {
    Map<String, Layout> layouts = new LinkedHashMap<>();
    for (Importer importer : allowed) {
      importer.layout().ifPresent(each -> layouts.put(importer.name(), each.mapped(options.map())));
    }
    // Any table with a time comes near to one of tariffs, so --site says whether it is meant as
    // one.
    if (options.format() == null && !power) {
      layouts.keySet().removeIf(name -> name.equals("tariffs") != (options.site() != null));
      layouts.remove("services");
      if (CallTableImporter.isAsked(options) && options.site() == null) {
        layouts.keySet().retainAll(Set.of(CallTableImporter.NAME));
      } else if (options.map().all().stream()
          .noneMatch(each -> each.field().matches("service|tenant"))) {
        layouts.remove(CallTableImporter.NAME);
      }
    }
    if (options.format() != null && !power && layouts.isEmpty()) {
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
    String what =
        power
            ? "not a known power log"
            : options.format() == null
                ? "not a known format"
                : "not in the format " + options.format();
    List<String> header = Sheet.likelyHeader(file);
    Optional<String> lacking = lackingColumns(header, layouts, options.map());
    if (lacking.isPresent()) {
      return what + "; " + lacking.get();
    }
    return power
        ? "no header with sampled_at and watts or joules_total; name the columns with --power-columns"
        : what
            + "; a table needs a header with sent_at and ended_at, or sampled_at and watts; name other headers with --map FIELD=COLUMN, and columns without one with --columns or --power-columns";
  }

  /** What the header lacks to be the kind of table that it comes nearest to. */
  private static Optional<String> lackingColumns(
      List<String> header, Map<String, Layout> layouts, ColumnMap map) {
    ToIntFunction<Layout> nearness = layout -> layout.found(header) - layout.lacking(header).size();
    return layouts.entrySet().stream()
        .filter(kind -> !header.isEmpty() && !kind.getValue().lacking(header).isEmpty())
        .filter(kind -> layouts.size() == 1 || nearness.applyAsInt(kind.getValue()) >= 0)
        .max(Map.Entry.comparingByValue(Comparator.comparingInt(nearness)))
        .map(kind -> lackingColumns(header, kind.getKey(), kind.getValue(), map));
  }

  private static String lackingColumns(
      List<String> header, String format, Layout layout, ColumnMap map) {
    String columns = Words.some(header.stream().map(Words::quote).toList());
    for (ColumnMap.Mapping mapping : map.all()) {
      if (layout.has(mapping) && header.stream().noneMatch(mapping::names)) {
        return "%s names none of its columns (%s)".formatted(mapping, columns);
      }
    }
    return "to read it as %s, choose among its columns (%s) with %s"
        .formatted(
            format,
            columns,
            layout.lacking(header).stream()
                .map(field -> ColumnMap.option(field, "COLUMN"))
                .collect(joining(" ")));
  }
}
