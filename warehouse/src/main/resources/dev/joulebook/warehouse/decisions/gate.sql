-- Runs are of one kind if they differ at most in the engine's version.
CREATE OR REPLACE TEMP MACRO _kind(setup, terms, curve) AS json_merge_patch(setup,
  json_object('engine', NULL, 'tags', NULL, 'endpoint', NULL,
    'curve', if(terms.model || terms.engine IS NULL, curve, NULL)),
  json_object('stack', _stack(terms.engine)))::VARCHAR;

-- For each single run of A, the noise of its figures in the 20 runs of its kind that are nearest in time. They are
-- those of its own curve or, if that has under three, earlier ones of other curves.
CREATE OR REPLACE TEMP MACRO _past_noise(points_table) AS TABLE
WITH kin AS MATERIALIZED (
  SELECT run, line, ran_at, _kind(setup, terms, curve) AS kind
  FROM _dated_runs WHERE run NOT IN (SELECT unnest(runs) FROM query_table(points_table) WHERE side = 'B')
),
nearby AS MATERIALIZED (
  SELECT pair, past.*, past.line = baseline.line AS own_line, abs(epoch(past.ran_at) - epoch(baseline.ran_at)) AS away
  FROM query_table(points_table) AS single JOIN kin AS baseline ON baseline.run = single.runs[1]
  JOIN kin AS past ON past.kind = baseline.kind
  WHERE side = 'A' AND pair IS NOT NULL AND repetitions = 1 AND (own_line OR past.ran_at < baseline.ran_at)
  QUALIFY (own_line OR count(*) FILTER (own_line) OVER (PARTITION BY pair) < 3)
    AND row_number() OVER (PARTITION BY pair ORDER BY NOT own_line, away, past.run) <= 20
),
past_runs AS (FROM _run_figures SEMI JOIN nearby USING (run)),
past_steps AS (
  SELECT pair, name, unit, abs(value - lag(value) OVER by_time) / ((value + lag(value) OVER by_time) / 2) AS step
  FROM _run_values('past_runs') JOIN nearby USING (run) WHERE value > 0
  WINDOW by_time AS (PARTITION BY pair, name, unit ORDER BY ran_at, run)
)
-- Neighbouring steps share a run, which costs a third of the degrees of freedom.
SELECT pair, name AS metric, if(unit LIKE '% at %', split_part(unit, ' at ', 2), NULL) AS past_boundary,
  _step_noise(steps) AS past_noise, length(steps) + 1 AS past_runs,
  2 * length(steps) ** 2 / (3 * length(steps) - 1) AS past_freedom
FROM (SELECT pair, name, unit, list(step) AS steps FROM past_steps WHERE step IS NOT NULL GROUP BY ALL)
WHERE length(steps) >= 2 QUALIFY row_number() OVER (PARTITION BY pair, name, past_boundary ORDER BY past_runs DESC) = 1;

-- Each side's noise, as the standard deviation of one run. A single run borrows it in proportion: from A's
-- repetitions, else from A's history, else from B's repetitions.
CREATE OR REPLACE TEMP MACRO _with_noise(contests_table) AS TABLE
WITH measured AS (
  SELECT *, a_ci95 / _t95(a_runs - 1) * sqrt(a_runs) AS a_own, b_ci95 / _t95(b_runs - 1) * sqrt(b_runs) AS b_own,
    CASE WHEN least(a_runs, b_runs) > 1 THEN NULL
      WHEN a_own / nullif(a, 0) IS NOT NULL THEN {share: a_own / a, freedom: a_runs - 1, source: 'A'}
      WHEN past_noise IS NOT NULL THEN {share: past_noise, freedom: past_freedom, source: 'history'}
      WHEN b_own / nullif(b, 0) IS NOT NULL THEN {share: b_own / b, freedom: b_runs - 1, source: 'B'} END AS lent
  FROM query_table(contests_table)
)
SELECT *, if(a_runs > 1, a_own, a * lent.share) AS a_noise, if(b_runs > 1, b_own, b * lent.share) AS b_noise,
  coalesce(_margin(a_ci95, a_runs), _t95(floor(lent.freedom)::INTEGER) * a_noise) AS a_margin,
  coalesce(_margin(b_ci95, b_runs), _t95(floor(lent.freedom)::INTEGER) * b_noise) AS b_margin,
  CASE WHEN a_noise + b_noise IS NULL THEN ${because NOISE_UNKNOWN}
    WHEN lent.source = 'history' THEN ${because NOISE_FROM_HISTORY 100 * past_noise, past_runs}
    WHEN lent IS NOT NULL THEN ${because NOISE_FROM_OTHER_SIDE 100 * lent.share, lent.source} END AS assumption
FROM measured;

-- `gate` is a percentage for the default metrics, or metrics with a percentage each: {ttft_p95_ms: 10}.
CREATE OR REPLACE TEMP MACRO _thresholds(gate) AS TABLE
SELECT metric, (to_json(gate) ->> metric)::DOUBLE AS chosen_pct FROM unnest(json_keys(to_json(gate))) AS chosen(metric)
WHERE metric IN (SELECT metric FROM _dimensions)
  OR error('the gate has no metric ' || metric || '; use names such as output_tokens_per_s or ttft_p95_ms');

