-- Some runs, each with the `limits` and floors of `slo` if it is given, and else with its own.
CREATE OR REPLACE TEMP MACRO _under_limits(run_names, slo) AS TABLE
SELECT figures.* EXCLUDE (limits),
  {ttft_ms: if(slo IS NULL, terms.slo_ttft_ms, most_ttft_ms), tpot_ms: if(slo IS NULL, terms.slo_tpot_ms, most_tpot_ms),
    e2e_ms: if(slo IS NULL, terms.slo_e2e_ms, most_e2e_ms), scheduled: terms.load IN ('open', 'trace')} AS limits,
  if(slo IS NULL, coalesce(terms.slo_attainment, 0.99), least_attainment) AS wanted_attainment,
  if(slo IS NULL, terms.slo_tokens_per_s_per_user, least_per_user) AS wanted_per_user
FROM _run_figures AS figures LEFT JOIN _limits(slo) ON true WHERE list_contains(run_names, run);

-- Every request of such runs: what it `missed`, and whether it `counts` in the window of Placement.
CREATE OR REPLACE TEMP MACRO _explained_requests(runs_table) AS TABLE
SELECT run, id, "class", status, error, input_tokens, output_tokens, ttft_ms, tpot_ms, e2e_ms,
  epoch_ns(sent_at) AS sent, epoch_ns(first_token_at) AS first_token, epoch_ns(ended_at) AS ended, unplaced,
  coalesce(since, min(coalesce(if(limits.scheduled, epoch_ns(scheduled_at), NULL), sent)) FILTER (phase = 'measure')
    OVER (PARTITION BY run)) + skipped AS opens,
  phase = 'measure' AND (unplaced OR ended >= opens AND (until IS NULL OR ended <= greatest(until, opens))) AS counts,
  _missed(status, passed, scheduled_at, sent_at, first_token_at, ended_at, output_tokens - first_chunk_tokens, limits)
    AS missed
FROM (FROM _timed_requests WHERE run IN (SELECT run FROM query_table(runs_table)))
JOIN (
  SELECT run, limits, terms.window_start AS since, terms.window_end AS until, _skipped(terms) AS skipped,
    terms.request_clock IS NOT DISTINCT FROM 'none' AS unplaced
  FROM query_table(runs_table)) USING (run);

-- Without requests, a run's counts and percentiles are all that can show a reason.
CREATE OR REPLACE TEMP MACRO _misses_in_totals(runs_table, slo) AS TABLE
FROM (
  SELECT run, unnest([
    {reason: 'failed', requests: attempts - ok_requests, tail_ms: NULL},
    {reason: 'limits', requests: if(slo IS NULL, ok_requests - good_requests, NULL), tail_ms: NULL},
    {reason: 'ttft_ms', requests: NULL,
      tail_ms: greatest(ttft_p50_ms, ttft_p90_ms, ttft_p95_ms, ttft_p99_ms, ttft_p999_ms)},
    {reason: 'tpot_ms', requests: NULL,
      tail_ms: greatest(tpot_p50_ms, tpot_p90_ms, tpot_p95_ms, tpot_p99_ms, tpot_p999_ms)},
    {reason: 'e2e_ms', requests: NULL,
      tail_ms: greatest(e2e_p50_ms, e2e_p90_ms, e2e_p95_ms, e2e_p99_ms, e2e_p999_ms)}], recursive := true), limits
  FROM query_table(runs_table))
SELECT run, reason, requests, tail_ms AS value
WHERE requests > 0 OR tail_ms > (to_json(limits) ->> reason)::DOUBLE;

