package dev.joulebook.warehouse.billing;

import dev.joulebook.model.Fields;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.GpuUuid;
import dev.joulebook.model.result.FlagCode;
import dev.joulebook.model.result.HostHour;
import dev.joulebook.warehouse.Database;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/** What a statement's reader must know, found from its own lines in the table {@code _own}. */
final class Caveats {
  private static final int MOST_EXPLAINED = 3;

  private final Database database;
  private final Period period;
  private final Ledger ledger;
  private final List<String> notes = new ArrayList<>();

  Caveats(Database database, Period period, Ledger ledger) {
    this.database = database;
    this.period = period;
    this.ledger = ledger;
  }

  List<String> list() {
    simulated();
    if (ledger.closedAt() == null) {
      ofPresentData();
    }
    // These two are said of a closed month too, since closing it does not mend its figures.
    implausibleMeters();
    gpusCountedTwice();
    String boundary = ledger.boundary();
    note(
        "host",
        "SELECT host FROM _own GROUP BY host HAVING sum(metered_hours) < 0.95 * sum(host_hours) AND count(energy_wh) > 0",
        "Meters cover under 95%% of the time of %s. Unmetered time is never filled in, so energy, its cost and CO2e are too low.");
    if (!boundary.equals("wall")) {
      notes.add(
          "Energy is at the "
              + boundary
              + " boundary, which leaves out the rest of each host and the PUE; so do its cost and CO2e.");
    }
    note(
        "team",
        "SELECT team FROM _own WHERE host IS NOT NULL AND total_cost IS NULL AND team <> 'unassigned'",
        "Some hardware of %s has no price, and adds nothing to the cost; give its assignment one.");
    note(
        "team",
        "SELECT team FROM _own WHERE energy_wh > 0 AND co2e_kg IS NULL AND (SELECT count(co2e_kg) FROM _own) > 0",
        "CO2e leaves out energy of %s, which has no grid intensity.");
    note(
        "team",
        "SELECT team FROM _own WHERE output_tokens IS NOT NULL AND useful_tokens IS NULL",
        "Only output tokens are known for %s. They include failed and late answers, so they are not useful tokens.");
    note(
        "team",
        """
        SELECT team FROM _own GROUP BY team
        HAVING bool_or(host IS NULL) AND bool_or(matched_by IS NULL OR NOT metered)
        """,
        "Figures per million tokens for %s leave out the days on which usage, assignments and meters do not cover the same time and model.");
    return notes;
  }

