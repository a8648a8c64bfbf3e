package dev.joulebook.ingest.importing.power;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.meters.GpuMetric;
import dev.joulebook.ingest.table.Quantity;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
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
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns the series of one reply into readings.
 *
 * @param givenBoundary with {@code givenMeter} and {@code givenUnit}, for series that do not say
 */
record SeriesReadings(
    @Nullable Boundary givenBoundary,
    @Nullable String givenMeter,
    @Nullable String givenUnit,
    Consumer<String> notes) {
  /** {@code job} tells apart two exporters of one GPU, which must never be interleaved. */
  private record Meter(String host, String name, Boundary boundary, @Nullable String job) {}

  void each(List<Series> reply, Consumer<PowerSample> readings) {
    byMeter(reply.stream().filter(series -> series.activity().isEmpty()).toList())
        .forEach((meter, series) -> samples(meter, series).forEach(readings));
  }

  private Map<Meter, List<Series>> byMeter(List<Series> all) {
    // A reply with an exporter's own metrics may hold its temperatures and limits too.
    boolean ofGpus = all.stream().anyMatch(series -> series.rank() >= 0);
    // Triton repeats what the GPU's own exporter says, under other labels.
    boolean ofExporter = all.stream().anyMatch(series -> series.rank() >= 0 && !series.isTritons());
    Map<Meter, List<Series>> meters = new LinkedHashMap<>();
    for (Series series : all) {
      if (ofExporter && series.isTritons()) {
        notes.accept(
            "ignored Triton's %s, which repeats the GPU exporter's power; for GPUs that only Triton reports, import it alone"
                .formatted(series.metric()));
      } else if (ofGpus && series.rank() < 0) {
        notes.accept(
            "ignored the metric %s, which came with GPU power; if it is power too, import it alone"
                .formatted(Words.quote(series.metric())));
      } else if (!series.gpu().isLaterPartition()) {
        Boundary boundary = series.boundary(givenBoundary);
        String name = series.meter().orElse(requireNonNullElse(givenMeter, boundary.label()));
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
  private List<PowerSample> samples(Meter meter, List<Series> all) {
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
    Integer index = all.get(0).rank() < 0 ? null : all.get(0).gpu().index();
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
                    0,
                    null,
                    null,
                    index))
        .toList();
  }
}
