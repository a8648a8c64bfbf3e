package dev.joulebook.ingest.importing;

import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the inputs of one {@link ImportGroup}, reads them, and ties power logs to their runs. */
final class GroupReader {
  private static final String FOLDER_CONTRACT = "joulebook.yaml";

  /** {@code inFolder} is false for a file that the user named. */
  private record Input(InputFile file, Importer importer, Settings settings, boolean inFolder) {}

  private final ImportGroup group;
  private final Staging staging;
  private final Progress progress;
  private final Map<Path, Input> inputs = new LinkedHashMap<>();
  private final Map<Path, String> skipped = new LinkedHashMap<>();
  private final Set<Path> visited = new HashSet<>();
  private long bytesRead;
  private long bytesInAll;

  GroupReader(ImportGroup group, Staging staging, Progress progress) {
    this.group = group;
    this.staging = staging;
    this.progress = progress;
  }

  void read() throws IOException {
    for (Path path : group.power()) {
      add(path, true, group.settings(), false);
    }
    for (Path path : group.paths()) {
      if (Files.isDirectory(path)) {
        addFolder(path);
      } else {
        add(path, false, group.settings(), false);
      }
    }
    for (Input input : List.copyOf(inputs.values())) {
      for (InputFile companion : input.importer().companions(input.file())) {
        inputs.remove(key(companion.path()));
        skipped.remove(key(companion.path()));
      }
    }
    noteSkipped();
    Map<Input, Intake> intakes = readInputs();
    intakes.forEach(
        (input, intake) -> {
          Collection<RunDraft> runs = runsOf(input, intakes);
          intake.log().ifPresent(log -> log.tie(runs, group, staging));
          intake.storeRejects(runs);
        });
    if (staging.drafts().isEmpty() && !group.settings().equals(Settings.NONE)) {
      throw new BadInputException(
          "the files hold no run to take these settings; name one with --run, or use amend");
    }
  }

  private Map<Input, Intake> readInputs() throws IOException {
    for (Path path : inputs.keySet()) {
      bytesInAll += Files.size(path);
    }
    Map<String, String> forcedNames = new HashMap<>();
    Map<Input, Intake> intakes = new LinkedHashMap<>();
    for (Input input : inputs.values()) {
      Intake intake = new Intake(staging, group, input.settings(), forcedNames);
      input.importer().read(input.file(), intake);
      intake.finish(input.file(), input.importer());
      intakes.put(input, intake);
      bytesRead += Files.size(input.file().path());
      progress.step("Reading", bytesRead, bytesInAll);
    }
    return intakes;
  }

  /** An input's own runs; else those beside it in its folder; else all; else the one named. */
  private Collection<RunDraft> runsOf(Input input, Map<Input, Intake> intakes) {
    List<Predicate<Input>> circles =
        List.of(
            input::equals,
            other -> input.inFolder() && Objects.equals(parent(other), parent(input)),
            other -> true);
    for (Predicate<Input> circle : circles) {
      Set<RunDraft> runs = new LinkedHashSet<>();
      intakes.forEach(
          (other, intake) -> runs.addAll(circle.test(other) ? intake.runs() : List.of()));
      if (!runs.isEmpty()) {
        return runs;
      }
    }
    String named = group.settings().run();
    if (named == null) {
      return List.of();
    }
    staging.mustExist().add(named);
    staging.draft(named).override(group.settings().contract());
    return List.of(staging.draft(named));
  }

  private void addFolder(Path folder) throws IOException {
    int known = inputs.size();
    int unknown = skipped.size();
    boolean fresh = !visited.contains(folder.toRealPath());
    walk(folder, Settings.NONE);
    if (fresh
        && inputs.size() == known
        && inputs.keySet().stream().noneMatch(p -> p.startsWith(key(folder)))) {
      throw new BadInputException(
          skipped.values().stream()
              .skip(unknown)
              .findFirst()
              .map(reason -> folder + ": nothing in this folder can be imported; " + reason)
              .orElse(folder + ": the folder has no files; check the path"));
    }
  }

  private void walk(Path folder, Settings inherited) throws IOException {
    // A warehouse inside the folder is not input, and a link may lead in a circle.
    if (!visited.add(folder.toRealPath()) || Files.exists(folder.resolve("warehouse.json"))) {
      return;
    }
    Path contract = folder.resolve(FOLDER_CONTRACT);
    Settings settings =
        Files.isRegularFile(contract)
            ? inherited.overlaidBy(Settings.load(contract, staging.options().zone()))
            : inherited;
    List<Path> entries;
    try (Stream<Path> listing = Files.list(folder)) {
      entries =
          listing
              .filter(entry -> !entry.getFileName().toString().startsWith("."))
              .sorted()
              .toList();
    }
    for (Path entry : entries) {
      if (MlperfPowerImporter.isRanging(entry)) {
        skipped.put(key(entry), entry + ": MLPerf's ranging pass only sets the meter's range");
      } else if (Files.isDirectory(entry)) {
        walk(entry, settings);
      } else if (!entry.equals(contract)) {
        add(entry, false, settings.overlaidBy(group.settings()), true);
      }
    }
  }

  private void add(Path path, boolean power, Settings settings, boolean inFolder) {
    if (inputs.containsKey(key(path))) {
      return;
    }
    try {
      InputFile file =
          new InputFile(path, bytes -> progress.step("Reading", bytesRead + bytes, bytesInAll));
      inputs.put(
          key(path),
          new Input(file, Formats.detect(file, power, staging.options()), settings, inFolder));
    } catch (BadInputException unknown) {
      boolean companion =
          !power && path.toString().matches(".*(_aiperf\\.json|mlperf_log_detail\\.txt)(\\.gz)?");
      if ((!inFolder && !companion) || unknown.code() == BadInputException.Code.AMBIGUOUS) {
        throw unknown;
      }
      skipped.put(key(path), unknown.reason());
    }
  }

  private void noteSkipped() {
    for (Path named : group.paths()) {
      String reason = skipped.get(key(named));
      if (reason != null) {
        throw new BadInputException(reason);
      }
    }
    if (!skipped.isEmpty()) {
      List<String> names =
          skipped.keySet().stream().map(path -> path.getFileName().toString()).distinct().toList();
      staging.note(
          "skipped %s (%s); import one alone to see why"
              .formatted(Words.count(skipped.size(), "file"), Words.some(names)));
    }
  }

  private static @Nullable Path parent(Input input) {
    return key(input.file().path()).getParent();
  }

  private static Path key(Path path) {
    return path.toAbsolutePath().normalize();
  }
}
