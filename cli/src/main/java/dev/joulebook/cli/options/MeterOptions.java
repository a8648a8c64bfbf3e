package dev.joulebook.cli.options;

import dev.joulebook.ingest.gauges.GaugeFormula;
import dev.joulebook.ingest.meters.MeterList;
import dev.joulebook.ingest.meters.MeterSource;
import dev.joulebook.ingest.meters.ServerMetrics;
import dev.joulebook.ingest.meters.UsageCounters;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fields;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say which meters this host has. */
public final class MeterOptions {
  @Option(
      names = "--meters",
      paramLabel = "FILE",
      description = "This host's meters, in YAML (default: detect NVML and RAPL).")
  public @Nullable Path file;

  @Option(names = "--dcgm", paramLabel = "URL", description = "Read a dcgm-exporter.")
  List<String> dcgm = new ArrayList<>();

  @Option(names = "--amd", paramLabel = "URL", description = "Read AMD's device-metrics-exporter.")
  List<String> amd = new ArrayList<>();

  @Option(
      names = "--server-metrics",
      paramLabel = "URL",
      description =
          "Read the queue, KV cache and other gauges of vLLM, SGLang, llama.cpp or TensorRT-LLM.")
  public List<String> serverMetrics = new ArrayList<>();

  @Option(
      names = "--gauge",
      paramLabel = "NAME=METRIC",
      description =
          "Keep another of the server's metrics as a gauge; also METRIC / 100, rate(COUNTER) or COUNTER / COUNTER.")
  public List<String> gauges = new ArrayList<>();

  @Option(
      names = "--host",
      paramLabel = "NAME",
      description = "The name by which runs know this host (default: its host name).")
  public @Nullable String host;

  public boolean areNamed() {
    return file != null || !dcgm.isEmpty() || !amd.isEmpty();
  }

  public List<MeterSource> sources(Consumer<String> notes) throws InterruptedException {
    return sources(notes, server -> {});
  }

  /** Also gives {@code servers} those whose usage the file asks for. */
  public List<MeterSource> sources(Consumer<String> notes, Consumer<UsageCounters> servers)
      throws InterruptedException {
    String name = Fields.nameOf("--host", host);
    List<MeterSource> sources =
        new ArrayList<>(file == null ? List.of() : MeterList.read(file, name, servers));
    // Short cuts are on the same host as the file's meters.
    String same = name == null && !sources.isEmpty() ? sources.get(0).host() : name;
    dcgm.forEach(url -> sources.add(MeterList.shortCut("dcgm", url, same)));
    amd.forEach(url -> sources.add(MeterList.shortCut("amd", url, same)));
    return !areNamed() ? MeterList.detect(name, notes) : sources;
  }

  /** The servers whose gauges are read. They are on the same host as these meters. */
  public List<ServerMetrics> servers(List<MeterSource> sources) {
    String name =
        host == null && !sources.isEmpty() ? sources.get(0).host() : Fields.nameOf("--host", host);
    List<GaugeFormula> formulas = gauges.stream().map(GaugeFormula::parse).toList();
    List<ServerMetrics> servers =
        new ArrayList<>(file == null ? List.of() : MeterList.serverMetrics(file, formulas, name));
    String same = name == null && !servers.isEmpty() ? servers.get(0).host() : name;
    serverMetrics.forEach(url -> servers.add(MeterList.serverMetrics(url, formulas, same)));
    if (servers.isEmpty() && !formulas.isEmpty()) {
      throw new BadInputException(
          "--gauge maps a server's metric; give its address with --server-metrics");
    }
    return servers;
  }
}
