-- Floating-point sums vary with the order of their rows, enough to move a frozen statement by a cent.
CREATE OR REPLACE TEMP MACRO _steady_sum(amount) AS
if(max(abs(amount)) < 1e20, sum(if(abs(amount) < 1e20, amount, NULL)::DECIMAL(38, 10))::DOUBLE, sum(amount));

-- Each line with the `name` of its row, and whether it counts in that row's ratios of energy and of cost:
-- only on the days on which usage, hardware and (for energy) meters all cover the same time.
CREATE OR REPLACE TEMP MACRO _named_lines(lines_table, group_by) AS TABLE
SELECT * EXCLUDE (currency),
  -- What has no cost, such as unassigned energy, joins its row's currency where there is only one.
  if(total_cost IS NULL AND currency IS NULL
      AND min(coalesce(currency, '')) FILTER (total_cost IS NOT NULL) OVER same_name = max(currency) OVER same_name,
    max(currency) OVER same_name, currency) AS currency,
  coalesce(matched_by = 'model' OR (matched_by = 'team' AND group_by <> 'model'), false) AS matched,
  matched AND metered AS in_wh,
  matched AND (metered OR NOT bool_or(energy_cost IS NOT NULL) OVER (PARTITION BY day, team)) AS in_cost
FROM (
  SELECT *, CASE group_by WHEN 'team' THEN team WHEN 'model' THEN model WHEN 'host' THEN host
    WHEN 'day' THEN day::VARCHAR WHEN 'total' THEN 'total'
    ELSE error('group_by is team, model, host, day or total') END AS name
  FROM query_table(lines_table) WHERE host IS NOT NULL OR group_by <> 'host')
WINDOW same_name AS (PARTITION BY name);

-- A ratio of sums, over the lines that count.
CREATE OR REPLACE TEMP MACRO _per_million(amount, tokens, counts, is_usage) AS
_steady_sum(if(counts, amount, NULL)) * 1e6 / nullif(_whole_count(if(counts, tokens, NULL), counts AND is_usage), 0);

CREATE OR REPLACE TEMP MACRO _fleet_summary(lines_table, group_by) AS TABLE
SELECT name, currency, _steady_sum(accelerator_hours) AS accelerator_hours,
  energy_boundary, _steady_sum(energy_wh) / 1000 AS energy_kwh,
  _steady_sum(metered_hours) / nullif(_steady_sum(host_hours), 0) AS coverage,
  _steady_sum(accelerator_cost) AS accelerator_cost, _steady_sum(energy_cost) AS energy_cost,
  _steady_sum(total_cost) AS total_cost, _steady_sum(co2e_kg) AS co2e_kg,
  _whole_count(requests, host IS NULL) AS requests, _whole_count(output_tokens, host IS NULL) AS output_tokens,
  _whole_count(useful_tokens, host IS NULL) AS useful_tokens,
  _per_million(energy_wh, output_tokens, in_wh, host IS NULL) AS wh_per_million_output_tokens,
  _per_million(total_cost, output_tokens, in_cost, host IS NULL) AS cost_per_million_output_tokens,
  _per_million(energy_wh, useful_tokens, in_wh, host IS NULL) AS wh_per_million_useful_tokens,
  _per_million(total_cost, useful_tokens, in_cost, host IS NULL) AS cost_per_million_useful_tokens,
  bool_or(simulated) AS simulated
FROM _named_lines(lines_table, group_by)
GROUP BY name, currency, energy_boundary
ORDER BY name = 'unassigned', name NULLS LAST, currency NULLS LAST;

-- What the fleet command prints for a period that is not closed.
CREATE OR REPLACE TEMP MACRO fleet_statement(
  from_time, to_time, group_by := 'team', in_zone := 'UTC', at_boundary := NULL) AS TABLE
WITH period_lines AS (FROM fleet_lines(from_time, to_time, in_zone := in_zone, at_boundary := at_boundary))
FROM _fleet_summary('period_lines', group_by);

-- Of a month's closings, the first whose lines have all arrived.
CREATE OR REPLACE TEMP VIEW closed_lines AS
WITH arrived AS (
  FROM _statement_lines
  QUALIFY row_number() OVER (PARTITION BY month, closed_at, line ORDER BY total_cost, energy_wh) = 1)
SELECT * EXCLUDE (line, lines) REPLACE (${instant closed_at} AS closed_at, try_cast(day AS DATE) AS day)
FROM arrived SEMI JOIN (
  SELECT month, min(closed_at) AS closed_at
  FROM (SELECT month, closed_at FROM arrived GROUP BY month, closed_at HAVING count(*) = max(lines))
  GROUP BY month) USING (month, closed_at);

-- How a closed month's lines now differ from all that statements have said of it.
CREATE OR REPLACE TEMP MACRO _fleet_changes(of_month, from_time, to_time, in_zone, at_boundary) AS TABLE
FROM (
  SELECT day, host, team, model, currency, energy_boundary,
    sum(direction
      * COLUMNS('^(accelerator_hours|energy_wh|billed_kwh|accelerator_cost|energy_cost|total_cost|co2e_kg)$')),
    try_cast(sum(direction * COLUMNS('^(requests|successful_tasks|output_tokens|useful_tokens)$')) AS BIGINT),
    bool_or(simulated) AS simulated
  FROM (
    SELECT *, 1 AS direction
    FROM fleet_lines(from_time, to_time, in_zone := in_zone, at_boundary := at_boundary)
    UNION ALL BY NAME
    SELECT *, -1 AS direction FROM closed_lines WHERE for_month = of_month AND day IS NOT NULL)
  GROUP BY day, host, team, model, currency, energy_boundary)
WHERE greatest(abs(accelerator_hours), abs(energy_wh), abs(billed_kwh),
  abs(accelerator_cost), abs(energy_cost), abs(co2e_kg),
  abs(requests), abs(successful_tasks), abs(output_tokens), abs(useful_tokens)) > 1e-6;
