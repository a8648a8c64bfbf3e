-- `better` is 1 where more is better. A dimension takes each side's `best` point, or is compared at `each` load.
CREATE OR REPLACE TEMP VIEW _dimensions AS
FROM (VALUES
  (1, 'peak throughput', 'output tokens/s', 1, 'best', ${because NEEDS_TOKEN_COUNTS}),
  (2, 'peak throughput per accelerator', 'output tokens/s', 1, 'best', ${because NEEDS_ACCELERATORS}),
  (3, 'throughput at equal load', 'output tokens/s', 1, 'each', ${because NEEDS_TOKEN_COUNTS}),
  (4, 'peak goodput', 'useful tokens/s', 1, 'best', ${because NEEDS_JUDGED_REQUESTS}),
  (5, 'goodput within the SLO', 'useful tokens/s', 1, 'best', ${because NEEDS_JUDGED_REQUESTS}),
  (6, 'success rate', '% of attempts', 1, 'each', ${because NEEDS_REQUEST_COUNTS}),
  (7, 'frontier', 'points beyond the other', 1, 'whole', ${because NEEDS_PER_USER_SPEEDS}),
  (30, 'decode stall in long prefills', 'ms', -1, 'each', ${because NEEDS_CHUNK_GAPS}),
  (31, 'prefix-cache benefit', 'cold / warm TTFT p50', 1, 'each', ${because NEEDS_COLD_AND_WARM}),
  (32, 'single-stream prefill', 'input tokens/s', 1, 'each', ${because NEEDS_SINGLE_STREAM_TTFT}),
  (33, 'single-stream decode', 'output tokens/s', 1, 'each', ${because NEEDS_SINGLE_STREAM_TPOT}),
  (34, 'energy at equal load', 'J per output token', -1, 'each', ${because NEEDS_ENERGY}),
  (35, 'least energy', 'Wh per successful task', -1, 'best', ${because NEEDS_ENERGY_AND_SUCCESSES}),
  (36, 'least cost', 'per million useful tokens', -1, 'best', ${because NEEDS_PRICES})
) AS listed(place, dimension, unit, better, scope, lack)
UNION ALL
SELECT 10 + 4 * i + j, ['TTFT', 'TPOT', 'ITL', 'E2E'][i + 1] || ' ' || ['p50', 'p95', 'p99', 'p99.9'][j + 1],
  'ms', -1, 'each', ${because NOT_MEASURED}
FROM range(4) AS latencies(i), range(4) AS tails(j);

-- `samples` is how many values a run has for each one that the percentile needs; below 1, the tail is only a maximum.
CREATE OR REPLACE TEMP MACRO _measure(at_place, mean, half_width, samples := 1) AS
{place: at_place, value: mean::DOUBLE, ci95: half_width::DOUBLE, thin: coalesce(samples < 1, false)};

CREATE OR REPLACE TEMP MACRO _verdict(a, a_margin, b, b_margin, bounds_overlap, better) AS CASE
  WHEN _alike(a, a_margin, b, b_margin) OR bounds_overlap THEN 'parity'
  WHEN (b - a) * better > 0 THEN 'leads' ELSE 'trails' END;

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

