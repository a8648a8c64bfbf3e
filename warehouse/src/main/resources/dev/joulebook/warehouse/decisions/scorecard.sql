-- Is B better or worse by more than the noise and the energy bounds? NULL if neither.
CREATE OR REPLACE TEMP MACRO _direction(a, a_margin, b, b_margin, bounds_overlap, better) AS CASE
  WHEN _alike(a, a_margin, b, b_margin) OR bounds_overlap THEN NULL
  WHEN (b - a) * better > 0 THEN 'leads' ELSE 'trails' END;

-- The one rule behind the scorecard's words and the gate's. Under a gate (`strict`), B trails only where it would
-- fail, and is at parity or leads only where it would pass. Without one, any clear difference is named, and parity
-- takes evidence that the two are `close` in both directions.
CREATE OR REPLACE TEMP MACRO _verdict(outcome, direction, close, strict) AS CASE
  WHEN outcome = 'fail' THEN 'trails'
  WHEN strict THEN if(outcome = 'pass', if(direction = 'leads', 'leads', 'parity'), 'inconclusive')
  ELSE coalesce(direction, if(outcome = 'pass' AND close, 'parity', 'inconclusive')) END;

-- The comparisons behind the scorecard and the gate, over the points of _in_families.
CREATE OR REPLACE TEMP MACRO _cells(points_table, long_prompt_tokens, gate) AS TABLE
WITH measures AS MATERIALIZED (FROM _measures(points_table, long_prompt_tokens)),
chosen_best AS MATERIALIZED (FROM _contestants('measures')),
contestants AS MATERIALIZED (FROM _with_rivals('chosen_best', points_table)),
contests AS (
  SELECT own.*, past_noise, past_runs, past_freedom,
    -- A gate takes one meter to err alike on both sides.
    if(of_energy, 100 * greatest(greatest(b_high - b + a - a_low, b - b_low + a_high - a)
      - if(gate IS NULL, 0, common_tolerance * (a + b)), 0) / nullif(a, 0), 0) AS slack_pct
  FROM _contests('contestants') AS own LEFT JOIN _past_noise(points_table) AS past
    ON past.pair = own.pair AND past_boundary IS NOT DISTINCT FROM boundary AND past.metric = CASE
      WHEN place < 3 THEN 'output_tokens_per_s' WHEN place IN (4, 5) THEN 'useful_tokens_per_s' ELSE own.metric END
),
noisy AS (FROM _with_noise('contests')),
limited AS (FROM _with_thresholds('noisy', gate))
SELECT *, 100 * (b / nullif(a, 0) - 1) AS change_pct, least(a_runs, b_runs) = 1 AS unrepeated,
  _direction(a, a_margin, b, b_margin, a_low <= b_high AND b_low <= a_high, better) AS direction,
  _t_tail(greatest(threshold_pct + loss_pct - slack_pct, 0) / (error_pct + 1e-12), greatest(freedom, 1)) <= 0.05
    AS close,
  CASE WHEN refusal IS NOT NULL THEN 'no claim'
    -- Nothing is a percentage of 0.
    WHEN a = 0 THEN coalesce(direction, 'inconclusive')
    ELSE _verdict(outcome, direction, close, strict) END AS verdict,
  if(verdict = 'trails', coalesce(abs(change_pct), 100), NULL) AS regression_pct
FROM _weighed('limited');

-- B against A, a row per dimension and load.
CREATE OR REPLACE TEMP MACRO compare_loads(
  choice_a, choice_b, slo := NULL, at_boundary := NULL, long_prompt_tokens := 2048, gate := NULL) AS TABLE
WITH paired AS (FROM compare_points(choice_a, choice_b, slo := slo, at_boundary := at_boundary)),
compared AS MATERIALIZED (FROM _in_families('paired'))
SELECT dimension, unit, curve, a_point, b_point, a, b, a_margin, b_margin, change_pct, verdict, unrepeated,
  regression_pct, coalesce(refusal.words, caveat.words) AS note, coalesce(refusal.code, caveat.code) AS note_code,
  workload_name AS workload
