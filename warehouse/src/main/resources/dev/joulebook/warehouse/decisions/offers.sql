-- `spec` is a plan file as JSON or a struct; docs/decisions.md lists its keys.
CREATE OR REPLACE TEMP MACRO _needs(spec) AS TABLE
SELECT plan.currency, coalesce(plan.tie_band, 0.05) AS tie_band, coalesce(plan.horizon_months, 24) AS horizon_months,
  coalesce(plan.workload.scenario, 'interactive') AS traffic_kind, plan.workload.timeout_s,
  coalesce(plan.workload.requests_per_task, 1) AS wanted_steps,
  coalesce(plan.workload.same_lengths, false) AS same_lengths,
  list_sum([one.share FOR one IN plan.workload.mix]) AS shares,
  coalesce(plan.workload.input_tokens,
    list_sum([one.share * one.input_tokens FOR one IN plan.workload.mix]) / shares) AS wanted_input,
  coalesce(plan.workload.output_tokens,
    list_sum([one.share * one.output_tokens FOR one IN plan.workload.mix]) / shares) AS wanted_output,
  coalesce(plan.demand.unit, 'tokens_per_s') AS demand_unit,
  plan.demand.mean AS mean_demand, plan.demand.peak AS peak_demand,
  coalesce(plan.demand.growth, 0) AS growth, coalesce(plan.demand.headroom, 0) AS headroom,
  coalesce(plan.demand.spare_replicas, 0) AS spares, plan.demand.cold_start_s,
  coalesce(plan.demand.cold_starts_per_month * plan.demand.cold_start_s / 3600, 0) AS cold_replica_hours,
  CASE demand_unit WHEN 'tokens_per_s' THEN 1 WHEN 'tasks_per_s' THEN wanted_output * wanted_steps
    WHEN 'users' THEN plan.demand.tokens_per_s_per_user END AS tokens_per_unit,
  CASE demand_unit WHEN 'tokens_per_s' THEN ['Tokens/s'] WHEN 'tasks_per_s' THEN ['Queries/s', 'Samples/s', 'Tasks/s']
    ELSE [] END AS fitting_units
