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

CREATE OR REPLACE TEMP VIEW usage AS
SELECT * REPLACE (${instant started_at} AS started_at, ${instant ended_at} AS ended_at)
FROM (
  FROM _usage
  QUALIFY row_number() OVER (
    PARTITION BY team, model, source, started_at
    ORDER BY version DESC, ended_at, output_tokens, useful_tokens, requests, successful_tasks) = 1);

-- One without an end lasts until the next of the same GPUs begins. One that ends as it begins is withdrawn.
CREATE OR REPLACE TEMP VIEW _declared_assignments AS
SELECT * REPLACE (
  ${instant valid_from} AS valid_from,
  make_timestamptz(epoch_us(coalesce(valid_to,
    lead(valid_from) OVER (PARTITION BY host, gpus ORDER BY valid_from)))) AS valid_to,
  coalesce(team, 'unassigned') AS team,
  coalesce(accelerators, nullif(len(gpus), 0))::INTEGER AS accelerators)
FROM (
  FROM _assignments
  QUALIFY row_number() OVER (
    PARTITION BY host, gpus, valid_from
    ORDER BY version DESC, valid_to, team, model, accelerators, currency,
      accelerator_hour_price, kwh_price, pue, grid_g_co2e_per_kwh, service) = 1)
WHERE valid_to IS DISTINCT FROM valid_from;

-- An import refuses these. Kafka cannot, so the later one is left out of the bill and listed here.
CREATE OR REPLACE TEMP VIEW assignment_conflicts AS
SELECT host, later.gpus, later.team, later.valid_from, later.valid_to,
  earlier.gpus AS other_gpus, earlier.team AS other_team,
  earlier.valid_from AS other_valid_from, earlier.valid_to AS other_valid_to
FROM _declared_assignments AS later JOIN _declared_assignments AS earlier USING (host)
WHERE (earlier.valid_from, earlier.gpus) < (later.valid_from, later.gpus)
  AND later.valid_from < coalesce(earlier.valid_to, 'infinity')
  AND (earlier.gpus = [] OR later.gpus = [] OR list_has_any(earlier.gpus, later.gpus));

CREATE OR REPLACE TEMP VIEW assignments AS
FROM _declared_assignments ANTI JOIN assignment_conflicts USING (host, gpus, valid_from);
