-- In this file, times are Unix microseconds.
-- Each day of a period in a zone, up to `latest_us`.
CREATE OR REPLACE TEMP MACRO _days(from_time, to_time, in_zone, latest_us) AS TABLE
WITH bounds AS (
  SELECT greatest(epoch_us(from_time::TIMESTAMPTZ), epoch_us(TIMESTAMP '2000-01-01')) AS p0,
    least(epoch_us(to_time::TIMESTAMPTZ), latest_us) AS p1)
SELECT day::DATE AS day, greatest(epoch_us(timezone(in_zone, day)), p0) AS d0,
  least(epoch_us(timezone(in_zone, day + INTERVAL 1 DAY)), p1) AS d1
FROM (
  SELECT p0, p1,
    unnest(generate_series(make_timestamp(p0)::DATE - 1, make_timestamp(p1)::DATE + 1, INTERVAL 1 DAY)) AS day
  FROM bounds)
WHERE d0 < d1;

-- The sum of a line's values by the minute between two instants. The list begins at the line's first minute.
CREATE OR REPLACE TEMP MACRO _line_minutes(amounts, skipped, count, since, until, t0, t1) AS
list_sum([
  amounts[skipped + n + 1]
    * greatest(0, least(t1, until, (since // 60000000 + n + 1) * 60000000)
      - greatest(t0, since, (since // 60000000 + n) * 60000000))
    / (least(until, (since // 60000000 + n + 1) * 60000000) - greatest(since, (since // 60000000 + n) * 60000000))
  FOR n IN range(count)]);

-- The same for the sixty values of an hour.
CREATE OR REPLACE TEMP MACRO _minutes_between(sixty, skipped, hour_us, from_us, to_us) AS
_line_minutes(sixty, skipped, 60, hour_us, hour_us + 3600000000, from_us, to_us);

-- The newest revision of each host's standing lines, and of its hours in the UTC months that a period touches.
CREATE OR REPLACE TEMP MACRO _ledger_hours(from_time, to_time) AS TABLE
WITH revisions AS NOT MATERIALIZED (
  SELECT host, hour, (revision::BIGINT << 40) + sequence AS revised, until > since AS seen FROM _ledger_lines)
SELECT host, hour, max(revised) AS revised, arg_max(seen, revised) AS seen
FROM (
  FROM revisions WHERE hour = make_timestamp_ns(0)
  UNION ALL
  FROM revisions
  WHERE hour > make_timestamp_ns(0)
    AND hour >= date_trunc('month', make_timestamp(epoch_us(from_time::TIMESTAMPTZ)))::TIMESTAMP_NS
    AND hour < (date_trunc('month', make_timestamp(epoch_us(to_time::TIMESTAMPTZ) - 1))
      + INTERVAL 1 MONTH)::TIMESTAMP_NS)
GROUP BY host, hour;

-- The stored lines of a period's hours, in all revisions.
CREATE OR REPLACE TEMP MACRO _stored_lines(from_time, to_time, by_holder) AS TABLE
SELECT * REPLACE (epoch_us(since) AS since, epoch_us(until) AS until), (revision::BIGINT << 40) + sequence AS revised
FROM (
  FROM _ledger_lines WHERE NOT by_holder OR payer.tenure NOT LIKE '%hold'
  UNION ALL BY NAME FROM _holder_lines WHERE by_holder)
WHERE hour > make_timestamp_ns(0)
  AND hour > make_timestamp_ns((epoch_us(from_time::TIMESTAMPTZ) - 3600000000) * 1000)
  AND hour < make_timestamp_ns(epoch_us(to_time::TIMESTAMPTZ) * 1000);

-- The time in which each host has no hour of its own, and whether it was seen before and after that in one month.
CREATE OR REPLACE TEMP MACRO _unseen(hours_table) AS TABLE
SELECT host, coalesce(epoch_us(before) + 3600000000, 0) AS g0, epoch_us(hour) AS g1,
  coalesce(date_trunc('month', before) = date_trunc('month', hour), false) AS in_between
FROM (
  SELECT host, hour, lag(hour) OVER (PARTITION BY host ORDER BY hour) AS before
  FROM (
    SELECT host, if(epoch_ns(hour) = 0, TIMESTAMP_NS '2200-01-01', hour) AS hour
    FROM query_table(hours_table) WHERE seen))
WHERE g0 < g1;

-- Each line's part of each day. `by_time` and `by_energy` are the fractions of its amounts that fall there.
-- Only a line that midnight or an end of the period cuts has its minutes read.
CREATE OR REPLACE TEMP MACRO _line_parts(from_time, to_time, in_zone, at_boundary, by_holder) AS TABLE
WITH days AS MATERIALIZED (FROM _days(from_time, to_time, in_zone, epoch_us(now()))),
hours AS MATERIALIZED (FROM _ledger_hours(from_time, to_time)),
slices AS MATERIALIZED (
  SELECT host, hour, revised, day, d0, d1, d0 <= h0 AND d1 >= h0 + 3600000000 AS whole
  FROM hours JOIN (
    FROM (SELECT DISTINCT hour, epoch_us(hour) AS h0 FROM hours) JOIN days ON h0 < d1 AND h0 + 3600000000 > d0)
    USING (hour)
  WHERE seen),
lines AS NOT MATERIALIZED (
  SELECT *, list_position(boundaries, at_boundary) AS chosen FROM _stored_lines(from_time, to_time, by_holder)),
cut AS (
  SELECT *, len(minute_shares) AS minutes, list_position(boundaries, rates.billed_boundary) AS billed,
    _line_minutes(minute_shares, 0, minutes, since, until, d0, d1) / list_sum(minute_shares) AS by_time
  FROM lines JOIN (FROM slices WHERE NOT whole) USING (host, hour, revised)
  WHERE since < d1 AND until > d0),
standing AS (
  SELECT * EXCLUDE (since, until), epoch_us(until) - epoch_us(since) AS length,
    greatest(epoch_us(since), g0) AS s0, least(epoch_us(until), g1) AS s1
  FROM (SELECT *, (revision::BIGINT << 40) + sequence AS revised FROM _ledger_lines WHERE hour = make_timestamp_ns(0))
  JOIN hours USING (host, hour, revised) JOIN _unseen('hours') USING (host)
  WHERE s0 < s1 AND (in_between OR NOT presumed))
SELECT day, host, payer, rates, split, unheld, simulated, hardware, electricity, host_hours,
  1.0::DOUBLE AS by_time, 1.0::DOUBLE AS by_energy, energy_wh[chosen] AS wh,
  metered_hours[chosen] AS metered_hours
FROM lines JOIN (FROM slices WHERE whole) USING (host, hour, revised)
UNION ALL
SELECT day, host, payer, rates, split, unheld, simulated, hardware, electricity, host_hours, by_time,
  coalesce(
    _line_minutes(minute_wh, (billed - 1) * minutes, minutes, since, until, d0, d1) / nullif(energy_wh[billed], 0),
    by_time),
  _line_minutes(minute_wh, (chosen - 1) * minutes, minutes, since, until, d0, d1), metered_hours[chosen]
FROM cut
UNION ALL
SELECT day, host, payer, rates, split, unheld, simulated, hardware, electricity, host_hours,
  (least(s1, d1) - greatest(s0, d0)) / length, 0, NULL, NULL
FROM standing JOIN days ON s0 < d1 AND s1 > d0;

CREATE OR REPLACE TEMP MACRO _plus(one, other) AS
coalesce(one + other, one, other);

-- What each payer had of each host on each day.
CREATE OR REPLACE TEMP MACRO _hosting(from_time, to_time, in_zone, at_boundary, by_holder) AS TABLE
SELECT day, host, payer.team, payer.model, rates.currency,
  payer.holder, payer.namespace, payer.service, rates.site, payer.cost_center,
  sum(hardware.accelerator_hours * by_time) AS accelerator_hours,
  sum(wh) AS energy_wh,
  sum(electricity.billed_kwh * by_energy) AS billed_kwh,
  sum(hardware.accelerator_cost * by_time) AS accelerator_cost,
  sum(electricity.energy_cost * by_energy) AS energy_cost,
  sum(electricity.co2e_kg * by_energy) AS co2e_kg,
  sum(host_hours * by_time) AS host_hours,
  coalesce(sum(metered_hours * by_time), 0) AS metered_hours,
  sum(hardware.idle_hours * by_time) AS idle_accelerator_hours,
  sum(_plus(hardware.idle_cost * by_time, electricity.idle_cost * by_energy)) AS idle_cost,
  sum(hardware.unheld_hours * by_time) AS unheld_accelerator_hours,
  sum(_plus(hardware.accelerator_cost * by_time, electricity.energy_cost * by_energy))
    FILTER (unheld) AS unheld_cost,
  sum(electricity.estimated_wh * by_energy) AS estimated_wh,
  sum(electricity.market_co2e_kg * by_energy) AS market_co2e_kg,
  sum(hardware.embodied_co2e_kg * by_time) AS embodied_co2e_kg,
  sum(electricity.accelerator_wh * by_energy) AS accelerator_wh,
  sum(electricity.rest_of_host_wh * by_energy) AS rest_of_host_wh,
  sum(electricity.facility_wh * by_energy) AS facility_wh,
  sum(if(rates.accelerator_hour_price IS NULL, NULL, hardware.accelerator_hours * by_time)) AS priced_accelerator_hours,
  sum(if(rates.kwh_price IS NULL, NULL, electricity.billed_kwh * by_energy)) AS priced_kwh,
  sum(if(coalesce(rates.kwh_price_source, 'host') = 'host', electricity.billed_kwh * by_energy, NULL))
    AS untariffed_kwh,
  sum(if(coalesce(rates.grid_source, 'host') = 'host', electricity.billed_kwh * by_energy, NULL))
    AS untariffed_carbon_kwh,
  sum(if(payer.tenure = 'unowned_hold', hardware.accelerator_hours * by_time, NULL)) AS unowned_accelerator_hours,
  bool_or(electricity.billed_kwh IS NOT NULL AND rates.billed_boundary <> 'wall' AND electricity.estimated_wh IS NULL)
    AS partial,
  bool_or(split = 'guessed' AND payer.tenure LIKE '%hold') AS guessed_gpus,
  bool_or(split IN ('unmatched', 'partly_metered')) AS unmatched_gpus,
  bool_or(simulated) AS simulated
FROM _line_parts(from_time, to_time, in_zone, at_boundary, by_holder)
GROUP BY ALL;
