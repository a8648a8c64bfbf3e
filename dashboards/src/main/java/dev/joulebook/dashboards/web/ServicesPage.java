package dev.joulebook.dashboards.web;

import dev.joulebook.dashboards.answers.ServiceHours;
import dev.joulebook.dashboards.report.Address;
import dev.joulebook.dashboards.report.Amounts;
import dev.joulebook.dashboards.report.Page;
import dev.joulebook.dashboards.report.ReportTable;
import dev.joulebook.dashboards.report.ServiceReport;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.warehouse.Database;
import dev.joulebook.warehouse.Rows;
import dev.joulebook.warehouse.query.Sql;
import dev.joulebook.warehouse.session.PageSession;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Every production service, or one. */
final class ServicesPage {
  static final Address ALL = Address.of("/services");

  private static final int MOST_OTHERS = 200;

  private ServicesPage() {}

  static Screen ofAll(PageSession session, Address here) {
    Database database = session.snapshot();
    session.narrowToService(null);
    if (database.query("FROM _held_service_rows LIMIT 1").rows().isEmpty()) {
      return GettingStarted.services();
    }
    ServiceHours hours = hours(database, here, null);
    Page page =
        ServiceReport.ofAll(
            database,
            hours,
            name ->
                Address.service(name)
                    .with("from", here.get("from"))
                    .with("to", here.get("to"))
                    .with("month", here.get("month")));
    String others =
        """
        SELECT service, max(hour) AS last FROM _service_hours WHERE busy GROUP BY service
        HAVING NOT bool_or(epoch_ns(hour) >= %d AND epoch_ns(hour) < %d) ORDER BY last DESC LIMIT %d"""
            .formatted(Times.nanos(hours.from()), Times.nanos(hours.to()), MOST_OTHERS);
    page.section("With calls only at other times")
        .table(
            new ReportTable<>(database.query(others).named())
                .from(others)
                .text("Service", row -> row.text("service"))
                .linked(row -> Address.service(String.valueOf(row.raw("service"))))
                .text("Last seen", row -> Amounts.day(row.text("last"))));
    return dated(page, here);
  }

  static Screen of(PageSession session, Address here, String service) {
    Database database = session.snapshot();
    session.narrowToService(service);
    if (database
        .query(
            "SELECT service FROM _held_service_rows UNION ALL SELECT service FROM _services WHERE service = ? LIMIT 1",
            service)
        .rows()
        .isEmpty()) {
      throw new NotFoundException("there is no service " + Words.quote(service));
    }
    session.narrowToRuns(
        names(
            session.newest(
                "SELECT run FROM runs WHERE curve IN (SELECT curve FROM services WHERE service = %s)"
                    .formatted(Sql.literal(service)))));
    return dated(ServiceReport.of(database, service, hours(database, here, service)), here)
        .under("Services", ALL);
  }

  private static ServiceHours hours(Database database, Address here, @Nullable String service) {
    return new Parameters(here)
        .period(ZoneOffset.UTC)
        .map(ServiceHours::of)
        .orElseGet(() -> ServiceHours.ofTraffic(database, service));
  }

  private static Screen dated(Page page, Address here) {
    return new Screen(page)
        .with(Controls.kept(here, "name", "month"))
        .with(Controls.calendar("From, in UTC", "date", "from", here.get("from")))
        .with(Controls.calendar("Until the start of", "date", "to", here.get("to")))
        .forwardable(here);
  }

  private static List<String> names(Rows rows) {
    return rows.rows().stream().map(row -> String.valueOf(row.get(0))).toList();
  }
}
