groups:
  - name: joulebook
    rules:
      - alert: JoulebookMeterSilent
        expr: joulebook_meter_silent_seconds > 120
        labels:
          severity: warning
        annotations:
          summary: "The {{ $labels.boundary }} meter {{ $labels.meter }} on {{ $labels.host }} is silent"
          description: Runs on this host get no energy at that boundary. Run `joulebook collect --check` there.

      - alert: JoulebookLagGrowing
        expr: joulebook_archive_lag_messages > 1000 and deriv(joulebook_archive_lag_messages[10m]) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Events arrive faster than they are archived
          description: Results are late. Add partitions and raise --parallelism before Kafka's retention drops events.

      - alert: JoulebookNotReady
        expr: joulebook_ready == 0 or up{job="joulebook"} == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Joulebook is not archiving or settling
          description: /health and the log of serve say why.

      - alert: JoulebookSetAside
        expr: joulebook_set_aside > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Some runs, host-hours or calls cannot be settled
          description: Their figures are missing. /health and the set_aside view give the cause and the remedy.

      - alert: JoulebookEventsExpired
        expr: joulebook_expired_messages > 0
        labels:
          severity: critical
        annotations:
          summary: Kafka deleted messages before they were archived
          description: /health and doctor list their offsets.
