CREATE OR REPLACE TEMP MACRO _differing(one, other) AS
[name FOR name IN list_distinct(json_keys(one) || json_keys(other))
  IF json_extract_string(one, name) IS DISTINCT FROM json_extract_string(other, name)];

CREATE OR REPLACE TEMP MACRO _near(one, other, factor) AS
coalesce(one <= other * factor AND other <= one * factor, true);

-- Submitters spell one accelerator with and without its trademarks.
CREATE OR REPLACE TEMP MACRO _hardware(name) AS regexp_replace(lower(name), '\((r|tm)\)|[^a-z0-9]', '', 'g');

CREATE OR REPLACE TEMP MACRO _sides(a, b) AS TABLE
SELECT * EXCLUDE (contract)
  REPLACE (_point_terms(terms) AS terms, json_merge_patch(setup, json_object('side', side)) AS setup), '' AS pool
FROM _choosable_late(a), (VALUES ('A'), ('B')) AS sides(side)
WHERE if(side = 'A', _fits(facts, _choice(a)), _fits(facts, _choice(b)));

-- The contract keys on which the two sides differ.
CREATE OR REPLACE TEMP MACRO compare_contracts(choice_a, choice_b) AS TABLE
WITH held AS (
  SELECT side, name, unnest(_texts(json_extract(facts, name))) AS value
  FROM (SELECT side, facts, unnest(json_keys(facts)) AS name FROM _sides(choice_a, choice_b))
  WHERE name NOT IN ('run', 'curve', 'concurrency', 'rate_per_s', 'seed', 'repetition', 'ran_at',
    'started_at', 'window_start', 'window_end', 'idle_start', 'idle_end', 'imported_from')
)
SELECT name AS key, list_sort(list(DISTINCT value) FILTER (side = 'A')) AS a,
  list_sort(list(DISTINCT value) FILTER (side = 'B')) AS b
FROM held WHERE value IS NOT NULL AND NOT (name = 'hosts' AND value LIKE 'run:%')
GROUP BY name HAVING a IS DISTINCT FROM b ORDER BY name;

-- How far each point of A agrees with each of B: the number of the first test that they fail, or 6 if they match.
-- A key that one side leaves unsaid does not part two points, but then their lengths must agree more closely.
CREATE OR REPLACE TEMP MACRO _agreements(points_table) AS TABLE
WITH comparable_points AS (FROM query_table(points_table) WHERE comparable)
SELECT a.id AS a_id, b.id AS b_id,
  if(a.dataset = b.dataset OR a.workload = b.workload, 2, 1.25) AS slack,
  CASE WHEN a."load" IS DISTINCT FROM b."load" THEN 1
    WHEN a.model IS DISTINCT FROM b.model AND greatest(a.models, b.models) > 1 THEN 2
    WHEN a.dataset <> b.dataset OR a.workload <> b.workload OR a.scenario <> b.scenario
      OR a.cache_state <> b.cache_state OR a.streaming <> b.streaming THEN 3
    WHEN a.concurrency IS DISTINCT FROM b.concurrency OR a.rate_per_s IS DISTINCT FROM b.rate_per_s
      OR a.arrivals <> b.arrivals THEN 4
    WHEN NOT _near(a.input_tokens_per_request, b.input_tokens_per_request, slack)
      OR NOT _near(a.output_tokens_per_request, b.output_tokens_per_request, slack) THEN 5
    ELSE 6 END AS agreement
FROM comparable_points AS a, comparable_points AS b WHERE a.side = 'A' AND b.side = 'B';

-- Why a point has no pair, by its best agreement with any point of the other side.
CREATE OR REPLACE TEMP MACRO _mismatch(agreement) AS CASE agreement
  WHEN 1 THEN ${because LOAD_MODELS_DIFFER} WHEN 2 THEN ${because NO_SUCH_MODEL}
  WHEN 3 THEN ${because NO_SUCH_WORKLOAD} WHEN 4 THEN ${because NO_SUCH_LOAD}
  WHEN 5 THEN ${because TOKEN_LENGTHS_DIFFER} WHEN 6 THEN ${because AMBIGUOUS_MATCH}
  ELSE ${because NO_COMPARABLE_POINT} END;

