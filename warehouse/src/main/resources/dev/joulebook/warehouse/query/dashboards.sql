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

-- Each complete run, with the names under which Grafana's History draws it.
CREATE OR REPLACE TEMP VIEW _history AS
SELECT _headlines.*, coalesce(_stack(runs.engine), '(none)') AS stack,
  coalesce(runs.engine, '(none)')
    || if(runs.simulated AND coalesce(runs.engine, '') NOT ILIKE '%simulated%', ' (simulated)', '') AS series,
  coalesce(nullif(concat_ws(', ', system, accelerators || ' × ' || coalesce(accelerator, 'accelerator'),
    "precision", scenario, dataset, workload,
    "load", 'concurrency ' || runs.concurrency, format('{:g}/s', runs.rate_per_s),
    config, format('{:g} W', power_cap_watts), cache_state), ''), '(none)') AS setup
FROM _headlines JOIN runs USING (run)
WHERE runs.state = 'complete' AND runs.ran_at IS NOT NULL;
