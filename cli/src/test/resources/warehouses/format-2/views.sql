-- Written by Joulebook, format 2; edits are lost. In this folder, run: duckdb -init views.sql

CREATE OR REPLACE TEMP VIEW _requests AS
SELECT NULL::VARCHAR AS "run", NULL::VARCHAR AS "id", NULL::VARCHAR AS "task", NULL::INTEGER AS "step", NULL::INTEGER AS "steps", NULL::INTEGER AS "attempt", NULL::VARCHAR AS "class", NULL::VARCHAR AS "phase", NULL::TIMESTAMP_NS AS "scheduled_at", NULL::TIMESTAMP_NS AS "sent_at", NULL::TIMESTAMP_NS AS "first_token_at", NULL::TIMESTAMP_NS AS "ended_at", NULL::INTEGER AS "input_tokens", NULL::INTEGER AS "output_tokens", NULL::INTEGER AS "first_chunk_tokens", NULL::INTEGER AS "cached_tokens", NULL::INTEGER AS "reasoning_tokens", NULL::VARCHAR AS "status", NULL::VARCHAR AS "error", NULL::BOOLEAN AS "passed", NULL::INTEGER[] AS "chunk_gaps_us", NULL::INTEGER AS "version", NULL::BIGINT AS "fingerprint" WHERE false
UNION ALL BY NAME
FROM read_parquet([
  'tables/requests/part-371e547c-602b-470a-8496-13ae5cd46260-0.parquet'], union_by_name = true, hive_partitioning = false, filename = false);

CREATE OR REPLACE TEMP VIEW _power AS
SELECT NULL::VARCHAR AS "host", NULL::VARCHAR AS "meter", NULL::VARCHAR AS "boundary", NULL::TIMESTAMP_NS AS "sampled_at", NULL::DOUBLE AS "watts", NULL::DOUBLE AS "joules_total", NULL::VARCHAR AS "source", NULL::INTEGER AS "version", NULL::BIGINT AS "clock_skew_ms", NULL::DOUBLE AS "refresh_s" WHERE false
UNION ALL BY NAME
FROM read_parquet([
  'tables/power/2026-03-02/part-3e88c060-348d-4e93-b96e-72de45f223b4-0.parquet'], union_by_name = true, hive_partitioning = false, filename = false);

CREATE OR REPLACE TEMP VIEW _run_events AS
SELECT NULL::VARCHAR AS "run", NULL::VARCHAR AS "type", NULL::INTEGER AS "version", NULL::VARCHAR AS "event" WHERE false
UNION ALL BY NAME
FROM read_parquet([
  'tables/run_events/part-81f97aa1-79d9-4230-8ea2-cc1b97a1621a-0.parquet',
  'tables/run_events/part-a62d6e20-c1f2-493c-96c3-be102bdf765c-0.parquet'], union_by_name = true, hive_partitioning = false, filename = false);

CREATE OR REPLACE TEMP VIEW _rejects AS
SELECT NULL::VARCHAR AS "id", NULL::VARCHAR AS "origin", NULL::BIGINT AS "line", NULL::VARCHAR AS "code", NULL::VARCHAR AS "reason", NULL::VARCHAR AS "run" WHERE false
UNION ALL BY NAME
FROM read_parquet([
  'tables/rejects/part-1a008c03-dd28-4ab6-b599-63976556f963-0.parquet'], union_by_name = true, hive_partitioning = false, filename = false);

CREATE OR REPLACE TEMP VIEW _results AS
SELECT NULL::VARCHAR AS "run", NULL::INTEGER AS "revision", NULL::BIGINT AS "sequence", NULL::VARCHAR AS "state", NULL::VARCHAR AS "input_digest", NULL::INTEGER AS "algorithm", NULL::VARCHAR AS "contract", NULL::STRUCT("window_start" TIMESTAMP_NS, "window_end" TIMESTAMP_NS, "duration_s" DOUBLE, "attempts" BIGINT, "ok_requests" BIGINT, "good_requests" BIGINT, "tasks" BIGINT, "successful_tasks" BIGINT, "meets_slo" BOOLEAN, "input_tokens" BIGINT, "output_tokens" BIGINT, "useful_tokens" BIGINT, "output_tokens_per_s" DOUBLE, "useful_tokens_per_s" DOUBLE, "tokens_per_s_per_user" DOUBLE, "mean_concurrency" DOUBLE, "ttft" STRUCT("mean_ms" DOUBLE, "p50_ms" DOUBLE, "p90_ms" DOUBLE, "p95_ms" DOUBLE, "p99_ms" DOUBLE, "p999_ms" DOUBLE), "tpot" STRUCT("mean_ms" DOUBLE, "p50_ms" DOUBLE, "p90_ms" DOUBLE, "p95_ms" DOUBLE, "p99_ms" DOUBLE, "p999_ms" DOUBLE), "itl" STRUCT("mean_ms" DOUBLE, "p50_ms" DOUBLE, "p90_ms" DOUBLE, "p95_ms" DOUBLE, "p99_ms" DOUBLE, "p999_ms" DOUBLE), "e2e" STRUCT("mean_ms" DOUBLE, "p50_ms" DOUBLE, "p90_ms" DOUBLE, "p95_ms" DOUBLE, "p99_ms" DOUBLE, "p999_ms" DOUBLE), "queue" STRUCT("mean_ms" DOUBLE, "p50_ms" DOUBLE, "p90_ms" DOUBLE, "p95_ms" DOUBLE, "p99_ms" DOUBLE, "p999_ms" DOUBLE), "task" STRUCT("mean_ms" DOUBLE, "p50_ms" DOUBLE, "p90_ms" DOUBLE, "p95_ms" DOUBLE, "p99_ms" DOUBLE, "p999_ms" DOUBLE)) AS "point", NULL::STRUCT("boundary" VARCHAR, "method" VARCHAR, "meters" INTEGER, "coverage" DOUBLE, "energy_wh" DOUBLE, "energy_wh_low" DOUBLE, "energy_wh_high" DOUBLE, "mean_watts" DOUBLE, "wh_per_successful_task" DOUBLE, "joules_per_output_token" DOUBLE, "joules_per_useful_token" DOUBLE, "idle_watts" DOUBLE)[] AS "energy", NULL::STRUCT("host" VARCHAR, "meter" VARCHAR, "boundary" VARCHAR, "source" VARCHAR, "in_run" BOOLEAN, "method" VARCHAR, "readings" INTEGER, "coverage" DOUBLE, "energy_wh" DOUBLE, "energy_wh_low" DOUBLE, "energy_wh_high" DOUBLE, "counter_wh" DOUBLE, "power_wh" DOUBLE)[] AS "meters", NULL::STRUCT("currency" VARCHAR, "accelerator_hours" DOUBLE, "energy_boundary" VARCHAR, "energy_kwh" DOUBLE, "accelerator_cost" DOUBLE, "input_token_cost" DOUBLE, "output_token_cost" DOUBLE, "fixed_cost" DOUBLE, "energy_cost" DOUBLE, "outage_cost" DOUBLE, "failed_tasks_cost" DOUBLE, "total_cost" DOUBLE, "cost_per_attempt" DOUBLE, "cost_per_successful_task" DOUBLE, "cost_per_million_output_tokens" DOUBLE, "cost_per_million_useful_tokens" DOUBLE, "co2e_kg" DOUBLE) AS "cost", NULL::STRUCT("code" VARCHAR, "message" VARCHAR)[] AS "flags", NULL::STRUCT("name" VARCHAR, "reported" DOUBLE, "recomputed" DOUBLE, "explanation" VARCHAR)[] AS "reported", NULL::STRUCT("bucket_start" TIMESTAMP_NS, "offset_s" DOUBLE, "bucket_s" DOUBLE, "in_flight" DOUBLE, "output_tokens_per_s" DOUBLE, "ended" BIGINT, "failures" BIGINT, "ttft_p50_ms" DOUBLE, "ttft_p95_ms" DOUBLE, "e2e_p50_ms" DOUBLE, "e2e_p95_ms" DOUBLE, "gpu_watts" DOUBLE, "cpu_watts" DOUBLE, "module_watts" DOUBLE, "node_dc_watts" DOUBLE, "wall_watts" DOUBLE)[] AS "timeline", NULL::STRUCT("hosts" VARCHAR[], "since" TIMESTAMP_NS, "until" TIMESTAMP_NS) AS "power_reach", NULL::STRUCT("class" VARCHAR, "point" STRUCT("window_start" TIMESTAMP_NS, "window_end" TIMESTAMP_NS, "duration_s" DOUBLE, "attempts" BIGINT, "ok_requests" BIGINT, "good_requests" BIGINT, "tasks" BIGINT, "successful_tasks" BIGINT, "meets_slo" BOOLEAN, "input_tokens" BIGINT, "output_tokens" BIGINT, "useful_tokens" BIGINT, "output_tokens_per_s" DOUBLE, "useful_tokens_per_s" DOUBLE, "tokens_per_s_per_user" DOUBLE, "mean_concurrency" DOUBLE, "ttft" STRUCT("mean_ms" DOUBLE, "p50_ms" DOUBLE, "p90_ms" DOUBLE, "p95_ms" DOUBLE, "p99_ms" DOUBLE, "p999_ms" DOUBLE), "tpot" STRUCT("mean_ms" DOUBLE, "p50_ms" DOUBLE, "p90_ms" DOUBLE, "p95_ms" DOUBLE, "p99_ms" DOUBLE, "p999_ms" DOUBLE), "itl" STRUCT("mean_ms" DOUBLE, "p50_ms" DOUBLE, "p90_ms" DOUBLE, "p95_ms" DOUBLE, "p99_ms" DOUBLE, "p999_ms" DOUBLE), "e2e" STRUCT("mean_ms" DOUBLE, "p50_ms" DOUBLE, "p90_ms" DOUBLE, "p95_ms" DOUBLE, "p99_ms" DOUBLE, "p999_ms" DOUBLE), "queue" STRUCT("mean_ms" DOUBLE, "p50_ms" DOUBLE, "p90_ms" DOUBLE, "p95_ms" DOUBLE, "p99_ms" DOUBLE, "p999_ms" DOUBLE), "task" STRUCT("mean_ms" DOUBLE, "p50_ms" DOUBLE, "p90_ms" DOUBLE, "p95_ms" DOUBLE, "p99_ms" DOUBLE, "p999_ms" DOUBLE)))[] AS "classes", NULL::STRUCT("boundary" VARCHAR, "outcome" VARCHAR, "requests" BIGINT, "energy_wh" DOUBLE)[] AS "energy_uses", NULL::BIGINT AS "billed_input_tokens", NULL::BIGINT AS "billed_output_tokens" WHERE false
UNION ALL BY NAME
FROM read_parquet([
  'tables/results/part-0819abd7-0191-4d71-8143-51340ba31a4c-0.parquet',
  'tables/results/part-937296e1-07d1-4776-bba1-7f3ce6e7f562-0.parquet'], union_by_name = true, hive_partitioning = false, filename = false);

CREATE OR REPLACE TEMP VIEW _published AS
SELECT NULL::VARCHAR AS "id", NULL::VARCHAR AS "round", NULL::VARCHAR AS "submitter", NULL::VARCHAR AS "system", NULL::VARCHAR AS "platform", NULL::VARCHAR AS "model", NULL::VARCHAR AS "scenario", NULL::VARCHAR AS "division", NULL::VARCHAR AS "suite", NULL::VARCHAR AS "availability", NULL::VARCHAR AS "precision", NULL::VARCHAR AS "accelerator", NULL::INTEGER AS "accelerators", NULL::INTEGER AS "nodes", NULL::VARCHAR AS "engine", NULL::DOUBLE AS "result", NULL::VARCHAR AS "units", NULL::DOUBLE AS "metered_watts", NULL::VARCHAR AS "location", NULL::INTEGER AS "version" WHERE false
UNION ALL BY NAME
FROM read_parquet([
  'tables/published/part-a57be23a-84cb-487e-a112-b05426c4baa9-0.parquet'], union_by_name = true, hive_partitioning = false, filename = false);

CREATE OR REPLACE TEMP VIEW _assignments AS
SELECT NULL::VARCHAR AS "host", NULL::VARCHAR[] AS "gpus", NULL::TIMESTAMP_NS AS "valid_from", NULL::TIMESTAMP_NS AS "valid_to", NULL::VARCHAR AS "team", NULL::VARCHAR AS "model", NULL::INTEGER AS "accelerators", NULL::VARCHAR AS "currency", NULL::DOUBLE AS "accelerator_hour_price", NULL::DOUBLE AS "kwh_price", NULL::DOUBLE AS "pue", NULL::DOUBLE AS "grid_g_co2e_per_kwh", NULL::INTEGER AS "version" WHERE false
UNION ALL BY NAME
FROM read_parquet([
  'tables/assignments/part-4562d1e4-12c3-43a1-b019-776289580170-0.parquet'], union_by_name = true, hive_partitioning = false, filename = false);

CREATE OR REPLACE TEMP VIEW _usage AS
SELECT NULL::VARCHAR AS "team", NULL::VARCHAR AS "model", NULL::TIMESTAMP_NS AS "started_at", NULL::TIMESTAMP_NS AS "ended_at", NULL::BIGINT AS "requests", NULL::BIGINT AS "successful_tasks", NULL::BIGINT AS "output_tokens", NULL::BIGINT AS "useful_tokens", NULL::VARCHAR AS "source", NULL::INTEGER AS "version" WHERE false
UNION ALL BY NAME
FROM read_parquet([
  'tables/usage/part-ea9b11ff-3a1b-4c22-922e-5a08defaa7b2-0.parquet'], union_by_name = true, hive_partitioning = false, filename = false);

CREATE OR REPLACE TEMP VIEW _statement_lines AS
SELECT NULL::VARCHAR AS "month", NULL::VARCHAR AS "time_zone", NULL::VARCHAR AS "closing_boundary", NULL::TIMESTAMP_NS AS "closed_at", NULL::INTEGER AS "line", NULL::INTEGER AS "lines", NULL::VARCHAR AS "for_month", NULL::VARCHAR AS "day", NULL::VARCHAR AS "host", NULL::VARCHAR AS "team", NULL::VARCHAR AS "model", NULL::VARCHAR AS "currency", NULL::VARCHAR AS "energy_boundary", NULL::DOUBLE AS "accelerator_hours", NULL::DOUBLE AS "energy_wh", NULL::DOUBLE AS "billed_kwh", NULL::DOUBLE AS "accelerator_cost", NULL::DOUBLE AS "energy_cost", NULL::DOUBLE AS "total_cost", NULL::DOUBLE AS "co2e_kg", NULL::DOUBLE AS "host_hours", NULL::DOUBLE AS "metered_hours", NULL::BIGINT AS "requests", NULL::BIGINT AS "successful_tasks", NULL::BIGINT AS "output_tokens", NULL::BIGINT AS "useful_tokens", NULL::VARCHAR AS "matched_by", NULL::BOOLEAN AS "metered", NULL::BOOLEAN AS "simulated" WHERE false
UNION ALL BY NAME
FROM read_parquet([
  'tables/statement_lines/part-05e679ab-3faf-42c3-a315-0cd9dd7dcfd9-0.parquet'], union_by_name = true, hive_partitioning = false, filename = false);

CREATE OR REPLACE TEMP VIEW _host_hours AS
SELECT NULL::VARCHAR AS "host", NULL::TIMESTAMP_NS AS "hour", NULL::VARCHAR AS "boundary", NULL::INTEGER AS "revision", NULL::BIGINT AS "sequence", NULL::BIGINT AS "input_digest", NULL::BOOLEAN AS "simulated", NULL::INTEGER AS "meters", NULL::INTEGER AS "gpu_meters", NULL::DOUBLE AS "energy_wh", NULL::DOUBLE AS "in_run_wh", NULL::DOUBLE AS "coverage", NULL::DOUBLE[] AS "minute_wh", NULL::INTEGER[] AS "minute_covered_ms", NULL::VARCHAR[] AS "gpus", NULL::DOUBLE[] AS "gpu_wh", NULL::DOUBLE[] AS "gpu_minute_wh" WHERE false
UNION ALL BY NAME
FROM read_parquet([
  'tables/host_hours/2026-03-01/part-40d7fde9-c9c4-42ec-a834-c7880097d247-0.parquet'], union_by_name = true, hive_partitioning = false, filename = false);

CREATE OR REPLACE TEMP VIEW _request_shares AS
SELECT NULL::VARCHAR AS "run", NULL::INTEGER AS "revision", NULL::BIGINT AS "sequence", NULL::VARCHAR AS "id", NULL::VARCHAR AS "outcome", NULL::VARCHAR[] AS "boundaries", NULL::DOUBLE[] AS "energy_wh" WHERE false
UNION ALL BY NAME
FROM read_parquet([
  'tables/request_shares/part-8c87cdc4-abcc-4849-8449-ec25c5c7dec3-0.parquet',
  'tables/request_shares/part-baf106e0-8c12-4c4e-b031-b399ff9d03df-0.parquet'], union_by_name = true, hive_partitioning = false, filename = false);

-- Views whose names begin with an underscore are internal and may change.
-- Files hold UTC nanoseconds; views give TIMESTAMPTZ, which compares with now() in any session zone.
CREATE OR REPLACE TEMP VIEW _newest AS
FROM _results QUALIFY row_number() OVER (PARTITION BY run ORDER BY revision DESC, sequence DESC) = 1;

-- The folder that holds a run's siblings. Some tools give each run a folder of its own, with fixed names inside.
CREATE OR REPLACE TEMP MACRO _sweep_folder(path) AS regexp_replace(path,
  '(/[^/]+(/performance)?/(profile_export[^/]*|events\.jsonl[^/]*|results?_summary\.json|run_metadata\.json|point\.yaml)|/[^/]*)$', '');

CREATE OR REPLACE TEMP MACRO _place_name(path) AS parse_filename(path) || '-' || md5(path)[:6];

-- Without system, model and engine, only the folder or endpoint says that two runs measured one thing;
-- and a run that says nothing of its load or setting cannot be placed among others.
CREATE OR REPLACE TEMP MACRO _curve(run, terms) AS coalesce(terms.curve, concat_ws(' / ',
  CASE
    WHEN terms.system || terms.model || terms.engine IS NOT NULL THEN NULL
    WHEN concat(terms.load, terms.concurrency, terms.rate_per_s, terms.config, terms.power_cap_watts, terms.repetition) = '' THEN run
    -- A table of points is a sweep by itself.
    WHEN terms.imported_from IS NOT NULL AND terms.source = 'points-csv' THEN _place_name(terms.imported_from)
    WHEN terms.imported_from IS NOT NULL THEN _place_name(_sweep_folder(terms.imported_from))
    ELSE coalesce(terms.endpoint, run)
  END,
  terms.system, terms.model, terms.precision, terms.engine, terms.dataset, terms.workload, terms.load));

