package dev.joulebook.cli.serve;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.dashboards.postgres.EndpointSettings;
import dev.joulebook.dashboards.postgres.SqlEndpoint;
import dev.joulebook.dashboards.postgres.TlsFiles;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Warehouse;
import dev.joulebook.warehouse.session.QueryLimits;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.BindException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of serve's SQL endpoint. */
final class SqlEndpointOptions {
  private static final Logger LOG = System.getLogger(SqlEndpointOptions.class.getName());
  private static final int DEFAULT_PORT = 5464;
  private static final int ANSWER_MB = 128;
  private static final String PASSWORD_VARIABLE = "JOULEBOOK_SQL_PASSWORD";

  @Option(
      names = "--sql-port",
      paramLabel = "PORT",
      order = 40,
      description =
          "The port for PostgreSQL clients, such as Grafana and psql (default: 5464, or a free one).")
  @Nullable Integer port;

  @Option(
      names = "--sql-listen",
      paramLabel = "ADDRESS",
      order = 41,
      description =
          "Where that port listens (default: 127.0.0.1). Any but loopback needs a password.")
  String listen = "127.0.0.1";

  @Option(
      names = "--sql-password-file",
      paramLabel = "FILE",
      order = 42,
      description =
          "Holds the clients' password on its first line (default: $"
              + PASSWORD_VARIABLE
              + ", else none).")
  @Nullable Path passwordFile;

  @Option(
      names = "--sql-tls-cert",
      paramLabel = "FILE",
      order = 43,
      description = "A PEM certificate chain; clients must then use TLS.")
  @Nullable Path certificate;

  @Option(
      names = "--sql-tls-key",
      paramLabel = "FILE",
      order = 44,
      description = "Its PEM key, unless that is in the same file.")
  @Nullable Path key;

  @Option(
      names = "--sql-timeout",
      paramLabel = "SECONDS",
      order = 45,
      description = "The longest that a query may run (default: 30).")
  double timeoutS = 30;

  @Option(
      names = "--sql-memory",
      paramLabel = "MB",
      order = 46,
      description = "The memory of all running queries together (default: 1000).")
  int memoryMb = 1000;

  @Option(
      names = "--sql-rows",
      paramLabel = "N",
      order = 47,
      description = "The most rows in an answer; more is an error (default: 1000000).")
  int rows = 1_000_000;

  @Option(
      names = "--sql-connections",
      paramLabel = "N",
      order = 48,
      description = "The most clients at a time (default: 32).")
  int connections = 32;

  /** Returns once it listens. */
  SqlEndpoint start(Warehouse warehouse) throws IOException {
    EndpointSettings settings = settings();
    SqlEndpoint endpoint = listen(warehouse, settings);
    String host = settings.address().getHostAddress();
    LOG.log(
        Level.INFO,
        "SQL for Grafana and others: psql -h %s -p %d joulebook".formatted(host, endpoint.port()));
    if (!settings.address().isLoopbackAddress() && settings.tls() == null) {
      LOG.log(
          Level.WARNING, "queries and answers cross the network unencrypted; see --sql-tls-cert");
    }
    return endpoint;
  }

  static InetAddress address(String option, String name) {
    try {
      return InetAddress.getByName(name);
    } catch (UnknownHostException unknown) {
      throw new BadInputException(
          option + " " + Words.quote(name) + " is not an address of this machine");
    }
  }

  private SqlEndpoint listen(Warehouse warehouse, EndpointSettings settings) throws IOException {
    // A port that nobody asked for must not keep the pipeline from starting.
    for (int each : port == null ? List.of(DEFAULT_PORT, 0) : List.of(port)) {
      try {
        SqlEndpoint endpoint = new SqlEndpoint(warehouse, settings, each);
        if (port == null && each == 0) {
          LOG.log(
              Level.WARNING,
              "port " + DEFAULT_PORT + " is taken, so SQL is on another; fix one with --sql-port");
        }
        return endpoint;
      } catch (BindException taken) {
        // On to the next, if there is one.
      }
    }
    throw new BadInputException(
        "cannot listen on %s:%d; choose another --sql-port, or check --sql-listen"
            .formatted(
                settings.address().getHostAddress(), requireNonNullElse(port, DEFAULT_PORT)));
  }

  private EndpointSettings settings() {
    within("--sql-port", requireNonNullElse(port, 0), 0, 65_535);
    within("--sql-timeout", timeoutS, 0.1, 86_400);
    within("--sql-memory", memoryMb, 64, 10_000_000);
    within("--sql-rows", rows, 1, 1_000_000_000);
    within("--sql-connections", connections, 1, 1000);
    if (key != null && certificate == null) {
      throw new BadInputException("--sql-tls-key goes with --sql-tls-cert FILE");
    }
    SSLContext tls =
        certificate == null
            ? null
            : TlsFiles.read(certificate, requireNonNullElse(key, certificate));
    QueryLimits limits =
        new QueryLimits(Duration.ofMillis(Math.round(timeoutS * 1e3)), memoryMb, rows, ANSWER_MB);
    return new EndpointSettings(
        address("--sql-listen", listen), password(), tls, connections, limits);
  }

  private @Nullable String password() {
    if (passwordFile == null) {
      String given = System.getenv(PASSWORD_VARIABLE);
      return given == null || given.isEmpty() ? null : given;
    }
    try {
      String line =
          Files.readString(passwordFile).replace("\uFEFF", "").lines().findFirst().orElse("");
      if (line.isBlank() || line.chars().anyMatch(Character::isISOControl)) {
        throw new BadInputException(
            passwordFile + " holds no password; put it on the first line, as UTF-8 text");
      }
      return line;
    } catch (IOException unreadable) {
      throw new BadInputException(
          "cannot read " + passwordFile + " as UTF-8 text; check its path and permissions");
    }
  }

  static void within(String option, double value, double least, double most) {
    if (!(value >= least && value <= most)) {
      throw new BadInputException(
          "%s must be from %s to %s"
              .formatted(option, Numbers.rounded(least), Numbers.rounded(most)));
    }
  }
}
