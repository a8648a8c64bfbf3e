package dev.joulebook.cli.importing;

import dev.joulebook.cli.options.WriteOptions;
import dev.joulebook.cli.query.ReportCommand;
import dev.joulebook.cli.terminal.Format;
import dev.joulebook.cli.terminal.StatusLine;
import dev.joulebook.dashboards.report.Overview;
import dev.joulebook.ingest.api.ServerAddress;
import dev.joulebook.ingest.importing.StagedImport;
import dev.joulebook.ingest.simulation.DemoFleet;
import dev.joulebook.model.Fields;
import dev.joulebook.model.Numbers;
import dev.joulebook.warehouse.Database;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "demo",
    description = "Send a simulated fleet through the real pipeline, and write a report of it.")
public final class DemoCommand implements Callable<Integer> {
  @Mixin WriteOptions writing;

  @Override
  public Integer call() throws IOException, InterruptedException {
    try (StatusLine status = writing.common.status()) {
      status.step("Simulating", 0, 0);
      try (StagedImport staged = StagedImport.of(DemoFleet::play)) {
        writing.deliver(status, staged);
      }
    }
    Optional<ServerAddress> server = writing.common.server();
    Path report =
        (server.isPresent() ? Path.of("").toAbsolutePath() : writing.common.warehouse().folder())
            .resolve("report.html");
    try (Database database = writing.common.database()) {
      ReportCommand.write(Overview.of(database), report);
    }
    if (writing.output.format == Format.TABLE) {
      printMoral(
          server.map(ServerAddress::url).orElseGet(() -> writing.common.warehouse().location()),
          report);
    }
    return 0;
  }

  private void printMoral(String warehouse, Path report) {
    PrintWriter out = writing.common.out();
    String cheapest =
        """
        SELECT * FROM _headlines JOIN (SELECT run FROM runs WHERE source = 'demo') USING (run)
        WHERE meets_slo AND boundary IS NOT NULL AND cost_per_million_useful_tokens IS NOT NULL
        QUALIFY row_number() OVER (PARTITION BY engine ORDER BY cost_per_million_useful_tokens) = 1
        ORDER BY engine
        """;
    out.println("\nThe cheapest simulated point of each stack that meets the SLO:");
    try (Database database = writing.common.database()) {
      for (Fields best : database.query(cheapest).named()) {
        out.printf(
            "  %s at concurrency %s: %s %s per million useful tokens, %s Wh per success at %s%n",
            best.text("engine"),
            best.text("concurrency"),
            Numbers.rounded(best.required("cost_per_million_useful_tokens", best::number)),
            best.text("currency"),
            Numbers.rounded(best.required("wh_per_successful_task", best::number)),
            best.text("boundary"));
      }
    }
    out.printf(
        """

        The warehouse is %s. It also has a week in which alder served three tenants:
          ./joulebook curve alder                     # the benchmark: what a useful token could cost
          ./joulebook service simulated-helpdesk      # production: what it did cost, and the gap
          ./joulebook calibrate simulated-helpdesk    # what each kind of token takes
          ./joulebook fleet --by tenant               # the bill
          ./joulebook plan examples/plan.yaml --service simulated-helpdesk

        Next, try:
          ./joulebook show simulated-birch-c064
          ./joulebook sql "SELECT run, boundary, wh_per_successful_task FROM run_energy ORDER BY ALL"
          ./joulebook compare alder birch
          ./joulebook fleet --by team

        A report to forward is in %s
        To explore it all in a browser, %s
        """,
        warehouse,
        report,
        writing.common.server().isPresent()
            ? "open " + warehouse + "/"
            : "run this, and open the address that it prints:\n  ./joulebook serve --read-only"
                + warehouseOption(warehouse));
  }

  /** As a shell takes it; nothing where the command was given none. */
  private String warehouseOption(String warehouse) {
    return !writing.common.spec.commandLine().getParseResult().hasMatchedOption("--warehouse")
        ? ""
        : " --warehouse "
            + (warehouse.matches("[\\w./:-]+")
                ? warehouse
                : "'" + warehouse.replace("'", "'\\''") + "'");
  }
}
