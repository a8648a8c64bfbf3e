# promtool test rules alerts-test.yml
rule_files: [alerts.yml, budget-alerts.yml]
tests:
  - interval: 1m
    input_series:
      - series: 'joulebook_meter_silent_seconds{host="h1", meter="pdu", boundary="wall"}'
        values: 65+60x5
      - series: 'joulebook_archive_lag_messages{instance="behind"}'
        values: 2000+500x30
      - series: 'joulebook_archive_lag_messages{instance="catching-up"}'
        values: 90000-500x30
    promql_expr_test:
      - eval_time: 3m
        expr: count(ALERTS{alertname="JoulebookMeterSilent", alertstate="firing"})
        exp_samples: [{labels: "{}", value: 1}]
      - eval_time: 20m
        expr: count by (instance) (ALERTS{alertname="JoulebookLagGrowing", alertstate="firing"})
        exp_samples: [{labels: '{instance="behind"}', value: 1}]
  - interval: 1m
    input_series:
      - series: 'joulebook_fleet_month_cost{instance="a", team="search", currency="USD"}'
        values: 4000+100x10
      - series: 'joulebook_fleet_month_cost{instance="a", team="search", currency="JPY"}'
        values: 90000x10
    promql_expr_test:
      - eval_time: 4m
        expr: ALERTS{alertname="JoulebookBudgetNearlySpent"}
        exp_samples: []
      - eval_time: 8m
        expr: count by (team, currency) (ALERTS{alertname="JoulebookBudgetNearlySpent", alertstate="firing"})
        exp_samples: [{labels: '{team="search", currency="USD"}', value: 1}]
