package dev.joulebook.ingest.importing.power;

import static java.util.stream.Collectors.joining;

import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.ingest.text.YamlFile;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Json;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Boundary;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One series of a Prometheus reply. Label names are in lower case, as exporters have changed
 * theirs.
 */
record Series(Map<String, String> labels, long[] times, double[] values) {
  /** The metrics of NVIDIA's and AMD's exporters; of those that give watts, the best come first. */
  static final List<String> KNOWN =
      List.of(
          "DCGM_FI_DEV_POWER_USAGE",
          "DCGM_FI_DEV_BOARD_POWER_WATTS",
          "DCGM_FI_DEV_POWER_USAGE_INSTANT",
          "DCGM_FI_DEV_BOARD_POWER_RAW_WATTS",
          "DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION",
          "gpu_power_usage",
          "gpu_package_power",
          "gpu_average_package_power",
          "gpu_energy_consumed");

  private static final List<String> HOST_LABELS =
      List.of("hostname", "host", "node", "nodename", "instance");
  private static final Set<String> NOT_OF_THE_METER =
      Set.of(
          "__name__",
          "job",
          "pod",
          "namespace",
          "container",
          "service",
          "endpoint",
          "prometheus",
          "prometheus_replica");
  private static final Pattern UNIT_IN_NAME =
      Pattern.compile(
          ".*?_(milliwatts|kilowatts|watts|microjoules|millijoules|joules|kwh|wh|watt_?hours)(_total)?");
  private static final Map<String, String> UNITS =
      Map.of(
          "milliwatts",
          "mW",
          "kilowatts",
          "kW",
          "microjoules",
          "uJ",
          "millijoules",
          "mJ",
          "watthours",
          "Wh",
          "watt_hours",
          "Wh");

  static Series read(@Nullable Object node) {
    Tree series = YamlFile.mapping(node).map(Tree::new).orElse(Tree.EMPTY);
    Map<String, String> labels = new TreeMap<>();
    series
        .at("metric")
        .values()
        .forEach(
            (name, value) ->
                labels.put(
                    name.toLowerCase(Locale.ROOT), Words.shorten(String.valueOf(value), 200)));
    List<?> points = Json.elements(series.values().get("values")).orElse(List.of());
    long[] times = new long[points.size()];
    double[] values = new double[points.size()];
    for (int i = 0; i < times.length; i++) {
      if (!(points.get(i) instanceof double[] point)
          || point.length != 2
          || !Double.isFinite(point[0])) {
        throw new BadInputException(
            Code.MALFORMED, "a sample is not [time, value]; save Prometheus's reply as it came");
      }
      times[i] = Times.fromUnix(Math.round(point[0] * 1e3));
      values[i] = point[1];
    }
    return new Series(labels, times, values);
  }

  String metric() {
    return labels.getOrDefault("__name__", "");
  }

  /** The place of its metric among {@link #KNOWN}, or -1. AMD's names may have a prefix. */
  int rank() {
    return IntStream.range(0, KNOWN.size())
        .filter(i -> metric().endsWith(KNOWN.get(i)))
        .findFirst()
        .orElse(-1);
  }

  /** Every MIG slice repeats its whole GPU, a little differently; the first is kept. */
  String slice() {
    return label("gpu_i_id").orElse("");
  }

  /** Only the first partition of an AMD GPU carries its power; the others say zero. */
  boolean isLaterPartition() {
    return label("gpu_partition_id", "partition_id").orElse("0").matches("[1-9]\\d*");
  }

  String host() {
    return label(HOST_LABELS.toArray(String[]::new))
        .map(host -> host.replaceFirst(":\\d+$", ""))
        .orElse(Intake.UNNAMED);
  }

  /** A GPU is known by its identity alone, because its pod labels change while it runs. */
  Optional<String> meter() {
    if (rank() >= 0) {
      return label("uuid", "gpu_uuid", "gpu", "gpu_id", "serial_number");
    }
    // Where another label names the host, the instance is what tells its devices apart.
    boolean apart = label("hostname", "host", "node", "nodename").isPresent();
    String rest =
        labels.entrySet().stream()
            .filter(
                label ->
                    !NOT_OF_THE_METER.contains(label.getKey())
                        && (!HOST_LABELS.contains(label.getKey())
                            || (apart && label.getKey().equals("instance"))))
            .map(Map.Entry::getValue)
            .collect(joining(":"));
    return rest.isBlank() ? Optional.empty() : Optional.of(Words.shorten(rest, 200));
  }

  String unit(@Nullable String given) {
    if (rank() >= 0) {
      return metric().endsWith("ENERGY_CONSUMPTION")
          ? "mJ"
          : metric().endsWith("energy_consumed") ? "uJ" : "W";
    }
    Matcher inName = UNIT_IN_NAME.matcher(metric());
    if (given == null && !inName.matches()) {
      throw new BadInputException(
          Code.AMBIGUOUS,
          "the name of the series %s gives no unit; give one with --unit, such as W or kWh"
              .formatted(Words.quote(metric())));
    }
    return given != null ? given : UNITS.getOrDefault(inName.group(1), inName.group(1));
  }

  /** On Grace Hopper the energy counter covers the whole module, CPU included. */
  Boundary boundary(@Nullable Boundary given) {
    if (rank() >= 0) {
      return metric().endsWith("ENERGY_CONSUMPTION")
              && label("modelname").orElse("").contains("GH200")
          ? Boundary.MODULE
          : Boundary.GPU;
    }
    if (given == null) {
      throw new BadInputException(
          Code.AMBIGUOUS,
          "the series %s does not say what its meter encloses; give --boundary gpu, cpu, module, node_dc or wall"
              .formatted(Words.quote(metric())));
    }
    return given;
  }

  boolean overlaps(Series other) {
    return times.length > 0
        && other.times.length > 0
        && times[0] < other.times[other.times.length - 1]
        && other.times[0] < times[times.length - 1];
  }

  Optional<String> label(String... names) {
    return Arrays.stream(names)
        .map(labels::get)
        .filter(text -> text != null && !text.isBlank())
        .findFirst();
  }
}
