package dev.joulebook.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The checks in {@code dashboards/src/test/node}, which need {@code npm install} there. */
final class NodeScript {
  private static final Path FOLDER =
      Path.of(System.getProperty("joulebook.root"), "dashboards/src/test/node");

  private NodeScript() {}

  /** What it printed, which is nothing if it found no fault. */
  static String faults(String script, List<?> arguments) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of("node", FOLDER.resolve(script).toString()));
    arguments.forEach(argument -> command.add(argument.toString()));
    Process node = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(node.getInputStream().readAllBytes(), UTF_8);
    assertThat(node.waitFor() == 0).as(output).isEqualTo(output.isEmpty());
    return output;
  }
}
