-- Each `_..._findings` macro decides some kinds of rule. Its rows have the rule's `number`, the `place` and name
-- of the `part` that they are about, whether it `holds` (NULL where the data cannot tell), and the `evidence`.
CREATE OR REPLACE TEMP MACRO _some(texts) AS
array_to_string(texts[:8], '; ') || if(length(texts) > 8, ${words AND_MORE length(texts) - 8}, '');

CREATE OR REPLACE TEMP MACRO _against(score, target) AS
_number(score) || coalesce(if(score >= target, ' >= ', ' < ') || _number(target), ${words WITHOUT_TARGET});

-- Whether each run meets each rule that every run has to meet.
CREATE OR REPLACE TEMP MACRO _run_tests(applied_table, regions_table) AS TABLE
SELECT number, kind, level, label, try_cast(held AS DOUBLE) AS amount, if(completed, ok_requests, attempts) AS counted,
  -- Where the span of sends is unknown, the whole window still bounds it.
  coalesce(key = 'issue_span_s' AND held IS NULL AND duration_s < "least", false) AS too_short,
  CASE kind
    WHEN 'range' THEN NOT too_short AND amount BETWEEN coalesce("least", '-inf') AND coalesce(most, 'inf')
    WHEN 'one_of' THEN list_contains([lower(one) FOR one IN "values"], lower(held))
    WHEN 'dataset_passes' THEN counted >= "least" * terms.dataset_size
      AND (whole IS NOT true OR attempts % terms.dataset_size = 0)
    ELSE terms.concurrency <= ceil(most * maximum) END AS holds,
  CASE kind
    WHEN 'range' THEN if(too_short, ${words UNDER _number(duration_s)}, _number(amount))
    WHEN 'one_of' THEN held
    WHEN 'dataset_passes' THEN ${words REQUESTS_OF_DATASET counted, terms.dataset_size}
    ELSE ${words MAXIMUM_IS maximum} END AS seen,
  CASE kind
    WHEN 'dataset_passes' THEN if(counted IS NULL, ${words REQUEST_COUNT}, 'dataset_size')
    WHEN 'within_maximum' THEN 'concurrency'
    ELSE key END AS needs
FROM query_table(applied_table), (SELECT max(maximum) AS maximum FROM query_table(regions_table))
WHERE kind IN ('range', 'one_of', 'dataset_passes', 'within_maximum');

CREATE OR REPLACE TEMP MACRO _run_findings(applied_table, regions_table) AS TABLE
SELECT number, 0 AS place, NULL AS part, CASE WHEN broken THEN false WHEN undecided = 0 THEN true END AS holds,
  CASE WHEN tested = 0 THEN ${because APPLIES_TO_NO_POINT}
    WHEN broken THEN ${because BROKEN_BY _some(breaking)}
    WHEN undecided > 0 THEN ${because KEY_UNKNOWN needs, undecided, tested}
    WHEN kind = 'range' AND lowest = highest THEN ${because VALUE_IS needs, _number(lowest)}
    WHEN kind = 'range' THEN ${because VALUES_SPAN needs, _number(lowest), _number(highest)}
    ELSE ${because VALUES_SEEN _some(seen)} END AS evidence
FROM (
  SELECT number, min(kind) AS kind, min(needs) AS needs, count(label) AS tested, tested - count(holds) AS undecided,
    NOT bool_and(holds) AS broken, min(amount) AS lowest, max(amount) AS highest,
    list(label || ': ' || seen ORDER BY level, label, seen) FILTER (NOT holds) AS breaking,
    list_sort(list_distinct(list(seen))) AS seen
  FROM _run_tests(applied_table, regions_table) GROUP BY number);

CREATE OR REPLACE TEMP MACRO _point_count_findings(applied_table) AS TABLE
SELECT number, 0 AS place, NULL AS part,
  if(unplaced, NULL, length(points) BETWEEN coalesce(at_least, 0) AND coalesce(at_most, 'inf')) AS holds,
  if(unplaced, ${because LOAD_UNKNOWN}, ${because VALUES_SEEN concat_ws(': ', length(points),
    array_to_string([if(one < 0, 'Offline', _number(one)) FOR one IN points], ', '))}) AS evidence
