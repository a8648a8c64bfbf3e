package dev.joulebook.cli.bench;

import dev.joulebook.ingest.config.ConfigReader;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * The flags of an experiment. Each is also a key of its YAML file, so both are read by the same
 * code.
 */
final class ExperimentOptions implements IModelTransformer {
  /** A flag, its value's label (none for a switch), and its help. */
  private static final List<List<String>> FLAGS =
      """
      url|URL|The server, such as http://host:8000, an Azure deployment, or a whole route.
      model|NAME|The model to ask for.
      api|API|chat (the default) or completions.
      no-stream||Ask for whole answers; there is then no TTFT.
      api-key-env|NAME|The variable that holds the API key (default: OPENAI_API_KEY; for Azure, AZURE_OPENAI_API_KEY first).
      header|NAME=VALUE|An extra header.
      body|FIELD=JSON|An extra body field, such as ignore_eos=true; null removes one.
      max-tokens-field|NAME|The body field for the output length (default: max_tokens).
      ca-file|FILE|The certificate authority of an HTTPS endpoint.
      concurrency|N,...|Closed loop: users who each wait for their answer (default: 1).
      rate|N,...|Open loop: tasks per second, whatever the server does.
      arrivals|KIND|poisson (the default), constant or gamma:SHAPE.
      trace|FILE|Replay an Azure or Mooncake trace.
      speed|N,...|A factor on the trace's speed (default: 1).
      input-tokens|LENGTHS|512 (the default), uniform:LOW:HIGH, lognormal:MEDIAN:SIGMA or file:PATH.
      output-tokens|LENGTHS|The same for max_tokens (default: 128).
      shared-prefix|FRACTION|The share of each prompt that all prompts of a point begin with.
      prompts|FILE|Prompts in JSON Lines or ShareGPT's format.
      turns|N|Chat turns per task.
      check|KIND[:TEXT]|Judge answers: exact, contains, regex or json.
      warm-cache||Send the same prompts at every point.
      seed|N|Makes the workload repeatable (default: random, and recorded).
      tokenizer|FILE|A tokenizer.json, for servers that report no usage.
      duration|SECONDS|How long each point is measured (default: 60).
      requests|N|How many tasks each point starts.
      warmup|SECONDS|Load before each point that does not count (default: 5).
      drain-warmup||Let the warm-up finish, start all users at once, and measure until the last answer.
      timeout|SECONDS|For one request (default: 300).
      drain|SECONDS|Cancel what is still under way this long after a point's end (default: wait).
      retries|N|After a failure, and no sooner than Retry-After; each is a paid attempt (default: 0).
      repeat|N|Run all points this many times, interleaved.
      idle|SECONDS|Measure idle power first.
      rules|NAME|endpoints-0.7 chooses the points and their durations.
      max-concurrency|N|The top of --rules, or the limit of --find-max.
      find-max||Search for the highest load that meets the SLO.
      run|NAME|The run's name, or with several points the start of their names.
      """
          .lines()
          .map(line -> List.of(line.split("\\|")))
          .toList();

  private static final Set<String> PAIRS = Set.of("header", "body");
  private static final Set<String> PATHS = Set.of("ca-file", "trace", "prompts", "tokenizer");

  @Override
  public CommandSpec transform(CommandSpec command) {
    for (List<String> flag : FLAGS) {
      OptionSpec.Builder option =
          OptionSpec.builder("--" + flag.get(0))
              .order(FLAGS.indexOf(flag))
              .description(flag.get(2));
      if (!flag.get(1).isEmpty()) {
        option
            .paramLabel(flag.get(1))
            .type(PAIRS.contains(flag.get(0)) ? String[].class : String.class);
      }
      command.addOption(option.build());
    }
    return command;
  }

  /** The file's keys, outranked by the flags. */
  static ConfigReader read(CommandSpec command, @Nullable Path file) {
    ConfigReader reader =
        file == null ? ConfigReader.of(Map.of()) : ConfigReader.of(new InputFile(file));
    for (List<String> flag : FLAGS) {
      String key = flag.get(0).replace('-', '_');
      if (command.commandLine().getParseResult().hasMatchedOption(flag.get(0))) {
        Object value = command.findOption(flag.get(0)).getValue();
        reader.override(
            key,
            value instanceof String[] pairs
                ? merged(reader.tree().values().get(key), pairs, key)
                : fromHere(flag.get(0), value.toString()));
      }
    }
    return reader;
  }

  /** A path on the command line is relative to the working directory, not to the file. */
  private static String fromHere(String flag, String value) {
    if (flag.endsWith("-tokens") && value.startsWith("file:")) {
      return "file:" + Path.of(value.substring("file:".length())).toAbsolutePath();
    }
    return PATHS.contains(flag) ? Path.of(value).toAbsolutePath().toString() : value;
  }

  private static Map<String, @Nullable Object> merged(
      @Nullable Object fromFile, String[] pairs, String key) {
    Map<String, @Nullable Object> all =
        new LinkedHashMap<>(Tree.mapping(fromFile).orElse(Map.of()));
    for (String pair : pairs) {
      String[] parts = pair.split("=|: *", 2);
      if (parts.length < 2) {
        throw new BadInputException("--" + key + " needs NAME=VALUE");
      }
      all.put(parts[0].strip(), parts[1]);
    }
    return all;
  }
}
