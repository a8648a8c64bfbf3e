-- Student's t for 95%, both sides. Beyond the table, the fit is good to 0.001.
-- The table is one literal, because DuckDB plans it anew at each use.
CREATE OR REPLACE TEMP MACRO _t95(degrees) AS
coalesce(('[12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228]'::DOUBLE[])[degrees],
  1.96 + 2.372 / (degrees - 1.13));

-- Half the width of the 95% interval of a mean; NULL for one value.
CREATE OR REPLACE TEMP MACRO _list_ci95(sample) AS
-- DuckDB fails the whole query where a square overflows.
if(list_max([abs(x) FOR x IN sample]) >= 1e100, NULL,
  list_stddev_samp(sample) / sqrt(list_count(sample)) * _t95(list_count(sample) - 1));

CREATE OR REPLACE TEMP MACRO _ci95(measured) AS _list_ci95(list(measured));

-- For each figure, four values: its mean, least, most and _ci95. Each of `samples` is a repetition, whose figures
-- are `amounts` `per` something. The mean divides the sums, over the runs that have both terms.
-- A run that spent something for nothing has no finite ratio, so the spread then has no upper end.
CREATE OR REPLACE TEMP MACRO _spreads(samples) AS flatten([
  [figure.mean, list_min(figure.ratios), if(figure.endless, NULL, list_max(figure.ratios)),
    if(figure.endless, NULL, _list_ci95(figure.ratios))]
  FOR figure IN [{
    mean: list_sum([x.amount + 0 * x.per FOR x IN xs]) / nullif(list_sum([x.per + 0 * x.amount FOR x IN xs]), 0),
    ratios: [x.amount / nullif(x.per, 0) FOR x IN xs], endless: list_bool_or([x.amount > 0 AND x.per = 0 FOR x IN xs])}
    FOR xs IN [[{amount: one.amounts[place], per: one.per[place]} FOR one IN samples]
      FOR place IN range(1, length(samples[1].per) + 1)]]]);

-- Do some runs' mean lengths differ by over a quarter, beyond the chance in so many requests? Most tools do not save
-- their workload, so different ones can pass for repetitions.
CREATE OR REPLACE TEMP MACRO _unlike(tokens, requests) AS coalesce(
  max(nullif(tokens, 0) / nullif(requests, 0))
    > 1.25 * exp(3 / sqrt(min(nullif(requests, 0)))) * min(nullif(tokens, 0) / nullif(requests, 0)), false);

-- Params as keys beside the contract's own. One that has the name of such a key is `params.NAME`.
CREATE OR REPLACE TEMP MACRO _param_keys(params) AS coalesce(to_json(map_from_entries([
  {key: if(list_contains(${taken_names}, param.key), 'params.', '') || param.key, value: param.value}
  FOR param IN map_entries(params)])), '{}');

CREATE OR REPLACE TEMP MACRO _params_in(setup) AS
list_sort([param FOR param IN json_keys(setup) IF NOT list_contains(${taken_names}, param)]);

