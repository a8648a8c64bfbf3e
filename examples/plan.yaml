# Runs on the demo's data:  joulebook demo && joulebook plan examples/plan.yaml
# The prices are made up. docs/decisions.md explains every key.
currency: USD

workload:
  scenario: interactive
  mix:
    - {name: questions, share: 80%, input_tokens: 400, output_tokens: 160}
    - {name: summaries, share: 20%, input_tokens: 1200, output_tokens: 300}
  timeout_s: 60
  slo: {ttft_ms: 1000, tpot_ms: 65}

demand:
  unit: tokens_per_s
  mean: 20000
  peak: 40000
  growth: 25%
  headroom: 20%
  spare_replicas: 1
  cold_starts_per_month: 30
  cold_start_s: 240

candidates:
  - name: alder
    current: true
    curve: simulated-alder
    accelerator_hour_price: 2.50
    outage_cost: 1000

  - name: birch
    curve: simulated-birch
    accelerator_hour_price: 2.50
    outage_cost: 2000
    migration_cost: 60000
    risk: medium

  - name: birch on own GPUs
    curve: simulated-birch
    owned:
      purchase_price: 55000 # per accelerator, with its share of the host
      depreciation_months: 36
      kwh_price: 0.12
      pue: 1.3
      power_budget_kw: 50
    outage_cost: 4000
    migration_cost: 90000
    risk: high

  - name: managed API
    api: {model: simulated-70b, input_price_per_million: 0.60, output_price_per_million: 1.80}
    outage_cost: 500
    migration_cost: 20000
    risk: low
