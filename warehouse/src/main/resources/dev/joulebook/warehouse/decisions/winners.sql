CREATE OR REPLACE TEMP MACRO _number(x) AS rtrim(rtrim(format('{:.4f}', x::DOUBLE), '0'), '.');

-- A mean's part in the 95% margin of a difference. Two means have twice the degrees of freedom of one, so with
-- equal counts the root of the two parts' squares is Student's two-sample test.
CREATE OR REPLACE TEMP MACRO _margin(ci95, n) AS ci95 * _t95(2 * n - 2) / _t95(n - 1);

-- Single runs have no measured variation, so 1% stands in for it.
CREATE OR REPLACE TEMP MACRO _alike(a, a_margin, b, b_margin) AS abs(a - b) <= greatest(
  sqrt(coalesce(a_margin, 0) ** 2 + coalesce(b_margin, 0) ** 2), if(a_margin + b_margin IS NULL, 0.01, 1e-9) * a);

-- Leaving out the ramp and the drain, does the second half of a run look like the first?
CREATE OR REPLACE TEMP MACRO _steadiness(source) AS TABLE
WITH halves AS (
  SELECT run, (contract ->> 'load') = 'closed' AS closed,
    (item.offset_s + item.bucket_s / 2) / duration_s AS progress, item.*
  FROM (SELECT run, contract, point.duration_s, unnest(timeline) AS item
    FROM query_table(source) WHERE length(timeline) >= 10)
  WHERE progress BETWEEN 0.1 AND 0.9
),
drifts AS (
  SELECT run,
    avg(output_tokens_per_s) FILTER (progress >= 0.5)
      / nullif(avg(output_tokens_per_s) FILTER (progress < 0.5), 0) - 1 AS throughput_drift,
    avg(in_flight) FILTER (progress >= 0.5)
      / nullif(avg(in_flight) FILTER (progress < 0.5), 0) - 1 AS in_flight_drift,
    -- Random arrivals alone move a half by about this much.
    if(any_value(closed), 0, 6 / sqrt(sum(ended))) AS chance
  FROM halves GROUP BY run HAVING sum(ended) >= 20
)
SELECT run, throughput_drift, in_flight_drift,
  abs(throughput_drift) <= 0.1 + chance AND abs(in_flight_drift) <= 0.5 + chance AS steady
FROM drifts;

CREATE OR REPLACE TEMP VIEW run_steadiness AS FROM _steadiness('_newest');

-- The keys that tell each curve's points apart, load first.
CREATE OR REPLACE TEMP MACRO _telling_keys(points_table, axis) AS TABLE
SELECT curve, list(name ORDER BY name NOT IN ('concurrency', 'rate_per_s'), name) AS names
FROM (
  SELECT curve, name
  FROM (SELECT DISTINCT curve, unnest(json_keys(setup)) AS name FROM query_table(points_table))
  JOIN query_table(points_table) USING (curve)
  WHERE name <> 'curve'
  GROUP BY curve, name HAVING name = axis OR count(DISTINCT coalesce(json_extract_string(setup, name), '')) > 1)
GROUP BY curve;

-- The runs of `source`, with another price of an accelerator-hour for the kinds that `prices` names. Their other terms
-- of cost stay. A run that had no price takes the currency of the others, if they have only one.
CREATE OR REPLACE TEMP MACRO _at_prices(source, prices) AS TABLE
SELECT * EXCLUDE (new_cost, usual_currency) REPLACE (
  CASE WHEN new_cost IS NULL OR list_contains(codes, 'UNKNOWN_COST_QUANTITY') THEN total_cost
    ELSE new_cost + coalesce(total_cost, 0) - coalesce(accelerator_cost, 0) END AS total_cost,
  if(new_cost IS NULL, currency, coalesce(currency, if(total_cost IS NULL, usual_currency, NULL))) AS currency,
  if(new_cost IS NULL, electricity_only, false) AS electricity_only)
FROM (
  SELECT *, accelerator_hours * (to_json(prices)::MAP(VARCHAR, DOUBLE))[coalesce(terms.accelerator, '')] AS new_cost,
    (SELECT max(currency) FROM query_table(source) HAVING count(DISTINCT currency) = 1) AS usual_currency
  FROM query_table(source));

-- Like `curves`, for chosen runs: at one boundary, along any contract key, and under other limits and prices.
CREATE OR REPLACE TEMP MACRO curve_points(choice,
  slo := NULL, axis := NULL, speed := 'system', at_boundary := NULL, host_watts := NULL, prices := NULL) AS TABLE
