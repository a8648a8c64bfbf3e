-- Success is defined in Java, by Criterion and Judgement. This file states it again, so that SQL users can judge
-- stored runs by other limits. SuccessAgreementTest holds the two together.
-- One row where `slo` is given, else none. A mistyped limit would pass for no limit, so it is an error.
CREATE OR REPLACE TEMP MACRO _limits(slo) AS TABLE
SELECT (given ->> 'ttft_ms')::DOUBLE AS most_ttft_ms, (given ->> 'tpot_ms')::DOUBLE AS most_tpot_ms,
  (given ->> 'e2e_ms')::DOUBLE AS most_e2e_ms, (given ->> 'task_ms')::DOUBLE AS most_task_ms,
  (given ->> 'timeout_ms')::DOUBLE AS timeout_ms, (given ->> 'tokens_per_s_per_user')::DOUBLE AS least_per_user,
  coalesce((given ->> 'attainment')::DOUBLE, 0.99) AS least_attainment,
  array_to_string([name || '=' || json_extract_string(given, name) FOR name IN json_keys(given)], ', ')
    .regexp_replace('\.0\b', '', 'g') AS wording
FROM (SELECT to_json(slo) AS given WHERE slo IS NOT NULL)
WHERE json_type(given) = 'OBJECT' AND list_has_all(
    ['ttft_ms', 'tpot_ms', 'e2e_ms', 'task_ms', 'timeout_ms', 'tokens_per_s_per_user', 'attainment'], json_keys(given))
  OR error('write slo as {ttft_ms: 500}; it takes ttft_ms, tpot_ms, e2e_ms, task_ms, timeout_ms, '
    || 'tokens_per_s_per_user and attainment');

CREATE OR REPLACE TEMP MACRO _skipped(terms) AS round(least(coalesce(terms.skip_first_s, 0), 1e9) * 1e9)::BIGINT;

-- Each request of some runs: whether it `counts` in the window, and whether it is `good` by `slo`.
CREATE OR REPLACE TEMP MACRO _judged_requests(runs_table, slo) AS TABLE
SELECT run, coalesce(task, id) AS task_name, step, steps, attempt, id, phase, passed, output_tokens,
  epoch_ns(sent_at) AS sent, epoch_ns(ended_at) AS ended, epoch_ns(first_token_at) AS first_token,
  if(scheduled, epoch_ns(scheduled_at), sent) AS due, coalesce(due, sent) AS began,
  -- The window of Placement: unless its start is declared, it opens when the first measured request was due.
  coalesce(since, min(began) FILTER (phase = 'measure') OVER (PARTITION BY run)) + skipped AS opens,
  phase = 'measure' AND (unplaced OR ended >= opens AND (until IS NULL OR ended <= greatest(until, opens))) AS counts,
  status = 'ok' AND passed IS NOT false
    AND _within(first_token - due, most_ttft_ms) AND _within(ended - due, most_e2e_ms)
    AND _within(ended - sent, timeout_ms)
    AND (most_tpot_ms IS NULL OR coalesce(output_tokens <= first_chunk_tokens
      OR ended - first_token <= round(most_tpot_ms * 1e6) * (output_tokens - first_chunk_tokens), false)) AS good,
  status = 'ok' AND (most_ttft_ms IS NOT NULL AND first_token - due IS NULL OR most_e2e_ms IS NOT NULL AND due IS NULL
    OR most_tpot_ms IS NOT NULL
      AND (output_tokens IS NULL OR output_tokens > first_chunk_tokens AND first_token IS NULL)) AS unmeasurable
FROM (
  FROM _requests WHERE slo IS NOT NULL AND run IN (SELECT run FROM query_table(runs_table))
  QUALIFY row_number() OVER (PARTITION BY run, id ORDER BY version DESC, fingerprint DESC) = 1
) JOIN query_table(runs_table) USING (run), _limits(slo)
-- A warm-up request with a measured twin is no part of its task.
QUALIFY phase = 'measure'
  OR coalesce(attempt < min(attempt) FILTER (phase = 'measure') OVER (PARTITION BY run, task_name, step), true);

