-- A warehouse of format 1 or 2 has no ledger lines until its first write. Until then this takes the place of _hosting,
-- and gives the figures that those releases gave. It is frozen, and knows nothing of holds, tariffs or hosts' rates.
CREATE OR REPLACE TEMP MACRO _hosting(from_time, to_time, in_zone, at_boundary, by_holder) AS TABLE
WITH chosen AS (SELECT at_boundary AS boundary),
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
cuts AS MATERIALIZED (SELECT host, unnest([h0, h1]) AS cut FROM held UNION SELECT host, unnest([l0, l1, l2]) FROM lives),
days AS MATERIALIZED (
  SELECT day::DATE AS day, greatest(epoch_us(timezone(in_zone, day)), epoch_us(from_time::TIMESTAMPTZ)) AS d0,
    least(epoch_us(timezone(in_zone, day + INTERVAL 1 DAY)), epoch_us(to_time::TIMESTAMPTZ)) AS d1
  FROM (SELECT unnest(generate_series(make_timestamp(min(cut))::DATE - 1, make_timestamp(max(cut))::DATE + 1, INTERVAL 1 DAY)) AS day
    FROM cuts)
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
    SELECT span, if(energy_wh IS NULL, NULL, _minutes_between(minute_wh, 0, hour_us, t0, t1)),
      _minutes_between(minute_covered_ms, 0, hour_us, t0, t1) / 3600000, meters, gpu_meters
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
    SELECT span, gpu, _minutes_between(gpu_minute_wh, nth * 60, hour_us, t0, t1)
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
  GROUP BY ALL)
SELECT hosting.*, coalesce(simulated, false) AS simulated,
  NULL::VARCHAR AS holder, NULL::VARCHAR AS namespace, NULL::VARCHAR AS service, NULL::VARCHAR AS site,
  NULL::VARCHAR AS cost_center, NULL::DOUBLE AS idle_accelerator_hours, NULL::DOUBLE AS idle_cost,
  NULL::DOUBLE AS unheld_accelerator_hours, NULL::DOUBLE AS unheld_cost, NULL::DOUBLE AS estimated_wh,
  NULL::DOUBLE AS market_co2e_kg, NULL::DOUBLE AS embodied_co2e_kg, NULL::DOUBLE AS accelerator_wh,
  NULL::DOUBLE AS rest_of_host_wh, NULL::DOUBLE AS facility_wh, NULL::DOUBLE AS priced_accelerator_hours,
  NULL::DOUBLE AS priced_kwh, NULL::DOUBLE AS untariffed_kwh, NULL::DOUBLE AS untariffed_carbon_kwh,
  NULL::DOUBLE AS unowned_accelerator_hours, NULL::BOOLEAN AS partial, NULL::BOOLEAN AS guessed_gpus,
  NULL::BOOLEAN AS unmatched_gpus
FROM hosting LEFT JOIN lives USING (host);
