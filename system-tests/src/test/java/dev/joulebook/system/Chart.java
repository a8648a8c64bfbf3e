package dev.joulebook.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.yaml.snakeyaml.Yaml;

/** The Helm chart as rendered for the release {@code joulebook} in the namespace {@code team}. */
record Chart(List<String> documents) {
  static final Path ROOT = Path.of(System.getProperty("joulebook.root"));
  static final Path FOLDER = ROOT.resolve("deploy/helm");
  static final Path FIXTURES = ROOT.resolve("system-tests/src/test/resources/helm");

  /** With the required values, and those of the named fixture. */
  static List<String> helm(String verb, String values, String... more) {
    List<String> command =
        new ArrayList<>(
            List.of(
                "helm",
                verb,
                "joulebook",
                FOLDER.toString(),
                "--namespace=team",
                "--values=" + FIXTURES.resolve("least.yaml"),
                "--values=" + FIXTURES.resolve(values + ".yaml")));
    command.addAll(List.of(more));
    return command;
  }

  static Chart render(Programs programs, String values, String... more) throws Exception {
    return of(programs.output(helm("template", values, more)));
  }

  static Chart of(String output) {
    // Helm's notes on the links that it follows come before the first document.
    String[] parts = output.split("(?m)^---\n", -1);
    return new Chart(Arrays.stream(parts).skip(1).toList());
  }

  static JsonNode parse(String yaml) {
    return new ObjectMapper().valueToTree(new Yaml().load(yaml));
  }

  JsonNode object(String kind, String name) {
    List<JsonNode> found =
        documents.stream()
            .map(Chart::parse)
            .filter(
                each ->
                    each.path("kind").asText().equals(kind)
                        && each.at("/metadata/name").asText().equals(name))
            .toList();
    assertThat(found).as(kind + " " + name).hasSize(1);
    return found.get(0);
  }
}