-- A run's figures. Repetitions share `setup`: every system and protocol key but seed, repetition and time.
CREATE OR REPLACE TEMP VIEW _run_figures AS
SELECT run, curve, contract, terms, state = 'complete' AS complete,
  json_merge_patch('{}', json_object('curve', curve,
    'system', terms.system, 'model', terms.model, 'precision', terms.precision, 'engine', terms.engine,
    'config', terms.config, 'power_cap_watts', terms.power_cap_watts,
    'accelerator', terms.accelerator, 'accelerators', terms.accelerators,
    'rated_watts', terms.rated_watts, 'team', terms.team, 'scenario', terms.scenario, 'dataset', terms.dataset,
    'dataset_size', terms.dataset_size, 'workload', terms.workload, 'load', terms.load,
    'concurrency', terms.concurrency, 'rate_per_s', terms.rate_per_s, 'arrivals', terms.arrivals,
    'endpoint', terms.endpoint, 'streaming', terms.streaming, 'retries', terms.retries, 'timeout_s', terms.timeout_s,
    'warmup_s', terms.warmup_s, 'cache_state', terms.cache_state,
    'steady_state', nullif(terms.steady_state, false), 'skip_first_s', nullif(terms.skip_first_s, 0),
    -- A run's private host is only where its power log is filed.
    'hosts', nullif(list_sort([host FOR host IN terms.hosts IF host NOT LIKE 'run:%']), []),
    'gpus', list_sort(terms.gpus), 'meters', list_sort(terms.meters), 'tags', list_sort(terms.tags),
    'min_coverage', nullif(terms.min_coverage, 0.95), 'simulated', nullif(terms.simulated, false)),
    _param_keys(terms.params)) AS setup,
  concat_ws(', ', 'ttft_ms=' || terms.slo_ttft_ms, 'tpot_ms=' || terms.slo_tpot_ms, 'e2e_ms=' || terms.slo_e2e_ms,
    'task_ms=' || terms.slo_task_ms, 'tokens_per_s_per_user=' || terms.slo_tokens_per_s_per_user,
    'attainment=' || nullif(terms.slo_attainment, 0.99), if(terms.require_verdict, 'require_verdict', NULL))
    .regexp_replace('\.0\b', '', 'g') AS limits,
  [flag.code FOR flag IN flags] AS codes, list_contains(codes, 'TOTALS_ONLY') AS totals_only,
  if(totals_only, ${because TOTALS}, ${because REQUESTS}) AS judged,
  point.* EXCLUDE (window_start, window_end, ttft, tpot, itl, e2e, queue, task),
  ${latency_columns},
  -- Outside its own GPUs, a shared host's energy is not the run's.
  [item FOR item IN energy IF item.energy_wh IS NOT NULL AND (item.boundary = 'gpu' OR item.boundary LIKE '%allocated'
    OR NOT list_contains([flag.code FOR flag IN flags], 'SHARED_HOST'))] AS energy,
  cost.currency, cost.total_cost, cost.failed_tasks_cost, cost.accelerator_hours, cost.accelerator_cost,
  if(cost.energy_cost IS NULL, NULL, cost.energy_boundary) AS priced_boundary,
  cost.energy_cost = cost.total_cost AS electricity_only
FROM _summaries WHERE point IS NOT NULL;

-- Some keys of a setup in words, load first.
CREATE OR REPLACE TEMP MACRO _label(setup, names) AS nullif(array_to_string([
  CASE name WHEN 'concurrency' THEN 'concurrency ' || json_extract_string(setup, name)
    WHEN 'rate_per_s' THEN format('{:g}/s', json_extract(setup, name)::DOUBLE)
    WHEN 'power_cap_watts' THEN format('{:g} W', json_extract(setup, name)::DOUBLE)
    WHEN 'cache_state' THEN json_extract_string(setup, name) || ' cache'
    ELSE name || ' ' || json_extract_string(setup, name) END
  FOR name IN names IF name <> ''], ', '), '');

-- A pool's energy is at one boundary: the one that most of its runs have, and of those the widest that a meter stands
-- behind. Here and below, `source` names a relation like _run_figures with a `pool` column.
CREATE OR REPLACE TEMP MACRO _pool_boundaries(source, at_boundary) AS TABLE
SELECT pool, item.boundary AS pool_boundary FROM (SELECT pool, unnest(energy) AS item FROM query_table(source))
WHERE coalesce(item.boundary = at_boundary, item.boundary NOT LIKE 'facility%')
GROUP BY pool, item.boundary
QUALIFY row_number() OVER (
  PARTITION BY pool ORDER BY item.boundary = 'cpu', count(*) DESC, _narrowness(item.boundary)) = 1;

