-- `better` is 1 where more is better. A dimension takes each side's `best` point, or is compared at `each` load.
-- A gate knows it by its `metric`.
CREATE OR REPLACE TEMP VIEW _dimensions AS
FROM (VALUES
  (1, 'peak throughput', 'output tokens/s', 1, 'best', ${because NEEDS_TOKEN_COUNTS}, NULL),
  (2, 'peak throughput per accelerator', 'output tokens/s', 1, 'best', ${because NEEDS_ACCELERATORS}, NULL),
  (3, 'throughput at equal load', 'output tokens/s', 1, 'each', ${because NEEDS_TOKEN_COUNTS}, 'output_tokens_per_s'),
  (4, 'peak goodput', 'useful tokens/s', 1, 'best', ${because NEEDS_JUDGED_REQUESTS}, NULL),
  (5, 'goodput within the SLO', 'useful tokens/s', 1, 'best', ${because NEEDS_JUDGED_REQUESTS}, NULL),
  (6, 'success rate', '% of attempts', 1, 'each', ${because NEEDS_REQUEST_COUNTS}, 'ok_share'),
  (7, 'frontier', 'points beyond the other', 1, 'whole', ${because NEEDS_PER_USER_SPEEDS}, NULL),
  (8, 'goodput at equal load', 'useful tokens/s', 1, 'each', ${because NEEDS_JUDGED_REQUESTS}, 'useful_tokens_per_s'),
  (30, 'decode stall in long prefills', 'ms', -1, 'each', ${because NEEDS_CHUNK_GAPS}, NULL),
  (31, 'prefix-cache benefit', 'cold / warm TTFT p50', 1, 'each', ${because NEEDS_COLD_AND_WARM}, NULL),
  (32, 'single-stream prefill', 'input tokens/s', 1, 'each', ${because NEEDS_SINGLE_STREAM_TTFT}, NULL),
  (33, 'single-stream decode', 'output tokens/s', 1, 'each', ${because NEEDS_SINGLE_STREAM_TPOT}, NULL),
  (34, 'energy at equal load', 'J per output token', -1, 'each', ${because NEEDS_ENERGY}, 'joules_per_output_token'),
  (35, 'least energy', 'Wh per successful task', -1, 'best', ${because NEEDS_ENERGY_AND_SUCCESSES},
    'wh_per_successful_task'),
  (36, 'least cost', 'per million useful tokens', -1, 'best', ${because NEEDS_PRICES}, 'cost_per_million_useful_tokens')
) AS listed(place, dimension, unit, better, scope, lack, metric)
UNION ALL
SELECT 10 + 4 * i + j, ['TTFT', 'TPOT', 'ITL', 'E2E'][i + 1] || ' ' || ['p50', 'p95', 'p99', 'p99.9'][j + 1] AS named,
  'ms', -1, 'each', ${because NOT_MEASURED}, lower(named).replace(' ', '_').replace('.', '') || '_ms'
FROM range(4) AS latencies(i), range(4) AS tails(j);

-- Gives the points of compare_points their `family`: one system's points of one workload. Both points of a pair go by
-- A's. Most tools do not name their workload, so a wide gap in token lengths parts families too.
CREATE OR REPLACE TEMP MACRO _in_families(points_table) AS TABLE
WITH keyed AS (
  SELECT side, runs, complete, first({inputs: input_tokens_per_request, outputs: output_tokens_per_request,
    gap: if(coalesce(workload, dataset) IS NULL, 1.5, 2),
    keys: [workload, dataset, model, scenario, cache_state || ' cache', if(streaming = 'false', 'not streamed', NULL),
      "load" || ' load', accelerators || ' x ' || coalesce(accelerator, 'accelerator'), system, "precision", engine,
      curve]}) OVER (PARTITION BY coalesce(pair::VARCHAR, side || runs[1]) ORDER BY side) AS work
  FROM query_table(points_table)
),
input_gaps AS (
  SELECT *, work.inputs > work.gap * lag(work.inputs) OVER (PARTITION BY work.keys ORDER BY work.inputs) AS longer_in
  FROM keyed
),
input_bands AS (
  SELECT *, count(*) FILTER (longer_in) OVER (PARTITION BY work.keys ORDER BY work.inputs) AS input_band FROM input_gaps
),
output_gaps AS (
  SELECT *, work.outputs > work.gap * lag(nullif(work.outputs, 0))
    OVER (PARTITION BY work.keys, input_band ORDER BY work.outputs) AS longer_out
  FROM input_bands
),
banded AS MATERIALIZED (
  SELECT *, to_json((work.keys, input_band, count(*) FILTER (longer_out)
    OVER (PARTITION BY work.keys, input_band ORDER BY work.outputs)))::VARCHAR AS family
  FROM output_gaps
),
families AS (
  SELECT family, any_value(work.keys) AS keys,
    format('{:.0f} tokens in, {:.0f} out', coalesce(avg(work.inputs), 0), coalesce(avg(work.outputs), 0)) AS lengths
  FROM banded WHERE side = 'A' AND complete GROUP BY family
),
-- A name has the keys that differ, then the lengths if those do not tell it apart, and the curve as a last resort.
told_apart AS (
  SELECT *, nullif(array_to_string([keys[i] FOR i IN range(1, 12)
    IF list_bool_or([other[i] IS DISTINCT FROM keys[i] FOR other IN all_keys])], ', '), '') AS by_keys
  FROM families, (SELECT list(keys) AS all_keys FROM families)
),
names AS (
  SELECT family, CASE WHEN length(all_keys) = 1 THEN NULL
    WHEN by_keys IS NOT NULL AND count(*) OVER (PARTITION BY by_keys) = 1 THEN by_keys
    ELSE concat_ws(', ', by_keys, lengths, if(count(*) OVER (PARTITION BY by_keys, lengths) > 1, keys[12], NULL))
    END AS workload_name
  FROM told_apart
)
SELECT *,
  meets_slo AND NOT _overloaded("load", rate_per_s, tasks_per_s, tasks) AS sustains_slo
