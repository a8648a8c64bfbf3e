package dev.joulebook.warehouse.billing;

import dev.joulebook.model.Fields;
import dev.joulebook.model.Numbers;
import dev.joulebook.warehouse.Database;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What a statement's reader must know, found from its own lines in the table {@code _own}. */
final class Caveats {
  private static final String POORLY_METERED =
      "SELECT host FROM _own GROUP BY host HAVING sum(metered_hours) < 0.95 * sum(host_hours)";

  private static final String UNPRICED =
      "SELECT host FROM _own WHERE total_cost IS NULL AND (accelerator_hours > 0 OR billed_kwh > 0)";

  private final Database database;
  private final Period period;
  private final Ledger ledger;
  private final Notes notes;

  Caveats(Database database, Period period, Ledger ledger) {
    this.database = database;
    this.period = period;
    this.ledger = ledger;
    notes = new Notes(database);
  }

  /**
   * What is missing, and what to add, comes last. A closed month has the notes that it was closed
   * with.
   */
  List<String> list() {
    MeterCaveats meters = new MeterCaveats(database, period, ledger.boundary(), notes);
    Closings.Closing frozen = ledger.frozen();
    List<String> kept = frozen == null ? null : frozen.caveats();
    if (kept == null) {
      simulated();
    } else {
      kept.forEach(notes::add);
    }
    // These two are said of a closed month too, since closing it does not mend its figures.
    meters.implausibleMeters();
    meters.gpusCountedTwice();
    if (kept == null) {
      ofLines();
    }
    if (frozen == null) {
      meters.missingReadings();
      conflicts().forEach(notes::add);
      ofLedger();
    }
    return notes.list().stream().distinct().toList();
  }

  /** Why a month is closed only by force. */
  List<String> doubts() {
    return Stream.of(
            notes
                .names("host", POORLY_METERED)
                .map("meters cover under 95% of the time of "::concat),
            notes.names("host", UNPRICED).map("there is no price for "::concat),
            notes
                .names(
                    "service",
                    "SELECT service FROM set_aside WHERE service IS NOT NULL AND hour < '%s' AND last_hour >= '%s'"
                        .formatted(period.to(), period.from().truncatedTo(ChronoUnit.HOURS)))
                .map("a damaged file may hold calls of "::concat))
        .flatMap(Optional::stream)
        .toList();
  }

  /** What came through Kafka, where nothing could refuse it. */
  List<String> conflicts() {
    String since = period.from().toString();
    String until = period.to().toString();
    return Stream.concat(
            database
                .query(
                    "FROM assignment_conflicts WHERE valid_from < ?::TIMESTAMPTZ AND coalesce(valid_to, 'infinity') > ?::TIMESTAMPTZ ORDER BY ALL LIMIT 8",
                    until,
                    since)
                .named()
                .stream()
                .map(
                    row ->
                        "The assignment of host %s to team %s from %s overlaps that to team %s from %s, and is left out; correct one of them with a higher version."
                            .formatted(
                                row.text("host"),
                                row.text("team"),
                                row.text("valid_from"),
                                row.text("other_team"),
                                row.text("other_valid_from"))),
            database
                .query(
                    "FROM usage_conflicts WHERE started_at < ?::TIMESTAMPTZ AND ended_at > ?::TIMESTAMPTZ ORDER BY ALL LIMIT 8",
                    until,
                    since)
                .named()
                .stream()
                .map(
                    row ->
                        "Two rows give different usage of model %s by team %s from %s, and one is left out; send the right one with a higher version, or give each its own source."
                            .formatted(
                                row.text("model"), row.text("team"), row.text("started_at"))))
        .toList();
  }

