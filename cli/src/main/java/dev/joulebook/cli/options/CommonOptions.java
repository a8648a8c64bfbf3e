package dev.joulebook.cli.options;

import dev.joulebook.cli.terminal.StatusLine;
import dev.joulebook.ingest.api.ApiClient;
import dev.joulebook.ingest.api.ServerAddress;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Fingerprint;
import dev.joulebook.model.Words;
import dev.joulebook.server.cluster.Clusters;
import dev.joulebook.server.pipeline.Pipeline;
import dev.joulebook.server.remote.RemoteEngine;
import dev.joulebook.server.remote.RemotePipeline;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options that every command takes, and its streams. */
public final class CommonOptions {
  @Spec(Spec.Target.MIXEE)
  public CommandSpec spec;

  @Option(
      names = "--warehouse",
      paramLabel = "DIR",
      order = 90,
      description =
          "The warehouse: a folder, or s3://BUCKET/PREFIX (default: $JOULEBOOK_WAREHOUSE, else ./joulebook-data).")
  @Nullable String location;

  @Mixin public ServerOptions remote;

  @Option(
      names = "--verbose",
      order = 93,
      description = "Show Kafka's and Flink's logs, and stack traces.")
  boolean verbose;

  private @Nullable Warehouse warehouse;

  /** The server that takes the place of the warehouse, if any. An option outranks a variable. */
  public Optional<ServerAddress> server() {
    for (String option : List.of("--warehouse", "--kafka", "--flink")) {
      if (spec.commandLine().getParseResult().hasMatchedOption(option)) {
        if (remote.url != null) {
          throw new BadInputException(
              "with --server, the server has the warehouse and the clusters; leave out " + option);
        }
        return Optional.empty();
      }
    }
    return remote.named();
  }

  public Warehouse warehouse() {
    if (remote.url != null) {
      throw new BadInputException(
          "this needs the warehouse itself; give --warehouse in place of --server");
    }
    if (warehouse == null) {
      String named = System.getenv("JOULEBOOK_WAREHOUSE");
      warehouse =
          Warehouse.at(
              location != null
                  ? location
                  : named == null || named.isEmpty() ? "joulebook-data" : named);
    }
    return warehouse;
  }

  /** On the server, or else on the warehouse. */
  public Database open() {
    return server()
        .map(address -> new Database(new RemoteEngine(client(address, this::note))))
        .orElseGet(() -> new Database(warehouse()));
  }

  /** For a command that only reads. A mistyped folder would pass for an empty one, so say so. */
  public Database database() {
    if (server().isEmpty() && !warehouse().exists()) {
      note("%s holds no warehouse yet; try demo or import".formatted(warehouse().location()));
    }
    return open();
  }

  /** Unless {@code eager}, a Kafka and Flink of its own start only if they are needed. */
  public Pipeline pipeline(Clusters clusters, StatusLine status, boolean eager)
      throws IOException, InterruptedException {
    Optional<ServerAddress> server = server();
    return server.isPresent()
        ? new RemotePipeline(client(server.get(), status::note), open(), status)
        : Pipeline.open(warehouse(), clusters, status, eager, remote::at);
  }

  /** Refuses a folder that is likely mistyped. */
  public void requireWarehouse() throws IOException {
    if (server().isEmpty()
        && !warehouse().exists()
        && warehouse().scan().isEmpty()
        && !Files.exists(journals())) {
      throw new BadInputException(
          warehouse().location() + " holds no warehouse; check --warehouse");
    }
  }

  /** Where bench keeps its events until the warehouse has them. */
  public Path journals() {
    return server()
        .map(address -> stateFolder("journal", address.url()))
        .orElseGet(() -> warehouse().folder().resolve(".journal"));
  }

  /** One for each destination, so that what waited never reaches another warehouse. */
  public static Path stateFolder(String kind, String destination) {
    String state = System.getenv("XDG_STATE_HOME");
    Path home =
        state == null || state.isEmpty()
            ? Path.of(System.getProperty("user.home"), ".local", "state")
            : Path.of(state);
    return home.resolve("joulebook")
        .resolve(kind)
        .resolve(new Fingerprint().add(destination).hex());
  }

  public PrintWriter out() {
    return spec.commandLine().getOut();
  }

  public StatusLine status() {
    return new StatusLine(
        spec.commandLine().getErr(), Boolean.getBoolean("joulebook.terminal") && !verbose);
  }

  private static ApiClient client(ServerAddress server, Consumer<String> notes) {
    return new ApiClient(server, RemotePipeline.PATIENCE, notes);
  }

  private void note(String text) {
    spec.commandLine().getErr().println("joulebook: " + Words.safe(text));
  }
}
