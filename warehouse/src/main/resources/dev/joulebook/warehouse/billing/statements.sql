-- Floating-point sums vary with the order of their rows, enough to move a frozen statement by a cent.
CREATE OR REPLACE TEMP MACRO _steady_sum(amount) AS
if(max(abs(amount)) < 1e20, sum(if(abs(amount) < 1e20, amount, NULL)::DECIMAL(38, 10))::DOUBLE, sum(amount));

-- Each line with the `name` of its row, and whether it counts in that row's ratios of energy and of cost:
-- only on the days on which usage, hardware and (for energy) meters all cover the same time.
CREATE OR REPLACE TEMP MACRO _named_lines(lines_table, group_by) AS TABLE
WITH named AS NOT MATERIALIZED (
  SELECT *, CASE group_by WHEN 'team' THEN team WHEN 'model' THEN model WHEN 'host' THEN host
    WHEN 'day' THEN day::VARCHAR WHEN 'namespace' THEN namespace WHEN 'holder' THEN holder
    WHEN 'service' THEN service WHEN 'site' THEN site WHEN 'cost_center' THEN cost_center WHEN 'total' THEN 'total'
    ELSE error('group_by is team, model, host, day, namespace, holder, service, site, cost_center or total') END AS name
  FROM query_table(lines_table) WHERE host IS NOT NULL OR group_by IN ('team', 'model', 'day', 'total')),
-- What has no cost, such as unassigned energy, joins its row's currency where there is only one.
currencies AS (
  SELECT name AS row_name, max(currency) AS only_currency FROM named GROUP BY name
  HAVING min(coalesce(currency, '')) FILTER (total_cost IS NOT NULL) = max(currency)),
electric AS (SELECT DISTINCT day, team, true AS pays_electricity FROM named WHERE energy_cost IS NOT NULL)
SELECT * EXCLUDE (currency, row_name, only_currency, pays_electricity),
  if(total_cost IS NULL, coalesce(currency, only_currency), currency) AS currency,
  coalesce(group_by <> 'team' AND model_matched, false) AS across_teams,
  across_teams OR coalesce(matched_by = 'model' OR (matched_by = 'team' AND group_by <> 'model'), false) AS matched,
  matched AND if(across_teams, model_metered, metered) AS in_wh,
  in_wh OR (matched AND if(across_teams,
    model NOT IN (SELECT model FROM named WHERE energy_cost IS NOT NULL AND model IS NOT NULL),
    pays_electricity IS NULL)) AS in_cost
FROM named LEFT JOIN currencies ON name IS NOT DISTINCT FROM row_name LEFT JOIN electric USING (day, team);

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
  bool_or(simulated) AS simulated,
  _steady_sum(idle_accelerator_hours) AS idle_accelerator_hours, _steady_sum(idle_cost) AS idle_cost,
  _steady_sum(unheld_accelerator_hours) AS unheld_accelerator_hours, _steady_sum(unheld_cost) AS unheld_cost,
  _steady_sum(estimated_wh) AS estimated_wh, _steady_sum(billed_kwh) AS billed_kwh,
  _steady_sum(accelerator_wh) / 1000 AS accelerator_kwh, _steady_sum(rest_of_host_wh) / 1000 AS rest_of_host_kwh,
  _steady_sum(facility_wh) / 1000 AS facility_kwh, coalesce(bool_or(partial), false) AS partial,
  _steady_sum(market_co2e_kg) AS market_co2e_kg, _steady_sum(embodied_co2e_kg) AS embodied_co2e_kg,
  _per_million(co2e_kg * 1000, output_tokens, in_wh, host IS NULL) AS co2e_g_per_million_output_tokens,
  _per_million(co2e_kg * 1000, useful_tokens, in_wh, host IS NULL) AS co2e_g_per_million_useful_tokens,
  _steady_sum(priced_accelerator_hours) AS priced_accelerator_hours,
  _steady_sum(accelerator_cost) / nullif(_steady_sum(priced_accelerator_hours), 0) AS accelerator_hour_price,
  _steady_sum(priced_kwh) AS priced_kwh, _steady_sum(energy_cost) / nullif(_steady_sum(priced_kwh), 0) AS kwh_price,
  _steady_sum(billed_kwh) / nullif(_steady_sum(billed_kwh) - _steady_sum(facility_wh) / 1000, 0) AS pue
FROM _named_lines(lines_table, group_by)
GROUP BY name, currency, energy_boundary
ORDER BY name = 'unassigned', name NULLS LAST, currency NULLS LAST;

-- What the fleet command prints for a period that is not closed.
CREATE OR REPLACE TEMP MACRO fleet_statement(
  from_time, to_time, group_by := 'team', in_zone := 'UTC', at_boundary := NULL) AS TABLE
WITH period_lines AS MATERIALIZED (
  FROM fleet_lines(
    from_time, to_time, in_zone := in_zone, at_boundary := at_boundary, by_holder := group_by = 'holder'))
FROM _fleet_summary('period_lines', group_by);

-- Of a month's closings, the first whose lines have all arrived.
CREATE OR REPLACE TEMP VIEW _closed AS
WITH arrived AS (
  FROM _statement_lines
  QUALIFY row_number() OVER (PARTITION BY month, closed_at, line ORDER BY total_cost, energy_wh) = 1)
SELECT * EXCLUDE (line, lines) REPLACE (${instant closed_at} AS closed_at, try_cast(day AS DATE) AS day)
FROM arrived SEMI JOIN (
  SELECT month, min(closed_at) AS closed_at
  FROM (SELECT month, closed_at FROM arrived GROUP BY month, closed_at HAVING count(*) = max(lines))
  GROUP BY month) USING (month, closed_at);

CREATE OR REPLACE TEMP VIEW closed_lines AS
SELECT * EXCLUDE (tenant, input_tokens), NULL::VARCHAR AS holder FROM _closed WHERE tenant IS NULL;

-- How a closed month's lines now differ from all that statements have said of it.
-- A closing of format 2 is not `detailed`, and is compared only in what it has.
CREATE OR REPLACE TEMP MACRO _fleet_changes(of_month, from_time, to_time, in_zone, at_boundary, detailed) AS TABLE
FROM (
  SELECT day, host, team, model, currency, energy_boundary,
    if(detailed, COLUMNS('^(namespace|service|site|cost_center)$'), NULL),
    sum(direction
      * COLUMNS('^(accelerator_hours|energy_wh|billed_kwh|accelerator_cost|energy_cost|total_cost|co2e_kg)$')),
    sum(if(detailed, direction, NULL)
      * COLUMNS('^((idle|unheld|priced)_.*|(estimated|accelerator|rest_of_host|facility)_wh|.*_co2e_kg)$')),
    try_cast(sum(direction * COLUMNS('^(requests|successful_tasks|output_tokens|useful_tokens)$')) AS BIGINT),
    bool_or(simulated) AS simulated
  FROM (
    SELECT *, 1 AS direction
    FROM fleet_lines(from_time, to_time, in_zone := in_zone, at_boundary := at_boundary)
    UNION ALL BY NAME
    SELECT *, -1 AS direction FROM closed_lines WHERE for_month = of_month AND day IS NOT NULL)
  GROUP BY ALL)
WHERE greatest(abs(accelerator_hours), abs(energy_wh), abs(billed_kwh),
  abs(accelerator_cost), abs(energy_cost), abs(co2e_kg), abs(market_co2e_kg), abs(embodied_co2e_kg),
  abs(requests), abs(successful_tasks), abs(output_tokens), abs(useful_tokens)) > 1e-6;
