package dev.joulebook.cli.serve;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.cli.options.ClusterOptions;
import dev.joulebook.cli.options.CommonOptions;
import dev.joulebook.cli.options.IcebergOptions;
import dev.joulebook.cli.terminal.UntilStopped;
import dev.joulebook.dashboards.postgres.SqlEndpoint;
import dev.joulebook.dashboards.prometheus.MetricsServer;
import dev.joulebook.dashboards.web.Site;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.live.PipelineStatus;
import dev.joulebook.server.Server;
import dev.joulebook.server.api.ApiSettings;
import dev.joulebook.server.api.HttpApi;
import dev.joulebook.server.api.WebPages;
import dev.joulebook.server.cluster.ServeSettings;
import dev.joulebook.server.runtime.ServerClock;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.storage.Catalog;
import java.io.Closeable;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "serve",
    description =
        "Run the pipeline until stopped: archive what is published, settle runs as they end, show the web pages, and answer SQL.")
public final class ServeCommand implements Callable<Integer> {
  private static final Logger LOG = System.getLogger(ServeCommand.class.getName());

  @Option(
      names = "--listen",
      paramLabel = "ADDRESS",
      description = "Where the metrics and the embedded broker listen (default: 127.0.0.1).")
  String listen = "127.0.0.1";

  @Option(
      names = "--advertise",
      paramLabel = "HOST",
      description = "The name by which other hosts reach the embedded broker (default: --listen).")
  @Nullable String advertise;

  @Option(
      names = "--kafka-port",
      paramLabel = "PORT",
      description = "The embedded broker's port (default: that of the last start, at first 9092).")
  @Nullable Integer kafkaPort;

  @Option(
      names = "--metrics-listen",
      paramLabel = "ADDRESS",
      description = "Where /metrics, /health and /alive listen (default: --listen).")
  @Nullable String metricsListen;

  @Option(
      names = "--metrics-port",
      paramLabel = "PORT",
      description = "The port of /metrics and /health (default: 9464).")
  int metricsPort = 9464;

  @Option(
      names = "--read-only",
      description =
          "Only answer pages, queries, /metrics and /health: no Kafka, no Flink, and no lock on the warehouse.")
  boolean readOnly;

  @Option(
      names = "--live-parallelism",
      paramLabel = "N",
      order = 71,
      description = "The slots of the job that computes the live figures (default: 1).")
  int liveParallelism = 1;

  @Option(
      names = "--silence",
      paramLabel = "SECONDS",
      description =
          "An unfinished run that is quiet this long is published as incomplete (default: 60).")
  double silenceS = 60;

  @Option(
      names = "--savepoint",
      paramLabel = "DIR",
      description =
          "For an upgrade from format 1 or 2: take the archive job's offsets from this Flink savepoint.")
  @Nullable Path savepoint;

  @Option(
      names = "--otlp-topic",
      paramLabel = "NAME",
      order = 37,
      description =
          "Read spans from this Kafka topic, as the OpenTelemetry Collector exports them.")
  @Nullable String otlpTopic;

  @Option(
      names = "--log-level",
      paramLabel = "LEVEL",
      description =
          "debug, info (the default), warning or error. Debug adds each settlement and stack traces.")
  ServeLog.Threshold logLevel = ServeLog.Threshold.INFO;

  @Mixin HttpOptions http;
  @Mixin SqlEndpointOptions sql;
  @Mixin IcebergOptions.Continuous iceberg;
  @Mixin ClusterOptions clusters;
  @Mixin CommonOptions common;

  @Override
  public Integer call() throws IOException {
    ServeSettings settings = settings();
    ApiSettings access = http.settings();
    Warehouse warehouse = common.warehouse();
    // These first, so that they listen by the time that /health says ready.
    try (ServeLog unusedLog = new ServeLog(common.spec.commandLine().getErr(), logLevel);
        Closeable unusedExport = iceberg.start(warehouse);
        SqlEndpoint queries = sql.start(warehouse);
        Site site = new Site(queries.database(), access.tokens() != null, Clock.systemUTC());
        HttpApi api =
            new HttpApi(
                access,
                queries.database(),
                new WebPages(site.pages(), site.assets(), site::refuse),
                readOnly,
                ServerClock.SYSTEM)) {
      site.warnOf(api::problem);
      LOG.log(Level.INFO, "pages for a browser: " + api.url() + "/");
      LOG.log(Level.INFO, "HTTP for programs and other machines: --server " + api.url());
      if (!access.address().isLoopbackAddress() && access.tls() == null) {
        LOG.log(
            Level.WARNING, "tokens and data cross the network unencrypted; see --http-tls-cert");
      }
      if (readOnly) {
        UntilStopped.run(() -> watch(warehouse, settings));
        return 0;
      }
      if (!settings.listen().isLoopbackAddress() && settings.clusters().kafka() == null) {
        LOG.log(
            Level.WARNING,
            "the embedded broker has no login or TLS: whoever reaches "
                + listen
                + " can publish; see --kafka");
      }
      Server server = new Server(warehouse, settings, api, ServerClock.SYSTEM);
      UntilStopped.run(
          () ->
              server.run(
                  (pipeline, live) -> {
                    MetricsServer metrics =
                        new MetricsServer(
                            settings.metricsListen(),
                            settings.metricsPort(),
                            warehouse,
                            pipeline,
                            live);
                    metrics.countCalls(api.calls()::counts);
                    return new Server.Monitor(metrics.port(), metrics);
                  }));
    }
    return 0;
  }