-- A row per paired point of compare_points and dimension, with its value there.
CREATE OR REPLACE TEMP MACRO _measures(points_table, long_prompt_tokens) AS TABLE
WITH matched AS MATERIALIZED (
  SELECT *, ok_requests / repetitions AS n, n * output_tokens_per_request AS gaps,
    -- Both points of a pair go by the name of A's workload.
    first(json_merge_patch(setup,
      '{"concurrency": null, "rate_per_s": null, "config": null, "power_cap_watts": null, "warmup_s": null}'))
      OVER (PARTITION BY pair ORDER BY side) AS family
  FROM query_table(points_table) WHERE pair IS NOT NULL
),
stalled AS (
  SELECT side, pair, avg(stall_ms) AS stall_ms, _ci95(stall_ms) AS stall_ci95
  FROM (SELECT side, pair, unnest(runs) AS run FROM matched) JOIN _stalls('matched', long_prompt_tokens) USING (run)
  GROUP BY side, pair
)
SELECT side, pair, family, curve, point, meets_slo, limits, boundary, boundaries, currency, priced_boundary,
  electricity_only, energy_low_factor, energy_high_factor, shared_meter, repetitions, unnest([
  _measure(1, output_tokens_per_s_mean, output_tokens_per_s_ci95),
  _measure(2, output_tokens_per_s_mean / accelerators, output_tokens_per_s_ci95 / accelerators),
  _measure(3, output_tokens_per_s_mean, output_tokens_per_s_ci95),
  _measure(4, useful_tokens_per_s_mean, useful_tokens_per_s_ci95),
  _measure(5, if(NOT meets_slo, 0, meets_slo::INTEGER * useful_tokens_per_s_mean),
    meets_slo::INTEGER * useful_tokens_per_s_ci95),
  _measure(6, 100 * ok_share_mean, 100 * ok_share_ci95),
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
SELECT *, if(scope = 'best', family, pair::VARCHAR) AS contest
FROM (SELECT *, count(value) OVER (PARTITION BY place, pair) = 2 AS mutual FROM query_table(measures_table))
JOIN _dimensions USING (place)
QUALIFY row_number() OVER (PARTITION BY place, side, contest
  ORDER BY value IS NULL, NOT mutual AND place < 4, place > 34 AND meets_slo IS false, better * value DESC, pair) = 1;

-- A row per contest, with A's value beside B's, and the `refusal` where nothing follows from them.
CREATE OR REPLACE TEMP MACRO _contests(contestants_table) AS TABLE
WITH own AS (FROM query_table(contestants_table))
SELECT place, x.dimension, x.better, x.pair, place IN (34, 35) AS of_energy,
  concat_ws(' ', if(place = 36 AND x.currency = y.currency, x.currency, NULL), x.unit,
    if(of_energy AND x.boundary = y.boundary, 'at ' || x.boundary, NULL)) AS unit,
  x.curve, x.point AS a_point, y.point AS b_point, x.value AS a, y.value AS b,
  _margin(x.ci95, x.repetitions) AS a_margin, _margin(y.ci95, y.repetitions) AS b_margin,
  if(of_energy, a * x.energy_low_factor, NULL) AS a_low, if(of_energy, a * x.energy_high_factor, NULL) AS a_high,
  if(of_energy, b * y.energy_low_factor, NULL) AS b_low, if(of_energy, b * y.energy_high_factor, NULL) AS b_high,
  CASE
    WHEN of_energy AND x.boundary IS DISTINCT FROM y.boundary AND length(x.boundaries) * length(y.boundaries) > 0
      THEN ${because UNLIKE_BOUNDARIES array_to_string(x.boundaries, ', '), array_to_string(y.boundaries, ', ')}
    WHEN place IN (4, 5, 35, 36)
      AND (x.limits = 'mixed' OR list_sort(split(x.limits, ', ')) <> list_sort(split(y.limits, ', ')))
      THEN ${because UNLIKE_LIMITS}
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

-- The comparisons behind the scorecard, over the points of compare_points.
CREATE OR REPLACE TEMP MACRO _cells(points_table, long_prompt_tokens) AS TABLE
WITH measures AS MATERIALIZED (FROM _measures(points_table, long_prompt_tokens)),
contestants AS NOT MATERIALIZED (FROM _contestants('measures'))
SELECT *, 100 * (b / nullif(a, 0) - 1) AS change_pct, a_margin + b_margin IS NULL AS unrepeated,
  if(refusal IS NULL, _verdict(a, a_margin, b, b_margin, a_low <= b_high AND b_low <= a_high, better), 'no claim')
    AS verdict,
  if(verdict = 'trails', coalesce(abs(change_pct), 100), NULL) AS regression_pct
FROM _contests('contestants');

-- B against A, a row per dimension and load.
CREATE OR REPLACE TEMP MACRO compare_loads(
  choice_a, choice_b, slo := NULL, at_boundary := NULL, long_prompt_tokens := 2048) AS TABLE
WITH compared AS (FROM compare_points(choice_a, choice_b, slo := slo, at_boundary := at_boundary))
SELECT dimension, unit, curve, a_point, b_point, a, b, a_margin, b_margin, change_pct, verdict, unrepeated,
  regression_pct, coalesce(refusal.words, caveat.words) AS note, coalesce(refusal.code, caveat.code) AS note_code
FROM _cells('compared', long_prompt_tokens) WHERE coalesce(a, b) IS NOT NULL ORDER BY place, pair;

CREATE OR REPLACE TEMP MACRO _geometric_mean(x) AS
if(min(x) = 0, 0, if(count(x) = 1, min(x), exp(avg(ln(nullif(x, 0))))));

-- A row per dimension, over its cells that could be compared, or else over the rest.
-- Over several loads the means are geometric, so that each load weighs alike.
CREATE OR REPLACE TEMP MACRO _dimension_means(cells_table) AS TABLE
SELECT place, min(unit) AS measured_in, count(*) AS compared_at,
  -- Costs in several currencies have no mean.
  if(count(DISTINCT unit) > 1, ${because SEVERAL_CURRENCIES}, min(refusal)) AS refused,
  _geometric_mean(a) AS mean_a, _geometric_mean(b) AS mean_b,
  mean_a * sqrt(sum((a_margin / nullif(a, 0)) ** 2)) / count(*) AS margin_a,
  mean_b * sqrt(sum((b_margin / nullif(b, 0)) ** 2)) / count(*) AS margin_b,
  _geometric_mean(a_low) <= _geometric_mean(b_high) AND _geometric_mean(b_low) <= _geometric_mean(a_high)
    AS bounds_overlap,
  bool_or(unrepeated) AS unrepeated, max(regression_pct) AS worst_regression_pct,
  arg_max(b_point, regression_pct) AS worst_point, min(caveat) AS caveat,
  concat_ws(', ', 'leads at ' || nullif(count(*) FILTER (verdict = 'leads'), 0),
    'parity at ' || nullif(count(*) FILTER (verdict = 'parity'), 0),
    'trails at ' || nullif(count(*) FILTER (verdict = 'trails'), 0)) AS tally,
  CASE WHEN count(*) > 1 THEN ${because AT_SEVERAL_LOADS tally, count(*)}
    WHEN min(a_point) = min(b_point) THEN ${because AT_ONE_POINT min(a_point)}
    ELSE ${because AT_TWO_POINTS min(a_point), min(b_point)} END AS detail
FROM (
  FROM query_table(cells_table)
  QUALIFY rank() OVER (PARTITION BY place ORDER BY refusal IS NOT NULL, a + b IS NULL) = 1)
GROUP BY place;

-- How many points of each side lie beyond the other's frontier.
-- A point does if no point of the other side is as good in both throughput and per-user speed.
CREATE OR REPLACE TEMP MACRO _frontier_score(points_table) AS TABLE
WITH placed AS (
  SELECT side, pair, output_tokens_per_s_mean AS rate, _margin(output_tokens_per_s_ci95, repetitions) AS rate_margin,
    tokens_per_s_per_user_mean AS per_user, _margin(tokens_per_s_per_user_ci95, repetitions) AS per_user_margin,
    first([model, dataset, workload, cache_state, accelerator]) OVER (PARTITION BY pair ORDER BY side) AS family
  FROM query_table(points_table) WHERE pair IS NOT NULL QUALIFY count(rate + per_user) OVER (PARTITION BY pair) = 2
),
beyond AS (
  SELECT one.side, bool_or(one.rate_margin IS NULL) AS single, NOT bool_or(
    (other.rate >= one.rate OR _alike(one.rate, one.rate_margin, other.rate, other.rate_margin))
    AND (other.per_user >= one.per_user
      OR _alike(one.per_user, one.per_user_margin, other.per_user, other.per_user_margin))) AS ahead
  FROM placed AS one JOIN placed AS other ON one.side <> other.side AND one.family IS NOT DISTINCT FROM other.family
  GROUP BY one.side, one.pair
)
SELECT 7 AS place, count(*) FILTER (ahead AND side = 'A') AS mean_a, count(*) FILTER (ahead AND side = 'B') AS mean_b,
  count(*) // 2 AS compared_at, bool_or(single) AS unrepeated,
  if(mean_a * mean_b > 0, ${because FRONTIERS_CROSS}, NULL) AS refused,
  CASE WHEN mean_a * mean_b > 0 THEN NULL WHEN mean_b > 0 THEN 'leads' WHEN mean_a > 0 THEN 'trails'
    ELSE 'parity' END AS outcome
FROM beyond HAVING count(*) > 0;

-- B against A, a row per dimension.
CREATE OR REPLACE TEMP MACRO compare_scorecard(
  choice_a, choice_b, slo := NULL, at_boundary := NULL, long_prompt_tokens := 2048) AS TABLE
WITH compared AS MATERIALIZED (FROM compare_points(choice_a, choice_b, slo := slo, at_boundary := at_boundary)),
cells AS (FROM _cells('compared', long_prompt_tokens)),
scores AS (
  SELECT *, if(refused IS NULL, _verdict(mean_a, margin_a, mean_b, margin_b, bounds_overlap, better), NULL) AS outcome
  FROM _dimension_means('cells') JOIN (SELECT place, better FROM _dimensions) USING (place)
  UNION ALL BY NAME FROM _frontier_score('compared')
),
explained AS (
  SELECT *, coalesce(refused, (
    SELECT ${because NO_POINTS_MATCH arg_min(left_out, left_out_code)} FROM compared
    HAVING count(pair) = 0 AND count(*) > 0), lack) AS why_not
  FROM _dimensions LEFT JOIN scores USING (place)
)
SELECT dimension, coalesce(measured_in, unit) AS unit, mean_a AS a, mean_b AS b,
  if(outcome IS NULL OR scope = 'whole', NULL, 100 * (mean_b / nullif(mean_a, 0) - 1)) AS change_pct,
  coalesce(outcome, 'no claim') AS verdict, if(outcome IS NULL, NULL, unrepeated) AS unrepeated,
  if(outcome IS NULL, 0, compared_at) AS compared_at, worst_regression_pct, worst_point,
  if(outcome IS NULL, why_not.words, detail.words || coalesce('; ' || caveat.words, '')) AS note,
  if(outcome IS NULL, why_not.code, coalesce(caveat.code, detail.code)) AS note_code
FROM explained ORDER BY place;