-- Why each of these runs misses the SLO: a row per failure or limit. A request may miss several limits.
CREATE OR REPLACE TEMP MACRO run_misses(run_names, slo := NULL, speed := 'system') AS TABLE
WITH asked AS (FROM _under_limits(run_names, slo)),
counted AS MATERIALIZED (FROM _explained_requests('asked') WHERE counts),
attained AS (SELECT run, count(*) FILTER (missed IS NULL) / count(*) AS attainment FROM counted GROUP BY run),
unseen AS (FROM asked ANTI JOIN attained USING (run)),
by_request AS (
  SELECT run, reason, count(*) AS requests, mode(error ORDER BY error) AS error,
    count(*) FILTER (CASE reason WHEN 'ttft_ms' THEN ttft_ms WHEN 'tpot_ms' THEN tpot_ms ELSE 0 END IS NULL)
      AS unmeasured
  FROM (SELECT *, unnest(string_split(missed, ', ')) AS reason FROM counted)
  WHERE run IN (SELECT run FROM attained JOIN asked USING (run) WHERE attainment < wanted_attainment)
  GROUP BY run, reason
),
by_speed AS (
  SELECT run, 'tokens_per_s_per_user' AS reason, value
  FROM (
    SELECT *, _per_user(if(slo IS NULL, 'system', speed),
      tokens_per_s_per_user, 1000 / nullif(tpot_p50_ms, 0), 1000 / nullif(tpot_p90_ms, 0)) AS value
    FROM asked)
  WHERE coalesce(value, -1) < wanted_per_user
)
SELECT run, reason, requests, attempts, unmeasured,
  if(reason = 'tokens_per_s_per_user', wanted_per_user, (to_json(limits) ->> reason)::DOUBLE) AS "limit", value, error
FROM (FROM by_request UNION ALL BY NAME FROM by_speed UNION ALL BY NAME FROM _misses_in_totals('unseen', slo))
JOIN asked USING (run) ORDER BY run, requests DESC NULLS LAST, reason;

-- A run's `most` slowest requests by each of TTFT, TPOT and E2E, and what else the server had on its hands.
CREATE OR REPLACE TEMP MACRO slowest_requests(run_name, most := 3) AS TABLE
WITH asked AS (FROM _under_limits([run_name], NULL)),
sent_all AS MATERIALIZED (FROM _explained_requests('asked')),
slowest AS (
  FROM sent_all WHERE counts AND id IN (
    SELECT unnest(flatten([min_by(id, (-ttft_ms, id), most) FILTER (ttft_ms IS NOT NULL),
      min_by(id, (-tpot_ms, id), most) FILTER (tpot_ms IS NOT NULL), min_by(id, (-e2e_ms, id), most)]))
    FROM sent_all WHERE counts)
),
beside AS (
  SELECT one.id, count(other.id) FILTER (other.sent <= one.sent) AS in_flight,
    count(other.id) FILTER (other.sent <= one.sent AND coalesce(other.first_token, other.ended) > one.sent)
      AS before_first_token,
    count(other.id) FILTER (other.sent > one.sent) AS sent_meanwhile, max(other.input_tokens) AS longest_other_prompt
  FROM slowest AS one
  LEFT JOIN sent_all AS other ON other.sent < one.ended AND other.ended > one.sent AND other.id <> one.id
  WHERE NOT one.unplaced GROUP BY one.id
)
SELECT run, id, "class", if(unplaced, NULL, (sent - opens) / 1e9) AS sent_s, input_tokens, output_tokens,
  ttft_ms, tpot_ms, e2e_ms, missed, in_flight, before_first_token, sent_meanwhile, longest_other_prompt
FROM slowest LEFT JOIN beside USING (id) ORDER BY e2e_ms DESC, id;

-- A run's requests that were in flight between two seconds of its window.
CREATE OR REPLACE TEMP MACRO requests_between(run_name, from_s, to_s) AS TABLE
WITH asked AS (FROM _under_limits([run_name], NULL))
SELECT run, id, "class", (sent - opens) / 1e9 AS sent_s, (ended - opens) / 1e9 AS ended_s, input_tokens, output_tokens,
  ttft_ms, tpot_ms, e2e_ms, missed, error
FROM _explained_requests('asked')
WHERE NOT unplaced AND sent_s <= greatest(from_s, to_s) AND ended_s >= least(from_s, to_s);
