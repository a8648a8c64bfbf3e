package dev.joulebook.ingest.sweep;

import dev.joulebook.ingest.config.ConfigReader;
import dev.joulebook.ingest.openai.HealthCheck;
import dev.joulebook.ingest.openai.Target;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.contract.Contract;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** An experiment's configurations, and how to start a server with each. */
public final class Matrix {
  private final ServerConfig server;
  private final List<Configuration> configurations;
  private final Map<String, String> params;
  private final Path folder;
  private final HealthCheck health;

  /** {@code given} is what the user says of every run; the commands may use its params too. */
  public Matrix(
      ConfigReader reader, ServerConfig server, Tree matrix, Contract given, Target target) {
    this.server = server;
    params = given.params();
    folder = reader.resolve(".").normalize().toAbsolutePath();
    configurations = Configuration.allOf(matrix);
    for (Contract setting : configurations.get(0).contract().settings()) {
      if (given.mentions(setting)) {
        throw new BadInputException(
            "matrix: %s is also given for all runs; keep one".formatted(setting.name()));
      }
    }
    if (configurations.stream().map(Configuration::contract).distinct().count()
        < configurations.size()) {
      throw new BadInputException("matrix lists one value in two spellings; keep one");
    }
    health =
        reader.within(
            List.of("server"),
            "server",
            () -> {
              configurations.forEach(each -> server.check(values(each)));
              return new HealthCheck(target, server.ready());
            });
  }

  public List<Configuration> configurations() {
    return configurations;
  }

  /** Not yet started. */
  public ManagedServer server(Configuration configuration) throws IOException {
    return new ManagedServer(server, values(configuration), folder, health);
  }

  /** For people: each argument in quotes where it needs them. */
  public String startCommand(Configuration configuration) {
    return server.start().arguments(values(configuration)).stream()
        .map(
            word -> word.matches("[\\w.,:/=+@%-]+") ? word : "'" + word.replace("'", "'\\''") + "'")
        .collect(Collectors.joining(" "));
  }

  private Map<String, String> values(Configuration configuration) {
    Map<String, String> values = new LinkedHashMap<>(params);
    values.putAll(configuration.values());
    return values;
  }
}
