package dev.joulebook.dashboards.answers;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import dev.joulebook.dashboards.labels.CurveLabels;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Json;
import dev.joulebook.model.event.Gauge;
import dev.joulebook.model.result.FlagCode;
import dev.joulebook.warehouse.Database;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Says what limits the throughput where a curve bends. A limit shows once the load exceeds it, so
 * the evidence is that of the next load beyond the knee.
 */
final class ThroughputLimit {
  /** A latency that grows by less than this has stayed about the same. */
  private static final double GROWTH = 1.25;

  private static final String GAUGES =
      """
      SELECT name, avg(mean) AS mean, min(min) AS min, max(max) AS max FROM run_gauges
      WHERE run IN (SELECT unnest(from_json(?, '["VARCHAR"]'))) GROUP BY name""";

  private final Row knee;
  private final Row beyond;
  private final Map<String, Row> gauges = new HashMap<>();

  private ThroughputLimit(Database database, Row knee, Row beyond) {
    this.knee = knee;
    this.beyond = beyond;
    for (Fields gauge : database.query(GAUGES, Json.write(beyond.list("runs"))).named()) {
      gauges.put(gauge.required("name", gauge::text), new Row(gauge));
    }
  }

  /** A sentence for each line along load that has a knee, or else a saturated point. */
  static List<String> of(Database database, AnsweredQuery points, CurveLabels labels) {
    List<String> sentences = new ArrayList<>();
    for (List<Row> line : lines(points)) {
      int bend =
          IntStream.concat(
                  IntStream.range(0, line.size() - 1).filter(i -> line.get(i).is("knee")),
                  IntStream.range(0, line.size() - 1).filter(i -> line.get(i + 1).is("saturated")))
              .findFirst()
              .orElse(-1);
      if (bend >= 0) {
        Row knee = line.get(bend);
        sentences.add(
            "Past %s%s%s, %s"
                .formatted(
                    knee.is("knee") ? "the knee at " : "",
                    labels.point(knee.fields()),
                    labels.hasSeveralCurves() ? " of " + labels.curve(knee.text("curve")) : "",
                    new ThroughputLimit(database, knee, line.get(bend + 1)).finding(labels)));
      }
    }
    return sentences;
  }

  /** As in _on_lines, a curve is one line unless several of its points share a load. */
  private static List<List<Row>> lines(AnsweredQuery points) {
    List<List<Row>> lines = new ArrayList<>();
    for (List<Row> curve :
        grouped(
            points.where(point -> point.is("comparable") && point.has("load_level")),
            point -> List.of(point.text("curve"), point.text("load")))) {
      boolean one =
          curve.stream().map(point -> point.number("load_level")).distinct().count()
              == curve.size();
      lines.addAll(one ? List.of(curve) : grouped(curve, ThroughputLimit::setupWithoutLoad));
    }
    return lines;
  }

  private static Collection<List<Row>> grouped(List<Row> points, Function<Row, Object> key) {
    return points.stream()
        .sorted(Comparator.comparingDouble(point -> point.number("load_level")))
        .collect(groupingBy(key, LinkedHashMap::new, toList()))
        .values();
  }

  private static Object setupWithoutLoad(Row point) {
    Map<String, @Nullable Object> setup = new HashMap<>(Json.readObject(point.text("setup")));
    setup.keySet().removeAll(Set.of("concurrency", "rate_per_s"));
    return Json.write(new TreeMap<>(setup));
  }

  private String finding(CurveLabels labels) {
    List<String> flags = beyond.list("flags");
    List<String> causes = new ArrayList<>();
    if (flags.contains(FlagCode.CLIENT_BOUND.name())) {
      causes.add("the load generator, which fell behind");
    }
    if (beyond.number("ok_share_mean") < knee.number("ok_share_mean") - 0.05) {
      causes.add(
          "failures"
              + evidence(
                  beyond.formatted("%.0f%% of requests are answered", "ok_share_mean", 100)));
    }
    String waiting = gauge(Gauge.REQUESTS_WAITING, "%.1f requests wait", "mean", 1);
    if (flags.contains(FlagCode.KV_CACHE_FULL.name())) {
      // The queue is then the full cache's doing.
      causes.add(
          "a full KV cache"
              + evidence(
                  gauge(Gauge.KV_CACHE_USAGE, "%.0f%% in use", "mean", 100),
                  gauge(Gauge.PREEMPTIONS, "%.2f preemptions a second", "mean", 1),
                  waiting));
    } else if (flags.contains(FlagCode.SERVER_QUEUEING.name())) {
      causes.add(
          "how many requests the server runs at once"
              + evidence(gauge(Gauge.REQUESTS_RUNNING, "at most %.0f run", "max", 1), waiting));
    }
    if (flags.contains(FlagCode.GPU_THROTTLED.name())) {
      causes.add(
          "GPU throttling"
              + evidence(
                  gauge(Gauge.THROTTLED, "%.0f%% of the time", "mean", 100),
                  gauge(Gauge.SM_CLOCK_MHZ, "down to %.0f MHz", "min", 1),
                  gauge(Gauge.TEMPERATURE_C, "up to %.0f C", "max", 1)));
    }
    return causes.isEmpty()
        ? fromLatencies()
        : "throughput is limited by %s, as measured at %s."
            .formatted(String.join(" and by ", causes), labels.point(beyond.fields()));
  }

  /** Which latency takes up the extra load is a hint, and is worded as one. */
  private String fromLatencies() {
    double ttft = beyond.number("ttft_p50_ms_mean") / knee.number("ttft_p50_ms_mean");
    double tpot = beyond.number("tpot_p50_ms_mean") / knee.number("tpot_p50_ms_mean");
    String hint =
        tpot >= GROWTH
            ? "every answer slows (median TPOT %s times), which suggests that decoding is the limit."
                .formatted(times(tpot))
            : ttft >= GROWTH && tpot < GROWTH
                ? "requests wait longer to start (median TTFT %s times) and then run no slower, which suggests a queue."
                    .formatted(times(ttft))
                : "the latencies do not show what limits the throughput.";
    return hint
        + (gauges.containsKey(Gauge.REQUESTS_WAITING)
            ? " The gauges show no standing queue, full cache or throttling."
            : " To measure the cause, record the server's gauges with --server-metrics.");
  }

  private String gauge(String name, String pattern, String statistic, double scale) {
    Row gauge = gauges.get(name);
    return gauge == null ? "" : gauge.formatted(pattern, statistic, scale);
  }

  private static String evidence(String... facts) {
    String known = Arrays.stream(facts).filter(fact -> !fact.isEmpty()).collect(joining(", "));
    return known.isEmpty() ? "" : " (" + known + ")";
  }

  private static String times(double ratio) {
    return String.format(Locale.ROOT, "%.1f", ratio);
  }
}