-- What each run adds to its point. Successes under different limits, and costs in different currencies, do not add up.
CREATE OR REPLACE TEMP MACRO _repetitions(source, at_boundary) AS TABLE
WITH metered AS (
  SELECT *, list_filter(energy, lambda item: item.boundary = pool_boundary)[1] AS meter,
    min(limits) OVER same = max(limits) OVER same AS one_criterion,
    if(total_cost IS NULL, NULL, coalesce(currency, '')) AS paid_in,
    min(paid_in) OVER same = max(paid_in) OVER same AS one_currency
  FROM query_table(source) LEFT JOIN _pool_boundaries(source, at_boundary) USING (pool)
  WINDOW same AS (PARTITION BY pool, setup, complete)
)
SELECT * REPLACE (if(one_criterion, useful_tokens_per_s, NULL) AS useful_tokens_per_s),
  if(one_criterion, successful_tasks, NULL) AS successes, if(one_criterion, useful_tokens, NULL) AS useful,
  useful / 1e6 AS million_useful, if(one_criterion, good_requests, NULL) AS good,
  successes / nullif(duration_s, 0) AS successful_tasks_per_s, if(one_currency, total_cost, NULL) AS spent,
  meter.energy_wh, meter.energy_wh * 3600 AS joules, meter.mean_watts AS watts,
  1000 / nullif(tpot_p50_ms, 0) AS tokens_per_s_per_user_tpot_p50,
  1000 / nullif(tpot_p90_ms, 0) AS tokens_per_s_per_user_tpot_p90,
  input_tokens / nullif(ok_requests * ttft_mean_ms / 1000, 0) AS prefill_tokens_per_s,
  if(meter.boundary IN ('gpu', 'module'), coalesce(terms.gpu_meter_tolerance, 0.05),
    coalesce(terms.meter_tolerance, 0.01)) AS tolerance
FROM metered;

-- A row per point, with the `samples` of its repetitions. `name=a/b` is the figure a per b.
CREATE OR REPLACE TEMP MACRO _grouped_repetitions(source, at_boundary) AS TABLE
SELECT pool, curve, setup, complete, count(*) AS repetitions, list_sort(list(run)) AS runs,
  if(bool_and(one_criterion), min(limits), 'mixed') AS limits,
  -- A point meets the SLO only if every repetition does.
  CASE WHEN NOT bool_and(one_criterion) THEN NULL WHEN NOT bool_and(meets_slo) THEN false
    WHEN count(meets_slo) = count(*) THEN true END AS meets_slo,
  max(judged).words AS judged_on, max(judged).code AS judged_on_code, bool_or(totals_only) AS totals_only,
  list_sort(list_distinct(flatten(list(codes)))) AS flags,
  min(meter.boundary) AS boundary, count(energy_wh) AS metered_repetitions,
  list_sort(list_distinct(flatten(list([item.boundary FOR item IN energy])))) AS boundaries,
  min(currency) FILTER (spent IS NOT NULL) AS currency, count(spent) AS priced_repetitions,
  min(priced_boundary) AS priced_boundary, bool_or(electricity_only) AS electricity_only,
  max(terms.verification) AS verification, max(terms.availability) AS availability,
  _count_sum(attempts) AS attempts, _count_sum(ok_requests) AS ok_requests,
  -- In a ratio, `+ 0 * other` leaves out the runs that lack the other term.
  sum(tasks + 0 * duration_s) / nullif(sum(duration_s + 0 * tasks), 0) AS tasks_per_s,
  sum(ok_requests) / nullif(sum(tasks), 0) AS requests_per_task, _count_sum(tasks) AS tasks,
  sum(input_tokens) / nullif(sum(ok_requests + 0 * input_tokens), 0) AS input_tokens_per_request,
  sum(output_tokens) / nullif(sum(ok_requests + 0 * output_tokens), 0) AS output_tokens_per_request,
  _unlike(input_tokens, ok_requests) OR _unlike(output_tokens, ok_requests) AS mixed_lengths,
  -- Only then may its means be drawn, ranked or compared.
  complete AND NOT mixed_lengths AS comparable,
  sum(meter.energy_wh_low) / nullif(sum(energy_wh), 0) AS energy_low_factor,
  sum(meter.energy_wh_high) / nullif(sum(energy_wh), 0) AS energy_high_factor,
  max(tolerance) AS meter_tolerance,
  list(${figures duration_s output_tokens_per_s useful_tokens_per_s successful_tasks_per_s mean_concurrency
    tokens_per_s_per_user tokens_per_s_per_user_tpot_p50 tokens_per_s_per_user_tpot_p90 prefill_tokens_per_s
    ttft_p50_ms ttft_p95_ms ttft_p99_ms ttft_p999_ms tpot_p50_ms tpot_p95_ms tpot_p99_ms tpot_p999_ms
    itl_p50_ms itl_p95_ms itl_p99_ms itl_p999_ms e2e_p50_ms e2e_p95_ms e2e_p99_ms e2e_p999_ms
    ok_share=ok_requests/attempts attainment=good/attempts watts wh_per_successful_task=energy_wh/successes
    joules_per_output_token=joules/output_tokens joules_per_useful_token=joules/useful
    cost_per_successful_task=spent/successes cost_per_million_useful_tokens=spent/million_useful
    ttft_p90_ms tpot_p90_ms}) AS samples
