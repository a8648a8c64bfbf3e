package dev.joulebook.cli.options;

import dev.joulebook.cli.terminal.StatusLine;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Warehouse;
import java.io.PrintWriter;
import org.jspecify.annotations.Nullable;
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

  @Option(
      names = "--verbose",
      order = 91,
      description = "Show Kafka's and Flink's logs, and stack traces.")
  boolean verbose;

  private @Nullable Warehouse warehouse;

  public Warehouse warehouse() {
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

  /** For a command that only reads. A mistyped folder would pass for an empty one, so say so. */
  public Database database() {
    Warehouse warehouse = warehouse();
    if (!warehouse.exists()) {
      spec.commandLine()
          .getErr()
          .println(
              "joulebook: %s holds no warehouse yet; try demo or import"
                  .formatted(warehouse.location()));
    }
    return new Database(warehouse);
  }

  public PrintWriter out() {
    return spec.commandLine().getOut();
  }

  public StatusLine status() {
    return new StatusLine(
        spec.commandLine().getErr(), Boolean.getBoolean("joulebook.terminal") && !verbose);
  }
}
