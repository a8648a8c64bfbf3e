CREATE OR REPLACE TEMP MACRO rule_sets() AS TABLE
SELECT definition ->> 'name' AS name, definition ->> 'version' AS version, definition ->> 'title' AS title, definition
FROM (SELECT text::JSON AS definition FROM (VALUES ${rule_sets}) AS shipped(text));

-- A rule set is a shipped one's name, or a definition.
CREATE OR REPLACE TEMP MACRO _rule_set(rule_set) AS TABLE
SELECT CASE WHEN json_type(to_json(rule_set)) = 'OBJECT' THEN to_json(rule_set) WHEN shipped IS NOT NULL THEN shipped
  ELSE error('there is no such rule set; rule_sets() lists them') END::JSON AS definition
FROM (SELECT max(definition) AS shipped FROM rule_sets() WHERE name = rule_set::VARCHAR);

-- The value of a tag that is written `name=value`.
CREATE OR REPLACE TEMP MACRO _tag(tags, name) AS
[one[length(name) + 2:] FOR one IN tags IF starts_with(one, name || '=')][1];

-- MLPerf Endpoints' regions: above the lowest, the span to the maximum is cut in three on a log scale.
CREATE OR REPLACE TEMP MACRO curve_regions(curve_name, rule_set) AS TABLE
WITH measured AS (
  SELECT terms.concurrency, terms.max_supported_concurrency,
    try_cast(_tag(terms.tags, 'c_min_override') AS INTEGER) AS chosen
  FROM _run_figures
  WHERE curve = curve_name AND complete AND terms.concurrency IS NOT NULL AND coalesce(terms.load, 'closed') = 'closed'
),
extent AS (
  SELECT coalesce(min(chosen) FILTER (chosen > 0), min(concurrency)) AS lowest,
    coalesce(max(max_supported_concurrency), max(concurrency)) AS maximum,
    count(max_supported_concurrency) > 0 AS declared
  FROM measured
),
ends AS (
  SELECT (definition ->> '$.regions.lowest_end')::INTEGER AS widest,
    if((definition ->> '$.regions.ends_at_lowest_point')::BOOLEAN, least(lowest, widest), widest) AS base,
    maximum, declared, log2(if(maximum > widest, maximum - base, NULL)) / 3 AS third,
    round_even(base + 2 ** third, 0)::INTEGER AS low_end,
    round_even(base + 2 ** (2 * third), 0)::INTEGER AS medium_end
  FROM _rule_set(rule_set), extent
  WHERE widest IS NOT NULL
),
spans AS (
  SELECT maximum, declared, unnest([
    {place: 1, region: 'low latency', least: 1, most: base},
    {place: 2, region: 'low', least: base + 1, most: low_end},
    {place: 3, region: 'medium', least: low_end + 1, most: medium_end},
    {place: 4, region: 'high', least: medium_end + 1, most: if(third IS NULL, NULL, maximum)}], recursive := true)
  FROM ends
)
SELECT place, region, spans.least AS least_concurrency, most AS most_concurrency,
  list_sort(list_distinct(list(concurrency))) AS points, maximum, declared AS maximum_declared
FROM spans LEFT JOIN measured ON concurrency BETWEEN spans.least AND most
GROUP BY place, region, spans.least, most, maximum, declared ORDER BY place;

-- A row per rule, numbered in the order in which the set states them.
CREATE OR REPLACE TEMP MACRO _stated_rules(rule_set) AS TABLE
SELECT generate_subscripts(listed, 1) AS number, unnest(listed, max_depth := 2)
FROM (
  SELECT json_transform(definition -> 'rules', '[{"rule": "VARCHAR", "kind": "VARCHAR", "severity": "VARCHAR",
    "key": "VARCHAR", "least": "DOUBLE", "most": "DOUBLE", "values": ["VARCHAR"], "per": "VARCHAR", "whole": "BOOLEAN",
    "completed": "BOOLEAN", "only_load": "VARCHAR", "only_scenario": "VARCHAR", "except_scenario": "VARCHAR",
    "above_concurrency": "INTEGER", "up_to_concurrency": "INTEGER", "except_load": "VARCHAR", "why": "VARCHAR"}]')
    AS listed
  FROM _rule_set(rule_set));

