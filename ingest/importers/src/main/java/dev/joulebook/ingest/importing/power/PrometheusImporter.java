package dev.joulebook.ingest.importing.power;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.importing.ImportOptions;
import dev.joulebook.ingest.importing.Importer;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.meters.GpuMetric;
import dev.joulebook.ingest.table.Quantity;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.JsonFile;
import dev.joulebook.ingest.text.Line;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Json;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.PowerSample;
import dev.joulebook.model.event.Readings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Replies of Prometheus's query API that hold series over time, one or several in a file. */
public final class PrometheusImporter implements Importer {
  /** {@code job} tells apart two exporters of one GPU, which must never be interleaved. */
  private record Meter(String host, String name, Boundary boundary, @Nullable String job) {}

  @Override
  public String name() {
    return "prometheus";
  }

  @Override
  public boolean readsPower() {
    return true;
  }

  @Override
  public boolean recognises(InputFile file, ImportOptions options) {
    return file.hasKeys("data") && file.mentions("\"resultType\"");
  }

  @Override
  public void read(InputFile file, Intake intake) {
    JsonFile json =
        new JsonFile(file)
            .numbers("values")
            .folding(node -> intake.within(file, () -> Series.read(node)), "result");
    List<PrometheusWarning> partial = new ArrayList<>();
    json.eachObject(
        reply -> {
          PrometheusWarning.of(reply, json.line()).ifPresent(partial::add);
          if (reply.values().get("data") != null || !PrometheusWarning.isError(reply)) {
            read(reply.at("data"), file, intake);
          }
        });
    if (!partial.isEmpty()) {
      PrometheusWarning first = partial.get(0);
      BadInputException fault = first.fault(partial.size());
      if (intake.isEmpty()) {
        throw fault.at(file);
      }
      intake.reject(file, new Line(first.line()), fault);
    }
  }

  private static void read(Tree data, InputFile file, Intake intake) {
    if (!"matrix".equals(data.text("resultType"))) {
      throw new BadInputException(
          file
              + ": a snapshot, with one value of each series and no time axis; fetch the history with: joulebook import --prometheus URL --since TIME");
    }
    List<Series> all =
        Json.elements(data.values().get("result")).orElse(List.of()).stream()
            .map(Series.class::cast)
            .toList();
    intake
        .within(file, () -> byMeter(all, intake))
        .forEach(
            (meter, series) ->
                intake
                    .within(file, () -> samples(meter, series, intake.options().unit()))
                    .forEach(sample -> intake.acceptForRuns(file, sample)));
  }

  private static Map<Meter, List<Series>> byMeter(List<Series> all, Intake intake) {
    // A reply with an exporter's own metrics may hold its temperatures and limits too.
    boolean ofGpus = all.stream().anyMatch(series -> series.rank() >= 0);
    // Triton repeats what the GPU's own exporter says, under other labels.
    boolean ofExporter = all.stream().anyMatch(series -> series.rank() >= 0 && !series.isTritons());
    Map<Meter, List<Series>> meters = new LinkedHashMap<>();
    for (Series series : all) {
      if (ofExporter && series.isTritons()) {
        intake.note(
            "ignored Triton's %s, which repeats the GPU exporter's power; for GPUs that only Triton reports, import it alone"
                .formatted(series.metric()));
      } else if (ofGpus && series.rank() < 0) {
        intake.note(
            "ignored the metric %s, which came with GPU power; if it is power too, import it alone"
                .formatted(Words.quote(series.metric())));
      } else if (!series.isLaterPartition()) {
        Boundary boundary = series.boundary(intake.group().boundary());
        String name =
            series.meter().orElse(requireNonNullElse(intake.group().meter(), boundary.label()));
        meters
            .computeIfAbsent(
                new Meter(series.host(), name, boundary, series.label("job").orElse(null)),
                unused -> new ArrayList<>())
            .add(series);
      }
    }
    return meters;
  }

  /** A meter's watts and counter are series of their own, and one reading here. */
  private static List<PowerSample> samples(
      Meter meter, List<Series> all, @Nullable String givenUnit) {
    Map<Long, Double> watts = new HashMap<>();
    Map<Long, Double> joules = new HashMap<>();
    Map<Boolean, Series> others = new HashMap<>();
    SortedSet<Long> times = new TreeSet<>();
    for (Series series :
        all.stream()
            .sorted(Comparator.comparingInt(Series::rank).thenComparing(Series::slice))
            .toList()) {
      String unit = series.unit(givenUnit);
      boolean counter = Quantity.ENERGY.hasUnit(unit.toLowerCase(Locale.ROOT));
      double factor = (counter ? Quantity.ENERGY : Quantity.POWER).factor(unit).doubleValue();
      Series rival = series.rank() >= 0 ? null : others.put(counter, series);
      if (rival != null && (!rival.metric().equals(series.metric()) || rival.overlaps(series))) {
        throw new BadInputException(
            Code.AMBIGUOUS,
            "two series (%s, %s) could both be the meter %s of %s; query one of them"
                .formatted(rival.metric(), series.metric(), meter.name(), meter.host()));
      }
      GpuMetric known = series.gpuMetric().orElse(null);
      for (int i = 0; i < series.times().length; i++) {
        double raw = series.values()[i];
        Double value = known != null ? known.convert(raw) : Readings.valid(raw * factor);
        times.add(series.times()[i]);
        if (value != null) {
          (counter ? joules : watts).putIfAbsent(series.times()[i], value);
        }
      }
    }
    // A meter that says nothing must still be seen, or the others would pass for the whole.
    return times.stream()
        .map(
            time ->
                new PowerSample(
                    meter.host(),
                    meter.name(),
                    meter.boundary(),
                    time,
                    joules.containsKey(time)
                        ? watts.get(time)
                        : watts.getOrDefault(time, Double.NaN),
                    joules.get(time),
                    meter.job(),
                    0))
        .toList();
  }
}
