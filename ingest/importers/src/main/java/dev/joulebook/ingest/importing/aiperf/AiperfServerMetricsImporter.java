package dev.joulebook.ingest.importing.aiperf;

import dev.joulebook.ingest.gauges.GaugeFormula;
import dev.joulebook.ingest.gauges.ServerGauges;
import dev.joulebook.ingest.importing.ImportOptions;
import dev.joulebook.ingest.importing.Importer;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.Fields;
import dev.joulebook.model.event.Gauge;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** AIPerf's {@code server_metrics_export.jsonl}: a line per server and scrape. */
public final class AiperfServerMetricsImporter implements Importer {
  @Override
  public String name() {
    return "aiperf-server-metrics";
  }

  @Override
  public boolean recognises(InputFile file, ImportOptions options) {
    return file.hasObjectLineWith("endpoint_url", "timestamp_ns", "metrics");
  }

  @Override
  public void read(InputFile file, Intake intake) {
    Map<String, ServerGauges> servers = new HashMap<>();
    // A server that we do not know is no reason to refuse the run beside this file.
    intake.allowEmpty();
    intake.eachLine(
        file,
        line -> {
          Tree row = Tree.parse(line.text());
          Fields fields = row.fields();
          String source =
              fields
                  .required("endpoint_url", fields::name)
                  .replaceFirst("//[^/]*@", "//")
                  .replaceFirst("(?<=.)\\?.*", "");
          long at = fields.required("timestamp_ns", fields::time);
          ServerGauges server =
              servers.computeIfAbsent(source, unused -> new ServerGauges(GaugeFormula.builtIn()));
          server
              .read(at, samples(row.child("metrics"), server))
              .byName()
              .forEach(
                  (name, value) ->
                      intake.acceptForRuns(
                          file, new Gauge(Intake.UNNAMED, source, name, at, value, 0)));
        });
    if (intake.isEmpty()) {
      intake.note(file + ": has no gauge of vLLM, SGLang, llama.cpp or TensorRT-LLM");
    }
  }

  private static List<ServerGauges.Sample> samples(Tree metrics, ServerGauges server) {
    List<ServerGauges.Sample> samples = new ArrayList<>();
    for (String family : metrics.values().keySet()) {
      // A counter's family may be named without its suffix.
      String metric = server.wants(family) ? family : family + "_total";
      for (Tree series : server.wants(metric) ? metrics.each(family) : List.<Tree>of()) {
        Double value = series.figure("value");
        if (value != null) {
          samples.add(new ServerGauges.Sample(metric, series.child("labels").texts(), value));
        }
      }
    }
    return samples;
  }
}
