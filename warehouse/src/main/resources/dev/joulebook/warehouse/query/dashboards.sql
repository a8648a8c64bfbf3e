-- The time range at which Grafana opens a run: its window and a margin, in Unix milliseconds.
CREATE OR REPLACE TEMP VIEW _run_spans AS
SELECT run, (since - margin)::VARCHAR AS from_ms, (since + length + margin)::VARCHAR AS to_ms
FROM (
  SELECT run, coalesce(epoch_ms(operating_points.window_start), 0) AS since,
    coalesce(duration_s * 1000, 0)::BIGINT AS length, length // 20 + 1000 AS margin
  FROM runs LEFT JOIN operating_points USING (run));

-- A point with the limits of its runs, where they agree, and one run to open.
-- `series` names the line that it is drawn on: a curve is one line unless several of its points share a load.
CREATE OR REPLACE TEMP VIEW _curve_points AS
SELECT curves.*, run,
  concat_ws(', ', curves.curve,
    if(count(*) OVER whole > count(DISTINCT load_level) OVER whole AND count(DISTINCT load_level) OVER whole > 1,
      nullif(concat_ws(', ', curves.config, format('{:g} W', curves.power_cap_watts), curves.cache_state,
        _label(curves.setup, _params_in(curves.setup))), ''), NULL),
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
    coalesce(runs.engine, '(none)')
      || if(runs.simulated AND coalesce(runs.engine, '') NOT ILIKE '%simulated%', ' (simulated)', '') AS series,
    coalesce(nullif(concat_ws(', ', system, accelerators || ' × ' || coalesce(accelerator, 'accelerator'),
      "precision", scenario, dataset, workload,
      "load", 'concurrency ' || runs.concurrency, format('{:g}/s', runs.rate_per_s),
      config, format('{:g} W', power_cap_watts), cache_state), ''), '(none)') AS setup,
    -- Runs that do not say what they measured are alike only within their curve.
    (runs.model, stack, setup, runs.simulated, if(runs.model IS NULL OR runs.engine IS NULL, curve, NULL),
      arrivals, streaming, slo_ttft_ms, slo_tpot_ms, slo_e2e_ms, slo_task_ms, require_verdict) AS likeness
  FROM _headlines JOIN runs USING (run)
  WHERE runs.state = 'complete' AND runs.ran_at IS NOT NULL)
SELECT * EXCLUDE (likeness),
  output_tokens_per_s / nullif(median(output_tokens_per_s) OVER before, 0) - 1 AS throughput_change,
  ttft_p95_ms / nullif(median(ttft_p95_ms) OVER before, 0) - 1 AS ttft_change,
  wh_per_successful_task / nullif(median(wh_per_successful_task) OVER before_at_boundary, 0) - 1 AS energy_change
FROM placed
WINDOW before AS (PARTITION BY likeness ORDER BY ran_at, run ROWS BETWEEN 5 PRECEDING AND 1 PRECEDING),
  before_at_boundary AS (PARTITION BY likeness, boundary ORDER BY ran_at, run ROWS BETWEEN 5 PRECEDING AND 1 PRECEDING);
