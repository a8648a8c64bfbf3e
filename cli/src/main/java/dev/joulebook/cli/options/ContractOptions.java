package dev.joulebook.cli.options;

import dev.joulebook.ingest.importing.Settings;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.model.contract.ContractKey;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that set contract keys. */
public final class ContractOptions {
  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description = "Set a contract key; an empty value clears it.")
  List<String> assignments = new ArrayList<>();

  @Option(
      names = "--param",
      paramLabel = "KEY=VALUE",
      description =
          "Record any setting, such as max_num_seqs=256, in params; an empty value clears it.")
  List<String> params = new ArrayList<>();

  @Option(
      names = "--contract",
      paramLabel = "FILE",
      description = "Contract keys in YAML; --set outranks them.")
  @Nullable Path file;

  @Option(
      names = "--tz",
      paramLabel = "ZONE",
      description = "The zone of times that name none, such as UTC or Europe/Berlin.")
  public @Nullable String zone;

  @Option(
      names = "--start",
      paramLabel = "TIME",
      description = "The true start of a run whose own times do not give it.")
  @Nullable String start;

  public @Nullable ZoneId zone() {
    try {
      return zone == null ? null : ZoneId.of(zone);
    } catch (DateTimeException unknown) {
      throw new BadInputException(
          "--tz %s is not a time zone; did you mean %s?"
              .formatted(
                  Words.quote(String.valueOf(zone)),
                  Words.nearest(
                      String.valueOf(zone), new TreeSet<>(ZoneId.getAvailableZoneIds()))));
    }
  }

  public Settings settings() {
    List<String> all = new ArrayList<>(assignments);
    if (start != null) {
      all.add(ContractKey.STARTED_AT.label() + "=" + start);
    }
    Settings given = Settings.parse(all, zone()).overlaidBy(Settings.ofParams(params));
    return file == null ? given : Settings.load(file, zone()).overlaidBy(given);
  }
}
