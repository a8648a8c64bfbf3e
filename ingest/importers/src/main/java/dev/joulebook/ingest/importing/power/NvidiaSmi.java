package dev.joulebook.ingest.importing.power;

import dev.joulebook.ingest.table.Sheet;
import dev.joulebook.ingest.text.Delimiter;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.Line;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Times;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** What is peculiar to the CSV of {@code nvidia-smi --query-gpu}. */
public final class NvidiaSmi {
  /** The command that writes a log which can be imported. */
  public static final String COMMAND =
      "nvidia-smi --query-gpu=timestamp,index,uuid,power.draw --format=csv -l 1";

  private static final Pattern ROW =
      Pattern.compile("(.*, )?\\d{4}/\\d\\d/\\d\\d \\d\\d:\\d\\d:\\d\\d\\.\\d{3}(, .*)?");
  private static final Pattern WATTS = Pattern.compile("\\d+(\\.\\d+)? W");
  private static final Pattern IDENTITY =
      Pattern.compile(
          "GPU-[-\\p{XDigit}]{8,}|\\p{XDigit}{4,8}:\\p{XDigit}{2}:\\p{XDigit}{2}\\.\\d");

  private NvidiaSmi() {}

  /**
   * The columns of a log written with {@code noheader}, where its units leave no doubt; else none.
   */
  static List<String> columns(InputFile file) {
    List<List<String>> rows =
        file.head().stream()
            .filter(line -> line.ended() && isRow(line))
            .map(line -> Delimiter.COMMA.splitLeniently(line.text()))
            .toList();
    if (rows.isEmpty() || file.mentions("power.")) {
      return List.of();
    }
    List<String> names = new ArrayList<>();
    for (int i = 0; i < rows.get(0).size(); i++) {
      int index = i;
      List<String> cells =
          rows.stream().filter(row -> index < row.size()).map(row -> row.get(index)).toList();
      boolean meter =
          !names.contains("meter")
              && (IDENTITY.matcher(cells.get(0)).matches() || countsGpus(cells));
      String other = !names.contains("index") && countsGpus(cells) ? "index" : "_";
      names.add(
          ROW.matcher(cells.get(0)).matches()
              ? "sampled_at"
              : cells.stream().anyMatch(WATTS.asMatchPredicate())
                  ? "power.draw"
                  : meter ? "meter" : other);
    }
    return Collections.frequency(names, "power.draw") == 1
            && Collections.frequency(names, "sampled_at") == 1
        ? names
        : List.of();
  }

  /** Whether the line has nvidia-smi's timestamp and separators. */
  public static boolean isRow(Line line) {
    return line.text().length() < 1 << 14
        && line.text().contains(", ")
        && ROW.matcher(line.text()).matches();
  }

  /** Whether a meter's name is that of one physical GPU, wherever it is seen. */
  public static boolean isUuid(String meter) {
    return meter.startsWith("GPU-") && meter.length() > 8;
  }

  static void refuseSnapshot(InputFile file, Sheet sheet) {
    List<String> meters = sheet.firstCells("meter");
    List<String> hosts = sheet.firstCells("host");
    long distinct =
        IntStream.range(0, meters.size())
            .mapToObj(i -> hosts.get(i) + " " + meters.get(i))
            .distinct()
            .count();
    if (!meters.isEmpty() && file.head().size() < 100 && distinct == meters.size()) {
      throw new BadInputException(
          file
              + ": a snapshot, with one reading of each GPU and no time axis; log power with: "
              + COMMAND);
    }
  }

  /** 0, 1, 2, 3, 0, 1, and so on. */
  private static boolean countsGpus(List<String> cells) {
    int gpus = new HashSet<>(cells).size();
    return gpus > 1
        && IntStream.range(0, cells.size())
            .allMatch(i -> cells.get(i).equals(String.valueOf(i % gpus)));
  }

  /**
   * Tells apart the GPUs of a log that does not name them: each poll writes their rows in a burst.
   */
  static final class Polls {
    private final int gpus;
    private final long pauseNanos;
    private int position = -1;
    private long previous;

    private Polls(int gpus, long pauseNanos) {
      this.gpus = gpus;
      this.pauseNanos = pauseNanos;
    }

    /** Empty where the rows come evenly, as those of one GPU do. */
    static Optional<Polls> in(Sheet sheet) {
      long[] times =
          sheet.firstCells("sampled_at").stream()
              .filter(ROW.asMatchPredicate())
              .mapToLong(text -> Times.parse(text, ZoneOffset.UTC))
              .toArray();
      for (int gpus = 2; gpus * 2 <= times.length; gpus++) {
        long inPoll = 0;
        long betweenPolls = Long.MAX_VALUE;
        for (int i = 1; i < times.length; i++) {
          long gap = Math.abs(times[i] - times[i - 1]);
          inPoll = i % gpus == 0 ? inPoll : Math.max(inPoll, gap);
          betweenPolls = i % gpus == 0 ? Math.min(betweenPolls, gap) : betweenPolls;
        }
        if (inPoll < Times.SECOND / 2 && betweenPolls > 2 * inPoll) {
          return Optional.of(new Polls(gpus, (inPoll + betweenPolls) / 2));
        }
      }
      return Optional.empty();
    }

    int gpus() {
      return gpus;
    }

    String meter(long sampledAt) {
      position = Math.abs(sampledAt - previous) > pauseNanos ? 0 : (position + 1) % gpus;
      previous = sampledAt;
      return String.valueOf(position);
    }
  }
}