FROM (
  SELECT number, min("least") AS at_least, min(most) AS at_most, count(point) < count(label) AS unplaced,
    list_sort(list_distinct(list(point))) AS points
  FROM (SELECT *, if(dedicated, -1, level) AS point FROM query_table(applied_table) WHERE kind = 'points')
  GROUP BY number);

CREATE OR REPLACE TEMP MACRO _sameness_findings(applied_table) AS TABLE
SELECT number, 0 AS place, NULL AS part, CASE WHEN kinds > 1 THEN false WHEN undecided = 0 THEN true END AS holds,
  CASE WHEN undecided = 0 THEN ${because VALUES_SEEN coalesce(seen, '')}
    WHEN kinds = 0 THEN ${because KEY_UNKNOWN key, undecided, tested}
    ELSE ${because KEY_PARTLY_UNKNOWN seen, key, undecided, tested} END AS evidence
FROM (
  SELECT number, min(key) AS key, count(DISTINCT held) AS kinds, count(label) AS tested,
    tested - count(held) AS undecided, _some(list_sort(list(DISTINCT held) FILTER (held IS NOT NULL))) AS seen
  FROM query_table(applied_table) WHERE kind = 'same' GROUP BY number);

CREATE OR REPLACE TEMP MACRO _region_findings(rules_table, regions_table) AS TABLE
SELECT number, place, region || coalesce(' (' || least_concurrency || '-' || most_concurrency || ')', '') AS part,
  length(points) > 0 AS holds,
  CASE WHEN maximum IS NULL THEN ${because NO_CLOSED_LOAD}
    WHEN most_concurrency IS NULL OR most_concurrency < least_concurrency THEN ${because NO_ROOM_FOR_REGION maximum}
    WHEN holds THEN ${because REGION_HAS_POINTS array_to_string(points, ', '), aside}
    ELSE ${because REGION_EMPTY aside} END AS evidence
FROM query_table(rules_table), (
  SELECT *, CASE WHEN place < 4 THEN '' WHEN maximum_declared THEN ${words MAXIMUM_DECLARED}
    ELSE ${words MAXIMUM_MEASURED} END AS aside
  FROM query_table(regions_table))
WHERE kind = 'regions';

CREATE OR REPLACE TEMP MACRO _chosen_end_findings(rules_table, runs_table, rule_set) AS TABLE
SELECT number, 5 AS place, 'the chosen end of the lowest' AS part,
  count(chosen) = count(*) AND count(DISTINCT chosen) = 1
    AND list_contains(list(terms.concurrency::VARCHAR), min(chosen))
    AND try_cast(min(chosen) AS INTEGER) <= min((definition ->> '$.regions.lowest_end')::INTEGER) AS holds,
  ${because CHOSEN_END _some(list_sort(list_distinct(list(coalesce(chosen, 'not set')))))} AS evidence
FROM query_table(rules_table), _rule_set(rule_set),
  (SELECT terms, _tag(terms.tags, 'c_min_override') AS chosen FROM query_table(runs_table) WHERE NOT dedicated)
WHERE kind = 'regions' AND (definition ->> '$.regions.ends_at_lowest_point')::BOOLEAN
GROUP BY number HAVING count(chosen) > 0;

-- Accuracy for each config, region or run.
CREATE OR REPLACE TEMP MACRO _accuracy_findings(applied_table, regions_table) AS TABLE
SELECT number, place, part, if(scored = 0, false, reaches) AS holds,
  CASE WHEN scored = 0 THEN ${because NO_ACCURACY}
    WHEN per = 'run' AND NOT reaches THEN ${because BROKEN_BY _some(list_sort(short))}
    ELSE ${because VALUES_SEEN _some(list_sort(seen))} END AS evidence
