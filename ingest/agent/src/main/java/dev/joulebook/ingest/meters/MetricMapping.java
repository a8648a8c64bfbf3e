package dev.joulebook.ingest.meters;

import dev.joulebook.ingest.config.Keys;
import dev.joulebook.ingest.table.Quantity;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Boundary;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Any one metric, in the unit and at the boundary that the user gives. */
final class MetricMapping implements Exporter.Mapping {
  private final String metric;
  private final boolean counter;
  private final double factor;
  private final Boundary boundary;
  private final Map<String, String> labels;
  private final @Nullable String meterLabel;
  private final String name;

  MetricMapping(SourceConfig entry, String name) {
    this.name = name;
    metric = Keys.require("metric", entry.metric());
    String unit = Keys.require("unit", entry.unit());
    counter = Quantity.ENERGY.hasUnit(unit.toLowerCase(Locale.ROOT));
    factor = (counter ? Quantity.ENERGY : Quantity.POWER).factor(unit).doubleValue();
    boundary = Boundary.named(Keys.require("boundary", entry.boundary()));
    labels = entry.labelValues();
    meterLabel = entry.meterLabel();
  }

  @Override
  public boolean wants(String other) {
    return metric.equals(other);
  }

  @Override
  public List<Reading> readings(List<Scrape.Sample> samples) throws DeviceException {
    Map<String, Reading> readings = new TreeMap<>();
    for (Scrape.Sample sample : samples) {
      if (labels.entrySet().stream()
          .allMatch(want -> want.getValue().equals(label(sample, want.getKey())))) {
        String meter = meterLabel == null ? name : name + ":" + label(sample, meterLabel);
        double value = sample.value() * factor;
        if (readings.put(
                meter, Reading.of(meter, boundary, counter ? null : value, counter ? value : null))
            != null) {
          throw new DeviceException(
              "%s has several series for one meter; choose one with labels, or tell them apart with meter_label (it has %s)"
                  .formatted(metric, Words.some(sample.labels().keySet())));
        }
      }
    }
    return List.copyOf(readings.values());
  }

  @Override
  public String lookedFor() {
    return metric + (labels.isEmpty() ? "" : " with " + labels);
  }

  private static String label(Scrape.Sample sample, String name) {
    return sample.label(name.toLowerCase(Locale.ROOT)).orElse("");
  }
}
