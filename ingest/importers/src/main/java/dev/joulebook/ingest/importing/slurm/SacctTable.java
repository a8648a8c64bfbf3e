package dev.joulebook.ingest.importing.slurm;

import static java.util.Objects.requireNonNullElse;

import dev.joulebook.ingest.importing.ImportOptions;
import dev.joulebook.ingest.importing.Intake;
import dev.joulebook.ingest.table.Layout;
import dev.joulebook.ingest.table.Quantity;
import dev.joulebook.ingest.table.Sheet;
import dev.joulebook.ingest.text.InputFile;
import dev.joulebook.ingest.text.Line;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.BadInputException.Code;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.model.WrittenTime;
import java.time.Duration;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads {@code sacct -P}, whatever other columns it has. */
final class SacctTable {
  /** All text, since a time may be {@code Unknown}, and the jobs are in no order of time. */
  static final Layout LAYOUT =
      new Layout(null)
          .field("JobIDRaw", Quantity.TEXT, "JobID")
          .field("Account", Quantity.TEXT, "")
          .field("State", Quantity.TEXT, "")
          .field("Start", Quantity.TEXT, "")
          .field("End", Quantity.TEXT, "")
          .field("ElapsedRaw", Quantity.TEXT, "Elapsed")
          .field("Suspended", Quantity.TEXT, "")
          .field("NodeList", Quantity.TEXT, "")
          .field("AllocTRES", Quantity.TEXT, "");

  private static final List<String> NEEDED =
      List.of("JobIDRaw", "Start", "End", "NodeList", "AllocTRES");

  /** Headers that no table of requests has. */
  private static final Pattern OWN_HEADER =
      Pattern.compile(
          "\\b(JobID|JobName|NodeList|NNodes|NCPUS|AllocCPUS|AllocNodes|ElapsedRaw)\\b|(?i:\\b(job.?id.?raw|alloc.?tres|req.?tres|allocgres)\\b)");

  private static final Pattern OF_REQUESTS =
      Pattern.compile("(?i)sent.?at|tokens?\\b|sampled.?at|watts|power|holder|valid.?from");
  private static final Pattern JOB_ID = Pattern.compile("\\d+([_+]\\d+)?");
  private static final Pattern DURATION =
      Pattern.compile("(?:(?:(\\d{1,4})-)?(\\d{1,4}):)?(\\d\\d):(\\d\\d)(?:\\.\\d+)?");

  private SacctTable() {}

  /** Also a table that lacks columns, which would otherwise pass for one of requests. */
  static boolean recognises(InputFile file, ImportOptions options) {
    return "sacct".equals(options.format())
        || file.head().stream()
            .limit(10)
            .map(Line::text)
            .anyMatch(
                text -> text.length() < 4096 && OWN_HEADER.matcher(text).find() && isHeader(text));
  }

  private static boolean isHeader(String text) {
    return !text.contains("=") && (text.contains("TRES") || !OF_REQUESTS.matcher(text).find());
  }

  static void read(InputFile file, Intake intake, JobHolds holds) {
    Layout layout = LAYOUT.mapped(intake.options().map());
    Sheet sheet =
        Sheet.byHeader(file, layout, each -> NEEDED.stream().allMatch(each::has))
            .orElseThrow(() -> incomplete(file, layout));
    intake.eachRowOfSome(
        file, sheet, (line, values) -> read(intake.fields(values), intake.options().zone(), holds));
  }

  private static BadInputException incomplete(InputFile file, Layout layout) {
    String fault =
        Sheet.byHeader(file, layout, each -> NEEDED.stream().anyMatch(each::has))
            .map(
                sheet ->
                    "without "
                        + String.join(
                            ", ", NEEDED.stream().filter(name -> !sheet.has(name)).toList()))
            .orElse("without a header whose columns are separated by |");
    return new BadInputException(
        "%s: Slurm's jobs, but %s; export them with: %s"
            .formatted(file, fault, SacctImporter.COMMAND));
  }

