package dev.joulebook.ingest.importing;

import dev.joulebook.ingest.importing.mlperf.LoadgenImporter;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

/** The files of one {@link ImportGroup}: those to read, and why the others are skipped. */
final class Inputs {
  private static final List<String> FOLDER_CONTRACTS = List.of("joulebook.yaml", "joulebook.yml");
  private static final int MOST_NAMES = 50;

  private final ImportGroup group;
  private final ImportOptions options;
  private final LongConsumer progress;
  private final Map<Path, Input> inputs = new LinkedHashMap<>();

  /** Each reason begins with its file. */
  private final Map<Path, BadInputException> skipped = new LinkedHashMap<>();

  private final Set<Path> visited = new HashSet<>();

  /** {@code progress} hears how far the file being read has been read. */
  Inputs(ImportGroup group, ImportOptions options, LongConsumer progress) throws IOException {
    this.group = group;
    this.options = options;
    this.progress = progress;
    for (Path path : group.power()) {
      if (Files.isDirectory(path)) {
        walk(path, true, Settings.NONE);
      } else {
        add(path, true, Settings.NONE, false);
      }
    }
    for (Path path : group.paths()) {
      if (Files.isDirectory(path)) {
        walk(path, false, Settings.NONE);
      } else {
        add(path, false, Settings.NONE, false);
      }
    }
    Set<Path> companions = new HashSet<>();
    inputs
        .values()
        .forEach(
            input ->
                input
                    .importer()
                    .companions(input.file())
                    .forEach(file -> companions.add(Input.key(file.path()))));
    inputs.keySet().removeAll(companions);
    skipped.keySet().removeAll(companions);
    requireSomeOfEachPath();
  }

  List<Input> all() {
    return List.copyOf(inputs.values());
  }

  /** Passes over a file of a folder that turned out to be of no use. */
  void skip(Input input, BadInputException reason) {
    inputs.remove(Input.key(input.file().path()));
    skipped.put(Input.key(input.file().path()), reason);
  }

  /** Refuses a named file that is skipped, and a named folder of which all is. */
  void requireSomeOfEachPath() {
    for (Path named : Stream.concat(group.power().stream(), group.paths().stream()).toList()) {
      Path key = Input.key(named);
      if (skipped.containsKey(key)) {
        throw skipped.get(key);
      }
      if (Files.isDirectory(named)
          && inputs.keySet().stream().noneMatch(path -> path.startsWith(key))) {
        Optional<String> reason =
            skipped.entrySet().stream()
                .filter(file -> file.getKey().startsWith(key))
                .map(file -> file.getValue().reason())
                .findFirst();
        // Its files may be those of a run in the folder above.
        if (reason.isPresent() || inputs.isEmpty() || isEmpty(named)) {
          throw new BadInputException(
              reason
                  .map(why -> named + ": nothing in this folder can be imported; " + why)
                  .orElse(named + ": the folder has no files; check the path"));
        }
      }
    }
  }

  /** A line for each reason, with its files by folder. */
  List<String> skipNotes() {
    Map<String, Map<String, List<String>>> byReason = new LinkedHashMap<>();
    for (BadInputException fault : skipped.values()) {
      String[] parts = fault.reason().split(": ", 2);
      int name = parts[0].lastIndexOf('/') + 1;
      byReason
          .computeIfAbsent(parts[parts.length - 1], unused -> new LinkedHashMap<>())
          .computeIfAbsent(parts[0].substring(0, name), unused -> new ArrayList<>())
          .add(parts[0].substring(name));
    }
    return byReason.entrySet().stream()
        .map(reason -> "skipped %s: %s".formatted(listed(reason.getValue()), reason.getKey()))
        .toList();
  }

  private static String listed(Map<String, List<String>> byFolder) {
    return Words.some(
        byFolder.entrySet().stream()
            .map(
                folder -> {
                  List<String> names = folder.getValue();
                  String all =
                      names.size() > MOST_NAMES ? Words.some(names) : String.join(", ", names);
                  return folder.getKey() + (names.size() == 1 ? all : "{" + all + "}");
                })
            .toList());
  }

  private void walk(Path folder, boolean power, Settings inherited) throws IOException {
    // A warehouse inside the folder is not input, and a link may lead in a circle.
    if (!visited.add(folder.toRealPath()) || Files.exists(folder.resolve("warehouse.json"))) {
      return;
    }
    List<Path> entries;
    try (Stream<Path> listing = Files.list(folder)) {
      entries =
          listing
              .filter(entry -> !entry.getFileName().toString().matches("\\..*|__MACOSX"))
              .sorted()
              .toList();
    } catch (AccessDeniedException denied) {
      skipped.put(
          Input.key(folder),
          new BadInputException(folder + ": permission denied; make the folder readable"));
      return;
    }
    List<Path> contracts =
        entries.stream()
            .filter(
                entry ->
                    FOLDER_CONTRACTS.contains(
                        entry.getFileName().toString().toLowerCase(Locale.ROOT)))
            .toList();
    Settings settings = inherited;
    for (Path contract : contracts) {
      settings = settings.overlaidBy(Settings.load(contract, options.zone()));
    }
    for (Path entry : entries) {
      if (LoadgenImporter.isRanging(entry)) {
        skipped.put(
            Input.key(entry),
            new BadInputException(entry + ": MLPerf's ranging pass only sets the meter's range"));
      } else if (Files.isDirectory(entry)) {
        walk(entry, power, settings);
      } else if (!contracts.contains(entry)) {
        add(entry, power, settings, !power);
      }
    }
  }

  private void add(Path path, boolean power, Settings ofFolders, boolean inFolder) {
    if (inputs.containsKey(Input.key(path))) {
      return;
    }
    try {
      InputFile file = new InputFile(path, progress);
      inputs.put(
          Input.key(path),
          new Input(
              file,
              Formats.detect(file, power, options),
              settings(path, power, ofFolders),
              inFolder));
    } catch (BadInputException unknown) {
      if (unknown.code() == BadInputException.Code.AMBIGUOUS) {
        throw unknown;
      }
      // Even a named file waits: it may be the companion of another.
      skipped.put(Input.key(path), unknown);
    }
  }

  private Settings settings(Path path, boolean power, Settings ofFolders) {
    Settings ofPath =
        group.pattern() == null || power
            ? Settings.NONE
            : group.pattern().settingsOf(path, options.zone()).orElse(Settings.NONE);
    return ofFolders.overlaidBy(ofPath).overlaidBy(group.settings());
  }

  private static boolean isEmpty(Path folder) {
    try (Stream<Path> listing = Files.list(folder)) {
      return listing.findAny().isEmpty();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