CREATE OR REPLACE TEMP VIEW _described AS
FROM (SELECT *, json_transform(contract, '{"system":"VARCHAR","model":"VARCHAR","precision":"VARCHAR","engine":"VARCHAR","config":"VARCHAR","power_cap_watts":"DOUBLE","accelerator":"VARCHAR","accelerators":"INTEGER","hosts":"VARCHAR[]","gpus":"VARCHAR[]","meters":"VARCHAR[]","rated_watts":"DOUBLE","gpu_meter_tolerance":"DOUBLE","meter_tolerance":"DOUBLE","team":"VARCHAR","tags":"VARCHAR[]","curve":"VARCHAR","scenario":"VARCHAR","dataset":"VARCHAR","dataset_size":"INTEGER","workload":"VARCHAR","max_supported_concurrency":"INTEGER","load":"VARCHAR","concurrency":"INTEGER","rate_per_s":"DOUBLE","arrivals":"VARCHAR","endpoint":"VARCHAR","streaming":"BOOLEAN","retries":"BIGINT","timeout_s":"DOUBLE","warmup_s":"DOUBLE","cache_state":"VARCHAR","seed":"BIGINT","repetition":"BIGINT","ran_at":"BIGINT","window_start":"BIGINT","window_end":"BIGINT","idle_start":"BIGINT","idle_end":"BIGINT","min_coverage":"DOUBLE","request_clock":"VARCHAR","started_at":"BIGINT","slo_ttft_ms":"DOUBLE","slo_tpot_ms":"DOUBLE","slo_e2e_ms":"DOUBLE","slo_task_ms":"DOUBLE","slo_tokens_per_s_per_user":"DOUBLE","slo_attainment":"DOUBLE","require_verdict":"BOOLEAN","currency":"VARCHAR","accelerator_hour_price":"DOUBLE","billed_hours":"DOUBLE","input_price_per_million":"DOUBLE","output_price_per_million":"DOUBLE","fixed_cost":"DOUBLE","outage_cost":"DOUBLE","failed_task_cost":"DOUBLE","kwh_price":"DOUBLE","pue":"DOUBLE","grid_g_co2e_per_kwh":"DOUBLE","source":"VARCHAR","imported_from":"VARCHAR","simulated":"BOOLEAN","verification":"VARCHAR","availability":"VARCHAR","division":"VARCHAR","accuracy":"DOUBLE","accuracy_target":"DOUBLE"}') AS terms FROM _newest)
SELECT *, _curve(run, terms) AS curve;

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
  curve AS "curve",
  terms."scenario" AS "scenario",
  terms."dataset" AS "dataset",
  terms."dataset_size" AS "dataset_size",
  terms."workload" AS "workload",
  terms."max_supported_concurrency" AS "max_supported_concurrency",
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
FROM _described;

CREATE OR REPLACE TEMP VIEW operating_points AS
SELECT run, curve, terms.load, terms.concurrency, terms.rate_per_s,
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
FROM _described WHERE point IS NOT NULL;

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

-- A row may come from a whole table and again from an extract of it; the fuller one is kept.
CREATE OR REPLACE TEMP VIEW published_results AS
SELECT * EXCLUDE (id, version), if(units LIKE '%/s', result / accelerators, NULL) AS result_per_accelerator
FROM _published
QUALIFY row_number() OVER (PARTITION BY id ORDER BY version DESC,
  list_count([location, engine, "precision", suite, availability, accelerator]) DESC,
  result DESC, hash(_published)) = 1;

-- An allocation: each instant's energy is shared equally among the requests in flight.
CREATE OR REPLACE TEMP VIEW run_energy_uses AS
SELECT run, item.* FROM (SELECT run, unnest(energy_uses) AS item FROM _newest);

-- With its idle row, a run's shares at one boundary add up to its energy there.
CREATE OR REPLACE TEMP VIEW request_energy AS
SELECT run, id, outcome, unnest(boundaries) AS boundary, unnest(energy_wh) AS energy_wh, 'allocation' AS method
FROM (SELECT DISTINCT * FROM _request_shares SEMI JOIN _newest USING (run, revision, sequence))
UNION ALL
SELECT run, NULL, outcome, boundary, energy_wh, 'allocation' FROM run_energy_uses WHERE outcome = 'idle';

CREATE OR REPLACE TEMP VIEW _newest_hours AS
FROM _host_hours QUALIFY row_number() OVER (PARTITION BY host, boundary, hour ORDER BY revision DESC, sequence DESC) = 1;

