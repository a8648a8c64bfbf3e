-- Written by Joulebook, format 1; edits are lost. In this folder, run: duckdb -init views.sql

CREATE OR REPLACE TEMP VIEW _requests AS
SELECT NULL::VARCHAR AS "run", NULL::VARCHAR AS "id", NULL::VARCHAR AS "task", NULL::INTEGER AS "step", NULL::INTEGER AS "steps", NULL::INTEGER AS "attempt", NULL::VARCHAR AS "class", NULL::VARCHAR AS "phase", NULL::TIMESTAMP_NS AS "scheduled_at", NULL::TIMESTAMP_NS AS "sent_at", NULL::TIMESTAMP_NS AS "first_token_at", NULL::TIMESTAMP_NS AS "ended_at", NULL::INTEGER AS "input_tokens", NULL::INTEGER AS "output_tokens", NULL::INTEGER AS "first_chunk_tokens", NULL::INTEGER AS "cached_tokens", NULL::INTEGER AS "reasoning_tokens", NULL::VARCHAR AS "status", NULL::VARCHAR AS "error", NULL::BOOLEAN AS "passed", NULL::INTEGER[] AS "chunk_gaps_us", NULL::INTEGER AS "version", NULL::BIGINT AS "fingerprint" WHERE false
UNION ALL BY NAME
FROM read_parquet([
  'tables/requests/part-66cfa4df-8c83-4863-9cfb-a67144dfcec9-0.parquet'], union_by_name = true, hive_partitioning = false, filename = false);

CREATE OR REPLACE TEMP VIEW _power AS
SELECT NULL::VARCHAR AS "host", NULL::VARCHAR AS "meter", NULL::VARCHAR AS "boundary", NULL::TIMESTAMP_NS AS "sampled_at", NULL::DOUBLE AS "watts", NULL::DOUBLE AS "joules_total", NULL::VARCHAR AS "source", NULL::INTEGER AS "version", NULL::BIGINT AS "clock_skew_ms", NULL::DOUBLE AS "refresh_s" WHERE false
UNION ALL BY NAME
FROM read_parquet([
  'tables/power/2026-03-02/part-6981fd62-fd44-4c2a-a229-6853ad1875de-0.parquet'], union_by_name = true, hive_partitioning = false, filename = false);

CREATE OR REPLACE TEMP VIEW _run_events AS
SELECT NULL::VARCHAR AS "run", NULL::VARCHAR AS "type", NULL::INTEGER AS "version", NULL::VARCHAR AS "event" WHERE false
UNION ALL BY NAME
FROM read_parquet([
  'tables/run_events/part-4357add0-bceb-4b24-90fb-4239c3b1e139-0.parquet',
  'tables/run_events/part-b7d97bc2-016e-43c8-9dc6-671f795a4458-0.parquet'], union_by_name = true, hive_partitioning = false, filename = false);

CREATE OR REPLACE TEMP VIEW _rejects AS
SELECT NULL::VARCHAR AS "id", NULL::VARCHAR AS "origin", NULL::BIGINT AS "line", NULL::VARCHAR AS "code", NULL::VARCHAR AS "reason", NULL::VARCHAR AS "run" WHERE false
UNION ALL BY NAME
FROM read_parquet([
  'tables/rejects/part-6808a3c9-8e45-4110-96b3-299f3a311c0e-0.parquet'], union_by_name = true, hive_partitioning = false, filename = false);

