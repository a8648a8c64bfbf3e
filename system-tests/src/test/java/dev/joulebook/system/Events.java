package dev.joulebook.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joulebook.model.Times;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Small inputs whose right answers can be worked out on paper. Times are seconds from a fixed
 * start.
 */
final class Events {
  static final long START = 1_772_445_600L * Times.SECOND;

  private Events() {}

  static long at(double seconds) {
    return START + Math.round(seconds * 1e9);
  }

  static String json(String fields) {
    return "{" + fields.replace('\'', '"') + "}";
  }

  static String run(String name, String contract) {
    return json(
        "'type':'run','run':'"
            + name
            + "','hosts':['h1'],'accelerators':1"
            + (contract.isEmpty() ? "" : "," + contract));
  }

  static String request(String run, int id, double sent, double ended, String more) {
    return json(
        "'type':'request','run':'%s','id':'%d','sent_at':%d,'first_token_at':%d,'ended_at':%d,'output_tokens':100%s"
            .formatted(
                run, id, at(sent), at(sent + 0.1), at(ended), more.isEmpty() ? "" : "," + more));
  }

  static String end(String run, int requests) {
    return json("'type':'run_end','run':'%s','requests':%d".formatted(run, requests));
  }

  /** A contract, then ten good requests of 100 tokens, back to back over 100 s. */
  static List<String> steady(String name, double start, String contract) {
    return Stream.concat(
            Stream.of(run(name, contract)),
            IntStream.range(0, 10)
                .mapToObj(i -> request(name, i, start + i * 10, start + i * 10 + 10, "")))
        .toList();
  }

  /** A {@link #steady} run and its end, as one Kafka message. */
  static byte[] finished(String name, double start) {
    return (String.join("\n", steady(name, start, "")) + "\n" + end(name, 10)).getBytes(UTF_8);
  }

  static List<String> wall(int from, int to, IntToDoubleFunction watts) {
    return IntStream.rangeClosed(from, to)
        .mapToObj(t -> wallAt(t, watts.applyAsDouble(t)))
        .toList();
  }

  static String wallAt(double second, double watts) {
    return json(
        "'type':'power','host':'h1','meter':'pdu','boundary':'wall','sampled_at':%d,'watts':%s"
            .formatted(at(second), watts));
  }

  static double now() {
    return Times.seconds(Times.nanos(Instant.now()) - START);
  }

  /** Runs with retries, failures, verdicts, gaps and a restless meter. */
  static List<String> varied(Random random, int runs, int requests) {
    List<String> events =
        new ArrayList<>(wall(-5, runs * 100 + 5, t -> 300 + 400 * random.nextDouble()));
    for (int r = 0; r < runs; r++) {
      String name = "r" + r;
      events.add(
          run(
              name,
              "'slo_e2e_ms':7000,'currency':'USD','kwh_price':0.3,'accelerator_hour_price':2"));
      for (int i = 0; i < requests; i++) {
        double sent = r * 100 + 90 * random.nextDouble();
        String more =
            "'task':'t%d','attempt':%d,'status':'%s','chunk_gaps_us':[%d,%d]"
                .formatted(
                    i / 2,
                    1 + i % 2,
                    random.nextInt(9) == 0 ? "error" : "ok",
                    random.nextInt(99_999),
                    random.nextInt(99_999));
        events.add(request(name, i, sent, sent + 0.2 + 9 * random.nextDouble(), more));
      }
      events.add(json("'type':'verdict','run':'" + name + "','task':'t3','passed':false"));
    }
    return events;
  }

  /** A service on the host of {@link #varied}: traces of a gateway and an engine, and calls with retries. */
  static List<String> traffic(Random random, int calls) {
    List<String> events =
        new ArrayList<>(List.of(ServiceTest.terms("chat", "'slo_e2e_ms':7000"), ServiceTest.assignment("h1", "chat", 1, "'accelerator_hour_price':2,'kwh_price':0.3")));
    for (int i = 0; i < calls; i++) {
      double sent = 300 * random.nextDouble();
      double ended = sent + 0.2 + 9 * random.nextDouble();
      String tenant = "'tenant':'t%d'".formatted(random.nextInt(3));
      String span = "'type':'span','service':'chat','trace':'%d','sent_at':%d,'ended_at':%d,'output_tokens':50,".formatted(i, at(sent), at(ended));
      events.add(json(span + "'id':'gateway'," + tenant));
      events.add(json(span + "'id':'engine','parent':'gateway'"));
      events.add(ServiceTest.call("chat", "c" + i, sent, ended, 100, 0.1, tenant + ",'task':'k%d','attempt':%d".formatted(i / 2, 1 + i % 2)));
    }
    events.add(json("'type':'verdict','service':'chat','task':'k3','passed':false"));
    return events;
  }
}
