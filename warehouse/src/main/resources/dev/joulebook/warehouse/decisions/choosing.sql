-- A choice of runs is a curve's name, a list of names, or contract keys: {engine: 'vLLM*', concurrency: [8, 32]}.
CREATE OR REPLACE TEMP MACRO _choice(choice) AS
if(json_type(to_json(choice)) = 'OBJECT', to_json(choice), json_object('curve', choice));

CREATE OR REPLACE TEMP MACRO _texts(value) AS
if(json_type(value) = 'ARRAY', json_extract_string(value, '$[*]'), [json_extract_string(value, '$')]);

-- Only numbers compare as numbers: version 1.10 is not 1.1.
CREATE OR REPLACE TEMP MACRO _is(name, held, wanted) AS coalesce(CASE
  WHEN name IN ('run', 'curve') THEN json_extract_string(held, '$') = wanted
  WHEN json_type(held) IN ('DOUBLE', 'BIGINT', 'UBIGINT') THEN try_cast(held AS DOUBLE) = try_cast(wanted AS DOUBLE)
  WHEN json_type(held) = 'ARRAY' THEN list_contains(json_extract_string(held, '$[*]'), wanted)
  ELSE json_extract_string(held, '$')
    ILIKE replace(regexp_replace(wanted, '([%_\\])', '\\\1', 'g'), '*', '%') ESCAPE '\'
END, false);

CREATE OR REPLACE TEMP MACRO _fits(facts, conditions) AS coalesce(list_bool_and(
  [list_bool_or([_is(asked, json_extract(facts, asked), one) FOR one IN _texts(json_extract(conditions, asked))])
    FOR asked IN json_keys(conditions)]), true);

CREATE OR REPLACE TEMP VIEW _choosable AS
SELECT *, json_merge_patch('{"simulated": false, "verification": "unverified"}', contract,
  json_object('run', run, 'curve', curve), _param_keys(terms.params)) AS facts
FROM _run_figures;

-- DuckDB binds a macro when it is created, up to a table whose name depends on an argument. The largest macros
-- read the runs through this one, which spares every start of DuckDB a quarter of a second.
CREATE OR REPLACE TEMP MACRO _choosable_late(argument) AS TABLE
FROM query_table(if(argument IS NULL, '_choosable', '_choosable'));

-- The terms that pricing, judging and _points read. Each step takes time for every field that it carries along.
CREATE OR REPLACE TEMP MACRO _point_terms(terms) AS {accelerator: terms.accelerator, load: terms.load,
  require_verdict: terms.require_verdict, request_clock: terms.request_clock, window_start: terms.window_start,
  window_end: terms.window_end, skip_first_s: terms.skip_first_s, failed_task_cost: terms.failed_task_cost,
  meter_tolerance: terms.meter_tolerance, gpu_meter_tolerance: terms.gpu_meter_tolerance,
  verification: terms.verification, availability: terms.availability};

-- The runs of `source` whose meters another run used at the same time.
CREATE OR REPLACE TEMP MACRO _sharing(source) AS TABLE
SELECT DISTINCT one.run
FROM (FROM _used_meters WHERE run IN (SELECT run FROM query_table(source))) AS one SEMI JOIN _used_meters AS other
  ON one.host = other.host AND one.meter = other.meter AND one.boundary = other.boundary
  AND one.run <> other.run AND one.since < other.until AND other.since < one.until;
