package dev.joulebook.cli.decisions;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joulebook.ingest.Mutations;
import dev.joulebook.model.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DecisionFileMutationTest {
  @ParameterizedTest
  @ValueSource(strings = {"plan.yaml", "rules.yaml"})
  void aDamagedExampleIsReadOrClearlyRefused(String name, @TempDir Path folder) throws Exception {
    Path example = Path.of(System.getProperty("joulebook.root"), "examples", name);
    Mutations.ofText(
        Files.readString(example).replaceAll(" *#.*", ""),
        40,
        copy -> {
          Path file = Files.write(folder.resolve(name), copy.getBytes(UTF_8));
          Json.write(
              name.equals("plan.yaml") ? PlanFile.read(file, curve -> curve) : RuleFile.read(file));
        });
  }
}