CREATE OR REPLACE TEMP VIEW _results AS
SELECT NULL::VARCHAR AS "run", NULL::INTEGER AS "revision", NULL::BIGINT AS "sequence", NULL::VARCHAR AS "state", NULL::VARCHAR AS "input_digest", NULL::INTEGER AS "algorithm", NULL::VARCHAR AS "contract", NULL::STRUCT("window_start" TIMESTAMP_NS, "window_end" TIMESTAMP_NS, "duration_s" DOUBLE, "attempts" BIGINT, "ok_requests" BIGINT, "good_requests" BIGINT, "tasks" BIGINT, "successful_tasks" BIGINT, "meets_slo" BOOLEAN, "input_tokens" BIGINT, "output_tokens" BIGINT, "useful_tokens" BIGINT, "output_tokens_per_s" DOUBLE, "useful_tokens_per_s" DOUBLE, "tokens_per_s_per_user" DOUBLE, "mean_concurrency" DOUBLE, "ttft" STRUCT("mean_ms" DOUBLE, "p50_ms" DOUBLE, "p90_ms" DOUBLE, "p95_ms" DOUBLE, "p99_ms" DOUBLE, "p999_ms" DOUBLE), "tpot" STRUCT("mean_ms" DOUBLE, "p50_ms" DOUBLE, "p90_ms" DOUBLE, "p95_ms" DOUBLE, "p99_ms" DOUBLE, "p999_ms" DOUBLE), "itl" STRUCT("mean_ms" DOUBLE, "p50_ms" DOUBLE, "p90_ms" DOUBLE, "p95_ms" DOUBLE, "p99_ms" DOUBLE, "p999_ms" DOUBLE), "e2e" STRUCT("mean_ms" DOUBLE, "p50_ms" DOUBLE, "p90_ms" DOUBLE, "p95_ms" DOUBLE, "p99_ms" DOUBLE, "p999_ms" DOUBLE), "queue" STRUCT("mean_ms" DOUBLE, "p50_ms" DOUBLE, "p90_ms" DOUBLE, "p95_ms" DOUBLE, "p99_ms" DOUBLE, "p999_ms" DOUBLE), "task" STRUCT("mean_ms" DOUBLE, "p50_ms" DOUBLE, "p90_ms" DOUBLE, "p95_ms" DOUBLE, "p99_ms" DOUBLE, "p999_ms" DOUBLE)) AS "point", NULL::STRUCT("boundary" VARCHAR, "method" VARCHAR, "meters" INTEGER, "coverage" DOUBLE, "energy_wh" DOUBLE, "energy_wh_low" DOUBLE, "energy_wh_high" DOUBLE, "mean_watts" DOUBLE, "wh_per_successful_task" DOUBLE, "joules_per_output_token" DOUBLE, "joules_per_useful_token" DOUBLE, "idle_watts" DOUBLE)[] AS "energy", NULL::STRUCT("host" VARCHAR, "meter" VARCHAR, "boundary" VARCHAR, "source" VARCHAR, "in_run" BOOLEAN, "method" VARCHAR, "readings" INTEGER, "coverage" DOUBLE, "energy_wh" DOUBLE, "energy_wh_low" DOUBLE, "energy_wh_high" DOUBLE, "counter_wh" DOUBLE, "power_wh" DOUBLE)[] AS "meters", NULL::STRUCT("currency" VARCHAR, "accelerator_hours" DOUBLE, "energy_boundary" VARCHAR, "energy_kwh" DOUBLE, "accelerator_cost" DOUBLE, "input_token_cost" DOUBLE, "output_token_cost" DOUBLE, "fixed_cost" DOUBLE, "energy_cost" DOUBLE, "outage_cost" DOUBLE, "failed_tasks_cost" DOUBLE, "total_cost" DOUBLE, "cost_per_attempt" DOUBLE, "cost_per_successful_task" DOUBLE, "cost_per_million_output_tokens" DOUBLE, "cost_per_million_useful_tokens" DOUBLE, "co2e_kg" DOUBLE) AS "cost", NULL::STRUCT("code" VARCHAR, "message" VARCHAR)[] AS "flags", NULL::STRUCT("name" VARCHAR, "reported" DOUBLE, "recomputed" DOUBLE, "explanation" VARCHAR)[] AS "reported", NULL::STRUCT("bucket_start" TIMESTAMP_NS, "offset_s" DOUBLE, "bucket_s" DOUBLE, "in_flight" DOUBLE, "output_tokens_per_s" DOUBLE, "ended" BIGINT, "failures" BIGINT, "ttft_p50_ms" DOUBLE, "ttft_p95_ms" DOUBLE, "e2e_p50_ms" DOUBLE, "e2e_p95_ms" DOUBLE, "gpu_watts" DOUBLE, "cpu_watts" DOUBLE, "module_watts" DOUBLE, "node_dc_watts" DOUBLE, "wall_watts" DOUBLE)[] AS "timeline", NULL::STRUCT("hosts" VARCHAR[], "since" TIMESTAMP_NS, "until" TIMESTAMP_NS) AS "power_reach", NULL::STRUCT("class" VARCHAR, "point" STRUCT("window_start" TIMESTAMP_NS, "window_end" TIMESTAMP_NS, "duration_s" DOUBLE, "attempts" BIGINT, "ok_requests" BIGINT, "good_requests" BIGINT, "tasks" BIGINT, "successful_tasks" BIGINT, "meets_slo" BOOLEAN, "input_tokens" BIGINT, "output_tokens" BIGINT, "useful_tokens" BIGINT, "output_tokens_per_s" DOUBLE, "useful_tokens_per_s" DOUBLE, "tokens_per_s_per_user" DOUBLE, "mean_concurrency" DOUBLE, "ttft" STRUCT("mean_ms" DOUBLE, "p50_ms" DOUBLE, "p90_ms" DOUBLE, "p95_ms" DOUBLE, "p99_ms" DOUBLE, "p999_ms" DOUBLE), "tpot" STRUCT("mean_ms" DOUBLE, "p50_ms" DOUBLE, "p90_ms" DOUBLE, "p95_ms" DOUBLE, "p99_ms" DOUBLE, "p999_ms" DOUBLE), "itl" STRUCT("mean_ms" DOUBLE, "p50_ms" DOUBLE, "p90_ms" DOUBLE, "p95_ms" DOUBLE, "p99_ms" DOUBLE, "p999_ms" DOUBLE), "e2e" STRUCT("mean_ms" DOUBLE, "p50_ms" DOUBLE, "p90_ms" DOUBLE, "p95_ms" DOUBLE, "p99_ms" DOUBLE, "p999_ms" DOUBLE), "queue" STRUCT("mean_ms" DOUBLE, "p50_ms" DOUBLE, "p90_ms" DOUBLE, "p95_ms" DOUBLE, "p99_ms" DOUBLE, "p999_ms" DOUBLE), "task" STRUCT("mean_ms" DOUBLE, "p50_ms" DOUBLE, "p90_ms" DOUBLE, "p95_ms" DOUBLE, "p99_ms" DOUBLE, "p999_ms" DOUBLE)))[] AS "classes" WHERE false
UNION ALL BY NAME
FROM read_parquet([
  'tables/results/part-607476ca-d9f8-46fd-9a49-76b0e40aa747-0.parquet',
  'tables/results/part-8a850cb5-8c5f-42a0-ad4c-6e0b4c9a0303-0.parquet'], union_by_name = true, hive_partitioning = false, filename = false);

