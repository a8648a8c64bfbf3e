-- The row that is kept is the one that settling keeps. A call without a model has that of its service.
CREATE OR REPLACE TEMP VIEW calls AS
SELECT call.* EXCLUDE (revision, repeated, fingerprint) REPLACE (
  coalesce(task, id) AS task, coalesce(call.model, terms.model) AS model,
  ${call_instants})
FROM (FROM (FROM _calls UNION ALL FROM _traced_calls) ${standing_calls}) AS call
LEFT JOIN (
  SELECT service, model, epoch_us(valid_from) AS since,
    lead(since, 1, 9223372036854775807) OVER (PARTITION BY service ORDER BY valid_from) AS until
  FROM services) AS terms
  ON terms.service = call.service AND epoch_us(ended_at) >= since AND epoch_us(ended_at) < until
WHERE NOT repeated;

-- The newest revision of each service's hours that have traffic, among those that begin in a period.
CREATE OR REPLACE TEMP MACRO _busy_hours(from_time, to_time) AS TABLE
WITH stored AS NOT MATERIALIZED (
  SELECT *, (revision::BIGINT << 40) + sequence AS revised FROM _service_hours
  WHERE hour >= make_timestamp_ns(epoch_us(from_time::TIMESTAMPTZ) * 1000)
    AND hour < make_timestamp_ns(epoch_us(to_time::TIMESTAMPTZ) * 1000))
SELECT * EXCLUDE (revised) REPLACE (${instant hour} AS hour)
FROM stored SEMI JOIN (SELECT service, hour, max(revised) AS revised FROM stored GROUP BY ALL)
  USING (service, hour, revised)
WHERE busy;

-- The share of a server's own token counts that came as calls, for the hours in which that is known.
-- Usage of up to an hour counts for its hours; a longer span is compared as a whole.
CREATE OR REPLACE TEMP MACRO _seen_shares(from_time, to_time) AS TABLE
WITH busy AS MATERIALIZED (
  SELECT service, team, model, epoch_us(hour) AS h0, in_flight.output_tokens AS tokens
  FROM _busy_hours(from_time::TIMESTAMPTZ - INTERVAL 8784 HOUR, to_time::TIMESTAMPTZ + INTERVAL 8784 HOUR)),
