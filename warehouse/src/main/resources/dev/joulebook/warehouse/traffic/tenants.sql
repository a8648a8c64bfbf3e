-- Each tenant's stored shares, for the quarters of an hour that begin in a period.
CREATE OR REPLACE TEMP MACRO _tenant_quarters(from_time, to_time) AS TABLE
SELECT service, epoch_us(item.since) AS since, item.* EXCLUDE (since, amounts), unnest(item.amounts), boundaries
FROM (
  SELECT service, boundaries, unnest(tenants) AS item
  FROM _busy_hours(from_time::TIMESTAMPTZ - INTERVAL 59 MINUTE, to_time))
WHERE epoch_us(item.since) >= epoch_us(from_time::TIMESTAMPTZ)
  AND epoch_us(item.since) < epoch_us(to_time::TIMESTAMPTZ);

-- The tenants' lines of each day, and an `idle` line with what they leave of the service's lines of the ledger.
-- `ledger_table` has those by day, service and currency; `boundaries_table` has the boundary of each service's days.
CREATE OR REPLACE TEMP MACRO _tenant_days(from_time, to_time, in_zone, ledger_table, boundaries_table) AS TABLE
WITH shares AS MATERIALIZED (
  SELECT day, service, tenant, currency, round(sum(calls))::BIGINT AS calls,
    round(sum(input_tokens))::BIGINT AS input_tokens, round(sum(output_tokens))::BIGINT AS output_tokens,
    round(if(count(useful_tokens) = count(*), sum(useful_tokens), NULL))::BIGINT AS useful_tokens,
    _steady_sum(accelerator_hours) AS accelerator_hours,
    _steady_sum(energy_wh[list_position(boundaries, energy_boundary)]) AS energy_wh,
    _steady_sum(billed_kwh) AS billed_kwh, _steady_sum(accelerator_cost) AS accelerator_cost,
    _steady_sum(energy_cost) AS energy_cost, _steady_sum(co2e_kg) AS co2e_kg
  FROM (
    SELECT *, timezone(in_zone, make_timestamptz(since))::DATE AS day FROM _tenant_quarters(from_time, to_time))
  LEFT JOIN query_table(boundaries_table) USING (day, service)
  GROUP BY day, service, tenant, currency),
idle AS (
  SELECT day, service, 'idle' AS tenant, currency, 0 AS calls, 0 AS input_tokens, 0 AS output_tokens,
    0 AS useful_tokens,
    _steady_sum(direction * COLUMNS('^(accelerator_hours|energy_wh|billed_kwh|accelerator_cost|energy_cost|co2e_kg)$'))
  FROM (
    SELECT *, 1 AS direction FROM query_table(ledger_table)
    UNION ALL BY NAME SELECT *, -1 AS direction FROM shares)
  GROUP BY day, service, currency)
SELECT *, _plus(accelerator_cost, energy_cost) AS total_cost
FROM (
  FROM shares
  UNION ALL BY NAME
  FROM idle WHERE greatest(abs(accelerator_hours), abs(energy_wh), abs(accelerator_cost), abs(energy_cost)) > 1e-6)
LEFT JOIN query_table(boundaries_table) USING (day, service);

-- Energy is at each service's own widest boundary of the day, whatever other hosts meter.
CREATE OR REPLACE TEMP VIEW tenant_bill AS
WITH hardware AS MATERIALIZED (
  SELECT *, timezone('UTC', hour)::DATE AS day
  FROM _service_hardware('2000-01-01 00:00:00+00', '2200-01-01 00:00:00+00')),