-- Boundaries nest: filter to one before you add.
CREATE OR REPLACE TEMP VIEW fleet_energy AS
SELECT host, boundary, make_timestamptz(epoch_ns(hour) // 1000) AS hour, energy_wh, in_run_wh, energy_wh - in_run_wh AS outside_runs_wh, coverage, meters,
  simulated OR starts_with(host, 'simulated-') AS simulated
FROM _newest_hours WHERE energy_wh IS NOT NULL;

CREATE OR REPLACE TEMP VIEW fleet_minutes AS
SELECT host, boundary, make_timestamptz(epoch_us(hour) + n * 60000000) AS minute, if(ms > 0 OR wh > 0, wh, NULL) AS energy_wh, ms / 60000 AS coverage
FROM (SELECT host, boundary, hour, unnest(range(60)) AS n, unnest(minute_wh) AS wh, unnest(minute_covered_ms) AS ms
  FROM _newest_hours WHERE energy_wh IS NOT NULL);

CREATE OR REPLACE TEMP VIEW usage AS
SELECT * REPLACE (make_timestamptz(epoch_ns(started_at) // 1000) AS started_at, make_timestamptz(epoch_ns(ended_at) // 1000) AS ended_at)
FROM (
  FROM _usage
  QUALIFY row_number() OVER (
    PARTITION BY team, model, source, started_at
    ORDER BY version DESC, ended_at, output_tokens, useful_tokens, requests, successful_tasks) = 1);

-- One without an end lasts until the next of the same GPUs begins. One that ends as it begins is withdrawn.
CREATE OR REPLACE TEMP VIEW _declared_assignments AS
SELECT * REPLACE (
  make_timestamptz(epoch_ns(valid_from) // 1000) AS valid_from,
  make_timestamptz(epoch_us(coalesce(valid_to, lead(valid_from) OVER (PARTITION BY host, gpus ORDER BY valid_from)))) AS valid_to,
  coalesce(team, 'unassigned') AS team,
  coalesce(accelerators, nullif(len(gpus), 0))::INTEGER AS accelerators)
FROM (
  FROM _assignments
  QUALIFY row_number() OVER (
    PARTITION BY host, gpus, valid_from
    ORDER BY version DESC, valid_to, team, model, accelerators, currency, accelerator_hour_price, kwh_price, pue, grid_g_co2e_per_kwh) = 1)
WHERE valid_to IS DISTINCT FROM valid_from;

-- An import refuses these. Kafka cannot, so the later one is left out of the bill and listed here.
CREATE OR REPLACE TEMP VIEW assignment_conflicts AS
SELECT host, later.gpus, later.team, later.valid_from, later.valid_to,
  earlier.gpus AS other_gpus, earlier.team AS other_team, earlier.valid_from AS other_valid_from, earlier.valid_to AS other_valid_to
FROM _declared_assignments AS later JOIN _declared_assignments AS earlier USING (host)
WHERE (earlier.valid_from, earlier.gpus) < (later.valid_from, later.gpus)
  AND later.valid_from < coalesce(earlier.valid_to, 'infinity')
  AND (earlier.gpus = [] OR later.gpus = [] OR list_has_any(earlier.gpus, later.gpus));

CREATE OR REPLACE TEMP VIEW assignments AS
FROM _declared_assignments ANTI JOIN assignment_conflicts USING (host, gpus, valid_from);

CREATE OR REPLACE TEMP VIEW _widest_boundary AS
SELECT coalesce(arg_min(boundary, list_position(['wall', 'node_dc', 'module', 'gpu', 'cpu'], boundary)), 'wall') AS widest
FROM (SELECT DISTINCT boundary FROM _host_hours);

-- From here on, times are Unix microseconds. The sum of sixty minutes' values that lie between two of them.
CREATE OR REPLACE TEMP MACRO _minutes_sum(sixty, offset_in_list, hour_us, from_us, to_us) AS
list_sum(list_transform(range(60), lambda n: sixty[offset_in_list + n + 1]
  * greatest(0, least(to_us, hour_us + (n + 1) * 60000000) - greatest(from_us, hour_us + n * 60000000)) / 60000000));

-- The part of a count that falls between two instants. Parts are whole numbers, and add up exactly.
CREATE OR REPLACE TEMP MACRO _prorated(amount, start_us, end_us, from_us, to_us) AS
(amount::HUGEINT * (least(to_us, end_us) - start_us) // (end_us - start_us)
  - amount::HUGEINT * (greatest(from_us, start_us) - start_us) // (end_us - start_us))::BIGINT;

-- A count that only some of the usage has would pass for all of it.
CREATE OR REPLACE TEMP MACRO _whole_count(amount, is_usage) AS
if(count(amount) = count(*) FILTER (is_usage), sum(amount), NULL)::BIGINT;

-- The bill of a period: a line per day, host and holder, and one with no host per day and usage.
CREATE OR REPLACE TEMP MACRO fleet_lines(from_time, to_time, in_zone := 'UTC', at_boundary := NULL) AS TABLE
WITH chosen AS (SELECT coalesce(at_boundary, widest) AS boundary FROM _widest_boundary),
stored AS NOT MATERIALIZED (
  SELECT *, epoch_us(hour) AS hour_us FROM _host_hours
  WHERE boundary = (FROM chosen)
    AND hour > make_timestamp_ns((epoch_us(from_time::TIMESTAMPTZ) - 3600000000) * 1000)
    AND hour < make_timestamp_ns(epoch_us(to_time::TIMESTAMPTZ) * 1000)),
hours AS MATERIALIZED (
  SELECT host, hour_us, unnest(arg_max({'wh': energy_wh, 'coverage': coverage, 'meters': meters, 'gpu_meters': gpu_meters, 'simulated': simulated},
    (revision::BIGINT << 40) + sequence))
  FROM stored GROUP BY host, hour_us),
held AS MATERIALIZED (
  SELECT *, greatest(epoch_us(valid_from), epoch_us(from_time::TIMESTAMPTZ)) AS h0,
    least(epoch_us(valid_to), epoch_us(to_time::TIMESTAMPTZ), epoch_us(now())) AS h1
  FROM assignments WHERE h0 < h1),
lives AS MATERIALIZED (
  SELECT host, greatest(first_us, epoch_us(from_time::TIMESTAMPTZ)) AS l0, least(last_us + 3600000000, epoch_us(to_time::TIMESTAMPTZ)) AS l2,
    -- The rest of the open hour is still to come, and so is not unmetered.
    least(l2, if(last_us <= epoch_us(now()), epoch_us(now()), NULL)) AS l1, simulated
  FROM (SELECT host, min(hour_us) AS first_us, max(hour_us) AS last_us, bool_or(simulated) AS simulated FROM hours GROUP BY host)),
used AS MATERIALIZED (
  SELECT *, epoch_us(started_at) AS u0, greatest(epoch_us(ended_at), u0 + 1) AS u1 FROM usage
  WHERE started_at < to_time::TIMESTAMPTZ AND ended_at > from_time::TIMESTAMPTZ),
cuts AS MATERIALIZED (SELECT host, unnest([h0, h1]) AS cut FROM held UNION SELECT host, unnest([l0, l1, l2]) FROM lives),
days AS MATERIALIZED (
  SELECT day::DATE AS day, greatest(epoch_us(timezone(in_zone, day)), epoch_us(from_time::TIMESTAMPTZ)) AS d0,
    least(epoch_us(timezone(in_zone, day + INTERVAL 1 DAY)), epoch_us(to_time::TIMESTAMPTZ)) AS d1
  FROM (SELECT unnest(generate_series(make_timestamp(min(cut))::DATE - 1, make_timestamp(max(cut))::DATE + 1, INTERVAL 1 DAY)) AS day
    FROM (SELECT cut FROM cuts UNION ALL SELECT unnest([min(u0), max(u1)]) FROM used))
  WHERE d0 < d1),
-- Within a span neither the day nor the host's holders change.
spans AS MATERIALIZED (
  SELECT row_number() OVER () AS span, host, day, greatest(c0, d0) AS t0, least(c1, d1) AS t1, whole, named
  FROM (
    SELECT part.host, c0, c1, coalesce(bool_or(gpus = []), false) AS whole, coalesce(sum(len(gpus)), 0) AS named
    FROM (SELECT host, cut AS c0, lead(cut) OVER (PARTITION BY host ORDER BY cut) AS c1 FROM cuts) AS part
    LEFT JOIN held ON held.host = part.host AND h0 <= c0 AND h1 >= c1 GROUP BY ALL)
  JOIN days ON c0 < d1 AND c1 > d0),
span_days AS MATERIALIZED (
  SELECT span, host, t0, t1, named, unnest(generate_series(t0 // 86400000000, (t1 - 1) // 86400000000)) AS utc_day FROM spans),
-- Minute detail is read only for the hours that a span cuts.
edges AS MATERIALIZED (
  SELECT span, t0, t1, named, hour_us, energy_wh, meters, gpu_meters, minute_wh, minute_covered_ms, gpus, gpu_minute_wh
  FROM stored JOIN (
    SELECT DISTINCT span, host, t0, t1, named, make_timestamp_ns(edge // 3600000000 * 3600000000000) AS hour
    FROM (SELECT *, unnest([t0, t1]) AS edge FROM spans) WHERE edge % 3600000000 <> 0) USING (host, hour)
  QUALIFY row_number() OVER (PARTITION BY span, hour_us ORDER BY revision DESC, sequence DESC) = 1),
totals AS MATERIALIZED (
  SELECT span, sum(wh) AS wh, coalesce(sum(wh) FILTER (gpu_meters = 0), 0) AS undivided_wh,
    sum(covered) AS covered, sum(covered * meters) AS meter_hours
  FROM (
    SELECT span, wh, coverage AS covered, meters, gpu_meters
    FROM hours JOIN span_days ON hours.host = span_days.host AND hour_us // 86400000000 = utc_day
    WHERE hour_us >= t0 AND hour_us + 3600000000 <= t1
    UNION ALL
    SELECT span, if(energy_wh IS NULL, NULL, _minutes_sum(minute_wh, 0, hour_us, t0, t1)),
      _minutes_sum(minute_covered_ms, 0, hour_us, t0, t1) / 3600000, meters, gpu_meters
    FROM edges)
  GROUP BY span HAVING sum(covered) > 0 OR sum(wh) > 0),
by_gpu AS MATERIALIZED (
  SELECT span, gpu, sum(wh) AS wh FROM (
    SELECT span, unnest(gpus) AS gpu, unnest(gpu_wh) AS wh FROM (
      SELECT span, gpus, gpu_wh
      FROM stored JOIN (FROM span_days WHERE named > 0) AS shared ON stored.host = shared.host AND hour_us // 86400000000 = utc_day
      WHERE hour_us >= t0 AND hour_us + 3600000000 <= t1
      QUALIFY row_number() OVER (PARTITION BY span, hour_us ORDER BY revision DESC, sequence DESC) = 1)
    UNION ALL
    SELECT span, gpu, _minutes_sum(gpu_minute_wh, nth * 60, hour_us, t0, t1)
    FROM (SELECT *, unnest(gpus) AS gpu, unnest(range(len(gpus))) AS nth FROM edges WHERE named > 0))
  GROUP BY span, gpu),
-- Where no GPU is metered, a shared host is split by count, among all the GPUs that its assignments name.
host_gpus AS (SELECT host, count(DISTINCT gpu) AS all_gpus FROM (SELECT host, unnest(gpus) AS gpu FROM assignments) GROUP BY host),
holders AS MATERIALIZED (
  SELECT row_number() OVER () AS holder, span, held.* FROM spans JOIN held ON held.host = spans.host AND h0 <= t0 AND h1 >= t1),
gpu_holders AS MATERIALIZED (
  SELECT span, holder, sum(wh) AS gpus_wh
  FROM by_gpu LEFT JOIN (SELECT span, holder, unnest(gpus) AS gpu FROM holders) USING (span, gpu) GROUP BY span, holder),
shares AS (
  SELECT day, spans.host, team, model, currency, accelerator_hour_price, kwh_price, pue, grid_g_co2e_per_kwh, (t1 - t0) / 3.6e9 AS span_hours,
    accelerators * span_hours AS accelerator_hours,
    if(whole, wh, coalesce(gpus_wh, 0) + undivided_wh * len(gpus) / all_gpus) AS energy_wh,
    if(whole AND (FROM chosen) = 'gpu', least(covered, meter_hours / accelerators), covered) AS covered
  FROM holders JOIN spans USING (span) LEFT JOIN totals USING (span) LEFT JOIN gpu_holders USING (span, holder)
  LEFT JOIN host_gpus ON host_gpus.host = spans.host
  UNION ALL BY NAME
  SELECT day, host, 'unassigned' AS team, (t1 - t0) / 3.6e9 AS span_hours, covered,
    if(named = 0, wh, coalesce(gpus_wh, 0) + undivided_wh * (1 - named / all_gpus)) AS energy_wh
  FROM spans JOIN lives USING (host) LEFT JOIN totals USING (span)
  LEFT JOIN (FROM gpu_holders WHERE holder IS NULL) USING (span) LEFT JOIN host_gpus USING (host)
  WHERE NOT whole AND (wh IS NOT NULL OR (t0 >= l0 AND t1 <= l1))
    AND (named = 0 OR gpus_wh IS NOT NULL OR (undivided_wh > 0 AND named < all_gpus))),
hosting AS MATERIALIZED (
  SELECT day, host, team, model, currency, sum(accelerator_hours) AS accelerator_hours, sum(energy_wh) AS energy_wh,
    sum(kwh) AS billed_kwh, sum(accelerator_hours * accelerator_hour_price) AS accelerator_cost, sum(kwh * kwh_price) AS energy_cost,
    sum(kwh * grid_g_co2e_per_kwh) / 1000 AS co2e_kg, sum(span_hours) AS host_hours, coalesce(sum(covered), 0) AS metered_hours
  FROM (SELECT *, energy_wh / 1000 * if((FROM chosen) = 'wall', coalesce(pue, 1), 1) AS kwh FROM shares)
  GROUP BY ALL),
traffic AS MATERIALIZED (
  SELECT day, team, model, max(usage_hours) AS usage_hours, _whole_count(requests, true) AS requests,
    _whole_count(successful_tasks, true) AS successful_tasks, _whole_count(output_tokens, true) AS output_tokens,
    _whole_count(useful_tokens, true) AS useful_tokens
  FROM (
    SELECT day, team, model, sum(least(u1, d1) - greatest(u0, d0)) / 3.6e9 AS usage_hours,
      _whole_count(_prorated(requests, u0, u1, d0, d1), true) AS requests,
      _whole_count(_prorated(successful_tasks, u0, u1, d0, d1), true) AS successful_tasks,
      _whole_count(_prorated(output_tokens, u0, u1, d0, d1), true) AS output_tokens,
      _whole_count(_prorated(useful_tokens, u0, u1, d0, d1), true) AS useful_tokens
    FROM used JOIN days ON u0 < d1 AND u1 > d0 GROUP BY day, team, model, source)
  GROUP BY day, team, model),
-- Tokens are set against hardware by day, team and model; by day and team alone where an assignment names no model.
mixed AS (
  SELECT *, bool_or(host IS NOT NULL AND model IS NULL) OVER (PARTITION BY day, team) AS by_team
  FROM (FROM hosting UNION ALL BY NAME FROM traffic))
SELECT day, host, team, model,
  if(host IS NULL AND min(currency) OVER unit = max(currency) OVER unit, min(currency) OVER unit, currency) AS currency,
  (FROM chosen) AS energy_boundary, accelerator_hours, energy_wh, billed_kwh, accelerator_cost, energy_cost,
  coalesce(accelerator_cost + energy_cost, accelerator_cost, energy_cost) AS total_cost, co2e_kg, host_hours, metered_hours,
  requests, successful_tasks, output_tokens, useful_tokens,
  CASE WHEN max(usage_hours) OVER unit >= 0.95 * least(24, max(host_hours) OVER unit) AND count(host) OVER unit > 0
    AND min(coalesce(currency, '')) FILTER (host IS NOT NULL) OVER unit = max(coalesce(currency, '')) FILTER (host IS NOT NULL) OVER unit
    THEN if(by_team, 'team', 'model') END AS matched_by,
  coalesce(sum(metered_hours) OVER unit >= 0.95 * sum(host_hours) OVER unit, false) AS metered,
  coalesce(lives.simulated, false) OR starts_with(coalesce(host, team), 'simulated-') AS simulated
FROM mixed LEFT JOIN lives USING (host)
WINDOW unit AS (PARTITION BY day, team, if(by_team, NULL, model));

CREATE OR REPLACE TEMP VIEW fleet_bill AS
SELECT day, team, model, currency, sum(accelerator_hours) AS accelerator_hours, energy_boundary, sum(energy_wh) AS energy_wh,
  sum(billed_kwh) AS billed_kwh, sum(accelerator_cost) AS accelerator_cost, sum(energy_cost) AS energy_cost, sum(total_cost) AS total_cost,
  sum(co2e_kg) AS co2e_kg, sum(requests)::BIGINT AS requests, sum(successful_tasks)::BIGINT AS successful_tasks,
  sum(output_tokens)::BIGINT AS output_tokens, sum(useful_tokens)::BIGINT AS useful_tokens,
  sum(host_hours) AS host_hours, sum(metered_hours) AS metered_hours, sum(metered_hours) / sum(host_hours) AS coverage,
  bool_or(simulated) AS simulated
FROM fleet_lines('2000-01-01 00:00:00+00', '2200-01-01 00:00:00+00') GROUP BY day, team, model, currency, energy_boundary;

-- Ratios divide sums, over the days on which usage, hardware and (for energy) meters all cover the same time.
CREATE OR REPLACE TEMP MACRO _fleet_summary(lines_table, group_by) AS TABLE
SELECT name, currency, sum(accelerator_hours) AS accelerator_hours, energy_boundary, sum(energy_wh) / 1000 AS energy_kwh,
  sum(metered_hours) / nullif(sum(host_hours), 0) AS coverage,
  sum(accelerator_cost) AS accelerator_cost, sum(energy_cost) AS energy_cost, sum(total_cost) AS total_cost, sum(co2e_kg) AS co2e_kg,
  _whole_count(requests, host IS NULL) AS requests, _whole_count(output_tokens, host IS NULL) AS output_tokens,
  _whole_count(useful_tokens, host IS NULL) AS useful_tokens,
  sum(energy_wh) FILTER (in_wh) * 1e6 / nullif(_whole_count(if(in_wh, output_tokens, NULL), in_wh AND host IS NULL), 0) AS wh_per_million_output_tokens,
  sum(total_cost) FILTER (in_cost) * 1e6 / nullif(_whole_count(if(in_cost, output_tokens, NULL), in_cost AND host IS NULL), 0) AS cost_per_million_output_tokens,
  sum(energy_wh) FILTER (in_wh) * 1e6 / nullif(_whole_count(if(in_wh, useful_tokens, NULL), in_wh AND host IS NULL), 0) AS wh_per_million_useful_tokens,
  sum(total_cost) FILTER (in_cost) * 1e6 / nullif(_whole_count(if(in_cost, useful_tokens, NULL), in_cost AND host IS NULL), 0) AS cost_per_million_useful_tokens,
  bool_or(simulated) AS simulated
FROM (
  SELECT *, CASE group_by WHEN 'team' THEN team WHEN 'model' THEN model WHEN 'host' THEN host WHEN 'day' THEN day::VARCHAR
      WHEN 'total' THEN 'total' ELSE error('group_by is team, model, host, day or total') END AS name,
    coalesce(matched_by = 'model' OR (matched_by = 'team' AND group_by <> 'model'), false) AS matched,
    matched AND metered AS in_wh, matched AND (metered OR NOT bool_or(energy_cost IS NOT NULL) OVER (PARTITION BY day, team)) AS in_cost
  FROM query_table(lines_table) WHERE host IS NOT NULL OR group_by <> 'host')
GROUP BY name, currency, energy_boundary
ORDER BY name = 'unassigned', name NULLS LAST, currency NULLS LAST;

-- What the fleet command prints for a period that is not closed.
CREATE OR REPLACE TEMP MACRO fleet_statement(from_time, to_time, group_by := 'team', in_zone := 'UTC', at_boundary := NULL) AS TABLE
WITH period_lines AS (FROM fleet_lines(from_time, to_time, in_zone := in_zone, at_boundary := at_boundary))
FROM _fleet_summary('period_lines', group_by);

-- Of a month's closings, the first whose lines have all arrived.
CREATE OR REPLACE TEMP VIEW closed_lines AS
WITH arrived AS (FROM _statement_lines QUALIFY row_number() OVER (PARTITION BY month, closed_at, line ORDER BY total_cost, energy_wh) = 1)
SELECT * EXCLUDE (line, lines) REPLACE (make_timestamptz(epoch_ns(closed_at) // 1000) AS closed_at, try_cast(day AS DATE) AS day)
FROM arrived SEMI JOIN (
  SELECT month, min(closed_at) AS closed_at
  FROM (SELECT month, closed_at FROM arrived GROUP BY month, closed_at HAVING count(*) = max(lines)) GROUP BY month) USING (month, closed_at);

-- How a closed month's lines now differ from all that statements have said of it.
CREATE OR REPLACE TEMP MACRO _fleet_changes(of_month, from_time, to_time, in_zone, at_boundary) AS TABLE
FROM (
  SELECT day, host, team, model, currency, energy_boundary,
    sum(direction * COLUMNS('^(accelerator_hours|energy_wh|billed_kwh|accelerator_cost|energy_cost|total_cost|co2e_kg)$')),
    sum(direction * COLUMNS('^(requests|successful_tasks|output_tokens|useful_tokens)$'))::BIGINT, bool_or(simulated) AS simulated
  FROM (
    SELECT *, 1 AS direction FROM fleet_lines(from_time, to_time, in_zone := in_zone, at_boundary := at_boundary)
    UNION ALL BY NAME
    SELECT *, -1 AS direction FROM closed_lines WHERE for_month = of_month AND day IS NOT NULL)
  GROUP BY day, host, team, model, currency, energy_boundary)
WHERE greatest(abs(accelerator_hours), abs(energy_wh), abs(billed_kwh), abs(accelerator_cost), abs(energy_cost), abs(co2e_kg),
  abs(requests), abs(successful_tasks), abs(output_tokens), abs(useful_tokens)) > 1e-6;

-- Half the width of the 95% interval of a mean, by Student's t; NULL for one value.
CREATE OR REPLACE TEMP MACRO _ci95(x) AS stddev_samp(x) / sqrt(count(x)) * coalesce(
  [NULL, 12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228][count(x)],
  1.96 + 2.372 / (count(x) - 1.13));

-- A run's figures. Repetitions share `setup`: every system and protocol key but seed, repetition and time.
CREATE OR REPLACE TEMP VIEW _run_figures AS
SELECT run, curve, contract, terms, state = 'complete' AS complete,
  json_merge_patch('{}', json_object('curve', curve,
    'system', terms.system, 'model', terms.model, 'precision', terms.precision, 'engine', terms.engine,
    'config', terms.config, 'power_cap_watts', terms.power_cap_watts, 'accelerator', terms.accelerator, 'accelerators', terms.accelerators,
    'rated_watts', terms.rated_watts, 'team', terms.team, 'scenario', terms.scenario, 'dataset', terms.dataset,
    'dataset_size', terms.dataset_size, 'workload', terms.workload, 'load', terms.load, 'concurrency', terms.concurrency,
    'rate_per_s', terms.rate_per_s, 'arrivals', terms.arrivals, 'endpoint', terms.endpoint, 'streaming', terms.streaming,
    'retries', terms.retries, 'timeout_s', terms.timeout_s, 'warmup_s', terms.warmup_s, 'cache_state', terms.cache_state,
    -- A run's private host is only where its power log is filed.
    'hosts', nullif(list_sort([host FOR host IN terms.hosts IF host NOT LIKE 'run:%']), []),
    'gpus', list_sort(terms.gpus), 'meters', list_sort(terms.meters), 'tags', list_sort(terms.tags),
    'min_coverage', nullif(terms.min_coverage, 0.95), 'simulated', nullif(terms.simulated, false))) AS setup,
  concat_ws(', ', 'ttft_ms=' || terms.slo_ttft_ms, 'tpot_ms=' || terms.slo_tpot_ms, 'e2e_ms=' || terms.slo_e2e_ms,
    'task_ms=' || terms.slo_task_ms, 'tokens_per_s_per_user=' || terms.slo_tokens_per_s_per_user,
    'attainment=' || nullif(terms.slo_attainment, 0.99), if(terms.require_verdict, 'require_verdict', NULL))
    .regexp_replace('\.0\b', '', 'g') AS limits,
  list_contains([flag.code FOR flag IN flags], 'TOTALS_ONLY') AS totals_only,
  if(totals_only, 'totals', 'requests') AS judged_on,
  point.* EXCLUDE (window_start, window_end, ttft, tpot, itl, e2e, queue, task),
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
  point.task.p999_ms AS task_p999_ms,
  -- Outside its own GPUs, a shared host's energy is not the run's.
  [item FOR item IN energy IF item.energy_wh IS NOT NULL AND (item.boundary = 'gpu' OR item.boundary LIKE '%allocated'
    OR NOT list_contains([flag.code FOR flag IN flags], 'SHARED_HOST'))] AS energy,
  cost.currency, cost.total_cost, cost.failed_tasks_cost,
  if(cost.energy_cost IS NULL, NULL, cost.energy_boundary) AS priced_boundary,
  cost.energy_cost = cost.total_cost AS electricity_only
FROM _described WHERE point IS NOT NULL;

-- Some keys of a setup in words, load first.
CREATE OR REPLACE TEMP MACRO _label(setup, names) AS nullif(array_to_string([
  CASE name WHEN 'concurrency' THEN 'concurrency ' || json_extract_string(setup, name)
    WHEN 'rate_per_s' THEN format('{:g}/s', json_extract(setup, name)::DOUBLE)
    WHEN 'power_cap_watts' THEN format('{:g} W', json_extract(setup, name)::DOUBLE)
    WHEN 'cache_state' THEN json_extract_string(setup, name) || ' cache'
    ELSE name || ' ' || json_extract_string(setup, name) END
  FOR name IN names IF name <> ''], ', '), '');

-- Repetitions as points. `source` names a relation like _run_figures with a `pool` column: a pool's energy is at one
-- boundary, the one that most of its runs have, and of those the widest that a meter stands behind.
CREATE OR REPLACE TEMP MACRO _points(source, at_boundary) AS TABLE
WITH pooled AS (FROM query_table(source)),
boundaries AS (
  SELECT pool, item.boundary AS pool_boundary FROM (SELECT pool, unnest(energy) AS item FROM pooled)
  WHERE coalesce(item.boundary = at_boundary, item.boundary NOT LIKE 'facility%')
  GROUP BY pool, item.boundary
  QUALIFY row_number() OVER (PARTITION BY pool ORDER BY item.boundary = 'cpu', count(*) DESC,
    list_position(['wall', 'wall_allocated', 'node_dc', 'module', 'gpu'], item.boundary)) = 1
),
metered AS (
  SELECT *, list_filter(energy, lambda item: item.boundary = pool_boundary)[1] AS meter,
    min(limits) OVER same = max(limits) OVER same AS one_criterion,
    if(total_cost IS NULL, NULL, coalesce(currency, '')) AS paid_in,
    min(paid_in) OVER same = max(paid_in) OVER same AS one_currency
  FROM pooled LEFT JOIN boundaries USING (pool)
  WINDOW same AS (PARTITION BY pool, setup, complete)
),
-- Successes under different limits, and costs in different currencies, do not add up.
figures AS (
  SELECT * REPLACE (if(one_criterion, useful_tokens_per_s, NULL) AS useful_tokens_per_s),
    if(one_criterion, successful_tasks, NULL) AS successes, if(one_criterion, useful_tokens, NULL) AS useful,
    useful / 1e6 AS million_useful, if(one_criterion, good_requests, NULL) AS good,
    successes / nullif(duration_s, 0) AS successful_tasks_per_s, if(one_currency, total_cost, NULL) AS spent,
    meter.energy_wh, meter.energy_wh * 3600 AS joules, meter.mean_watts AS watts,
    1000 / nullif(tpot_p50_ms, 0) AS tokens_per_s_per_user_tpot_p50,
    1000 / nullif(tpot_p90_ms, 0) AS tokens_per_s_per_user_tpot_p90,
    input_tokens / nullif(ok_requests * ttft_mean_ms / 1000, 0) AS prefill_tokens_per_s,
    if(meter.boundary IN ('gpu', 'module'), coalesce(terms.gpu_meter_tolerance, 0.05), coalesce(terms.meter_tolerance, 0.01)) AS tolerance
  FROM metered
),
grouped AS (
  SELECT pool, curve, setup, complete, count(*) AS repetitions, list_sort(list(run)) AS runs,
    if(bool_and(one_criterion), min(limits), 'mixed') AS limits,
    -- A point meets the SLO only if every repetition does.
    CASE WHEN NOT bool_and(one_criterion) THEN NULL WHEN NOT bool_and(meets_slo) THEN false
      WHEN count(meets_slo) = count(*) THEN true END AS meets_slo,
    max(judged_on) AS judged_on, bool_or(totals_only) AS totals_only,
    min(meter.boundary) AS boundary, count(energy_wh) AS metered_repetitions,
    list_sort(list_distinct(flatten(list([item.boundary FOR item IN energy])))) AS boundaries,
    min(currency) FILTER (spent IS NOT NULL) AS currency, count(spent) AS priced_repetitions,
    min(priced_boundary) AS priced_boundary, bool_or(electricity_only) AS electricity_only,
    max(terms.verification) AS verification, max(terms.availability) AS availability,
    sum(attempts)::BIGINT AS attempts, sum(ok_requests)::BIGINT AS ok_requests,
    sum(tasks + 0 * duration_s) / nullif(sum(duration_s + 0 * tasks), 0) AS tasks_per_s,
    sum(ok_requests) / nullif(sum(tasks), 0) AS requests_per_task, sum(tasks)::BIGINT AS tasks,
    sum(input_tokens) / nullif(sum(ok_requests + 0 * input_tokens), 0) AS input_tokens_per_request,
    sum(output_tokens) / nullif(sum(ok_requests + 0 * output_tokens), 0) AS output_tokens_per_request,
    sum(meter.energy_wh_low) / nullif(sum(energy_wh), 0) AS energy_low_factor,
    sum(meter.energy_wh_high) / nullif(sum(energy_wh), 0) AS energy_high_factor, max(tolerance) AS meter_tolerance,
    -- In a ratio, `+ 0 * other` leaves out the runs that lack the other term.
    avg(duration_s) AS duration_s_mean, min(duration_s) AS duration_s_min, max(duration_s) AS duration_s_max, _ci95(duration_s) AS duration_s_ci95,
    avg(output_tokens_per_s) AS output_tokens_per_s_mean, min(output_tokens_per_s) AS output_tokens_per_s_min, max(output_tokens_per_s) AS output_tokens_per_s_max, _ci95(output_tokens_per_s) AS output_tokens_per_s_ci95,
    avg(useful_tokens_per_s) AS useful_tokens_per_s_mean, min(useful_tokens_per_s) AS useful_tokens_per_s_min, max(useful_tokens_per_s) AS useful_tokens_per_s_max, _ci95(useful_tokens_per_s) AS useful_tokens_per_s_ci95,
    avg(successful_tasks_per_s) AS successful_tasks_per_s_mean, min(successful_tasks_per_s) AS successful_tasks_per_s_min, max(successful_tasks_per_s) AS successful_tasks_per_s_max, _ci95(successful_tasks_per_s) AS successful_tasks_per_s_ci95,
    avg(mean_concurrency) AS mean_concurrency_mean, min(mean_concurrency) AS mean_concurrency_min, max(mean_concurrency) AS mean_concurrency_max, _ci95(mean_concurrency) AS mean_concurrency_ci95,
    avg(tokens_per_s_per_user) AS tokens_per_s_per_user_mean, min(tokens_per_s_per_user) AS tokens_per_s_per_user_min, max(tokens_per_s_per_user) AS tokens_per_s_per_user_max, _ci95(tokens_per_s_per_user) AS tokens_per_s_per_user_ci95,
    avg(tokens_per_s_per_user_tpot_p50) AS tokens_per_s_per_user_tpot_p50_mean, min(tokens_per_s_per_user_tpot_p50) AS tokens_per_s_per_user_tpot_p50_min, max(tokens_per_s_per_user_tpot_p50) AS tokens_per_s_per_user_tpot_p50_max, _ci95(tokens_per_s_per_user_tpot_p50) AS tokens_per_s_per_user_tpot_p50_ci95,
    avg(tokens_per_s_per_user_tpot_p90) AS tokens_per_s_per_user_tpot_p90_mean, min(tokens_per_s_per_user_tpot_p90) AS tokens_per_s_per_user_tpot_p90_min, max(tokens_per_s_per_user_tpot_p90) AS tokens_per_s_per_user_tpot_p90_max, _ci95(tokens_per_s_per_user_tpot_p90) AS tokens_per_s_per_user_tpot_p90_ci95,
    avg(prefill_tokens_per_s) AS prefill_tokens_per_s_mean, min(prefill_tokens_per_s) AS prefill_tokens_per_s_min, max(prefill_tokens_per_s) AS prefill_tokens_per_s_max, _ci95(prefill_tokens_per_s) AS prefill_tokens_per_s_ci95,
    avg(ttft_p50_ms) AS ttft_p50_ms_mean, min(ttft_p50_ms) AS ttft_p50_ms_min, max(ttft_p50_ms) AS ttft_p50_ms_max, _ci95(ttft_p50_ms) AS ttft_p50_ms_ci95,
    avg(ttft_p95_ms) AS ttft_p95_ms_mean, min(ttft_p95_ms) AS ttft_p95_ms_min, max(ttft_p95_ms) AS ttft_p95_ms_max, _ci95(ttft_p95_ms) AS ttft_p95_ms_ci95,
    avg(ttft_p99_ms) AS ttft_p99_ms_mean, min(ttft_p99_ms) AS ttft_p99_ms_min, max(ttft_p99_ms) AS ttft_p99_ms_max, _ci95(ttft_p99_ms) AS ttft_p99_ms_ci95,
    avg(ttft_p999_ms) AS ttft_p999_ms_mean, min(ttft_p999_ms) AS ttft_p999_ms_min, max(ttft_p999_ms) AS ttft_p999_ms_max, _ci95(ttft_p999_ms) AS ttft_p999_ms_ci95,
    avg(tpot_p50_ms) AS tpot_p50_ms_mean, min(tpot_p50_ms) AS tpot_p50_ms_min, max(tpot_p50_ms) AS tpot_p50_ms_max, _ci95(tpot_p50_ms) AS tpot_p50_ms_ci95,
    avg(tpot_p95_ms) AS tpot_p95_ms_mean, min(tpot_p95_ms) AS tpot_p95_ms_min, max(tpot_p95_ms) AS tpot_p95_ms_max, _ci95(tpot_p95_ms) AS tpot_p95_ms_ci95,
    avg(tpot_p99_ms) AS tpot_p99_ms_mean, min(tpot_p99_ms) AS tpot_p99_ms_min, max(tpot_p99_ms) AS tpot_p99_ms_max, _ci95(tpot_p99_ms) AS tpot_p99_ms_ci95,
    avg(tpot_p999_ms) AS tpot_p999_ms_mean, min(tpot_p999_ms) AS tpot_p999_ms_min, max(tpot_p999_ms) AS tpot_p999_ms_max, _ci95(tpot_p999_ms) AS tpot_p999_ms_ci95,
    avg(itl_p50_ms) AS itl_p50_ms_mean, min(itl_p50_ms) AS itl_p50_ms_min, max(itl_p50_ms) AS itl_p50_ms_max, _ci95(itl_p50_ms) AS itl_p50_ms_ci95,
    avg(itl_p95_ms) AS itl_p95_ms_mean, min(itl_p95_ms) AS itl_p95_ms_min, max(itl_p95_ms) AS itl_p95_ms_max, _ci95(itl_p95_ms) AS itl_p95_ms_ci95,
    avg(itl_p99_ms) AS itl_p99_ms_mean, min(itl_p99_ms) AS itl_p99_ms_min, max(itl_p99_ms) AS itl_p99_ms_max, _ci95(itl_p99_ms) AS itl_p99_ms_ci95,
    avg(itl_p999_ms) AS itl_p999_ms_mean, min(itl_p999_ms) AS itl_p999_ms_min, max(itl_p999_ms) AS itl_p999_ms_max, _ci95(itl_p999_ms) AS itl_p999_ms_ci95,
    avg(e2e_p50_ms) AS e2e_p50_ms_mean, min(e2e_p50_ms) AS e2e_p50_ms_min, max(e2e_p50_ms) AS e2e_p50_ms_max, _ci95(e2e_p50_ms) AS e2e_p50_ms_ci95,
    avg(e2e_p95_ms) AS e2e_p95_ms_mean, min(e2e_p95_ms) AS e2e_p95_ms_min, max(e2e_p95_ms) AS e2e_p95_ms_max, _ci95(e2e_p95_ms) AS e2e_p95_ms_ci95,
    avg(e2e_p99_ms) AS e2e_p99_ms_mean, min(e2e_p99_ms) AS e2e_p99_ms_min, max(e2e_p99_ms) AS e2e_p99_ms_max, _ci95(e2e_p99_ms) AS e2e_p99_ms_ci95,
    avg(e2e_p999_ms) AS e2e_p999_ms_mean, min(e2e_p999_ms) AS e2e_p999_ms_min, max(e2e_p999_ms) AS e2e_p999_ms_max, _ci95(e2e_p999_ms) AS e2e_p999_ms_ci95,
    sum(ok_requests + 0 * attempts) / nullif(sum(attempts + 0 * ok_requests), 0) AS ok_share_mean, min(ok_requests / nullif(attempts, 0)) AS ok_share_min, max(ok_requests / nullif(attempts, 0)) AS ok_share_max, _ci95(ok_requests / nullif(attempts, 0)) AS ok_share_ci95,
    sum(good + 0 * attempts) / nullif(sum(attempts + 0 * good), 0) AS attainment_mean, min(good / nullif(attempts, 0)) AS attainment_min, max(good / nullif(attempts, 0)) AS attainment_max, _ci95(good / nullif(attempts, 0)) AS attainment_ci95,
    avg(watts) AS watts_mean, min(watts) AS watts_min, max(watts) AS watts_max, _ci95(watts) AS watts_ci95,
    sum(energy_wh + 0 * successes) / nullif(sum(successes + 0 * energy_wh), 0) AS wh_per_successful_task_mean, min(energy_wh / nullif(successes, 0)) AS wh_per_successful_task_min, max(energy_wh / nullif(successes, 0)) AS wh_per_successful_task_max, _ci95(energy_wh / nullif(successes, 0)) AS wh_per_successful_task_ci95,
    sum(joules + 0 * output_tokens) / nullif(sum(output_tokens + 0 * joules), 0) AS joules_per_output_token_mean, min(joules / nullif(output_tokens, 0)) AS joules_per_output_token_min, max(joules / nullif(output_tokens, 0)) AS joules_per_output_token_max, _ci95(joules / nullif(output_tokens, 0)) AS joules_per_output_token_ci95,
    sum(joules + 0 * useful) / nullif(sum(useful + 0 * joules), 0) AS joules_per_useful_token_mean, min(joules / nullif(useful, 0)) AS joules_per_useful_token_min, max(joules / nullif(useful, 0)) AS joules_per_useful_token_max, _ci95(joules / nullif(useful, 0)) AS joules_per_useful_token_ci95,
    sum(spent + 0 * successes) / nullif(sum(successes + 0 * spent), 0) AS cost_per_successful_task_mean, min(spent / nullif(successes, 0)) AS cost_per_successful_task_min, max(spent / nullif(successes, 0)) AS cost_per_successful_task_max, _ci95(spent / nullif(successes, 0)) AS cost_per_successful_task_ci95,
    sum(spent + 0 * million_useful) / nullif(sum(million_useful + 0 * spent), 0) AS cost_per_million_useful_tokens_mean, min(spent / nullif(million_useful, 0)) AS cost_per_million_useful_tokens_min, max(spent / nullif(million_useful, 0)) AS cost_per_million_useful_tokens_max, _ci95(spent / nullif(million_useful, 0)) AS cost_per_million_useful_tokens_ci95
  FROM figures GROUP BY pool, curve, setup, complete
)
SELECT curve,
  coalesce(_label(setup, ['concurrency', 'rate_per_s', 'config', 'power_cap_watts', if(shown.cache_state = 'cold', '', 'cache_state')]), runs[1]) AS point,
  shown.* REPLACE (coalesce(shown.simulated, false) AS simulated),
  * EXCLUDE (curve, shown) REPLACE (coalesce(verification, 'unverified') AS verification),
  wh_per_successful_task_mean * energy_low_factor AS wh_per_successful_task_low,
  wh_per_successful_task_mean * energy_high_factor AS wh_per_successful_task_high
FROM (SELECT *, json_transform(setup, '{"load": "VARCHAR", "concurrency": "INTEGER", "rate_per_s": "DOUBLE",
  "config": "VARCHAR", "power_cap_watts": "DOUBLE", "cache_state": "VARCHAR", "system": "VARCHAR", "model": "VARCHAR",
  "precision": "VARCHAR", "engine": "VARCHAR", "accelerator": "VARCHAR", "accelerators": "INTEGER",
  "scenario": "VARCHAR", "dataset": "VARCHAR", "workload": "VARCHAR", "simulated": "BOOLEAN"}') AS shown FROM grouped);

CREATE OR REPLACE TEMP MACRO _per_user(speed, by_system, by_tpot_p50, by_tpot_p90) AS CASE speed
  WHEN 'system' THEN by_system WHEN 'tpot-p50' THEN by_tpot_p50 WHEN 'tpot-p90' THEN by_tpot_p90
  ELSE error('speed must be system, tpot-p50 or tpot-p90') END;

CREATE OR REPLACE TEMP MACRO _climbs(name, p50, p99, p50_before, p99_before) AS
if(p99 >= 1.5 * p99_before AND p50 <= 1.1 * p50_before, name, NULL);

-- Marks the points of `source` along the contract key `axis`, or along load where that is NULL.
CREATE OR REPLACE TEMP MACRO _marked(source, axis, speed) AS TABLE
WITH placed AS (
  SELECT *, if("load" = 'closed', concurrency, coalesce(rate_per_s, concurrency)) AS load_level,
    if(axis IS NULL, load_level, try_cast(setup ->> axis::VARCHAR AS DOUBLE)) AS x,
    if(complete, output_tokens_per_s_mean, NULL) AS y,
    if(y IS NULL, NULL, _per_user(speed, tokens_per_s_per_user_mean,
      tokens_per_s_per_user_tpot_p50_mean, tokens_per_s_per_user_tpot_p90_mean)) AS interactivity
  FROM query_table(source)
),
-- A curve is one line, whose config may change on the way, unless several of its points share a place on the axis.
lines AS (
  SELECT *, hash(pool, curve, "load", x IS NULL OR y IS NULL, if(count(x) OVER whole = count(DISTINCT x) OVER whole, NULL,
    json_merge_patch(setup, if(axis IS NULL, '{"concurrency": null, "rate_per_s": null}', json_object(coalesce(axis, ''), NULL))))) AS line
  FROM placed WINDOW whole AS (PARTITION BY pool, curve, "load", complete)
),
neighbours AS (
  SELECT *, if(x IS NULL OR y IS NULL, NULL, lag(struct_pack(x, y, ttft_p50_ms_mean, ttft_p99_ms_mean, tpot_p50_ms_mean, tpot_p99_ms_mean,
      itl_p50_ms_mean, itl_p99_ms_mean, e2e_p50_ms_mean, e2e_p99_ms_mean)) OVER (PARTITION BY line ORDER BY x)) AS prior,
    (y - min(y) OVER along) / nullif(max(y) OVER along - min(y) OVER along, 0)
      - (x - min(x) OVER along) / nullif(max(x) OVER along - min(x) OVER along, 0) AS bulge,
    max(y) OVER along >= 1.1 * arg_min(y, x) OVER along AS rises
  FROM lines WINDOW along AS (PARTITION BY line)
)
SELECT * EXCLUDE (x, y, interactivity, line, prior, bulge, rises),
  interactivity > coalesce(max(interactivity) OVER (PARTITION BY pool, curve, "load" ORDER BY y DESC
      GROUPS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), -1)
    AND interactivity = max(interactivity) OVER (PARTITION BY pool, curve, "load", y) AS on_frontier,
  coalesce(rises AND bulge >= 0.1 AND bulge = max(bulge) OVER (PARTITION BY line), false) AS knee,
  -- The second test allows for the chance in a short run's arrivals.
  coalesce(axis IS NULL AND y < prior.y * pow(x / prior.x, log2(1.1)), false)
    OR coalesce("load" = 'open' AND tasks_per_s < rate_per_s * (0.95 - 2 / sqrt(tasks)), false) AS saturated,
  nullif(concat_ws(', ',
    _climbs('ttft', ttft_p50_ms_mean, ttft_p99_ms_mean, prior.ttft_p50_ms_mean, prior.ttft_p99_ms_mean),
    _climbs('tpot', tpot_p50_ms_mean, tpot_p99_ms_mean, prior.tpot_p50_ms_mean, prior.tpot_p99_ms_mean),
    _climbs('itl', itl_p50_ms_mean, itl_p99_ms_mean, prior.itl_p50_ms_mean, prior.itl_p99_ms_mean),
    _climbs('e2e', e2e_p50_ms_mean, e2e_p99_ms_mean, prior.e2e_p50_ms_mean, prior.e2e_p99_ms_mean)), '') AS tail_climbs
FROM neighbours;

CREATE OR REPLACE TEMP VIEW curves AS
WITH by_curve AS (SELECT *, curve AS pool FROM _run_figures), curve_rows AS (FROM _points('by_curve', NULL))
SELECT * EXCLUDE (pool) FROM _marked('curve_rows', NULL, 'system');

-- A choice of runs is a curve's name, a list of names, or contract keys: {engine: 'vLLM*', concurrency: [8, 32]}.
CREATE OR REPLACE TEMP MACRO _choice(choice) AS
if(json_type(to_json(choice)) = 'OBJECT', to_json(choice), json_object('curve', choice));

CREATE OR REPLACE TEMP MACRO _texts(value) AS
if(json_type(value) = 'ARRAY', json_extract_string(value, '$[*]'), [json_extract_string(value, '$')]);

-- Only numbers compare as numbers: version 1.10 is not 1.1.
CREATE OR REPLACE TEMP MACRO _is(name, held, wanted) AS coalesce(CASE
  WHEN name IN ('run', 'curve') THEN json_extract_string(held, '$') = wanted
  WHEN json_type(held) IN ('DOUBLE', 'BIGINT', 'UBIGINT') THEN try_cast(held AS DOUBLE) = try_cast(wanted AS DOUBLE)
  WHEN json_type(held) = 'ARRAY' THEN list_contains(json_extract_string(held, '$[*]'), wanted)
  ELSE json_extract_string(held, '$') ILIKE replace(regexp_replace(wanted, '([%_\\])', '\\\1', 'g'), '*', '%') ESCAPE '\'
END, false);

CREATE OR REPLACE TEMP MACRO _fits(facts, conditions) AS coalesce(list_bool_and(
  [list_bool_or([_is(asked, json_extract(facts, asked), one) FOR one IN _texts(json_extract(conditions, asked))])
    FOR asked IN json_keys(conditions)]), true);

CREATE OR REPLACE TEMP VIEW _choosable AS
SELECT *, json_merge_patch('{"simulated": false, "verification": "unverified"}', contract,
  json_object('run', run, 'curve', curve)) AS facts
FROM _run_figures;

-- One row where `slo` is given, else none. A mistyped limit would pass for no limit, so it is an error.
CREATE OR REPLACE TEMP MACRO _limits(slo) AS TABLE
SELECT (given ->> 'ttft_ms')::DOUBLE AS most_ttft_ms, (given ->> 'tpot_ms')::DOUBLE AS most_tpot_ms,
  (given ->> 'e2e_ms')::DOUBLE AS most_e2e_ms, (given ->> 'task_ms')::DOUBLE AS most_task_ms,
  (given ->> 'timeout_ms')::DOUBLE AS timeout_ms, (given ->> 'tokens_per_s_per_user')::DOUBLE AS least_per_user,
  coalesce((given ->> 'attainment')::DOUBLE, 0.99) AS least_attainment,
  array_to_string([name || '=' || json_extract_string(given, name) FOR name IN json_keys(given)], ', ')
    .regexp_replace('\.0\b', '', 'g') AS wording
FROM (SELECT to_json(slo) AS given WHERE slo IS NOT NULL)
WHERE json_type(given) = 'OBJECT' AND list_has_all(
    ['ttft_ms', 'tpot_ms', 'e2e_ms', 'task_ms', 'timeout_ms', 'tokens_per_s_per_user', 'attainment'], json_keys(given))
  OR error('write slo as {ttft_ms: 500}; it takes ttft_ms, tpot_ms, e2e_ms, task_ms, timeout_ms, tokens_per_s_per_user and attainment');

CREATE OR REPLACE TEMP MACRO _within(nanos, most_ms) AS most_ms IS NULL OR coalesce(nanos <= round(most_ms * 1e6), false);

-- The successes that settling would count under other limits: Criterion and Tasks, in SQL. A test holds the two together.
CREATE OR REPLACE TEMP MACRO _successes(source, slo) AS TABLE
WITH asked AS (
  SELECT DISTINCT run, coalesce(terms.load IN ('open', 'trace'), false) AS scheduled, terms.require_verdict,
    if(terms.request_clock = 'none', NULL, terms.window_start) AS since,
    if(terms.request_clock = 'none', NULL, terms.window_end) AS until
  FROM query_table(source) WHERE slo IS NOT NULL AND NOT totals_only
),
tries AS (
  SELECT run, coalesce(task, id) AS task_name, step, steps, attempt, id, phase, passed, output_tokens,
    epoch_ns(sent_at) AS sent, epoch_ns(ended_at) AS ended, epoch_ns(first_token_at) AS first_token,
    if(scheduled, epoch_ns(scheduled_at), sent) AS due, coalesce(due, sent) AS began,
    phase = 'measure' AND coalesce(ended >= since, true) AND coalesce(ended <= until, true) AS counts,
    status = 'ok' AND passed IS NOT false
      AND _within(first_token - due, most_ttft_ms) AND _within(ended - due, most_e2e_ms) AND _within(ended - sent, timeout_ms)
      AND (most_tpot_ms IS NULL OR coalesce(output_tokens <= first_chunk_tokens
        OR ended - first_token <= round(most_tpot_ms * 1e6) * (output_tokens - first_chunk_tokens), false)) AS good,
    status = 'ok' AND (most_ttft_ms IS NOT NULL AND first_token - due IS NULL OR most_e2e_ms IS NOT NULL AND due IS NULL
      OR most_tpot_ms IS NOT NULL AND first_token + output_tokens IS NULL) AS unmeasurable
  FROM (
    FROM _requests WHERE slo IS NOT NULL AND run IN (SELECT run FROM asked)
    QUALIFY row_number() OVER (PARTITION BY run, id ORDER BY version DESC, fingerprint DESC) = 1
  ) JOIN asked USING (run), _limits(slo)
  -- A warm-up request with a measured twin is no part of its task.
  QUALIFY phase = 'measure'
    OR coalesce(attempt < min(attempt) FILTER (phase = 'measure') OVER (PARTITION BY run, task_name, step), true)
),
by_step AS (
  SELECT run, task_name, max(greatest(step + 1, steps)) AS needed, min(began) AS began,
    max({ended: ended, attempt: attempt, sent: sent, id: id, counts: counts}) AS last_try,
    min({attempt: attempt, sent: sent, id: id, tokens: output_tokens, passed: passed}) FILTER (good) AS answer,
    count(*) FILTER (good AND counts) AS good, bool_or(unmeasurable AND counts) AS unmeasurable
  FROM tries GROUP BY run, task_name, step
),
by_task AS (
  SELECT run, task_name, max(last_try) AS last_try, min(began) AS began, count(answer) = max(needed) AS answered,
    count(answer.passed) > 0 AS graded, if(count(answer.tokens) = count(answer), sum(answer.tokens), NULL) AS tokens,
    sum(good) AS good, bool_or(unmeasurable) AS unmeasurable
  FROM by_step GROUP BY run, task_name
),
verdicts AS (
  SELECT run, event ->> 'task' AS task_name, (event ->> 'passed')::BOOLEAN AS verdict
  FROM _run_events WHERE slo IS NOT NULL AND type = 'verdict' AND run IN (SELECT run FROM asked)
  QUALIFY row_number() OVER (PARTITION BY run, task_name ORDER BY version DESC, verdict) = 1
)
SELECT run, sum(good)::BIGINT AS good_again, count(*) FILTER (success) AS successes_again,
  if(bool_or(success AND tokens IS NULL), NULL, coalesce(sum(tokens) FILTER (success), 0))::BIGINT AS useful_again,
  bool_or(unmeasurable) AS unmeasurable
FROM (
  SELECT *, last_try.counts AND answered AND _within(last_try.ended - began, most_task_ms)
    AND coalesce(verdict, graded OR require_verdict IS NOT true) AS success
  FROM by_task JOIN asked USING (run) LEFT JOIN verdicts USING (run, task_name), _limits(slo)
)
GROUP BY run;

-- What reported percentiles prove of a limit: the share of ok requests within it, and whether one is beyond it.
CREATE OR REPLACE TEMP MACRO _proven(most, p50, p90, p95, p99, p999) AS {
  share: CASE WHEN most IS NULL THEN 1 WHEN p999 <= most THEN 0.999 WHEN p99 <= most THEN 0.99 WHEN p95 <= most THEN 0.95
    WHEN p90 <= most THEN 0.9 WHEN p50 <= most THEN 0.5 ELSE 0 END::DOUBLE,
  beyond: coalesce(greatest(p50, p90, p95, p99, p999) > most, false)};

-- The runs of `source`, with `slo` in place of their own limits if it is given. Only then are requests read.
CREATE OR REPLACE TEMP MACRO _judged(source, slo, speed) AS TABLE
WITH proofs AS (
  SELECT *, coalesce(ok_requests / nullif(attempts, 0), 1) AS ok_share,
    -- Scheduled load counts from the schedule, so the client's own delay is added.
    if(terms.load IN ('open', 'trace'), coalesce(queue_p99_ms, queue_p999_ms, queue_p95_ms, queue_p90_ms, queue_p50_ms, 0), 0) AS waited,
    [_proven(most_ttft_ms - waited, ttft_p50_ms, ttft_p90_ms, ttft_p95_ms, ttft_p99_ms, ttft_p999_ms),
      _proven(most_tpot_ms, tpot_p50_ms, tpot_p90_ms, tpot_p95_ms, tpot_p99_ms, tpot_p999_ms),
      -- In totals each request is a task. A timeout counts only where some percentile shows it to matter.
      _proven(least(least(most_e2e_ms, most_task_ms) - waited,
          if(greatest(e2e_p50_ms, e2e_p90_ms, e2e_p95_ms, e2e_p99_ms, e2e_p999_ms) > timeout_ms, timeout_ms, NULL)),
        e2e_p50_ms, e2e_p90_ms, e2e_p95_ms, e2e_p99_ms, e2e_p999_ms)] AS proof
  FROM query_table(source) LEFT JOIN _limits(slo) ON true LEFT JOIN _successes(source, slo) USING (run)
),
again AS (
  SELECT *, list_min([one.share FOR one IN proof]) AS weakest,
    CASE WHEN NOT totals_only THEN good_again / nullif(attempts, 0) >= least_attainment
      WHEN weakest * ok_share >= least_attainment - 1e-12 THEN true
      WHEN ok_share < least_attainment
        OR list_bool_or([one.beyond AND one.share * ok_share < least_attainment - 1e-12 FOR one IN proof]) THEN false END AS attains,
    -- At worst, different requests miss each limit.
    if(attains AND terms.require_verdict IS NOT true, greatest(list_sum([one.share FOR one IN proof]) - 2, 0), NULL) AS proven_share,
    if(totals_only, round(ok_requests * proven_share)::BIGINT, successes_again) AS successes,
    if(totals_only, round(output_tokens * proven_share)::BIGINT, useful_again) AS useful,
    _per_user(speed, tokens_per_s_per_user, 1000 / nullif(tpot_p50_ms, 0), 1000 / nullif(tpot_p90_ms, 0)) AS per_user
  FROM proofs
)
FROM query_table(source) WHERE slo IS NULL
UNION ALL BY NAME
SELECT * EXCLUDE (ok_share, successes, useful) REPLACE (
  concat_ws(', ', nullif(wording, ''), if(terms.require_verdict, 'require_verdict', NULL)) AS limits,
  CASE WHEN unmeasurable THEN 'requests that lack a time or count' WHEN NOT totals_only THEN 'requests'
    WHEN attains AND weakest < 1 THEN format('reported p{:g}', weakest * 100) ELSE 'reported percentiles' END AS judged_on,
  attains AND (least_per_user IS NULL OR coalesce(per_user >= least_per_user, false)) AS meets_slo,
  if(totals_only, successes, good_again) AS good_requests, successes AS successful_tasks, useful AS useful_tokens,
  useful / nullif(duration_s, 0) AS useful_tokens_per_s,
  total_cost + coalesce((tasks - successes) * terms.failed_task_cost - failed_tasks_cost,
    if(terms.failed_task_cost IS NULL, 0, NULL)) AS total_cost)
FROM again WHERE slo IS NOT NULL;

CREATE OR REPLACE TEMP MACRO _number(x) AS rtrim(rtrim(format('{:.4f}', x::DOUBLE), '0'), '.');

-- The 95% margin of a difference of two means, from theirs (Banerjee's test, which errs towards a tie).
CREATE OR REPLACE TEMP MACRO _margin(one, other) AS sqrt(coalesce(one, 0) ** 2 + coalesce(other, 0) ** 2);

-- Single runs have no measured variation, so 1% stands in for it.
CREATE OR REPLACE TEMP MACRO _alike(a, a_ci95, b, b_ci95) AS
abs(a - b) <= greatest(_margin(a_ci95, b_ci95), if(a_ci95 + b_ci95 IS NULL, 0.01, 1e-9) * a);

-- Leaving out the ramp and the drain, does the second half of a run look like the first?
CREATE OR REPLACE TEMP VIEW run_steadiness AS
WITH halves AS (
  SELECT run, terms.load = 'closed' AS closed, (item.offset_s + item.bucket_s / 2) / duration_s AS progress, item.*
  FROM (SELECT run, terms, point.duration_s, unnest(timeline) AS item FROM _described WHERE length(timeline) >= 10)
  WHERE progress BETWEEN 0.1 AND 0.9
),
drifts AS (
  SELECT run,
    avg(output_tokens_per_s) FILTER (progress >= 0.5) / nullif(avg(output_tokens_per_s) FILTER (progress < 0.5), 0) - 1 AS throughput_drift,
    avg(in_flight) FILTER (progress >= 0.5) / nullif(avg(in_flight) FILTER (progress < 0.5), 0) - 1 AS in_flight_drift,
    -- Random arrivals alone move a half by about this much.
    if(any_value(closed), 0, 6 / sqrt(sum(ended))) AS chance
  FROM halves GROUP BY run HAVING sum(ended) >= 20
)
SELECT run, throughput_drift, in_flight_drift,
  abs(throughput_drift) <= 0.1 + chance AND abs(in_flight_drift) <= 0.5 + chance AS steady
FROM drifts;

-- Like `curves`, for chosen runs: at one boundary, along any contract key, and under other limits.
CREATE OR REPLACE TEMP MACRO curve_points(choice, slo := NULL, axis := NULL, speed := 'system', at_boundary := NULL, host_watts := NULL) AS TABLE
WITH chosen AS (
  SELECT * REPLACE (if(axis IS NULL, setup,
    json_merge_patch(setup, json_object(coalesce(axis, ''), json_extract(facts, axis::VARCHAR)))) AS setup), '' AS pool
  FROM _choosable WHERE _fits(facts, _choice(choice))
),
chosen_judged AS (FROM _judged('chosen', slo, speed)),
chosen_points AS (FROM _points('chosen_judged', at_boundary)),
-- The keys that tell a curve's points apart.
telling AS (
  SELECT curve, list(name ORDER BY name NOT IN ('concurrency', 'rate_per_s'), name) AS names FROM (
    SELECT curve, name FROM (SELECT DISTINCT curve, unnest(json_keys(setup)) AS name FROM chosen_points) JOIN chosen_points USING (curve)
    WHERE name <> 'curve'
    GROUP BY curve, name HAVING name = axis OR count(DISTINCT coalesce(json_extract_string(setup, name), '')) > 1)
  GROUP BY curve
),
doubts AS (
  SELECT runs[1] AS first_run, bool_and(steady) AS steady, list_sort(list_distinct(list(code))) AS flags
  FROM (SELECT runs, unnest(runs) AS run FROM chosen_points)
  LEFT JOIN (FROM run_steadiness WHERE run IN (SELECT run FROM chosen)) USING (run) LEFT JOIN run_flags USING (run)
  GROUP BY first_run
)
SELECT * EXCLUDE (pool, names, first_run) REPLACE (coalesce(_label(setup, names), point) AS point),
  if(boundary IN ('gpu', 'module'), wh_per_successful_task_mean * (1 + host_watts / watts_mean), NULL) AS what_if_wh_per_successful_task
FROM _marked('chosen_points', axis, speed) LEFT JOIN telling USING (curve) JOIN doubts ON first_run = runs[1]
ORDER BY try_cast(setup ->> axis::VARCHAR AS DOUBLE), setup ->> axis::VARCHAR, curve, "load", load_level, power_cap_watts, point, complete DESC;

-- The best measured points that meet the SLO, and those that tie with them.
CREATE OR REPLACE TEMP MACRO curve_winners(choice, slo := NULL, axis := NULL, speed := 'system', at_boundary := NULL, host_watts := NULL) AS TABLE
WITH eligible AS (
  FROM curve_points(choice, slo := slo, axis := axis, speed := speed, at_boundary := at_boundary, host_watts := host_watts)
  WHERE complete AND coalesce(meets_slo, limits = '')
),
priced AS (
  SELECT count(DISTINCT coalesce(currency, '')) = 1 AND count(DISTINCT priced_boundary) <= 1
      AND count(DISTINCT coalesce(electricity_only, false)) = 1 AS one_basis
  FROM eligible WHERE cost_per_million_useful_tokens_mean IS NOT NULL
),
entries AS (
  SELECT curve, point, runs, repetitions, judged_on, meter_tolerance, energy_low_factor, energy_high_factor,
    json_object('curve', curve, 'hosts', setup -> 'hosts', 'gpus', setup -> 'gpus', 'system', system) AS meter,
    unnest([
      {place: 1, title: 'fastest', sign: -1, value: coalesce(useful_tokens_per_s_mean, output_tokens_per_s_mean),
        ci95: if(useful_tokens_per_s_mean IS NULL, output_tokens_per_s_ci95, useful_tokens_per_s_ci95),
        unit: if(useful_tokens_per_s_mean IS NULL, 'output', 'useful') || ' tokens/s', boundary: NULL},
      {place: 2, title: 'cheapest', sign: 1, value: if(one_basis, cost_per_million_useful_tokens_mean, NULL),
        ci95: cost_per_million_useful_tokens_ci95, unit: concat_ws(' ', currency, 'per million useful tokens'), boundary: NULL},
      {place: 3, title: 'most frugal', sign: 1, value: wh_per_successful_task_mean, ci95: wh_per_successful_task_ci95,
        unit: 'Wh per successful task', boundary: boundary},
      {place: 4, title: 'most frugal (what-if)', sign: 1, value: what_if_wh_per_successful_task,
        ci95: wh_per_successful_task_ci95 * what_if_wh_per_successful_task / wh_per_successful_task_mean,
        unit: 'Wh per successful task', boundary: boundary || ' + ' || _number(host_watts) || ' W assumed for the host'}
    ], recursive := true)
  FROM eligible, priced
  -- Successes under different limits cannot be ranked.
  WHERE (SELECT count(DISTINCT limits) FROM eligible) = 1
),
ranked AS (
  SELECT *, if(place >= 3, value * energy_low_factor, NULL) AS low, if(place >= 3, value * energy_high_factor, NULL) AS high,
    row_number() OVER race AS rank,
    first({value: value, ci95: ci95, high: high, meter: meter, tolerance: meter_tolerance}) OVER race AS best
  FROM entries WHERE value IS NOT NULL
  WINDOW race AS (PARTITION BY place ORDER BY sign * value, curve, point)
)
SELECT title, rank > 1 AS tie, curve, point, value, unit, boundary, low, high, ci95, repetitions, judged_on, runs
FROM ranked
-- One sensor errs alike at both points, so its tolerance cannot reorder them; the rest of the bounds can.
WHERE _alike(best.value, best.ci95, value, ci95)
  OR if(meter = best.meter, low / (1 - meter_tolerance) <= best.high / (1 + best.tolerance), low <= best.high)
ORDER BY place, rank;

CREATE OR REPLACE TEMP MACRO rule_sets() AS TABLE
SELECT definition ->> 'name' AS name, definition ->> 'version' AS version, definition ->> 'title' AS title, definition
FROM (SELECT text::JSON AS definition FROM (VALUES ('{ "name": "endpoints-0.7", "version": "1", "title": "MLPerf Endpoints v0.7", "regions": {"lowest_end": 32}, "rules": [ {"rule": "7 to 32 points", "kind": "points", "least": 7, "most": 32}, {"rule": "A fixed concurrency at every point", "kind": "one_of", "key": "load", "values": ["closed"]}, {"rule": "A point in each region", "kind": "regions"}, {"rule": "No point over 10% above the maximum", "kind": "within_maximum", "most": 1.1, "severity": "warn"}, {"rule": "Every point lasts 600 s", "kind": "range", "key": "duration_s", "least": 600}, {"rule": "Points above concurrency 32 last 1,200 s", "kind": "range", "key": "duration_s", "least": 1200, "above_concurrency": 32, "severity": "warn"}, {"rule": "A pass over the dataset above concurrency 32", "kind": "dataset_passes", "least": 1, "above_concurrency": 32, "severity": "warn"}, {"rule": "Answers are streamed", "kind": "one_of", "key": "streaming", "values": ["true"], "severity": "warn"}, {"rule": "One system", "kind": "same", "key": "system"}, {"rule": "One model", "kind": "same", "key": "model"}, {"rule": "One precision", "kind": "same", "key": "precision", "severity": "warn"}, {"rule": "One dataset", "kind": "same", "key": "dataset"}, {"rule": "One endpoint", "kind": "same", "key": "endpoint"}, {"rule": "One stack", "kind": "same", "key": "engine"}, {"rule": "Accuracy reaches its target", "kind": "accuracy", "per": "config"}, {"rule": "Warm-up lasts at most 24 h", "kind": "range", "key": "warmup_s", "most": 86400, "severity": "warn"}, {"rule": "Warm-up uses other prompts, or salted ones", "kind": "manual", "why": "prompts are never stored"}, {"rule": "The accuracy target is the official one", "kind": "manual", "why": "accuracy_target is taken as given"}, {"rule": "The submission has all its files", "kind": "manual", "why": "the submission folder is not stored"} ] }'),
  ('{ "name": "endpoints-1.0", "version": "1", "title": "MLPerf Endpoints v1.0", "regions": {"lowest_end": 32, "ends_at_lowest_point": true}, "rules": [ {"rule": "7 to 32 points", "kind": "points", "least": 7, "most": 32}, {"rule": "A fixed concurrency at every point", "kind": "one_of", "key": "load", "values": ["closed"], "except_load": "offline"}, {"rule": "A point in each region", "kind": "regions"}, {"rule": "No point over 10% above the maximum", "kind": "within_maximum", "most": 1.1, "severity": "warn", "except_load": "offline"}, {"rule": "Every point lasts 600 s", "kind": "range", "key": "duration_s", "least": 600}, {"rule": "Points above concurrency 32 last 1,200 s", "kind": "range", "key": "duration_s", "least": 1200, "above_concurrency": 32, "severity": "warn"}, {"rule": "Whole passes over the dataset", "kind": "dataset_passes", "least": 1, "whole": true, "severity": "warn"}, {"rule": "Answers are streamed", "kind": "one_of", "key": "streaming", "values": ["true"], "severity": "warn", "except_load": "offline"}, {"rule": "One system", "kind": "same", "key": "system"}, {"rule": "One model", "kind": "same", "key": "model"}, {"rule": "One precision", "kind": "same", "key": "precision", "severity": "warn"}, {"rule": "One dataset", "kind": "same", "key": "dataset"}, {"rule": "One endpoint", "kind": "same", "key": "endpoint"}, {"rule": "One stack", "kind": "same", "key": "engine"}, {"rule": "Accuracy reaches its target", "kind": "accuracy", "per": "region"}, {"rule": "Warm-up lasts at most 24 h", "kind": "range", "key": "warmup_s", "most": 86400, "severity": "warn"}, {"rule": "Warm-up uses other prompts, or salted ones", "kind": "manual", "why": "prompts are never stored"}, {"rule": "The accuracy target is the official one", "kind": "manual", "why": "accuracy_target is taken as given"}, {"rule": "One Offline point, dedicated or elected, with its accuracy run", "kind": "manual", "why": "the contract does not record an election, or whether the model is agentic"}, {"rule": "Exactly the required accuracy runs", "kind": "manual", "why": "the contract does not say which runs are gated"}, {"rule": "One seed set", "kind": "manual", "why": "the contract holds one seed, not the set"}, {"rule": "Agentic points last 2,400 s and pass their inline score", "kind": "manual", "why": "the contract does not say whether the model is agentic"}, {"rule": "The steady-state window is used where one qualifies", "kind": "manual", "why": "figures here cover the whole window"}, {"rule": "Provisioned power is declared", "kind": "manual", "why": "it is a file of the submission"}, {"rule": "The submission has all its files", "kind": "manual", "why": "the submission folder is not stored"} ] }')) AS shipped(text));

-- A rule set is a shipped one's name, or a definition.
CREATE OR REPLACE TEMP MACRO _rule_set(rule_set) AS TABLE
SELECT CASE WHEN json_type(to_json(rule_set)) = 'OBJECT' THEN to_json(rule_set) WHEN shipped IS NOT NULL THEN shipped
  ELSE error('there is no such rule set; rule_sets() lists them') END::JSON AS definition
FROM (SELECT max(definition) AS shipped FROM rule_sets() WHERE name = rule_set::VARCHAR);

-- MLPerf Endpoints' regions: above the lowest, the span to the maximum is cut in three on a log scale.
CREATE OR REPLACE TEMP MACRO curve_regions(curve_name, rule_set) AS TABLE
WITH measured AS (
  SELECT terms.concurrency, terms.max_supported_concurrency FROM _run_figures
  WHERE curve = curve_name AND complete AND terms.concurrency IS NOT NULL AND coalesce(terms.load, 'closed') = 'closed'
),
ends AS (
  SELECT (definition ->> '$.regions.lowest_end')::INTEGER AS widest,
    if((definition ->> '$.regions.ends_at_lowest_point')::BOOLEAN, least(lowest, widest), widest) AS base,
    maximum, declared, log2(if(maximum > widest, maximum - base, NULL)) / 3 AS third,
    round_even(base + 2 ** third, 0)::INTEGER AS low_end, round_even(base + 2 ** (2 * third), 0)::INTEGER AS medium_end
  FROM _rule_set(rule_set), (
    SELECT min(concurrency) AS lowest, coalesce(max(max_supported_concurrency), max(concurrency)) AS maximum,
      count(max_supported_concurrency) > 0 AS declared
    FROM measured)
  WHERE widest IS NOT NULL
),
spans AS (
  SELECT maximum, declared, unnest([
    {place: 1, region: 'low latency', least: 1, most: base},
    {place: 2, region: 'low', least: base + 1, most: low_end},
    {place: 3, region: 'medium', least: low_end + 1, most: medium_end},
    {place: 4, region: 'high', least: medium_end + 1, most: if(third IS NULL, NULL, maximum)}], recursive := true)
  FROM ends
)
SELECT place, region, spans.least AS least_concurrency, most AS most_concurrency,
  list_sort(list_distinct(list(concurrency))) AS points, maximum, declared AS maximum_declared
FROM spans LEFT JOIN measured ON concurrency BETWEEN spans.least AND most
GROUP BY place, region, spans.least, most, maximum, declared ORDER BY place;

CREATE OR REPLACE TEMP MACRO _some(texts) AS
array_to_string(texts[:8], '; ') || if(length(texts) > 8, '; and ' || (length(texts) - 8) || ' more', '');

-- A row per rule. `outcome` is pass, fail, warn, or undecided where the data cannot tell.
CREATE OR REPLACE TEMP MACRO check_curve(curve_name, rule_set) AS TABLE
WITH rules AS (
  SELECT generate_subscripts(listed, 1) AS number, unnest(listed, max_depth := 2)
  FROM (SELECT json_transform(definition -> 'rules', '[{"rule": "VARCHAR", "kind": "VARCHAR", "severity": "VARCHAR",
    "key": "VARCHAR", "least": "DOUBLE", "most": "DOUBLE", "values": ["VARCHAR"], "per": "VARCHAR", "whole": "BOOLEAN",
    "above_concurrency": "INTEGER", "up_to_concurrency": "INTEGER", "except_load": "VARCHAR", "why": "VARCHAR"}]') AS listed
    FROM _rule_set(rule_set))
),
members AS (
  SELECT terms, figures.attempts, coalesce(terms.concurrency, terms.rate_per_s) AS level,
    coalesce('concurrency ' || terms.concurrency, _number(terms.rate_per_s) || '/s', run) AS label,
    json_merge_patch(facts, to_json(figures)) AS known
  FROM _choosable JOIN (FROM operating_points WHERE curve = curve_name) AS figures USING (run)
  WHERE complete
),
-- Each rule with the runs that it applies to.
applied AS (
  SELECT * FROM rules LEFT JOIN members
    ON coalesce(terms.concurrency > above_concurrency, true) AND coalesce(terms.concurrency <= up_to_concurrency, true)
    AND coalesce(terms.load <> except_load, true)
),
regions AS (FROM curve_regions(curve_name, rule_set)),
-- The rules that each run has to meet.
each_run AS (
  SELECT number, level, label, json_extract_string(known, key) AS held, CASE kind
      WHEN 'range' THEN try_cast(held AS DOUBLE) BETWEEN coalesce(applied.least, '-inf') AND coalesce(most, 'inf')
      WHEN 'one_of' THEN list_contains([lower(one) FOR one IN "values"], lower(held))
      WHEN 'dataset_passes' THEN attempts >= applied.least * terms.dataset_size AND (whole IS NOT true OR attempts % terms.dataset_size = 0)
      ELSE terms.concurrency <= ceil(most * (SELECT max(maximum) FROM regions)) END AS holds,
    CASE kind WHEN 'range' THEN _number(try_cast(held AS DOUBLE)) WHEN 'one_of' THEN held
      WHEN 'dataset_passes' THEN attempts || ' requests of ' || terms.dataset_size
      ELSE 'the maximum is ' || (SELECT max(maximum) FROM regions) END AS seen,
    CASE kind WHEN 'dataset_passes' THEN 'dataset_size' WHEN 'within_maximum' THEN 'concurrency' ELSE key END AS needs, kind
  FROM applied WHERE kind IN ('range', 'one_of', 'dataset_passes', 'within_maximum')
),
scores AS (
  SELECT number, per, if(per = 'region', region || ' region', coalesce('config ' || terms.config, 'no config named')) AS part,
    min(place) AS place, count(terms.accuracy) AS scored,
    -- Rules by region gate one run of each, and the data does not say which.
    if(per = 'region', bool_or(terms.accuracy >= terms.accuracy_target), bool_and(terms.accuracy >= terms.accuracy_target)) AS reaches,
    list(DISTINCT _number(terms.accuracy) || coalesce(if(terms.accuracy >= terms.accuracy_target, ' >= ', ' < ')
      || _number(terms.accuracy_target), ' with no accuracy_target')) FILTER (terms.accuracy IS NOT NULL) AS seen
  FROM applied LEFT JOIN regions ON per = 'region' AND list_contains(points, terms.concurrency)
  WHERE kind = 'accuracy' AND part IS NOT NULL GROUP BY number, per, part
),
findings AS (
  SELECT number, 0 AS place, NULL AS part,
    CASE WHEN NOT bool_and(holds) THEN false WHEN count(holds) = count(label) THEN true END AS holds,
    CASE WHEN count(label) = 0 THEN 'it applies to no point'
      WHEN NOT bool_and(holds) THEN _some(list(label || ': ' || seen ORDER BY level, label, seen) FILTER (NOT holds))
      WHEN count(holds) < count(label) THEN format('{} is unknown for {} of {} runs', min(needs), count(label) - count(holds), count(label))
      WHEN min(kind) = 'range' THEN min(needs) || ' is ' || _number(min(try_cast(held AS DOUBLE)))
        || coalesce(' to ' || _number(nullif(max(try_cast(held AS DOUBLE)), min(try_cast(held AS DOUBLE)))), '')
      ELSE _some(list_sort(list_distinct(list(seen)))) END AS evidence
  FROM each_run GROUP BY number
  UNION ALL
  SELECT number, 0, NULL,
    if(count(level) < count(label), NULL, count(DISTINCT level) BETWEEN coalesce(min(applied.least), 0) AND coalesce(min(most), 'inf')),
    if(count(level) < count(label), 'a run has neither concurrency nor rate_per_s', concat_ws(': ', count(DISTINCT level),
      array_to_string([_number(one) FOR one IN list_sort(list_distinct(list(level)))], ', ')))
  FROM applied WHERE kind = 'points' GROUP BY number
  UNION ALL
  SELECT number, 0, NULL, CASE WHEN count(DISTINCT held) > 1 THEN false WHEN count(held) = count(label) THEN true END,
    concat_ws('; ', _some(list_sort(list(DISTINCT held) FILTER (held IS NOT NULL))),
      if(count(held) < count(label), format('{} is unknown for {} of {} runs', min(key), count(label) - count(held), count(label)), NULL))
  FROM (SELECT *, json_extract_string(known, key) AS held FROM applied WHERE kind = 'same') GROUP BY number
  UNION ALL
  SELECT number, place, region || coalesce(' (' || least_concurrency || '-' || most_concurrency || ')', ''), length(points) > 0,
    CASE WHEN maximum IS NULL THEN 'no point has a closed load with a concurrency'
      WHEN most_concurrency IS NULL THEN 'the maximum, ' || maximum || ', leaves no room for it'
      ELSE if(length(points) > 0, 'concurrency ' || array_to_string(points, ', '), 'no point')
        || if(place < 4, '', if(maximum_declared, '; the maximum is declared', '; the maximum is the highest point')) END
  FROM rules, regions WHERE kind = 'regions'
  UNION ALL
  SELECT number, place, part, if(scored = 0, false, reaches), if(scored = 0, 'no run has an accuracy', _some(list_sort(seen)))
  FROM scores
)
SELECT rule || coalesce(': ' || part, '') AS rule,
  CASE WHEN holds THEN 'pass' WHEN NOT holds THEN coalesce(severity, 'fail') ELSE 'undecided' END AS outcome,
  coalesce(evidence, why, 'the data cannot show it') AS evidence
FROM rules LEFT JOIN findings USING (number)
WHERE EXISTS (FROM members) OR error('the curve has no complete run')
ORDER BY number, place, part;

CREATE OR REPLACE TEMP MACRO _differing(one, other) AS
[name FOR name IN list_distinct(json_keys(one) || json_keys(other))
  IF json_extract_string(one, name) IS DISTINCT FROM json_extract_string(other, name)];

CREATE OR REPLACE TEMP MACRO _near(one, other, factor) AS coalesce(one <= other * factor AND other <= one * factor, true);

CREATE OR REPLACE TEMP MACRO _sides(a, b) AS TABLE
SELECT * REPLACE (json_merge_patch(setup, json_object('side', side)) AS setup), '' AS pool
FROM _choosable, (VALUES ('A'), ('B')) AS sides(side)
WHERE if(side = 'A', _fits(facts, _choice(a)), _fits(facts, _choice(b)));

-- The contract keys on which the two sides differ.
CREATE OR REPLACE TEMP MACRO compare_contracts(choice_a, choice_b) AS TABLE
WITH held AS (
  SELECT side, name, unnest(_texts(json_extract(facts, name))) AS value
  FROM (SELECT side, facts, unnest(json_keys(facts)) AS name FROM _sides(choice_a, choice_b))
  WHERE name NOT IN ('run', 'curve', 'concurrency', 'rate_per_s', 'seed', 'repetition', 'ran_at',
    'started_at', 'window_start', 'window_end', 'idle_start', 'idle_end', 'imported_from')
)
SELECT name AS key, list_sort(list(DISTINCT value) FILTER (side = 'A')) AS a, list_sort(list(DISTINCT value) FILTER (side = 'B')) AS b
FROM held WHERE value IS NOT NULL AND NOT (name = 'hosts' AND value LIKE 'run:%') GROUP BY name HAVING a IS DISTINCT FROM b ORDER BY name;

-- Every point of both sides. Those of matching workload and load share a `pair`; the rest have `left_out`.
CREATE OR REPLACE TEMP MACRO compare_points(choice_a, choice_b, slo := NULL, at_boundary := NULL) AS TABLE
WITH both_sides AS (FROM _sides(choice_a, choice_b)),
sides_judged AS (FROM _judged('both_sides', slo, 'system')),
sided AS MATERIALIZED (
  SELECT setup ->> 'side' AS side, * EXCLUDE (pool), (setup ->> 'side') || runs[1] AS id,
    count(DISTINCT model) OVER (PARTITION BY setup ->> 'side') AS models
  FROM _points('sides_judged', at_boundary)
),
-- A key that one side leaves unsaid does not part two points, but then their lengths must agree more closely.
options AS (
  SELECT a.id AS a_id, b.id AS b_id, _differing(a.setup, b.setup) AS differing,
    if(a.dataset = b.dataset OR a.workload = b.workload, 2, 1.25) AS slack,
    CASE WHEN a."load" IS DISTINCT FROM b."load" THEN 1
      WHEN a.model IS DISTINCT FROM b.model AND greatest(a.models, b.models) > 1 THEN 2
      WHEN a.dataset <> b.dataset OR a.workload <> b.workload OR a.scenario <> b.scenario OR a.cache_state <> b.cache_state
        OR (a.setup ->> 'streaming') <> (b.setup ->> 'streaming') THEN 3
      WHEN a.concurrency IS DISTINCT FROM b.concurrency OR a.rate_per_s IS DISTINCT FROM b.rate_per_s
        OR (a.setup ->> 'arrivals') <> (b.setup ->> 'arrivals') THEN 4
      WHEN NOT _near(a.input_tokens_per_request, b.input_tokens_per_request, slack)
        OR NOT _near(a.output_tokens_per_request, b.output_tokens_per_request, slack) THEN 5
      ELSE 6 END AS agreement
  FROM sided AS a, sided AS b WHERE a.side = 'A' AND b.side = 'B' AND a.complete AND b.complete
),
-- Of several that match, only two points that are each other's single nearest make a pair.
nearest AS (
  FROM options WHERE agreement = 6
  QUALIFY count(*) OVER (PARTITION BY a_id ORDER BY length(differing)) = 1
    AND count(*) OVER (PARTITION BY b_id ORDER BY length(differing)) = 1
),
pairs AS (
  SELECT row_number() OVER (ORDER BY a.curve, a.concurrency, a.rate_per_s, a.setup) AS pair, a_id, b_id,
    CASE WHEN a.accelerator <> b.accelerator OR a.accelerators <> b.accelerators
        THEN if(list_has_any(differing, ['engine', 'config', 'precision']), 'hardware and software', 'hardware')
      WHEN coalesce(a.accelerator = b.accelerator AND a.accelerators = b.accelerators, a.system = b.system,
        (a.setup ->> 'hosts') = (b.setup ->> 'hosts')) IS NOT true THEN 'unknown'
      WHEN list_contains(differing, 'model') THEN 'another model on the same hardware'
      WHEN list_contains(differing, 'power_cap_watts') THEN 'another power cap on the same hardware'
      ELSE 'software only' END AS gain
  FROM nearest JOIN sided AS a ON a.id = a_id JOIN sided AS b ON b.id = b_id
),
closest AS (SELECT id, max(agreement) AS agreement FROM (SELECT unnest([a_id, b_id]) AS id, agreement FROM options) GROUP BY id)
SELECT side, pair, gain,
  CASE WHEN NOT complete THEN 'it is incomplete' WHEN pair IS NULL THEN coalesce([
    'the load models differ', 'the other side lacks this model', 'the other side lacks this workload',
    'the other side lacks this load', 'the token lengths differ',
    'another point matches as well or better; narrow the choice'][agreement], 'the other side has no complete point') END AS left_out,
  sided.* EXCLUDE (side, id, models)
FROM sided LEFT JOIN closest USING (id)
LEFT JOIN (SELECT unnest([a_id, b_id]) AS id, pair, gain FROM pairs) USING (id)
ORDER BY pair, side, curve, concurrency, rate_per_s;

-- Per run: the longest wait for a chunk that others saw during a long prompt's prefill, as the median over such prompts.
-- Up to 100 prompts, and 4 neighbours of each, keep the cost apart from the run's size.
CREATE OR REPLACE TEMP MACRO _stalls(source, long_prompt_tokens) AS TABLE
WITH streamed AS MATERIALIZED (
  SELECT run, id, fingerprint, input_tokens, epoch_us(sent_at) AS sent, epoch_us(first_token_at) AS first_token, epoch_us(ended_at) AS ended
  FROM _requests WHERE run IN (SELECT unnest(runs) FROM query_table(source) WHERE itl_p50_ms_mean IS NOT NULL)
  QUALIFY row_number() OVER (PARTITION BY run, id ORDER BY version DESC, fingerprint DESC) = 1
    AND phase = 'measure' AND status = 'ok'
),
prefills AS (
  FROM streamed WHERE input_tokens >= long_prompt_tokens
    AND run NOT IN (SELECT run FROM runs WHERE request_clock = 'none')
  QUALIFY row_number() OVER (PARTITION BY run ORDER BY md5(id)) <= 100
),
neighbours AS MATERIALIZED (
  SELECT run, prefill.id AS prompt, prefill.sent AS since, prefill.first_token AS until, other.id, other.fingerprint, other.first_token
  FROM prefills AS prefill JOIN streamed AS other USING (run)
  WHERE other.first_token < prefill.first_token AND other.ended >= prefill.first_token
  QUALIFY row_number() OVER (PARTITION BY run, prefill.id ORDER BY other.first_token, other.id) <= 4
),
gaps AS (
  SELECT *, first_token + sum(gap) OVER (PARTITION BY run, prompt, id ORDER BY turn ROWS UNBOUNDED PRECEDING) AS gap_end
  FROM (
    SELECT run, prompt, id, since, until, first_token, unnest(chunk_gaps_us) AS gap, generate_subscripts(chunk_gaps_us, 1) AS turn
    FROM neighbours JOIN (
      SELECT run, id, fingerprint, any_value(chunk_gaps_us) AS chunk_gaps_us
      FROM _requests SEMI JOIN neighbours USING (run, id, fingerprint) GROUP BY ALL) USING (run, id, fingerprint))
)
SELECT run, median(longest) / 1000 AS stall_ms
FROM (SELECT run, max(gap) AS longest FROM gaps WHERE gap_end > since AND gap_end - gap < until GROUP BY run, prompt)
GROUP BY run HAVING count(*) >= 3;

-- Published rows: each side's best result per accelerator, by model and scenario. The closed division, unless chosen.
CREATE OR REPLACE TEMP MACRO compare_published(choice_a, choice_b) AS TABLE
WITH best AS (
  SELECT side, model, scenario, if(units IN ('Samples/s', 'Queries/s'), 'Queries/s', units) AS unit, entry
  FROM published_results AS entry, (VALUES ('A', to_json(choice_a)), ('B', to_json(choice_b))) AS sides(side, wanted)
  WHERE result_per_accelerator > 0 AND _fits(to_json(entry), json_merge_patch('{"division": "closed"}', wanted))
  QUALIFY row_number() OVER (PARTITION BY side, model, scenario, unit ORDER BY result_per_accelerator DESC, submitter, system, platform) = 1
),
paired AS (
  SELECT model, scenario, unit, any_value(entry) FILTER (side = 'A') AS one, any_value(entry) FILTER (side = 'B') AS other
  FROM best GROUP BY model, scenario, unit
)
SELECT model, scenario, unit || ' per accelerator' AS unit, one.result_per_accelerator AS a, other.result_per_accelerator AS b, b / a AS ratio,
  CASE WHEN ratio IS NULL THEN 'no claim' WHEN _alike(a, NULL, b, NULL) THEN 'parity' WHEN ratio > 1 THEN 'leads' ELSE 'trails' END AS verdict,
  CASE WHEN ratio IS NULL THEN NULL WHEN one.accelerator <> other.accelerator THEN 'hardware'
    WHEN one.accelerators <> other.accelerators THEN 'software and scale'
    WHEN one.accelerator = other.accelerator THEN 'software only' ELSE 'unknown' END AS gain,
  one.round AS a_round, one.submitter AS a_submitter, one.accelerator AS a_accelerator, one.accelerators AS a_accelerators,
  one.availability AS a_availability, one.result AS a_result,
  other.round AS b_round, other.submitter AS b_submitter, other.accelerator AS b_accelerator, other.accelerators AS b_accelerators,
  other.availability AS b_availability, other.result AS b_result
FROM paired ORDER BY model, scenario, unit;

-- `better` is 1 where more is better. A dimension takes each side's `best` point, or is compared at `each` load.
CREATE OR REPLACE TEMP VIEW _dimensions AS
FROM (VALUES
  (1, 'peak throughput', 'output tokens/s', 1, 'best', 'needs token counts'),
  (2, 'peak throughput per accelerator', 'output tokens/s', 1, 'best', 'needs accelerators and token counts'),
  (3, 'throughput at equal load', 'output tokens/s', 1, 'each', 'needs token counts'),
  (4, 'peak goodput', 'useful tokens/s', 1, 'best', 'needs judged requests'),
  (5, 'goodput within the SLO', 'useful tokens/s', 1, 'best', 'needs judged requests'),
  (6, 'success rate', '% of attempts', 1, 'each', 'needs request counts'),
  (7, 'frontier', 'points beyond the other', 1, 'whole', 'needs per-user speeds'),
  (30, 'decode stall in long prefills', 'ms', -1, 'each', 'needs chunk gaps, and 3 long prompts that overlap other answers'),
  (31, 'prefix-cache benefit', 'cold / warm TTFT p50', 1, 'each', 'needs a cold and a warm cache_state at one load'),
  (32, 'single-stream prefill', 'input tokens/s', 1, 'each', 'needs concurrency 1, with TTFT and input_tokens'),
  (33, 'single-stream decode', 'output tokens/s', 1, 'each', 'needs concurrency 1, with TPOT'),
  (34, 'energy at equal load', 'J per output token', -1, 'each', 'needs measured energy'),
  (35, 'least energy', 'Wh per successful task', -1, 'best', 'needs measured energy and successes'),
  (36, 'least cost', 'per million useful tokens', -1, 'best', 'needs prices and useful tokens')
) AS listed(place, dimension, unit, better, scope, lack)
UNION ALL
SELECT 10 + 4 * i + j, ['TTFT', 'TPOT', 'ITL', 'E2E'][i + 1] || ' ' || ['p50', 'p95', 'p99', 'p99.9'][j + 1], 'ms', -1, 'each', 'not measured on both sides'
FROM range(4) AS latencies(i), range(4) AS tails(j);

-- `samples` is how many values a run has for each one that the percentile needs; below 1, the tail is only a maximum.
CREATE OR REPLACE TEMP MACRO _measure(at_place, mean, half_width, samples := 1) AS
{place: at_place, value: mean::DOUBLE, ci95: half_width::DOUBLE, thin: coalesce(samples < 1, false)};

CREATE OR REPLACE TEMP MACRO _verdict(a, a_ci95, b, b_ci95, bounds_overlap, better) AS CASE
  WHEN _alike(a, a_ci95, b, b_ci95) OR bounds_overlap THEN 'parity' WHEN (b - a) * better > 0 THEN 'leads' ELSE 'trails' END;

-- The comparisons behind the scorecard, over the points of compare_points in `source`.
CREATE OR REPLACE TEMP MACRO _cells(source, long_prompt_tokens) AS TABLE
WITH matched AS MATERIALIZED (
  SELECT *, ok_requests / repetitions AS n, n * output_tokens_per_request AS gaps,
    -- Both points of a pair go by the name of A's workload.
    first(json_merge_patch(setup, '{"concurrency": null, "rate_per_s": null, "config": null, "power_cap_watts": null, "warmup_s": null}'))
      OVER (PARTITION BY pair ORDER BY side) AS family
  FROM query_table(source) WHERE pair IS NOT NULL
),
stalled AS (
  SELECT side, pair, avg(stall_ms) AS stall_ms, _ci95(stall_ms) AS stall_ci95
  FROM (SELECT side, pair, unnest(runs) AS run FROM matched) JOIN _stalls('matched', long_prompt_tokens) USING (run) GROUP BY side, pair
),
cached AS (
  SELECT side, warm.pair, cold.ttft_p50_ms_mean / nullif(warm.ttft_p50_ms_mean, 0) AS benefit, benefit * sqrt(
    (cold.ttft_p50_ms_ci95 / cold.ttft_p50_ms_mean) ** 2 + (warm.ttft_p50_ms_ci95 / warm.ttft_p50_ms_mean) ** 2) AS benefit_ci95
  FROM matched AS warm JOIN matched AS cold USING (side)
  WHERE warm.cache_state = 'warm' AND cold.cache_state = 'cold'
    AND list_has_all(['cache_state', 'curve', 'warmup_s'], _differing(warm.setup, cold.setup))
  QUALIFY row_number() OVER (PARTITION BY side, warm.pair ORDER BY cold.curve = warm.curve DESC, cold.pair) = 1
),
measures AS MATERIALIZED (
  SELECT side, pair, family, curve, point, meets_slo, limits, boundary, boundaries, currency, priced_boundary, electricity_only,
    energy_low_factor, energy_high_factor, totals_only, unnest([
    _measure(1, output_tokens_per_s_mean, output_tokens_per_s_ci95),
    _measure(2, output_tokens_per_s_mean / accelerators, output_tokens_per_s_ci95 / accelerators),
    _measure(3, output_tokens_per_s_mean, output_tokens_per_s_ci95),
    _measure(4, useful_tokens_per_s_mean, useful_tokens_per_s_ci95),
    _measure(5, if(NOT meets_slo, 0, meets_slo::INTEGER * useful_tokens_per_s_mean), meets_slo::INTEGER * useful_tokens_per_s_ci95),
    _measure(6, 100 * ok_share_mean, 100 * ok_share_ci95),
    _measure(10, ttft_p50_ms_mean, ttft_p50_ms_ci95), _measure(11, ttft_p95_ms_mean, ttft_p95_ms_ci95),
    _measure(12, ttft_p99_ms_mean, ttft_p99_ms_ci95, samples := n / 100), _measure(13, ttft_p999_ms_mean, ttft_p999_ms_ci95, samples := n / 1000),
    _measure(14, tpot_p50_ms_mean, tpot_p50_ms_ci95), _measure(15, tpot_p95_ms_mean, tpot_p95_ms_ci95),
    _measure(16, tpot_p99_ms_mean, tpot_p99_ms_ci95, samples := n / 100), _measure(17, tpot_p999_ms_mean, tpot_p999_ms_ci95, samples := n / 1000),
    _measure(18, itl_p50_ms_mean, itl_p50_ms_ci95), _measure(19, itl_p95_ms_mean, itl_p95_ms_ci95),
    _measure(20, itl_p99_ms_mean, itl_p99_ms_ci95, samples := gaps / 100), _measure(21, itl_p999_ms_mean, itl_p999_ms_ci95, samples := gaps / 1000),
    _measure(22, e2e_p50_ms_mean, e2e_p50_ms_ci95), _measure(23, e2e_p95_ms_mean, e2e_p95_ms_ci95),
    _measure(24, e2e_p99_ms_mean, e2e_p99_ms_ci95, samples := n / 100), _measure(25, e2e_p999_ms_mean, e2e_p999_ms_ci95, samples := n / 1000),
    _measure(30, stall_ms, stall_ci95), _measure(31, benefit, benefit_ci95),
    _measure(32, if(concurrency = 1 AND cache_state IS DISTINCT FROM 'warm', prefill_tokens_per_s_mean, NULL), prefill_tokens_per_s_ci95),
    _measure(33, if(concurrency = 1, tokens_per_s_per_user_tpot_p50_mean, NULL), tokens_per_s_per_user_tpot_p50_ci95),
    _measure(34, joules_per_output_token_mean, joules_per_output_token_ci95),
    _measure(35, wh_per_successful_task_mean, wh_per_successful_task_ci95),
    _measure(36, cost_per_million_useful_tokens_mean, cost_per_million_useful_tokens_ci95)], recursive := true)
  FROM matched LEFT JOIN stalled USING (side, pair) LEFT JOIN cached USING (side, pair)
),
-- A best point is taken among the loads that both sides have a figure for; energy and cost, within the SLO if possible.
entered AS (
  SELECT *, if(scope = 'best', family, pair::VARCHAR) AS contest FROM (
    SELECT *, count(value) OVER (PARTITION BY place, pair) = 2 AS mutual FROM measures) JOIN _dimensions USING (place)
  QUALIFY row_number() OVER (PARTITION BY place, side, contest
    ORDER BY value IS NULL, NOT mutual AND place < 4, place > 34 AND meets_slo IS false, better * value DESC, pair) = 1
),
cells AS (
  SELECT place, x.dimension, x.better, x.pair,
    concat_ws(' ', if(place = 36 AND x.currency = y.currency, x.currency, NULL), x.unit,
      if(place IN (34, 35) AND x.boundary = y.boundary, 'at ' || x.boundary, NULL)) AS unit,
    x.curve, x.point AS a_point, y.point AS b_point, x.value AS a, y.value AS b, x.ci95 AS a_ci95, y.ci95 AS b_ci95,
    if(place IN (34, 35), a * x.energy_low_factor, NULL) AS a_low, if(place IN (34, 35), a * x.energy_high_factor, NULL) AS a_high,
    if(place IN (34, 35), b * y.energy_low_factor, NULL) AS b_low, if(place IN (34, 35), b * y.energy_high_factor, NULL) AS b_high,
    CASE WHEN place IN (34, 35) AND x.boundary IS DISTINCT FROM y.boundary AND length(x.boundaries) * length(y.boundaries) > 0
        THEN format('the boundaries differ ({} against {})', array_to_string(x.boundaries, ', '), array_to_string(y.boundaries, ', '))
      WHEN place IN (4, 5, 35, 36) AND (x.limits = 'mixed' OR list_sort(split(x.limits, ', ')) <> list_sort(split(y.limits, ', ')))
        THEN 'the limits for success differ; give one SLO'
      WHEN a + b IS NULL THEN x.lack
      WHEN place = 36 AND x.currency IS DISTINCT FROM y.currency
        THEN format('the currencies differ ({} against {})', coalesce(x.currency, 'none'), coalesce(y.currency, 'none'))
      WHEN place = 36 AND x.priced_boundary <> y.priced_boundary
        THEN format('electricity is priced at different boundaries ({} against {})', x.priced_boundary, y.priced_boundary)
      WHEN place = 36 AND (x.electricity_only IS true) <> (y.electricity_only IS true) THEN 'one side prices only electricity'
      WHEN place > 34 AND (x.meets_slo IS false) <> (y.meets_slo IS false) THEN 'only one side meets the SLO'
      WHEN a = 0 AND b = 0 THEN 'neither side has any'
      WHEN x.thin OR y.thin THEN 'too few requests for this tail' END AS refusal,
    if(place > 34 AND x.meets_slo IS false, 'neither side meets the SLO', NULL) AS caveat
  FROM entered AS x JOIN entered AS y USING (place, contest) WHERE x.side = 'A' AND y.side = 'B'
)
SELECT *, 100 * (b / nullif(a, 0) - 1) AS change_pct, a_ci95 + b_ci95 IS NULL AS unrepeated,
  if(refusal IS NULL, _verdict(a, a_ci95, b, b_ci95, a_low <= b_high AND b_low <= a_high, better), 'no claim') AS verdict,
  if(verdict = 'trails', coalesce(abs(change_pct), 100), NULL) AS regression_pct
FROM cells;

-- B against A, a row per dimension and load.
CREATE OR REPLACE TEMP MACRO compare_loads(choice_a, choice_b, slo := NULL, at_boundary := NULL, long_prompt_tokens := 2048) AS TABLE
WITH compared AS (FROM compare_points(choice_a, choice_b, slo := slo, at_boundary := at_boundary))
SELECT dimension, unit, curve, a_point, b_point, a, b, a_ci95, b_ci95, change_pct, verdict, unrepeated, regression_pct,
  coalesce(refusal, caveat) AS note
FROM _cells('compared', long_prompt_tokens) WHERE coalesce(a, b) IS NOT NULL ORDER BY place, pair;

CREATE OR REPLACE TEMP MACRO _geometric_mean(x) AS if(min(x) = 0, 0, if(count(x) = 1, min(x), exp(avg(ln(nullif(x, 0))))));

-- B against A, a row per dimension. Over several loads, a and b are geometric means, so that each load weighs alike.
CREATE OR REPLACE TEMP MACRO compare_scorecard(choice_a, choice_b, slo := NULL, at_boundary := NULL, long_prompt_tokens := 2048) AS TABLE
WITH compared AS MATERIALIZED (FROM compare_points(choice_a, choice_b, slo := slo, at_boundary := at_boundary)),
counted AS (
  FROM _cells('compared', long_prompt_tokens)
  QUALIFY rank() OVER (PARTITION BY place ORDER BY refusal IS NOT NULL, a + b IS NULL) = 1
),
means AS (
  SELECT place, min(unit) AS measured_in, count(*) AS compared_at,
    -- Costs in several currencies have no mean.
    if(count(DISTINCT unit) > 1, 'the workloads differ in currency; compare them one by one', min(refusal)) AS refused,
    _geometric_mean(a) AS mean_a, _geometric_mean(b) AS mean_b,
    mean_a * sqrt(sum((a_ci95 / nullif(a, 0)) ** 2)) / count(*) AS margin_a,
    mean_b * sqrt(sum((b_ci95 / nullif(b, 0)) ** 2)) / count(*) AS margin_b,
    _geometric_mean(a_low) <= _geometric_mean(b_high) AND _geometric_mean(b_low) <= _geometric_mean(a_high) AS bounds_overlap,
    bool_or(unrepeated) AS unrepeated, max(regression_pct) AS worst_regression_pct,
    arg_max(b_point, regression_pct) AS worst_point,
    concat_ws('; ', CASE WHEN count(*) = 1 AND min(a_point) = min(b_point) THEN 'at ' || min(a_point)
        WHEN count(*) = 1 THEN 'A at ' || min(a_point) || ', B at ' || min(b_point)
        ELSE concat_ws(', ', 'leads at ' || nullif(count(*) FILTER (verdict = 'leads'), 0),
          'parity at ' || nullif(count(*) FILTER (verdict = 'parity'), 0),
          'trails at ' || nullif(count(*) FILTER (verdict = 'trails'), 0)) || ' of ' || count(*) END, min(caveat)) AS detail
  FROM counted GROUP BY place
),
placed AS (
  SELECT side, pair, output_tokens_per_s_mean AS rate, output_tokens_per_s_ci95 AS rate_ci95,
    tokens_per_s_per_user_mean AS per_user, tokens_per_s_per_user_ci95 AS per_user_ci95,
    first([model, dataset, workload, cache_state, accelerator]) OVER (PARTITION BY pair ORDER BY side) AS family
  FROM compared WHERE pair IS NOT NULL QUALIFY count(rate + per_user) OVER (PARTITION BY pair) = 2
),
-- A point is beyond the other side's frontier if no point of that side is as good in both throughput and per-user speed.
beyond AS (
  SELECT one.side, bool_or(one.rate_ci95 IS NULL) AS single, NOT bool_or(
    (other.rate >= one.rate OR _alike(one.rate, one.rate_ci95, other.rate, other.rate_ci95))
    AND (other.per_user >= one.per_user OR _alike(one.per_user, one.per_user_ci95, other.per_user, other.per_user_ci95))) AS ahead
  FROM placed AS one JOIN placed AS other ON one.side <> other.side AND one.family IS NOT DISTINCT FROM other.family
  GROUP BY one.side, one.pair
),
scores AS (
  SELECT *, if(refused IS NULL, _verdict(mean_a, margin_a, mean_b, margin_b, bounds_overlap, better), NULL) AS outcome
  FROM means JOIN (SELECT place, better FROM _dimensions) USING (place)
  UNION ALL BY NAME
  SELECT 7 AS place, count(*) FILTER (ahead AND side = 'A') AS mean_a, count(*) FILTER (ahead AND side = 'B') AS mean_b,
    count(*) // 2 AS compared_at, bool_or(single) AS unrepeated, if(mean_a * mean_b > 0, 'the frontiers cross', NULL) AS refused,
    CASE WHEN mean_a * mean_b > 0 THEN NULL WHEN mean_b > 0 THEN 'leads' WHEN mean_a > 0 THEN 'trails' ELSE 'parity' END AS outcome
  FROM beyond HAVING count(*) > 0
)
SELECT dimension, coalesce(measured_in, unit) AS unit, mean_a AS a, mean_b AS b,
  if(outcome IS NULL OR scope = 'whole', NULL, 100 * (mean_b / nullif(mean_a, 0) - 1)) AS change_pct,
  coalesce(outcome, 'no claim') AS verdict, if(outcome IS NULL, NULL, unrepeated) AS unrepeated,
  if(outcome IS NULL, 0, compared_at) AS compared_at, worst_regression_pct, worst_point,
  if(outcome IS NOT NULL, detail, coalesce(refused,
    (SELECT 'no points match: ' || min(left_out) FROM compared HAVING count(pair) = 0), lack)) AS note
FROM _dimensions LEFT JOIN scores USING (place) ORDER BY place;

-- `spec` is a plan file as JSON or a struct; docs/decisions.md lists its keys. A month is 730 hours.
CREATE OR REPLACE TEMP MACRO _needs(spec) AS TABLE
SELECT plan.currency, coalesce(plan.tie_band, 0.05) AS tie_band, coalesce(plan.horizon_months, 24) AS horizon_months,
  coalesce(plan.workload.scenario, 'interactive') AS traffic_kind, plan.workload.timeout_s,
  coalesce(plan.workload.requests_per_task, 1) AS wanted_steps, list_sum([one.share FOR one IN plan.workload.mix]) AS shares,
  coalesce(plan.workload.input_tokens, list_sum([one.share * one.input_tokens FOR one IN plan.workload.mix]) / shares) AS wanted_input,
  coalesce(plan.workload.output_tokens, list_sum([one.share * one.output_tokens FOR one IN plan.workload.mix]) / shares) AS wanted_output,
  coalesce(plan.demand.unit, 'tokens_per_s') AS demand_unit, plan.demand.mean AS mean_demand, plan.demand.peak AS peak_demand,
  coalesce(plan.demand.growth, 0) AS growth, coalesce(plan.demand.headroom, 0) AS headroom,
  coalesce(plan.demand.spare_replicas, 0) AS spares, plan.demand.cold_start_s,
  coalesce(plan.demand.cold_starts_per_month * plan.demand.cold_start_s / 3600, 0) AS cold_replica_hours,
  CASE demand_unit WHEN 'tokens_per_s' THEN 1 WHEN 'tasks_per_s' THEN wanted_output * wanted_steps
    WHEN 'users' THEN plan.demand.tokens_per_s_per_user END AS tokens_per_unit,
  CASE demand_unit WHEN 'tokens_per_s' THEN ['Tokens/s'] WHEN 'tasks_per_s' THEN ['Queries/s', 'Samples/s', 'Tasks/s'] ELSE [] END AS fitting_units
FROM (SELECT json_transform(to_json(spec), '{"currency": "VARCHAR", "tie_band": "DOUBLE", "horizon_months": "DOUBLE",
  "workload": {"scenario": "VARCHAR", "timeout_s": "DOUBLE", "requests_per_task": "DOUBLE", "input_tokens": "DOUBLE",
    "output_tokens": "DOUBLE", "mix": [{"share": "DOUBLE", "input_tokens": "DOUBLE", "output_tokens": "DOUBLE"}]},
  "demand": {"unit": "VARCHAR", "mean": "DOUBLE", "peak": "DOUBLE", "growth": "DOUBLE", "headroom": "DOUBLE", "spare_replicas": "INTEGER",
    "cold_starts_per_month": "DOUBLE", "cold_start_s": "DOUBLE", "tokens_per_s_per_user": "DOUBLE"}}') AS plan);

CREATE OR REPLACE TEMP MACRO _candidates(spec) AS TABLE
SELECT generate_subscripts(listed, 1) AS number, unnest(listed) AS given
FROM (SELECT json_transform(json_extract(to_json(spec), 'candidates'), '[{"name": "VARCHAR", "current": "BOOLEAN",
  "curve": "VARCHAR", "where": "JSON", "published": "JSON",
  "stated": {"rate_per_accelerator": "DOUBLE", "model": "VARCHAR", "accelerator": "VARCHAR", "engine": "VARCHAR"},
  "api": {"model": "VARCHAR", "input_price_per_million": "DOUBLE", "output_price_per_million": "DOUBLE", "useful_share": "DOUBLE"},
  "accelerators_per_replica": "INTEGER", "accelerator_hour_price": "DOUBLE",
  "owned": {"purchase_price": "DOUBLE", "depreciation_months": "DOUBLE", "kwh_price": "DOUBLE", "pue": "DOUBLE",
    "power_budget_kw": "DOUBLE", "watts_per_accelerator": "DOUBLE", "accelerators_on_hand": "INTEGER"},
  "outage_cost": "DOUBLE", "migration_cost": "DOUBLE", "risk": "VARCHAR"}]') AS listed);

CREATE OR REPLACE TEMP MACRO _distance(one, other) AS abs(ln(nullif(one, 0) / nullif(other, 0)));

-- What each of our own curves offers: its best point within the SLO, in the workload nearest to the plan's.
CREATE OR REPLACE TEMP MACRO _measured_offers(spec) AS TABLE
WITH offered AS (
  SELECT _choosable.*, number::VARCHAR AS pool
  FROM _choosable JOIN _candidates(spec) ON curve = given.curve WHERE _fits(facts, given."where")
),
offers_judged AS (
  FROM _judged('offered', json_merge_patch(coalesce(json_extract(to_json(spec), '$.workload.slo'), '{}'),
    json_object('timeout_ms', 1000 * json_extract(to_json(spec), '$.workload.timeout_s')::DOUBLE)), 'system')
),
all_options AS (
  SELECT *, "load" = 'offline' OR lower(scenario) = 'offline' AS offline,
    CASE demand_unit WHEN 'tokens_per_s' THEN useful_tokens_per_s_mean WHEN 'tasks_per_s' THEN successful_tasks_per_s_mean
      ELSE if("load" = 'closed', concurrency, mean_concurrency_mean) END / accelerators AS rate,
    avg(coalesce(_distance(input_tokens_per_request, wanted_input), 0) + _distance(output_tokens_per_request, wanted_output))
      OVER (PARTITION BY pool, model, dataset, workload) AS distance,
    CASE WHEN offline AND traffic_kind <> 'offline' THEN 'offline results say nothing of interactive traffic'
      WHEN NOT complete THEN 'no complete point meets the SLO'
      WHEN meets_slo IS NULL THEN 'its reported percentiles cannot show that it meets the SLO'
      WHEN NOT meets_slo THEN 'no measured point meets the SLO' || if(judged_on LIKE '%lack%', '; its requests lack a time or count that a limit needs', '')
      WHEN accelerators IS NULL THEN 'its runs do not say how many accelerators they used; amend them'
      WHEN coalesce(rate, 0) = 0 THEN 'it has no useful rate in ' || demand_unit END AS refusal
  FROM _points('offers_judged', NULL), _needs(spec)
),
options AS (
  FROM all_options QUALIFY row_number() OVER (PARTITION BY pool ORDER BY coalesce(offline AND traffic_kind <> 'offline', false),
    round(distance, 6), refusal IS NOT NULL, meets_slo DESC, rate DESC, point) = 1
),
shapes AS (
  SELECT curve AS other, terms.model AS other_model, sum(input_tokens) / sum(ok_requests + 0 * input_tokens) AS other_input,
    sum(output_tokens) / sum(ok_requests + 0 * output_tokens) AS other_output
  FROM _run_figures WHERE ok_requests > 0 GROUP BY ALL
),
suggested AS (
  SELECT pool, arg_min(format('the nearest measured workload is that of {} ({:.0f} in, {:.0f} out)', other, other_input, other_output),
    (_distance(other_input, wanted_input) + _distance(other_output, wanted_output), other)) AS suggestion
  FROM options JOIN shapes ON other_model IS NOT DISTINCT FROM model AND other <> curve
  WHERE _distance(other_input, wanted_input) + _distance(other_output, wanted_output) < distance - 0.1 GROUP BY pool
)
SELECT pool::INTEGER AS number, 'curve' AS source, curve || ' at ' || point AS basis, model, coalesce(scenario, "load") AS scenario,
  accelerator, engine, accelerators AS measured_accelerators, rate, useful_tokens_per_s_mean / accelerators AS token_rate,
  watts_mean / accelerators AS measured_watts, boundary, verification, availability, simulated, refusal,
  [if(judged_on LIKE 'reported%', 'judged on ' || judged_on, NULL),
    if(NOT _near(input_tokens_per_request, wanted_input, 1.2) OR NOT _near(output_tokens_per_request, wanted_output, 1.2),
      format('measured on {} tokens in and {} out, where the plan has {:.0f} and {:.0f}', coalesce(round(input_tokens_per_request)::BIGINT::VARCHAR, '?'),
        coalesce(round(output_tokens_per_request)::BIGINT::VARCHAR, '?'), wanted_input, wanted_output) || coalesce(', and ' || suggestion, ''), NULL),
    if(demand_unit = 'tasks_per_s' AND NOT _near(requests_per_task, wanted_steps, 1.2),
      format('measured on {:.1f} requests a task, where the plan has {:g}', requests_per_task, wanted_steps), NULL)] AS remarks
FROM options LEFT JOIN suggested USING (pool);

CREATE OR REPLACE TEMP MACRO _published_offers(spec) AS TABLE
SELECT number, 'published' AS source, concat_ws(' ', round, submitter, coalesce(system, platform)) AS basis, model, scenario, accelerator, engine,
  accelerators AS measured_accelerators, result_per_accelerator AS rate, if(units = 'Tokens/s', rate, NULL) AS token_rate,
  metered_watts / accelerators AS measured_watts, if(metered_watts IS NULL, NULL, 'wall') AS boundary,
  'published' AS verification, availability,
  CASE WHEN lower(scenario) = 'offline' AND traffic_kind <> 'offline' THEN 'offline results say nothing of interactive traffic'
    WHEN NOT list_contains(fitting_units, units) THEN format('its results are in {}, and the demand is in {}', units, demand_unit)
    WHEN coalesce(rate, 0) <= 0 THEN 'its row has no count of accelerators' END AS refusal,
  ['not measured under your SLO or workload', if(lower(availability) <> 'available', 'the system is ' || availability || ', not yet available', NULL),
    if(count(DISTINCT model) OVER own > 1, 'rows of several models match; name one', NULL)] AS remarks
FROM _candidates(spec), _needs(spec), published_results AS entry
WHERE given.published IS NOT NULL AND _fits(to_json(entry), json_merge_patch('{"division": "closed"}', given.published))
WINDOW own AS (PARTITION BY number)
-- The plan's own scenario comes first: Interactive has stricter limits than Server.
QUALIFY row_number() OVER (own ORDER BY refusal IS NOT NULL, lower(scenario) <> traffic_kind, rate DESC, basis) = 1;

CREATE OR REPLACE TEMP MACRO _offers(spec) AS TABLE
FROM _measured_offers(spec)
UNION ALL BY NAME FROM _published_offers(spec)
UNION ALL BY NAME
SELECT number, 'stated' AS source, given.stated.model, given.stated.accelerator, given.stated.engine, traffic_kind AS scenario,
  given.stated.rate_per_accelerator AS rate, rate * tokens_per_unit AS token_rate, 'unverified' AS verification,
  ['its rate is stated, not measured'] AS remarks,
  if(tokens_per_unit IS NULL, 'users need demand.tokens_per_s_per_user to become tokens', NULL) AS refusal
FROM _candidates(spec), _needs(spec) WHERE given.stated IS NOT NULL
UNION ALL BY NAME
SELECT number, 'api' AS source, given.api.model, 'managed API' AS engine, traffic_kind AS scenario, 'unverified' AS verification,
  ['not measured under your SLO', if(growth > 0, 'its bill is for today''s mean demand, while the others are sized for growth', NULL)] AS remarks,
  if(tokens_per_unit IS NULL, 'users need demand.tokens_per_s_per_user to become tokens', NULL) AS refusal
FROM _candidates(spec), _needs(spec) WHERE given.api IS NOT NULL;

-- A row per candidate and multiple of the traffic.
CREATE OR REPLACE TEMP MACRO capacity_plan(spec, multiples := [1]) AS TABLE
WITH sized AS (
  SELECT *, coalesce(given."current", false) AS is_current, coalesce(given.accelerators_per_replica, measured_accelerators) AS per_replica,
    coalesce(given.risk, if(is_current, 'low', 'medium')) AS risk,
    coalesce(given.owned.watts_per_accelerator, measured_watts) AS watts,
    CASE WHEN source IS NULL THEN if(given.curve IS NULL, 'no published row matches', 'no run matches')
      WHEN refusal IS NOT NULL THEN refusal
      WHEN given.owned IS NOT NULL AND watts IS NULL THEN 'its power is not measured; give owned.watts_per_accelerator' END AS refused,
    traffic * peak_demand * (1 + growth) AS target,
    -- The tolerance keeps a quotient that is whole on paper from costing a replica.
    if(refused IS NULL, ceil(target / (rate * per_replica * (1 - headroom)) - 1e-9)::BIGINT, NULL) + spares AS replicas,
    replicas * per_replica AS gpus, gpus * 730 + cold_replica_hours * per_replica * (given.owned IS NULL)::INTEGER AS gpu_hours,
    gpus * watts * coalesce(given.owned.pue, 1) / 1000 AS kw,
    traffic * mean_demand * coalesce(tokens_per_unit, token_rate / rate) * 730 * 3600 / 1e6 AS million_tokens,
    CASE WHEN refused IS NOT NULL THEN NULL
      WHEN source = 'api' THEN million_tokens / coalesce(given.api.useful_share, 1)
        * (given.api.output_price_per_million + given.api.input_price_per_million * wanted_input / wanted_output)
      WHEN given.owned IS NULL THEN gpu_hours * given.accelerator_hour_price
      ELSE gpus * given.owned.purchase_price / given.owned.depreciation_months + kw * 730 * given.owned.kwh_price END AS serving_cost,
    serving_cost + coalesce(given.outage_cost, 0) AS monthly_cost,
    coalesce(kw > given.owned.power_budget_kw, false) AS over_budget,
    if(over_budget, NULL, monthly_cost + coalesce(given.migration_cost, 0) / horizon_months) AS score
  FROM _candidates(spec) LEFT JOIN _offers(spec) USING (number), _needs(spec), (SELECT unnest(multiples) AS traffic)
),
weighed AS (
  SELECT *, any_value({cost: monthly_cost, accelerator: accelerator, model: model, on_hand: given.owned.accelerators_on_hand, api: source = 'api'})
      FILTER (is_current) OVER level AS today,
    min(score) OVER level AS lowest, arg_min(given.name, score) OVER level AS cheapest,
    coalesce(score <= lowest * (1 + tie_band) + 1e-9, false) AS in_band
  FROM sized WINDOW level AS (PARTITION BY traffic)
),
ranked AS (
  SELECT *, in_band AND row_number() OVER (PARTITION BY traffic
    ORDER BY in_band DESC, list_position(['low', 'medium', 'high'], risk), is_current DESC, score, number) = 1 AS chosen,
    -- Today's accelerators serve any candidate that runs on their kind.
    if(given.owned IS NULL, 0 * gpus, greatest(0 * gpus, gpus - coalesce(given.owned.accelerators_on_hand,
      if(accelerator IS NOT DISTINCT FROM today.accelerator, today.on_hand, NULL), 0))) AS to_buy,
    today.cost - monthly_cost AS saving
  FROM weighed
),
-- The system with the most accelerators in the demand's units: of the same model, where one is published.
largest AS (
  SELECT number, format('{} {}, {} {}', entry.round, entry.submitter, entry.model, entry.scenario) AS largest_published,
    entry.accelerators AS largest_published_accelerators, entry.result AS largest_published_result
  FROM (FROM sized WHERE traffic = list_min(multiples)) AS own, published_results AS entry
  WHERE list_contains(fitting_units, entry.units) AND entry.division = 'closed' AND entry.accelerators IS NOT NULL
    AND (traffic_kind = 'offline' OR lower(entry.scenario) <> 'offline')
  QUALIFY row_number() OVER (PARTITION BY number ORDER BY contains(regexp_replace(lower(own.model), '[^a-z0-9]', '', 'g'),
    regexp_replace(lower(entry.model), '-99(\.9)?$|[^a-z0-9]', '', 'g')) IS true DESC, entry.accelerators DESC, entry.result DESC) = 1
)
SELECT traffic, given.name AS candidate, is_current AS "current",
  CASE WHEN refused IS NOT NULL THEN 'refused' WHEN chosen THEN 'chosen' WHEN in_band THEN 'tied' ELSE 'dropped' END AS status,
  CASE WHEN NOT chosen THEN NULL WHEN to_buy > 0 THEN 'buy hardware' WHEN is_current THEN 'keep' WHEN source = 'api' THEN 'move to the API'
    WHEN today.api OR accelerator <> today.accelerator THEN 'buy hardware' ELSE 'upgrade the stack' END AS decision,
  CASE WHEN refused IS NOT NULL THEN refused
    WHEN over_budget THEN format('it needs {:.1f} kW, and the power budget is {:g} kW', kw, given.owned.power_budget_kw)
    WHEN NOT in_band THEN coalesce(format('it costs {:.0f}% more than ', 100 * (score / nullif(lowest, 0) - 1)), 'it costs more than ') || cheapest
    WHEN NOT chosen THEN 'it ties on cost, but its risk is no lower'
    WHEN score > lowest THEN format('it is within {:g}% of {}, at no more risk', 100 * tie_band, cheapest)
    ELSE 'it costs least of those that qualify' END AS reason,
  source, basis, model, scenario, accelerator, engine,
  if(refused IS NULL, rate, NULL) AS rate_per_accelerator, demand_unit, if(refused IS NULL, token_rate, NULL) AS tokens_per_s_per_accelerator,
  per_replica AS accelerators_per_replica, replicas, gpus AS accelerators, to_buy AS accelerators_to_buy,
  to_buy * given.owned.purchase_price AS purchase_cost, gpu_hours AS accelerator_hours, serving_cost / gpu_hours AS accelerator_hour_price,
  traffic * mean_demand / (gpus * rate) AS utilization, currency, coalesce(given.outage_cost, 0) AS outage_cost, monthly_cost,
  monthly_cost / million_tokens AS cost_per_million_useful_tokens, kw * 730 AS monthly_kwh,
  if(kw IS NULL, NULL, if(given.owned.watts_per_accelerator IS NULL, boundary, 'assumed') || if(given.owned.pue > 1, ' x pue', '')) AS energy_boundary,
  saving AS monthly_saving, coalesce(given.migration_cost, 0) AS migration_cost,
  if(saving > 0, coalesce(given.migration_cost, 0) / saving, NULL) AS payback_months, horizon_months, risk, verification, availability,
  coalesce(simulated, false) AS simulated, target AS target_demand,
  CASE WHEN (replicas - spares) * per_replica <= 8 THEN 'node' WHEN replicas IS NOT NULL THEN 'fleet' END AS scale,
  largest_published, largest_published_accelerators, largest_published_result, target / largest_published_result AS share_of_largest_published,
  list_filter(if(refused IS NOT NULL, [], remarks || [
    if(model <> today.model, 'another model than today''s, and quality is not compared', NULL),
    if(per_replica <> measured_accelerators, format('measured on {} accelerators, and assumed to scale to {}', measured_accelerators, per_replica), NULL),
    if(given.owned.watts_per_accelerator IS NULL AND boundary IN ('gpu', 'module', 'cpu', 'node_dc'),
      'its power is that of the ' || boundary || ' boundary, so the site draws more', NULL),
    if(cold_start_s > timeout_s AND spares = 0 AND source <> 'api', 'a cold start outlasts the timeout, and no spare covers it', NULL)]),
    lambda remark: remark IS NOT NULL) AS notes
FROM ranked LEFT JOIN largest USING (number) ORDER BY traffic, number;

-- The time range at which Grafana opens a run: its window and a margin, in Unix milliseconds.
CREATE OR REPLACE TEMP VIEW _run_spans AS
SELECT run, (since - margin)::VARCHAR AS from_ms, (since + length + margin)::VARCHAR AS to_ms
FROM (
  SELECT run, coalesce(epoch_ms(operating_points.window_start), 0) AS since,
    coalesce(duration_s * 1000, 0)::BIGINT AS length, length // 20 + 1000 AS margin
  FROM runs LEFT JOIN operating_points USING (run));

-- A point with the limits of its runs, where they agree, and one run to open. `series` names the line that it is drawn on:
-- a curve is one line unless several of its points share a load.
CREATE OR REPLACE TEMP VIEW _curve_points AS
SELECT curves.*, run,
  concat_ws(', ', curves.curve,
    if(count(*) OVER whole > count(DISTINCT load_level) OVER whole AND count(DISTINCT load_level) OVER whole > 1,
      nullif(concat_ws(', ', curves.config, format('{:g} W', curves.power_cap_watts), curves.cache_state), ''), NULL),
    if(curves.simulated AND curves.curve NOT ILIKE '%simulated%', 'simulated', NULL)) AS series,
  if(limits = 'mixed', NULL, slo_ttft_ms) AS slo_ttft_ms,
  if(limits = 'mixed', NULL, slo_tokens_per_s_per_user) AS slo_tokens_per_s_per_user
FROM curves JOIN runs AS first_run ON first_run.run = curves.runs[1]
WINDOW whole AS (PARTITION BY curves.curve, complete);

-- Each complete run against the median of the five before it that differ at most in the stack's version.
CREATE OR REPLACE TEMP VIEW _history AS
WITH placed AS (
  SELECT _headlines.*,
    coalesce(regexp_replace(runs.engine, '[ /:@=-]+v?\d.*', ''), '(none)') AS stack,
    coalesce(runs.engine, '(none)') || if(runs.simulated AND coalesce(runs.engine, '') NOT ILIKE '%simulated%', ' (simulated)', '') AS series,
    coalesce(nullif(concat_ws(', ', system, accelerators || ' × ' || coalesce(accelerator, 'accelerator'), "precision", scenario, dataset, workload,
      "load", 'concurrency ' || runs.concurrency, format('{:g}/s', runs.rate_per_s), config, format('{:g} W', power_cap_watts), cache_state), ''), '(none)') AS setup,
    -- Runs that do not say what they measured are alike only within their curve.
    (runs.model, stack, setup, runs.simulated, if(runs.model IS NULL OR runs.engine IS NULL, curve, NULL), arrivals, streaming,
      slo_ttft_ms, slo_tpot_ms, slo_e2e_ms, slo_task_ms, require_verdict) AS likeness
  FROM _headlines JOIN runs USING (run)
  WHERE runs.state = 'complete' AND runs.ran_at IS NOT NULL)
SELECT * EXCLUDE (likeness),
  output_tokens_per_s / nullif(median(output_tokens_per_s) OVER before, 0) - 1 AS throughput_change,
  ttft_p95_ms / nullif(median(ttft_p95_ms) OVER before, 0) - 1 AS ttft_change,
  wh_per_successful_task / nullif(median(wh_per_successful_task) OVER before_at_boundary, 0) - 1 AS energy_change
FROM placed
WINDOW before AS (PARTITION BY likeness ORDER BY ran_at, run ROWS BETWEEN 5 PRECEDING AND 1 PRECEDING),
  before_at_boundary AS (PARTITION BY likeness, boundary ORDER BY ran_at, run ROWS BETWEEN 5 PRECEDING AND 1 PRECEDING);

-- The lines that fleet_bill sums, so that one computation serves every panel and filter.
CREATE OR REPLACE TEMP VIEW _fleet_days AS
FROM fleet_lines('2000-01-01 00:00:00+00', '2200-01-01 00:00:00+00');
