-- Views whose names begin with an underscore are internal and may change.
-- Files hold UTC nanoseconds; views give TIMESTAMPTZ, which compares with now() in any session zone.
CREATE OR REPLACE TEMP VIEW _newest AS
FROM _results QUALIFY row_number() OVER (PARTITION BY run ORDER BY revision DESC, sequence DESC) = 1;

-- One absurd row must not fail a query of all: a figure beyond the limit of events is NULL, as is a sum too large.
CREATE OR REPLACE TEMP MACRO _believed(figure) AS if(figure BETWEEN -${largest} AND ${largest}, figure, NULL);

CREATE OR REPLACE TEMP MACRO _count_sum(counts) AS try_cast(sum(counts) AS BIGINT);

-- Orders boundaries from the outside in. NULL for the facility's, which no meter stands behind.
CREATE OR REPLACE TEMP MACRO _narrowness(boundary) AS
list_position(${metered_boundaries}, boundary);

-- The folder that holds a run's siblings. Some tools give each run a folder of its own, with fixed names inside.
CREATE OR REPLACE TEMP MACRO _sweep_folder(path) AS regexp_replace(path,
  '(/[^/]+(/performance)?/(profile_export[^/]*|events\.jsonl[^/]*|'
    || 'results?_summary\.json|run_metadata\.json|point\.yaml)|/[^/]*)$', '');

CREATE OR REPLACE TEMP MACRO _place_name(path) AS parse_filename(path) || '-' || md5(path)[:6];

-- Without system, model and engine, only the folder or endpoint says that two runs measured one thing;
-- and a run that says nothing of its load or setting cannot be placed among others.
CREATE OR REPLACE TEMP MACRO _curve(run, terms) AS coalesce(terms.curve, concat_ws(' / ',
  CASE
    WHEN terms.system || terms.model || terms.engine IS NOT NULL THEN NULL
    WHEN concat(terms.load, terms.concurrency, terms.rate_per_s, terms.config, terms.power_cap_watts,
      terms.repetition, terms.params::VARCHAR) = '' THEN run
    -- A table of points is a sweep by itself.
    WHEN terms.imported_from IS NOT NULL AND terms.source = 'points-csv' THEN _place_name(terms.imported_from)
    WHEN terms.imported_from IS NOT NULL THEN _place_name(_sweep_folder(terms.imported_from))
    ELSE coalesce(terms.endpoint, run)
  END,
  terms.system, terms.model, terms.precision, terms.engine, terms.dataset, terms.workload, terms.load));

CREATE OR REPLACE TEMP VIEW _described AS
FROM (SELECT *, json_transform(contract, ${contract_types}) AS terms FROM _newest)
SELECT *, _curve(run, terms) AS curve;

-- The parts of each result that are small enough for the SQL endpoint to keep, so that it reads their files once.
CREATE OR REPLACE TEMP VIEW _summaries AS
SELECT run, revision, sequence, input_digest, state, contract, terms, curve, point, energy, meters, cost, flags
FROM _described;

CREATE OR REPLACE TEMP VIEW runs AS
SELECT run, nullif(revision, 0) AS revision, state,
  ${contract_columns}
FROM _summaries;

CREATE OR REPLACE TEMP VIEW operating_points AS
SELECT run, curve, terms.load, terms.concurrency, terms.rate_per_s,
  point.* EXCLUDE (ttft, tpot, itl, e2e, queue, task)
    REPLACE (${instant point.window_start} AS window_start, ${instant point.window_end} AS window_end),
  ${latency_columns}
FROM _summaries WHERE point IS NOT NULL;

CREATE OR REPLACE TEMP VIEW class_points AS
SELECT run, class, point.* EXCLUDE (window_start, window_end, ttft, tpot, itl, e2e, queue, task),
  ${latency_columns}
FROM (SELECT run, item.* FROM (SELECT run, unnest(classes) AS item FROM _newest));

-- Boundaries nest: filter to one before you add or compare.
CREATE OR REPLACE TEMP VIEW run_energy AS
SELECT run, item.* FROM (SELECT run, unnest(energy) AS item FROM _summaries);

-- An allocation: each instant's energy is shared equally among the requests in flight.
CREATE OR REPLACE TEMP VIEW run_energy_uses AS
SELECT run, item.* FROM (SELECT run, unnest(energy_uses) AS item FROM _newest);

-- Shares belong to a result by their block; those stored without one, by their revision.
CREATE OR REPLACE TEMP MACRO _share_key(block, revision, sequence) AS
coalesce(block::HUGEINT, (revision::HUGEINT << 64) + sequence);

CREATE OR REPLACE TEMP VIEW _current_shares AS
SELECT run, unnest(list_append([_share_key(block.digest, NULL, NULL) FOR block IN share_blocks],
  _share_key(NULL, revision, sequence))) AS key
FROM _newest;

-- With its idle row, a run's shares at one boundary add up to its energy there.
CREATE OR REPLACE TEMP VIEW request_energy AS
SELECT run, id, outcome, unnest(boundaries) AS boundary, unnest(energy_wh) AS energy_wh, 'allocation' AS method
FROM (
  SELECT DISTINCT run, id, outcome, boundaries, energy_wh FROM _request_shares AS share
  SEMI JOIN _current_shares AS kept
    ON kept.run = share.run AND kept.key = _share_key(share.block, share.revision, share.sequence))
UNION ALL
SELECT run, NULL, outcome, boundary, energy_wh, 'allocation' FROM run_energy_uses WHERE outcome = 'idle';

CREATE OR REPLACE TEMP VIEW run_meters AS
SELECT run, item.* FROM (SELECT run, unnest(meters) AS item FROM _newest);

CREATE OR REPLACE TEMP VIEW run_costs AS
SELECT run, cost.* FROM _summaries WHERE cost IS NOT NULL;

