package dev.joulebook.cli;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.cli.pipeline.ServeSettings;
import dev.joulebook.cli.pipeline.Server;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "serve",
    description =
        "Run the pipeline until stopped: archive what is published, and settle runs as they end.")
final class ServeCommand implements Callable<Integer> {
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
      names = "--metrics-port",
      paramLabel = "PORT",
      description = "The port of /metrics and /health (default: 9464).")
  int metricsPort = 9464;

  @Option(
      names = "--sql-port",
      paramLabel = "PORT",
      description = "Reserved: there is no SQL endpoint yet, and nothing listens there.")
  @Nullable Integer sqlPort;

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
          "Resume the archive job from this Flink savepoint, instead of its newest checkpoint.")
  @Nullable Path savepoint;

  @Mixin ClusterOptions clusters;
  @Mixin Common common;

  @Override
  public Integer call() throws IOException {
    ServeSettings settings = settings();
    try (StatusLine status = common.status()) {
      if (sqlPort != null) {
        status.note("there is no SQL endpoint yet, so --sql-port has no effect; use joulebook sql");
      }
      if (!settings.listen().isLoopbackAddress() && settings.clusters().kafka() == null) {
        status.note(
            "the embedded broker has no login or TLS: whoever reaches "
                + listen
                + " can publish; see --kafka");
      }
      UntilStopped.run(new Server(common.warehouse(), settings, status::note)::run);
    }
    return 0;
  }

  private ServeSettings settings() {
    InetAddress address;
    try {
      address = InetAddress.getByName(listen);
    } catch (UnknownHostException unknown) {
      throw new BadInputException(
          "--listen " + Words.quote(listen) + " is not an address of this machine");
    }
    if (address.isAnyLocalAddress() && advertise == null && clusters.kafka.servers == null) {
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
    if (savepoint != null && !Files.exists(savepoint.resolve("_metadata"))) {
      throw new BadInputException(
          savepoint + " is not a savepoint; give the folder that holds _metadata");
    }
    return new ServeSettings(
        clusters.clusters(),
        address,
        advertise,
        kafkaPort,
        metricsPort,
        Duration.ofMillis(Math.round(silenceS * 1e3)),
        savepoint == null ? null : savepoint.toAbsolutePath());
  }
}