FROM _repetitions(source, at_boundary) GROUP BY pool, curve, setup, complete;

-- Repetitions as points, each with its name, the keys of its setup, and each figure's mean and spread.
-- The spreads are one expression, because DuckDB takes longer to plan one for each figure than to compute them.
CREATE OR REPLACE TEMP MACRO _points(source, at_boundary) AS TABLE
SELECT curve,
  coalesce(_label(setup, ['concurrency', 'rate_per_s', 'config', 'power_cap_watts',
    if(shown.cache_state = 'cold', '', 'cache_state')] || _params_in(setup)), runs[1]) AS point,
  shown.* REPLACE (coalesce(shown.simulated, false) AS simulated),
  * EXCLUDE (curve, shown, samples, spreads) REPLACE (coalesce(verification, 'unverified') AS verification),
  ${spread_columns},
  wh_per_successful_task_mean * energy_low_factor AS wh_per_successful_task_low,
  wh_per_successful_task_mean * energy_high_factor AS wh_per_successful_task_high
FROM (SELECT *, json_transform(setup, '{"load": "VARCHAR", "concurrency": "INTEGER", "rate_per_s": "DOUBLE",
  "config": "VARCHAR", "power_cap_watts": "DOUBLE", "cache_state": "VARCHAR", "system": "VARCHAR", "model": "VARCHAR",
  "precision": "VARCHAR", "engine": "VARCHAR", "accelerator": "VARCHAR", "accelerators": "INTEGER",
  "scenario": "VARCHAR", "dataset": "VARCHAR", "workload": "VARCHAR", "simulated": "BOOLEAN"}') AS shown,
  _spreads(samples) AS spreads
  FROM _grouped_repetitions(source, at_boundary));

CREATE OR REPLACE TEMP MACRO _per_user(speed, by_system, by_tpot_p50, by_tpot_p90) AS CASE speed
  WHEN 'system' THEN by_system WHEN 'tpot-p50' THEN by_tpot_p50 WHEN 'tpot-p90' THEN by_tpot_p90
  ELSE error('speed must be system, tpot-p50 or tpot-p90') END;

CREATE OR REPLACE TEMP MACRO _climbs(name, p50, p99, p50_before, p99_before) AS
if(p99 >= 1.5 * p99_before AND p50 <= 1.1 * p50_before, name, NULL);

-- An open loop that finished clearly less than it was offered, beyond the chance in a short run's arrivals.
CREATE OR REPLACE TEMP MACRO _overloaded(load_model, rate_per_s, tasks_per_s, tasks) AS
coalesce(load_model = 'open' AND tasks_per_s < rate_per_s * (0.95 - 2 / sqrt(tasks)), false);

