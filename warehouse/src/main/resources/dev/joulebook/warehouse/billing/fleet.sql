CREATE OR REPLACE TEMP VIEW _newest_hours AS
FROM _host_hours
QUALIFY row_number() OVER (PARTITION BY host, boundary, hour ORDER BY revision DESC, sequence DESC) = 1;

-- Boundaries nest: filter to one before you add.
CREATE OR REPLACE TEMP VIEW fleet_energy AS
SELECT host, boundary, ${instant hour} AS hour, energy_wh, in_run_wh,
  energy_wh - in_run_wh AS outside_runs_wh, coverage, meters,
  simulated OR starts_with(host, 'simulated-') AS simulated,
  coalesce(list_contains(list_transform(flags, lambda flag: flag.code), 'IMPLAUSIBLE_POWER'), false) AS implausible
FROM _newest_hours WHERE energy_wh IS NOT NULL;

CREATE OR REPLACE TEMP VIEW fleet_minutes AS
SELECT host, boundary, make_timestamptz(epoch_us(hour) + n * 60000000) AS minute,
  if(ms > 0 OR wh > 0, wh, NULL) AS energy_wh, ms / 60000 AS coverage
FROM (SELECT host, boundary, hour, unnest(range(60)) AS n,
  unnest(minute_wh) AS wh, unnest(minute_covered_ms) AS ms
  FROM _newest_hours WHERE energy_wh IS NOT NULL);

CREATE OR REPLACE TEMP VIEW _ranked_usage AS
SELECT * REPLACE (${instant started_at} AS started_at, ${instant ended_at} AS ended_at),
  row_number() OVER rivals AS place, first(version) OVER rivals AS other_version
FROM (SELECT DISTINCT * FROM _usage)
WINDOW rivals AS (
  PARTITION BY team, model, source, started_at
  ORDER BY version DESC, ended_at, output_tokens, useful_tokens, requests, successful_tasks);

CREATE OR REPLACE TEMP VIEW usage AS
SELECT * EXCLUDE (place, other_version) FROM _ranked_usage WHERE place = 1;

-- The rows that are left out because another of the same identity and version differs from them.
CREATE OR REPLACE TEMP VIEW usage_conflicts AS
SELECT * EXCLUDE (place, other_version) FROM _ranked_usage WHERE place > 1 AND version = other_version;

CREATE OR REPLACE TEMP VIEW _ranked_assignments AS
SELECT *, row_number() OVER alike AS place, first(version) OVER alike AS other_version,
  first(team) OVER alike AS other_team, first(valid_to) OVER alike AS other_valid_to
FROM (SELECT DISTINCT * FROM _assignments)
WINDOW alike AS (
  PARTITION BY host, gpus, valid_from
  ORDER BY version DESC, valid_to, team, model, accelerators, currency,
    accelerator_hour_price, kwh_price, pue, grid_g_co2e_per_kwh, service);

-- One without an end lasts until the next of the same GPUs begins. One that ends as it begins is withdrawn.
CREATE OR REPLACE TEMP VIEW _declared_assignments AS
SELECT * REPLACE (
  ${instant valid_from} AS valid_from,
  make_timestamptz(epoch_us(coalesce(valid_to,
    lead(valid_from) OVER (PARTITION BY host, gpus ORDER BY valid_from)))) AS valid_to,
  coalesce(team, 'unassigned') AS team,
  coalesce(accelerators, nullif(len(gpus), 0))::INTEGER AS accelerators)
FROM (SELECT * EXCLUDE (place, other_version, other_team, other_valid_to) FROM _ranked_assignments WHERE place = 1)
WHERE valid_to IS DISTINCT FROM valid_from;

-- Each one that begins before an earlier one of the same GPU ends. One of a whole host stands for each of its GPUs.
CREATE OR REPLACE TEMP VIEW _overlapping_assignments AS
WITH named AS (
  SELECT host, list_append(list_distinct(flatten(list(DISTINCT gpus))), '') AS all_gpus
  FROM _declared_assignments GROUP BY host)
SELECT DISTINCT host, gpus, valid_from
FROM (
  SELECT host, gpus, valid_from, valid_to, unnest(if(gpus = [], all_gpus, gpus)) AS gpu
  FROM _declared_assignments JOIN named USING (host))
QUALIFY valid_from < max(coalesce(valid_to, 'infinity')) OVER (
  PARTITION BY host, gpu ORDER BY valid_from, gpus ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING);

CREATE OR REPLACE TEMP VIEW assignments AS
FROM _declared_assignments ANTI JOIN _overlapping_assignments USING (host, gpus, valid_from);

-- An import refuses these. Kafka cannot, so they are left out of the bill and listed here: one that overlaps an
-- earlier one, and one that differs from another of the same identity and version.
CREATE OR REPLACE TEMP VIEW assignment_conflicts AS
SELECT host, later.gpus, later.team, later.valid_from, later.valid_to,
  earlier.gpus AS other_gpus, earlier.team AS other_team,
  earlier.valid_from AS other_valid_from, earlier.valid_to AS other_valid_to
FROM (FROM _declared_assignments SEMI JOIN _overlapping_assignments USING (host, gpus, valid_from)) AS later
JOIN _declared_assignments AS earlier USING (host)
WHERE (earlier.valid_from, earlier.gpus) < (later.valid_from, later.gpus)
  AND later.valid_from < coalesce(earlier.valid_to, 'infinity')
  AND (earlier.gpus = [] OR later.gpus = [] OR list_has_any(earlier.gpus, later.gpus))
UNION ALL
SELECT host, gpus, coalesce(team, 'unassigned'), ${instant valid_from}, ${instant valid_to},
  gpus, coalesce(other_team, 'unassigned'), ${instant valid_from}, ${instant other_valid_to}
FROM _ranked_assignments WHERE place > 1 AND version = other_version;
