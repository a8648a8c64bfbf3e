# promtool test rules alerts-test.yml
rule_files: [alerts.yml]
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
