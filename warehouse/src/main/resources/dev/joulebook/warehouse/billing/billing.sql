CREATE OR REPLACE TEMP VIEW _widest_boundary AS
SELECT coalesce(arg_min(boundary, _narrowness(boundary)), 'wall') AS widest
FROM (SELECT DISTINCT boundary FROM _host_hours);

-- From here on, times are Unix microseconds. The sum of sixty minutes' values that lie between two of them.
CREATE OR REPLACE TEMP MACRO _minutes_sum(sixty, offset_in_list, hour_us, from_us, to_us) AS
list_sum(list_transform(range(60), lambda n: sixty[offset_in_list + n + 1]
  * greatest(0, least(to_us, hour_us + (n + 1) * 60000000) - greatest(from_us, hour_us + n * 60000000)) / 60000000));

-- The part of a count that falls between two instants. Parts are whole numbers, and add up exactly.
CREATE OR REPLACE TEMP MACRO _prorated(amount, start_us, end_us, from_us, to_us) AS
(amount::HUGEINT * (least(to_us, end_us) - start_us) // (end_us - start_us)
  - amount::HUGEINT * (greatest(from_us, start_us) - start_us) // (end_us - start_us))::BIGINT;

-- A count that only some of the usage has would pass for all of it.
CREATE OR REPLACE TEMP MACRO _whole_count(amount, is_usage) AS
try_cast(if(count(amount) = count(*) FILTER (is_usage), sum(amount), NULL) AS BIGINT);

-- The bill of a period: a line per day, host and holder, and one with no host per day and usage.
CREATE OR REPLACE TEMP MACRO fleet_lines(from_time, to_time, in_zone := 'UTC', at_boundary := NULL) AS TABLE
WITH chosen AS (SELECT coalesce(at_boundary, widest) AS boundary FROM _widest_boundary),
stored AS NOT MATERIALIZED (
  SELECT *, epoch_us(hour) AS hour_us FROM _host_hours
  WHERE boundary = (FROM chosen)
    AND hour > make_timestamp_ns((epoch_us(from_time::TIMESTAMPTZ) - 3600000000) * 1000)
    AND hour < make_timestamp_ns(epoch_us(to_time::TIMESTAMPTZ) * 1000)),
hours AS MATERIALIZED (
  SELECT host, hour_us, unnest(arg_max({'wh': energy_wh, 'coverage': coverage, 'meters': meters, 'gpu_meters': gpu_meters, 'simulated': simulated},
    (revision::BIGINT << 40) + sequence))
  FROM stored GROUP BY host, hour_us),
held AS MATERIALIZED (
  SELECT *, greatest(epoch_us(valid_from), epoch_us(from_time::TIMESTAMPTZ)) AS h0,
    least(epoch_us(valid_to), epoch_us(to_time::TIMESTAMPTZ), epoch_us(now())) AS h1
  FROM assignments WHERE h0 < h1),
lives AS MATERIALIZED (
  SELECT host, greatest(first_us, epoch_us(from_time::TIMESTAMPTZ)) AS l0, least(last_us + 3600000000, epoch_us(to_time::TIMESTAMPTZ)) AS l2,
    -- The rest of the open hour is still to come, and so is not unmetered.
    least(l2, if(last_us <= epoch_us(now()), epoch_us(now()), NULL)) AS l1, simulated
  FROM (SELECT host, min(hour_us) AS first_us, max(hour_us) AS last_us, bool_or(simulated) AS simulated FROM hours GROUP BY host)),
used AS MATERIALIZED (
  -- An earlier release let in counts that are none, such as 2^63 - 1.
  SELECT * REPLACE (_believed(requests) AS requests, _believed(successful_tasks) AS successful_tasks,
    _believed(output_tokens) AS output_tokens, _believed(useful_tokens) AS useful_tokens),
    epoch_us(started_at) AS u0, greatest(epoch_us(ended_at), u0 + 1) AS u1 FROM usage
  WHERE started_at < to_time::TIMESTAMPTZ AND ended_at > from_time::TIMESTAMPTZ),
cuts AS MATERIALIZED (SELECT host, unnest([h0, h1]) AS cut FROM held UNION SELECT host, unnest([l0, l1, l2]) FROM lives),
days AS MATERIALIZED (
  SELECT day::DATE AS day, greatest(epoch_us(timezone(in_zone, day)), epoch_us(from_time::TIMESTAMPTZ)) AS d0,
    least(epoch_us(timezone(in_zone, day + INTERVAL 1 DAY)), epoch_us(to_time::TIMESTAMPTZ)) AS d1
  FROM (SELECT unnest(generate_series(make_timestamp(min(cut))::DATE - 1, make_timestamp(max(cut))::DATE + 1, INTERVAL 1 DAY)) AS day
    FROM (SELECT cut FROM cuts UNION ALL SELECT unnest([min(u0), max(u1)]) FROM used))
  WHERE d0 < d1),
-- Within a span neither the day nor the host's holders change.
spans AS MATERIALIZED (
  SELECT row_number() OVER () AS span, host, day, greatest(c0, d0) AS t0, least(c1, d1) AS t1, whole, named
  FROM (
    SELECT part.host, c0, c1, coalesce(bool_or(gpus = []), false) AS whole, coalesce(sum(len(gpus)), 0) AS named
    FROM (SELECT host, cut AS c0, lead(cut) OVER (PARTITION BY host ORDER BY cut) AS c1 FROM cuts) AS part
    LEFT JOIN held ON held.host = part.host AND h0 <= c0 AND h1 >= c1 GROUP BY ALL)
  JOIN days ON c0 < d1 AND c1 > d0),
span_days AS MATERIALIZED (
  SELECT span, host, t0, t1, named, unnest(generate_series(t0 // 86400000000, (t1 - 1) // 86400000000)) AS utc_day FROM spans),
-- Minute detail is read only for the hours that a span cuts.
edges AS MATERIALIZED (
  SELECT span, t0, t1, named, hour_us, energy_wh, meters, gpu_meters, minute_wh, minute_covered_ms, gpus, gpu_minute_wh
  FROM stored JOIN (
    SELECT DISTINCT span, host, t0, t1, named, make_timestamp_ns(edge // 3600000000 * 3600000000000) AS hour
    FROM (SELECT *, unnest([t0, t1]) AS edge FROM spans) WHERE edge % 3600000000 <> 0) USING (host, hour)
  QUALIFY row_number() OVER (PARTITION BY span, hour_us ORDER BY revision DESC, sequence DESC) = 1),
totals AS MATERIALIZED (
  SELECT span, sum(wh) AS wh, coalesce(sum(wh) FILTER (gpu_meters = 0), 0) AS undivided_wh,
    sum(covered) AS covered, sum(covered * meters) AS meter_hours
  FROM (
    SELECT span, wh, coverage AS covered, meters, gpu_meters
    FROM hours JOIN span_days ON hours.host = span_days.host AND hour_us // 86400000000 = utc_day
    WHERE hour_us >= t0 AND hour_us + 3600000000 <= t1
    UNION ALL
    SELECT span, if(energy_wh IS NULL, NULL, _minutes_sum(minute_wh, 0, hour_us, t0, t1)),
      _minutes_sum(minute_covered_ms, 0, hour_us, t0, t1) / 3600000, meters, gpu_meters
    FROM edges)
  GROUP BY span HAVING sum(covered) > 0 OR sum(wh) > 0),
by_gpu AS MATERIALIZED (
  SELECT span, gpu, sum(wh) AS wh FROM (
    SELECT span, unnest(gpus) AS gpu, unnest(gpu_wh) AS wh FROM (
      SELECT span, gpus, gpu_wh
      FROM stored JOIN (FROM span_days WHERE named > 0) AS shared ON stored.host = shared.host AND hour_us // 86400000000 = utc_day
      WHERE hour_us >= t0 AND hour_us + 3600000000 <= t1
      QUALIFY row_number() OVER (PARTITION BY span, hour_us ORDER BY revision DESC, sequence DESC) = 1)
    UNION ALL
    SELECT span, gpu, _minutes_sum(gpu_minute_wh, nth * 60, hour_us, t0, t1)
    FROM (SELECT *, unnest(gpus) AS gpu, unnest(range(len(gpus))) AS nth FROM edges WHERE named > 0))
  GROUP BY span, gpu),
-- Where no GPU is metered, a shared host is split by count, among all the GPUs that its assignments name.
host_gpus AS (SELECT host, count(DISTINCT gpu) AS all_gpus FROM (SELECT host, unnest(gpus) AS gpu FROM assignments) GROUP BY host),
holders AS MATERIALIZED (
  SELECT row_number() OVER () AS holder, span, held.* FROM spans JOIN held ON held.host = spans.host AND h0 <= t0 AND h1 >= t1),
gpu_holders AS MATERIALIZED (
  SELECT span, holder, sum(wh) AS gpus_wh
  FROM by_gpu LEFT JOIN (SELECT span, holder, unnest(gpus) AS gpu FROM holders) USING (span, gpu) GROUP BY span, holder),
shares AS (
  SELECT day, spans.host, team, model, currency, accelerator_hour_price, kwh_price, pue, grid_g_co2e_per_kwh, (t1 - t0) / 3.6e9 AS span_hours,
    accelerators * span_hours AS accelerator_hours,
    if(whole, wh, coalesce(gpus_wh, 0) + undivided_wh * len(gpus) / all_gpus) AS energy_wh,
    if(whole AND (FROM chosen) = 'gpu', least(covered, meter_hours / accelerators), covered) AS covered
  FROM holders JOIN spans USING (span) LEFT JOIN totals USING (span) LEFT JOIN gpu_holders USING (span, holder)
  LEFT JOIN host_gpus ON host_gpus.host = spans.host
  UNION ALL BY NAME
  SELECT day, host, 'unassigned' AS team, (t1 - t0) / 3.6e9 AS span_hours, covered,
    if(named = 0, wh, coalesce(gpus_wh, 0) + undivided_wh * (1 - named / all_gpus)) AS energy_wh
  FROM spans JOIN lives USING (host) LEFT JOIN totals USING (span)
  LEFT JOIN (FROM gpu_holders WHERE holder IS NULL) USING (span) LEFT JOIN host_gpus USING (host)
  WHERE NOT whole AND (wh IS NOT NULL OR (t0 >= l0 AND t1 <= l1))
    AND (named = 0 OR gpus_wh IS NOT NULL OR (undivided_wh > 0 AND named < all_gpus))),
hosting AS MATERIALIZED (
  SELECT day, host, team, model, currency, sum(accelerator_hours) AS accelerator_hours, sum(energy_wh) AS energy_wh,
    sum(kwh) AS billed_kwh, sum(accelerator_hours * accelerator_hour_price) AS accelerator_cost, sum(kwh * kwh_price) AS energy_cost,
    sum(kwh * grid_g_co2e_per_kwh) / 1000 AS co2e_kg, sum(span_hours) AS host_hours, coalesce(sum(covered), 0) AS metered_hours
  FROM (SELECT *, energy_wh / 1000 * if((FROM chosen) = 'wall', coalesce(pue, 1), 1) AS kwh FROM shares)
  GROUP BY ALL),
traffic AS MATERIALIZED (
  SELECT day, team, model, max(usage_hours) AS usage_hours, _whole_count(requests, true) AS requests,
    _whole_count(successful_tasks, true) AS successful_tasks, _whole_count(output_tokens, true) AS output_tokens,
    _whole_count(useful_tokens, true) AS useful_tokens
  FROM (
    SELECT day, team, model, sum(least(u1, d1) - greatest(u0, d0)) / 3.6e9 AS usage_hours,
      _whole_count(_prorated(requests, u0, u1, d0, d1), true) AS requests,
      _whole_count(_prorated(successful_tasks, u0, u1, d0, d1), true) AS successful_tasks,
      _whole_count(_prorated(output_tokens, u0, u1, d0, d1), true) AS output_tokens,
      _whole_count(_prorated(useful_tokens, u0, u1, d0, d1), true) AS useful_tokens
    FROM used JOIN days ON u0 < d1 AND u1 > d0 GROUP BY day, team, model, source)
  GROUP BY day, team, model),
-- Tokens are set against hardware by day, team and model; by day and team alone where an assignment names no model.
mixed AS (
  SELECT *, bool_or(host IS NOT NULL AND model IS NULL) OVER (PARTITION BY day, team) AS by_team
  FROM (FROM hosting UNION ALL BY NAME FROM traffic))
SELECT day, host, team, model,
  if(host IS NULL AND min(currency) OVER unit = max(currency) OVER unit, min(currency) OVER unit, currency) AS currency,
  (FROM chosen) AS energy_boundary, accelerator_hours, energy_wh, billed_kwh, accelerator_cost, energy_cost,
  coalesce(accelerator_cost + energy_cost, accelerator_cost, energy_cost) AS total_cost, co2e_kg, host_hours, metered_hours,
  requests, successful_tasks, output_tokens, useful_tokens,
  CASE WHEN max(usage_hours) OVER unit >= 0.95 * least(24, max(host_hours) OVER unit) AND count(host) OVER unit > 0
    AND min(coalesce(currency, '')) FILTER (host IS NOT NULL) OVER unit = max(coalesce(currency, '')) FILTER (host IS NOT NULL) OVER unit
    THEN if(by_team, 'team', 'model') END AS matched_by,
  coalesce(sum(metered_hours) OVER unit >= 0.95 * sum(host_hours) OVER unit, false) AS metered,
  coalesce(lives.simulated, false) OR starts_with(coalesce(host, team), 'simulated-') AS simulated
FROM mixed LEFT JOIN lives USING (host)
WINDOW unit AS (PARTITION BY day, team, if(by_team, NULL, model));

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
  bool_or(simulated) AS simulated
FROM _fleet_days GROUP BY day, team, model, currency, energy_boundary;
