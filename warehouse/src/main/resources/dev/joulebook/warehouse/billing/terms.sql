-- One without an end lasts until the next with the same `host` begins. One that ends as it begins is withdrawn.
CREATE OR REPLACE TEMP VIEW hosts AS
SELECT * REPLACE (
  ${instant valid_from} AS valid_from,
  make_timestamptz(epoch_us(coalesce(valid_to,
    lead(valid_from) OVER (PARTITION BY host ORDER BY valid_from)))) AS valid_to)
FROM (
  FROM _hosts AS given
  QUALIFY row_number() OVER (PARTITION BY host, valid_from ORDER BY version DESC, given) = 1)
WHERE valid_to IS DISTINCT FROM valid_from;

-- Between equal versions the longer stands, so that a job that is still running can be imported again.
CREATE OR REPLACE TEMP VIEW holds AS
SELECT * REPLACE (${instant valid_from} AS valid_from, ${instant valid_to} AS valid_to)
FROM (
  FROM _holds
  QUALIFY row_number() OVER (
    PARTITION BY host, holder, valid_from
    ORDER BY version DESC, valid_to DESC, gpus, accelerators, namespace, account, team, service, model, labels) = 1)
WHERE valid_to > valid_from;

-- Each figure is a series of its own, with its own highest version.
CREATE OR REPLACE TEMP VIEW tariffs AS
SELECT site, ${instant valid_from} AS valid_from, ${instant valid_to} AS valid_to,
  arg_max(kwh_price, (version, kwh_price, currency)) AS kwh_price,
  coalesce(arg_max(currency, (version, kwh_price, currency)) FILTER (kwh_price IS NOT NULL), max(currency)) AS currency,
  arg_max(grid_g_co2e_per_kwh, (version, grid_g_co2e_per_kwh)) AS grid_g_co2e_per_kwh,
  arg_max(market_g_co2e_per_kwh, (version, market_g_co2e_per_kwh)) AS market_g_co2e_per_kwh,
  max(version) AS version
FROM _tariffs GROUP BY site, _tariffs.valid_from, _tariffs.valid_to;
