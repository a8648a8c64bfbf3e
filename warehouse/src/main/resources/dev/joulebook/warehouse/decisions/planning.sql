-- The replicas, accelerators and power that each candidate needs at each multiple of the traffic.
-- A month is 730 hours.
CREATE OR REPLACE TEMP MACRO _sized_candidates(offers_table, spec, multiples) AS TABLE
SELECT *, coalesce(given."current", false) AS is_current,
  coalesce(given.accelerators_per_replica, measured_accelerators) AS per_replica,
  coalesce(given.risk, if(is_current, 'low', 'medium')) AS risk,
  coalesce(given.owned.watts_per_accelerator, measured_watts) AS watts,
  CASE WHEN source IS NULL THEN if(given.curve IS NULL, ${because NO_PUBLISHED_ROW}, ${because NO_MATCHING_RUN})
    WHEN refusal IS NOT NULL THEN refusal
    WHEN given.owned IS NOT NULL AND watts IS NULL THEN ${because POWER_UNKNOWN} END AS refused,
  traffic * peak_demand * (1 + growth) AS target,
  -- The tolerance keeps a quotient that is whole on paper from costing a replica.
  if(refused IS NULL, ceil(target / (rate * per_replica * (1 - headroom)) - 1e-9)::BIGINT, NULL) + spares AS replicas,
  replicas * per_replica AS gpus,
  gpus * 730 + cold_replica_hours * per_replica * (given.owned IS NULL)::INTEGER AS gpu_hours,
  gpus * watts * coalesce(given.owned.pue, 1) / 1000 AS kw,
  traffic * mean_demand * coalesce(tokens_per_unit, token_rate / rate) * 730 * 3600 / 1e6 AS million_tokens
FROM _candidates(spec) LEFT JOIN query_table(offers_table) USING (number), _needs(spec),
  (SELECT unnest(multiples) AS traffic);

-- What each costs a month. The `score` adds its share of the migration, and is NULL for one that cannot be taken.
CREATE OR REPLACE TEMP MACRO _priced_candidates(sized_table) AS TABLE
SELECT *,
  CASE WHEN refused IS NOT NULL THEN NULL
    WHEN source = 'api' THEN million_tokens / coalesce(given.api.useful_share, 1)
      * (given.api.output_price_per_million + given.api.input_price_per_million * wanted_input / wanted_output)
    WHEN given.owned IS NULL THEN gpu_hours * given.accelerator_hour_price
    ELSE gpus * given.owned.purchase_price / given.owned.depreciation_months + kw * 730 * given.owned.kwh_price
  END AS serving_cost,
  serving_cost + coalesce(given.outage_cost, 0) AS monthly_cost,
  coalesce(kw > given.owned.power_budget_kw, false) AS over_budget,
  if(over_budget, NULL, monthly_cost + coalesce(given.migration_cost, 0) / horizon_months) AS score
FROM query_table(sized_table);

-- At each multiple, which candidate is chosen and why, and how each stands against `today`, the current stack.
CREATE OR REPLACE TEMP MACRO _ranked_candidates(priced_table) AS TABLE
WITH weighed AS (
  SELECT *, any_value({cost: monthly_cost, accelerator: accelerator, model: model,
      on_hand: given.owned.accelerators_on_hand, api: source = 'api'}) FILTER (is_current) OVER level AS today,
    min(score) OVER level AS lowest, arg_min(given.name, score) OVER level AS cheapest,
    coalesce(score <= lowest * (1 + tie_band) + 1e-9, false) AS in_band
  FROM query_table(priced_table) WINDOW level AS (PARTITION BY traffic)
),
placed AS (
  SELECT *, in_band AND row_number() OVER (PARTITION BY traffic
    ORDER BY in_band DESC, list_position(['low', 'medium', 'high'], risk), is_current DESC, score, number) = 1 AS chosen
  FROM weighed
)
SELECT *, today.cost - monthly_cost AS saving,
  -- Today's accelerators serve any candidate that runs on their kind.
  if(given.owned IS NULL, 0 * gpus, greatest(0 * gpus, gpus - coalesce(given.owned.accelerators_on_hand,
    if(_hardware(accelerator) IS NOT DISTINCT FROM _hardware(today.accelerator), today.on_hand, NULL), 0))) AS to_buy,
  CASE WHEN refused IS NOT NULL THEN refused
    WHEN over_budget THEN ${because OVER_POWER_BUDGET kw, given.owned.power_budget_kw}
    WHEN NOT in_band AND lowest <> 0 AND score IS NOT NULL
      THEN ${because COSTS_PERCENT_MORE 100 * (score / lowest - 1), cheapest}
    WHEN NOT in_band THEN ${because COSTS_MORE cheapest}
    WHEN NOT chosen THEN ${because TIES_AT_NO_LOWER_RISK}
    WHEN score > lowest THEN ${because TIES_AT_NO_MORE_RISK 100 * tie_band, cheapest}
    ELSE ${because COSTS_LEAST} END AS why
