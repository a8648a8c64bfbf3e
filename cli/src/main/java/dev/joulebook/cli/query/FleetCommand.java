package dev.joulebook.cli.query;

import static java.util.Objects.requireNonNullElseGet;

import dev.joulebook.cli.options.ClusterOptions;
import dev.joulebook.cli.options.CommonOptions;
import dev.joulebook.cli.options.ContractOptions;
import dev.joulebook.cli.terminal.Format;
import dev.joulebook.cli.terminal.StatementPage;
import dev.joulebook.cli.terminal.StatusLine;
import dev.joulebook.dashboards.csv.StatementTable;
import dev.joulebook.ingest.importing.StagedImport;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.event.StatementLine;
import dev.joulebook.server.pipeline.Pipeline;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.RowSink;
import dev.joulebook.warehouse.billing.FocusExport;
import dev.joulebook.warehouse.billing.Grouping;
import dev.joulebook.warehouse.billing.Period;
import dev.joulebook.warehouse.billing.Statement;
import dev.joulebook.warehouse.billing.TenantStatement;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "fleet",
    description = "State what the fleet used and cost over a period, and who held it.")
public final class FleetCommand implements Callable<Integer> {
  @Option(
      names = "--month",
      paramLabel = "YYYY-MM",
      description = "The month (default: that of the newest reading).")
  @Nullable String month;

  @Option(
      names = "--from",
      paramLabel = "TIME",
      description = "The start of another period: a date or a time.")
  @Nullable String from;

  @Option(
      names = "--to",
      paramLabel = "TIME",
      description = "Its end, which is left out (default: now).")
  @Nullable String to;

  @Option(
      names = "--close",
      paramLabel = "YYYY-MM",
      description = "Freeze a month for good; what arrives later adjusts the next one.")
  @Nullable String close;

  @Option(
      names = "--by",
      paramLabel = "KEY",
      description =
          "team (the default), model, host, day, namespace, holder, service, site, cost_center or tenant.")
  Grouping by = Grouping.TEAM;

  @Option(
      names = "--share-idle",
      description = "With --by tenant: spread each service's idle part over its tenants.")
  boolean shareIdle;

  @Option(
      names = "--tz",
      paramLabel = "ZONE",
      description = "The zone of days and months (default: that of closed months, else UTC).")
  @Nullable String zone;

  @Option(
      names = "--boundary",
      paramLabel = "NAME",
      description =
          "wall, node_dc, module, gpu or cpu (default: the widest that any host meters in the period).")
  @Nullable String boundary;

  @Option(
      names = "--force",
      description = "With --close: close the month even if coverage is low or a host has no price.")
  boolean force;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      order = 80,
      description = "table (the default), csv, json, markdown, or focus for FinOps tools.")
  StatementFormat output = StatementFormat.TABLE;

  @Mixin CommonOptions common;
  @Mixin ClusterOptions clusters;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (Stream.of(month, from, close).filter(Objects::nonNull).count() > 1
        || (to != null && from == null)) {
      throw new BadInputException("give one of --month, --close, and --from with --to");
    }
    if (force && close == null) {
      throw new BadInputException("--force goes with --close");
    }
    if (shareIdle && by != Grouping.TENANT) {
      throw new BadInputException("--share-idle goes with --by tenant");
    }
    if (output == StatementFormat.FOCUS && by != Grouping.TEAM && by != Grouping.TENANT) {
      throw new BadInputException(
          "--format focus has a row for each day, host and payer, so it takes no --by but tenant");
    }
    Boundary at = boundary == null ? null : Boundary.named(boundary);
    try (StatusLine status = common.status();
        Database database = common.database()) {
      Period period = period(database);
      if (close != null) {
        close(period, at, database, status);
        database.refresh();
      }
      Format format = output.table();
      if (output == StatementFormat.FOCUS) {
        RowSink table = format.to(common.out());
        (by == Grouping.TENANT
                ? FocusExport.writeTenants(database, period, at, shareIdle, table)
                : FocusExport.write(database, period, at, table))
            .forEach(status::note);
        return 0;
      }
      Statement statement =
          by == Grouping.TENANT
              ? TenantStatement.of(database, period, at, shareIdle)
              : Statement.of(database, period, by, at);
      if (format.isForPeople()) {
        new StatementPage(
                statement,
                by == Grouping.TENANT ? null : earlier(database, period),
                format,
                common.out())
            .print();
      } else {
        new StatementTable(statement).writeTo(format.to(common.out()));
        statement.notes().forEach(status::note);
      }
    }
    return 0;
  }

  private StatementPage.@Nullable Earlier earlier(Database database, Period period) {
    Period before = period.before(Instant.now()).orElse(null);
    if (before == null) {
      return null;
    }
    return new StatementPage.Earlier(before, Statement.figures(database, before, by).named());
  }

  private Period period(Database database) {
    ContractOptions named = new ContractOptions();
    named.zone = zone;
    ZoneId in = requireNonNullElseGet(named.zone(), () -> Statement.usualZone(database));
    return Period.typed(close != null ? close : month, from, to, in)
        .orElseGet(() -> Period.of(Period.latestMonth(database, in), in));
  }

  private void close(Period period, @Nullable Boundary at, Database reader, StatusLine status)
      throws IOException, InterruptedException {
    common.requireWarehouse();
    // A refusal need not wait for Kafka and Flink to start.
    Statement.closing(reader, period, at, Instant.now(), force || !reader.staleHours().isEmpty());
    try (Pipeline pipeline = common.pipeline(clusters.clusters(), status, true)) {
      pipeline.reserve(List.of(), true);
      pipeline.settleHoursBefore(period.to());
      List<StatementLine> lines =
          Statement.closing(pipeline.database(), period, at, Instant.now(), force);
      try (StagedImport staged = StagedImport.verbatim(lines::forEach)) {
        pipeline.deliver(staged);
      }
    }
    status.close();
  }
}