chosen AS MATERIALIZED (
  SELECT day, service,
    ${metered_boundaries}[_best_boundary(${by_boundary sum(boundary_hours[#])})] AS energy_boundary
  FROM hardware GROUP BY day, service),
ledger AS MATERIALIZED (
  SELECT day, service, currency, accelerator_hours, boundary_wh[_narrowness(energy_boundary)] AS energy_wh,
    billed_kwh, accelerator_cost, energy_cost, co2e_kg
  FROM hardware JOIN chosen USING (day, service))
SELECT day, service, tenant, calls, input_tokens, output_tokens, useful_tokens, accelerator_hours, energy_boundary,
  energy_wh, billed_kwh, currency, accelerator_cost, energy_cost, total_cost, co2e_kg, 'allocation' AS method
FROM _tenant_days('2000-01-01 00:00:00+00', '2200-01-01 00:00:00+00', 'UTC', 'ledger', 'chosen');

-- The same for the period, zone and boundary of a statement, so that it adds up to fleet_lines.
-- The period must begin and end on a quarter of an hour.
CREATE OR REPLACE TEMP MACRO tenant_lines(from_time, to_time, in_zone := 'UTC', at_boundary := NULL) AS TABLE
WITH widest AS MATERIALIZED (
  SELECT coalesce(at_boundary, widest) AS energy_boundary FROM _widest_boundary(from_time, to_time)),
ledger AS MATERIALIZED (
  SELECT day, service, currency, accelerator_hours, energy_wh, billed_kwh, accelerator_cost, energy_cost, co2e_kg
  FROM _hosting(from_time, to_time, in_zone, (FROM widest), false) WHERE service IS NOT NULL),
chosen AS MATERIALIZED (SELECT DISTINCT day, service, (FROM widest) AS energy_boundary FROM ledger)
SELECT * REPLACE ((FROM widest) AS energy_boundary) FROM _tenant_days(from_time, to_time, in_zone, 'ledger', 'chosen');

CREATE OR REPLACE TEMP VIEW closed_tenant_lines AS
SELECT month, time_zone, closed_at, for_month, day, service, tenant, requests AS calls, input_tokens, output_tokens,
  useful_tokens, accelerator_hours, energy_boundary, energy_wh, billed_kwh, currency, accelerator_cost, energy_cost,
  total_cost, co2e_kg, caveats
FROM _closed WHERE tenant IS NOT NULL;

-- How some lines differ from others. `lines_table` has both, with a `direction` of 1 or -1.
CREATE OR REPLACE TEMP MACRO _tenant_changes(lines_table) AS TABLE
FROM (
  SELECT for_month, day, service, tenant, currency, energy_boundary,
    sum(direction * COLUMNS('^(calls|.*_tokens)$'))::BIGINT,
    _steady_sum(direction * COLUMNS('^(accelerator_hours|energy_wh|billed_kwh|.*_cost|co2e_kg)$'))
  FROM query_table(lines_table) GROUP BY for_month, day, service, tenant, currency, energy_boundary)
WHERE greatest(abs(accelerator_hours), abs(energy_wh), abs(billed_kwh), abs(accelerator_cost), abs(energy_cost),
  abs(co2e_kg), abs(calls), abs(output_tokens), abs(useful_tokens)) > 1e-6;

-- Each idle line goes to its service's tenants, by what they used in all the lines: accelerators by time, and
-- electricity by energy. A service without any tenant keeps its idle lines.
CREATE OR REPLACE TEMP MACRO _with_idle_shared(lines_table) AS TABLE
WITH parts AS MATERIALIZED (
  SELECT service, currency, tenant, coalesce(of_hours, of_energy) AS by_time, coalesce(of_energy, of_hours) AS by_energy
  FROM (
    SELECT service, currency, tenant, hours / nullif(sum(hours) OVER own, 0) AS of_hours,
      kwh / nullif(sum(kwh) OVER own, 0) AS of_energy
    FROM (
      SELECT service, currency, tenant, coalesce(sum(accelerator_hours), 0) AS hours,
        coalesce(sum(billed_kwh), 0) AS kwh
      FROM query_table(lines_table) WHERE tenant <> 'idle' GROUP BY ALL)
    WINDOW own AS (PARTITION BY service, currency))
  WHERE by_time IS NOT NULL)
SELECT line.* REPLACE (
  coalesce(parts.tenant, line.tenant) AS tenant,
  accelerator_hours * coalesce(by_time, 1) AS accelerator_hours,
  accelerator_cost * coalesce(by_time, 1) AS accelerator_cost,
  energy_wh * coalesce(by_energy, 1) AS energy_wh, billed_kwh * coalesce(by_energy, 1) AS billed_kwh,
  energy_cost * coalesce(by_energy, 1) AS energy_cost, co2e_kg * coalesce(by_energy, 1) AS co2e_kg,
  _plus(accelerator_cost * coalesce(by_time, 1), energy_cost * coalesce(by_energy, 1)) AS total_cost)
FROM query_table(lines_table) AS line
LEFT JOIN parts ON line.tenant = 'idle' AND parts.service = line.service
  AND parts.currency IS NOT DISTINCT FROM line.currency;

-- A row for each service and tenant, or with `whole` for each currency.
CREATE OR REPLACE TEMP MACRO _tenant_summary(lines_table, whole) AS TABLE
SELECT if(whole, 'total', tenant) AS name, if(whole, NULL, service) AS service, currency, sum(calls)::BIGINT AS calls,
  sum(input_tokens)::BIGINT AS input_tokens, sum(output_tokens)::BIGINT AS output_tokens,
  _whole_count(useful_tokens, true) AS useful_tokens, _steady_sum(accelerator_hours) AS accelerator_hours,
  energy_boundary, _steady_sum(energy_wh) / 1000 AS energy_kwh, _steady_sum(billed_kwh) AS billed_kwh,
  _steady_sum(accelerator_cost) AS accelerator_cost, _steady_sum(energy_cost) AS energy_cost,
  _steady_sum(total_cost) AS total_cost, _steady_sum(co2e_kg) AS co2e_kg,
  bool_or(starts_with(service, 'simulated-')) AS simulated
FROM query_table(lines_table)
GROUP BY 1, 2, currency, energy_boundary
ORDER BY 2, name = 'idle', total_cost DESC NULLS LAST, name, currency;