  private static void watch(Warehouse warehouse, ServeSettings settings)
      throws IOException, InterruptedException {
    Catalog unused = warehouse.catalog(); // Refuses a newer format now, rather than at each query.
    if (!warehouse.exists()) {
      LOG.log(
          Level.WARNING,
          warehouse.location() + " holds no warehouse yet; the views are empty until it does");
    }
    try (MetricsServer metrics =
        new MetricsServer(
            settings.metricsListen(),
            settings.metricsPort(),
            warehouse,
            () -> statusOfReader(warehouse),
            Optional::empty)) {
      LOG.log(
          Level.INFO,
          "ready: read-only; metrics at http://%s:%d/metrics"
              .formatted(settings.metricsListen().getHostAddress(), metrics.port()));
      Thread.sleep(Long.MAX_VALUE);
    }
  }

  private ServeSettings settings() {
    for (String option :
        List.of(
            "--advertise",
            "--kafka-port",
            "--kafka",
            "--flink",
            "--parallelism",
            "--live-parallelism",
            "--silence",
            "--otlp-topic",
            "--call-map",
            "--savepoint")) {
      if (readOnly && common.spec.commandLine().getParseResult().hasMatchedOption(option)) {
        throw new BadInputException("--read-only runs no pipeline, so it takes no " + option);
      }
    }
    InetAddress address = SqlEndpointOptions.address("--listen", listen);
    if (!readOnly
        && address.isAnyLocalAddress()
        && advertise == null
        && clusters.kafka.servers == null) {
      throw new BadInputException(
          "with --listen "
              + listen
              + ", give --advertise the name by which other hosts reach this one");
    }
    if (Stream.of(metricsPort, requireNonNullElse(kafkaPort, 0))
        .anyMatch(port -> port < 0 || port > 65_535)) {
      throw new BadInputException("a port must be from 1 to 65535, or 0 for any free one");
    }
    if (!(silenceS >= 1 && silenceS <= 1e6)) {
      throw new BadInputException("--silence must be from 1 to 1000000 seconds");
    }
    if (otlpTopic != null && !otlpTopic.matches("[\\w.-]{1,249}")) {
      throw new BadInputException(
          "--otlp-topic is not a topic's name; the Collector's default is otlp_spans");
    }
    if (liveParallelism < 1 || liveParallelism > 128) {
      throw new BadInputException("--live-parallelism must be from 1 to 128");
    }
    if (savepoint != null && !Files.exists(savepoint.resolve("_metadata"))) {
      throw new BadInputException(
          savepoint + " is not a savepoint; give the folder that holds _metadata");
    }
    return new ServeSettings(
        clusters.clusters(),
        address,
        advertise,
        kafkaPort,
        metricsListen == null
            ? address
            : SqlEndpointOptions.address("--metrics-listen", metricsListen),
        metricsPort,
        Duration.ofMillis(Math.round(silenceS * 1e3)),
        liveParallelism,
        savepoint == null ? null : savepoint.toAbsolutePath(),
        otlpTopic);
  }

  /** What a process knows that only reads the warehouse. */
  private static PipelineStatus statusOfReader(Warehouse warehouse) {
    try {
      Catalog catalog = warehouse.catalog();
      return new PipelineStatus(
          null,
          null,
          null,
          null,
          catalog.files().size(),
          catalog.unsettled().size(),
          null,
          PipelineStatus.Losses.UNKNOWN);
    } catch (RuntimeException unreadable) {
      return new PipelineStatus(
          String.valueOf(unreadable.getMessage()),
          null,
          null,
          null,
          null,
          null,
          null,
          PipelineStatus.Losses.UNKNOWN);
    }
  }
}