FROM (
  SELECT number, per, part, min(place) AS place, count(terms.accuracy) AS scored,
    CASE WHEN per = 'region' THEN bool_or(terms.accuracy >= terms.accuracy_target)
      WHEN bool_or(terms.accuracy < terms.accuracy_target) THEN false
      WHEN count(terms.accuracy) = count(terms.accuracy - terms.accuracy_target) THEN true END AS reaches,
    list(DISTINCT score) FILTER (terms.accuracy IS NOT NULL) AS seen,
    list(DISTINCT score) FILTER (terms.accuracy < terms.accuracy_target) AS short
  FROM (
    SELECT *, if(per = 'run', label || ': ', '') || _against(terms.accuracy, terms.accuracy_target) AS score,
      CASE per WHEN 'region' THEN region || ' region' WHEN 'run' THEN NULL
        ELSE coalesce('config ' || terms.config, 'no config named') END AS part
    FROM query_table(applied_table) LEFT JOIN query_table(regions_table)
      ON per = 'region' AND NOT dedicated AND list_contains(points, terms.concurrency))
  WHERE kind = 'accuracy' AND per IS DISTINCT FROM 'mean' AND (part IS NOT NULL OR per = 'run')
  GROUP BY number, per, part);

-- Each region with its runs that have an accuracy.
-- Unless its end was chosen, the lowest region reaches `lowest_end` here, and may overlap the next.
CREATE OR REPLACE TEMP MACRO _scored_regions(regions_table, runs_table, rule_set) AS TABLE
SELECT place, region, run, label, terms
FROM (FROM query_table(regions_table), _rule_set(rule_set)) LEFT JOIN query_table(runs_table)
  ON terms.accuracy IS NOT NULL AND coalesce(terms.load, 'closed') = 'closed'
  AND terms.concurrency BETWEEN least_concurrency AND if(place = 1 AND _tag(terms.tags, 'c_min_override') IS NULL,
    (definition ->> '$.regions.lowest_end')::INTEGER, most_concurrency);

-- A result counts once, in its lowest region, and each region weighs the same.
CREATE OR REPLACE TEMP MACRO _mean_accuracy_findings(rules_table, scored_table) AS TABLE
SELECT number, 0 AS place, NULL AS part,
  CASE WHEN scored = 0 THEN false WHEN targeted THEN round(score - target, 12) >= 0 END AS holds,
  if(scored = 0, ${because NO_ACCURACY}, ${because MEAN_ACCURACY _against(round(score, 12), target), scored})
    AS evidence
FROM query_table(rules_table), (
  SELECT count(score) AS scored, count(target) = scored AS targeted, avg(score) AS score, max(target) AS target
  FROM (
    SELECT avg(terms.accuracy) AS score, max(terms.accuracy_target) AS target
    FROM (FROM query_table(scored_table) WHERE run IS NOT NULL QUALIFY place = min(place) OVER (PARTITION BY run))
    GROUP BY place))
WHERE kind = 'accuracy' AND per = 'mean';

-- The Offline points, each beside the curve's maximum concurrency and the throughput there.
-- A curve with none has one row, with no `label`.
CREATE OR REPLACE TEMP MACRO _offline_points(runs_table, regions_table) AS TABLE
FROM (
  SELECT maximum, avg(output_tokens_per_s) AS top_rate
  FROM (SELECT max(maximum) AS maximum FROM query_table(regions_table))
  LEFT JOIN query_table(runs_table) ON NOT dedicated AND terms.concurrency = maximum GROUP BY maximum)
LEFT JOIN (
  SELECT label, dedicated, terms.concurrency, avg(output_tokens_per_s) AS rate, count(terms.accuracy) AS scored
  FROM query_table(runs_table) WHERE offline GROUP BY label, dedicated, terms.concurrency, terms.config) ON true;

CREATE OR REPLACE TEMP MACRO _accuracy_coverage_findings(rules_table, scored_table, offline_table) AS TABLE
SELECT number, place, part, seen IS NOT NULL AS holds,
  if(holds, ${because VALUES_SEEN seen}, ${because NO_ACCURACY}) AS evidence
FROM query_table(rules_table), (
  SELECT place, region || ' region' AS part,
    if(count(run) > 0, _some(list_sort(list_distinct(list(label)))), NULL) AS seen
  FROM query_table(scored_table) GROUP BY place, region
  UNION ALL
  SELECT 5, 'Offline point', if(scored > 0, label, NULL) FROM query_table(offline_table) WHERE label IS NOT NULL)
WHERE kind = 'accuracy_coverage';

