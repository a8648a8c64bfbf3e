package dev.joulebook.warehouse.billing;

import dev.joulebook.model.Fields;
import dev.joulebook.model.Numbers;
import dev.joulebook.model.Times;
import dev.joulebook.model.Words;
import dev.joulebook.model.event.GpuUuid;
import dev.joulebook.model.result.FlagCode;
import dev.joulebook.model.result.HostHour;
import dev.joulebook.warehouse.Database;
import java.util.List;
import java.util.stream.Collectors;

/** What the host-hours of a period say against its figures. */
final class MeterCaveats {
  private static final int MOST_EXPLAINED = 3;

  private final Database database;
  private final Period period;
  private final String boundary;
  private final Notes notes;

  MeterCaveats(Database database, Period period, String boundary, Notes notes) {
    this.database = database;
    this.period = period;
    this.boundary = boundary;
    this.notes = notes;
  }

  void missingReadings() {
    notes.add(
        "host",
        """
        SELECT host FROM (
          SELECT host, hour, arg_max(meters, (revision, sequence)) AS meters FROM _host_hours
          WHERE energy_wh IS NOT NULL AND %s AND boundary = '%s' GROUP BY host, hour)
        QUALIFY meters < least(max(meters) OVER (PARTITION BY host ORDER BY hour), max(meters) OVER (PARTITION BY host ORDER BY hour DESC))
        """
            .formatted(inPeriod(), boundary),
        "A meter of %s was silent for whole hours while others went on, so energy is too low by more than coverage shows; see meters in fleet_energy.");
    notes.add(
        "host",
        "SELECT host FROM _host_hours WHERE %s GROUP BY host, boundary, hour HAVING arg_max(coalesce(coarse_s, 0), (revision, sequence)) > 0"
            .formatted(inPeriod()),
        "Some readings of %s are over 15 minutes apart, so the energy between them is coarse: it is spread evenly over prices and holders.");
    notes.add(
        "host",
        "SELECT host FROM _set_aside_hours WHERE epoch_ns(hour) = 0 OR " + inPeriod(),
        "Some hours of %s could not be settled, so their figures are missing or out of date; the set_aside view says why.");
  }

  /** The GPUs' meters matter at every boundary, because they split a shared host. */
  void implausibleMeters() {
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
    List<Fields> hosts = database.query(query, boundary).named();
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
                  Notes.some(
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
  void gpusCountedTwice() {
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
}
