-- A service's minutes with work in them, with their output for each accelerator that it then had.
CREATE OR REPLACE TEMP MACRO _loaded_minutes(of_service, from_time, to_time) AS TABLE
SELECT *, output_tokens / 60 AS output_tokens_per_s,
  output_tokens_per_s / nullif(accelerators, 0) AS output_tokens_per_s_per_accelerator
FROM _service_minutes(from_time, to_time) WHERE service = of_service AND mean_concurrency > 0;

-- From a benchmark's best cost per million useful tokens to production's, in parts that add up.
-- `best_rate` is that point's output tokens a second for each accelerator.
CREATE OR REPLACE TEMP MACRO service_gap(of_service, from_time, to_time, best_cost, best_rate) AS TABLE
WITH parts AS (
  SELECT currency, cost_per_million_useful_tokens AS production, useful_tokens / 1e6 AS millions,
    idle_cost, late_cost + failed_cost + retried_cost AS wasted_cost,
    (SELECT coalesce(sum(useful_cost * greatest(0, 1 - output_tokens_per_s_per_accelerator / best_rate)), 0)
      FROM _loaded_minutes(of_service, from_time, to_time)) AS light_cost
  FROM service_summary(from_time, to_time) WHERE service = of_service AND cost_per_million_useful_tokens IS NOT NULL)
SELECT unnest(['benchmark', 'idle', 'low_load', 'failed_and_late', 'rest', 'production']) AS part,
  unnest([best_cost::DOUBLE, idle_cost / millions, light_cost / millions, wasted_cost / millions,
    production - best_cost - (idle_cost + light_cost + wasted_cost) / millions, production])
    AS cost_per_million_useful_tokens,
  currency
FROM parts;

-- Each minute goes to the benchmark's point whose concurrency is nearest to its own, for one replica.
-- Latencies are those of the median minute.
CREATE OR REPLACE TEMP MACRO service_load(of_service, from_time, to_time, replica_accelerators, concurrencies) AS TABLE
SELECT list_position(distances, list_min(distances)) AS place, count(*) AS minutes,
  avg(mean_concurrency / replicas) AS mean_concurrency, avg(output_tokens_per_s / replicas) AS output_tokens_per_s,
  median(ttft_p95_ms) AS ttft_p95_ms, median(tpot_p95_ms) AS tpot_p95_ms, avg(watts / replicas) AS watts
FROM (
  SELECT *, [abs(ln(mean_concurrency / replicas / one)) FOR one IN concurrencies] AS distances
  FROM (
    SELECT *, accelerators / replica_accelerators AS replicas FROM _loaded_minutes(of_service, from_time, to_time)
    WHERE accelerators > 0))
GROUP BY place ORDER BY place;

-- The accelerators that each hour needed, in whole replicas that each give at most `replica_rate` tokens a second.
CREATE OR REPLACE TEMP MACRO service_capacity(of_service, from_time, to_time, replica_accelerators, replica_rate) AS
TABLE
SELECT hour, accelerators, coalesce(peak, 0) AS peak_output_tokens_per_s,
  (ceil(peak_output_tokens_per_s / replica_rate) * replica_accelerators)::BIGINT AS accelerators_needed
FROM (SELECT hour, hardware.accelerator_hours AS accelerators FROM _service_rows(from_time, to_time)
  WHERE service = of_service)
LEFT JOIN (
  SELECT make_timestamptz(epoch_us(minute) // 3600000000 * 3600000000) AS hour, max(output_tokens_per_s) AS peak
  FROM _loaded_minutes(of_service, from_time, to_time) GROUP BY 1) USING (hour)
ORDER BY hour;
