-- The widest boundary that any host meters in a period.
CREATE OR REPLACE TEMP MACRO _widest_boundary(from_time, to_time) AS TABLE
SELECT coalesce(arg_min(boundary, _narrowness(boundary)), 'wall') AS widest
FROM (
  SELECT DISTINCT boundary FROM _host_hours
  WHERE hour > make_timestamp_ns((epoch_us(from_time::TIMESTAMPTZ) - 3600000000) * 1000)
    AND hour < make_timestamp_ns(epoch_us(to_time::TIMESTAMPTZ) * 1000));

-- The part of a count that falls between two Unix microseconds. Parts are whole numbers, and add up exactly.
CREATE OR REPLACE TEMP MACRO _prorated(amount, start_us, end_us, from_us, to_us) AS
(amount::HUGEINT * (least(to_us, end_us) - start_us) // (end_us - start_us)
  - amount::HUGEINT * (greatest(from_us, start_us) - start_us) // (end_us - start_us))::BIGINT;

-- A count that only some of the usage has would pass for all of it.
CREATE OR REPLACE TEMP MACRO _whole_count(amount, is_usage) AS
try_cast(if(count(amount) = count(*) FILTER (is_usage), sum(amount), NULL) AS BIGINT);

-- The usage of each team's model on each day. `usage_hours` is the time that its fullest source covers.
CREATE OR REPLACE TEMP MACRO _traffic(from_time, to_time, in_zone) AS TABLE
WITH used AS MATERIALIZED (
  -- An earlier release let in counts that are none, such as 2^63 - 1.
  SELECT * REPLACE (_believed(requests) AS requests, _believed(successful_tasks) AS successful_tasks,
    _believed(output_tokens) AS output_tokens, _believed(useful_tokens) AS useful_tokens),
    epoch_us(started_at) AS u0, greatest(epoch_us(ended_at), u0 + 1) AS u1 FROM usage
  WHERE started_at < to_time::TIMESTAMPTZ AND ended_at > from_time::TIMESTAMPTZ)
SELECT day, team, model, max(usage_hours) AS usage_hours, _whole_count(requests, true) AS requests,
  _whole_count(successful_tasks, true) AS successful_tasks, _whole_count(output_tokens, true) AS output_tokens,
  _whole_count(useful_tokens, true) AS useful_tokens
FROM (
  SELECT day, team, model, sum(least(u1, d1) - greatest(u0, d0)) / 3.6e9 AS usage_hours,
    _whole_count(_prorated(requests, u0, u1, d0, d1), true) AS requests,
    _whole_count(_prorated(successful_tasks, u0, u1, d0, d1), true) AS successful_tasks,
    _whole_count(_prorated(output_tokens, u0, u1, d0, d1), true) AS output_tokens,
    _whole_count(_prorated(useful_tokens, u0, u1, d0, d1), true) AS useful_tokens
  FROM used JOIN _days(from_time, to_time, in_zone, (SELECT coalesce(max(u1), 0) FROM used)) ON u0 < d1 AND u1 > d0
  GROUP BY day, team, model, source)
GROUP BY day, team, model;

-- Whether the usage of some lines can be set against their hardware, whose meters and currency come with it.
-- Usage must cover the time for which any host was held, to the end of a day.
CREATE OR REPLACE TEMP MACRO _matching(host, currency, usage_hours, host_hours, metered_hours) AS
{
  'matched': coalesce(max(usage_hours) >= 0.95 * least(24, max(host_hours)) AND count(host) > 0
    AND min(coalesce(currency, '')) FILTER (host IS NOT NULL) = max(coalesce(currency, '')) FILTER (host IS NOT NULL),
    false),
  'metered': coalesce(sum(metered_hours) >= 0.95 * sum(host_hours), false),
  'currency': if(min(currency) = max(currency), min(currency), NULL)};

-- The bill of a period: a line per day, host and payer, and one with no host per day and usage.
-- Tokens are set against hardware by day, team and model, or by day and team where some hardware names no model;
-- and again by day and model alone, since several teams may use a model that one of them holds.
CREATE OR REPLACE TEMP MACRO fleet_lines(
  from_time, to_time, in_zone := 'UTC', at_boundary := NULL, by_holder := false) AS TABLE
WITH chosen AS MATERIALIZED (
  SELECT coalesce(at_boundary, widest) AS boundary FROM _widest_boundary(from_time, to_time)),
mixed AS MATERIALIZED (
  FROM _hosting(from_time, to_time, in_zone, (FROM chosen), by_holder)
  UNION ALL BY NAME FROM _traffic(from_time, to_time, in_zone)),
teams AS MATERIALIZED (
  SELECT day, team, bool_or(host IS NOT NULL AND model IS NULL) AS by_team FROM mixed GROUP BY day, team),
units AS MATERIALIZED (
  SELECT day, team, model, host, currency, by_team, if(by_team, NULL, model) AS unit,
    max(usage_hours) AS usage_hours, sum(host_hours) AS host_hours, sum(metered_hours) AS metered_hours
  FROM mixed JOIN teams USING (day, team) GROUP BY day, team, model, host, currency, by_team),
of_team AS (
  SELECT day, team, unit, by_team, _matching(host, currency, usage_hours, host_hours, metered_hours) AS own
  FROM units GROUP BY day, team, unit, by_team),
of_model AS (
  SELECT day, model, _matching(host, currency, usage_hours, host_hours, metered_hours) AS shared
  FROM units GROUP BY day, model)
SELECT mixed.day, host, mixed.team, mixed.model,
  if(host IS NULL, coalesce(own.currency, shared.currency), currency) AS currency,
  (FROM chosen) AS energy_boundary, accelerator_hours, energy_wh, billed_kwh, accelerator_cost, energy_cost,
  _plus(accelerator_cost, energy_cost) AS total_cost, co2e_kg, host_hours, metered_hours,
  requests, successful_tasks, output_tokens, useful_tokens,
  CASE WHEN own.matched THEN if(teams.by_team, 'team', 'model') END AS matched_by, own.metered,
  coalesce(simulated, false) OR starts_with(coalesce(host, mixed.team), 'simulated-') AS simulated,
  holder, namespace, service, site, cost_center,
  idle_accelerator_hours, idle_cost, unheld_accelerator_hours, unheld_cost, estimated_wh, market_co2e_kg,
  embodied_co2e_kg, accelerator_wh, rest_of_host_wh, facility_wh, priced_accelerator_hours, priced_kwh,
  untariffed_kwh, untariffed_carbon_kwh, unowned_accelerator_hours, partial, guessed_gpus, unmatched_gpus,
  coalesce(shared.matched, false) AS model_matched, coalesce(shared.metered, false) AS model_metered
FROM mixed JOIN teams USING (day, team)
JOIN of_team ON of_team.day = mixed.day AND of_team.team = mixed.team
  AND unit IS NOT DISTINCT FROM if(teams.by_team, NULL, mixed.model)
LEFT JOIN of_model ON of_model.day = mixed.day AND of_model.model = mixed.model;

-- All time, so that one computation serves the bill, and every panel and filter.
CREATE OR REPLACE TEMP VIEW _fleet_days AS
FROM fleet_lines('2000-01-01 00:00:00+00', '2200-01-01 00:00:00+00');

CREATE OR REPLACE TEMP VIEW fleet_bill AS
SELECT day, team, model, currency, sum(accelerator_hours) AS accelerator_hours,
  energy_boundary, sum(energy_wh) AS energy_wh, sum(billed_kwh) AS billed_kwh,
  sum(accelerator_cost) AS accelerator_cost, sum(energy_cost) AS energy_cost, sum(total_cost) AS total_cost,
  sum(co2e_kg) AS co2e_kg, _count_sum(requests) AS requests, _count_sum(successful_tasks) AS successful_tasks,
  _count_sum(output_tokens) AS output_tokens, _count_sum(useful_tokens) AS useful_tokens,
  sum(host_hours) AS host_hours, sum(metered_hours) AS metered_hours, sum(metered_hours) / sum(host_hours) AS coverage,
  bool_or(simulated) AS simulated, sum(idle_accelerator_hours) AS idle_accelerator_hours,
  sum(estimated_wh) AS estimated_wh, sum(market_co2e_kg) AS market_co2e_kg, sum(embodied_co2e_kg) AS embodied_co2e_kg,
  coalesce(bool_or(partial), false) AS partial
FROM _fleet_days GROUP BY day, team, model, currency, energy_boundary;