WITH chosen AS (
  SELECT * EXCLUDE (contract, facts) REPLACE (_point_terms(terms) AS terms, if(axis IS NULL, setup,
    json_merge_patch(setup, json_object(coalesce(axis, ''), json_extract(facts, axis::VARCHAR)))) AS setup), '' AS pool
  FROM _choosable WHERE _fits(facts, _choice(choice))
),
chosen_priced AS (FROM _at_prices('chosen', prices)),
chosen_judged AS (FROM _judged('chosen_priced', slo, speed)),
chosen_points AS (FROM _points('chosen_judged', at_boundary)),
-- Narrowed before the newest revision is found, which is dear over every run's timeline.
chosen_results AS (
  FROM _results WHERE run IN (SELECT run FROM chosen)
  QUALIFY row_number() OVER (PARTITION BY run ORDER BY revision DESC, sequence DESC) = 1
),
doubts AS (
  SELECT runs[1] AS first_run, bool_and(steady) AS steady, bool_or(run IN (FROM _sharing('chosen'))) AS shared_meter
  FROM (SELECT runs, unnest(runs) AS run FROM chosen_points) LEFT JOIN _steadiness('chosen_results') USING (run)
  GROUP BY first_run
)
SELECT * EXCLUDE (pool, names, first_run, judged_on_code) REPLACE (coalesce(_label(setup, names), point) AS point),
  if(boundary IN ('gpu', 'module'), wh_per_successful_task_mean * (1 + host_watts / watts_mean), NULL)
    AS what_if_wh_per_successful_task,
  judged_on_code, _overloaded("load", rate_per_s, tasks_per_s, tasks) AS overloaded
FROM chosen_points JOIN _marks('chosen_points', axis, speed) USING (runs)
LEFT JOIN _telling_keys('chosen_points', axis) USING (curve) JOIN doubts ON first_run = runs[1]
ORDER BY try_cast(setup ->> axis::VARCHAR AS DOUBLE), setup ->> axis::VARCHAR,
  curve, "load", load_level, power_cap_watts, point, complete DESC;

-- Each point's value in each race. `sign` is -1 where more is better.
CREATE OR REPLACE TEMP MACRO _race_entries(points_table, host_watts) AS TABLE
SELECT curve, point, runs, repetitions, metered_repetitions, priced_repetitions, judged_on, judged_on_code,
  meter_tolerance, energy_low_factor, energy_high_factor,
  json_object('curve', curve, 'hosts', setup -> 'hosts', 'gpus', setup -> 'gpus', 'system', system) AS meter,
  unnest([
    {place: 1, title: 'fastest', sign: -1, value: coalesce(useful_tokens_per_s_mean, output_tokens_per_s_mean),
      ci95: if(useful_tokens_per_s_mean IS NULL, output_tokens_per_s_ci95, useful_tokens_per_s_ci95),
      unit: if(useful_tokens_per_s_mean IS NULL, 'output', 'useful') || ' tokens/s', boundary: NULL},
    {place: 2, title: 'cheapest', sign: 1, value: if(one_basis, cost_per_million_useful_tokens_mean, NULL),
      ci95: cost_per_million_useful_tokens_ci95,
      unit: concat_ws(' ', currency, 'per million useful tokens'), boundary: NULL},
    {place: 3, title: 'most frugal', sign: 1, value: if(shared_meter, NULL, wh_per_successful_task_mean),
      ci95: wh_per_successful_task_ci95, unit: 'Wh per successful task', boundary: boundary},
    {place: 4, title: 'most frugal (what-if)', sign: 1, value: if(shared_meter, NULL, what_if_wh_per_successful_task),
      ci95: wh_per_successful_task_ci95 * what_if_wh_per_successful_task / wh_per_successful_task_mean,
      unit: 'Wh per successful task', boundary: boundary || ' + ' || _number(host_watts) || ' W assumed for the host'}
  ], recursive := true)
FROM query_table(points_table), (
  SELECT count(DISTINCT coalesce(currency, '')) = 1 AND count(DISTINCT priced_boundary) <= 1
    AND count(DISTINCT coalesce(electricity_only, false)) = 1 AS one_basis
  FROM query_table(points_table) WHERE cost_per_million_useful_tokens_mean IS NOT NULL)
