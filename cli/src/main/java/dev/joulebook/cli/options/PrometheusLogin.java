package dev.joulebook.cli.options;

import dev.joulebook.ingest.importing.power.PrometheusAccess;
import dev.joulebook.model.BadInputException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options with which a Prometheus server lets us in. */
public final class PrometheusLogin {
  @Option(
      names = "--token-env",
      paramLabel = "VARIABLE",
      description = "The variable that holds the server's bearer token.")
  @Nullable String tokenVariable;

  @Option(names = "--username", paramLabel = "NAME", description = "The server's Basic login.")
  @Nullable String username;

  @Option(
      names = "--password-env",
      paramLabel = "VARIABLE",
      description = "The variable that holds that login's password.")
  @Nullable String passwordVariable;

  @Option(
      names = "--tenant",
      paramLabel = "NAME",
      description = "The tenant on a shared server such as Mimir, sent as X-Scope-OrgID.")
  @Nullable String tenant;

  @Option(
      names = "--header-env",
      paramLabel = "HEADER=VARIABLE",
      description = "Any other header for the server, and the variable that holds its value.")
  List<String> headerVariables = new ArrayList<>();

  @Option(
      names = "--ca-file",
      paramLabel = "FILE",
      description = "The authority of the server's certificate, in PEM.")
  @Nullable Path authority;

  public boolean isGiven() {
    return !headerVariables.isEmpty()
        || Stream.of(tokenVariable, username, passwordVariable, tenant, authority)
            .anyMatch(Objects::nonNull);
  }

  public PrometheusAccess access() {
    PrometheusAccess access = new PrometheusAccess(System.getenv());
    if (username != null && passwordVariable != null) {
      access.login(username, passwordVariable);
    } else if (username != null || passwordVariable != null) {
      throw new BadInputException("--username and --password-env go together; give both");
    }
    Optional.ofNullable(tokenVariable).ifPresent(access::token);
    Optional.ofNullable(tenant).ifPresent(access::tenant);
    Optional.ofNullable(authority).ifPresent(access::authority);
    headerVariables.forEach(access::headerFromEnvironment);
    return access;
  }
}