  private void ofLines() {
    notes.add(
        "host",
        POORLY_METERED + " AND count(energy_wh) > 0",
        "Meters cover under 95%% of the time of %s. Unmetered time is never filled in or counted as idle, so energy, its cost and CO2e are too low.");
    notes.add(
        "host",
        "SELECT host FROM _own GROUP BY host HAVING count(energy_wh) = 0 AND count(billed_kwh) = 0",
        "There is no "
            + ledger.boundary()
            + " reading of %s, whose energy is left out; add a meter.");
    notes.add(
        "host",
        "SELECT host FROM _own GROUP BY host HAVING count(energy_wh) = 0 AND count(billed_kwh) > 0",
        "There is no "
            + ledger.boundary()
            + " reading of %s, which the kWh therefore leave out. Electricity and CO2e rest on each host's own widest meter.");
    notes.add(
        "host",
        "SELECT host FROM _own WHERE estimated_wh > 0",
        "Electricity and CO2e of %s rest on an estimate of the wall, from other_watts. The kWh hold no estimate.");
    notes.add(
        "host",
        "SELECT host FROM _own WHERE coalesce(partial, energy_boundary <> 'wall' AND billed_kwh > 0)",
        "Electricity and CO2e of %s are partial: the meters leave out the rest of the host and the PUE. Add a wall meter, or other_watts for an estimate.");
    notes.add(
        "team",
        "SELECT team FROM _own WHERE billed_kwh > 0 AND co2e_kg IS NULL AND (SELECT count(co2e_kg) FROM _own) > 0",
        "CO2e leaves out energy of %s, which has no grid intensity.");
    notes.add(
        "team",
        "SELECT team FROM _own WHERE output_tokens IS NOT NULL AND useful_tokens IS NULL",
        "Only output tokens are known for %s. They include failed and late answers, so they are not useful tokens.");
    notes.add(
        "team",
        "SELECT team FROM _own GROUP BY team HAVING bool_or(host IS NULL) AND bool_or(matched_by IS NULL OR NOT metered)",
        "Figures per million tokens for %s leave out the days on which usage, hardware and meters do not cover the same time and model.");
  }

  private void ofLedger() {
    untariffed("kwh_price", "untariffed_kwh", "price");
    untariffed("grid_g_co2e_per_kwh", "untariffed_carbon_kwh", "grid intensity");
    notes.add(
        "host",
        "SELECT host FROM _own WHERE billed_kwh > 0 AND market_co2e_kg IS NULL AND (SELECT count(market_co2e_kg) FROM _own) > 0",
        "Market-based CO2e leaves out time of %s, for which no tariff gives it.");
    notes.add(
        "host",
        """
        SELECT host FROM _own GROUP BY host HAVING count(unheld_accelerator_hours) + count(idle_accelerator_hours) > 0
          AND sum(accelerator_hours) FILTER (team = 'unassigned') > coalesce(sum(unheld_accelerator_hours), 0) + 0.01 * sum(accelerator_hours)
        """,
        "For some time the GPUs of %s were not read, so their holders are not known. That time is unassigned, and does not count as waste.");
    notes.add(
        "host",
        "SELECT host FROM _own WHERE unmatched_gpus",
        "Holds or assignments of %s name GPUs that no meter has, so their energy goes by the number of GPUs; use the meters' names from power_samples.");
    notes.add(
        "host",
        "SELECT host FROM _own WHERE guessed_gpus",
        "The number of GPUs of %s is not known, so free GPUs are not billed; give accelerators under hosts: in a YAML file, and import it.");
    notes.add(
        "host",
        UNPRICED
            + " OR accelerator_hours > coalesce(priced_accelerator_hours, if(accelerator_cost IS NULL, 0, accelerator_hours)) + 1e-6",
        "Missing: a price for hardware of %s, which adds nothing to the cost. Give currency, accelerator_hour_price and kwh_price under hosts: in a YAML file, and import it.");
    notes.add(
        "namespace",
        "SELECT coalesce(namespace, '(none)') FROM _own WHERE unowned_accelerator_hours > 0",
        "Missing: a team for the holders in %s, who are billed under that name. Give match and team under owners: in a YAML file, and import it.");
  }

  /** Of the sites that have such a series at all. */
  private void untariffed(String figure, String column, String words) {
    String query =
        """
        SELECT site, sum(%s) / sum(billed_kwh) AS share FROM _own
        WHERE site IN (SELECT site FROM _tariffs WHERE %s IS NOT NULL) GROUP BY site HAVING share > 1e-9 ORDER BY site LIMIT 8
        """
            .formatted(column, figure);
    for (Fields row : database.query(query).named()) {
      notes.add(
          "No tariff gives a %s for %s%% of the energy at site %s. It takes the host's, or has none."
              .formatted(
                  words,
                  Numbers.rounded(100 * row.required("share", row::number)),
                  row.text("site")));
    }
  }

  private void simulated() {
    List<String> named = new ArrayList<>();
    notes.names("host", "SELECT host FROM _own WHERE simulated").ifPresent(named::add);
    notes
        .names("team", "SELECT team FROM _own WHERE simulated AND host IS NULL")
        .ifPresent(named::add);
    if (!named.isEmpty()) {
      notes.add(
          "Simulated data is in these figures (%s); base no decision on it."
              .formatted(String.join("; ", named)));
    }
  }
}
