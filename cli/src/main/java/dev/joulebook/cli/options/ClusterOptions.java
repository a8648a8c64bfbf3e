package dev.joulebook.cli.options;

import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.server.cluster.Clusters;
import java.net.URI;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of commands that run Flink jobs. */
public final class ClusterOptions {
  @Mixin public KafkaOptions kafka;

  @Option(
      names = "--flink",
      paramLabel = "HOST:PORT",
      order = 63,
      description =
          "The REST address of an existing Flink cluster, which must reach the warehouse: a folder at the same path, or S3.")
  @Nullable String flink;

  @Option(
      names = "--parallelism",
      paramLabel = "N",
      order = 70,
      description = "Flink's parallelism (default: the cores, up to 4). It changes no figure.")
  int parallelism = Math.min(4, Runtime.getRuntime().availableProcessors());

  public Clusters clusters() {
    if (parallelism < 1 || parallelism > 128) {
      throw new BadInputException("--parallelism must be from 1 to 128");
    }
    if (flink != null && !flink.matches("(http://)?[\\w.-]+:\\d{1,5}/?")) {
      throw new BadInputException(
          "--flink "
              + Words.quote(flink)
              + " is not an address; write HOST:PORT, such as jobmanager:8081");
    }
    return new Clusters(
        kafka.address(),
        flink == null ? null : URI.create("http://" + flink.replace("http://", "")),
        parallelism);
  }
}
