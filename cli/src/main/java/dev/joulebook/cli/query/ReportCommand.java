package dev.joulebook.cli.query;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.joulebook.cli.decisions.JudgingOptions;
import dev.joulebook.cli.decisions.PlanFile;
import dev.joulebook.cli.options.CommonOptions;
import dev.joulebook.cli.options.ContractOptions;
import dev.joulebook.dashboards.answers.Judging;
import dev.joulebook.dashboards.answers.RunSelection;
import dev.joulebook.dashboards.report.ComparisonReport;
import dev.joulebook.dashboards.report.CurvesReport;
import dev.joulebook.dashboards.report.FleetReport;
import dev.joulebook.dashboards.report.Overview;
import dev.joulebook.dashboards.report.Page;
import dev.joulebook.dashboards.report.PlanReport;
import dev.joulebook.dashboards.report.RunReport;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.archive.StoredRuns;
import dev.joulebook.warehouse.billing.Period;
import dev.joulebook.warehouse.billing.Statement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "report",
    description =
        "Write one HTML file to forward: of runs, curves, a comparison, a plan or the fleet; else an overview.")
public final class ReportCommand implements Callable<Integer> {
  /** What a report is of: the options that ask for it, and the others that it takes. */
  @SuppressWarnings("ImmutableEnumChecker") // List.of
  private enum Subject {
    RUN("--run", "--slo --boundary --host-watts"),
    COMPARISON("--compare", "--by --published --where --slo --boundary"),
    PLAN("--plan", ""),
    FLEET("--fleet --month --from", "--to --tz --boundary"),
    CURVES("--curve --where", "--slo --boundary --host-watts"),
    OVERVIEW("", "");

    private final List<String> asking;
    private final List<String> further;

    Subject(String asking, String further) {
      this.asking = List.of(asking.split(" "));
      this.further = List.of(further.split(" "));
    }
  }

  private static final Set<String> ALWAYS =
      Set.of("--out", "--warehouse", "--server", "--server-ca", "--verbose");

  @Option(
      names = "--out",
      paramLabel = "FILE",
      description = "The file to write (default: joulebook-report.html).")
  Path out = Path.of("joulebook-report.html");

  @Option(
      names = "--run",
      paramLabel = "RUN",
      arity = "1..*",
      description = "Of one run; or of several, side by side.")
  List<String> runs = new ArrayList<>();

  @Option(
      names = "--curve",
      paramLabel = "CURVE",
      arity = "1..*",
      description = "Of these curves; a part of a name will do.")
  List<String> curves = new ArrayList<>();

  @Option(
      names = "--compare",
      paramLabel = "SIDE",
      arity = "2",
      description = "Of B against the baseline A, as in the compare command.")
  List<String> sides = new ArrayList<>();

  @Option(
      names = "--by",
      paramLabel = "KEY",
      description = "The sides are values of this contract key, such as engine.")
  @Nullable String key;

  @Option(
      names = "--published",
      description = "The sides are published results (default key: round).")
  boolean published;

  @Option(names = "--plan", paramLabel = "FILE", description = "Of this capacity plan.")
  Path plan = Path.of("");

  @Option(names = "--fleet", description = "Of the fleet, in the month of the newest reading.")
  boolean fleet;

  @Option(names = "--month", paramLabel = "YYYY-MM", description = "Of the fleet, in this month.")
  @Nullable String month;

  @Option(
      names = "--from",
      paramLabel = "TIME",
      description = "Of the fleet, from this date or time.")
  @Nullable String from;

  @Option(
      names = "--to",
      paramLabel = "TIME",
      description = "That period's end, which is left out (default: now).")
  @Nullable String to;

  @Option(
      names = "--tz",
      paramLabel = "ZONE",
      description = "The zone of the fleet's days (default: that of closed months, else UTC).")
  @Nullable String zone;

  @Option(
      names = "--host-watts",
      paramLabel = "W",
      description = "Show energy at gpu with this much host power added, as a what-if.")
  @Nullable String hostWatts;

  @Mixin JudgingOptions judging;
  @Mixin CommonOptions common;

  @Override
  public Integer call() throws IOException {
    Subject subject = subject();
    requireWritable();
    // A plan of stated rates and APIs needs none.
    if (subject != Subject.PLAN) {
      common.requireWarehouse();
    }
    try (Database database = common.open()) {
      write(page(subject, database), out);
    }
    common.out().println(Words.safe(out.toAbsolutePath().normalize().toString()));
    return 0;
  }