-- Successes under different limits cannot be ranked.
WHERE (SELECT count(DISTINCT limits) FROM query_table(points_table)) = 1;

-- The best entry of each race, and those that tie with it.
CREATE OR REPLACE TEMP MACRO _race_leaders(entries_table) AS TABLE
FROM (
  SELECT *, if(place >= 3, value * energy_low_factor, NULL) AS low,
    if(place >= 3, value * energy_high_factor, NULL) AS high, row_number() OVER race AS rank,
    first({value: value, margin: _margin(ci95, repetitions), high: high, meter: meter, tolerance: meter_tolerance})
      OVER race AS best
  FROM query_table(entries_table) WHERE value IS NOT NULL
  WINDOW race AS (PARTITION BY place ORDER BY sign * value, curve, point))
-- One sensor errs alike at both points, so its tolerance cannot reorder them; the rest of the bounds can.
WHERE _alike(best.value, best.margin, value, _margin(ci95, repetitions))
  OR if(meter = best.meter, low / (1 - meter_tolerance) <= best.high / (1 + best.tolerance), low <= best.high);

-- For each point within the SLO whose next higher load misses it: the two loads, and the throughput at the higher,
-- which is the `ceiling` of what a load between them might reach. Steps that add under 10% are fine enough.
CREATE OR REPLACE TEMP MACRO _headroom(points_table) AS TABLE
WITH along_load AS (
  SELECT curve, point, runs[1] AS first_run, output_tokens_per_s_mean AS rate,
    json_merge_patch(setup, '{"concurrency": null, "rate_per_s": null}')::VARCHAR AS setting,
    if("load" = 'closed', concurrency, rate_per_s) AS level, "load" = 'closed' AS whole_steps,
    meets_slo AND NOT _overloaded("load", rate_per_s, tasks_per_s, tasks) AS holds,
    _label(setup, [if("load" = 'closed', 'concurrency', 'rate_per_s')]) AS since
  FROM query_table(points_table) WHERE comparable AND level IS NOT NULL
)
SELECT curve, point, first_run, setting, since, lead(since) OVER upward AS until, lead(rate) OVER upward AS ceiling
FROM along_load WINDOW upward AS (PARTITION BY setting ORDER BY level)
QUALIFY holds AND NOT lead(holds) OVER upward AND ceiling > 1.1 * rate
  AND lead(level) OVER upward > level + whole_steps::INTEGER;

-- The best measured points that meet the SLO, and those that tie with them. An open loop that fell behind its
-- arrivals cannot be kept up, so it never wins.
CREATE OR REPLACE TEMP MACRO _winners_among(points_table, host_watts := NULL) AS TABLE
WITH measured AS (FROM query_table(points_table)),
eligible AS (FROM measured WHERE comparable AND NOT overloaded AND coalesce(meets_slo, limits = '')),
entries AS (FROM _race_entries('eligible', host_watts)),
leaders AS MATERIALIZED (FROM _race_leaders('entries')),
-- Another curve or setting that might pass the fastest at a load that nobody measured.
doubt AS (
  SELECT 1 AS place, 1 AS rank, arg_max(${because GRID_TOO_COARSE
    if(other.curve = leaders.curve, other.point, other.curve), since, until}, (ceiling, first_run)) AS grid
  FROM leaders JOIN measured USING (runs), _headroom('measured') AS other
  WHERE leaders.place = 1 AND leaders.rank = 1 AND ceiling > value
    AND other.setting <> json_merge_patch(setup, '{"concurrency": null, "rate_per_s": null}')::VARCHAR
)
SELECT title, rank > 1 AS tie, curve, point, value, unit, boundary, low, high, ci95, repetitions, judged_on, runs,
  judged_on_code, [repetitions, priced_repetitions, metered_repetitions][least(place, 3)] = 1 AS unrepeated,
  grid.words AS note, grid.code AS note_code
FROM leaders LEFT JOIN doubt USING (place, rank) ORDER BY place, rank;

CREATE OR REPLACE TEMP MACRO curve_winners(choice,
  slo := NULL, axis := NULL, speed := 'system', at_boundary := NULL, host_watts := NULL, prices := NULL) AS TABLE
WITH candidates AS MATERIALIZED (
  FROM curve_points(choice,
    slo := slo, axis := axis, speed := speed, at_boundary := at_boundary, host_watts := host_watts, prices := prices)
)
FROM _winners_among('candidates', host_watts := host_watts);
