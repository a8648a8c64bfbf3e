-- An engine without its version.
CREATE OR REPLACE TEMP MACRO _stack(engine) AS regexp_replace(engine, '[ /:@=-]+v?\d.*', '');

-- A JSON object's keys and values. Those of an object inside it, such as params, are named `outer.inner`.
CREATE OR REPLACE TEMP MACRO _entries(document) AS flatten([
  if(json_type(json_extract(document, outer_key)) = 'OBJECT',
    [{key: outer_key || '.' || inner_key, value: json_extract_string(json_extract(document, outer_key), inner_key)}
      FOR inner_key IN json_keys(json_extract(document, outer_key))],
    [{key: outer_key, value: json_extract_string(document, outer_key)}])
  FOR outer_key IN json_keys(document)]);

-- A row for each run of `source` and each figure that it has. `better` is 1 where more is better.
CREATE OR REPLACE TEMP MACRO _run_values(source) AS TABLE
SELECT run, item.* REPLACE (item.value::DOUBLE AS value) FROM (
  SELECT run, unnest([
    {name: 'output_tokens_per_s', value: output_tokens_per_s, unit: 'tokens/s', better: 1},
    {name: 'useful_tokens_per_s', value: useful_tokens_per_s, unit: 'tokens/s', better: 1},
    {name: 'ok_share', value: ok_requests / nullif(attempts, 0), unit: 'of attempts', better: 1},
    {name: 'cost_per_million_useful_tokens', value: 1e6 * total_cost / nullif(useful_tokens, 0),
      unit: coalesce(currency, ''), better: -1}]
    || [{name: ['ttft', 'tpot', 'itl', 'e2e'][(place + 3) // 4] || ['_p999', '_p50', '_p95', '_p99'][place % 4 + 1]
        || '_ms', value: latency, unit: 'ms', better: -1}
      FOR latency, place IN [ttft_p50_ms, ttft_p95_ms, ttft_p99_ms, ttft_p999_ms,
        tpot_p50_ms, tpot_p95_ms, tpot_p99_ms, tpot_p999_ms, itl_p50_ms, itl_p95_ms, itl_p99_ms, itl_p999_ms,
        e2e_p50_ms, e2e_p95_ms, e2e_p99_ms, e2e_p999_ms]]
    || flatten([[
      {name: 'wh_per_successful_task', value: meter.energy_wh / nullif(successful_tasks, 0),
        unit: 'Wh at ' || meter.boundary, better: -1},
      {name: 'joules_per_output_token', value: 3600 * meter.energy_wh / nullif(output_tokens, 0),
        unit: 'J at ' || meter.boundary, better: -1}]
      FOR meter IN coalesce(energy, []) IF meter.boundary NOT LIKE 'facility%'])) AS item
  FROM query_table(source))
WHERE item.value BETWEEN 0 AND ${largest};

-- The complete runs that have a time. A `line` is one curve at one workload and load. A curve that is named after its
-- engine goes on through the engine's versions.
CREATE OR REPLACE TEMP VIEW _dated_runs AS
SELECT *, make_timestamptz(terms.ran_at // 1000) AS ran_at,
  json_array(if(terms.curve IS NULL AND terms.engine <> '', replace(curve, terms.engine, _stack(terms.engine)), curve),
    terms.load, terms.concurrency, terms.rate_per_s, terms.dataset, terms.workload, terms.scenario, terms.cache_state,
    terms.simulated IS true)::VARCHAR AS line
FROM _choosable WHERE complete AND terms.ran_at IS NOT NULL;

-- Settings that take turns, as in a nightly sweep, part a line into several series. A setting that follows another,
-- or comes back once or twice, is a change within one.
CREATE OR REPLACE TEMP MACRO _alternating(runs_table) AS TABLE
WITH settings AS MATERIALIZED (
  SELECT line, run, ran_at,
    unnest(list_append(_entries(setup), {key: 'stack', value: _stack(terms.engine)}), recursive := true)
  FROM query_table(runs_table)
),
turns AS (
  SELECT line, key, run, value, coalesce(value, '') AS held,
    held <> lag(held) OVER (PARTITION BY line, key ORDER BY dated.ran_at, run) AS switched
  FROM (SELECT line, key FROM settings GROUP BY ALL)
  JOIN (SELECT line, run, ran_at FROM query_table(runs_table)) AS dated USING (line)
  LEFT JOIN settings USING (line, key, run)
)
SELECT run, string_agg(key || ' ' || value, ', ' ORDER BY key) AS variant
FROM turns SEMI JOIN (
  SELECT line, key FROM turns GROUP BY line, key
  HAVING count(*) FILTER (switched) + 1 - count(DISTINCT held) >= greatest(3, count(DISTINCT held))) USING (line, key)
GROUP BY run;

-- Each run's `series` and `session`. Repetitions that ran back to back share their luck, so they count as one session:
-- those that are numbered so, and those far closer in time than the series' longer pauses.
CREATE OR REPLACE TEMP MACRO _sessions(runs_table) AS TABLE
WITH paused AS (
  SELECT run, ran_at, repetition, variant, json_array(line, variant)::VARCHAR AS series,
    epoch(ran_at) - lag(epoch(ran_at)) OVER in_turn AS pause_s,
    setup::VARCHAR = lag(setup::VARCHAR) OVER in_turn AS same_setup,
    repetition > lag(repetition) OVER in_turn AS numbered_on
  FROM (SELECT run, ran_at, line, setup, terms.repetition FROM query_table(runs_table))
  LEFT JOIN _alternating(runs_table) USING (run)
  WINDOW in_turn AS (PARTITION BY line, variant ORDER BY ran_at, repetition, run)
),
joined AS (
  SELECT *, same_setup AND pause_s < 6 * 3600
    AND (numbered_on OR pause_s < quantile_cont(pause_s, 0.9) OVER (PARTITION BY series) / 10) AS goes_on
  FROM paused
),
numbered AS (
  SELECT run, variant, series, row_number() OVER so_far AS turn,
    count(*) FILTER (goes_on IS NOT true) OVER so_far AS session
  FROM joined WINDOW so_far AS (PARTITION BY series ORDER BY ran_at, repetition, run ROWS UNBOUNDED PRECEDING)
)
SELECT *, coalesce(nullif(concat_ws(', ', terms.dataset, terms.workload, terms.scenario, terms.cache_state || ' cache',
  'concurrency ' || terms.concurrency, format('{:g}/s', terms.rate_per_s), variant), ''), terms.load, '') AS point
FROM query_table(runs_table) JOIN numbered USING (run);

-- A `track` is one figure of one series, with a row per session. `y` is the logarithm of the session's median.
CREATE OR REPLACE TEMP MACRO _tracks(sessions_table) AS TABLE
WITH medians AS (
  SELECT series, name, unit, better, session, median(value) AS value, count(*) AS runs,
    arg_min(run, turn) AS first_run, arg_max(run, turn) AS last_run
  FROM _run_values(sessions_table) JOIN query_table(sessions_table) USING (run)
  -- The other figures would say the same again, or rest on a few requests.
  WHERE NOT regexp_matches(name, '^itl|p999|^joules') AND (name <> 'useful_tokens_per_s' OR limits <> '')
  GROUP BY ALL
)
SELECT *, dense_rank() OVER (ORDER BY series, name, unit) AS track,
  row_number() OVER (whole_track ORDER BY session) AS place, count(*) OVER whole_track AS sessions,
  ln(greatest(value, max(value) OVER whole_track / 1000, 1e-300)) AS y
FROM medians WINDOW whole_track AS (PARTITION BY series, name, unit) QUALIFY sessions >= 5;

-- A value that lies over three standard deviations from the median of itself and its two neighbours is an outlier,
-- and that median stands in for it. One at either end is dropped, unless its neighbour has moved too.
CREATE OR REPLACE TEMP MACRO _without_outliers(tracks_table) AS TABLE
WITH beside AS MATERIALIZED (
  SELECT track, place, y, lag(y) OVER in_order AS prior, lead(y) OVER in_order AS later,
    coalesce(lag(y, 2) OVER in_order, lead(y, 2) OVER in_order) AS second, prior + later IS NULL AS at_end,
    list_median(if(at_end, [y, coalesce(prior, later), second], [prior, y, later])) AS usual
  FROM query_table(tracks_table) WINDOW in_order AS (PARTITION BY track ORDER BY place)
),
noises AS (
  SELECT track, greatest(if(length(steps) >= 5, _step_noise(steps), list_median(steps)), 0.001) AS noise
  FROM (SELECT track, list(abs(y - prior)) AS steps FROM beside WHERE prior IS NOT NULL GROUP BY track)
)
SELECT track, place, noise, if(abs(y - usual) > 3 * noise, usual, y) AS y FROM beside JOIN noises USING (track)
WHERE NOT (at_end AND abs(beside.y - usual) > 3 * noise AND abs(coalesce(prior, later) - second) <= 3 * noise);

-- The difference of two means over its standard error, for a standard deviation of 1. A side needs two values.
CREATE OR REPLACE TEMP MACRO _contrast(one, one_count, other, other_count) AS
if(least(one_count, other_count) < 2, 0, abs(one - other) / sqrt(1 / one_count + 1 / other_count));

-- Binary segmentation: each part is cut where its two sides differ most, for as long as that stands out from the
-- noise. Narrow windows find the short episodes that whole sides would dilute. Gives each value its part's `start`.
CREATE OR REPLACE TEMP MACRO _cut_up(values_table) AS TABLE
WITH RECURSIVE parts(track, place, y, noise, start, open, depth) AS (
  SELECT track, place, y, noise, 1::BIGINT, true, 0 FROM query_table(values_table)
  UNION ALL
  SELECT track, place, y, noise, if(strongest > 4 * noise AND place >= cut, cut, start),
    strongest > 4 * noise AND depth < 40, depth + 1
  FROM (
    SELECT *, max(strength) OVER (PARTITION BY track, start) AS strongest,
      first(place) OVER (PARTITION BY track, start ORDER BY strength DESC, place) AS cut
    FROM (
      SELECT *, greatest(
        _contrast(avg(y) OVER all_before, count(*) OVER all_before, avg(y) OVER all_after, count(*) OVER all_after),
        _contrast(avg(y) OVER far_before, count(*) OVER far_before, avg(y) OVER far_after, count(*) OVER far_after),
        _contrast(avg(y) OVER near_before, count(*) OVER near_before,
          avg(y) OVER near_after, count(*) OVER near_after)) AS strength
      FROM parts WHERE open
      WINDOW part AS (PARTITION BY track, start ORDER BY place),
        all_before AS (part ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING),
        all_after AS (part ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING),
        far_before AS (part ROWS BETWEEN 16 PRECEDING AND 1 PRECEDING),
        far_after AS (part ROWS BETWEEN CURRENT ROW AND 15 FOLLOWING),
        near_before AS (part ROWS BETWEEN 4 PRECEDING AND 1 PRECEDING),
        near_after AS (part ROWS BETWEEN CURRENT ROW AND 3 FOLLOWING)))
)
SELECT track, place, y, start FROM parts WHERE NOT open;

-- A cut that was made while other shifts were still in its part may be a little off. So each moves to the place that
-- best divides the values between the cuts beside it.
CREATE OR REPLACE TEMP MACRO _recut(cut_table) AS TABLE
WITH cuts AS (
  SELECT track, start AS cut, lag(start) OVER in_order AS since, lead(start) OVER in_order AS until
  FROM (SELECT DISTINCT track, start FROM query_table(cut_table))
  WINDOW in_order AS (PARTITION BY track ORDER BY start)
),
strengths AS (
  SELECT track, cut, place,
    _contrast(avg(y) OVER all_before, count(*) OVER all_before, avg(y) OVER all_after, count(*) OVER all_after)
      AS strength
  FROM cuts JOIN query_table(cut_table) USING (track) WHERE place >= since AND (place >= until) IS NOT true
  WINDOW all_before AS (PARTITION BY track, cut ORDER BY place ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING),
    all_after AS (PARTITION BY track, cut ORDER BY place ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)
),
moved AS (
  SELECT DISTINCT track, arg_max(place, (strength, -place)) AS place, true AS is_cut FROM strengths GROUP BY track, cut
)
SELECT track, place, y, coalesce(max(place) FILTER (is_cut) OVER (PARTITION BY track ORDER BY place), 1) AS start
FROM query_table(cut_table) LEFT JOIN moved USING (track, place);

-- The parts that remain once the weakest cut of each track is undone, again and again, until every cut is a shift of
-- at least 1% that passes Student's test at 0.1%, shared among all the places where it could have been.
CREATE OR REPLACE TEMP MACRO _proven_parts(cut_table) AS TABLE
WITH RECURSIVE merged(track, start, n, total, squares, open) AS (
  SELECT track, start, count(*), sum(y), sum(y * y), true FROM query_table(cut_table) GROUP BY track, start
  QUALIFY count(*) OVER (PARTITION BY track) > 1
  UNION ALL
  SELECT track, if(start = weakest, prior_start, start) AS new_start, sum(n)::BIGINT, sum(total), sum(squares),
    bool_or(weakest IS NOT NULL)
  FROM (
    SELECT *, arg_min(start, (t, start))
      FILTER (abs(shift) < 0.01 OR n = 1 OR _t_tail(t, freedom) * 2 * sessions > 0.001)
      OVER (PARTITION BY track) AS weakest
    FROM (
      SELECT *, lag(start) OVER in_order AS prior_start, total / n - lag(total / n) OVER in_order AS shift,
        sum(n) OVER of_track AS sessions, greatest(sum(n - 1) OVER of_track, 1) AS freedom,
        abs(shift) / sqrt((1 / n + 1 / lag(n) OVER in_order)
          * greatest(sum(squares - total * total / n) OVER of_track / freedom, 1e-8)) AS t
      FROM merged WHERE open
      WINDOW of_track AS (PARTITION BY track), in_order AS (PARTITION BY track ORDER BY start)))
  GROUP BY track, new_start
)
SELECT track, start, lead(start) OVER (PARTITION BY track ORDER BY start) AS until FROM merged WHERE NOT open;

-- What differs between two runs' contracts, apart from what differs between any two runs.
CREATE OR REPLACE TEMP MACRO _contract_changes(one, other) AS [
  {key: changed, was: [entry.value FOR entry IN one IF entry.key = changed][1],
    now: [entry.value FOR entry IN other IF entry.key = changed][1]}
  FOR changed IN list_sort(list_distinct([entry.key FOR entry IN (one || other)
    IF NOT (list_contains(one, entry) AND list_contains(other, entry))
      AND NOT (entry.key = 'hosts' AND entry.value LIKE '["run:%')]))
  IF changed NOT IN ('seed', 'repetition', 'ran_at', 'started_at', 'window_start', 'window_end', 'idle_start',
    'idle_end', 'imported_from')];

-- A row per shift in the runs of _sessions. Levels are medians, between this shift and the ones beside it.
CREATE OR REPLACE TEMP MACRO _shifts(sessions_table) AS TABLE
WITH tracks AS MATERIALIZED (FROM _tracks(sessions_table)),
cleaned AS MATERIALIZED (FROM _without_outliers('tracks')),
pieces AS MATERIALIZED (FROM _cut_up('cleaned')),
better_pieces AS (FROM _recut('pieces')),
levels AS (
  SELECT track, series, name, unit, better, start, median(value) AS level, sum(runs)::BIGINT AS runs_after,
    arg_min(first_run, place) AS run, arg_max(last_run, place) AS final_run
  FROM tracks JOIN _proven_parts('better_pieces') USING (track)
  WHERE place >= start AND (place >= until) IS NOT true GROUP BY ALL
),
steps_between AS (
  SELECT *, lag(level) OVER by_start AS level_before, lag(runs_after) OVER by_start AS runs_before,
    lag(final_run) OVER by_start AS previous_run
  FROM levels WINDOW by_start AS (PARTITION BY track ORDER BY start)
),
changed_runs AS (
  SELECT steps_between.*, later.curve, later.point, later.ran_at,
    _entries(earlier.contract) AS old_terms, _entries(later.contract) AS new_terms
  FROM steps_between JOIN query_table(sessions_table) AS later USING (run)
  JOIN query_table(sessions_table) AS earlier ON earlier.run = previous_run
)
SELECT curve, point, run, ran_at, name, unit, level_before, level AS level_after,
  100 * (level / nullif(level_before, 0) - 1) AS change_pct, (level - level_before) * better < 0 AS worse,
  runs_before, runs_after, previous_run, [one.key FOR one IN differences] AS changed_keys,
  nullif(array_to_string([one.key || ': ' || coalesce(one.was, '(not set)') || ' -> ' || coalesce(one.now, '(not set)')
    FOR one IN differences], '; '), '') AS contract_changes
FROM (SELECT *, _contract_changes(old_terms, new_terms) AS differences FROM changed_runs)
ORDER BY ran_at, curve, point, name, unit;

CREATE OR REPLACE TEMP VIEW _line_changes AS
WITH dated_runs AS MATERIALIZED (FROM _dated_runs), in_sessions AS MATERIALIZED (FROM _sessions('dated_runs'))
SELECT shift.*, line FROM _shifts('in_sessions') AS shift JOIN dated_runs USING (run);

CREATE OR REPLACE TEMP VIEW change_points AS
SELECT * EXCLUDE (line) FROM _line_changes ORDER BY ran_at, curve, point, name, unit;

-- The whole of each series that has a chosen run.
CREATE OR REPLACE TEMP MACRO _chosen_sessions(choice) AS TABLE
WITH dated AS (FROM query_table(if(choice IS NULL, '_dated_runs', '_dated_runs'))),
chosen AS MATERIALIZED (SELECT run, line FROM dated WHERE _fits(facts, _choice(choice))),
dated_runs AS MATERIALIZED (FROM dated SEMI JOIN chosen USING (line)),
in_sessions AS MATERIALIZED (FROM _sessions('dated_runs'))
FROM in_sessions WHERE series IN (SELECT series FROM in_sessions SEMI JOIN chosen USING (run));

-- The rows of change_points for those series.
CREATE OR REPLACE TEMP MACRO history_changes(choice) AS TABLE
WITH in_sessions AS MATERIALIZED (FROM _chosen_sessions(choice)) FROM _shifts('in_sessions');

CREATE OR REPLACE TEMP MACRO _series_of(sessions_table) AS TABLE
SELECT arg_max(curve, turn) AS curve, any_value(point) AS point, count(*) AS runs, max(session) AS sessions,
  min(ran_at) AS first_ran_at, max(ran_at) AS last_ran_at, arg_max(run, turn) AS last_run,
  bool_or(terms.simulated IS true) AS simulated, sessions >= 5 AS searched
FROM query_table(sessions_table) GROUP BY series ORDER BY 1, min(terms.concurrency), min(terms.rate_per_s), 2;

-- A row for each of those series, and whether it is long enough to be searched.
CREATE OR REPLACE TEMP MACRO history_series(choice) AS TABLE
WITH in_sessions AS (FROM _chosen_sessions(choice)) FROM _series_of('in_sessions');

CREATE OR REPLACE TEMP MACRO _values_of(sessions_table) AS TABLE
SELECT series, curve, point, run, ran_at, name, unit, value
FROM _run_values(sessions_table) JOIN query_table(sessions_table) USING (run)
ORDER BY terms.concurrency, terms.rate_per_s, series, turn, name, unit;

-- A row for each run of those series and each figure that it has.
CREATE OR REPLACE TEMP MACRO history_values(choice) AS TABLE
WITH in_sessions AS MATERIALIZED (FROM _chosen_sessions(choice)) FROM _values_of('in_sessions');
