package dev.joulebook.ingest.importing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.sun.net.httpserver.HttpServer;
import dev.joulebook.ingest.importing.power.PrometheusHistory;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/**
 * Answers for a range with both its edges, as Prometheus 2 does. Seconds count from ten o'clock.
 */
final class FakePrometheus implements AutoCloseable {
  static final String WATTS = "DCGM_FI_DEV_POWER_USAGE";
  private static final Pattern RANGE = Pattern.compile("\\[(\\d+)ms]&time=(.*)");

  /** One value, scraped every 30 s from {@code first} to {@code last}. */
  record Scraped(String metric, String labels, long first, long last, double value) {
    String json(long fromMs, long toMs) {
      String values =
          LongStream.iterate(first, second -> second <= last, second -> second + 30)
              .map(second -> second + Specimens.TEN_S)
              .filter(second -> second * 1000 >= fromMs && second * 1000 <= toMs)
              .mapToObj(second -> "[" + second + ",'" + value + "']")
              .collect(joining(","));
      return values.isEmpty()
          ? ""
          : "{'metric':{'__name__':'%s',%s},'values':[%s]}"
              .formatted(
                  metric,
                  labels.strip().replaceAll("(\\w+)=([^ ]*)", "'$1':'$2'").replace(' ', ','),
                  values);
    }
  }

  final List<Scraped> series = new CopyOnWriteArrayList<>();
  volatile boolean away;

  /** By the second at which a page ends. */
  volatile LongPredicate partial = second -> false;

  private final HttpServer server;

  FakePrometheus() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/api/v1/query",
        exchange -> {
          try (exchange) {
            Matcher asked = RANGE.matcher(exchange.getRequestURI().getQuery());
            boolean understood = asked.find();
            exchange.getResponseHeaders().add("Connection", "close");
            exchange.sendResponseHeaders(away || !understood ? 503 : 200, 0);
            long to = new BigDecimal(asked.group(2)).movePointRight(3).longValueExact();
            String warnings =
                partial.test(to / 1000 - Specimens.TEN_S) ? ",'warnings':['store 2 is down']" : "";
            String reply = reply(series, to - Long.parseLong(asked.group(1)), to, warnings);
            exchange.getResponseBody().write(reply.replace('\'', '"').getBytes(UTF_8));
          }
        });
    server.start();
  }

  /** {@code labels} are {@code name=value}, with spaces between. */
  static Scraped watts(String labels, long first, long last) {
    return new Scraped(WATTS, labels, first, last, 300);
  }

  static String reply(List<Scraped> series, long fromMs, long toMs, String more) {
    return "{'data':{'resultType':'matrix','result':[%s]}%s}\n"
        .formatted(
            series.stream()
                .map(each -> each.json(fromMs, toMs))
                .filter(json -> !json.isEmpty())
                .collect(joining(",")),
            more);
  }

  PrometheusHistory history() {
    return new PrometheusHistory("127.0.0.1:" + server.getAddress().getPort(), null, null);
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