FROM _cells('compared', long_prompt_tokens, gate) WHERE coalesce(a, b) IS NOT NULL ORDER BY place, pair;

-- A row for each comparison that a gate decides on, and for each point that stands in its way. The gate passes if
-- there are rows and all of them pass.
CREATE OR REPLACE TEMP MACRO compare_gate(
  choice_a, choice_b, slo := NULL, at_boundary := NULL, gate := 5) AS TABLE
WITH paired AS (FROM compare_points(choice_a, choice_b, slo := slo, at_boundary := at_boundary)),
compared AS MATERIALIZED (FROM _in_families('paired')),
decided AS (
  SELECT * REPLACE (if(a = 0 AND verdict = 'leads', 'pass', outcome) AS outcome),
    coalesce(refusal, if(outcome = 'inconclusive' AND room_pct <= 0 AND slack_pct > 0,
      ${because METERS_TOO_COARSE slack_pct}, assumption)) AS remark,
    if(refusal IS NULL, error_pct, NULL) AS known_error_pct, greatest(freedom, 1) AS known_freedom
  -- Stalls are not gated, so no prompt counts as long.
  FROM _cells('compared', NULL, gate) WHERE gated
)
SELECT * EXCLUDE (place, pair) FROM (
  SELECT place, pair, metric, dimension, workload_name AS workload, b_point AS point, unit, a, b, a_runs, b_runs,
    change_pct, threshold_pct, loss_pct,
    loss_pct - slack_pct - known_error_pct * _t_beyond(0.05 / comparisons, known_freedom) AS least_loss_pct,
    loss_pct + slack_pct + known_error_pct * _t_beyond(0.05, known_freedom) AS most_loss_pct,
    comparisons, verdict, outcome AS gate_verdict,
    -- Unknown noise is taken as 1%.
    if(outcome = 'inconclusive' AND refusal IS NULL, _repetitions_needed(room_pct, coalesce(a_noise_pct, 1),
      coalesce(b_noise_pct, 1), 0.05 / if(loss_pct > threshold_pct, comparisons, 1),
      least(a_runs, b_runs)), NULL) AS repetitions_needed,
    remark.words AS note, remark.code AS note_code
  FROM decided
  UNION ALL BY NAME
  SELECT 0 AS place, 'points of the baseline' AS dimension, workload_name AS workload, point, outcome AS gate_verdict,
    if(outcome = 'fail', 'trails', outcome) AS verdict, ${words POINT_LEFT_OUT side, left_out} AS note,
    left_out_code AS note_code
  FROM _gaps('compared'))
ORDER BY place, workload, pair, point;

CREATE OR REPLACE TEMP MACRO _geometric_mean(x) AS
if(min(x) = 0, 0, if(count(x) = 1, min(x), exp(avg(ln(nullif(x, 0))))));

