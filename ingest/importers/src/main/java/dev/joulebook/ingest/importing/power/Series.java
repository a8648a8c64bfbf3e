package dev.joulebook.ingest.importing.power;

import static java.util.stream.Collectors.joining;

import dev.joulebook.ingest.holders.ActivityMetric;
import dev.joulebook.ingest.holders.GpuLabels;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.meters.GpuMetric;
import dev.joulebook.ingest.table.Quantity;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.JsonFile;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Json;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Boundary;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One series of a Prometheus reply. Label names are in lower case, as exporters have changed
 * theirs. Times ascend.
 */
record Series(Map<String, String> labels, long[] times, double[] values) {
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
  private static final Pattern PORT = Pattern.compile(":\\d+$");
  private static final Pattern UNIT_IN_NAME =
      Pattern.compile(
          ".*?_(?:(nano|micro|milli|centi|deci|kilo|mega|giga)_?)?(watts|joules|kwh|wh|watt_?hours)(?:_total)?");
  private static final Map<String, String> SYMBOLS =
      Map.of(
          "micro",
          "u",
          "milli",
          "m",
          "kilo",
          "k",
          "watts",
          "W",
          "joules",
          "J",
          "watthours",
          "Wh",
          "watt_hours",
          "Wh");

  private static Series read(@Nullable Object node) {
    Tree series = Tree.mapping(node).map(Tree::new).orElse(Tree.EMPTY);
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
    return new Series(labels, times, values).inOrder();
  }

  /** A server sends them so, but a script that saved them need not have. */
  private Series inOrder() {
    if (IntStream.range(1, times.length).allMatch(i -> times[i - 1] <= times[i])) {
      return this;
    }
    List<Integer> order =
        IntStream.range(0, times.length)
            .boxed()
            .sorted(Comparator.comparingLong(i -> times[i]))
            .toList();
    return new Series(
        labels,
        order.stream().mapToLong(i -> times[i]).toArray(),
        order.stream().mapToDouble(i -> values[i]).toArray());
  }

  /** The series of a reply, as {@link #replies} gives it. */
  static List<Series> in(Tree reply) {
    return Json.elements(reply.at("data").values().get("result")).orElse(List.of()).stream()
        .map(Series.class::cast)
        .toList();
  }

  /** Reads a file of replies, with no more of a series in memory than its numbers. */
  static JsonFile replies(InputFile file) {
    return new JsonFile(file)
        .numbers("values")
        .folding(
            node -> {
              try {
                return read(node);
              } catch (BadInputException bad) {
                throw bad.at(file);
              }
            },
            "result");
  }

  /** Negative where it has no sample at that time. */
  int indexOf(long time) {
    return times.length == 0 || time < times[0] || time > lastTime()
        ? -1
        : Arrays.binarySearch(times, time);
  }

  long lastTime() {
    return times.length == 0 ? Long.MIN_VALUE : times[times.length - 1];
  }

  GpuLabels gpu() {
    return new GpuLabels(labels);
  }

  Optional<ActivityMetric> activity() {
    return ActivityMetric.of(metric(), gpu());
  }

  /** Whether it is from NVIDIA's or AMD's exporter, whose labels say who holds the GPU. */
  boolean isOfGpuExporter() {
    return activity().isPresent()
        || gpuMetric().filter(known -> !known.equals(GpuMetric.TRITON)).isPresent();
  }

  String metric() {
    return labels.getOrDefault("__name__", "");
  }

  /** Empty for a metric of any other exporter. */
  Optional<GpuMetric> gpuMetric() {
    return GpuMetric.among(GpuMetric.ALL, metric(), labels);
  }

  /** The place of its metric among the GPU exporters', of which the best come first; or -1. */
  int rank() {
    return gpuMetric().map(GpuMetric.ALL::indexOf).orElse(-1);
  }

  boolean isTritons() {
    return gpuMetric().filter(GpuMetric.TRITON::equals).isPresent();
  }

  /** Every MIG slice repeats its whole GPU, a little differently; the first is kept. */
  String slice() {
    return label("gpu_i_id").orElse("");
  }

  String host() {
    return label(HOST_LABELS.toArray(String[]::new))
        .map(host -> PORT.matcher(host).replaceFirst(""))
        .orElse(Intake.UNNAMED);
  }

  Optional<String> meter() {
    if (rank() >= 0) {
      return gpu().meter();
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
    Optional<GpuMetric> known = gpuMetric();
    if (known.isPresent()) {
      return known.get().unit();
    }
    Matcher inName = UNIT_IN_NAME.matcher(metric());
    if (given == null && !inName.matches()) {
      throw new BadInputException(
          Code.AMBIGUOUS,
          "the name of the series %s gives no unit; give one with --unit, such as W or kWh"
              .formatted(Words.quote(metric())));
    }
    return given != null
        ? given
        : Stream.of(inName.group(1), inName.group(2))
            .filter(Objects::nonNull)
            .map(word -> SYMBOLS.getOrDefault(word, word))
            .collect(joining());
  }

  /** On Grace Hopper the energy counter covers the whole module, CPU included. */
  Boundary boundary(@Nullable Boundary given) {
    if (rank() >= 0) {
      return gpuMetric().filter(known -> known.quantity() == Quantity.ENERGY).isPresent()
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
    return gpu().first(names);
  }
}