-- Says which contests the gate decides on, with each one's threshold and the number that share the risk of a false
-- alarm. The default latencies are the lowest percentiles that A has; goodput counts where A meets its limits.
CREATE OR REPLACE TEMP MACRO _with_thresholds(contests_table, gate) AS TABLE
WITH usual AS (
  SELECT *, a > 0 AND (place IN (3, 6) OR place = 8 AND a_within_limits
    OR place = min(place) FILTER (place BETWEEN 14 AND 17 AND a > 0 AND NOT thin) OVER of_pair
    OR place = min(place) FILTER ((place BETWEEN 10 AND 13 OR place BETWEEN 22 AND 25) AND a > 0 AND NOT thin)
      OVER of_pair) AS by_default
  FROM query_table(contests_table) WINDOW of_pair AS (PARTITION BY pair)
)
SELECT *, gate IS NOT NULL AS strict, try_cast(to_json(gate) AS DOUBLE) AS common_pct,
  coalesce(chosen_pct IS NOT NULL OR common_pct IS NOT NULL AND by_default, false) AS gated,
  coalesce(chosen_pct, common_pct, max(chosen_pct) OVER (), 5) AS threshold_pct,
  greatest(count(a + b) FILTER (refusal IS NULL) OVER (PARTITION BY if(gated, 0, if(strict, -1, place))), 1)
    AS comparisons
FROM usual LEFT JOIN _thresholds(gate) USING (metric);

-- Is B within the threshold of A? The test is that of B's mean against A's mean times one less the threshold (one
-- more, where less is better), one-sided at 95%. Every contest must pass, so passing needs no correction for their
-- number. Any one can fail the gate, so they share the 5% (Bonferroni). `slack_pct` is what the meters leave open.
CREATE OR REPLACE TEMP MACRO _weighed(contests_table) AS TABLE
WITH errors AS (
  SELECT *, 100 * better * (a - b) / nullif(a, 0) AS loss_pct,
    (100 - better * threshold_pct) * a_noise / nullif(a, 0) AS a_noise_pct, 100 * b_noise / nullif(a, 0) AS b_noise_pct,
    sqrt(a_noise_pct ** 2 / a_runs + b_noise_pct ** 2 / b_runs) AS error_pct,
    -- With equal counts and like noise Student's test holds its level, and decides more often than Welch's.
    CASE WHEN lent IS NOT NULL AND (lent.source <> 'history' OR b_runs = 1) THEN lent.freedom
      WHEN a_runs = b_runs AND greatest(a_noise, b_noise) <= 5 * least(a_noise, b_noise) THEN 2 * a_runs - 2
      ELSE _welch(a_noise_pct ** 2 / a_runs, coalesce(lent.freedom, a_runs - 1), b_noise_pct ** 2 / b_runs, b_runs - 1)
    END AS freedom,
    abs(loss_pct - threshold_pct) - slack_pct AS room_pct
  FROM query_table(contests_table)
),
tested AS (
  SELECT *, CASE WHEN refusal IS NOT NULL OR error_pct IS NULL THEN NULL
    WHEN error_pct = 0 THEN if(room_pct > 1e-9 OR loss_pct + slack_pct <= threshold_pct + 1e-9, 0, 0.5)
    ELSE _t_tail(greatest(room_pct, 0) / error_pct, greatest(freedom, 1)) END AS chance
  FROM errors
)
SELECT *, CASE WHEN loss_pct <= threshold_pct + 1e-9 AND chance <= 0.05 THEN 'pass'
    WHEN chance <= 0.05 / comparisons THEN 'fail' ELSE 'inconclusive' END AS outcome
FROM tested;

-- The fewest repetitions a side, from three, that would decide a contest if its means and noise stayed.
-- NULL beyond a thousand.
CREATE OR REPLACE TEMP MACRO _repetitions_needed(room_pct, a_noise_pct, b_noise_pct, risk, had) AS [
  tried FOR tried IN (range(3, 41) || [50, 60, 80, 100, 150, 200, 300, 500, 1000])
  IF tried > had AND room_pct > 0 AND _t_tail(room_pct * sqrt(tried / (a_noise_pct ** 2 + b_noise_pct ** 2 + 1e-12)),
    if(greatest(a_noise_pct, b_noise_pct) <= 5 * least(a_noise_pct, b_noise_pct), 2, 1) * (tried - 1)) <= risk][1];

-- The points that stand in the gate's way: those of A without a pair, and B's broken runs at a load of A.
CREATE OR REPLACE TEMP MACRO _gaps(points_table) AS TABLE
SELECT curve, point, workload_name, side, left_out, left_out_code,
  if(side = 'A' AND left_out_code NOT IN (${code AMBIGUOUS_MATCH}, ${code LENGTHS_MIXED}), 'fail', 'inconclusive')
    AS outcome
FROM query_table(points_table)
QUALIFY pair IS NULL AND if(side = 'A', complete,
  NOT complete AND count(pair) OVER (PARTITION BY "load", concurrency, rate_per_s) > 0);