FROM placed;

-- The system with the most accelerators in the demand's units: of the same model, where one is published.
CREATE OR REPLACE TEMP MACRO _largest_published(candidates_table) AS TABLE
SELECT number, format('{} {}, {} {}', entry.round, entry.submitter, entry.model, entry.scenario) AS largest_published,
  entry.accelerators AS largest_published_accelerators, entry.result AS largest_published_result
FROM (SELECT DISTINCT number, model, fitting_units, traffic_kind FROM query_table(candidates_table)) AS own,
  published_results AS entry
WHERE list_contains(fitting_units, entry.units) AND entry.division = 'closed' AND entry.accelerators IS NOT NULL
  AND (traffic_kind = 'offline' OR lower(entry.scenario) <> 'offline')
QUALIFY row_number() OVER (PARTITION BY number ORDER BY
  contains(regexp_replace(lower(own.model), '[^a-z0-9]', '', 'g'),
    regexp_replace(lower(entry.model), '-99(\.9)?$|[^a-z0-9]', '', 'g')) IS true DESC,
  entry.accelerators DESC, entry.result DESC) = 1;

-- Adds `caveats`: the offer's own remarks, and those on how the plan uses it.
CREATE OR REPLACE TEMP MACRO _with_caveats(ranked_table) AS TABLE
SELECT *, list_filter(if(refused IS NOT NULL, [], remarks || [
    if(model <> today.model, ${because OTHER_MODEL}, NULL),
    if(per_replica <> measured_accelerators, ${because ASSUMED_TO_SCALE measured_accelerators, per_replica}, NULL),
    if(given.owned.watts_per_accelerator IS NULL AND boundary IN ${inside_wall},
      ${because POWER_INSIDE_WALL boundary}, NULL),
    if(cold_start_s > timeout_s AND spares = 0 AND source <> 'api', ${because COLD_START_UNCOVERED}, NULL)]),
  lambda remark: remark.words IS NOT NULL) AS caveats
FROM query_table(ranked_table);

-- A row per candidate and multiple of the traffic.
CREATE OR REPLACE TEMP MACRO capacity_plan(spec, multiples := [1]) AS TABLE
WITH offers AS (FROM _offers(spec)),
sized AS (FROM _sized_candidates('offers', spec, multiples)),
priced AS (FROM _priced_candidates('sized')),
ranked AS (FROM _ranked_candidates('priced'))
SELECT traffic, given.name AS candidate, is_current AS "current",
  CASE WHEN refused IS NOT NULL THEN 'refused' WHEN chosen THEN 'chosen' WHEN in_band THEN 'tied'
    ELSE 'dropped' END AS status,
  CASE WHEN NOT chosen THEN NULL WHEN to_buy > 0 THEN 'buy hardware' WHEN is_current THEN 'keep'
    WHEN source = 'api' THEN 'move to the API'
    WHEN today.api OR _hardware(accelerator) <> _hardware(today.accelerator) THEN 'buy hardware'
    ELSE 'upgrade the stack' END AS decision,
  why.words AS reason, source, basis, model, scenario, accelerator, engine,
  if(refused IS NULL, rate, NULL) AS rate_per_accelerator, demand_unit,
  if(refused IS NULL, token_rate, NULL) AS tokens_per_s_per_accelerator,
  per_replica AS accelerators_per_replica, replicas, gpus AS accelerators, to_buy AS accelerators_to_buy,
  to_buy * given.owned.purchase_price AS purchase_cost, gpu_hours AS accelerator_hours,
  serving_cost / gpu_hours AS accelerator_hour_price, traffic * mean_demand / (gpus * rate) AS utilization,
  currency, coalesce(given.outage_cost, 0) AS outage_cost, monthly_cost,
  monthly_cost / million_tokens AS cost_per_million_useful_tokens, kw * 730 AS monthly_kwh,
  if(kw IS NULL, NULL, if(given.owned.watts_per_accelerator IS NULL, boundary, 'assumed')
    || if(given.owned.pue > 1, ' x pue', '')) AS energy_boundary,
  saving AS monthly_saving, coalesce(given.migration_cost, 0) AS migration_cost,
  if(saving > 0, coalesce(given.migration_cost, 0) / saving, NULL) AS payback_months,
  horizon_months, risk, verification, availability, coalesce(simulated, false) AS simulated, target AS target_demand,
  CASE WHEN (replicas - spares) * per_replica <= 8 THEN 'node' WHEN replicas IS NOT NULL THEN 'fleet' END AS scale,
  largest_published, largest_published_accelerators, largest_published_result,
  target / largest_published_result AS share_of_largest_published,
  [caveat.words FOR caveat IN caveats] AS notes,
  why.code AS reason_code, [caveat.code FOR caveat IN caveats] AS note_codes
FROM _with_caveats('ranked') LEFT JOIN _largest_published('sized') USING (number) ORDER BY traffic, number;
