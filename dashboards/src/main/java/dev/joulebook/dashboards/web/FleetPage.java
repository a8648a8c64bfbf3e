package dev.joulebook.dashboards.web;

import dev.joulebook.dashboards.csv.StatementTable;
import dev.joulebook.dashboards.report.Address;
import dev.joulebook.dashboards.report.FleetPartReport;
import dev.joulebook.dashboards.report.FleetReport;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.Boundary;
import dev.joulebook.model.table.Table;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.RowSink;
import dev.joulebook.warehouse.billing.FocusExport;
import dev.joulebook.warehouse.billing.Grouping;
import dev.joulebook.warehouse.billing.LineSource;
import dev.joulebook.warehouse.billing.Period;
import dev.joulebook.warehouse.billing.Statement;
import dev.joulebook.warehouse.billing.StatementPart;
import dev.joulebook.warehouse.session.PageSession;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The fleet's statement, and the way down from it to a team, a holder and a host. */
final class FleetPage {
  static final Address ALL = Address.of("/fleet");

  private FleetPage() {}

  static Screen of(PageSession session, Address given) {
    Database database = session.snapshot();
    Boundary boundary = new Parameters(given).boundary();
    Period period = period(database, given);
    Address whole = Address.fleet(period, boundary);
    Map<Grouping, String> within = new EnumMap<>(Grouping.class);
    List<Link> trail = new ArrayList<>();
    Address here = whole;
    String above = "Fleet";
    for (Grouping level : FleetPartReport.LEVELS) {
      String name = given.get(Words.label(level));
      if (name != null) {
        within.put(level, name);
        trail.add(new Link(above, here));
        here = here.with(Words.label(level), name);
        above = name;
      }
    }
    Screen screen;
    if (within.isEmpty()) {
      if (Stream.of(
              Table.HOST_HOURS,
              Table.LEDGER_LINES,
              Table.ASSIGNMENTS,
              Table.USAGE,
              Table.STATEMENT_LINES)
          .allMatch(table -> database.catalog().files(table).isEmpty())) {
        return GettingStarted.fleet();
      }
      screen =
          new Screen(FleetReport.of(database, period, boundary))
              .offering("Download CSV", whole.with(Site.DOWNLOAD, "csv"))
              .offering("Download FOCUS", whole.with(Site.DOWNLOAD, "focus"));
    } else {
      // The boundary is the whole fleet's, so it is chosen before the hosts are.
      LineSource source = LineSource.of(database, period, boundary);
      StatementPart part = new StatementPart(database, source, within);
      part.takePresentDays(
          session
              .newest("SELECT max(energy_boundary) AS boundary FROM _present_days")
              .named()
              .get(0)
              .text("boundary"),
          lines -> session.borrow("_present_days", lines, StatementPart.LINES));
      part.hosts().ifPresent(session::narrowToHosts);
      screen = new Screen(FleetPartReport.of(part, source, within, here));
      screen.trail.addAll(trail);
      if (within.size() > 1 && within.containsKey(Grouping.HOST)) {
        screen.offering("All of this host", whole.with("host", given.get("host")));
      }
    }
    YearMonth month = period.month();
    if (month != null) {
      screen.with(Controls.calendar("Month", "month", "month", month));
    }
    return screen
        .with(
            Controls.choice(
                "Energy at", given, "boundary", "the usual boundary", Boundary.widestFirst()))
        .with(Controls.kept(given, "from", "to", "tz", "team", "holder", "host"))
        .forwardable(here);
  }

  /** The statement by team, as the fleet command writes it. */
  static void write(PageSession session, Address here, boolean focus, RowSink table) {
    Database database = session.snapshot();
    Boundary boundary = new Parameters(here).boundary();
    Period period = period(database, here);
    if (focus) {
      FocusExport.write(database, period, boundary, table);
    } else {
      new StatementTable(Statement.of(database, period, Grouping.TEAM, boundary)).writeTo(table);
    }
  }

  private static Period period(Database database, Address here) {
    Parameters given = new Parameters(here);
    ZoneId zone = given.zone(() -> Statement.usualZone(database));
    return given
        .period(zone)
        .orElseGet(() -> Period.of(Period.latestMonthOfHardware(database, zone), zone));
  }
}
