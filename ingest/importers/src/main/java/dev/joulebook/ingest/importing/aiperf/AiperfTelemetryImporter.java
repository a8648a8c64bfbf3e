package dev.joulebook.ingest.importing.aiperf;

import dev.joulebook.ingest.importing.ImportOptions;
import dev.joulebook.ingest.importing.Importer;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.Fields;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.PowerSample;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** AIPerf's GPU telemetry: a line per GPU, exporter and scrape. */
public final class AiperfTelemetryImporter implements Importer {
  private static final List<String> WATTS =
      List.of("gpu_power_usage", "nvidia_power_usage", "amd_power");
  private static final List<String> MEGAJOULES =
      List.of("energy_consumption", "nvidia_energy_consumption", "amd_energy_consumption");

  @Override
  public String name() {
    return "aiperf-telemetry";
  }

  @Override
  public boolean readsPower() {
    return true;
  }

  @Override
  public boolean recognises(InputFile file, ImportOptions options) {
    return file.hasObjectLineWith("telemetry_data", "timestamp_ns");
  }

  @Override
  public void read(InputFile file, Intake intake) {
    TelemetryGauges gauges = new TelemetryGauges();
    intake.eachLine(
        file,
        line -> {
          Tree row = Tree.parse(line.text());
          Fields fields = row.fields();
          Fields data = row.at("telemetry_data").fields();
          Double watts = first(data, WATTS);
          Double megajoules = first(data, MEGAJOULES);
          // Its hostname is the exporter's container, and differs between two exporters of one GPU.
          PowerSample reading =
              new PowerSample(
                      Intake.UNNAMED,
                      fields.required("gpu_uuid", fields::name),
                      Boundary.GPU,
                      fields.required("timestamp_ns", fields::time),
                      watts == null && megajoules == null ? Double.valueOf(Double.NaN) : watts,
                      megajoules == null ? null : megajoules * 1e6,
                      source(fields),
                      0)
                  .ofGpu(index(row));
          intake.acceptForRuns(file, reading);
          gauges
              .of(reading, row.at("telemetry_data"))
              .forEach(gauge -> intake.acceptForRuns(file, gauge));
        });
  }

  private static @Nullable Integer index(Tree row) {
    String index = String.valueOf(row.text("gpu_index"));
    return index.matches("\\d{1,4}") ? Integer.valueOf(index) : null;
  }

  private static @Nullable String source(Fields fields) {
    String url = fields.name(fields.raw("dcgm_url") == null ? "telemetry_source_url" : "dcgm_url");
    return url == null ? null : url.replaceFirst("//[^/]*@", "//");
  }

  private static @Nullable Double first(Fields data, List<String> names) {
    return names.stream().map(data::reading).filter(Objects::nonNull).findFirst().orElse(null);
  }
}
