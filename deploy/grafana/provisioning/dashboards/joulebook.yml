apiVersion: 1
providers:
  - name: Joulebook
    type: file
    folder: Joulebook
    allowUiUpdates: false
    updateIntervalSeconds: 60
    options:
      path: /etc/grafana/joulebook