  private static void read(Fields row, @Nullable ZoneId zone, JobHolds holds) {
    String id = row.required("JobIDRaw", row::name);
    if (id.matches("\\d+([_+]\\d+)?\\.\\w+(\\+\\d+)?")) {
      holds.addStep();
      return;
    }
    String state = requireNonNullElse(row.text("State"), "").toUpperCase(Locale.ROOT);
    String start = row.required("Start", row::text);
    if (isUnset(start) || state.contains("PENDING")) {
      holds.addUnstarted();
      return;
    }
    if (!JOB_ID.matcher(id).matches()) {
      throw new BadInputException(
          "the job's id is not a number; export the jobs again with sacct -P");
    }
    holds.add(
        id,
        row.name("Account"),
        row.required("NodeList", row::text),
        Allocation.parse(requireNonNullElse(row.text("AllocTRES"), "")),
        () -> period(row, JobHolds.isRunning(state), zone));
  }

  private static JobHolds.Period period(Fields row, boolean running, @Nullable ZoneId zone) {
    List<Long> starts = instants(row, "Start", zone);
    boolean ended = !isUnset(row.required("End", row::text));
    Long elapsed = nanos(row, "ElapsedRaw");
    Long length =
        elapsed == null ? null : (Long) (elapsed + requireNonNullElse(nanos(row, "Suspended"), 0L));
    List<JobHolds.Period> possible = new ArrayList<>();
    for (long start : starts) {
      if (length != null && (running || !ended)) {
        possible.add(new JobHolds.Period(start, start + length, true));
      } else if (ended && !running) {
        instants(row, "End", zone)
            .forEach(end -> possible.add(new JobHolds.Period(start, end, false)));
      } else {
        throw new BadInputException(
            Code.MISSING_FIELD,
            "the job has not ended, and nothing says how long it has run; export the ElapsedRaw column too");
      }
    }
    if (possible.size() > 1) {
      possible.removeIf(
          each -> length == null ? each.end() < each.start() : each.end() - each.start() != length);
    }
    if (possible.size() != 1) {
      throw new BadInputException(
          "the job's times lie in the hour that daylight saving repeats, and its length does not tell in which pass; run sacct with TZ=UTC, and import with --tz UTC");
    }
    return possible.get(0);
  }

  private static boolean isUnset(String time) {
    return time.equalsIgnoreCase("Unknown") || time.equalsIgnoreCase("None");
  }

  /** Two in the hour that daylight saving repeats. */
  private static List<Long> instants(Fields row, String name, @Nullable ZoneId zone) {
    String text = row.required(name, row::text);
    try {
      if (Times.isUnix(text)) {
        return List.of(Times.parse(text, null));
      }
      WrittenTime time = WrittenTime.read(text);
      if (time.precision().compareTo(ChronoUnit.SECONDS) > 0) {
        throw new BadInputException(
            Code.AMBIGUOUS,
            Words.quote(text)
                + " has lost its seconds, as times do when a spreadsheet saves them; use sacct's own output");
      }
      return time.instants(zone, text);
    } catch (BadInputException bad) {
      throw new BadInputException(bad.code(), name + " " + bad.reason());
    }
  }

  /** Seconds, or {@code [DD-][HH:]MM:SS}. */
  private static @Nullable Long nanos(Fields row, String name) {
    Matcher parts = DURATION.matcher(requireNonNullElse(row.text(name), ""));
    if (!parts.matches()) {
      Long seconds = row.integer(name, 0, 1_000_000_000);
      return seconds == null ? null : (Long) (seconds * Times.SECOND);
    }
    return Duration.ofDays(Long.parseLong(requireNonNullElse(parts.group(1), "0")))
        .plusHours(Long.parseLong(requireNonNullElse(parts.group(2), "0")))
        .plusMinutes(Long.parseLong(parts.group(3)))
        .plusSeconds(Long.parseLong(parts.group(4)))
        .toNanos();
  }
}