-- Electing a point takes only a declaration, so a curve lacks one for certain only if each point says so.
CREATE OR REPLACE TEMP MACRO _offline_findings(rules_table, runs_table, offline_table) AS TABLE
SELECT number, 0 AS place, NULL AS part,
  CASE WHEN found > most OR misplaced THEN false WHEN found >= coalesce("least", 0) THEN true
    WHEN denied THEN false END AS holds,
  CASE WHEN misplaced THEN ${because ELECTED_BELOW_MAXIMUM listed, maximum}
    WHEN found > 0 THEN ${because VALUES_SEEN listed}
    WHEN denied OR coalesce("least", 0) = 0 THEN ${because NO_OFFLINE_POINT}
    ELSE ${because OFFLINE_POINT_UNDECLARED} END AS evidence
FROM query_table(rules_table),
  (SELECT bool_and(_tag(terms.tags, 'offline') IS NOT NULL) AS denied FROM query_table(runs_table)),
  (SELECT count(*) AS found, bool_or(NOT dedicated AND concurrency IS DISTINCT FROM maximum) AS misplaced,
      max(maximum) AS maximum, _some(list_sort(list(label || if(dedicated, '', ', elected')))) AS listed
    FROM query_table(offline_table) WHERE label IS NOT NULL)
WHERE kind = 'offline';

CREATE OR REPLACE TEMP MACRO _offline_ordering_findings(rules_table, offline_table) AS TABLE
SELECT number, 0 AS place, NULL AS part,
  label IS NULL OR (rate >= "least" * top_rate AND concurrency >= maximum) AS holds,
  if(label IS NULL, ${because APPLIES_TO_NO_POINT}, ${because OFFLINE_AGAINST_MAXIMUM
    coalesce(_number(rate), 'unknown'), coalesce(concurrency::VARCHAR, 'unknown'),
    coalesce(_number(top_rate), 'no point'), coalesce(maximum::VARCHAR, 'the maximum')}) AS evidence
FROM query_table(rules_table) LEFT JOIN (FROM query_table(offline_table) WHERE dedicated) ON true
WHERE kind = 'offline_ordering';

-- A row per rule. `outcome` is pass, fail, warn, or undecided where the data cannot tell.
CREATE OR REPLACE TEMP MACRO check_curve(curve_name, rule_set) AS TABLE
WITH stated AS (FROM _stated_rules(rule_set)),
members AS MATERIALIZED (FROM _checked_runs(curve_name, 'stated')),
in_force AS (FROM _rules_in_force('stated', 'members')),
applied AS (FROM _applied_rules('in_force', 'members')),
regions AS (FROM curve_regions(curve_name, rule_set)),
scored_in AS (FROM _scored_regions('regions', 'members', rule_set)),
offline_points AS (FROM _offline_points('members', 'regions')),
findings AS (
  FROM _run_findings('applied', 'regions')
  UNION ALL FROM _point_count_findings('applied')
  UNION ALL FROM _sameness_findings('applied')
  UNION ALL FROM _region_findings('in_force', 'regions')
  UNION ALL FROM _chosen_end_findings('in_force', 'members', rule_set)
  UNION ALL FROM _accuracy_findings('applied', 'regions')
  UNION ALL FROM _mean_accuracy_findings('in_force', 'scored_in')
  UNION ALL FROM _accuracy_coverage_findings('in_force', 'scored_in', 'offline_points')
  UNION ALL FROM _offline_findings('in_force', 'members', 'offline_points')
  UNION ALL FROM _offline_ordering_findings('in_force', 'offline_points')
)
SELECT rule || coalesce(': ' || part, '') AS rule,
  CASE WHEN holds THEN 'pass' WHEN NOT holds THEN coalesce(severity, 'fail') ELSE 'undecided' END AS outcome,
  coalesce(found.words, why, ${words UNDECIDABLE}) AS evidence,
  if(found.words IS NULL, ${code UNDECIDABLE}, found.code) AS evidence_code
FROM in_force LEFT JOIN (SELECT * RENAME (evidence AS found) FROM findings) USING (number)
WHERE EXISTS (FROM members) OR error('the curve has no complete run')
ORDER BY number, place, part, evidence;