-- A row per dimension and workload, over its cells that could be compared, or else over the rest.
-- Over several loads the means are geometric, so that each load weighs alike, and the outcome is the worst.
CREATE OR REPLACE TEMP MACRO _dimension_means(cells_table) AS TABLE
SELECT place, family, workload_name, better, strict, min(unit) AS measured_in, count(*) AS compared_at,
  -- Costs in several currencies have no mean.
  if(count(DISTINCT unit) > 1, ${because SEVERAL_CURRENCIES}, min(refusal)) AS refused,
  _geometric_mean(a) AS mean_a, _geometric_mean(b) AS mean_b,
  mean_a * sqrt(sum((a_margin / nullif(a, 0)) ** 2)) / count(*) AS margin_a,
  mean_b * sqrt(sum((b_margin / nullif(b, 0)) ** 2)) / count(*) AS margin_b,
  _geometric_mean(a_low) <= _geometric_mean(b_high) AND _geometric_mean(b_low) <= _geometric_mean(a_high)
    AS bounds_overlap,
  -- In the alphabet too, fail comes before inconclusive, and that before pass.
  min(if(a = 0 AND verdict = 'leads', 'pass', outcome)) AS worst_outcome, bool_and(close IS true) AS all_close,
  any_value(gate_outcome) AS gate_verdict, bool_or(unrepeated) AS unrepeated,
  max(regression_pct) AS worst_regression_pct, arg_max(b_point, regression_pct) AS worst_point, min(caveat) AS caveat,
  min(a_run) AS a_run, min(b_run) AS b_run,
  concat_ws(', ', 'leads at ' || nullif(count(*) FILTER (verdict = 'leads'), 0),
    'parity at ' || nullif(count(*) FILTER (verdict = 'parity'), 0),
    'inconclusive at ' || nullif(count(*) FILTER (verdict = 'inconclusive'), 0),
    'trails at ' || nullif(count(*) FILTER (verdict = 'trails'), 0)) AS tally,
  CASE WHEN count(*) > 1 THEN ${because AT_SEVERAL_LOADS tally, count(*)}
    WHEN min(a_point) = min(b_point) THEN ${because AT_ONE_POINT min(a_point)}
    ELSE ${because AT_TWO_POINTS min(a_point), min(b_point)} END AS detail
FROM (
  SELECT *, min(if(a = 0 AND verdict = 'leads', 'pass', outcome)) FILTER (gated) OVER (PARTITION BY place, family)
    AS gate_outcome
  FROM query_table(cells_table)
  -- Where a gate looks at some loads only, so does the row.
  QUALIFY rank() OVER (PARTITION BY place, family ORDER BY NOT gated, refusal IS NOT NULL, a + b IS NULL) = 1)
GROUP BY place, family, workload_name, better, strict;

-- How many points of each side lie beyond the other's frontier.
-- A point does if no point of the other side is as good in both throughput and per-user speed.
CREATE OR REPLACE TEMP MACRO _frontier_score(points_table, scores_table) AS TABLE
WITH placed AS (
  SELECT side, pair, output_tokens_per_s_mean AS rate, _margin(output_tokens_per_s_ci95, repetitions) AS rate_margin,
    tokens_per_s_per_user_mean AS per_user, _margin(tokens_per_s_per_user_ci95, repetitions) AS per_user_margin,
    family
  FROM query_table(points_table) WHERE pair IS NOT NULL QUALIFY count(rate + per_user) OVER (PARTITION BY pair) = 2
),
beyond AS (
  SELECT one.family, one.side, bool_or(one.rate_margin IS NULL) AS single, NOT bool_or(
    (other.rate >= one.rate OR _alike(one.rate, one.rate_margin, other.rate, other.rate_margin))
    AND (other.per_user >= one.per_user
      OR _alike(one.per_user, one.per_user_margin, other.per_user, other.per_user_margin))) AS ahead
  FROM placed AS one JOIN placed AS other ON one.side <> other.side AND one.family = other.family
  GROUP BY one.family, one.side, one.pair
)
SELECT 7 AS place, family, workload_name, count(*) FILTER (ahead AND side = 'A') AS mean_a,
  count(*) FILTER (ahead AND side = 'B') AS mean_b, count(*) // 2 AS compared_at, bool_or(single) AS unrepeated,
  if(mean_a * mean_b > 0, ${because FRONTIERS_CROSS}, NULL) AS refused,
  -- It claims no more than the throughput at equal load does.
  CASE WHEN mean_a * mean_b > 0 THEN NULL WHEN mean_b > 0 THEN 'leads'
    WHEN mean_a > 0 AND (NOT strict OR outcome = 'trails') THEN 'trails'
    WHEN outcome IN ('parity', 'leads') THEN 'parity' ELSE 'inconclusive' END AS standing
FROM beyond JOIN (SELECT family, workload_name, strict, standing AS outcome FROM query_table(scores_table)
  WHERE place = 3) USING (family)
GROUP BY family, workload_name, strict, outcome;