-- Views whose names begin with an underscore are internal and may change.
-- Files hold UTC nanoseconds; views give TIMESTAMPTZ, which compares with now() in any session zone.
CREATE OR REPLACE TEMP VIEW _newest AS
FROM _results QUALIFY row_number() OVER (PARTITION BY run ORDER BY revision DESC, sequence DESC) = 1;

CREATE OR REPLACE TEMP VIEW runs AS
SELECT run, nullif(revision, 0) AS revision, state,
  terms."system" AS "system",
  terms."model" AS "model",
  terms."precision" AS "precision",
  terms."engine" AS "engine",
  terms."config" AS "config",
  terms."power_cap_watts" AS "power_cap_watts",
  terms."accelerator" AS "accelerator",
  terms."accelerators" AS "accelerators",
  terms."hosts" AS "hosts",
  terms."gpus" AS "gpus",
  terms."meters" AS "meters",
  terms."rated_watts" AS "rated_watts",
  coalesce(terms."gpu_meter_tolerance", '0.05') AS "gpu_meter_tolerance",
  coalesce(terms."meter_tolerance", '0.01') AS "meter_tolerance",
  terms."team" AS "team",
  terms."tags" AS "tags",
  terms."curve" AS "curve",
  terms."scenario" AS "scenario",
  terms."dataset" AS "dataset",
  terms."load" AS "load",
  terms."concurrency" AS "concurrency",
  terms."rate_per_s" AS "rate_per_s",
  terms."arrivals" AS "arrivals",
  terms."endpoint" AS "endpoint",
  terms."streaming" AS "streaming",
  terms."retries" AS "retries",
  terms."timeout_s" AS "timeout_s",
  terms."warmup_s" AS "warmup_s",
  terms."cache_state" AS "cache_state",
  terms."seed" AS "seed",
  terms."repetition" AS "repetition",
  make_timestamptz(terms."ran_at" // 1000) AS "ran_at",
  make_timestamptz(terms."window_start" // 1000) AS "window_start",
  make_timestamptz(terms."window_end" // 1000) AS "window_end",
  make_timestamptz(terms."idle_start" // 1000) AS "idle_start",
  make_timestamptz(terms."idle_end" // 1000) AS "idle_end",
  coalesce(terms."min_coverage", '0.95') AS "min_coverage",
  coalesce(terms."request_clock", 'wall') AS "request_clock",
  make_timestamptz(terms."started_at" // 1000) AS "started_at",
  terms."slo_ttft_ms" AS "slo_ttft_ms",
  terms."slo_tpot_ms" AS "slo_tpot_ms",
  terms."slo_e2e_ms" AS "slo_e2e_ms",
  terms."slo_task_ms" AS "slo_task_ms",
  terms."slo_tokens_per_s_per_user" AS "slo_tokens_per_s_per_user",
  coalesce(terms."slo_attainment", '0.99') AS "slo_attainment",
  coalesce(terms."require_verdict", 'false') AS "require_verdict",
  terms."currency" AS "currency",
  terms."accelerator_hour_price" AS "accelerator_hour_price",
  terms."billed_hours" AS "billed_hours",
  terms."input_price_per_million" AS "input_price_per_million",
  terms."output_price_per_million" AS "output_price_per_million",
  terms."fixed_cost" AS "fixed_cost",
  terms."outage_cost" AS "outage_cost",
  terms."failed_task_cost" AS "failed_task_cost",
  terms."kwh_price" AS "kwh_price",
  terms."pue" AS "pue",
  terms."grid_g_co2e_per_kwh" AS "grid_g_co2e_per_kwh",
  terms."source" AS "source",
  terms."imported_from" AS "imported_from",
  coalesce(terms."simulated", 'false') AS "simulated",
  coalesce(terms."verification", 'unverified') AS "verification",
  terms."availability" AS "availability",
  terms."division" AS "division",
  terms."accuracy" AS "accuracy",
  terms."accuracy_target" AS "accuracy_target"
FROM (SELECT run, revision, state, json_transform(contract, '{"system":"VARCHAR","model":"VARCHAR","precision":"VARCHAR","engine":"VARCHAR","config":"VARCHAR","power_cap_watts":"DOUBLE","accelerator":"VARCHAR","accelerators":"INTEGER","hosts":"VARCHAR[]","gpus":"VARCHAR[]","meters":"VARCHAR[]","rated_watts":"DOUBLE","gpu_meter_tolerance":"DOUBLE","meter_tolerance":"DOUBLE","team":"VARCHAR","tags":"VARCHAR[]","curve":"VARCHAR","scenario":"VARCHAR","dataset":"VARCHAR","load":"VARCHAR","concurrency":"INTEGER","rate_per_s":"DOUBLE","arrivals":"VARCHAR","endpoint":"VARCHAR","streaming":"BOOLEAN","retries":"BIGINT","timeout_s":"DOUBLE","warmup_s":"DOUBLE","cache_state":"VARCHAR","seed":"BIGINT","repetition":"BIGINT","ran_at":"BIGINT","window_start":"BIGINT","window_end":"BIGINT","idle_start":"BIGINT","idle_end":"BIGINT","min_coverage":"DOUBLE","request_clock":"VARCHAR","started_at":"BIGINT","slo_ttft_ms":"DOUBLE","slo_tpot_ms":"DOUBLE","slo_e2e_ms":"DOUBLE","slo_task_ms":"DOUBLE","slo_tokens_per_s_per_user":"DOUBLE","slo_attainment":"DOUBLE","require_verdict":"BOOLEAN","currency":"VARCHAR","accelerator_hour_price":"DOUBLE","billed_hours":"DOUBLE","input_price_per_million":"DOUBLE","output_price_per_million":"DOUBLE","fixed_cost":"DOUBLE","outage_cost":"DOUBLE","failed_task_cost":"DOUBLE","kwh_price":"DOUBLE","pue":"DOUBLE","grid_g_co2e_per_kwh":"DOUBLE","source":"VARCHAR","imported_from":"VARCHAR","simulated":"BOOLEAN","verification":"VARCHAR","availability":"VARCHAR","division":"VARCHAR","accuracy":"DOUBLE","accuracy_target":"DOUBLE"}') AS terms FROM _newest);

CREATE OR REPLACE TEMP VIEW operating_points AS
SELECT run, contract ->> 'curve' AS curve, contract ->> 'load' AS "load",
  (contract ->> 'concurrency')::INTEGER AS concurrency, (contract ->> 'rate_per_s')::DOUBLE AS rate_per_s,
  point.* EXCLUDE (ttft, tpot, itl, e2e, queue, task)
    REPLACE (make_timestamptz(epoch_ns(point.window_start) // 1000) AS window_start, make_timestamptz(epoch_ns(point.window_end) // 1000) AS window_end),
  point.ttft.mean_ms AS ttft_mean_ms,
  point.ttft.p50_ms AS ttft_p50_ms,
  point.ttft.p90_ms AS ttft_p90_ms,
  point.ttft.p95_ms AS ttft_p95_ms,
  point.ttft.p99_ms AS ttft_p99_ms,
  point.ttft.p999_ms AS ttft_p999_ms,
  point.tpot.mean_ms AS tpot_mean_ms,
  point.tpot.p50_ms AS tpot_p50_ms,
  point.tpot.p90_ms AS tpot_p90_ms,
  point.tpot.p95_ms AS tpot_p95_ms,
  point.tpot.p99_ms AS tpot_p99_ms,
  point.tpot.p999_ms AS tpot_p999_ms,
  point.itl.mean_ms AS itl_mean_ms,
  point.itl.p50_ms AS itl_p50_ms,
  point.itl.p90_ms AS itl_p90_ms,
  point.itl.p95_ms AS itl_p95_ms,
  point.itl.p99_ms AS itl_p99_ms,
  point.itl.p999_ms AS itl_p999_ms,
  point.e2e.mean_ms AS e2e_mean_ms,
  point.e2e.p50_ms AS e2e_p50_ms,
  point.e2e.p90_ms AS e2e_p90_ms,
  point.e2e.p95_ms AS e2e_p95_ms,
  point.e2e.p99_ms AS e2e_p99_ms,
  point.e2e.p999_ms AS e2e_p999_ms,
  point.queue.mean_ms AS queue_mean_ms,
  point.queue.p50_ms AS queue_p50_ms,
  point.queue.p90_ms AS queue_p90_ms,
  point.queue.p95_ms AS queue_p95_ms,
  point.queue.p99_ms AS queue_p99_ms,
  point.queue.p999_ms AS queue_p999_ms,
  point.task.mean_ms AS task_mean_ms,
  point.task.p50_ms AS task_p50_ms,
  point.task.p90_ms AS task_p90_ms,
  point.task.p95_ms AS task_p95_ms,
  point.task.p99_ms AS task_p99_ms,
  point.task.p999_ms AS task_p999_ms
FROM _newest WHERE point IS NOT NULL;

CREATE OR REPLACE TEMP VIEW class_points AS
SELECT run, class, point.* EXCLUDE (window_start, window_end, ttft, tpot, itl, e2e, queue, task),
  point.ttft.mean_ms AS ttft_mean_ms,
  point.ttft.p50_ms AS ttft_p50_ms,
  point.ttft.p90_ms AS ttft_p90_ms,
  point.ttft.p95_ms AS ttft_p95_ms,
  point.ttft.p99_ms AS ttft_p99_ms,
  point.ttft.p999_ms AS ttft_p999_ms,
  point.tpot.mean_ms AS tpot_mean_ms,
  point.tpot.p50_ms AS tpot_p50_ms,
  point.tpot.p90_ms AS tpot_p90_ms,
  point.tpot.p95_ms AS tpot_p95_ms,
  point.tpot.p99_ms AS tpot_p99_ms,
  point.tpot.p999_ms AS tpot_p999_ms,
  point.itl.mean_ms AS itl_mean_ms,
  point.itl.p50_ms AS itl_p50_ms,
  point.itl.p90_ms AS itl_p90_ms,
  point.itl.p95_ms AS itl_p95_ms,
  point.itl.p99_ms AS itl_p99_ms,
  point.itl.p999_ms AS itl_p999_ms,
  point.e2e.mean_ms AS e2e_mean_ms,
  point.e2e.p50_ms AS e2e_p50_ms,
  point.e2e.p90_ms AS e2e_p90_ms,
  point.e2e.p95_ms AS e2e_p95_ms,
  point.e2e.p99_ms AS e2e_p99_ms,
  point.e2e.p999_ms AS e2e_p999_ms,
  point.queue.mean_ms AS queue_mean_ms,
  point.queue.p50_ms AS queue_p50_ms,
  point.queue.p90_ms AS queue_p90_ms,
  point.queue.p95_ms AS queue_p95_ms,
  point.queue.p99_ms AS queue_p99_ms,
  point.queue.p999_ms AS queue_p999_ms,
  point.task.mean_ms AS task_mean_ms,
  point.task.p50_ms AS task_p50_ms,
  point.task.p90_ms AS task_p90_ms,
  point.task.p95_ms AS task_p95_ms,
  point.task.p99_ms AS task_p99_ms,
  point.task.p999_ms AS task_p999_ms
FROM (SELECT run, item.* FROM (SELECT run, unnest(classes) AS item FROM _newest));

-- Boundaries nest: filter to one before you add or compare.
CREATE OR REPLACE TEMP VIEW run_energy AS
SELECT run, item.* FROM (SELECT run, unnest(energy) AS item FROM _newest);

CREATE OR REPLACE TEMP VIEW run_meters AS
SELECT run, item.* FROM (SELECT run, unnest(meters) AS item FROM _newest);

CREATE OR REPLACE TEMP VIEW run_costs AS
SELECT run, cost.* FROM _newest WHERE cost IS NOT NULL;

-- It depends on other runs, so it is found here and never stored.
CREATE OR REPLACE TEMP VIEW _shared_meters AS
WITH used AS (
  SELECT run, since, until, item.host, item.meter, item.boundary
  FROM (SELECT run, point.window_start AS since, point.window_end AS until, unnest(meters) AS item FROM _newest)
  WHERE item.in_run
)
SELECT one.run, 'SHARED_METER' AS code,
  'Other runs (' || array_to_string(list(DISTINCT other.run ORDER BY other.run)[:8], ', ')
    || ') used the same meters (' || array_to_string(list(DISTINCT one.meter ORDER BY one.meter)[:8], ', ')
    || ') at the same time, so this energy includes their work; run them one at a time, or set gpus.' AS message
FROM used AS one JOIN used AS other USING (host, meter, boundary)
WHERE one.run <> other.run AND one.since < other.until AND other.since < one.until
GROUP BY one.run;

CREATE OR REPLACE TEMP VIEW run_flags AS
SELECT run, code, string_agg(message, ' ' ORDER BY message) AS message
FROM (SELECT run, item.* FROM (SELECT run, unnest(flags) AS item FROM _newest) UNION ALL FROM _shared_meters)
GROUP BY run, code;

CREATE OR REPLACE TEMP VIEW reported_figures AS
SELECT run, item.* FROM (SELECT run, unnest(reported) AS item FROM _newest);

CREATE OR REPLACE TEMP VIEW timeline AS
SELECT run, item.* REPLACE (make_timestamptz(epoch_ns(item.bucket_start) // 1000) AS bucket_start)
FROM (SELECT run, unnest(timeline) AS item FROM _newest);

-- Here and below, the row that is kept is the one that settling keeps.
CREATE OR REPLACE TEMP VIEW requests AS
SELECT * EXCLUDE (fingerprint) REPLACE (
  coalesce(task, id) AS task,
  make_timestamptz(epoch_ns(scheduled_at) // 1000) AS scheduled_at, make_timestamptz(epoch_ns(sent_at) // 1000) AS sent_at,
  make_timestamptz(epoch_ns(first_token_at) // 1000) AS first_token_at, make_timestamptz(epoch_ns(ended_at) // 1000) AS ended_at)
FROM _requests
QUALIFY row_number() OVER (PARTITION BY run, id ORDER BY version DESC, fingerprint DESC) = 1;

CREATE OR REPLACE TEMP VIEW power_samples AS
SELECT * REPLACE (
  make_timestamptz(epoch_ns(sampled_at) // 1000) AS sampled_at,
  if(isfinite(watts), watts, NULL) AS watts, if(isfinite(joules_total), joules_total, NULL) AS joules_total)
FROM (
  FROM _power
  QUALIFY row_number() OVER (
    PARTITION BY host, meter, boundary, source, sampled_at
    ORDER BY version DESC, watts DESC NULLS LAST, joules_total DESC NULLS LAST,
      clock_skew_ms DESC NULLS LAST, refresh_s DESC NULLS LAST) = 1);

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
  runs.currency, cost_per_million_useful_tokens, coalesce(flags, []) AS flags, imported_from
FROM runs
LEFT JOIN operating_points USING (run)
LEFT JOIN run_costs USING (run)
LEFT JOIN (
  FROM run_energy WHERE wh_per_successful_task IS NOT NULL
  QUALIFY row_number() OVER (PARTITION BY run ORDER BY
    list_position(['wall', 'wall_allocated', 'node_dc', 'module', 'gpu', 'cpu'], boundary) NULLS LAST) = 1
) USING (run)
LEFT JOIN (SELECT run, list(code ORDER BY code) AS flags FROM run_flags GROUP BY run) USING (run);
