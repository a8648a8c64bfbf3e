package dev.joulebook.system;

import dev.joulebook.model.Json;
import dev.joulebook.model.contract.ContractKey;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.EventLimits;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Well-formed events whose values lie at, and just beyond, every edge. */
record ExtremeEvents(Random random) {
  private static final List<Object> NAMES =
      List.of(
          "a",
          "b",
          "😀".repeat(300),
          "😀".repeat(512),
          "x".repeat(512),
          "x".repeat(513),
          "e\u0301",
          "\u0958".repeat(400),
          "it's \"q\" \\ %s ${largest}",
          "\u001b[2J\nline",
          "nul\0",
          "",
          "run:a",
          "*",
          "=1+1",
          "null",
          "now()",
          "\u2028z",
          7);
  private static final List<Object> TIMES =
      List.of(
          "2000-01-01T00:00:00Z",
          "2000-01-01T00:00:07Z",
          "2000-01-01T00:03:00Z",
          "2199-12-31T23:59:50Z",
          "2199-12-31T23:59:59.999999999Z",
          "2100-02-28T23:59:59Z",
          "2100-03-01T00:00:03Z",
          0,
          Long.MAX_VALUE);
  private static final List<Object> COUNTS =
      List.of(
          0,
          1,
          2,
          Integer.MAX_VALUE,
          Integer.MAX_VALUE,
          EventLimits.LARGEST,
          EventLimits.LARGEST,
          Long.MAX_VALUE);
  private static final List<Object> NUMBERS =
      List.of(
          0, Double.MIN_VALUE, 1e-300, 1e-6, 0.5, 1, 360, 9e8, 1e12, 1e15, Double.MAX_VALUE, -1);

  /** A few events of one run, one meter or the fleet. */
  List<String> next(int number) {
    Object run = random.nextInt(3) == 0 ? pick(NAMES) : "run-" + number;
    return switch (random.nextInt(7)) {
      case 0, 1 -> {
        int requests = 1 + random.nextInt(3);
        yield Stream.of(
                Stream.of(contract(run), event("run_end", "run", run, "requests", requests)),
                IntStream.range(0, requests).mapToObj(id -> request(run, id)),
                readings("run:" + run).stream())
            .flatMap(each -> each)
            .toList();
      }
      case 2 ->
          List.of(
              contract(run),
              event(
                  "totals",
                  "run",
                  run,
                  "duration_s",
                  pick(NUMBERS),
                  "attempts",
                  pick(COUNTS),
                  "ok_requests",
                  maybe(COUNTS),
                  "output_tokens",
                  pick(COUNTS),
                  "ttft_p95_ms",
                  maybe(NUMBERS),
                  "tpot_p50_ms",
                  maybe(NUMBERS)),
              event(
                  "reported_figure",
                  "run",
                  run,
                  "name",
                  "output_tokens_per_s",
                  "reported",
                  pick(NUMBERS)),
              event("run_end", "run", run, "requests", 0));
      case 3 -> readings(pick(NAMES));
      case 4 -> {
        List<Object> span = span();
        yield List.of(
            event(
                "usage",
                "team",
                pick(NAMES),
                "model",
                "m",
                "source",
                "s" + number,
                "started_at",
                span.get(0),
                "ended_at",
                span.get(1),
                "requests",
                maybe(COUNTS),
                "output_tokens",
                pick(COUNTS)));
      }
      case 5 ->
          List.of(
              event(
                  "assignment",
                  "host",
                  pick(NAMES),
                  "team",
                  pick(NAMES),
                  "valid_from",
                  pick(TIMES),
                  "accelerators",
                  pick(COUNTS),
                  "gpus",
                  random.nextBoolean() ? null : List.of(pick(NAMES)),
                  "currency",
                  "USD",
                  "accelerator_hour_price",
                  maybe(NUMBERS),
                  "kwh_price",
                  maybe(NUMBERS)));
      default ->
          List.of(
              event("verdict", "run", run, "task", pick(NAMES), "passed", false),
              event("flag", "run", run, "code", pick(NAMES), "message", pick(NAMES)),
              event(
                  "published_result",
                  "id",
                  pick(NAMES),
                  "round",
                  "r",
                  "model",
                  pick(NAMES),
                  "scenario",
                  "s",
                  "units",
                  "tokens/s",
                  "result",
                  pick(NUMBERS),
                  "accelerators",
                  maybe(COUNTS)));
    };
  }

  private String contract(Object run) {
    Map<String, Object> fields = new LinkedHashMap<>(Map.of("curve", "extreme", "currency", "USD"));
    fields.put("type", "run");
    fields.put("run", run);
    for (int i = 0; i < 3; i++) {
      ContractKey key = pick(List.of(ContractKey.values()));
      fields.put(
          key.label(),
          switch (key.kind()) {
            case TEXT -> pick(NAMES);
            case LIST -> List.of(pick(NAMES), pick(NAMES));
            case COUNT, INTEGER -> pick(COUNTS);
            case TIME -> pick(TIMES);
            case MAP -> Map.of("setting", pick(NAMES));
            case TRUTH -> true;
            case CURRENCY -> "EUR";
            default -> pick(NUMBERS);
          });
    }
    if (random.nextInt(4) == 0) {
      fields.putAll(Map.of("request_clock", "relative", "started_at", pick(TIMES)));
    }
    return Json.write(new TreeMap<>(fields));
  }

  private String request(Object run, int id) {
    List<Object> span = span();
    return event(
        "request",
        "run",
        run,
        "id",
        id,
        "sent_at",
        span.get(0),
        "ended_at",
        span.get(1),
        "first_token_at",
        maybe(span),
        "scheduled_at",
        maybe(TIMES),
        "task",
        maybe(NAMES),
        "class",
        maybe(NAMES),
        "step",
        maybe(COUNTS),
        "attempt",
        maybe(COUNTS),
        "input_tokens",
        maybe(COUNTS),
        "output_tokens",
        pick(COUNTS.subList(0, 5)),
        "first_chunk_tokens",
        maybe(COUNTS),
        "chunk_gaps_us",
        random.nextBoolean() ? null : List.of(0, Integer.MAX_VALUE));
  }

  private List<String> readings(Object host) {
    Object meter = pick(NAMES);
    Boundary boundary = pick(List.of(Boundary.values()));
    return TIMES.stream()
        .map(
            time ->
                event(
                    "power",
                    "host",
                    host,
                    "meter",
                    meter,
                    "boundary",
                    boundary,
                    "sampled_at",
                    time,
                    "watts",
                    pick(NUMBERS),
                    "joules_total",
                    maybe(NUMBERS),
                    "refresh_s",
                    maybe(NUMBERS),
                    "clock_skew_ms",
                    maybe(COUNTS)))
        .toList();
  }

  private List<Object> span() {
    List<Object> valid = TIMES.subList(0, 7);
    return Stream.of(pick(valid), pick(valid))
        .sorted(Comparator.comparing(String::valueOf))
        .toList();
  }

  private static String event(String type, Object... namesAndValues) {
    Map<Object, Object> fields = new LinkedHashMap<>(Map.of("type", type));
    for (int i = 0; i < namesAndValues.length; i += 2) {
      fields.put(namesAndValues[i], namesAndValues[i + 1]);
    }
    return Json.write(fields);
  }

  private <T> T pick(List<T> values) {
    return values.get(random.nextInt(values.size()));
  }

  private Object maybe(List<Object> values) {
    return random.nextInt(4) == 0 ? pick(values) : null;
  }
}