used AS (
  SELECT *, u1 - u0 > 3600000000 AS long, unnest(range(u0 // 3600000000 * 3600000000, u1, 3600000000)) AS h0
  FROM (
    SELECT team, model, epoch_us(started_at) AS u0, greatest(epoch_us(ended_at), u0 + 1) AS u1,
      _believed(output_tokens) AS tokens
    FROM usage WHERE started_at < to_time::TIMESTAMPTZ AND ended_at > from_time::TIMESTAMPTZ)
  WHERE model IN (SELECT model FROM busy) AND tokens > 0),
counted AS MATERIALIZED (
  SELECT team, model, h0, min(if(long, u0, h0)) AS span,
    sum(tokens::DOUBLE * (least(u1, h0 + 3600000000) - greatest(u0, h0)) / (u1 - u0)) AS counted
  FROM used GROUP BY team, model, h0),
-- In an hour without calls, a service has the model and team of its last hour with some.
hourly AS (
  SELECT service, h0, if(busy.service IS NULL, last.team, busy.team) AS team,
    if(busy.service IS NULL, last.model, busy.model) AS model, coalesce(tokens, 0) AS tokens
  FROM (SELECT service, arg_max(team, h0) AS team, arg_max(model, h0) AS model FROM busy GROUP BY service) AS last
  CROSS JOIN (SELECT DISTINCT h0 FROM counted) LEFT JOIN busy USING (service, h0)),
-- A service without a team is compared with every team's usage of its model.
pairs AS MATERIALIZED (
  SELECT service, counted.*, tokens FROM hourly
  JOIN counted ON counted.model = hourly.model AND counted.h0 = hourly.h0
    AND coalesce(counted.team = hourly.team, true))
SELECT service, make_timestamptz(h0) AS hour, least(1, max(seen) / sum(whole)) AS seen_share,
  sum(counted) AS counted_tokens
FROM pairs
JOIN (SELECT team, model, span, sum(tokens) AS seen FROM pairs GROUP BY ALL) USING (team, model, span)
JOIN (SELECT team, model, span, sum(counted) AS whole FROM counted GROUP BY ALL) USING (team, model, span)
GROUP BY service, h0;

-- Traffic beside hardware. An hour that has only hardware has no calls; one that has only calls, no cost.
CREATE OR REPLACE TEMP MACRO _service_rows(from_time, to_time) AS TABLE
SELECT service, hour, revision, model, team, weights, point, flags, simulated, unpriced, hardware,
  seen_share, counted_tokens, _best_boundary(hardware.hours) AS best
FROM (SELECT service, hour, revision, model, team, weights, point, flags FROM _busy_hours(from_time, to_time))
FULL JOIN (
  SELECT service, hour, bool_or(simulated) AS simulated, bool_or(unpriced) AS unpriced,
    _hardware_sum(currency, accelerator_hours, accelerator_cost, energy_cost, co2e_kg, host_hours, boundary_wh,
      boundary_hours) AS hardware
  FROM _service_hardware(from_time, to_time) GROUP BY service, hour) USING (service, hour)
LEFT JOIN _seen_shares(from_time, to_time) USING (service, hour);

-- All time, so that the SQL endpoint can keep one computation for every view and period.
CREATE OR REPLACE TEMP VIEW _all_service_rows AS
FROM _service_rows('2000-01-01 00:00:00+00', '2200-01-01 00:00:00+00');

-- Why a ratio is missing, as {code, words}; these depend on the ledger and on usage, so they are never stored.
CREATE OR REPLACE TEMP MACRO _service_doubts(hardware, best, unpriced, seen_share) AS
[reason FOR reason IN [
  if(hardware IS NULL, ${because NO_HARDWARE}, NULL),
  if(hardware IS NOT NULL AND best IS NULL, ${because NO_POWER_DATA}, NULL),
  if(hardware.hours[best] < 0.95 * hardware.host_hours, ${because LOW_COVERAGE}, NULL),
  if(unpriced, ${because UNPRICED_HARDWARE}, NULL),
  if(hardware.mixed, ${because MIXED_CURRENCIES}, NULL),
  if(seen_share < 0.95, ${because PARTIAL_TRAFFIC}, NULL)] IF reason IS NOT NULL];

-- No ratio divides a part of the energy or cost by all the work, or all of it by a part of the work.
CREATE OR REPLACE TEMP MACRO _per_work(amount, work, whole, seen_share) AS
if(whole AND coalesce(seen_share >= 0.95, true), amount / nullif(work, 0), NULL);

CREATE OR REPLACE TEMP VIEW service_points AS
SELECT service, hour, revision, model, team,
  hour AS window_start, hour + INTERVAL 1 HOUR AS window_end, 3600::DOUBLE AS duration_s,
  ${idle_point_columns},
  ${latency_columns},
  hardware.accelerator_hours, ${metered_boundaries}[best] AS energy_boundary, hardware.wh[best] AS energy_wh,
  least(1, hardware.hours[best] / hardware.host_hours) AS coverage,
  _per_work(energy_wh, point.successful_tasks, coverage >= 0.95, seen_share) AS wh_per_successful_task,
  _per_work(energy_wh * 3600, point.output_tokens, coverage >= 0.95, seen_share) AS joules_per_output_token,
  hardware.currency, hardware.accelerator_cost, hardware.energy_cost,
  _plus(hardware.accelerator_cost, hardware.energy_cost) AS total_cost,
  _per_work(total_cost, point.successful_tasks, NOT unpriced, seen_share) AS cost_per_successful_task,
  _per_work(total_cost * 1e6, point.useful_tokens, NOT unpriced, seen_share) AS cost_per_million_useful_tokens,
  hardware.co2e_kg, seen_share, weights.basis AS weights, coalesce(simulated, false) AS simulated,
  list_concat([flag.code FOR flag IN flags],
    [doubt.code FOR doubt IN _service_doubts(hardware, best, unpriced, seen_share)]) AS flags
FROM _all_service_rows;

CREATE OR REPLACE TEMP MACRO _flags_of_hours(hours_table) AS TABLE
SELECT service, hour, item.code, item.message
FROM (
  SELECT service, hour, unnest(list_concat(flags, [
    {'code': doubt.code, 'message': doubt.words} FOR doubt IN _service_doubts(hardware, best, unpriced, seen_share)
  ])) AS item
  FROM query_table(hours_table));

CREATE OR REPLACE TEMP MACRO _service_flags(from_time, to_time) AS TABLE
WITH period_hours AS (FROM _service_rows(from_time, to_time))
FROM _flags_of_hours('period_hours');

CREATE OR REPLACE TEMP VIEW service_flags AS
FROM _flags_of_hours('_all_service_rows');

-- Only hours with traffic have minutes.
CREATE OR REPLACE TEMP MACRO _service_minutes(from_time, to_time) AS TABLE
SELECT service, item.* EXCLUDE (watts, cost, useful_cost) REPLACE (${instant item.minute} AS minute),
  minute_boundary AS energy_boundary, item.watts, currency, item.cost, item.useful_cost
FROM (
  SELECT service, minute_boundary, list_max([one.amounts.currency FOR one IN uses]) AS currency, unnest(minutes) AS item
  FROM _busy_hours(from_time, to_time))
WHERE epoch_us(item.minute) <= epoch_us(now()) OR item.mean_concurrency > 0;

CREATE OR REPLACE TEMP VIEW service_minutes AS
FROM _service_minutes('2000-01-01 00:00:00+00', '2200-01-01 00:00:00+00');

-- Percentiles of a period, from its hours' histograms. They interpolate between ranks, as those of runs do.
CREATE OR REPLACE TEMP MACRO service_latencies(from_time, to_time) AS TABLE
WITH merged AS (
  SELECT service, latency, ms, sum(n) AS n
  FROM (
    SELECT service, latency, unnest(histogram.values_ms) AS ms, unnest(histogram.counts) AS n
    FROM (
      SELECT service, unnest(['ttft', 'tpot', 'e2e', 'task']) AS latency,
        unnest([latencies.ttft, latencies.tpot, latencies.e2e, latencies.task]) AS histogram
      FROM _busy_hours(from_time, to_time)))
  GROUP BY ALL),
ranked AS (
  SELECT *, sum(n) OVER (PARTITION BY service, latency ORDER BY ms) AS up_to,
    round(sum(n) OVER (PARTITION BY service, latency)) AS total
  FROM merged),
ends AS (
  SELECT service, latency, fraction, any_value((total - 1) * fraction % 1) AS between_ranks,
    min(ms) FILTER (up_to >= floor((total - 1) * fraction) + 0.5) AS low,
    coalesce(min(ms) FILTER (up_to >= floor((total - 1) * fraction) + 1.5), max(ms)) AS high
  FROM ranked, (SELECT unnest([0.5, 0.9, 0.95, 0.99, 0.999]::DOUBLE[]) AS fraction) GROUP BY ALL)
SELECT service, latency, ms[1] AS p50_ms, ms[2] AS p90_ms, ms[3] AS p95_ms, ms[4] AS p99_ms, ms[5] AS p999_ms
FROM (SELECT service, latency, list(low + (high - low) * between_ranks ORDER BY fraction) AS ms FROM ends GROUP BY ALL);

-- What each hour's calls cost, by their outcome.
CREATE OR REPLACE TEMP MACRO _service_uses(from_time, to_time) AS TABLE
SELECT service, hour, item.outcome, _plus(item.amounts.accelerator_cost, item.amounts.energy_cost) AS cost
FROM (SELECT service, hour, unnest(uses) AS item FROM _busy_hours(from_time, to_time));

-- Adds up rows of _service_rows and of _service_uses. Idle is what no call used.
CREATE OR REPLACE TEMP MACRO _service_summary(hours_table, uses_table) AS TABLE
WITH hours AS MATERIALIZED (FROM query_table(hours_table)),
traffic AS (
  SELECT service, count(*) AS hours, count(point) AS busy_hours, arg_max(model, hour) AS model,
    coalesce(sum(point.attempts), 0)::BIGINT AS attempts, coalesce(sum(point.ok_requests), 0)::BIGINT AS ok_requests,
    _whole_count(point.good_requests, point IS NOT NULL) AS good_requests,
    coalesce(sum(point.tasks), 0)::BIGINT AS tasks,
    _whole_count(point.successful_tasks, point IS NOT NULL) AS successful_tasks,
    _whole_count(point.input_tokens, point IS NOT NULL) AS input_tokens,
    _whole_count(point.output_tokens, point IS NOT NULL) AS output_tokens,
    _whole_count(point.useful_tokens, point IS NOT NULL) AS useful_tokens,
    sum(coalesce(seen_share * counted_tokens, point.output_tokens))
      / nullif(sum(coalesce(counted_tokens, point.output_tokens)), 0) + 0 * max(seen_share) AS seen_share,
    coalesce(sum(point.attempts) FILTER (hardware IS NULL), 0) <= 0.001 * sum(point.attempts) AS housed,
    bool_or(unpriced) AS unpriced, coalesce(bool_or(simulated), false) AS simulated,
    string_agg(DISTINCT weights.basis, ', ' ORDER BY weights.basis) AS weights
  FROM hours GROUP BY service),
hardware AS (
  SELECT *, _best_boundary(own.hours) AS best FROM (
    SELECT service, bool_or(hardware.mixed) AS mixed,
      _hardware_sum(hardware.currency, hardware.accelerator_hours, hardware.accelerator_cost, hardware.energy_cost,
        hardware.co2e_kg, hardware.host_hours, hardware.wh, hardware.hours) AS own
    FROM hours GROUP BY service)),
used AS (
  SELECT service, sum(cost) AS busy, sum(cost) FILTER (outcome = 'useful') AS useful,
    sum(cost) FILTER (outcome = 'late') AS late, sum(cost) FILTER (outcome = 'failed') AS failed,
    sum(cost) FILTER (outcome = 'retried') AS retried, sum(cost) FILTER (outcome = 'uncounted') AS unjudged
  FROM query_table(uses_table) GROUP BY service)
SELECT traffic.* EXCLUDE (housed, unpriced, simulated, weights, seen_share), own.accelerator_hours,
  ${metered_boundaries}[best] AS energy_boundary, own.wh[best] AS energy_wh,
  least(1, own.hours[best] / own.host_hours) AS coverage,
  _per_work(energy_wh, successful_tasks, housed AND coverage >= 0.95, seen_share) AS wh_per_successful_task,
  if(mixed, NULL, own.currency) AS currency,
  if(mixed, NULL, _plus(own.accelerator_cost, own.energy_cost)) AS total_cost,
  _per_work(total_cost * 1e6, useful_tokens, housed AND NOT unpriced, seen_share) AS cost_per_million_useful_tokens,
  coalesce(useful, 0) + 0 * total_cost AS useful_cost, round(total_cost - coalesce(busy, 0), 9) + 0 AS idle_cost,
  coalesce(late, 0) + 0 * total_cost AS late_cost, coalesce(failed, 0) + 0 * total_cost AS failed_cost,
  coalesce(retried, 0) + 0 * total_cost AS retried_cost, coalesce(unjudged, 0) + 0 * total_cost AS unjudged_cost,
  own.co2e_kg, seen_share, weights, simulated
FROM traffic JOIN hardware USING (service) LEFT JOIN used USING (service)
ORDER BY service;

-- A row for each service, over the UTC hours that begin in a period.
CREATE OR REPLACE TEMP MACRO service_summary(from_time, to_time) AS TABLE
WITH period_hours AS (FROM _service_rows(from_time, to_time)), period_uses AS (FROM _service_uses(from_time, to_time))
FROM _service_summary('period_hours', 'period_uses');
