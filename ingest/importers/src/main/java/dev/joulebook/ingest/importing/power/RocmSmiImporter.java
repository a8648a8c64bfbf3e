package dev.joulebook.ingest.importing.power;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.importing.ImportOptions;
import dev.joulebook.ingest.importing.Importer;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.text.Dates;
import dev.joulebook.ingest.text.Delimiter;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.Line;
import dev.joulebook.ingest.text.TimeCells;
import dev.joulebook.ingest.text.Tree;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Fields;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.PowerSample;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The output of {@code rocm-smi --showpower} in a loop, as text, CSV or JSON. The tool prints no
 * time, so the loop must: on a line of its own before each poll, or at the start of each line.
 */
public final class RocmSmiImporter implements Importer {
  private static final String COMMAND =
      "while :; do date +%s.%N; rocm-smi --showpower --csv; sleep 1; done";
  private static final Pattern WATTS =
      Pattern.compile("(?:Average|Current Socket) Graphics Package Power \\(W\\)");
  private static final Pattern AS_TEXT =
      Pattern.compile("GPU\\[(\\d{1,4})]\\s*: " + WATTS.pattern() + ": (.*)");

  /** What the loop wrote, then what the tool did. */
  private static final Pattern PARTS =
      Pattern.compile("(.{0,60}?)((?:device,|card\\d{1,4},|GPU\\[\\d|\\{\").*)?");

  private static final Pattern AROUND_A_TIME =
      Pattern.compile("^[-=#\\[\\s]*(?i:(?:time(?:stamp)?|date)[:= ]+)?|[-=#\\],;:|\\s]+$");

  @Override
  public String name() {
    return "rocm-smi";
  }

  @Override
  public boolean readsPower() {
    return true;
  }

  @Override
  public boolean recognises(InputFile file, ImportOptions options) {
    return file.head().stream().anyMatch(line -> WATTS.matcher(line.text()).find());
  }

  @Override
  public void read(InputFile file, Intake intake) {
    TimeCells stamps =
        each -> file.eachLine(line -> stamp(line, PARTS.matcher(line.text())).ifPresent(each));
    if (!file.anyLine(line -> stamp(line, PARTS.matcher(line.text())).isPresent())) {
      throw new BadInputException(
          file
              + ": rocm-smi's output without dates and times, so it has no time axis; log power with: "
              + COMMAND);
    }
    intake.eachLine(
        file, new Polls(file, intake, new Dates(stamps, intake.options().conventions(), true)));
  }

  private static Optional<TimeCells.Stamp> stamp(Line line, Matcher parts) {
    return Optional.of(parts.matches() ? AROUND_A_TIME.matcher(parts.group(1)).replaceAll("") : "")
        .filter(Dates::looksLikeTime)
        .map(text -> new TimeCells.Stamp(line.number(), 0, "", text));
  }

  private static final class Polls implements Consumer<Line> {
    private final InputFile file;
    private final Intake intake;
    private final Dates dates;
    private final Set<String> seen = new HashSet<>();
    private List<String> header = List.of();
    private @Nullable Long time;

    Polls(InputFile file, Intake intake, Dates dates) {
      this.file = file;
      this.intake = intake;
      this.dates = dates;
    }

    @Override
    public void accept(Line line) {
      Matcher parts = PARTS.matcher(line.text());
      Optional<TimeCells.Stamp> stamp = stamp(line, parts);
      if (stamp.isPresent()) {
        seen.clear();
        // Cleared first, so that the readings under a bad time do not get the one before.
        time = null;
        time = dates.read(stamp.get(), false);
      }
      String output = parts.matches() ? requireNonNullElse(parts.group(2), "").strip() : "";
      Matcher text = AS_TEXT.matcher(output);
      if (output.startsWith("device,")) {
        header = Delimiter.COMMA.split(output);
      } else if (output.startsWith("{")) {
        Tree cards = Tree.parse(output);
        for (String card : cards.values().keySet()) {
          if (card.matches("card\\d{1,4}")) {
            take(card, cards.child(card).values());
          }
        }
      } else if (!line.ended()
          && !output.isEmpty()
          && !output.matches(".*\\.\\d+|.*N/A.*|.*[^\\d.]")) {
        throw new BadInputException(
            Code.MALFORMED, "the last line is cut off; complete it or delete it");
      } else if (text.matches()) {
        take("card" + text.group(1), text.group(2));
      } else if (output.startsWith("card")) {
        takeRow(Delimiter.COMMA.split(output));
      }
    }

    private void takeRow(List<String> row) {
      if (row.size() != header.size()) {
        throw new BadInputException(
            Code.MALFORMED,
            "the row has %d cells, and its header %d; delete it if it is cut off"
                .formatted(row.size(), header.size()));
      }
      Map<String, @Nullable Object> values = new LinkedHashMap<>();
      IntStream.range(0, row.size()).forEach(i -> values.put(header.get(i), row.get(i)));
      take(row.get(0), values);
    }

    /** A secondary die is reported under the key of older GPUs, so a row may have both keys. */
    private void take(String card, Map<String, @Nullable Object> values) {
      values.keySet().stream()
          .filter(WATTS.asMatchPredicate())
          .map(key -> String.valueOf(values.get(key)))
          .min(Comparator.comparing("N/A"::equals))
          .ifPresent(watts -> take(card, watts));
    }

    private void take(String card, String watts) {
      if (AmdSmi.isSecondaryDie(watts)) {
        intake.note(file + ": " + AmdSmi.NOTE_ON_PARTS);
        return;
      }
      if (time == null || !seen.add(card)) {
        throw new BadInputException(
            Code.MISSING_FIELD, "the reading has no time before it; log power with: " + COMMAND);
      }
      Fields fields = new Fields(Map.of("watts", watts.equals("N/A") ? "NaN" : watts), null);
      intake.acceptForRuns(
          file,
          new PowerSample(
              Intake.UNNAMED,
              card,
              requireNonNullElse(intake.group().boundary(), Boundary.GPU),
              time,
              fields.required("watts", fields::reading),
              null,
              null,
              0));
    }
  }
}