-- No comparison looks at the extremes of repetitions, and each column takes time in every step.
FROM (SELECT COLUMNS(lambda name: NOT regexp_matches(name, '_(min|max)$')) FROM query_table(points_table))
JOIN (SELECT side, runs, family FROM banded) USING (side, runs) LEFT JOIN names USING (family);

-- `samples` is how many values a run has for each one that the percentile needs; below 1, the tail is only a maximum.
CREATE OR REPLACE TEMP MACRO _measure(at_place, mean, half_width, samples := 1) AS
{place: at_place, value: mean::DOUBLE, ci95: half_width::DOUBLE, thin: coalesce(samples < 1, false)};

-- For each warm point, TTFT p50 of its cold twin over its own.
CREATE OR REPLACE TEMP MACRO _cache_benefits(points_table) AS TABLE
WITH own AS (FROM query_table(points_table))
SELECT side, warm.pair, cold.ttft_p50_ms_mean / nullif(warm.ttft_p50_ms_mean, 0) AS benefit,
  benefit * sqrt((cold.ttft_p50_ms_ci95 / cold.ttft_p50_ms_mean) ** 2
    + (warm.ttft_p50_ms_ci95 / warm.ttft_p50_ms_mean) ** 2) AS benefit_ci95
FROM own AS warm JOIN own AS cold USING (side)
WHERE warm.cache_state = 'warm' AND cold.cache_state = 'cold'
  AND list_has_all(['cache_state', 'curve', 'warmup_s'], _differing(warm.setup, cold.setup))
QUALIFY row_number() OVER (PARTITION BY side, warm.pair ORDER BY cold.curve = warm.curve DESC, cold.pair) = 1;

