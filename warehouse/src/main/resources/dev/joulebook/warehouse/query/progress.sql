-- The mean watts of some hosts in each slice, where every meter of a boundary has a reading. Times are microseconds.
CREATE OR REPLACE TEMP MACRO _slice_watts(span_table) AS TABLE
WITH readings AS (
  SELECT host, meter, boundary, (epoch_us(sampled_at) - since) // width AS slice,
    coalesce(watts, 1e6 * (joules_total - lag(joules_total) OVER in_order)
      / (epoch_us(sampled_at) - lag(epoch_us(sampled_at)) OVER in_order)) AS read_watts
  FROM (
    SELECT DISTINCT host, meter, boundary, source, sampled_at, watts, joules_total, since, width
    FROM _power, query_table(span_table)
    WHERE list_contains(hosts, host) AND epoch_us(sampled_at) BETWEEN since AND until)
  WINDOW in_order AS (PARTITION BY host, meter, boundary, source ORDER BY sampled_at)),
meters AS (
  SELECT host, meter, boundary, slice, avg(read_watts) AS watts FROM readings
  WHERE isfinite(read_watts) AND read_watts >= 0 GROUP BY ALL)
SELECT slice, boundary, sum(watts) AS watts FROM meters GROUP BY slice, boundary
QUALIFY count(*) = max(count(*)) OVER (PARTITION BY boundary);

-- The share of the time from `a` to `b` that falls in a slice. An instant is wholly in its own.
CREATE OR REPLACE TEMP MACRO _share_in_slice(a, b, since, width) AS
if(a = b, (a >= since AND a < since + width)::INTEGER,
  greatest(0, least(b, since + width) - greatest(a, since)) / (b - a));

-- A provisional timeline from the events that have arrived, for a run that is not settled yet.
CREATE OR REPLACE TEMP MACRO run_progress(run_name) AS TABLE
WITH arrived AS MATERIALIZED (
  SELECT epoch_us(sent_at) AS sent, epoch_us(coalesce(first_token_at, sent_at)) AS began, epoch_us(ended_at) AS done,
    status = 'ok' AS ok, output_tokens, ttft_ms, e2e_ms
  FROM _timed_requests WHERE run = run_name),
span AS MATERIALIZED (
  SELECT min(sent) AS since, max(done) AS until, ((until - since) // 120000000 + 1) * 1000000 AS width,
    (SELECT hosts FROM runs WHERE run = run_name) AS hosts
  FROM arrived),
spread AS (
  SELECT slice, sum((done - sent) * _share_in_slice(sent, done, since + slice * width, width) / width) AS in_flight,
    sum(if(ok, output_tokens, 0) * _share_in_slice(began, done, since + slice * width, width) * 1e6 / width)
      AS output_tokens_per_s
  FROM (SELECT *, unnest(generate_series((sent - since) // width, (done - since) // width)) AS slice FROM arrived, span)
  GROUP BY slice),
endings AS (
  SELECT (done - since) // width AS slice, count(*) AS ended, count(*) FILTER (NOT ok) AS failures,
    quantile_cont(ttft_ms, [0.5, 0.95]) FILTER (ok) AS ttft, quantile_cont(e2e_ms, [0.5, 0.95]) FILTER (ok) AS e2e
  FROM arrived, span GROUP BY slice),
drawn AS (
  SELECT slice, max(watts) FILTER (boundary = 'gpu') AS gpu_watts, max(watts) FILTER (boundary = 'wall') AS wall_watts
  FROM _slice_watts('span') GROUP BY slice)
SELECT make_timestamptz(since + slice * width) AS bucket_start, slice * width / 1e6 AS offset_s,
  width / 1e6 AS bucket_s, in_flight, output_tokens_per_s,
  coalesce(ended, 0) AS ended, coalesce(failures, 0) AS failures,
  ttft[1] AS ttft_p50_ms, ttft[2] AS ttft_p95_ms, e2e[1] AS e2e_p50_ms, e2e[2] AS e2e_p95_ms, gpu_watts, wall_watts
FROM spread LEFT JOIN endings USING (slice) FULL JOIN drawn USING (slice), span ORDER BY slice;
