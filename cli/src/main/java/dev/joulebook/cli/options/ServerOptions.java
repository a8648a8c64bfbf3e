package dev.joulebook.cli.options;

import dev.joulebook.ingest.api.ServerAddress;
import dev.joulebook.ingest.http.ServerTrust;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options by which a command reaches a serve over HTTP. */
public final class ServerOptions {
  private static final String URL_VARIABLE = "JOULEBOOK_SERVER";
  private static final String AUTHORITY_VARIABLE = "JOULEBOOK_SERVER_CA";

  @Option(
      names = "--server",
      paramLabel = "URL",
      order = 91,
      description =
          "Work through this serve, in place of --warehouse (default: $"
              + URL_VARIABLE
              + "). Its token is $"
              + ServerAddress.TOKEN_VARIABLE
              + ".")
  @Nullable String url;

  @Option(
      names = "--server-ca",
      paramLabel = "FILE",
      order = 92,
      description =
          "The PEM authority of its certificate (default: $"
              + AUTHORITY_VARIABLE
              + ", else Java's own).")
  @Nullable Path authority;

  /** A guess from before they are parsed, at whether a server will run a command's queries. */
  public static boolean isNamedIn(String[] arguments) {
    List<String> options = Stream.of(arguments).map(word -> word.split("=", 2)[0]).toList();
    return options.contains("--server")
        || (variable(URL_VARIABLE).isPresent() && !options.contains("--warehouse"));
  }

  /** Empty where neither the option nor the variable names a server. */
  Optional<ServerAddress> named() {
    return Optional.ofNullable(url).or(() -> variable(URL_VARIABLE)).map(this::at);
  }

  /** That URL, with the user's token and authority. */
  public ServerAddress at(String typed) {
    ServerTrust trust =
        Optional.ofNullable(authority)
            .or(() -> variable(AUTHORITY_VARIABLE).map(Path::of))
            .map(file -> ServerTrust.authority("--server-ca", file))
            .orElse(ServerTrust.DEFAULT);
    return ServerAddress.of(typed, variable(ServerAddress.TOKEN_VARIABLE).orElse(null), trust);
  }

  /** Stripped, as a secret that was stored from a file ends in a line break. */
  private static Optional<String> variable(String name) {
    return Optional.ofNullable(System.getenv(name))
        .map(String::strip)
        .filter(text -> !text.isEmpty());
  }
}