-- A row per paired point of _in_families and dimension, with its value there.
CREATE OR REPLACE TEMP MACRO _measures(points_table, long_prompt_tokens) AS TABLE
WITH matched AS MATERIALIZED (
  SELECT *, ok_requests / repetitions AS n, n * output_tokens_per_request AS gaps
  FROM query_table(points_table) WHERE pair IS NOT NULL
),
stalled AS (
  SELECT side, pair, avg(stall_ms) AS stall_ms, _ci95(stall_ms) AS stall_ci95
  FROM (SELECT side, pair, unnest(runs) AS run FROM matched) JOIN _stalls('matched', long_prompt_tokens) USING (run)
  GROUP BY side, pair
)
SELECT side, pair, family, workload_name, curve, point, sustains_slo AS meets_slo, limits, boundary, boundaries,
  currency, priced_boundary, electricity_only, energy_low_factor, energy_high_factor, meter_tolerance, shared_meter,
  (setup ->> 'hosts') || coalesce(setup ->> 'gpus', '') AS meter, runs[1] AS first_run,
  repetitions, metered_repetitions, priced_repetitions, unnest([
  _measure(1, output_tokens_per_s_mean, output_tokens_per_s_ci95),
  _measure(2, output_tokens_per_s_mean / accelerators, output_tokens_per_s_ci95 / accelerators),
  _measure(3, output_tokens_per_s_mean, output_tokens_per_s_ci95),
  _measure(4, useful_tokens_per_s_mean, useful_tokens_per_s_ci95),
  _measure(5, if(NOT sustains_slo, 0, sustains_slo::INTEGER * useful_tokens_per_s_mean),
    sustains_slo::INTEGER * useful_tokens_per_s_ci95),
  _measure(6, 100 * ok_share_mean, 100 * ok_share_ci95),
  _measure(8, useful_tokens_per_s_mean, useful_tokens_per_s_ci95),
  _measure(10, ttft_p50_ms_mean, ttft_p50_ms_ci95), _measure(11, ttft_p95_ms_mean, ttft_p95_ms_ci95),
  _measure(12, ttft_p99_ms_mean, ttft_p99_ms_ci95, samples := n / 100),
  _measure(13, ttft_p999_ms_mean, ttft_p999_ms_ci95, samples := n / 1000),
  _measure(14, tpot_p50_ms_mean, tpot_p50_ms_ci95), _measure(15, tpot_p95_ms_mean, tpot_p95_ms_ci95),
  _measure(16, tpot_p99_ms_mean, tpot_p99_ms_ci95, samples := n / 100),
  _measure(17, tpot_p999_ms_mean, tpot_p999_ms_ci95, samples := n / 1000),
  _measure(18, itl_p50_ms_mean, itl_p50_ms_ci95), _measure(19, itl_p95_ms_mean, itl_p95_ms_ci95),
  _measure(20, itl_p99_ms_mean, itl_p99_ms_ci95, samples := gaps / 100),
  _measure(21, itl_p999_ms_mean, itl_p999_ms_ci95, samples := gaps / 1000),
  _measure(22, e2e_p50_ms_mean, e2e_p50_ms_ci95), _measure(23, e2e_p95_ms_mean, e2e_p95_ms_ci95),
  _measure(24, e2e_p99_ms_mean, e2e_p99_ms_ci95, samples := n / 100),
  _measure(25, e2e_p999_ms_mean, e2e_p999_ms_ci95, samples := n / 1000),
  _measure(30, stall_ms, stall_ci95), _measure(31, benefit, benefit_ci95),
  _measure(32, if(concurrency = 1 AND cache_state IS DISTINCT FROM 'warm', prefill_tokens_per_s_mean, NULL),
    prefill_tokens_per_s_ci95),
  _measure(33, if(concurrency = 1, tokens_per_s_per_user_tpot_p50_mean, NULL), tokens_per_s_per_user_tpot_p50_ci95),
  _measure(34, joules_per_output_token_mean, joules_per_output_token_ci95),
  _measure(35, wh_per_successful_task_mean, wh_per_successful_task_ci95),
  _measure(36, cost_per_million_useful_tokens_mean, cost_per_million_useful_tokens_ci95)], recursive := true)
FROM matched LEFT JOIN stalled USING (side, pair) LEFT JOIN _cache_benefits('matched') USING (side, pair);

-- Each side's measure in each `contest`: a load, or for a best point a whole workload.
-- A best point is taken among the loads that both sides have a figure for; energy and cost, within the SLO if possible.
CREATE OR REPLACE TEMP MACRO _contestants(measures_table) AS TABLE
SELECT *, if(scope = 'best', family, pair::VARCHAR) AS contest,
  CASE WHEN place IN (34, 35) THEN metered_repetitions WHEN place = 36 THEN priced_repetitions ELSE repetitions END
    AS counted
FROM (SELECT *, count(value) OVER (PARTITION BY place, pair) = 2 AS mutual FROM query_table(measures_table))
JOIN _dimensions USING (place)
QUALIFY row_number() OVER (PARTITION BY place, side, contest
  ORDER BY value IS NULL, NOT mutual AND place < 4, place > 34 AND meets_slo IS false, better * value DESC, pair) = 1;

-- The best figures among each side's points that have no pair. A point is `lost` if an ambiguous match has taken its
-- whole load out of the comparison. `work` is what it shares with the contests that it might have won.
CREATE OR REPLACE TEMP MACRO _sidelined(points_table) AS TABLE
SELECT side, curve, point, lost, left_out, left_out_code, unnest([1, 2, 4, 5, 35, 36]) AS place,
  unnest([output_tokens_per_s_mean, output_tokens_per_s_mean / accelerators, useful_tokens_per_s_mean,
    if(sustains_slo, useful_tokens_per_s_mean, NULL), if(sustains_slo, wh_per_successful_task_mean, NULL),
    if(sustains_slo, cost_per_million_useful_tokens_mean, NULL)]) AS value, work
FROM (
  SELECT *, [model, dataset, workload, scenario, cache_state, "load"] AS work, left_out_code = ${code AMBIGUOUS_MATCH}
    AND count(pair) OVER (PARTITION BY side, work, concurrency, rate_per_s) = 0 AS lost
  FROM query_table(points_table))
WHERE pair IS NULL AND comparable;

