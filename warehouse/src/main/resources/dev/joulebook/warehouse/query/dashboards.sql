-- What the Grafana dashboards read: views that the SQL endpoint keeps in memory, and public macros over them.
-- Those are no views, since every public view is also exported as a table.
-- The time range at which Grafana opens a run: its window and a margin, in Unix milliseconds.
CREATE OR REPLACE TEMP VIEW _run_spans AS
SELECT run, (since - margin)::VARCHAR AS from_ms, (since + length + margin)::VARCHAR AS to_ms
FROM (
  SELECT run, coalesce(epoch_ms(operating_points.window_start), 0) AS since,
    coalesce(duration_s * 1000, 0)::BIGINT AS length, length // 20 + 1000 AS margin
  FROM runs LEFT JOIN operating_points USING (run));

-- For each point, one run to open, and the limits of its runs where they agree.
-- `series` names the line that it is drawn on: a curve is one line unless several of its points share a load.
CREATE OR REPLACE TEMP VIEW _point_labels AS
SELECT run,
  concat_ws(', ', curves.curve,
    if(count(*) OVER whole > count(DISTINCT load_level) OVER whole AND count(DISTINCT load_level) OVER whole > 1,
      nullif(concat_ws(', ', curves.config, format('{:g} W', curves.power_cap_watts), curves.cache_state,
        _label(curves.setup, _params_in(curves.setup))), ''), NULL),
    if(curves.simulated AND curves.curve NOT ILIKE '%simulated%', 'simulated', NULL)) AS series,
  if(limits = 'mixed', NULL, slo_ttft_ms) AS slo_ttft_ms,
  if(limits = 'mixed', NULL, slo_tokens_per_s_per_user) AS slo_tokens_per_s_per_user
FROM curves JOIN runs AS first_run ON first_run.run = curves.runs[1]
WINDOW whole AS (PARTITION BY curves.curve, complete);

CREATE OR REPLACE TEMP VIEW _curve_points AS
FROM curves JOIN _point_labels ON run = runs[1];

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

CREATE OR REPLACE TEMP MACRO run_spans() AS TABLE
FROM _run_spans;

CREATE OR REPLACE TEMP MACRO curve_series() AS TABLE
FROM _curve_points;

CREATE OR REPLACE TEMP MACRO run_history() AS TABLE
SELECT run, ran_at, model, stack, series, setup, simulated, meets_slo, output_tokens_per_s,
  ttft_p50_ms, ttft_p90_ms, ttft_p95_ms, ttft_p99_ms, tpot_p50_ms, tpot_p90_ms, tpot_p95_ms, tpot_p99_ms,
  boundary, wh_per_successful_task, currency, cost_per_million_useful_tokens, flags
FROM _history;

CREATE OR REPLACE TEMP MACRO boundary_rank(boundary) AS
_narrowness(boundary);

-- Open days take the zone of the closings, or the hours around a closed month would be shown twice or never.
CREATE OR REPLACE TEMP VIEW _last_closing AS
SELECT coalesce(arg_max(time_zone, month), 'UTC') AS zone, arg_max(closing_boundary, month) AS boundary
FROM closed_lines;

CREATE OR REPLACE TEMP VIEW _present_days AS
FROM fleet_lines('2000-01-01 00:00:00+00', '2200-01-01 00:00:00+00',
  in_zone := (SELECT zone FROM _last_closing), at_boundary := (SELECT boundary FROM _last_closing));

CREATE OR REPLACE TEMP VIEW _holder_days AS
SELECT day, holder, host, team, model, currency, sum(accelerator_hours) AS accelerator_hours,
  sum(billed_kwh) AS billed_kwh, sum(_plus(accelerator_cost, energy_cost)) AS total_cost, sum(idle_cost) AS idle_cost
FROM _hosting(
  '2000-01-01 00:00:00+00', '2200-01-01 00:00:00+00', (SELECT zone FROM _last_closing), NULL::VARCHAR, true)
WHERE holder IS NOT NULL GROUP BY ALL;

-- Whether a period touches a date, taken as a UTC day.
CREATE OR REPLACE TEMP MACRO _touches(day, from_time, to_time) AS
day BETWEEN make_timestamp(epoch_us(from_time::TIMESTAMPTZ))::DATE
  AND make_timestamp(epoch_us(to_time::TIMESTAMPTZ) - 1)::DATE;

-- The lines of fleet_lines for whole days, and in a closed month those that were frozen.
CREATE OR REPLACE TEMP MACRO fleet_days(from_time, to_time, as_closed := true) AS TABLE
FROM (
  SELECT *, false AS closed FROM _present_days
  WHERE NOT as_closed OR date_trunc('month', day) NOT IN (SELECT DISTINCT (month || '-01')::DATE FROM closed_lines)
  UNION ALL BY NAME
  SELECT * EXCLUDE (month, time_zone, closing_boundary, closed_at, for_month, caveats), true AS closed
  FROM closed_lines WHERE as_closed AND for_month = month)
WHERE _touches(day, from_time, to_time);

CREATE OR REPLACE TEMP MACRO fleet_totals(lines_table, group_by) AS TABLE
FROM _fleet_summary(lines_table, group_by);

CREATE OR REPLACE TEMP MACRO holder_days(from_time, to_time) AS TABLE
FROM _holder_days WHERE _touches(day, from_time, to_time);

CREATE OR REPLACE TEMP MACRO tenant_days(from_time, to_time) AS TABLE
FROM tenant_bill WHERE _touches(day, from_time, to_time);

CREATE OR REPLACE TEMP VIEW _all_service_uses AS
FROM _service_uses('2000-01-01 00:00:00+00', '2200-01-01 00:00:00+00');

-- As service_summary, for a period that may begin and end at any time.
CREATE OR REPLACE TEMP MACRO service_totals(from_time, to_time) AS TABLE
WITH period_hours AS (FROM _all_service_rows WHERE hour >= from_time::TIMESTAMPTZ AND hour < to_time::TIMESTAMPTZ),
period_uses AS (FROM _all_service_uses SEMI JOIN period_hours USING (service, hour))
FROM _service_summary('period_hours', 'period_uses');

-- Each hour's cost, by what it was spent on. An hour without a price, or with several currencies, has no rows.
CREATE OR REPLACE TEMP MACRO service_spending(from_time, to_time) AS TABLE
WITH priced AS (
  SELECT service, hour, currency, total_cost FROM service_points
  WHERE hour >= from_time::TIMESTAMPTZ AND hour < to_time::TIMESTAMPTZ AND total_cost IS NOT NULL),
used AS (
  SELECT service, hour, currency, if(outcome = 'uncounted', 'unjudged', outcome) AS spent_on, sum(cost) AS cost
  FROM priced JOIN _all_service_uses USING (service, hour) WHERE cost IS NOT NULL GROUP BY ALL)
FROM used
UNION ALL
SELECT service, hour, priced.currency, 'idle', round(total_cost - coalesce(sum(cost), 0), 9) + 0
FROM priced LEFT JOIN used USING (service, hour) GROUP BY service, hour, priced.currency, total_cost;
