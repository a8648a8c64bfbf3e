package dev.joulebook.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.joulebook.cli.agent.CollectCommand;
import dev.joulebook.cli.bench.BenchCommand;
import dev.joulebook.cli.bench.SimulateCommand;
import dev.joulebook.cli.decisions.CalibrateCommand;
import dev.joulebook.cli.decisions.CheckCommand;
import dev.joulebook.cli.decisions.CompareCommand;
import dev.joulebook.cli.decisions.CurveCommand;
import dev.joulebook.cli.decisions.HistoryCommand;
import dev.joulebook.cli.decisions.PlanCommand;
import dev.joulebook.cli.decisions.ServiceCommand;
import dev.joulebook.cli.importing.AmendCommand;
import dev.joulebook.cli.importing.DemoCommand;
import dev.joulebook.cli.importing.ExportCommand;
import dev.joulebook.cli.importing.ImportCommand;
import dev.joulebook.cli.maintenance.CompactCommand;
import dev.joulebook.cli.maintenance.CopyCommand;
import dev.joulebook.cli.maintenance.DeleteCommand;
import dev.joulebook.cli.maintenance.DoctorCommand;
import dev.joulebook.cli.maintenance.RecomputeCommand;
import dev.joulebook.cli.options.ServerOptions;
import dev.joulebook.cli.query.FleetCommand;
import dev.joulebook.cli.query.ReportCommand;
import dev.joulebook.cli.query.RunsCommand;
import dev.joulebook.cli.query.ShowCommand;
import dev.joulebook.cli.query.SqlCommand;
import dev.joulebook.cli.serve.ServeCommand;
import dev.joulebook.cli.serve.TokenCommand;
import dev.joulebook.model.Words;
import dev.joulebook.server.runtime.FailureMessages;
import dev.joulebook.warehouse.query.DuckDbLibrary;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The {@code joulebook} command. */
@Command(
    name = "joulebook",
    description =
        "What a successful LLM task costs in watt-hours and money, and how far to trust that.",
    scope = ScopeType.INHERIT,
    sortOptions = false,
    usageHelpWidth = 100,
    synopsisSubcommandLabel = "COMMAND")
public final class Main {
  private static final int FAULT = 1;
  private static final int BAD_INPUT = 2;
  private static final List<Class<?>> COMMANDS =
      List.of(
          DemoCommand.class,
          BenchCommand.class,
          ImportCommand.class,
          AmendCommand.class,
          ExportCommand.class,
          RunsCommand.class,
          ShowCommand.class,
          SqlCommand.class,
          ReportCommand.class,
          CurveCommand.class,
          CheckCommand.class,
          CompareCommand.class,
          HistoryCommand.class,
          PlanCommand.class,
          ServiceCommand.class,
          CalibrateCommand.class,
          FleetCommand.class,
          ServeCommand.class,
          TokenCommand.class,
          CollectCommand.class,
          SimulateCommand.class,
          RecomputeCommand.class,
          DeleteCommand.class,
          CompactCommand.class,
          CopyCommand.class,
          DoctorCommand.class);

  /** Those for which DuckDB is loaded early. Never one that measures: it must stay undisturbed. */
  private static final Set<String> QUERYING =
      Set.of(
          "demo",
          "import",
          "amend",
          "export",
          "runs",
          "show",
          "sql",
          "report",
          "curve",
          "check",
          "compare",
          "history",
          "plan",
          "service",
          "calibrate",
          "fleet");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Show the version.")
  boolean version;

  private Main() {}

  public static void main(String[] arguments) throws InterruptedException {
    // Before any class makes a logger. Flink and Kafka speak only when asked to.
    boolean verbose = Arrays.asList(arguments).contains("--verbose");
    System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", verbose ? "info" : "off");
    System.setProperty("org.slf4j.simpleLogger.showDateTime", "true");
    PrintWriter out =
        new PrintWriter(
            new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)), false, UTF_8);
    PrintWriter err = new PrintWriter(new FileOutputStream(FileDescriptor.err), true, UTF_8);
    // Libraries also print past their loggers, and stdout must hold results alone.
    PrintStream stray =
        verbose ? System.err : new PrintStream(OutputStream.nullOutputStream(), false, UTF_8);
    System.setOut(stray);
    System.setErr(stray);
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (main, failure) -> System.exit(explain(failure, verbose, err)));
    Thread loading = new Thread(DuckDbLibrary::load, "load DuckDB");
    if (arguments.length > 0
        && QUERYING.contains(arguments[0])
        && !ServerOptions.isNamedIn(arguments)) {
      loading.start();
    }
    int status = run(out, err, arguments);
    // Exiting while a native library is half loaded may crash.
    loading.join();
    System.exit(status);
  }

  /** Runs one command, and returns its exit status. */
  public static int run(PrintWriter out, PrintWriter err, String... arguments) {
    CommandLine line = new CommandLine(new Main());
    // Given only a class, picocli would not run its model transformer.
    commandsFor(arguments).forEach(command -> line.addSubcommand(new CommandLine(command)));
    line.setOut(out).setErr(err);
    line.getCommandSpec()
        .version("joulebook " + Main.class.getPackage().getImplementationVersion());
    line.setCaseInsensitiveEnumValuesAllowed(true).setExpandAtFiles(false);
    line.setParameterExceptionHandler((misuse, all) -> explainMisuse(misuse, err));
    boolean verbose = Arrays.asList(arguments).contains("--verbose");
    line.setExecutionExceptionHandler((failure, command, parsed) -> explain(failure, verbose, err));
    try {
      int status = line.execute(arguments.length == 0 ? new String[] {"--help"} : arguments);
      // A full disk must not leave a cut-off table that looks whole.
      return status == 0 && out.checkError() ? FAULT : status;
    } finally {
      out.flush();
      err.flush();
    }
  }

  /**
   * Only the one that is named, if any: reading the options of all takes a good part of a second.
   */
  private static List<Class<?>> commandsFor(String[] arguments) {
    return COMMANDS.stream()
        .filter(
            command ->
                arguments.length > 0
                    && Objects.requireNonNull(command.getAnnotation(Command.class))
                        .name()
                        .equals(arguments[0]))
        .findFirst()
        .map(List::<Class<?>>of)
        .orElse(COMMANDS);
  }

  private static int explainMisuse(CommandLine.ParameterException misuse, PrintWriter err) {
    String hint = "";
    if (misuse instanceof CommandLine.UnmatchedArgumentException unknown
        && !unknown.getUnmatched().isEmpty()) {
      String word = unknown.getUnmatched().get(0).replaceFirst("=.*", "");
      CommandLine.Model.CommandSpec spec = misuse.getCommandLine().getCommandSpec();
      Set<String> known =
          word.startsWith("-") ? spec.optionsMap().keySet() : spec.subcommands().keySet();
      hint = known.isEmpty() ? "" : "; did you mean " + Words.nearest(word, known) + "?";
    }
    String command = misuse.getCommandLine().getCommandSpec().qualifiedName();
    err.println(
        Words.safe(
            "joulebook: %s%s (see %s --help)".formatted(misuse.getMessage(), hint, command)));
    return BAD_INPUT;
  }

  private static int explain(Throwable failure, boolean verbose, PrintWriter err) {
    err.println(Words.safe("joulebook: " + FailureMessages.describe(failure)));
    if (verbose) {
      failure.printStackTrace(err);
    }
    return FailureMessages.isBadInput(failure) ? BAD_INPUT : FAULT;
  }
}