-- Places the points of `source` at `x` and `y`, along the contract key `axis`, or along load where that is NULL.
-- A curve is one line, whose config may change on the way, unless several of its points share a place on the axis.
CREATE OR REPLACE TEMP MACRO _on_lines(source, axis, speed) AS TABLE
WITH placed AS (
  SELECT pool, curve, setup, complete, runs, "load", COLUMNS('^(ttft|tpot|itl|e2e)_p(50|99)_ms_mean$'),
    _overloaded("load", rate_per_s, tasks_per_s, tasks) AS overloaded,
    if("load" = 'closed', concurrency, coalesce(rate_per_s, concurrency)) AS load_level,
    if(axis IS NULL, load_level, try_cast(setup ->> axis::VARCHAR AS DOUBLE)) AS x,
    if(comparable, output_tokens_per_s_mean, NULL) AS y,
    if(y IS NULL, NULL, _per_user(speed, tokens_per_s_per_user_mean,
      tokens_per_s_per_user_tpot_p50_mean, tokens_per_s_per_user_tpot_p90_mean)) AS interactivity
  FROM query_table(source)
)
SELECT *, hash(pool, curve, "load", x IS NULL OR y IS NULL,
  if(count(x) OVER one_curve = count(DISTINCT x) OVER one_curve, NULL,
  json_merge_patch(setup,
    if(axis IS NULL, '{"concurrency": null, "rate_per_s": null}', json_object(coalesce(axis, ''), NULL))))) AS line
FROM placed WINDOW one_curve AS (PARTITION BY pool, curve, "load", complete);

-- The frontier, the knee, saturation and climbing tails. A window takes time for every column that it carries, so
-- the points' other columns are joined on afterwards.
CREATE OR REPLACE TEMP MACRO _marks(source, axis, speed) AS TABLE
WITH neighbours AS (
  SELECT *, if(x IS NULL OR y IS NULL, NULL, lag(struct_pack(x, y,
    ttft_p50_ms_mean, ttft_p99_ms_mean, tpot_p50_ms_mean, tpot_p99_ms_mean,
      itl_p50_ms_mean, itl_p99_ms_mean, e2e_p50_ms_mean, e2e_p99_ms_mean))
      OVER (PARTITION BY line ORDER BY x)) AS prior,
    (y - min(y) OVER along) / nullif(max(y) OVER along - min(y) OVER along, 0)
      - (x - min(x) OVER along) / nullif(max(x) OVER along - min(x) OVER along, 0) AS bulge,
    max(y) OVER along >= 1.1 * arg_min(y, x) OVER along AS rises
  FROM _on_lines(source, axis, speed) WINDOW along AS (PARTITION BY line)
)
SELECT runs, load_level,
  interactivity > coalesce(max(interactivity) OVER (PARTITION BY pool, curve, "load" ORDER BY y DESC
      GROUPS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), -1)
    AND interactivity = max(interactivity) OVER (PARTITION BY pool, curve, "load", y) AS on_frontier,
  coalesce(rises AND bulge >= 0.1 AND bulge = max(bulge) OVER (PARTITION BY line), false) AS knee,
  coalesce(axis IS NULL AND y < prior.y * pow(x / prior.x, log2(1.1)), false) OR overloaded AS saturated,
  nullif(concat_ws(', ',
    _climbs('ttft', ttft_p50_ms_mean, ttft_p99_ms_mean, prior.ttft_p50_ms_mean, prior.ttft_p99_ms_mean),
    _climbs('tpot', tpot_p50_ms_mean, tpot_p99_ms_mean, prior.tpot_p50_ms_mean, prior.tpot_p99_ms_mean),
    _climbs('itl', itl_p50_ms_mean, itl_p99_ms_mean, prior.itl_p50_ms_mean, prior.itl_p99_ms_mean),
    _climbs('e2e', e2e_p50_ms_mean, e2e_p99_ms_mean, prior.e2e_p50_ms_mean, prior.e2e_p99_ms_mean)), '') AS tail_climbs
FROM neighbours;

CREATE OR REPLACE TEMP VIEW curves AS
WITH by_curve AS (SELECT *, curve AS pool FROM _run_figures), curve_rows AS (FROM _points('by_curve', NULL))
SELECT * EXCLUDE (pool, judged_on_code), judged_on_code
FROM curve_rows JOIN _marks('curve_rows', NULL, 'system') USING (runs);
