package dev.joulebook.warehouse.billing;

import java.util.ArrayList;
import dev.joulebook.model.BadInputException;
import dev.joulebook.model.event.Boundary;
import java.time.temporal.ChronoUnit;
import dev.joulebook.warehouse.Database;
import dev.joulebook.model.Fields;
import java.time.Instant;
import dev.joulebook.model.Json;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.time.YearMonth;
import java.time.ZoneId;

/**
 * Puts the lines that divide a period's services among their tenants into the table {@code
 * _tenants}, as they were frozen if it is a closed month, and their adjustments to closed months into
 * {@code _tenant_adjustments}.
 */
final class TenantLedger {
  private static final long QUARTER_SECONDS = 900;
  private static final String COLUMNS =
      "for_month, day, service, tenant, currency, energy_boundary, calls, input_tokens, output_tokens, useful_tokens,"
          + " accelerator_hours, energy_wh, billed_kwh, accelerator_cost, energy_cost, total_cost, co2e_kg";

  private final Database database;
  private final Period period;
  private final boolean frozen;

  /** {@code ledger} is that of the same period, whose boundary and closings these lines share. */
  TenantLedger(Database database, Period period, Ledger ledger) {
    this.database = database;
    this.period = period;
    frozen = ledger.frozen() != null;
    keep("_tenants", frozen ? closed("month = '%s' AND for_month = month".formatted(period.month())) : present(period, ledger.boundary()));
    keep("_tenant_adjustments", frozen ? closed("month = '%s' AND for_month <> month".formatted(period.month())) : "FROM _tenants WHERE false");
    ledger.closings().adjustedIn(period).forEach(
        (month, closing) -> {
          // A closing of format 2 knows no services.
          if (closing.caveats() != null) {
            addChanges(
                present(Period.of(month, ZoneId.of(closing.zone())), Boundary.named(closing.boundary()).label()),
                closed("for_month = '%s'".formatted(month)));
          }
        });
  }

  /** Tenants' shares are stored by the quarter of an hour. A period that is not over may end at any time. */
  static void requireWholeQuarters(Period period, Instant now) {
    Predicate<Instant> isEdge = instant -> instant.getNano() == 0 && instant.getEpochSecond() % QUARTER_SECONDS == 0;
    if (!isEdge.test(period.from()) || (!isEdge.test(period.to()) && period.to().isBefore(now.minusSeconds(60)))) {
      throw new BadInputException("tenants are billed by the quarter of an hour; give --from and --to such as 10:00 or 10:15");
    }
  }

  /** An adjustment is then the change in what its month's tenants would have paid. */
  void shareIdle() {
    keep("_tenants", "FROM _with_idle_shared('_tenants')");
    keep("_unshared", "FROM _tenant_adjustments");
    keep("_tenant_adjustments", "FROM _unshared WHERE false");
    for (Fields earlier : database.query("SELECT DISTINCT for_month FROM _unshared").named()) {
      String own = "for_month = '%s'".formatted(YearMonth.parse(earlier.required("for_month", earlier::text)));
      keep("_before", closed("%s AND month < '%s'".formatted(own, period.month())));
      keep("_after", "FROM _before UNION ALL BY NAME FROM _unshared WHERE " + own);
      addChanges("FROM _with_idle_shared('_after')", "FROM _with_idle_shared('_before')");
    }
  }

  /** Those of its closing, or what now limits the figures of its services. */
  List<String> notes() {
    if (frozen) {
      return database
          .query("SELECT unnest(try_cast(caveats AS JSON) ->> '$[*]') FROM closed_tenant_lines WHERE month = ?", String.valueOf(period.month()))
          .rows().stream().map(row -> String.valueOf(row.get(0))).toList();
    }
    List<String> notes = new ArrayList<>();
    String hours = "('%s', '%s')".formatted(period.from().truncatedTo(ChronoUnit.HOURS), period.to());
    String query =
        """
        SELECT message, list(DISTINCT service ORDER BY service) AS services FROM (
          SELECT service, message FROM _service_flags%1$s
          UNION ALL
          SELECT service, 'Tokens count by the assumed weights, 1 for input, 0.1 for cached input and 5 for output,'
            || ' unless one is declared; joulebook calibrate fits them.'
          FROM _busy_hours%1$s WHERE weights.basis = 'assumed')
        GROUP BY message ORDER BY message
        """;
    for (Fields row : database.query(query.formatted(hours)).named()) {
      notes.add("For %s: %s".formatted(Notes.some("service", row.required("services", row::list)), row.text("message")));
    }
    return notes;
  }

  /** The lines and adjustments, under the names that a closing stores. */
  List<Fields> toClose() {
    return database
        .query("SELECT * RENAME (calls AS requests), if(row_number() OVER (ORDER BY line) = 1, ?, NULL) AS caveats FROM (FROM _tenants UNION ALL BY NAME FROM _tenant_adjustments) AS line ORDER BY line",
            Json.write(notes()))
        .named();
  }

  private void addChanges(String now, String before) {
    keep("_compared", "SELECT *, 1 AS direction FROM (%s) UNION ALL BY NAME SELECT *, -1 AS direction FROM (%s)".formatted(now, before));
    database.query("INSERT INTO temp.main._tenant_adjustments BY NAME FROM _tenant_changes('_compared')");
  }

  private static String present(Period of, String boundary) {
    return "SELECT %s FROM (SELECT *, '%s' AS for_month FROM tenant_lines('%s', '%s', in_zone := '%s', at_boundary := '%s'))"
        .formatted(COLUMNS, Objects.toString(of.month(), ""), of.from(), of.to(), of.zoneName(), boundary);
  }

  private static String closed(String condition) {
    return "SELECT %s FROM closed_tenant_lines WHERE %s".formatted(COLUMNS, condition);
  }

  private void keep(String table, String query) {
    database.query("CREATE OR REPLACE TEMP TABLE %s AS %s".formatted(table, query));
  }
}