-- Of several that match, only two points that are each other's single nearest make a pair.
CREATE OR REPLACE TEMP MACRO _pairs(points_table, agreements_table) AS TABLE
WITH own AS (FROM query_table(points_table)),
nearest AS (
  FROM (
    SELECT a_id, b_id, 2 * list_unique(a.traits || b.traits) - length(a.traits) - length(b.traits) AS distance
    FROM query_table(agreements_table) JOIN own AS a ON a.id = a_id JOIN own AS b ON b.id = b_id WHERE agreement = 6)
  QUALIFY count(*) OVER (PARTITION BY a_id ORDER BY distance) = 1
    AND count(*) OVER (PARTITION BY b_id ORDER BY distance) = 1
)
SELECT row_number() OVER (ORDER BY a.curve, a.concurrency, a.rate_per_s, a.setup) AS pair, a_id, b_id,
  _differing(a.setup, b.setup) AS differing,
  _hardware(a.accelerator) = _hardware(b.accelerator) AND a.accelerators = b.accelerators AS same_accelerators,
  CASE WHEN NOT same_accelerators AND list_has_any(differing, ['engine', 'config', 'precision'])
      THEN ${because HARDWARE_AND_SOFTWARE}
    WHEN NOT same_accelerators THEN ${because HARDWARE}
    WHEN coalesce(same_accelerators, a.system = b.system, (a.setup ->> 'hosts') = (b.setup ->> 'hosts')) IS NOT true
      THEN ${because HARDWARE_UNKNOWN}
    WHEN a.system <> b.system THEN ${because ANOTHER_SYSTEM}
    WHEN list_contains(differing, 'model') THEN ${because ANOTHER_MODEL}
    WHEN list_contains(differing, 'power_cap_watts') THEN ${because ANOTHER_POWER_CAP}
    ELSE ${because SOFTWARE_ONLY} END AS difference
FROM nearest JOIN own AS a ON a.id = a_id JOIN own AS b ON b.id = b_id;

-- The points of the runs of _sides. Those of matching workload and load share a `pair`; the rest have `left_out`.
CREATE OR REPLACE TEMP MACRO _paired_points(sides_table, at_boundary) AS TABLE
WITH sided AS MATERIALIZED (
  SELECT setup ->> 'side' AS side, * EXCLUDE (pool), (setup ->> 'side') || runs[1] AS id,
    count(DISTINCT model) OVER (PARTITION BY setup ->> 'side') AS models,
    setup ->> 'streaming' AS streaming, setup ->> 'arrivals' AS arrivals,
    [hash(name, json_extract_string(setup, name)) FOR name IN json_keys(setup)] AS traits
  FROM _points(sides_table, at_boundary)
),
agreements AS (FROM _agreements('sided')),
outcomes AS (
  SELECT id, pair, difference,
    CASE WHEN NOT comparable THEN if(complete, ${because LENGTHS_MIXED}, ${because INCOMPLETE})
      WHEN pair IS NULL THEN _mismatch(agreement) END AS unpaired
  FROM sided
  LEFT JOIN (
    SELECT id, max(agreement) AS agreement FROM (SELECT unnest([a_id, b_id]) AS id, agreement FROM agreements)
    GROUP BY id) USING (id)
  LEFT JOIN (SELECT unnest([a_id, b_id]) AS id, pair, difference FROM _pairs('sided', 'agreements')) USING (id)
)
SELECT side, pair, difference.words AS gain, unpaired.words AS left_out,
  sided.* EXCLUDE (side, id, models, traits, judged_on_code),
  list_has_any(runs, (SELECT list(run) FROM _sharing(sides_table))) IS true AS shared_meter,
  judged_on_code, difference.code AS gain_code, unpaired.code AS left_out_code
FROM sided JOIN outcomes USING (id)
ORDER BY pair, side, curve, concurrency, rate_per_s, power_cap_watts, setup, complete DESC;

-- Every point of both sides.
CREATE OR REPLACE TEMP MACRO compare_points(choice_a, choice_b, slo := NULL, at_boundary := NULL) AS TABLE
WITH both_sides AS (FROM _sides(choice_a, choice_b)), sides_judged AS (FROM _judged('both_sides', slo, 'system'))
FROM _paired_points('sides_judged', at_boundary);

-- The same without an SLO, which spares DuckDB the planning of one.
CREATE OR REPLACE TEMP MACRO _declared_points(choice_a, choice_b, at_boundary := NULL) AS TABLE
WITH both_sides AS (FROM _sides(choice_a, choice_b)) FROM _paired_points('both_sides', at_boundary);

