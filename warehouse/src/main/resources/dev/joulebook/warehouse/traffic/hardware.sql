-- The ledger lines that name a service, each with the `part` of it that falls in one past UTC hour of a period.
CREATE OR REPLACE TEMP MACRO _service_lines(from_time, to_time) AS TABLE
WITH hours AS MATERIALIZED (FROM _ledger_hours(from_time, to_time)),
standing AS (
  SELECT * EXCLUDE (since, until), epoch_us(until) - epoch_us(since) AS length,
    greatest(epoch_us(since), g0, epoch_us(from_time::TIMESTAMPTZ)) AS s0,
    least(epoch_us(until), g1, epoch_us(to_time::TIMESTAMPTZ), epoch_us(now())) AS s1
  FROM (SELECT *, (revision::BIGINT << 40) + sequence AS revised FROM _ledger_lines WHERE hour = make_timestamp_ns(0))
  JOIN hours USING (host, hour, revised) JOIN _unseen('hours') USING (host)
  WHERE payer.service IS NOT NULL AND s0 < s1)
SELECT payer.service, epoch_us(hour) AS h0, host, rates.currency, simulated, hardware, electricity, host_hours,
  boundaries, energy_wh, metered_hours, least(1, (epoch_us(now()) - since) / (until - since)) AS part
FROM _stored_lines(from_time, to_time, false) JOIN hours USING (host, hour, revised)
WHERE payer.service IS NOT NULL AND since < epoch_us(now())
UNION ALL
SELECT payer.service, h0, host, rates.currency, simulated, hardware, electricity, host_hours,
  boundaries, energy_wh, metered_hours, (least(s1, h0 + 3600000000) - greatest(s0, h0)) / length
FROM (SELECT *, unnest(range(s0 // 3600000000 * 3600000000, s1, 3600000000)) AS h0 FROM standing);

-- A service's hardware by hour and currency. The two lists have a value for each boundary, from the outside in.
CREATE OR REPLACE TEMP MACRO _service_hardware(from_time, to_time) AS TABLE
SELECT service, make_timestamptz(h0) AS hour, currency,
  bool_or(simulated OR starts_with(host, 'simulated-')) AS simulated,
  sum(hardware.accelerator_hours * part) AS accelerator_hours,
  sum(hardware.accelerator_cost * part) AS accelerator_cost,
  sum(electricity.billed_kwh) AS billed_kwh, sum(electricity.energy_cost) AS energy_cost,
  sum(electricity.co2e_kg) AS co2e_kg, sum(host_hours * part) AS host_hours,
  ${by_boundary sum(energy_wh[list_position(boundaries, @)])} AS boundary_wh,
  ${by_boundary sum(metered_hours[list_position(boundaries, @)])} AS boundary_hours,
  bool_or(hardware.accelerator_cost IS NULL AND electricity.energy_cost IS NULL) AS unpriced
FROM _service_lines(from_time, to_time) GROUP BY service, h0, currency;

-- The place of the widest boundary that is metered about as fully as any.
CREATE OR REPLACE TEMP MACRO _best_boundary(boundary_hours) AS
list_position([hours >= 0.95 * list_max(boundary_hours) FOR hours IN boundary_hours], true);

-- Adds up rows of _service_hardware. Costs in several currencies have no sum.
CREATE OR REPLACE TEMP MACRO _hardware_sum(
  currency, accelerator_hours, accelerator_cost, energy_cost, co2e_kg, host_hours, boundary_wh, boundary_hours) AS
{
  'currency': if(min(currency) = max(currency), min(currency), NULL),
  'mixed': coalesce(min(currency) <> max(currency), false),
  'accelerator_hours': sum(accelerator_hours),
  'accelerator_cost': if(min(currency) = max(currency), sum(accelerator_cost), NULL),
  'energy_cost': if(min(currency) = max(currency), sum(energy_cost), NULL),
  'co2e_kg': sum(co2e_kg),
  'host_hours': sum(host_hours),
  'wh': ${by_boundary sum(boundary_wh[#])},
  'hours': ${by_boundary sum(boundary_hours[#])}};