-- The complete runs of a curve. `dedicated` is an Offline run; `offline` is that, or a point elected to stand for one.
CREATE OR REPLACE TEMP MACRO _checked_runs(curve_name, rules_table) AS TABLE
SELECT run, terms, figures.attempts, figures.ok_requests, figures.duration_s, figures.output_tokens_per_s,
  coalesce(terms.concurrency, terms.rate_per_s) AS level, terms.load IS NOT DISTINCT FROM 'offline' AS dedicated,
  dedicated OR _tag(terms.tags, 'offline') IS NOT DISTINCT FROM 'elected' AS offline,
  if(dedicated, 'the Offline run',
    coalesce('concurrency ' || terms.concurrency, _number(terms.rate_per_s) || '/s', run)) AS label,
  json_merge_patch(facts, to_json(figures)) AS known
FROM _choosable_late(curve_name) JOIN operating_points AS figures USING (run)
-- A curve's default name ends in its load, which parts it from its own Offline run.
WHERE complete AND (figures.curve = curve_name OR (
  terms.curve IS NULL AND terms.load = 'offline' AND figures.curve = regexp_replace(curve_name, 'closed$', 'offline')
  AND EXISTS (FROM query_table(rules_table) WHERE kind = 'offline')));

-- The rules that the curve's scenario leaves in force. A curve has a scenario only if all its points agree on it.
CREATE OR REPLACE TEMP MACRO _rules_in_force(rules_table, runs_table) AS TABLE
SELECT * EXCLUDE (scenario)
FROM query_table(rules_table), (
  SELECT if(count(terms.scenario) = count(*) AND count(DISTINCT lower(terms.scenario)) = 1,
    min(lower(terms.scenario)), '') AS scenario
  FROM query_table(runs_table) WHERE NOT dedicated OR NOT EXISTS (FROM query_table(runs_table) WHERE NOT dedicated))
WHERE coalesce(lower(only_scenario) = scenario, true) AND coalesce(lower(except_scenario) <> scenario, true);

-- Seconds from the first request's send to the last one's, for the runs of `source` that still have their requests.
-- A submission may also declare it for its steady state, which is shorter.
CREATE OR REPLACE TEMP MACRO _issue_spans(source) AS TABLE
WITH asked AS (SELECT run, terms, attempts FROM query_table(source)),
sends AS (
  SELECT run, count(*) AS sent, epoch_ns(min(sent_at)) AS first_sent, epoch_ns(max(sent_at)) AS last_sent
  FROM (
    SELECT run, phase, sent_at FROM _requests WHERE run IN (SELECT run FROM asked)
    QUALIFY row_number() OVER (PARTITION BY run, id ORDER BY version DESC, fingerprint DESC) = 1)
  WHERE phase = 'measure' GROUP BY run
)
SELECT run, least(reported, if(sent >= attempts AND terms.request_clock IS DISTINCT FROM 'none',
  greatest(least(last_sent, terms.window_end) - greatest(first_sent, terms.window_start), 0) / 1e9, NULL))
  AS issue_span_s
FROM asked LEFT JOIN sends USING (run) LEFT JOIN (FROM reported_figures WHERE name = 'issue_span_s') USING (run);

-- Each rule with the runs that it applies to, and each run's value of the rule's key as `held`.
-- A rule that applies to none has one row, with no `label`.
CREATE OR REPLACE TEMP MACRO _applied_rules(rules_table, runs_table) AS TABLE
WITH spanned AS (FROM query_table(runs_table) WHERE EXISTS (FROM query_table(rules_table) WHERE key = 'issue_span_s'))
SELECT *, CASE
    WHEN key = 'issue_span_s' THEN issue_span_s::VARCHAR
    WHEN starts_with(key, 'tags.') THEN _tag(terms.tags, key[6:])
    ELSE json_extract_string(known, key) END AS held
FROM query_table(rules_table) LEFT JOIN (FROM query_table(runs_table) LEFT JOIN _issue_spans('spanned') USING (run))
  ON (coalesce(above_concurrency, up_to_concurrency) IS NULL OR coalesce(
    terms.concurrency > coalesce(above_concurrency, 0)
      AND terms.concurrency <= coalesce(up_to_concurrency, terms.concurrency),
    coalesce(terms.load, 'closed') = 'closed'))
  AND coalesce(terms.load <> except_load, true) AND (only_load IS NULL OR terms.load = only_load);