FROM (SELECT json_transform(to_json(spec), '{"currency": "VARCHAR", "tie_band": "DOUBLE", "horizon_months": "DOUBLE",
  "workload": {"scenario": "VARCHAR", "timeout_s": "DOUBLE", "requests_per_task": "DOUBLE", "input_tokens": "DOUBLE",
    "output_tokens": "DOUBLE", "same_lengths": "BOOLEAN",
    "mix": [{"share": "DOUBLE", "input_tokens": "DOUBLE", "output_tokens": "DOUBLE"}]},
  "demand": {"unit": "VARCHAR", "mean": "DOUBLE", "peak": "DOUBLE", "growth": "DOUBLE", "headroom": "DOUBLE",
    "spare_replicas": "INTEGER", "cold_starts_per_month": "DOUBLE", "cold_start_s": "DOUBLE",
    "tokens_per_s_per_user": "DOUBLE"}}') AS plan);

CREATE OR REPLACE TEMP MACRO _candidates(spec) AS TABLE
SELECT generate_subscripts(listed, 1) AS number, unnest(listed) AS given
FROM (SELECT json_transform(json_extract(to_json(spec), 'candidates'), '[{"name": "VARCHAR", "current": "BOOLEAN",
  "curve": "VARCHAR", "where": "JSON", "published": "JSON",
  "stated": {"rate_per_accelerator": "DOUBLE", "model": "VARCHAR", "accelerator": "VARCHAR", "engine": "VARCHAR"},
  "api": {"model": "VARCHAR", "input_price_per_million": "DOUBLE", "output_price_per_million": "DOUBLE",
    "useful_share": "DOUBLE"},
  "accelerators_per_replica": "INTEGER", "accelerator_hour_price": "DOUBLE",
  "owned": {"purchase_price": "DOUBLE", "depreciation_months": "DOUBLE", "kwh_price": "DOUBLE", "pue": "DOUBLE",
    "power_budget_kw": "DOUBLE", "watts_per_accelerator": "DOUBLE", "accelerators_on_hand": "INTEGER"},
  "outage_cost": "DOUBLE", "migration_cost": "DOUBLE", "risk": "VARCHAR"}]') AS listed);

-- The limits by which a plan judges runs: its `slo`, its timeout, and the speed that one user consumes.
CREATE OR REPLACE TEMP MACRO _plan_slo(spec) AS json_merge_patch('{}',
  json_object('tokens_per_s_per_user', json_extract(to_json(spec), '$.demand.tokens_per_s_per_user')),
  coalesce(json_extract(to_json(spec), '$.workload.slo'), '{}'),
  json_object('timeout_ms', 1000 * json_extract(to_json(spec), '$.workload.timeout_s')::DOUBLE));

CREATE OR REPLACE TEMP MACRO _distance(one, other) AS abs(ln(nullif(one, 0) / nullif(other, 0)));

-- Each point's rate per accelerator in the demand's unit, how far its workload is from the plan's,
-- and why the plan cannot use it, if it cannot.
CREATE OR REPLACE TEMP MACRO _rated_points(points_table, spec) AS TABLE
SELECT *, coalesce(("load" = 'offline' OR lower(scenario) = 'offline') AND traffic_kind <> 'offline', false) AS misfit,
  CASE demand_unit WHEN 'tokens_per_s' THEN useful_tokens_per_s_mean WHEN 'tasks_per_s' THEN successful_tasks_per_s_mean
    ELSE if("load" = 'closed', concurrency, mean_concurrency_mean) END / accelerators AS rate,
  avg(coalesce(_distance(input_tokens_per_request, wanted_input), 0)
    + _distance(output_tokens_per_request, wanted_output)) OVER (PARTITION BY pool, model, dataset, workload)
    AS distance,
  CASE WHEN misfit THEN ${because OFFLINE_RESULT}
    WHEN same_lengths AND NOT (_near(coalesce(input_tokens_per_request, 0), wanted_input, 1.2)
      AND _near(coalesce(output_tokens_per_request, 0), wanted_output, 1.2))
      THEN ${because LENGTHS_UNMEASURED wanted_input, wanted_output}
    WHEN NOT comparable THEN if(complete, ${because UNLIKE_REPETITIONS}, ${because NO_COMPLETE_POINT})
    WHEN meets_slo IS NULL AND judged_on_code = ${code REQUESTS_PRUNED} THEN ${because SLO_NEEDS_PRUNED_REQUESTS}
    WHEN meets_slo IS NULL THEN ${because SLO_UNPROVEN}
    WHEN NOT meets_slo AND judged_on_code = ${code REQUESTS_LACKING} THEN ${because SLO_UNMEASURABLE}
    WHEN NOT meets_slo THEN ${because SLO_MISSED}
    -- Its queue grew for as long as it ran, which only a batch can afford.
    WHEN traffic_kind <> 'offline' AND _overloaded("load", rate_per_s, tasks_per_s, tasks) THEN ${because OVERLOADED}
    WHEN accelerators IS NULL THEN ${because ACCELERATORS_UNKNOWN}
    WHEN coalesce(rate, 0) = 0 THEN ${because NO_USEFUL_RATE demand_unit} END AS refusal
FROM query_table(points_table), _needs(spec);

-- For each candidate's chosen point, another curve of its model whose workload is clearly nearer to the plan's.
CREATE OR REPLACE TEMP MACRO _nearer_curves(options_table) AS TABLE
SELECT pool, arg_min({curve: other, input: other_input, output: other_output}, (other_distance, other)) AS nearer
FROM (
  SELECT *, _distance(other_input, wanted_input) + _distance(other_output, wanted_output) AS other_distance
  FROM query_table(options_table) JOIN (
    SELECT curve AS other, terms.model AS other_model,
      sum(input_tokens) / sum(ok_requests + 0 * input_tokens) AS other_input,
      sum(output_tokens) / sum(ok_requests + 0 * output_tokens) AS other_output
    FROM _run_figures WHERE ok_requests > 0 GROUP BY ALL
  ) ON other_model IS NOT DISTINCT FROM model AND other <> curve)
WHERE other_distance < distance - 0.1 GROUP BY pool;

-- What each of our own curves offers: its best point within the SLO, in the workload nearest to the plan's.
CREATE OR REPLACE TEMP MACRO _measured_offers(spec) AS TABLE
WITH offered AS (
  SELECT own.*, number::VARCHAR AS pool
  FROM _choosable_late(spec) AS own JOIN _candidates(spec) ON curve = given.curve WHERE _fits(facts, given."where")
),
offers_judged AS (FROM _judged('offered', _plan_slo(spec), 'system')),
offered_points AS (FROM _points('offers_judged', NULL)),
options AS (
  FROM _rated_points('offered_points', spec)
  QUALIFY row_number() OVER (
    PARTITION BY pool ORDER BY misfit, round(distance, 6), refusal IS NOT NULL, meets_slo DESC, rate DESC, point) = 1
),
described AS (
  SELECT *, list_sort(list_intersect(flags, ['CLIENT_BOUND', 'ESTIMATED_TOKENS', 'REJECTED_ROWS', 'SHORT_WINDOW',
      'TOOL_INVALID_RUN', 'TPOT_GAPS_DISAGREE', 'IMPLAUSIBLE_POWER'])) AS doubts,
    list_has_any(runs, (SELECT list(run) FROM _sharing('offered'))) AS shared_meter,
    coalesce(round(input_tokens_per_request)::BIGINT::VARCHAR, '?') AS shown_input,
    coalesce(round(output_tokens_per_request)::BIGINT::VARCHAR, '?') AS shown_output,
    coalesce(${words NEARER_CURVE nearer.curve, nearer.input, nearer.output}, '') AS suggestion
  FROM options LEFT JOIN _nearer_curves('options') USING (pool)
)
SELECT pool::INTEGER AS number, 'curve' AS source, curve || if(refusal IS NULL, ' at ' || point, '') AS basis,
  model, coalesce(scenario, "load") AS scenario, accelerator, engine, accelerators AS measured_accelerators,
  rate, useful_tokens_per_s_mean / accelerators AS token_rate, watts_mean / accelerators AS measured_watts,
  boundary, verification, availability, simulated, refusal,
  [if(length(doubts) > 0, ${because RUNS_FLAGGED array_to_string(doubts, ', ')}, NULL),
    if(shared_meter, ${because POWER_OVERSTATED}, NULL),
    if(judged_on_code IN (${code REPORTED_PERCENTILE}, ${code REPORTED_PERCENTILES}),
      ${because JUDGED_ON_REPORTED judged_on}, NULL),
    if(_near(input_tokens_per_request, wanted_input, 1.2) AND _near(output_tokens_per_request, wanted_output, 1.2),
      NULL, ${because OTHER_LENGTHS shown_input, shown_output, wanted_input, wanted_output, suggestion}),
    if(demand_unit = 'tasks_per_s' AND NOT _near(requests_per_task, wanted_steps, 1.2),
      ${because OTHER_TASK_SIZE requests_per_task, wanted_steps}, NULL)] AS remarks
FROM described;

CREATE OR REPLACE TEMP MACRO _published_offers(spec) AS TABLE
SELECT number, 'published' AS source, concat_ws(' ', round, submitter, coalesce(system, platform)) AS basis,
  model, scenario, accelerator, engine, accelerators AS measured_accelerators,
  result_per_accelerator AS rate, if(units = 'Tokens/s', rate, NULL) AS token_rate,
  metered_watts / accelerators AS measured_watts, if(metered_watts IS NULL, NULL, 'wall') AS boundary,
  'published' AS verification, availability,
  CASE WHEN lower(scenario) = 'offline' AND traffic_kind <> 'offline' THEN ${because OFFLINE_RESULT}
    WHEN same_lengths THEN ${because LENGTHS_UNMEASURED wanted_input, wanted_output}
    WHEN NOT list_contains(fitting_units, units) THEN ${because OTHER_UNITS units, demand_unit}
    WHEN coalesce(rate, 0) <= 0 THEN ${because ROW_LACKS_ACCELERATORS} END AS refusal,
  [${because OTHER_SLO_AND_WORKLOAD},
    if(lower(availability) <> 'available', ${because NOT_YET_AVAILABLE availability}, NULL),
    if(count(DISTINCT model) OVER own > 1, ${because SEVERAL_MODELS}, NULL)] AS remarks
FROM _candidates(spec), _needs(spec), published_results AS entry
WHERE given.published IS NOT NULL AND _fits(to_json(entry), json_merge_patch('{"division": "closed"}', given.published))
WINDOW own AS (PARTITION BY number)
-- The plan's own scenario comes first: Interactive has stricter limits than Server.
QUALIFY row_number() OVER (own ORDER BY refusal IS NOT NULL, lower(scenario) <> traffic_kind, rate DESC, basis) = 1;

CREATE OR REPLACE TEMP MACRO _each_offer(spec) AS TABLE
FROM _measured_offers(spec)
UNION ALL BY NAME FROM _published_offers(spec)
UNION ALL BY NAME
SELECT number, 'stated' AS source, given.stated.model, given.stated.accelerator, given.stated.engine,
  traffic_kind AS scenario, given.stated.rate_per_accelerator AS rate, rate * tokens_per_unit AS token_rate,
  'unverified' AS verification, [${because RATE_STATED}] AS remarks,
  if(tokens_per_unit IS NULL, ${because USER_SPEED_UNKNOWN}, NULL) AS refusal
FROM _candidates(spec), _needs(spec) WHERE given.stated IS NOT NULL
UNION ALL BY NAME
SELECT number, 'api' AS source, given.api.model, 'managed API' AS engine, traffic_kind AS scenario,
  'unverified' AS verification, [${because OTHER_SLO}, if(growth > 0, ${because BILL_WITHOUT_GROWTH}, NULL)] AS remarks,
  if(tokens_per_unit IS NULL, ${because USER_SPEED_UNKNOWN}, NULL) AS refusal
FROM _candidates(spec), _needs(spec) WHERE given.api IS NOT NULL;

-- A row per candidate for which something is on offer: its rate, or the `refusal`, and `remarks` on how far it holds.
-- No rival may win against a current stack that merely lacks a benchmark of the right lengths.
CREATE OR REPLACE TEMP MACRO _offers(spec) AS TABLE
SELECT offer.* REPLACE (
  if(offer.refusal IS NULL AND bool_or(given.current AND offer.refusal.code = ${code LENGTHS_UNMEASURED}) OVER (),
    ${because CURRENT_UNMEASURED}, offer.refusal) AS refusal)
FROM _each_offer(spec) AS offer JOIN _candidates(spec) USING (number);