  /** Overlaps that came through Kafka, where nothing could refuse them. */
  static List<String> conflicts(Database database, Period period) {
    return database
        .query(
            "FROM assignment_conflicts WHERE valid_from < ?::TIMESTAMPTZ AND coalesce(valid_to, 'infinity') > ?::TIMESTAMPTZ ORDER BY ALL LIMIT 8",
            period.to().toString(),
            period.from().toString())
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
                        row.text("other_valid_from")))
        .toList();
  }

  /** These depend on more than the lines, so a closed month cannot have them. */
  private void ofPresentData() {
    String hours = "FROM _host_hours WHERE energy_wh IS NOT NULL AND " + inPeriod();
    note(
        "host",
        "(SELECT host %s UNION SELECT host FROM _own) EXCEPT SELECT host FROM _own WHERE energy_wh IS NOT NULL EXCEPT SELECT host %1$s AND boundary = '%s'"
            .formatted(hours, ledger.boundary()),
        "There is no "
            + ledger.boundary()
            + " reading of %s, whose energy is left out; add a meter, or choose another --boundary.");
    note(
        "GPU",
        """
        SELECT host || '/' || gpu FROM (
          SELECT host, unnest(gpus) AS gpu FROM assignments WHERE valid_from < '%s' AND coalesce(valid_to, 'infinity') > '%s')
        JOIN (SELECT host, list_distinct(flatten(list(DISTINCT gpus))) AS metered %s AND gpu_meters > 0 GROUP BY host) USING (host)
        WHERE NOT list_contains(metered, gpu)
        """
            .formatted(period.to(), period.from(), hours),
        "Assignments name %s, which no meter has, so no energy goes there; use the meters' names from power_samples.");
    note(
        "host",
        """
        SELECT host FROM (
          SELECT host, hour, arg_max(meters, (revision, sequence)) AS meters %s AND boundary = '%s' GROUP BY host, hour)
        QUALIFY meters < least(max(meters) OVER (PARTITION BY host ORDER BY hour), max(meters) OVER (PARTITION BY host ORDER BY hour DESC))
        """
            .formatted(hours, ledger.boundary()),
        "A meter of %s was silent for whole hours while others went on, so energy is too low by more than coverage shows; see meters in fleet_energy.");
    notes.addAll(conflicts(database, period));
    note(
        "host",
        "SELECT host FROM _set_aside_hours WHERE " + inPeriod(),
        "Some hours of %s could not be settled, so their energy is missing or out of date; the set_aside view says why.");
    int waiting =
        database.staleHours().subSet(Times.nanos(period.from()), Times.nanos(period.to())).size();
    if (waiting > 0) {
      notes.add(
          "The latest readings of %s are not in these figures yet; serve adds them within minutes, or run recompute."
              .formatted(Words.count(waiting, "hour")));
    }
  }

  /** The GPUs' meters matter at every boundary, because they split a shared host. */
  private void implausibleMeters() {
    String query =
        """
        WITH hours AS NOT MATERIALIZED (FROM _host_hours WHERE boundary IN (?, 'gpu') AND %s)
        SELECT host, count(DISTINCT hour) AS hours, arg_min(flags[1].message, (boundary = 'gpu', hour)) AS message
        FROM (
          SELECT host, boundary, hour, flags FROM hours WHERE host IN (SELECT host FROM hours WHERE len(flags) > 0)
          QUALIFY row_number() OVER (PARTITION BY host, boundary, hour ORDER BY revision DESC, sequence DESC) = 1)
        WHERE len(flags) > 0 GROUP BY host ORDER BY hours DESC, host
        """
            .formatted(inPeriod());
    List<Fields> hosts = database.query(query, ledger.boundary()).named();
    for (Fields row : hosts.subList(0, Math.min(hosts.size(), MOST_EXPLAINED))) {
      notes.add(
          "%s in %s of host %s: %s"
              .formatted(
                  FlagCode.IMPLAUSIBLE_POWER,
                  Words.count(row.required("hours", row::total), "hour"),
                  row.text("host"),
                  row.text("message")));
    }
    if (hosts.size() > MOST_EXPLAINED) {
      notes.add(
          "%s also on %s; see implausible and coverage in fleet_energy."
              .formatted(
                  FlagCode.IMPLAUSIBLE_POWER,
                  some(
                      "host",
                      hosts.stream()
                          .skip(MOST_EXPLAINED)
                          .map(row -> row.required("host", row::text))
                          .toList())));
    }
  }

  /**
   * A host's hour depends on its own readings alone, so nothing can choose between two names that
   * read one GPU at once. Where one name follows the other, each has its own part.
   */
  private void gpusCountedTwice() {
    String hours = "FROM _host_hours WHERE boundary = 'gpu' AND " + inPeriod();
    String shared =
        database
            .query(
                "SELECT DISTINCT gpu FROM (SELECT host, hour, unnest(gpus) AS gpu %s) GROUP BY hour, gpu HAVING min(host) < max(host)"
                    .formatted(hours))
            .rows()
            .stream()
            .map(row -> String.valueOf(row.get(0)))
            .filter(GpuUuid::matches)
            .collect(Collectors.joining(" "));
    if (shared.isEmpty()) {
      return;
    }
    String query =
        """
        WITH newest AS (
          SELECT host, hour, gpus, gpu_minute_wh, minute_covered_ms %s AND list_has_any(gpus, string_split(?, ' '))
          QUALIFY row_number() OVER (PARTITION BY host, hour ORDER BY revision DESC, sequence DESC) = 1),
        twice AS (
          SELECT list(host) AS hosts, sum(gpu_minute_wh[nth * 60 + n + 1]) * (1 - 60000 / sum(minute_covered_ms[n + 1])) AS wh
          FROM (SELECT *, unnest(gpus) AS gpu, unnest(range(len(gpus))) AS nth FROM newest), range(60) AS minutes(n)
          WHERE list_contains(string_split(?, ' '), gpu) GROUP BY hour, gpu, n HAVING sum(minute_covered_ms[n + 1]) > 60000)
        SELECT list_sort(list_distinct(flatten(list(hosts)))) AS hosts, sum(wh) / 1000 AS kwh FROM twice HAVING count(*) > 0
        """
            .formatted(hours);
    for (Fields row : database.query(query, shared, shared).named()) {
      notes.add(
          "One GPU was read under several host names in the same hour (%s), so %s kWh at the gpu boundary count twice; give each machine one name."
              .formatted(
                  Words.some(row.required("hosts", row::list)),
                  Numbers.rounded(row.required("kwh", row::number))));
    }
  }

  private String inPeriod() {
    return "epoch_ns(hour) > %d AND epoch_ns(hour) < %d"
        .formatted(Times.nanos(period.from()) - HostHour.NANOS, Times.nanos(period.to()));
  }

  private void simulated() {
    List<String> named = new ArrayList<>();
    names("host", "SELECT host FROM _own WHERE simulated").ifPresent(named::add);
    names("team", "SELECT team FROM _own WHERE simulated AND host IS NULL").ifPresent(named::add);
    if (!named.isEmpty()) {
      notes.add(
          "Simulated data is in these figures (%s); base no decision on it."
              .formatted(String.join("; ", named)));
    }
  }

  /** Adds the message if the query finds any names, which are those of a {@code noun}. */
  private void note(String noun, String query, String message) {
    names(noun, query).ifPresent(names -> notes.add(message.formatted(names)));
  }

  private Optional<String> names(String noun, String query) {
    List<String> names =
        database.query("SELECT DISTINCT * FROM (" + query + ") ORDER BY 1").rows().stream()
            .map(row -> row.get(0))
            .filter(Objects::nonNull)
            .map(String::valueOf)
            .toList();
    return names.isEmpty() ? Optional.empty() : Optional.of(some(noun, names));
  }

  /** Hosts and teams often have like names, so a list says which it holds. */
  private static String some(String noun, List<String> names) {
    return noun + (names.size() == 1 ? " " : "s ") + Words.some(names);
  }
}