-- Gives a best point the `rival` that would have beaten it, had it been compared: a lost point, or any point within
-- the SLO where no compared one is.
CREATE OR REPLACE TEMP MACRO _with_rivals(contestants_table, points_table) AS TABLE
SELECT own.*, rival
FROM query_table(contestants_table) AS own LEFT JOIN (
  SELECT best.side, best.place, contest,
    arg_max({point: other.point, why: other.left_out}, (better * other.value, other.point)) AS rival
  FROM query_table(contestants_table) AS best
  JOIN query_table(points_table) AS its ON its.side = best.side AND its.pair = best.pair
  JOIN _sidelined(points_table) AS other ON other.side = best.side AND other.place = best.place
    AND other.work = [its.model, its.dataset, its.workload, its.scenario, its.cache_state, its."load"]
  WHERE other.value IS NOT NULL AND if(best.place >= 5 AND best.meets_slo IS false, lost OR best.place = 5,
    lost AND better * (other.value - best.value) > 0)
  GROUP BY ALL) USING (side, place, contest);

-- A row per contest, with A's value beside B's, and the `refusal` where nothing follows from them.
CREATE OR REPLACE TEMP MACRO _contests(contestants_table) AS TABLE
WITH own AS (FROM query_table(contestants_table))
SELECT place, x.dimension, x.metric, x.better, x.pair, x.family, x.workload_name, place IN (34, 35) AS of_energy,
  concat_ws(' ', if(place = 36 AND x.currency = y.currency, x.currency, NULL), x.unit,
    if(of_energy AND x.boundary = y.boundary, 'at ' || x.boundary, NULL)) AS unit,
  x.curve, x.point AS a_point, y.point AS b_point, x.first_run AS a_run, y.first_run AS b_run,
  coalesce(x.rival, y.rival) IS NOT NULL OR place IN (4, 5, 8) AND x.value + y.value = 0 AS void,
  if(void, NULL, x.value) AS a, if(void, NULL, y.value) AS b,
  x.ci95 AS a_ci95, y.ci95 AS b_ci95, x.counted AS a_runs, y.counted AS b_runs, x.thin,
  x.meets_slo AND x.limits <> '' AS a_within_limits, if(of_energy, x.boundary, NULL) AS boundary,
  if(x.meter = y.meter, x.meter_tolerance, 0) AS common_tolerance,
  if(of_energy, a * x.energy_low_factor, NULL) AS a_low, if(of_energy, a * x.energy_high_factor, NULL) AS a_high,
  if(of_energy, b * y.energy_low_factor, NULL) AS b_low, if(of_energy, b * y.energy_high_factor, NULL) AS b_high,
  CASE
    WHEN of_energy AND x.boundary IS DISTINCT FROM y.boundary AND length(x.boundaries) * length(y.boundaries) > 0
      THEN ${because UNLIKE_BOUNDARIES array_to_string(x.boundaries, ', '), array_to_string(y.boundaries, ', ')}
    WHEN place IN (4, 5, 8, 35, 36)
      AND (x.limits = 'mixed' OR list_sort(split(x.limits, ', ')) <> list_sort(split(y.limits, ', ')))
      THEN ${because UNLIKE_LIMITS}
    WHEN coalesce(x.rival, y.rival) IS NOT NULL THEN ${because BEST_POINT_LEFT_OUT
      if(x.rival IS NULL, 'B', 'A'), coalesce(x.rival, y.rival).point, coalesce(x.rival, y.rival).why}
    WHEN void THEN ${because NEITHER_HAS_ANY}
    WHEN place = 8 AND x.meets_slo IS false THEN ${because BASELINE_MISSES_SLO}
    WHEN a + b IS NULL THEN x.lack
    WHEN of_energy AND (x.shared_meter OR y.shared_meter) THEN ${because ANOTHER_RUN_ON_METER}
    WHEN place = 36 AND x.currency IS DISTINCT FROM y.currency
      THEN ${because UNLIKE_CURRENCIES coalesce(x.currency, 'none'), coalesce(y.currency, 'none')}
    WHEN place = 36 AND x.priced_boundary <> y.priced_boundary
      THEN ${because ELECTRICITY_BOUNDARIES_DIFFER x.priced_boundary, y.priced_boundary}
    WHEN place = 36 AND (x.electricity_only IS true) <> (y.electricity_only IS true)
      THEN ${because ONE_PRICES_ONLY_ELECTRICITY}
    WHEN place > 34 AND (x.meets_slo IS false) <> (y.meets_slo IS false) THEN ${because ONLY_ONE_MEETS_SLO}
    WHEN a = 0 AND b = 0 THEN ${because NEITHER_HAS_ANY}
    WHEN x.thin OR y.thin THEN ${because TOO_FEW_FOR_TAIL} END AS refusal,
  if(place > 34 AND x.meets_slo IS false, ${because NEITHER_MEETS_SLO}, NULL) AS caveat
FROM own AS x JOIN own AS y USING (place, contest) WHERE x.side = 'A' AND y.side = 'B';
