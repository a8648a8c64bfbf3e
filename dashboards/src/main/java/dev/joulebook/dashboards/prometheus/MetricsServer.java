package dev.joulebook.dashboards.prometheus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.model.live.LiveSnapshot;
import dev.joulebook.model.live.PipelineStatus;
import dev.joulebook.warehouse.Warehouse;
import io.prometheus.metrics.exporter.httpserver.HTTPServer;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.Closeable;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Supplier;

/**
 * Serves {@code /metrics}, and {@code /health}, which is 200 once the pipeline works and else 503.
 * What is set aside or lost stops nothing, so it only adds lines. {@code /alive} is 200 whatever
 * the pipeline does, for a supervisor that restarts a hung process.
 */
public final class MetricsServer implements Closeable {
  private final PrometheusRegistry registry = new PrometheusRegistry();
  private final HTTPServer server;
  private final FleetWatch fleet;

  public MetricsServer(
      InetAddress address,
      int port,
      Warehouse warehouse,
      Supplier<PipelineStatus> pipeline,
      Supplier<Optional<LiveSnapshot>> live)
      throws IOException {
    registry.register(new Metrics(pipeline, live));
    fleet = new FleetWatch(warehouse);
    registry.register(fleet);
    try {
      server =
          HTTPServer.builder()
              .inetAddress(address)
              .port(port)
              .registry(registry)
              .registerHealthHandler(false)
              .defaultHandler(
                  exchange -> {
                    if (exchange.getRequestURI().getPath().equals("/alive")) {
                      try (exchange) {
                        exchange.sendResponseHeaders(200, -1);
                      }
                    } else {
                      answer(exchange, pipeline.get());
                    }
                  })
              .buildAndStart();
    } catch (BindException taken) {
      throw new BadInputException(
          "cannot listen on %s:%d; choose another --metrics-port, or check --metrics-listen and --listen"
              .formatted(address.getHostAddress(), port));
    }
    fleet.start();
  }

  /** Adds the counts of spans and log entries, which are by source and outcome. */
  public void countCalls(Supplier<Map<List<String>, Long>> counts) {
    registry.register(new IntakeMetrics(counts));
  }

  public int port() {
    return server.getPort();
  }

  @Override
  public void close() {
    server.close();
    fleet.close();
  }

  private static void answer(HttpExchange exchange, PipelineStatus status) throws IOException {
    try (exchange) {
      String problem = status.problem();
      StringJoiner lines = new StringJoiner("\n").add(requireNonNullElse(problem, "ok"));
      status
          .losses()
          .warnings()
          .forEach(warning -> lines.add("warning: " + Words.visible(warning)));
      boolean health = exchange.getRequestURI().getPath().equals("/health");
      byte[] body =
          ((health ? lines.toString() : "try /metrics or /health") + "\n").getBytes(UTF_8);
      boolean head = exchange.getRequestMethod().equals("HEAD");
      exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
      exchange.sendResponseHeaders(
          !health ? 404 : problem == null ? 200 : 503, head ? -1 : body.length);
      if (!head) {
        exchange.getResponseBody().write(body);
      }
    }
  }
}
