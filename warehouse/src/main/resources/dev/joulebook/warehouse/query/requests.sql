CREATE OR REPLACE TEMP MACRO _within(nanos, most_ms) AS
most_ms IS NULL OR coalesce(nanos <= round(most_ms * 1e6), false);

-- The runs that limit single requests. A `scheduled` load counts from when a request was due.
CREATE OR REPLACE TEMP VIEW _request_limits AS
SELECT run, {ttft_ms: given[1]::DOUBLE, tpot_ms: given[2]::DOUBLE, e2e_ms: given[3]::DOUBLE,
  scheduled: given[4] IN ('open', 'trace')} AS limits
FROM (SELECT run, contract ->> ['slo_ttft_ms', 'slo_tpot_ms', 'slo_e2e_ms', 'load'] AS given FROM _newest)
WHERE coalesce(given[1], given[2], given[3]) IS NOT NULL;

-- Why a stored request is not good, or NULL: its failure, or else the limits that it missed or cannot be held to.
-- This is Criterion.isGood again, and SuccessAgreementTest holds the two together.
CREATE OR REPLACE TEMP MACRO _missed(
  status, passed, scheduled_at, sent_at, first_token_at, ended_at, later_tokens, limits) AS
CASE WHEN status <> 'ok' THEN status ELSE nullif(concat_ws(', ',
  if(passed IS false, 'check', NULL),
  if(_within(epoch_ns(first_token_at) - epoch_ns(if(limits.scheduled, scheduled_at, sent_at)), limits.ttft_ms),
    NULL, 'ttft_ms'),
  if(limits.tpot_ms IS NULL OR later_tokens <= 0
    OR epoch_ns(ended_at) - epoch_ns(first_token_at) <= round(limits.tpot_ms * 1e6) * later_tokens, NULL, 'tpot_ms'),
  if(_within(epoch_ns(ended_at) - epoch_ns(if(limits.scheduled, scheduled_at, sent_at)), limits.e2e_ms),
    NULL, 'e2e_ms')), '') END;

-- The row that is kept is the one that settling keeps. Times are still the stored nanoseconds.
CREATE OR REPLACE TEMP VIEW _timed_requests AS
SELECT *, (epoch_ns(first_token_at) - epoch_ns(sent_at)) / 1e6 AS ttft_ms,
  (epoch_ns(ended_at) - epoch_ns(first_token_at))
    / if(output_tokens > first_chunk_tokens, output_tokens - first_chunk_tokens, NULL) / 1e6 AS tpot_ms,
  (epoch_ns(ended_at) - epoch_ns(sent_at)) / 1e6 AS e2e_ms,
  (epoch_ns(sent_at) - epoch_ns(scheduled_at)) / 1e6 AS queue_ms
FROM _requests
QUALIFY row_number() OVER (PARTITION BY run, id ORDER BY version DESC, fingerprint DESC) = 1;

CREATE OR REPLACE TEMP VIEW requests AS
SELECT * EXCLUDE (fingerprint, limits) REPLACE (
  coalesce(task, id) AS task,
  ${request_instants})
FROM (
  SELECT *, _missed(status, passed, scheduled_at, sent_at, first_token_at, ended_at,
    output_tokens - first_chunk_tokens, limits) AS missed
  FROM _timed_requests LEFT JOIN _request_limits USING (run));