-- Goodput within the SLO lies somewhere between the best measured load and the next. Where the side that is behind
-- could pass the other before its next load, the loads are too far apart to separate the two.
CREATE OR REPLACE TEMP MACRO _coarse_grids(points_table, scores_table) AS TABLE
SELECT place, family, min(${because GRID_TOO_COARSE if(first_run = a_run, 'A', 'B'), since, until}) AS grid_caveat
FROM query_table(scores_table) JOIN _headroom(points_table) ON first_run IN (a_run, b_run)
WHERE place = 5 AND if(first_run = a_run, mean_a, mean_b) <= 1.01 * least(mean_a, mean_b)
  AND ceiling > greatest(mean_a, mean_b)
GROUP BY place, family;

-- B against A, a row per dimension and workload. A dimension of which nothing is known has one row in all.
CREATE OR REPLACE TEMP MACRO _scorecard_of(points_table, long_prompt_tokens := 2048, gate := NULL) AS TABLE
WITH compared AS MATERIALIZED (FROM _in_families(points_table)),
cells AS (FROM _cells('compared', long_prompt_tokens, gate)),
means AS MATERIALIZED (
  SELECT *, if(refused IS NULL, _verdict(coalesce(if(gate_verdict = 'pass', NULL, gate_verdict), worst_outcome),
    _direction(mean_a, margin_a, mean_b, margin_b, bounds_overlap, better), all_close, strict), NULL) AS standing
  FROM _dimension_means('cells')
),
scores AS (
  SELECT * EXCLUDE (better) FROM means LEFT JOIN _coarse_grids('compared', 'means') USING (place, family)
  WHERE coalesce(mean_a, mean_b) IS NOT NULL OR gate_verdict IS NOT NULL
    OR NOT regexp_matches(refused.code, '^NEEDS|^NOT_')
  UNION ALL BY NAME FROM _frontier_score('compared', 'means')
),
explained AS (
  SELECT *, coalesce(refused, (
    SELECT ${because NO_POINTS_MATCH arg_min(left_out, left_out_code)} FROM compared
    HAVING count(pair) = 0 AND count(*) > 0), lack) AS why_not, coalesce(caveat, grid_caveat) AS warning
  FROM _dimensions LEFT JOIN scores USING (place)
)
SELECT * EXCLUDE (place) FROM (
  SELECT place, dimension, coalesce(measured_in, unit) AS unit, mean_a AS a, mean_b AS b,
    if(standing IS NULL OR scope = 'whole', NULL, 100 * (mean_b / nullif(mean_a, 0) - 1)) AS change_pct,
    coalesce(standing, 'no claim') AS verdict, if(standing IS NULL, NULL, unrepeated) AS unrepeated,
    if(standing IS NULL, 0, compared_at) AS compared_at, worst_regression_pct, worst_point,
    if(standing IS NULL, why_not.words, detail.words || coalesce('; ' || warning.words, '')) AS note,
    if(standing IS NULL, why_not.code, coalesce(warning.code, detail.code)) AS note_code,
    workload_name AS workload, gate_verdict
  FROM explained
  UNION ALL BY NAME
  SELECT 0 AS place, 'points of the baseline' AS dimension, 'points' AS unit, min(outcome) AS gate_verdict,
    if(gate_verdict = 'fail', 'trails', gate_verdict) AS verdict, 0 AS compared_at,
    ${words POINTS_LEFT_OUT count(*)} AS note, ${code POINTS_LEFT_OUT} AS note_code
  FROM _gaps('compared') HAVING gate IS NOT NULL AND count(*) > 0)
ORDER BY place > 0, workload, place;

CREATE OR REPLACE TEMP MACRO compare_scorecard(
  choice_a, choice_b, slo := NULL, at_boundary := NULL, long_prompt_tokens := 2048, gate := NULL) AS TABLE
WITH paired AS (FROM compare_points(choice_a, choice_b, slo := slo, at_boundary := at_boundary))
FROM _scorecard_of('paired', long_prompt_tokens := long_prompt_tokens, gate := gate);
