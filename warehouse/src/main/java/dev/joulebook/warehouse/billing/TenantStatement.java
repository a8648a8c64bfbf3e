package dev.joulebook.warehouse.billing;

import dev.joulebook.model.event.Boundary;
import dev.joulebook.warehouse.Database;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The chargeback: a statement whose rows divide each service's line of the ledger among its
 * tenants.
 */
public final class TenantStatement {
  private TenantStatement() {}

  /**
   * It leaves its lines in the tables of {@link TenantLedger}.
   *
   * @param shareIdle spreads each service's idle part over its tenants
   */
  public static Statement of(
      Database database, Period period, @Nullable Boundary boundary, boolean shareIdle) {
    TenantLedger.requireWholeQuarters(period, Instant.now());
    Ledger ledger = new Ledger(database, period, boundary, false);
    TenantLedger tenants = new TenantLedger(database, period, ledger);
    List<String> notes = new ArrayList<>(Statement.waiting(database, period, ledger));
    notes.add(
        shareIdle
            ? "This is an allocation: each minute is shared by weighted tokens, and the minutes without a call by what each tenant used."
            : "This is an allocation: each minute is shared by weighted tokens. A minute without a call is idle; --share-idle spreads those.");
    notes.addAll(tenants.notes());
    new Notes(database)
        .names("service", "SELECT service FROM _own WHERE energy_wh IS NULL AND billed_kwh > 0")
        .ifPresent(
            names ->
                notes.add(
                    "Some energy of %s is metered at another boundary than %s, and is in the cost but not in the kWh; see --boundary."
                        .formatted(names, ledger.boundary())));
    new Notes(database)
        .names("service", "SELECT service FROM _own WHERE simulated")
        .ifPresent(
            names ->
                notes.add(
                    "Simulated data is in these figures (%s); base no decision on it."
                        .formatted(names)));
    if (shareIdle) {
      tenants.shareIdle();
    }
    Closings.Closing frozen = ledger.frozen();
    return new Statement(
        period,
        Grouping.TENANT,
        ledger.boundary(),
        frozen == null ? null : frozen.at(),
        database.query("FROM _tenant_summary('_tenants', false)"),
        database.query("FROM _tenant_summary('_tenants', true)"),
        Statement.byMonth(
            database, "_tenant_adjustments", "FROM _tenant_summary('_earlier', false)"),
        notes);
  }
}