-- A row per task. It is `answered` if each step has a good attempt, and its `tokens` are those of the first such.
CREATE OR REPLACE TEMP MACRO _answered_tasks(requests_table) AS TABLE
SELECT run, task_name, max(last_try) AS last_try, min(began) AS began, count(answer) = max(needed) AS answered,
  count(answer.passed) > 0 AS graded, if(count(answer.tokens) = count(answer), sum(answer.tokens), NULL) AS tokens,
  sum(good) AS good, bool_or(unmeasurable) AS unmeasurable
FROM (
  SELECT run, task_name, max(greatest(step + 1, steps)) AS needed, min(began) AS began,
    max({ended: ended, attempt: attempt, sent: sent, id: id, counts: counts}) AS last_try,
    min({attempt: attempt, sent: sent, id: id, tokens: output_tokens, passed: passed}) FILTER (good) AS answer,
    count(*) FILTER (good AND counts) AS good, bool_or(unmeasurable AND counts) AS unmeasurable
  FROM query_table(requests_table) GROUP BY run, task_name, step)
GROUP BY run, task_name;

-- The good requests, successful tasks and useful tokens that settling would count under other limits.
CREATE OR REPLACE TEMP MACRO _successes(source, slo) AS TABLE
WITH asked AS (
  SELECT DISTINCT run, coalesce(terms.load IN ('open', 'trace'), false) AS scheduled, terms.require_verdict,
    terms.request_clock IS NOT DISTINCT FROM 'none' AS unplaced, terms.window_start AS since, terms.window_end AS until,
    _skipped(terms) AS skipped
  FROM query_table(source) WHERE slo IS NOT NULL AND NOT totals_only
),
tries AS (FROM _judged_requests('asked', slo)),
verdicts AS (
  SELECT run, event ->> 'task' AS task_name, (event ->> 'passed')::BOOLEAN AS verdict
  FROM _run_events WHERE slo IS NOT NULL AND type = 'verdict' AND run IN (SELECT run FROM asked)
  QUALIFY row_number() OVER (PARTITION BY run, task_name ORDER BY version DESC, verdict) = 1
)
SELECT run, sum(good)::BIGINT AS good_again, count(*) FILTER (success) AS successes_again,
  if(bool_or(success AND tokens IS NULL), NULL, coalesce(sum(tokens) FILTER (success), 0))::BIGINT AS useful_again,
  bool_or(unmeasurable) AS unmeasurable
FROM (
  SELECT *, last_try.counts AND answered AND _within(last_try.ended - began, most_task_ms)
    AND coalesce(verdict, graded OR require_verdict IS NOT true) AS success
  FROM _answered_tasks('tries') JOIN asked USING (run) LEFT JOIN verdicts USING (run, task_name), _limits(slo)
)
GROUP BY run;

-- What reported percentiles prove of a limit: the share of ok requests within it, and whether one is beyond it.
CREATE OR REPLACE TEMP MACRO _proven(most, p50, p90, p95, p99, p999) AS {
  share: CASE WHEN most IS NULL THEN 1 WHEN p999 <= most THEN 0.999 WHEN p99 <= most THEN 0.99
    WHEN p95 <= most THEN 0.95 WHEN p90 <= most THEN 0.9 WHEN p50 <= most THEN 0.5 ELSE 0 END::DOUBLE,
  beyond: coalesce(greatest(p50, p90, p95, p99, p999) > most, false)};

