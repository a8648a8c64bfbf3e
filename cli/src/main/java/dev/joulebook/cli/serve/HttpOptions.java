package dev.joulebook.cli.serve;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.dashboards.postgres.TlsFiles;
import dev.joulebook.ingest.importing.calls.CallMapping;
import dev.joulebook.model.BadInputException;
import dev.joulebook.server.api.ApiSettings;
import dev.joulebook.server.api.TokenFile;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of serve's HTTP API. */
final class HttpOptions {
  @Option(
      names = "--http-port",
      paramLabel = "PORT",
      order = 30,
      description = "The port of the web pages and the HTTP API (default: 8464, or a free one).")
  @Nullable Integer port;

  @Option(
      names = "--http-listen",
      paramLabel = "ADDRESS",
      order = 31,
      description =
          "Where that port listens (default: 127.0.0.1). Any but loopback needs --tokens.")
  String listen = "127.0.0.1";

  @Option(
      names = "--tokens",
      paramLabel = "FILE",
      order = 32,
      description = "Let in only these tokens; joulebook token adds one. Changes apply at once.")
  @Nullable Path tokens;

  @Option(
      names = "--http-tls-cert",
      paramLabel = "FILE",
      order = 33,
      description = "A PEM certificate chain; clients must then use https.")
  @Nullable Path certificate;

  @Option(
      names = "--http-tls-key",
      paramLabel = "FILE",
      order = 34,
      description = "Its PEM key, unless that is in the same file.")
  @Nullable Path key;

  @Option(
      names = "--http-rate",
      paramLabel = "N",
      order = 35,
      description = "The most requests a second, for each token and address (default: 200).")
  int rate = 200;

  @Option(
      names = "--call-map",
      paramLabel = "FILE",
      order = 36,
      description = "YAML that says which attribute of a call is its service, tenant or task.")
  @Nullable Path callMap;

  ApiSettings settings() {
    SqlEndpointOptions.within("--http-port", requireNonNullElse(port, 0), 0, 65_535);
    SqlEndpointOptions.within("--http-rate", rate, 1, 1_000_000);
    if (key != null && certificate == null) {
      throw new BadInputException("--http-tls-key goes with --http-tls-cert FILE");
    }
    return new ApiSettings(
        SqlEndpointOptions.address("--http-listen", listen),
        port,
        tokens == null ? null : new TokenFile(tokens),
        certificate == null
            ? null
            : TlsFiles.read(certificate, requireNonNullElse(key, certificate)),
        rate,
        CallMapping.load(callMap));
  }
}