-- Per run: the longest wait for a chunk that others saw during a long prompt's prefill, as the median over prompts.
-- Up to 100 prompts, and 4 neighbours of each, keep the cost apart from the run's size.
CREATE OR REPLACE TEMP MACRO _stalls(source, long_prompt_tokens) AS TABLE
WITH streamed AS MATERIALIZED (
  SELECT run, id, fingerprint, input_tokens,
    epoch_us(sent_at) AS sent, epoch_us(first_token_at) AS first_token, epoch_us(ended_at) AS ended
  FROM _requests WHERE run IN (SELECT unnest(runs) FROM query_table(source) WHERE itl_p50_ms_mean IS NOT NULL)
  QUALIFY row_number() OVER (PARTITION BY run, id ORDER BY version DESC, fingerprint DESC) = 1
    AND phase = 'measure' AND status = 'ok'
),
prefills AS (
  FROM streamed WHERE input_tokens >= long_prompt_tokens
    AND run NOT IN (SELECT run FROM runs WHERE request_clock = 'none')
  QUALIFY row_number() OVER (PARTITION BY run ORDER BY md5(id)) <= 100
),
neighbours AS MATERIALIZED (
  SELECT run, prefill.id AS prompt, prefill.sent AS since, prefill.first_token AS until,
    other.id, other.fingerprint, other.first_token
  FROM prefills AS prefill JOIN streamed AS other USING (run)
  WHERE other.first_token < prefill.first_token AND other.ended >= prefill.first_token
  QUALIFY row_number() OVER (PARTITION BY run, prefill.id ORDER BY other.first_token, other.id) <= 4
),
gaps AS (
  SELECT *,
    first_token + sum(gap) OVER (PARTITION BY run, prompt, id ORDER BY turn ROWS UNBOUNDED PRECEDING) AS gap_end
  FROM (
    SELECT run, prompt, id, since, until, first_token,
      unnest(chunk_gaps_us) AS gap, generate_subscripts(chunk_gaps_us, 1) AS turn
    FROM neighbours JOIN (
      SELECT run, id, fingerprint, any_value(chunk_gaps_us) AS chunk_gaps_us
      FROM _requests SEMI JOIN neighbours USING (run, id, fingerprint) GROUP BY ALL) USING (run, id, fingerprint))
)
SELECT run, median(longest) / 1000 AS stall_ms
FROM (SELECT run, max(gap) AS longest
  FROM gaps WHERE gap_end > since AND gap_end - gap < until GROUP BY run, prompt)
GROUP BY run HAVING count(*) >= 3;

-- Published rows: each side's best result per accelerator, by model and scenario. The closed division, unless chosen.
CREATE OR REPLACE TEMP MACRO compare_published(choice_a, choice_b) AS TABLE
WITH best AS (
  SELECT side, model, scenario, if(units IN ('Samples/s', 'Queries/s'), 'Queries/s', units) AS unit, entry
  FROM published_results AS entry,
    (VALUES ('A', to_json(choice_a)), ('B', to_json(choice_b))) AS sides(side, wanted)
  WHERE result_per_accelerator > 0 AND _fits(to_json(entry), json_merge_patch('{"division": "closed"}', wanted))
  QUALIFY row_number() OVER (PARTITION BY side, model, scenario, unit
    ORDER BY result_per_accelerator DESC, submitter, system, platform) = 1
),
paired AS (
  SELECT model, scenario, unit,
    any_value(entry) FILTER (side = 'A') AS one, any_value(entry) FILTER (side = 'B') AS other
  FROM best GROUP BY model, scenario, unit
),
told AS (
  SELECT *, _hardware(one.accelerator) = _hardware(other.accelerator) AS same_kind,
    CASE WHEN one IS NULL OR other IS NULL THEN NULL
      WHEN same_kind AND one.submitter = other.submitter AND one.platform = other.platform
        AND one.accelerators = other.accelerators THEN ${because SOFTWARE_ONLY}
      WHEN same_kind THEN ${because ANOTHER_SYSTEM}
      WHEN one.accelerator <> other.accelerator THEN ${because HARDWARE}
      ELSE ${because HARDWARE_UNKNOWN} END AS difference
  FROM paired
)
SELECT model, scenario, unit || ' per accelerator' AS unit,
  one.result_per_accelerator AS a, other.result_per_accelerator AS b, b / a AS ratio,
  CASE WHEN ratio IS NULL THEN 'no claim' WHEN _alike(a, NULL, b, NULL) THEN 'parity' WHEN ratio > 1 THEN 'leads'
    ELSE 'trails' END AS verdict,
  difference.words AS gain,
  one.round AS a_round, one.submitter AS a_submitter, one.accelerator AS a_accelerator,
  one.accelerators AS a_accelerators, one.availability AS a_availability, one.result AS a_result,
  other.round AS b_round, other.submitter AS b_submitter, other.accelerator AS b_accelerator,
  other.accelerators AS b_accelerators, other.availability AS b_availability, other.result AS b_result,
  difference.code AS gain_code
FROM told ORDER BY model, scenario, unit;