  public static void write(Page page, Path file) throws IOException {
    Files.writeString(file, page.render(Instant.now()));
  }

  private Page page(Subject subject, Database database) {
    return switch (subject) {
      case RUN -> ofRuns(database);
      case COMPARISON -> comparison(database);
      case PLAN ->
          PlanReport.of(
              database,
              String.valueOf(plan.getFileName()),
              PlanFile.read(plan, name -> RunSelection.curveNamed(database, name)));
      case FLEET ->
          FleetReport.of(
              database,
              period(database),
              judging.boundary == null ? null : Boundary.named(judging.boundary));
      case CURVES -> {
        RunSelection where = judging.where(RunSelection.runKeys(database));
        List<String> names =
            curves.stream().map(name -> RunSelection.curveNamed(database, name)).toList();
        yield CurvesReport.of(
            database,
            names.isEmpty() ? where : where.and("curve", names),
            judging.judging(),
            hostWatts());
      }
      case OVERVIEW -> Overview.of(database);
    };
  }

  /** A run's own report shows it as it was settled, so a what-if shows it as a point. */
  private Page ofRuns(Database database) {
    List<String> names = runs.stream().map(new StoredRuns(database)::require).distinct().toList();
    return names.size() == 1 && hostWatts == null && judging.judging().equals(Judging.AS_DECLARED)
        ? RunReport.of(database, names.get(0))
        : CurvesReport.of(
            database, RunSelection.ALL.and("run", names), judging.judging(), hostWatts());
  }

  private @Nullable Double hostWatts() {
    return JudgingOptions.amount("--host-watts", hostWatts, 1e7);
  }

  private Page comparison(Database database) {
    if (sides.size() > 2) {
      throw new BadInputException("give --compare once, with two sides");
    }
    if (published && !judging.judging().equals(Judging.AS_DECLARED)) {
      throw new BadInputException(
          "published results have no requests or meters; leave out --slo and --boundary");
    }
    UnaryOperator<String> spelling =
        published ? RunSelection::publishedKey : RunSelection.runKeys(database);
    Function<String, RunSelection> side =
        typed ->
            (key == null && !published
                    ? RunSelection.curveOrRun(database, typed)
                    : RunSelection.ALL.and(
                        spelling.apply(requireNonNullElse(key, "round")), List.of(typed)))
                .and(judging.where(spelling));
    RunSelection a = side.apply(sides.get(0));
    RunSelection b = side.apply(sides.get(1));
    return published
        ? ComparisonReport.ofPublished(database, a, b)
        : ComparisonReport.of(database, a, b, judging.judging());
  }

  private Period period(Database database) {
    if (from == null ? to != null : month != null) {
      throw new BadInputException("give either --month, or --from with --to");
    }
    ContractOptions named = new ContractOptions();
    named.zone = zone;
    ZoneId in = requireNonNullElseGet(named.zone(), () -> Statement.usualZone(database));
    return Period.typed(month, from, to, in)
        .orElseGet(() -> Period.of(Period.latestMonth(database, in), in));
  }

  /** An option that would have no effect is refused, lest the reader believe that it had one. */
  private Subject subject() {
    List<String> given =
        common.spec.commandLine().getParseResult().matchedOptions().stream()
            .map(option -> option.longestName())
            .filter(name -> !ALWAYS.contains(name))
            .toList();
    Subject subject =
        Arrays.stream(Subject.values())
            .filter(each -> given.stream().anyMatch(each.asking::contains))
            .findFirst()
            .orElse(Subject.OVERVIEW);
    for (String option : given) {
      if (!subject.asking.contains(option) && !subject.further.contains(option)) {
        throw new BadInputException(
            "%s does not go with a report of the %s; choose one of --run, --curve, --compare, --plan and --fleet, and see report --help"
                .formatted(option, Words.label(subject)));
      }
    }
    return subject;
  }

  private void requireWritable() {
    Path folder = out.toAbsolutePath().getParent();
    if (folder == null || Files.isDirectory(out)) {
      throw new BadInputException(out + " is a folder; give --out a file, such as report.html");
    }
    if (!Files.isDirectory(folder) || !Files.isWritable(Files.exists(out) ? out : folder)) {
      throw new BadInputException(
          "cannot write " + out + "; check that its folder exists and may be written");
    }
    if (Files.isRegularFile(out)
        && out.toFile().length() > 0
        && !out.toString().matches("(?is).*\\.html?")) {
      throw new BadInputException(
          out + " exists and is no .html file, so it is left alone; give --out another name");
    }
  }
}
