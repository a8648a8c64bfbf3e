package dev.joulebook.ingest.importing.power;

import dev.joulebook.ingest.gauges.GpuGauge;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.table.Column;
import dev.joulebook.ingest.table.Quantity;
import dev.joulebook.ingest.table.Sheet;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.event.PowerSample;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The columns of an {@code nvidia-smi} log that hold utilization, clocks, heat and throttling. */
record GaugeColumns(List<Found> columns) {
  /** The source of a log that names no GPU. */
  private static final String ONLY_GPU = "gpu";

  private static final String REASONS = "clocks_(event|throttle)_reasons\\.";
  private static final Map<String, String> GAUGE_BY_HEADER =
      Map.of(
          "utilization\\.gpu",
          Gauge.GPU_UTILIZATION,
          "clocks\\.(current\\.)?sm",
          Gauge.SM_CLOCK_MHZ,
          "temperature\\.gpu",
          Gauge.TEMPERATURE_C,
          REASONS
              + "(active|sw_power_cap|hw_slowdown|[hs]w_thermal_slowdown|hw_power_brake_slowdown)",
          Gauge.THROTTLED);
  private static final Pattern NUMBER =
      Pattern.compile("(\\d{1,9}(?:[.,]\\d{1,9})?) ?(?:%|MHz|C)?");
  private static final Pattern MASK = Pattern.compile("0x0*(\\p{XDigit}{1,8})");

  record Found(String gauge, Column column) {
    String field() {
      return "gauge " + column.index();
    }
  }

  /** {@code givenNames} are those of {@code --power-columns}, for a log without a header. */
  static GaugeColumns in(Sheet sheet, List<String> givenNames) {
    List<Found> found = new ArrayList<>();
    for (Column column : sheet.otherColumns()) {
      String header =
          column.index() < givenNames.size() ? givenNames.get(column.index()) : column.header();
      String name = header.replaceFirst("\\[.*", "").strip().toLowerCase(Locale.ROOT);
      GAUGE_BY_HEADER.forEach(
          (pattern, gauge) -> {
            if (name.matches(pattern)) {
              found.add(new Found(gauge, column));
            }
          });
    }
    return new GaugeColumns(found);
  }

  /** The table, with these columns among its fields. */
  Sheet addedTo(Sheet sheet) {
    Sheet wider = sheet;
    for (Found found : columns) {
      wider = wider.with(found.field(), Quantity.TEXT, found.column());
    }
    return wider;
  }

  /** A row's gauges, for the GPU and instant of its reading. A cell such as [N/A] gives none. */
  List<Gauge> of(Map<String, @Nullable Object> row, PowerSample reading) {
    String gpu = reading.meter().equals(Intake.UNNAMED) ? ONLY_GPU : reading.meter();
    Map<String, Gauge> gauges = new LinkedHashMap<>();
    for (Found found : columns) {
      GpuGauge.of(
              gpu,
              found.gauge(),
              value(found.gauge(), String.valueOf(row.get(found.field())).strip()))
          .ifPresent(
              // Any one of the reasons throttles.
              value ->
                  gauges.merge(
                      found.gauge(),
                      value.at(reading.host(), reading.sampledAt()),
                      (one, other) -> one.value() >= other.value() ? one : other));
    }
    return List.copyOf(gauges.values());
  }

  private static double value(String gauge, String cell) {
    if (gauge.equals(Gauge.THROTTLED)) {
      Matcher mask = MASK.matcher(cell);
      if (mask.matches()) {
        return GpuGauge.throttled((double) Long.parseLong(mask.group(1), 16));
      }
      return cell.equalsIgnoreCase("Active")
          ? 1
          : cell.equalsIgnoreCase("Not Active") ? 0 : Double.NaN;
    }
    Matcher number = NUMBER.matcher(cell);
    return number.matches()
        ? Double.parseDouble(number.group(1).replace(',', '.'))
            / (gauge.equals(Gauge.GPU_UTILIZATION) ? 100 : 1)
        : Double.NaN;
  }
}
