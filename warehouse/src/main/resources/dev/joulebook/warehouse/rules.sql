CREATE OR REPLACE TEMP MACRO rule_sets() AS TABLE
SELECT definition ->> 'name' AS name, definition ->> 'version' AS version, definition ->> 'title' AS title, definition
FROM (SELECT text::JSON AS definition FROM (VALUES ${rule_sets}) AS shipped(text));

-- A rule set is a shipped one's name, or a definition.
CREATE OR REPLACE TEMP MACRO _rule_set(rule_set) AS TABLE
SELECT CASE WHEN json_type(to_json(rule_set)) = 'OBJECT' THEN to_json(rule_set) WHEN shipped IS NOT NULL THEN shipped
  ELSE error('there is no such rule set; rule_sets() lists them') END::JSON AS definition
FROM (SELECT max(definition) AS shipped FROM rule_sets() WHERE name = rule_set::VARCHAR);

-- MLPerf Endpoints' regions: above the lowest, the span to the maximum is cut in three on a log scale.
CREATE OR REPLACE TEMP MACRO curve_regions(curve_name, rule_set) AS TABLE
WITH measured AS (
  SELECT terms.concurrency, terms.max_supported_concurrency FROM _run_figures
  WHERE curve = curve_name AND complete AND terms.concurrency IS NOT NULL AND coalesce(terms.load, 'closed') = 'closed'
),
ends AS (
  SELECT (definition ->> '$.regions.lowest_end')::INTEGER AS widest,
    if((definition ->> '$.regions.ends_at_lowest_point')::BOOLEAN, least(lowest, widest), widest) AS base,
    maximum, declared, log2(if(maximum > widest, maximum - base, NULL)) / 3 AS third,
    round_even(base + 2 ** third, 0)::INTEGER AS low_end, round_even(base + 2 ** (2 * third), 0)::INTEGER AS medium_end
  FROM _rule_set(rule_set), (
    SELECT min(concurrency) AS lowest, coalesce(max(max_supported_concurrency), max(concurrency)) AS maximum,
      count(max_supported_concurrency) > 0 AS declared
    FROM measured)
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

CREATE OR REPLACE TEMP MACRO _some(texts) AS
array_to_string(texts[:8], '; ') || if(length(texts) > 8, '; and ' || (length(texts) - 8) || ' more', '');

-- A row per rule. `outcome` is pass, fail, warn, or undecided where the data cannot tell.
CREATE OR REPLACE TEMP MACRO check_curve(curve_name, rule_set) AS TABLE
WITH rules AS (
  SELECT generate_subscripts(listed, 1) AS number, unnest(listed, max_depth := 2)
  FROM (SELECT json_transform(definition -> 'rules', '[{"rule": "VARCHAR", "kind": "VARCHAR", "severity": "VARCHAR",
    "key": "VARCHAR", "least": "DOUBLE", "most": "DOUBLE", "values": ["VARCHAR"], "per": "VARCHAR", "whole": "BOOLEAN",
    "above_concurrency": "INTEGER", "up_to_concurrency": "INTEGER", "except_load": "VARCHAR", "why": "VARCHAR"}]') AS listed
    FROM _rule_set(rule_set))
),
members AS (
  SELECT terms, figures.attempts, coalesce(terms.concurrency, terms.rate_per_s) AS level,
    coalesce('concurrency ' || terms.concurrency, _number(terms.rate_per_s) || '/s', run) AS label,
    json_merge_patch(facts, to_json(figures)) AS known
  FROM _choosable JOIN (FROM operating_points WHERE curve = curve_name) AS figures USING (run)
  WHERE complete
),
-- Each rule with the runs that it applies to.
applied AS (
  SELECT * FROM rules LEFT JOIN members
    ON (coalesce(above_concurrency, up_to_concurrency) IS NULL OR coalesce(
      terms.concurrency > coalesce(above_concurrency, 0) AND terms.concurrency <= coalesce(up_to_concurrency, terms.concurrency),
      coalesce(terms.load, 'closed') = 'closed'))
    AND coalesce(terms.load <> except_load, true)
),
regions AS (FROM curve_regions(curve_name, rule_set)),
-- The rules that each run has to meet.
each_run AS (
  SELECT number, level, label, json_extract_string(known, key) AS held, CASE kind
      WHEN 'range' THEN try_cast(held AS DOUBLE) BETWEEN coalesce(applied.least, '-inf') AND coalesce(most, 'inf')
      WHEN 'one_of' THEN list_contains([lower(one) FOR one IN "values"], lower(held))
      WHEN 'dataset_passes' THEN attempts >= applied.least * terms.dataset_size AND (whole IS NOT true OR attempts % terms.dataset_size = 0)
      ELSE terms.concurrency <= ceil(most * (SELECT max(maximum) FROM regions)) END AS holds,
    CASE kind WHEN 'range' THEN _number(try_cast(held AS DOUBLE)) WHEN 'one_of' THEN held
      WHEN 'dataset_passes' THEN attempts || ' requests of ' || terms.dataset_size
      ELSE 'the maximum is ' || (SELECT max(maximum) FROM regions) END AS seen,
    CASE kind WHEN 'dataset_passes' THEN 'dataset_size' WHEN 'within_maximum' THEN 'concurrency' ELSE key END AS needs, kind
  FROM applied WHERE kind IN ('range', 'one_of', 'dataset_passes', 'within_maximum')
),
scores AS (
  SELECT number, per, if(per = 'region', region || ' region', coalesce('config ' || terms.config, 'no config named')) AS part,
    min(place) AS place, count(terms.accuracy) AS scored,
    -- Rules by region gate one run of each, and the data does not say which.
    if(per = 'region', bool_or(terms.accuracy >= terms.accuracy_target), bool_and(terms.accuracy >= terms.accuracy_target)) AS reaches,
    list(DISTINCT _number(terms.accuracy) || coalesce(if(terms.accuracy >= terms.accuracy_target, ' >= ', ' < ')
      || _number(terms.accuracy_target), ' with no accuracy_target')) FILTER (terms.accuracy IS NOT NULL) AS seen
  FROM applied LEFT JOIN regions ON per = 'region' AND list_contains(points, terms.concurrency)
  WHERE kind = 'accuracy' AND part IS NOT NULL GROUP BY number, per, part
),
findings AS (
  SELECT number, 0 AS place, NULL AS part,
    CASE WHEN NOT bool_and(holds) THEN false WHEN count(holds) = count(label) THEN true END AS holds,
    CASE WHEN count(label) = 0 THEN 'it applies to no point'
      WHEN NOT bool_and(holds) THEN _some(list(label || ': ' || seen ORDER BY level, label, seen) FILTER (NOT holds))
      WHEN count(holds) < count(label) THEN format('{} is unknown for {} of {} runs', min(needs), count(label) - count(holds), count(label))
      WHEN min(kind) = 'range' THEN min(needs) || ' is ' || _number(min(try_cast(held AS DOUBLE)))
        || coalesce(' to ' || _number(nullif(max(try_cast(held AS DOUBLE)), min(try_cast(held AS DOUBLE)))), '')
      ELSE _some(list_sort(list_distinct(list(seen)))) END AS evidence
  FROM each_run GROUP BY number
  UNION ALL
  SELECT number, 0, NULL,
    if(count(level) < count(label), NULL, count(DISTINCT level) BETWEEN coalesce(min(applied.least), 0) AND coalesce(min(most), 'inf')),
    if(count(level) < count(label), 'a run has neither concurrency nor rate_per_s', concat_ws(': ', count(DISTINCT level),
      array_to_string([_number(one) FOR one IN list_sort(list_distinct(list(level)))], ', ')))
  FROM applied WHERE kind = 'points' GROUP BY number
  UNION ALL
  SELECT number, 0, NULL, CASE WHEN count(DISTINCT held) > 1 THEN false WHEN count(held) = count(label) THEN true END,
    concat_ws('; ', _some(list_sort(list(DISTINCT held) FILTER (held IS NOT NULL))),
      if(count(held) < count(label), format('{} is unknown for {} of {} runs', min(key), count(label) - count(held), count(label)), NULL))
  FROM (SELECT *, json_extract_string(known, key) AS held FROM applied WHERE kind = 'same') GROUP BY number
  UNION ALL
  SELECT number, place, region || coalesce(' (' || least_concurrency || '-' || most_concurrency || ')', ''), length(points) > 0,
    CASE WHEN maximum IS NULL THEN 'no point has a closed load with a concurrency'
      WHEN most_concurrency IS NULL THEN 'the maximum, ' || maximum || ', leaves no room for it'
      ELSE if(length(points) > 0, 'concurrency ' || array_to_string(points, ', '), 'no point')
        || if(place < 4, '', if(maximum_declared, '; the maximum is declared', '; the maximum is the highest point')) END
  FROM rules, regions WHERE kind = 'regions'
  UNION ALL
  SELECT number, place, part, if(scored = 0, false, reaches), if(scored = 0, 'no run has an accuracy', _some(list_sort(seen)))
  FROM scores
)
SELECT rule || coalesce(': ' || part, '') AS rule,
  CASE WHEN holds THEN 'pass' WHEN NOT holds THEN coalesce(severity, 'fail') ELSE 'undecided' END AS outcome,
  coalesce(evidence, why, 'the data cannot show it') AS evidence
FROM rules LEFT JOIN findings USING (number)
WHERE EXISTS (FROM members) OR error('the curve has no complete run')
ORDER BY number, place, part;