-- The runs of `source` with the limits of `slo`, and the `proof` that their percentiles give of TTFT, TPOT and E2E.
CREATE OR REPLACE TEMP MACRO _with_proofs(source, slo) AS TABLE
SELECT *, coalesce(ok_requests / nullif(attempts, 0), 1) AS ok_share,
  -- Scheduled load counts from the schedule, so the client's own delay is added.
  if(terms.load IN ('open', 'trace'),
    coalesce(queue_p99_ms, queue_p999_ms, queue_p95_ms, queue_p90_ms, queue_p50_ms, 0), 0) AS waited,
  [_proven(most_ttft_ms - waited, ttft_p50_ms, ttft_p90_ms, ttft_p95_ms, ttft_p99_ms, ttft_p999_ms),
    _proven(most_tpot_ms, tpot_p50_ms, tpot_p90_ms, tpot_p95_ms, tpot_p99_ms, tpot_p999_ms),
    -- In totals each request is a task. A timeout counts only where some percentile shows it to matter.
    _proven(least(least(most_e2e_ms, most_task_ms) - waited,
        if(greatest(e2e_p50_ms, e2e_p90_ms, e2e_p95_ms, e2e_p99_ms, e2e_p999_ms) > timeout_ms, timeout_ms, NULL)),
      e2e_p50_ms, e2e_p90_ms, e2e_p95_ms, e2e_p99_ms, e2e_p999_ms)] AS proof
FROM query_table(source) LEFT JOIN _limits(slo) ON true;

-- The runs of `source`, with `slo` in place of their own limits if it is given. Only then are requests read.
CREATE OR REPLACE TEMP MACRO _judged(source, slo, speed) AS TABLE
WITH again AS (
  SELECT *, list_min([one.share FOR one IN proof]) AS weakest,
    CASE WHEN NOT totals_only THEN good_again / nullif(attempts, 0) >= least_attainment
      WHEN weakest * ok_share >= least_attainment - 1e-12 THEN true
      WHEN ok_share < least_attainment
        OR list_bool_or([one.beyond AND one.share * ok_share < least_attainment - 1e-12 FOR one IN proof]) THEN false
    END AS attains,
    -- At worst, different requests miss each limit.
    if(attains AND terms.require_verdict IS NOT true, greatest(list_sum([one.share FOR one IN proof]) - 2, 0), NULL)
      AS proven_share,
    if(totals_only, try_cast(round(ok_requests * proven_share) AS BIGINT), successes_again) AS successes,
    if(totals_only, try_cast(round(output_tokens * proven_share) AS BIGINT), useful_again) AS useful,
    _per_user(speed, tokens_per_s_per_user, 1000 / nullif(tpot_p50_ms, 0), 1000 / nullif(tpot_p90_ms, 0)) AS per_user
  FROM _with_proofs(source, slo) LEFT JOIN _successes(source, slo) USING (run)
)
FROM query_table(source) WHERE slo IS NULL
UNION ALL BY NAME
SELECT * EXCLUDE (ok_share, successes, useful) REPLACE (
  concat_ws(', ', nullif(wording, ''), if(terms.require_verdict, 'require_verdict', NULL)) AS limits,
  CASE WHEN unmeasurable THEN ${because REQUESTS_LACKING}
    WHEN NOT totals_only AND good_again IS NULL AND attempts > 0 THEN ${because REQUESTS_PRUNED}
    WHEN NOT totals_only THEN ${because REQUESTS}
    WHEN attains AND weakest < 1 THEN ${because REPORTED_PERCENTILE weakest * 100}
    ELSE ${because REPORTED_PERCENTILES} END AS judged,
  if(attempts = 0 AND NOT totals_only, NULL,
    attains AND (least_per_user IS NULL OR coalesce(per_user >= least_per_user, false))) AS meets_slo,
  -- Where percentiles prove each limit alone, they may prove less than the attainment of all together.
  if(totals_only, if(successes / attempts >= least_attainment, successes, NULL), good_again) AS good_requests,
  successes AS successful_tasks, useful AS useful_tokens,
  useful / nullif(duration_s, 0) AS useful_tokens_per_s,
  total_cost + coalesce((tasks - successes) * terms.failed_task_cost - failed_tasks_cost,
    if(terms.failed_task_cost IS NULL, 0, NULL)) AS total_cost)
FROM again WHERE slo IS NOT NULL;