CREATE OR REPLACE TEMP VIEW _used_meters AS
SELECT run, since, until, item.host, item.meter, item.boundary
FROM (SELECT run, point.window_start AS since, point.window_end AS until, unnest(meters) AS item FROM _summaries)
WHERE item.in_run;

-- It depends on other runs, so it is found here and never stored.
CREATE OR REPLACE TEMP VIEW _shared_meters AS
WITH used AS (FROM _used_meters)
SELECT one.run, 'SHARED_METER' AS code,
  ${words SHARED_METER array_to_string(list(DISTINCT other.run ORDER BY other.run)[:8], ', '),
    array_to_string(list(DISTINCT one.meter ORDER BY one.meter)[:8], ', ')} AS message
FROM used AS one JOIN used AS other USING (host, meter, boundary)
WHERE one.run <> other.run AND one.since < other.until AND other.since < one.until
GROUP BY one.run;

CREATE OR REPLACE TEMP VIEW run_flags AS
SELECT run, code, string_agg(message, ' ' ORDER BY message) AS message
FROM (SELECT run, item.* FROM (SELECT run, unnest(flags) AS item FROM _summaries) UNION ALL FROM _shared_meters)
GROUP BY run, code;

-- The first and last hour that a damaged file of traffic may have a part in: a task's calls are up to an hour apart.
CREATE OR REPLACE TEMP VIEW _set_aside_traffic AS
SELECT first_service, last_service, cause,
  if(first_service = last_service, first_service, coalesce(first_service || ' to ' || last_service, '*')) AS service,
  make_timestamptz(greatest(0, earliest // 3600000000000 - 1) * 3600000000) AS first_hour,
  make_timestamptz((latest // 3600000000000 + 1) * 3600000000) AS last_hour
FROM _set_aside_files;

-- A row for each run and host-hour that could not be settled, and for each damaged file of traffic.
CREATE OR REPLACE TEMP VIEW set_aside AS
SELECT run, NULL::VARCHAR AS host, NULL::TIMESTAMPTZ AS hour, item.message AS cause, NULL::VARCHAR AS service,
  NULL::TIMESTAMPTZ AS last_hour
FROM (SELECT run, unnest(flags) AS item FROM _newest) WHERE item.code = 'SET_ASIDE'
UNION ALL
SELECT NULL, host, ${instant hour}, cause, NULL, NULL FROM _set_aside_hours
UNION ALL
SELECT NULL, NULL, first_hour, cause, service, last_hour FROM _set_aside_traffic;

CREATE OR REPLACE TEMP VIEW reported_figures AS
SELECT run, item.* FROM (SELECT run, unnest(reported) AS item FROM _newest);

CREATE OR REPLACE TEMP VIEW timeline AS
SELECT run, item.* REPLACE (${instant item.bucket_start} AS bucket_start)
FROM (SELECT run, unnest(timeline) AS item FROM _newest);

CREATE OR REPLACE TEMP VIEW run_gauges AS
SELECT run, item.* EXCLUDE (slices) FROM (SELECT run, unnest(gauge_summaries) AS item FROM _newest);

CREATE OR REPLACE TEMP VIEW gauge_timeline AS
SELECT run, name, make_timestamptz(epoch_us(since) + (offset_s * 1e6)::BIGINT) AS bucket_start,
  offset_s, bucket_s, value
FROM (
  SELECT run, since, item.name, unnest(item.slices, recursive := true)
  FROM (SELECT run, point.window_start AS since, unnest(gauge_summaries) AS item FROM _newest));

-- Here and below, the row that is kept is the one that settling keeps.
CREATE OR REPLACE TEMP VIEW power_samples AS
SELECT * REPLACE (
  ${power_instants},
  if(isfinite(watts), watts, NULL) AS watts, if(isfinite(joules_total), joules_total, NULL) AS joules_total)
FROM (
  FROM _power
  QUALIFY row_number() OVER (
    PARTITION BY host, meter, boundary, source, sampled_at
    ORDER BY version DESC, watts DESC NULLS LAST, joules_total DESC NULLS LAST,
      clock_skew_ms DESC NULLS LAST, refresh_s DESC NULLS LAST, gpu_index DESC NULLS LAST) = 1);

CREATE OR REPLACE TEMP VIEW rejects AS
SELECT origin, line, code, reason, run FROM _rejects
QUALIFY row_number() OVER (PARTITION BY id ORDER BY origin, run, reason) = 1;

-- Energy is at the widest boundary that a meter, rather than a factor, stands behind.
CREATE OR REPLACE TEMP VIEW _headlines AS
SELECT run, revision, state, simulated, model, engine, runs.concurrency, runs.rate_per_s, ran_at,
  output_tokens_per_s, ttft_p95_ms, successful_tasks, tasks, attempts, meets_slo,
  boundary, wh_per_successful_task,
  energy_wh_low / successful_tasks AS wh_per_successful_task_low,
  energy_wh_high / successful_tasks AS wh_per_successful_task_high,
  runs.currency, cost_per_million_useful_tokens, coalesce(flags, []) AS flags, imported_from,
  ttft_p50_ms, ttft_p90_ms, ttft_p99_ms, tpot_p50_ms, tpot_p90_ms, tpot_p95_ms, tpot_p99_ms
FROM runs
LEFT JOIN operating_points USING (run)
LEFT JOIN run_costs USING (run)
LEFT JOIN (
  FROM run_energy WHERE wh_per_successful_task IS NOT NULL
  QUALIFY row_number() OVER (PARTITION BY run ORDER BY
    _narrowness(boundary) NULLS LAST) = 1
) USING (run)
LEFT JOIN (SELECT run, list(code ORDER BY code) AS flags FROM run_flags GROUP BY run) USING (run);
