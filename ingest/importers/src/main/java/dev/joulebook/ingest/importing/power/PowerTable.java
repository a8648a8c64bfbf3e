package dev.joulebook.ingest.importing.power;

import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.table.Column;
import dev.joulebook.ingest.table.Quantity;
import dev.joulebook.ingest.table.Sheet;
import dev.joulebook.model.Fields;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.GpuUuid;
import dev.joulebook.model.event.PowerSample;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A power log's table, with what is known of its columns.
 *
 * @param channels the readings in each row
 * @param devices the columns that, beside {@code meter}, tell its meters apart
 * @param ofGpus whether a GPU vendor's tool wrote it
 * @param polled whether its GPUs are known only by their place in each poll
 */
record PowerTable(
    Sheet sheet, List<Channel> channels, List<Column> devices, boolean ofGpus, boolean polled) {
  private static final String GPU_INDEX = "gpu_index";
  private static final Pattern INDEX_HEADER =
      Pattern.compile("(?i)index|gpu([ _]?(index|idx|id))?");
  private static final Pattern INDEX = Pattern.compile("\\d{1,4}");

  /** The fields that hold one meter's values; {@code meter} is empty where a row has only one. */
  record Channel(String meter, String watts, String joules) {
    static final Channel ONLY = new Channel("", "watts", "joules_total");

    static Channel of(String meter) {
      return new Channel(meter, "watts of " + meter, "joules of " + meter);
    }
  }

  /** Reads each of these columns as its meter's watts or joules. */
  PowerTable withMeters(List<MeterColumns.Metered> columns) {
    boolean one = MeterColumns.meters(columns).size() == 1;
    Sheet changed = sheet.without("watts").without("joules_total");
    List<Channel> all = new ArrayList<>();
    for (MeterColumns.Metered each : columns) {
      Channel channel = one ? Channel.ONLY : Channel.of(each.meter());
      String field = each.quantity() == Quantity.POWER ? channel.watts() : channel.joules();
      changed = changed.with(field, each.quantity(), each.column());
      all.add(channel);
    }
    return new PowerTable(changed, all.stream().distinct().toList(), devices, ofGpus, polled);
  }

  /** Makes a column part of each meter's name. */
  PowerTable withDevice(Column column) {
    return new PowerTable(
        sheet.with(column.key(), Quantity.TEXT, column).loggedBy(List.of(column.key())),
        channels,
        Stream.concat(devices.stream(), Stream.of(column))
            .sorted(Comparator.comparingInt(Column::index))
            .toList(),
        ofGpus,
        polled);
  }

  /** Where UUIDs name the meters, reads the column that numbers the same GPUs. */
  PowerTable withGpuIndex() {
    List<String> meters = sheet.firstCells("meter");
    for (Column column : sheet.otherColumns()) {
      if (INDEX_HEADER.matcher(column.header().strip()).matches()) {
        Sheet indexed = sheet.with(GPU_INDEX, Quantity.TEXT, column);
        // The index of pandas numbers rows, so one GPU has many.
        if (meters.stream().anyMatch(PowerTable::isUuid)
            && Set.copyOf(indexed.firstCells(GPU_INDEX)).size() <= Set.copyOf(meters).size()) {
          return on(indexed);
        }
      }
    }
    return this;
  }

  PowerTable on(Sheet changed) {
    return new PowerTable(changed, channels, devices, ofGpus, polled);
  }

  /** A function from a row's values to its readings, good for one pass over the rows. */
  Function<Map<String, @Nullable Object>, List<PowerSample>> rows(Intake intake) {
    Optional<NvidiaSmi.Polls> polls = polled ? NvidiaSmi.Polls.in(sheet) : Optional.empty();
    return values -> {
      Fields fields = intake.fields(values);
      if (ofGpus && AmdSmi.isPartOfAnother(values)) {
        return List.of();
      }
      if (ofGpus && intake.group().boundary() == null) {
        values.putIfAbsent("boundary", Boundary.GPU.label());
      }
      if (polls.isPresent()) {
        values.put("meter", polls.get().meter(fields.required("sampled_at", fields::time)));
      }
      for (String name : List.of("host", "meter")) {
        if (sheet.has(name)) {
          fields.required(name, fields::name);
        }
      }
      // nvidia-smi has a hostname field, which most drivers leave as [N/A].
      if (ofGpus && String.valueOf(values.get("host")).startsWith("[")) {
        values.remove("host");
      }
      String meter = fields.raw("meter") == null ? intake.group().meter() : fields.name("meter");
      for (Column device : devices) {
        meter = within(meter, fields.required(device.key(), fields::name));
      }
      List<PowerSample> readings = new ArrayList<>(channels.size());
      for (Channel channel : channels) {
        Object watts = fields.raw(channel.watts());
        Object joules = fields.raw(channel.joules());
        values.put("meter", channel.meter().isEmpty() ? meter : within(meter, channel.meter()));
        // A meter that reports nothing must still be seen, or the others would pass for the whole.
        values.put("watts", watts == null && joules == null ? (Object) Double.NaN : watts);
        values.put("joules_total", joules);
        PowerSample reading = PowerTableImporter.sample(values, intake);
        readings.add(reading.ofGpu(gpuIndex(reading.meter(), fields.raw(GPU_INDEX))));
      }
      return readings;
    };
  }

  private static boolean isUuid(String meter) {
    return meter.startsWith("GPU-") || GpuUuid.matches(meter);
  }

  private static @Nullable Integer gpuIndex(String meter, @Nullable Object cell) {
    return cell != null && INDEX.matcher(cell.toString()).matches() && isUuid(meter)
        ? Integer.valueOf(cell.toString())
        : null;
  }

  private static String within(@Nullable String outer, String inner) {
    return outer == null ? inner : outer + "/" + inner;
  }
}
